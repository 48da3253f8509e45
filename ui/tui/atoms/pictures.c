#include "ui/tui/atoms/pictures.h"

#include "src/inspect/spectrum.h"
#include "ui/command/book_report.h"

#include <stdio.h>

/* Finer than any screen, and than a printed column. */
enum { GRID_COLUMNS = 1024, GRID_ROWS = 256 };

const char *const voice_labels[VOICE_COUNT] = {"signal", "approx.", "residual"};

Scope scope_of(Selection *selection, size_t atoms, Lens lens)
{
    const Breakdown *breakdown = selection->breakdown;
    const int rate = breakdown->tape->rate;
    const Axis time = lens_time(lens, (double)breakdown->length / rate);
    const size_t first = (size_t)(time.from * rate), end = (size_t)ceil(time.to * rate) + 1;
    return (Scope){{selection, atoms, first, end - first}, time, lens_frequency(lens, rate)};
}

/* A logarithmic axis has no 0 Hz, so what lies under its whole range goes on its lower edge. */
static Box box_of(const Breakdown *breakdown, Atom atom, float floor_hz)
{
    Box box = atom_box(atom, breakdown->tape->rate, breakdown->loudest);
    box.bottom = MAX(box.bottom, floor_hz);
    box.top = MAX(box.top, floor_hz * 1.01F);
    return box;
}

static float floor_of(const Scope *scope)
{
    const int rate = scope->passage.selection->breakdown->tape->rate;
    return scope->frequency.logarithmic ? (float)lens_frequency((Lens){0}, rate).from : 0;
}

/* Atoms of one window whose centres share a place of the grid look alike, and the earliest, which
 * is about the loudest, stands for them all. */
GArray *map_boxes(const Scope *scope)
{
    const Breakdown *breakdown = scope->passage.selection->breakdown;
    const Book book = passage_book(scope->passage);
    const Axis *time = &scope->time, *frequency = &scope->frequency;
    const int rate = breakdown->tape->rate;
    const float floor_hz = floor_of(scope);
    g_autofree uint16_t *seen = g_new0(uint16_t, (size_t)GRID_COLUMNS * GRID_ROWS);
    GArray *boxes = g_array_new(false, false, sizeof(Box));
    for (size_t i = 0; i < book.count; i++) {
        const Atom atom = book.atoms[i];
        const double seconds = atom_time_s(atom, rate), reach_s = atom.window / 4.0 / rate;
        const double hz = MAX(atom_frequency_hz(atom, rate), floor_hz);
        const double reach_hz = rate / 2.0 / atom.window;
        if (seconds + reach_s < time->from || seconds - reach_s > time->to ||
            hz + reach_hz < frequency->from || hz - reach_hz > frequency->to)
            continue;
        const double x = axis_fraction(time, seconds), y = axis_fraction(frequency, hz);
        if (x >= 0 && x < 1 && y >= 0 && y < 1) {
            uint16_t *windows = &seen[(int)(x * GRID_COLUMNS) * GRID_ROWS + (int)(y * GRID_ROWS)];
            if (*windows & atom.window / SMALLEST_WINDOW)
                continue;
            *windows |= (uint16_t)(atom.window / SMALLEST_WINDOW);
        }
        const Box box = box_of(breakdown, atom, floor_hz);
        g_array_append_val(boxes, box);
    }
    return boxes;
}

void panel_add_moment(Panel *panel, double seconds)
{
    if (!isnan(seconds))
        panel_add_cursor(panel, seconds);
}

