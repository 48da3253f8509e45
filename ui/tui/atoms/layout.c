/* Draws the Atoms view: the map over its waveforms, and under them the book and the curves. A small
 * screen shows one of these three panes at a time. */
#include "ui/tui/atoms/atoms.h"

#include "src/base/maths.h"
#include "ui/report/text.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"

enum { LEAST_HEIGHT_FOR_ALL = 19, BOOK_WIDTH = 46, WIDE_BOOK_WIDTH = 50, CURVE_WIDTH = 34 };

void draw_provenance(Provenance provenance, Cells *cells, Rect *area)
{
    Rect line = rect_inset(rect_take_top(area, provenance.uses_test_labels), 1);
    draw_text(cells, &line, STYLE_BAD, "! Uses the test labels: this is not a fair decision");
}

static void draw_verdict(const Atoms *self, Cells *cells, Rect *line)
{
    const Judge *judge = self->provenance.judge;
    if (!judge || !judge->model->extractor)
        return;
    draw_text(cells, line, STYLE(0), self->breakdown->tape->held ? "so far: " : "so far, here: ");
    draw_text(cells, line, atoms_verdict_lags(self) ? STYLE_FAINT : STYLE_KEY, "%s",
              self->judged ? judge_class(judge, self->verdict.label) : "…");
    if (self->judged && self->verdict.label >= 0)
        draw_text(cells, line, STYLE(0), " %.2f", self->verdict.confidence);
    draw_text(cells, line, STYLE_FAINT, "%s%s   ", line->width > 80 ? " by " : "",
              line->width > 80 ? judge->name : "");
}

static void draw_filter(const Atoms *self, Cells *cells, Rect *line)
{
    if (!self->selection->ranks)
        return;
    draw_text(cells, line, STYLE_WARNING, "%zu pass /%s", self->stepper.step, self->filter);
    const Outline *outline = self->outline;
    if (outline && outline->energy[VOICE_RESIDUAL] > 0)
        draw_text(cells, line, STYLE(0), ", worth %.2f dB",
                  decibels(outline->energy[VOICE_SIGNAL] / outline->energy[VOICE_RESIDUAL]));
    rect_take_left(line, 3);
}

/* The line under the header, with the most pressing first. */
static void draw_readout(const Atoms *self, Cells *cells, Rect line)
{
    const Breakdown *breakdown = self->selection->breakdown;
    const int rate = breakdown->tape->rate;
    const double position_s = player_position(&self->stepper.view);
    if (!isnan(position_s))
        draw_text(cells, &line, STYLE_GOOD, "playing the %s %.1f s   ", voice_names[self->voice],
                  self->voice_from_s + position_s);
    if (atoms_are_coming(self) || breakdown->outline->samples < breakdown->length) {
        g_autofree char *done = text_clock((double)breakdown->outline->samples / rate);
        draw_text(cells, &line, STYLE_WARNING, "%s%s   ",
                  !atoms_are_coming(self)                           ? "stopped at "
                  : breakdown->outline->samples < breakdown->length ? "decomposing, at "
                                                                    : "decomposing…",
                  breakdown->outline->samples < breakdown->length ? done : "");
    } else if (atoms_waves_lag(self)) {
        draw_text(cells, &line, STYLE_WARNING, "redrawing the waves   ");
    }
    draw_verdict(self, cells, &line);
    draw_filter(self, cells, &line);
    const Atom *atom = atoms_chosen(self);
    if (atom)
        draw_text(cells, &line, STYLE_FAINT, "#%zu: %.1f Hz at %.3f s, %.0f ms long",
                  selection_rank(self->selection, self->chosen), atom_frequency_hz(*atom, rate),
                  atom_time_s(*atom, rate), 1000.0 * atom->window / rate);
}

static void draw_map(const Atoms *self, Cells *cells, Rect area)
{
    const Scope scope = atoms_scope(self);
    const double cursor_s = self->voice_from_s + player_position(&self->stepper.view);
    const int wave_rows = CLAMP((area.height - 2) / 8, 1, 4);
    g_autoptr(Figure) figure = figure_new();
    /* Each panel has one row before the weights share out the rest. */
    figure_add_map(figure, &scope, self->boxes, atoms_chosen(self), cursor_s,
                   area.height - 3 * wave_rows - 4);
    for (Voice voice = 0; voice < VOICE_COUNT; voice++)
        figure_add_voice(figure, &scope, self->outline, voice, cursor_s, wave_rows - 0.9);
    figure_draw(figure, cells, rect_inset(area, 1));
}

static void add_chosen_atom(const Atoms *self, Figure *figure, bool labelled)
{
    const Breakdown *breakdown = self->selection->breakdown;
    const Atom *atom = atoms_chosen(self);
    if (!atom)
        return;
    g_autofree float *samples = atom_samples(breakdown->bases, *atom);
    figure_add_samples(figure, samples, (size_t)atom->window, breakdown->tape->rate, labelled);
}

