/* The Results tab. */
#include "ui/tui/results/results.h"

#include "db/results.h"
#include "ui/command/result_figures.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

typedef struct {
    View view;
    int64_t asked;  /* the result that a question is about */
    GStrv removal;  /* the command that a confirmation is about */
    Figure *figure; /* of the result `drawn` */
    int64_t drawn;
} Results;

typedef struct {
    int64_t id;
    Figure *figure;
} Preview;

static int64_t id_of(const View *view)
{
    return (int64_t)sheet_get(view->sheet, "result").number;
}

static bool make_preview(Load *load, G_GNUC_UNUSED Task *task, void *data,
                         G_GNUC_UNUSED GError **error)
{
    Preview *preview = data;
    Workspace *workspace = load_workspace(load, NULL);
    g_autoptr(Result) result = workspace ? result_load(workspace, preview->id, NULL) : NULL;
    preview->figure = result ? result_figure(result) : NULL;
    return true; /* opening the result tells what is wrong with it */
}

static void previewed(View *view, void *data)
{
    Results *self = (Results *)view;
    figure_free(self->figure);
    self->figure = g_steal_pointer(&((Preview *)data)->figure);
    self->drawn = ((Preview *)data)->id;
}

static void free_preview(void *data)
{
    figure_free(((Preview *)data)->figure);
    g_free(data);
}

static void preview(View *view)
{
    static const LoadOps OPS = {make_preview, previewed, free_preview, false};
    if (view_has_row(view))
        view_load(view, &OPS, g_memdup2(&(Preview){id_of(view), NULL}, sizeof(Preview)));
}

/* The newest comes first. */
static Table *query(Workspace *workspace, G_GNUC_UNUSED const char *name, GError **error)
{
    g_autoptr(Table) stored = result_list(workspace, error);
    if (!stored)
        return NULL;
    Table *table = table_new_like(stored);
    for (size_t row = table_rows(stored); row-- > 0;)
        table_put_row(table, stored, row);
    return table;
}

static void loaded(View *view, Table *table)
{
    const bool on_top = sheet_row(view->sheet) == 0 && view_has_focus(view);
    sheet_set_table(view->sheet, table);
    if (on_top)
        sheet_go_to(view->sheet, 0);
    preview(view);
    view->ready = true;
}

static void refresh(View *view)
{
    view_load_table(view, query, NULL, loaded);
}

static void draw(View *view, Cells *cells, Rect area)
{
    const size_t count = table_rows(sheet_table(view->sheet));
    if (!count) {
        draw_advice(cells, area, "No results yet",
                    "Every evaluation is kept here, with its command and seed.\n\n"
                    "n\tstart an experiment\n1\tadd a dataset, or run the demo");
        return;
    }
    const int foot = area.height > 30 ? area.height / 2 : area.height > 15 ? 5 : 3;
    sheet_draw(view->sheet, cells,
               rect_take_top(&area, (int)MIN(count + 2, (size_t)(area.height - foot))));
    if (!view_has_row(view))
        return;
    area =
        rect_inset(draw_pane(cells, area, false, "%s", sheet_get(view->sheet, "protocol").text), 1);
    const char *note = sheet_get(view->sheet, "note").text;
    if (note)
        draw_paragraph(cells, &area, STYLE(0), note);
    draw_paragraph(cells, &area, STYLE_ACCENT, sheet_get(view->sheet, "command").text);
    const Results *self = (Results *)view;
    area.height = MIN(area.height, 30);
    area.width = MIN(area.width, 130);
    if (self->figure && self->drawn == id_of(view) && area.height >= 9)
        figure_draw(self->figure, cells, area);
}

static void open_result(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, result_view_new(view->bench, id_of(view)));
}

/* The command's words, and then the chosen results' numbers, oldest first. */
static GStrv command_on_chosen(const View *view, const char *first, const char *second)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, first, second, NULL);
    g_autoptr(GArray) rows = sheet_chosen(view->sheet);
    CellBuffer buffer;
    for (guint i = rows->len; i-- > 0;)
        g_strv_builder_add(words, table_format(sheet_table(view->sheet),
                                               g_array_index(rows, uint32_t, i), 0, &buffer));
    return g_strv_builder_end(words);
}

static void compare(View *view, G_GNUC_UNUSED Key key)
{
    g_auto(GStrv) words = command_on_chosen(view, "compare", NULL);
    if (sheet_marked(view->sheet) < 2)
        bench_complain(view->bench, "Mark two results or more with Space, then press c.");
    else
        bench_run_words(view->bench, (const char *const *)words);
}

static void named(View *view, const char *text)
{
    result_store_text(view->bench, ((Results *)view)->asked, false, text);
}

static void annotated(View *view, const char *text)
{
    result_store_text(view->bench, ((Results *)view)->asked, true, text);
}

static void ask_text(View *view, Key key)
{
    const bool note = key == 'a';
    ((Results *)view)->asked = id_of(view);
    result_ask_text(view, note, sheet_get(view->sheet, note ? "note" : "name").text,
                    note ? annotated : named);
}

static void rerun(View *view, G_GNUC_UNUSED Key key)
{
    result_rerun(view->bench, id_of(view));
}

static void edit(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, form_view_new(view->bench, sheet_get(view->sheet, "command").text));
}

static void remove_now(View *view)
{
    bench_run_quietly(view->bench, (const char *const *)((Results *)view)->removal);
}

static void remove_results(View *view, G_GNUC_UNUSED Key key)
{
    Results *self = (Results *)view;
    g_strfreev(self->removal);
    self->removal = command_on_chosen(view, "results", "remove");
    const guint count = g_strv_length(self->removal) - 2;
    if (count == 1)
        view_confirm(view, remove_now, "Delete result %s for good?", self->removal[2]);
    else
        view_confirm(view, remove_now, "Delete the %u marked results for good?", count);
}

static Style style_row(G_GNUC_UNUSED const View *view, const Table *table, size_t row)
{
    return table_get(table, row, "uses_test_labels").text ? STYLE_WARNING : STYLE(0);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    g_strfreev(((Results *)view)->removal);
    figure_free(((Results *)view)->figure);
}

static const Binding BINDINGS[] = {
    {"Enter", "open", "open the result", open_result, view_has_row},
    {"c", "compare", "compare the marked results", compare, view_has_row},
    {"N", "name", "name the result", ask_text, view_has_row},
    {"a", "annotate", "write a note on it", ask_text, view_has_row},
    {"r", "rerun", "run its command again", rerun, view_has_row},
    {"R", NULL, "its command in a form, to change it and run it", edit, view_has_row},
    {"D", "delete", "delete the marked results, or this one", remove_results, view_has_row},
    {0},
};

View *results_view_new(Bench *bench)
{
    static const ViewOps OPS = {
        .about = "The scores are the balanced accuracies, in percent, of each result's first row. "
                 "A result with a leak used the test labels, and is there for study alone.",
        .bindings = BINDINGS,
        .draw = draw,
        .refresh = refresh,
        .clear = clear,
    };
    Results *self = view_new(bench, &OPS, sizeof *self, "Results");
    self->view.sheet = sheet_new(
        &self->view,
        (SheetOptions){.columns = "result=#,uses_test_labels=leak,name*,dataset*,features*,"
                                  "clip_accuracy=clips %,frame_accuracy=frames %?,rows?,created?,"
                                  "protocol*?,note*?",
                       .marks = true,
                       .style = style_row,
                       .moved = preview});
    return &self->view;
}
