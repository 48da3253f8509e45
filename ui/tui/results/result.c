/* One result: its accuracies in a grid, and as many of its figures as fit. */
#include "ui/tui/results/results.h"

#include "db/results.h"
#include "ui/command/result_figures.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

#include <inttypes.h>

typedef enum { PANE_CONFUSION, PANE_NOISE, PANE_SWEEP, PANE_SAR, PANE_COUNT } Pane;

typedef struct {
    View view;
    int64_t id;
    Stored *stored;
    Table *record;
    Unit unit;
    GArray *rows;   /* int: the result's row for each cell of the grid, or −1 */
    Sheet *classes; /* of the cell under the cursor */
    Figure *figures[PANE_COUNT];
    Pane pane; /* that has the focus */
    bool zoomed;
} ResultView;

typedef struct {
    int64_t id;
    Result *result;
    Table *record;
} Reading;

static const Result *result_of(const View *view)
{
    return ((const ResultView *)view)->stored->result;
}

/* The result's row under the cursor. The column of names stands for the first level. */
static ssize_t chosen_row(const View *view)
{
    const ssize_t line = sheet_row(view->sheet);
    const size_t columns = table_columns(sheet_table(view->sheet));
    const size_t column = (size_t)MAX(sheet_column(view->sheet), 1);
    return line < 0 ? -1
                    : g_array_index(((const ResultView *)view)->rows, int,
                                    (size_t)line *columns + column);
}

static bool on_cell(const View *view)
{
    return chosen_row(view) >= 0;
}

static Figure *make_figure(const ResultView *self, Pane pane)
{
    const Result *result = self->stored->result;
    const ssize_t row = chosen_row(&self->view);
    if (pane == PANE_CONFUSION)
        return row < 0 ? NULL : result_confusion_figure(result, (size_t)row, self->unit, -1);
    if (pane == PANE_SAR)
        return result_sar_figure(result);
    return (pane == PANE_NOISE ? result_snr_figure : result_sweep_figure)(result, self->unit);
}

static void remake_figure(ResultView *self, Pane pane)
{
    figure_free(self->figures[pane]);
    self->figures[pane] = make_figure(self, pane);
}

static void moved(View *view)
{
    if (sheet_column(view->sheet) == 0)
        sheet_go_to_column(view->sheet, table_column(sheet_table(view->sheet), 1).name);
    ResultView *self = (ResultView *)view;
    remake_figure(self, PANE_CONFUSION);
    if (on_cell(view)) {
        g_autoptr(Scores) scores =
            result_scores(result_of(view), (size_t)chosen_row(view), self->unit);
        sheet_set_table(self->classes,
                        class_scores_table(result_of(view), scores, self->unit, false));
    }
}

static guint place_in(GPtrArray *names, const char *name)
{
    guint place = names->len;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place))
        g_ptr_array_add(names, g_strdup(name));
    return MIN(place, names->len - 1);
}

/* With one level there is room for both units, and their deviations. */
static void put_scores(Table *table, const Result *result, int row, Unit unit, bool deviation)
{
    g_autoptr(Scores) scores = row < 0 ? NULL : result_scores(result, (size_t)row, unit);
    table_put_number(table, scores ? scores->accuracy : NAN);
    if (deviation)
        table_put_number(table, scores ? scores->accuracy_sd : NAN);
}

static void fill(ResultView *self)
{
    const Result *result = self->stored->result;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func(g_free);
    g_autofree guint(*places)[2] = g_malloc_n(result->rows->len, sizeof *places);
    for (size_t row = 0; row < result->rows->len; row++) {
        g_autofree char *name = result_row_name(result, row);
        places[row][0] = place_in(names, name);
        places[row][1] = place_in(levels, result_row(result, row)->snr);
    }
    const bool single = levels->len == 1;
    Table *table =
        table_new(single ? "features and classifier,clips %:1,sd:1,frames %:1,sd :1" : "");
    if (!single)
        table_add_column(table, 0, "%s accuracy, %%", self->unit == UNIT_CLIP ? "Clip" : "Frame");
    for (guint i = 0; !single && i < levels->len; i++)
        table_add_column(table, 1, "%s", (char *)levels->pdata[i]);

    const size_t columns = table_columns(table);
    g_array_set_size(self->rows, names->len * (guint)columns);
    int *rows = (void *)self->rows->data;
    for (guint i = 0; i < self->rows->len; i++)
        rows[i] = -1;
    for (size_t row = 0; row < result->rows->len; row++)
        for (size_t i = 1; i < columns; i++)
            if (single || i == places[row][1] + 1)
                rows[places[row][0] * columns + i] = (int)row;
    for (guint line = 0; line < names->len; line++, rows += columns) {
        table_put_text(table, names->pdata[line]);
        if (single) {
            put_scores(table, result, rows[1], UNIT_CLIP, true);
            put_scores(table, result, rows[1], UNIT_FRAME, true);
        }
        for (size_t i = 1; !single && i < columns; i++)
            put_scores(table, result, rows[i], self->unit, false);
    }
    if (!self->view.sheet)
        self->view.sheet = sheet_new(
            &self->view, (SheetOptions){.cells = !single, .moved = moved, .arranged = moved});
    sheet_set_table(self->view.sheet, table);
    for (Pane pane = PANE_NOISE; pane < PANE_COUNT; pane++)
        remake_figure(self, pane);
}

