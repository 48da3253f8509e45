/* What a command has yielded: its tables, each with its figure, and its texts. */
#include "ui/tui/bench_private.h"

#include "ui/tui/draw.h"
#include "ui/tui/sheet_private.h"

typedef struct {
    View view;
    const GArray *outputs; /* Output, of a job that outlives the view and its loads */
    guint shown;
    Sheet *sheet;
    bool whole_figure;
} OutputView;

typedef struct {
    const Table *original;
    Table *copy;
} Copying;

static const Output *output_of(const View *view)
{
    const OutputView *self = (const OutputView *)view;
    return &g_array_index(self->outputs, Output, self->shown);
}

static bool copy(G_GNUC_UNUSED Load *load, G_GNUC_UNUSED Task *task, void *data,
                 G_GNUC_UNUSED GError **error)
{
    Copying *work = data;
    work->copy = table_select(work->original, NULL);
    return true;
}

/* A comparison is too wide for most screens, and its verdicts come last. */
static const char *columns_for(const Table *table)
{
    return table_find(table, "clip_beyond_chance") < 0
               ? NULL
               : "other=row,differs<,snr_db=SNR,clip_gain,clip_beyond_chance=beyond chance,"
                 "frame_gain,frame_beyond_chance=beyond chance,uses_test_labels,baseline?,clip_p?,"
                 "frame_p?,fixed?,broken?,clips?,groups?";
}

static void copied(View *view, void *data)
{
    OutputView *self = (OutputView *)view;
    sheet_free(self->sheet);
    view->sheet = self->sheet =
        sheet_new(view, (SheetOptions){.columns = columns_for(((Copying *)data)->copy)});
    sheet_set_table(self->sheet, g_steal_pointer(&((Copying *)data)->copy));
    view->ready = true;
}

static void free_copying(void *data)
{
    table_free(((Copying *)data)->copy);
    g_free(data);
}

static void show(View *view)
{
    static const LoadOps OPS = {copy, copied, free_copying, false};
    view->sheet = NULL;
    view->ready = !output_of(view)->table;
    if (!view->ready)
        view_load(view, &OPS, g_memdup2(&(Copying){output_of(view)->table, NULL}, sizeof(Copying)));
}

/* The cursor's row as names and values, for a table that is wider than the screen. */
static void draw_record(const Sheet *sheet, Cells *cells, Rect area)
{
    const Table *table = sheet_table(sheet);
    const size_t row = (size_t)sheet_row(sheet), count = MIN(table_columns(table), 1000);
    area = rect_inset(draw_pane(cells, area, false, "This row"), 1);
    int name_width = 0;
    for (size_t i = 0; i < count; i++)
        name_width = MAX(name_width, cells_text_width(cells, table_column(table, i).name) + 2);
    name_width = MIN(name_width, area.width / 2);
    const int needed = ((int)count + area.height - 1) / area.height;
    const int across = MAX(MIN(needed, area.width / (name_width + 12)), 1);
    const size_t shown = (size_t)across * area.height, chosen = (size_t)sheet_column(sheet);
    Rect column = {0};
    for (size_t first = chosen / shown * shown, i = first;
         i < MIN(first + shown, table_columns(table)); i++) {
        if (column.height == 0)
            column = rect_take_left(&area, area.width / (across - (int)(i - first) / area.height));
        Rect line = rect_take_top(&column, 1), name = rect_take_left(&line, name_width);
        CellBuffer buffer;
        rect_take_right(&line, 1);
        draw_text(cells, &name, i == chosen ? STYLE_KEY : STYLE_FAINT, "%s",
                  table_column(table, i).name);
        draw_text(cells, &line, STYLE(0), "%s", table_format(table, row, i, &buffer));
    }
}

static void draw(View *view, Cells *cells, Rect area)
{
    const OutputView *self = (OutputView *)view;
    const Output *output = output_of(view);
    if (!output->table) {
        area = rect_inset(area, 1);
        draw_paragraph(cells, &area, STYLE(0), output->text);
        return;
    }
    if (output->figure && self->whole_figure) {
        figure_draw(output->figure, cells, rect_inset(area, 1));
        return;
    }
    if (output->table->title)
        area = draw_pane(cells, area, false, "%s", output->table->title);
    const int rows = (int)MIN(table_rows(output->table), 1000) + 1;
    const int table_height = MIN(rows, MAX(area.height / 2, 6));
    if (output->figure && area.height - table_height >= 8) {
        const Rect lower = rect_take_bottom(&area, area.height - table_height);
        figure_draw(output->figure, cells, rect_inset(draw_pane(cells, lower, false, "%s", ""), 1));
    } else if (area.height - table_height >= 4 && view_has_row(view) &&
               sheet_natural_width(self->sheet) > area.width) {
        const int wanted = (int)MIN(table_columns(output->table), 1000) + 1;
        Rect lower = area;
        area = rect_take_top(&lower, MAX(table_height, MIN(rows, area.height - wanted)));
        draw_record(self->sheet, cells, lower);
    }
    sheet_draw(self->sheet, cells, area);
    if (rows == 1)
        draw_advice(cells, area, "The table has no rows", "Esc\tgo back");
}

static bool has_several(const View *view)
{
    return ((const OutputView *)view)->outputs->len > 1;
}

static char *status(const View *view)
{
    const OutputView *self = (const OutputView *)view;
    return has_several(view) ? g_strdup_printf("%u of %u", self->shown + 1, self->outputs->len)
                             : NULL;
}

static void step(View *view, Key key)
{
    OutputView *self = (OutputView *)view;
    self->shown = (self->shown + (key == K_TAB ? 1 : self->outputs->len - 1)) % self->outputs->len;
    show(view);
}

static bool has_figure(const View *view)
{
    return output_of(view)->figure;
}

static void toggle_figure(View *view, G_GNUC_UNUSED Key key)
{
    ((OutputView *)view)->whole_figure ^= true;
}

static void open_row(View *view, G_GNUC_UNUSED Key key)
{
    const Table *table = sheet_table(view->sheet);
    const size_t row = (size_t)sheet_row(view->sheet);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < table_columns(table); i++) {
        CellBuffer buffer;
        g_string_append_printf(text, "%s: %s\n", table_column(table, i).name,
                               table_format(table, row, i, &buffer));
    }
    g_autofree char *title = g_strdup_printf("row %zu", row + 1);
    bench_open(view->bench, text_view_new(view->bench, title, text->str));
}

static void clear(View *view)
{
    sheet_free(((OutputView *)view)->sheet);
}

static const Binding BINDINGS[] = {
    {"Enter", "row in full", "every value of this row, in full", open_row, view_has_row},
    {"Tab", "next table", "the next table", step, has_several},
    {"BackTab", NULL, "the table before", step, has_several},
    {"z", "figure", "the figure alone, or with its table", toggle_figure, has_figure},
    {0},
};

static const ViewOps OPS = {
    .about = "What the command would have printed. It stays in Jobs until you quit.",
    .bindings = BINDINGS,
    .draw = draw,
    .status = status,
    .clear = clear,
};

View *output_view_new(Bench *bench, const Job *job)
{
    const GArray *outputs = job_outputs(job);
    const char *name = job_invocation(job)->command->name;
    const Output *first = &g_array_index(outputs, Output, 0);
    if (outputs->len == 1 && !first->table)
        return text_view_new(bench, name, first->text);
    OutputView *self = view_new(bench, &OPS, sizeof *self, "%s", name);
    self->outputs = outputs;
    show(&self->view);
    return &self->view;
}

const Figure *output_view_figure(const View *view)
{
    return view->ops == &OPS ? output_of(view)->figure : NULL;
}