/* The colours span the whole book, so that they hold still while it is stepped through. */
void figure_add_map(Figure *figure, const Scope *scope, const GArray *boxes, const Atom *chosen,
                    double cursor_s, double weight)
{
    enum { NOTCH_DB = 5, WIDEST_DB = 80 };
    const Breakdown *breakdown = scope->passage.selection->breakdown;
    const Book book = breakdown->book;
    const float faintest = book.count ? box_of(breakdown, book.atoms[book.count - 1], 0).value : 0;
    const double from = fmax(NOTCH_DB * floorf(faintest / NOTCH_DB - 0.01F), -WIDEST_DB);
    const size_t count = boxes ? boxes->len : 0;
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(Box), (guint)count + 1);
    g_array_append_vals(all, count ? boxes->data : NULL, (guint)count);
    if (chosen)
        g_array_append_vals(all, (Box[]){box_of(breakdown, *chosen, floor_of(scope))}, 1);
    Panel *panel = figure_add_panel(figure, NULL, scope->time, scope->frequency, weight);
    panel_add_boxes(panel, (Axis){.label = "Amplitude (dB)", .from = from}, (void *)all->data,
                    all->len, chosen ? (ssize_t)count : -1);
    panel_add_moment(panel, cursor_s);
}

void panel_add_outline(Panel *panel, const Outline *outline, Voice voice, double rate)
{
    const GArray *values = outline->values[voice];
    const size_t spanned =
        outline->stride > 1 ? values->len / 2 * outline->stride : MAX(values->len, 2) - 1;
    panel_add_wave(panel, voice_labels[voice], (void *)values->data, values->len,
                   (double)outline->first / rate, (double)(outline->first + spanned) / rate);
}

void figure_add_voice(Figure *figure, const Scope *scope, const Outline *outline, Voice voice,
                      double cursor_s, double weight)
{
    const double peak = outline && outline->peak > 0 ? outline->peak : 1;
    /* One line of text has only four dots of height, so an envelope there shows its upper half. */
    const bool halved = weight < 1 && outline && outline->stride > 1;
    const Axis level = {.from = halved ? 0 : -peak, .to = peak};
    Panel *panel = figure_add_panel(figure, NULL, scope->time, level, weight);
    if (outline)
        panel_add_outline(panel, outline, voice, scope->passage.selection->breakdown->tape->rate);
    else
        panel_add_wave(panel, voice_labels[voice], NULL, 0, scope->time.from, scope->time.to);
    panel_add_moment(panel, cursor_s);
}

WindowName window_name(int window)
{
    WindowName name;
    snprintf(name.text, sizeof name.text, window < 1024 ? "%d" : "%dk",
             window < 1024 ? window : window / 1024);
    return name;
}

void figure_add_scales(Figure *figure, Windows windows, const double *sar, bool labelled)
{
    WindowName names[MOST_SCALES];
    const char *categories[MOST_SCALES + 1] = {0};
    for (int scale = 0; scale < windows_count(windows); scale++) {
        names[scale] = window_name(windows_at(windows, scale));
        categories[scale] = names[scale].text;
    }
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){labelled ? "Window (samples)" : NULL, .categories = categories},
        (Axis){.label = labelled ? "Share of amplitude (SAR)" : NULL}, 1);
    panel_add_bars(panel, NULL, sar, (size_t)windows_count(windows));
}

void figure_add_samples(Figure *figure, const float *samples, size_t count, int rate, bool labelled)
{
    const Axis time = {.label = labelled ? "Time (ms)" : NULL,
                       .to = 1000.0 * (double)(count - 1) / rate};
    const Axis level = {.label = labelled ? "Amplitude" : NULL};
    panel_add_wave(figure_add_panel(figure, NULL, time, level, 1), NULL, samples, count, 0,
                   time.to);
}

void figure_add_spectrum(Figure *figure, const float *samples, size_t count, int rate,
                         bool labelled)
{
    g_autoptr(Rows) levels = spectra_db(samples, 1, (int)count);
    const Axis hz = {.label = labelled ? "Frequency (Hz)" : NULL, .to = rate / 2.0};
    const Axis db = {.label = labelled ? "Level (dB)" : NULL, .from = SPECTRUM_FLOOR_DB};
    panel_add_wave(figure_add_panel(figure, NULL, hz, db, 1), NULL, levels->values,
                   (size_t)levels->columns, 0, hz.to);
}

float *atom_samples(const Bases *bases, Atom atom)
{
    float *samples = g_new0(float, (size_t)atom.window);
    bases_synthesise(bases, (Book){&atom, 1}, 1, samples, atom_start(atom), (size_t)atom.window);
    return samples;
}