static bool read_result(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Reading *reading = data;
    Workspace *workspace = load_workspace(load, error);
    return workspace && (reading->result = result_load(workspace, reading->id, error)) &&
           (reading->record = result_record(workspace, reading->id, error));
}

static const char *recorded(const View *view, const char *column)
{
    return table_get(((const ResultView *)view)->record, 0, column).text;
}

/* Only the name and the note of a result ever change. */
static void result_read(View *view, void *data)
{
    ResultView *self = (ResultView *)view;
    Reading *reading = data;
    table_free(self->record);
    self->record = g_steal_pointer(&reading->record);
    const char *name = recorded(view, "name");
    view_set_title(view, "%" PRId64 "%s%s", self->id, name ? " " : "", name ? name : "");
    if (self->stored)
        return;
    self->stored = stored_new(self->id, g_steal_pointer(&reading->result));
    fill(self);
    view->ready = true;
}

static void free_reading(void *data)
{
    Reading *reading = data;
    result_free(reading->result);
    table_free(reading->record);
    g_free(reading);
}

static void refresh(View *view)
{
    static const LoadOps OPS = {read_result, result_read, free_reading, false};
    view_load(view, &OPS, g_memdup2(&(Reading){.id = ((ResultView *)view)->id}, sizeof(Reading)));
}

static int list_panes(const ResultView *self, Pane panes[PANE_COUNT])
{
    int count = 0;
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        if (self->figures[pane])
            panes[count++] = pane;
    return count;
}

static void draw_figure(const ResultView *self, Pane pane, Cells *cells, Rect rect, bool several)
{
    static const char *const TITLES[PANE_COUNT] = {"Confusion, true class by row", "Noise", "Sweep",
                                                   "Scales"};
    rect = draw_pane(cells, rect, several && pane == self->pane, "%s", TITLES[pane]);
    const int classes = (int)self->stored->result->classes->len;
    if (pane == PANE_CONFUSION && rect.height >= 2 * classes + 5) {
        const int tall = 3 * classes + 4,
                  matrix = rect.height > tall + classes ? tall : classes + 4;
        const Rect upper = rect_take_top(&rect, matrix);
        sheet_draw(self->classes, cells, rect);
        rect = upper;
    }
    figure_draw(self->figures[pane], cells, rect_inset(rect, 1));
}

/* Two side by side need 76 columns, and two rows of them 24 lines. When not all fit, the one with
 * the focus takes the last place. */
static void draw_figures(const ResultView *self, Cells *cells, Rect area)
{
    Pane panes[PANE_COUNT];
    const int count = list_panes(self, panes);
    const bool wide =
        area.width >= 76 && (self->stored->result->classes->len <= 4 || area.width >= 130);
    const int across = self->zoomed || !wide ? 1 : 2,
              down = self->zoomed || area.height < 24 ? 1 : 2;
    const int shown = MIN(count, across * down);
    for (int i = shown; i < count; i++)
        if (panes[i] == self->pane)
            panes[shown - 1] = self->pane;
    for (int i = 0; i < shown; i += across) {
        Rect strip = rect_take_top(&area, i + across < shown ? area.height / 2 : area.height);
        if (i + 1 < shown && across == 2) {
            const Rect left = draw_split(
                cells, &strip, MIN(strip.width / 2, i ? 200 : MAX(strip.width * 2 / 5, 38)));
            draw_figure(self, panes[i], cells, left, count > 1);
            cells_put(cells, strip.x - 1, strip.y, STYLE_FAINT, U'┬');
        }
        draw_figure(self, panes[MIN(i + across, shown) - 1], cells, strip, count > 1);
    }
}

static void draw(View *view, Cells *cells, Rect area)
{
    const ResultView *self = (ResultView *)view;
    draw_leak_mark(result_of(view), cells, &area);
    if (!self->zoomed) {
        const char *note = recorded(view, "note");
        Rect line = rect_inset(rect_take_top(&area, note && area.height > 12), 1);
        draw_text(cells, &line, STYLE_FAINT, "%s", note ? note : "");
        const int rows = (int)table_rows(sheet_table(view->sheet)) + 1;
        sheet_draw(view->sheet, cells,
                   rect_take_top(&area, MIN(rows, MAX(area.height * 2 / 5, 4))));
    }
    draw_figures(self, cells, area);
}

static char *status(const View *view)
{
    return g_strdup_printf("%s · %s", result_of(view)->dataset, result_of(view)->protocol);
}

