/* One row's confusion matrix, with a cursor on its cells. */
#include "ui/tui/results/results.h"

#include "ui/command/result_figures.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/sheet.h"

typedef struct {
    View view;
    Stored *stored;
    size_t row;
    Unit unit;
    Scores *scores;
    Sheet *classes;
    int truth, said;
} Confusion;

static const char *class_name(const Confusion *self, int class)
{
    return self->stored->result->classes->pdata[class];
}

static void score(Confusion *self)
{
    g_clear_pointer(&self->scores, scores_free);
    self->scores = result_scores(self->stored->result, self->row, self->unit);
    sheet_set_table(self->classes,
                    class_scores_table(self->stored->result, self->scores, self->unit, false));
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Confusion *self = (Confusion *)view;
    const Result *result = self->stored->result;
    const int count = self->scores->classes, cell = self->truth * count + self->said;
    draw_leak_mark(result, cells, &area);
    const int matrix_height = count + 4;
    const int table_height = area.height - matrix_height - 1 >= count + 2 ? count + 2 : 0;
    Rect matrix = rect_take_top(&area, MIN(area.height - table_height - 1, 3 * count + 3));
    g_autoptr(Figure) figure = result_confusion_figure(result, self->row, self->unit, cell);
    figure_draw(figure, cells, rect_inset(matrix, 1));

    Rect line = rect_inset(rect_take_top(&area, 1), 1);
    const double number = self->scores->counts[cell];
    draw_text(cells, &line, STYLE_KEY, "▸ ");
    draw_text(cells, &line, STYLE(STYLE_BOLD), "%.0f %s %s%s said to be %s", number,
              class_name(self, self->truth), unit_name(self->unit), plural((size_t)number),
              class_name(self, self->said));
    if (isfinite(self->scores->shares[cell]))
        draw_text(cells, &line, STYLE(0), ": %.1f%%", self->scores->shares[cell]);
    if (isfinite(self->scores->shares_sd[cell]))
        draw_text(cells, &line, STYLE(0), " ± %.1f", self->scores->shares_sd[cell]);
    if (table_height) {
        sheet_go_to(self->classes, (size_t)self->truth);
        sheet_draw(self->classes, cells, draw_pane(cells, area, false, "Each class, in percent"));
    }
}

static char *status(const View *view)
{
    return g_strdup_printf("accuracy %.1f%%", ((const Confusion *)view)->scores->accuracy);
}

static void move(View *view, Key key)
{
    Confusion *self = (Confusion *)view;
    const int last = self->scores->classes - 1;
    self->truth = (int)CLAMP(self->truth + key_rows(key, 6), 0, last);
    self->said = CLAMP(self->said + (key == K_RIGHT) - (key == K_LEFT), 0, last);
}

static void open_cell(View *view, G_GNUC_UNUSED Key key)
{
    const Confusion *self = (Confusion *)view;
    bench_open(view->bench, decisions_view_new(view->bench, self->stored, self->row, self->unit,
                                               self->truth, self->said));
}

static void switch_unit(View *view, G_GNUC_UNUSED Key key)
{
    Confusion *self = (Confusion *)view;
    self->unit = self->unit == UNIT_CLIP ? UNIT_FRAME : UNIT_CLIP;
    score(self);
}

static Table *export_table(View *view)
{
    const Confusion *self = (Confusion *)view;
    return class_scores_table(self->stored->result, self->scores, self->unit, true);
}

static Figure *export_figure(View *view)
{
    const Confusion *self = (Confusion *)view;
    return result_confusion_figure(self->stored->result, self->row, self->unit, -1);
}

static void clear(View *view)
{
    Confusion *self = (Confusion *)view;
    sheet_free(self->classes);
    scores_free(self->scores);
    stored_unref(self->stored);
}

static const Binding BINDINGS[] = {
    {"Enter", "clips in this cell", "the clips in this cell, the most wrong first", open_cell,
     NULL},
    {"Left Right Up Down", "cell", "choose a cell", move, NULL},
    {"PgUp PgDn Home End", NULL, "move far", move, NULL},
    {"f", "frames/clips", "count frames, or clips", switch_unit, NULL},
    {0},
};

/* The cursor starts on the commonest mistake. */
static void find_worst(Confusion *self)
{
    const int count = self->scores->classes;
    double worst = 0;
    for (int cell = 0; cell < count * count; cell++) {
        if (cell % (count + 1) && self->scores->shares[cell] > worst) {
            worst = self->scores->shares[cell];
            self->truth = cell / count;
            self->said = cell % count;
        }
    }
}

View *confusion_view_new(Bench *bench, Stored *stored, size_t row, Unit unit)
{
    static const ViewOps OPS = {
        .about = "Each row is a true class, and shows in percent what its test audio was said to "
                 "be. The diagonal is the recall. The cursor starts on the commonest mistake.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .table = export_table,
        .figure = export_figure,
        .clear = clear,
    };
    g_autofree char *name = result_cell_name(stored->result, row);
    Confusion *self = view_new(bench, &OPS, sizeof *self, "%s", name);
    self->stored = stored_ref(stored);
    self->row = row;
    self->unit = unit;
    self->classes = sheet_new(&self->view, (SheetOptions){.columns = CLASS_SCORES});
    score(self);
    find_worst(self);
    self->view.ready = true;
    return &self->view;
}
