/* Draws a dictionary: its gallery, its table, or its learning curves and coherence. */
#include "ui/tui/dictionaries/dictionary.h"

#include "src/inspect/spectrum.h"
#include "ui/tui/atoms/pictures.h"
#include "ui/tui/draw.h"
#include "ui/tui/sheet.h"

enum { MOST_EXPORTED = 48, MOST_CURVES = 8, COHERENCE_BINS = 20 };

/* The atom's number, and what the gallery is sorted by. */
static char *caption(const Gallery *self, size_t atom)
{
    const Table *table = sheet_table(self->view.sheet);
    const char *column = gallery_sortings[self->sorting].column;
    const Cell cell = table_get(table, atom, column ? column : "");
    if (cell.text)
        return g_strdup_printf("#%zu %s", atom, cell.text);
    if (!isnan(cell.number) && g_strcmp0(column, "hz") != 0)
        return g_strdup_printf("#%zu %.2f%s", atom, cell.number,
                               g_strcmp0(column, "use") ? "" : "%");
    return g_strdup_printf("#%zu %.0f Hz", atom, self->codebook->hz[atom]);
}

/* The page of `size` atoms that holds the cursor. */
static Figure *gallery_figure(const Gallery *self, size_t size, bool with_cursor)
{
    const Rows *atoms = self->codebook->dictionary->atoms;
    size_t total;
    const uint32_t *order = sheet_order(self->view.sheet, &total);
    const size_t place = gallery_place(self), first = place - place % size;
    const size_t count = MIN(size, total - first);
    g_autoptr(Rows) waves = rows_new_like(atoms);
    g_auto(GStrv) captions = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        rows_append(waves, atoms, order[first + i], 1);
        captions[i] = caption(self, order[first + i]);
    }
    g_autoptr(Rows) spectra =
        self->spectra ? spectra_db(waves->values, count, atoms->columns) : NULL;
    const Rows *curves = spectra ? spectra : waves;
    g_autofree char *title = g_strdup_printf("%s, by %s", self->spectra ? "Spectra" : "Waveforms",
                                             gallery_sortings[self->sorting].phrase);
    Figure *figure = figure_new();
    panel_add_gallery(figure_add_panel(figure, title, (Axis){0}, (Axis){0}, 1), curves->values,
                      (const char *const *)captions, count, (size_t)curves->columns,
                      with_cursor ? (ssize_t)(place - first) : -1);
    return figure;
}

/* Each class's curve is the mean of its parts'. Returns false if nothing was learned here. */
static bool add_learning(Figure *figure, const Dictionary *dictionary)
{
    Panel *panel = NULL;
    const DictionaryPart *parts = (void *)dictionary->parts->data;
    for (guint first = 0, end; first < dictionary->parts->len; first = end) {
        guint passes = G_MAXUINT;
        for (end = first; end < dictionary->parts->len && parts[end].class == parts[first].class;
             end++)
            passes = MIN(passes, parts[end].curve ? parts[end].curve->len : 0);
        if (!passes)
            continue;
        g_autofree Point *points = g_new0(Point, passes);
        for (guint pass = 0; pass < passes; pass++) {
            points[pass].x = pass + 1;
            for (guint part = first; part < end; part++)
                points[pass].y +=
                    g_array_index(parts[part].curve, float, pass) / (double)(end - first);
        }
        if (!panel)
            panel = figure_add_panel(figure, NULL, (Axis){.label = "Pass"},
                                     (Axis){.label = "Relative residual"}, 1);
        const bool named = dictionary->classes->len <= MOST_CURVES;
        panel_add_line(panel, named ? dictionary->classes->pdata[parts[first].class] : NULL, points,
                       NULL, passes);
    }
    return panel;
}

/* Returns the greatest, which is the dictionary's coherence. */
static double add_coherence(Figure *figure, const Gallery *self)
{
    Point steps[2 * COHERENCE_BINS];
    size_t counts[COHERENCE_BINS] = {0};
    float greatest = 0;
    for (size_t atom = 0; atom < self->codebook->dictionary->atoms->count; atom++) {
        const float coherence = self->twins[atom].coherence;
        counts[MIN((int)(coherence * COHERENCE_BINS), COHERENCE_BINS - 1)]++;
        greatest = MAX(greatest, coherence);
    }
    for (int i = 0; i < 2 * COHERENCE_BINS; i++) {
        const int bin = i / 2;
        steps[i] = (Point){(double)(bin + i % 2) / COHERENCE_BINS, (double)counts[bin]};
    }
    panel_add_line(figure_add_panel(figure, NULL, (Axis){.label = "Coherence with twin", .to = 1},
                                    (Axis){.label = "Atoms"}, 1),
                   NULL, steps, NULL, G_N_ELEMENTS(steps));
    return greatest;
}