static void go_deeper(View *view, Key key)
{
    const ResultView *self = (ResultView *)view;
    Bench *bench = view->bench;
    const size_t row = (size_t)chosen_row(view);
    bench_open(bench, key == 'v' ? scatter_view_new(bench, self->stored, row)
                      : key == 'w'
                          ? decisions_view_new(bench, self->stored, row, self->unit, -1, -1)
                          : confusion_view_new(bench, self->stored, row, self->unit));
}

static bool counts_clips(const View *view)
{
    return ((const ResultView *)view)->unit == UNIT_CLIP;
}

static void switch_unit(View *view, G_GNUC_UNUSED Key key)
{
    ((ResultView *)view)->unit = counts_clips(view) ? UNIT_FRAME : UNIT_CLIP;
    fill((ResultView *)view);
}

static bool has_several_figures(const View *view)
{
    Pane panes[PANE_COUNT];
    return list_panes((const ResultView *)view, panes) > 1;
}

static void next_pane(View *view, Key key)
{
    ResultView *self = (ResultView *)view;
    do
        self->pane = (self->pane + (key == K_TAB ? 1 : PANE_COUNT - 1)) % PANE_COUNT;
    while (!self->figures[self->pane]);
}

static void zoom(View *view, G_GNUC_UNUSED Key key)
{
    ((ResultView *)view)->zoomed ^= true;
}

static bool is_zoomed(const View *view)
{
    return ((const ResultView *)view)->zoomed;
}

static void named(View *view, const char *text)
{
    result_store_text(view->bench, ((ResultView *)view)->id, false, text);
}

static void annotated(View *view, const char *text)
{
    result_store_text(view->bench, ((ResultView *)view)->id, true, text);
}

static void ask_text(View *view, Key key)
{
    const bool note = key == 'a';
    result_ask_text(view, note, recorded(view, note ? "note" : "name"), note ? annotated : named);
}

static void rerun(View *view, Key key)
{
    if (key == 'r')
        result_rerun(view->bench, ((ResultView *)view)->id);
    else
        bench_open(view->bench, form_view_new(view->bench, recorded(view, "command")));
}

static void run_on_result(View *view, Key key)
{
    g_autofree char *line =
        g_strdup_printf(key == 'c' ? "compare %" PRId64 : "show %" PRId64 " --part settings",
                        ((ResultView *)view)->id);
    bench_run(view->bench, line);
}

static bool has_several_lines(const View *view)
{
    return table_rows(sheet_table(view->sheet)) > 1;
}

static Table *export_table(View *view)
{
    return result_table(result_of(view), ((ResultView *)view)->id);
}

static Figure *export_figure(View *view)
{
    return make_figure((ResultView *)view, ((ResultView *)view)->pane);
}

static void clear(View *view)
{
    ResultView *self = (ResultView *)view;
    sheet_free(view->sheet);
    sheet_free(self->classes);
    stored_unref(self->stored);
    table_free(self->record);
    g_array_unref(self->rows);
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        figure_free(self->figures[pane]);
}

static const Binding BINDINGS[] = {
    {"Enter", "confusion", "this cell's confusion matrix, and from there its clips", go_deeper,
     on_cell},
    {"Tab", "figure", "the next figure; z enlarges it and e exports it", next_pane,
     has_several_figures},
    {"BackTab", NULL, NULL, next_pane, has_several_figures},
    {"f", "frames", "count frames, or clips by their frames' votes", switch_unit, counts_clips},
    {"f", "clips", NULL, switch_unit, NULL},
    {"w", "worst", "all of this cell's clips, the most wrong first", go_deeper, on_cell},
    {"v", "scatter", "the frames on the discriminant axes", go_deeper, on_cell},
    {"Esc", NULL, "show the table again", zoom, is_zoomed},
    {"z", "zoom", "the figure on the whole screen", zoom, NULL},
    {"c", "compare", "compare the rows: is the difference beyond chance?", run_on_result,
     has_several_lines},
    {"i", "settings", "the command, seed, data and settings", run_on_result, NULL},
    {"r", "rerun", "run its command again", rerun, NULL},
    {"R", NULL, "its command in a form, to change it and run it", rerun, NULL},
    {"N a", NULL, "name it, or write a note on it", ask_text, NULL},
    {0},
};

View *result_view_new(Bench *bench, int64_t id)
{
    static const ViewOps OPS = {
        .about =
            "Accuracies are balanced: the mean of the classes' recalls, in percent, with their "
            "deviation over the folds. Columns of numbers are SNRs in dB. In the column "
            "\"noise\" the clips hold noise alone, so a fair method scores at chance there.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .refresh = refresh,
        .table = export_table,
        .figure = export_figure,
        .clear = clear,
    };
    ResultView *self = view_new(bench, &OPS, sizeof *self, "%" PRId64, id);
    self->id = id;
    self->unit = UNIT_CLIP;
    self->classes = sheet_new(&self->view, (SheetOptions){.columns = CLASS_SCORES, .still = true});
    self->rows = g_array_new(false, false, sizeof(int));
    return &self->view;
}