static void add_decay(const Atoms *self, Figure *figure, bool labelled)
{
    stepper_add_decay(&self->stepper, figure, labelled);
}

static void add_sar(const Atoms *self, Figure *figure, bool labelled)
{
    figure_add_scales(figure, self->selection->breakdown->bases->windows, self->sar, labelled);
}

static const struct {
    const char *title;
    void (*add)(const Atoms *self, Figure *figure, bool labelled);
} CURVES[] = {{"Atom, ms", add_chosen_atom}, {"Decay, dB", add_decay}, {"SAR so far", add_sar}};

Figure *atoms_curves_figure(const Atoms *self)
{
    Figure *figure = figure_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CURVES); i++)
        CURVES[i].add(self, figure, true);
    return figure;
}

static void draw_curve(const Atoms *self, size_t which, Cells *cells, Rect rect)
{
    rect = draw_pane(cells, rect, self->pane == PANE_CURVES, "%s", CURVES[which].title);
    g_autoptr(Figure) figure = figure_new();
    CURVES[which].add(self, figure, false);
    figure_draw(figure, cells, rect_inset(rect, 1));
}

/* Bars with a name under each, in less room than a figure needs. */
static void draw_small_sar(const Atoms *self, Cells *cells, Rect rect)
{
    rect = rect_inset(draw_pane(cells, rect, self->pane == PANE_CURVES, "SAR so far"), 1);
    const Bases *bases = self->selection->breakdown->bases;
    const int pitch = MAX((rect.width + 1) / bases->count, 1);
    const Rect names = rect_take_bottom(&rect, 1);
    double most = 1e-9;
    for (int scale = 0; scale < bases->count; scale++)
        most = fmax(most, self->sar[scale]);
    for (int scale = 0; scale < bases->count; scale++) {
        const int x = rect.x + scale * pitch;
        const WindowName name = window_name(windows_at(bases->windows, scale));
        if (pitch > 3 || scale % 2 == 0)
            cells_text(cells, x, names.y, 3, STYLE(0), name.text);
        int eighths = (int)ceil(self->sar[scale] / most * 8 * rect.height - 0.25);
        for (int y = names.y - 1; eighths > 0; y--, eighths -= 8)
            cells_fill(cells, (Rect){x, y, MAX(pitch - 1, 1), 1}, cells_series_style(cells, 0),
                       U'▁' + (gunichar)MIN(eighths, 8) - 1);
    }
}

static void draw_curves(const Atoms *self, Cells *cells, Rect area)
{
    if (area.width >= 3 * CURVE_WIDTH) {
        const int width = (area.width - 2) / 3;
        draw_curve(self, 0, cells, draw_split(cells, &area, width));
        draw_curve(self, 1, cells, draw_split(cells, &area, width));
        draw_curve(self, 2, cells, area);
        return;
    }
    const Rect foot = rect_take_bottom(&area, MAX(area.height * 2 / 5, 3));
    draw_curve(self, 0, cells, draw_split(cells, &area, area.width / 2));
    draw_curve(self, 1, cells, area);
    if (foot.height > 7)
        draw_curve(self, 2, cells, foot);
    else
        draw_small_sar(self, cells, foot);
}

static void draw_book(const Atoms *self, Cells *cells, Rect area)
{
    Sheet *sheet = self->stepper.view.sheet;
    const Table *table = sheet_table(sheet);
    const size_t rows = table_rows(table);
    const bool focused = self->pane == PANE_BOOK;
    if (rows && rows < self->stepper.steps)
        area = draw_pane(cells, area, focused, "Book, atoms %.0f to %.0f",
                         table_cell(table, 0, 0).number, table_cell(table, rows - 1, 0).number);
    else
        area = draw_pane(cells, area, focused, "Book");
    if (rows) {
        sheet_draw(sheet, cells, area);
        return;
    }
    area = rect_inset(area, 1);
    draw_paragraph(cells, &area, STYLE_FAINT,
                   self->selection->ranks ? "No atom passes the filter. Esc drops it."
                                          : "There are no atoms: this is silence.");
}

void atoms_draw(View *view, Cells *cells, Rect area)
{
    static void (*const PANES[PANE_COUNT])(const Atoms *, Cells *, Rect) = {draw_map, draw_book,
                                                                            draw_curves};
    const Atoms *self = (Atoms *)view;
    draw_provenance(self->provenance, cells, &area);
    draw_readout(self, cells, rect_inset(rect_take_top(&area, 1), 1));
    if (self->alone || area.height < LEAST_HEIGHT_FOR_ALL) {
        PANES[self->pane](self, cells, area);
        return;
    }
    Rect lower = rect_take_bottom(&area, CLAMP(area.height * 2 / 5 - 1, 7, 16));
    draw_map(self, cells, area);
    const int width = lower.width >= 120 ? WIDE_BOOK_WIDTH : MIN(BOOK_WIDTH, lower.width * 3 / 5);
    draw_book(self, cells, draw_split(cells, &lower, width));
    draw_curves(self, cells, lower);
}