Figure *gallery_export(View *view)
{
    const Gallery *self = (Gallery *)view;
    if (self->page != PAGE_LEARNING)
        return view_has_row(view) ? gallery_figure(self, MOST_EXPORTED, false) : NULL;
    g_autoptr(Figure) figure = figure_new();
    const bool learned = add_learning(figure, self->codebook->dictionary);
    if (self->twins)
        add_coherence(figure, self);
    return learned || self->twins ? g_steal_pointer(&figure) : NULL;
}

static void draw_figure_or(const Figure *figure, const char *otherwise, Cells *cells, Rect area)
{
    area = rect_inset(area, 1);
    if (otherwise)
        draw_paragraph(cells, &area, STYLE_FAINT, otherwise);
    else
        figure_draw(figure, cells, area);
}

static void draw_learning(const Gallery *self, Cells *cells, Rect area)
{
    const Dictionary *dictionary = self->codebook->dictionary;
    g_autoptr(Figure) curves = figure_new(), histogram = figure_new();
    const Rect left = draw_split(cells, &area, area.width / 2);
    const bool learned = add_learning(curves, dictionary);
    draw_figure_or(curves, learned ? NULL : "These atoms were imported, and have no curve.", cells,
                   draw_pane(cells, left, false, "Learning curve"));
    if (self->twins)
        area = draw_pane(cells, area, false, "Coherence %.3f", add_coherence(histogram, self));
    else
        area = draw_pane(cells, area, false, "Coherence");
    draw_figure_or(histogram,
                   self->twins ? NULL
                   : dictionary->atoms->count > COHERENCE_MOST_ATOMS
                       ? "There are too many atoms to compare each with every other."
                       : "Comparing the atoms…",
                   cells, area);
}

static void draw_facts(const Gallery *self, Cells *cells, Rect line)
{
    const Sheet *sheet = self->view.sheet;
    const char *class = sheet_get(sheet, "class").text, *prefers = sheet_get(sheet, "prefers").text;
    const double use = sheet_get(sheet, "use").number, twin = sheet_get(sheet, "twin").number;
    draw_text(cells, &line, STYLE(STYLE_BOLD), "atom %zd", sheet_row(sheet));
    if (class && *class)
        draw_text(cells, &line, STYLE(0), " of %s", class);
    draw_text(cells, &line, STYLE(0), ", %.0f Hz", sheet_get(sheet, "hz").number);
    if (!isnan(use))
        draw_text(cells, &line, STYLE(0), ", use %.1f%%", use);
    if (prefers)
        draw_text(cells, &line, STYLE(0), ", prefers %s", prefers);
    if (!isnan(twin))
        draw_text(cells, &line, STYLE_FAINT, "   twin %.0f at %.2f", twin,
                  sheet_get(sheet, "coherence").number);
}

static void draw_census(const Gallery *self, Cells *cells, Rect line)
{
    const Usage *usage = self->usage;
    const double counted = gallery_counting(self);
    if (!isnan(counted))
        draw_text(cells, &line, STYLE_WARNING, "Counting use: %.0f%%", 100 * counted);
    else if (usage)
        draw_text(cells, &line, STYLE_FAINT, "Use is counted on %s: %zu frames from %u clips",
                  usage->corpus->name, usage->frames, usage->clips->len);
    else
        draw_text(cells, &line, STYLE_FAINT, "d counts the atoms' use on a dataset");
}

static void draw_atom(const Gallery *self, Cells *cells, Rect area)
{
    const Dictionary *dictionary = self->codebook->dictionary;
    const float *samples = rows_values(dictionary->atoms, (size_t)sheet_row(self->view.sheet));
    const size_t length = (size_t)dictionary->atoms->columns;
    g_autoptr(Figure) figure = figure_new();
    figure_add_samples(figure, samples, length, dictionary->rate, true);
    figure_add_spectrum(figure, samples, length, dictionary->rate, true);
    area.height = MIN(area.height, area.width * 2 / 3);
    figure_draw(figure, cells, rect_inset(area, 1));
}

void gallery_draw(View *view, Cells *cells, Rect area)
{
    enum { LEAST_WIDTH_FOR_ATOM = 100 };
    Gallery *self = (Gallery *)view;
    if (self->page == PAGE_LEARNING) {
        draw_learning(self, cells, area);
        return;
    }
    if (!view_has_row(view)) {
        draw_advice(cells, area, "No atom passes the filter", "Esc\tdrop it");
        return;
    }
    draw_facts(self, cells, rect_inset(rect_take_top(&area, 1), 1));
    draw_census(self, cells, rect_inset(rect_take_bottom(&area, 1), 1));
    Rect list = area;
    if (area.width >= LEAST_WIDTH_FOR_ATOM) {
        list = draw_split(cells, &area, area.width * 7 / 10);
        draw_atom(self, cells, area);
    }
    if (self->page == PAGE_TABLE) {
        sheet_draw(view->sheet, cells, list);
        return;
    }
    list = rect_inset(list, 1);
    figure_gallery_grid(list, &self->columns, &self->rows);
    g_autoptr(Figure) figure = gallery_figure(self, (size_t)self->columns * self->rows, true);
    figure_draw(figure, cells, list);
}
