/* The Datasets tab: the list, and the classes of the one under the cursor. */
#include "ui/tui/datasets/datasets.h"

#include "db/datasets.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/load.h"
#include "ui/tui/question.h"
#include "ui/tui/views.h"

typedef struct {
    View view;
    Sheet *classes;
    char *doomed;
} Datasets;

static char *length_text(double seconds)
{
    if (seconds >= 5400)
        return g_strdup_printf("%.1f h", seconds / 3600);
    return seconds >= 90 ? g_strdup_printf("%.1f min", seconds / 60)
                         : g_strdup_printf("%.1f s", seconds);
}

Table *with_lengths(Table *table)
{
    static const char *const FAULTS[] = {"problems",   "silent",   "duplicate",
                                         "unreadable", "excluded", NULL};
    g_autoptr(Table) plain = table;
    if (!plain)
        return NULL;
    Table *wider = table_new_like(plain);
    table_add_columns(wider, "length,share:0");
    double total = 0;
    for (size_t row = 0; row < table_rows(plain); row++)
        total += table_get(plain, row, "seconds").number;
    for (size_t row = 0; row < table_rows(plain); row++) {
        for (size_t i = 0; i < table_columns(plain); i++) {
            const Cell cell = table_cell(plain, row, i);
            const bool none =
                cell.number == 0 && g_strv_contains(FAULTS, table_column(plain, i).name);
            table_put(wider, none ? (Cell){NULL, NAN} : cell);
        }
        const double seconds = table_get(plain, row, "seconds").number;
        g_autofree char *length = length_text(seconds);
        table_put(wider, (Cell){length, seconds});
        table_put_number(wider, 100 * seconds / total);
    }
    return wider;
}

Table *query_classes(Workspace *workspace, const char *name, GError **error)
{
    return with_lengths(dataset_classes(workspace, name, error));
}

static bool paint_share(G_GNUC_UNUSED const View *view, const Table *table, size_t row,
                        const char *column, Cells *cells, Rect rect)
{
    if (!g_str_equal(column, "share"))
        return false;
    const double percent = table_get(table, row, column).number;
    Rect number = rect_take_right(&rect, 5);
    cells_meter(cells, rect.x, rect.y, rect.width, percent / 100,
                cells_series_style(cells, (int)row));
    draw_text(cells, &number, STYLE(0), "%4.0f%%", percent);
    return true;
}

Sheet *classes_sheet_new(View *view)
{
    static const char COLUMNS[] = "class*,clips,groups,length,unreadable,silent,duplicate,excluded,"
                                  "share=share of the audio?,rates=rates (Hz)*?";
    return sheet_new(view, (SheetOptions){.columns = COLUMNS, .paint = paint_share, .still = true});
}

void dataset_rescan_named(Bench *bench, const char *name)
{
    bench_run_words(bench, (const char *[]){"dataset", "rescan", "--", name, NULL});
}

static const char *name_of(const View *view)
{
    return sheet_get(view->sheet, "dataset").text;
}

static void classes_loaded(View *view, Table *table)
{
    sheet_set_table(((Datasets *)view)->classes, table);
}

static void load_classes(View *view)
{
    if (view_has_row(view))
        view_load_table(view, query_classes, name_of(view), classes_loaded);
}

static void moved(View *view)
{
    classes_loaded(view, table_new(""));
    load_classes(view);
}

static Table *query_datasets(Workspace *workspace, G_GNUC_UNUSED const char *name, GError **error)
{
    return with_lengths(dataset_list(workspace, error));
}

static void loaded(View *view, Table *table)
{
    sheet_set_table(view->sheet, table);
    view->ready = true;
}

static void refresh(View *view)
{
    view_load_table(view, query_datasets, NULL, loaded);
}

static bool is_empty(const View *view)
{
    return !table_rows(sheet_table(view->sheet));
}

static void draw(View *view, Cells *cells, Rect area)
{
    if (is_empty(view)) {
        draw_advice(cells, area, "Welcome to atomscope",
                    "It classifies audio by its sparse atoms, and shows why.\n"
                    "This workspace has no datasets yet.\n\n"
                    "d\trun the demo, on real speech and music\n"
                    "a\tadd your own: a folder for each class\n"
                    "5\tlook at the atoms of one recording\n"
                    "?\tsee every key and command");
        return;
    }
    const int rows = (int)MIN(table_rows(sheet_table(view->sheet)), 1000) + 2;
    sheet_draw(view->sheet, cells, rect_take_top(&area, MIN(rows, area.height / 2)));
    if (view_has_row(view))
        sheet_draw(((Datasets *)view)->classes, cells,
                   draw_pane(cells, area, false, "Classes of %s", name_of(view)));
}

static char *status(const View *view)
{
    g_autofree char *name = g_path_get_basename(bench_invocation(view->bench)->workspace);
    return g_strconcat("in ", name, NULL);
}

static void open_dataset(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, dataset_view_new(view->bench, name_of(view)));
}

static void add(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, dataset_browser_new(view->bench));
}

static void experiment(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, experiments_view_new(view->bench, name_of(view)));
}

static void demo(View *view, G_GNUC_UNUSED Key key)
{
    bench_run(view->bench, "demo");
}

static void rescan(View *view, G_GNUC_UNUSED Key key)
{
    dataset_rescan_named(view->bench, name_of(view));
}

static void remove_now(View *view)
{
    bench_run_quietly(
        view->bench, (const char *[]){"dataset", "remove", "--", ((Datasets *)view)->doomed, NULL});
}

static void remove_dataset(View *view, G_GNUC_UNUSED Key key)
{
    Datasets *self = (Datasets *)view;
    g_free(self->doomed);
    self->doomed = g_strdup(name_of(view));
    view_confirm(view, remove_now,
                 "Remove the dataset %s, with its relabels and exclusions? Its "
                 "audio and results stay.",
                 self->doomed);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    sheet_free(((Datasets *)view)->classes);
    g_free(((Datasets *)view)->doomed);
}

static const Binding BINDINGS[] = {
    {"Enter", "clips", "the dataset's clips", open_dataset, view_has_row},
    {"n", "new experiment", "start an experiment on this dataset", experiment, view_has_row},
    {"d", "demo", "with no datasets yet: run the demo", demo, is_empty},
    {"a", "add", "add a dataset, from a file browser", add, NULL},
    {"R", "rescan", "look again for new, changed and missing files", rescan, view_has_row},
    {"D", "remove", "remove the dataset; its audio stays", remove_dataset, view_has_row},
    {0},
};

View *datasets_view_new(Bench *bench)
{
    static const ViewOps OPS = {
        .about = "A dataset is a list of labelled recordings, which stay where they are. A group, "
                 "such as a speaker or an artist, never lies on both sides of a split. Silent, "
                 "unreadable and excluded clips are left out of experiments.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .refresh = refresh,
        .clear = clear,
    };
    Datasets *self = view_new(bench, &OPS, sizeof *self, "Datasets");
    self->classes = classes_sheet_new(&self->view);
    self->view.sheet = sheet_new(
        &self->view, (SheetOptions){.columns = "dataset*,classes,clips,groups,length,problems",
                                    .moved = moved,
                                    .arranged = load_classes});
    return &self->view;
}
