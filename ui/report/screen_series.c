/* Curves, markers, bars and lanes in cells. Curves are braille, which has 2 by 4 dots a cell. */
#include "ui/report/screen.h"

#include <stdlib.h>
#include <string.h>

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4, EIGHTHS = 8, BRAILLE = 0x2800 };

/* A plot with the dots set so far, so that curves which cross in a cell both show. */
typedef struct {
    Plot plot;
    uint8_t *dots;
    Style style;
} Pen;

gunichar screen_marker(const Cells *cells, int series)
{
    enum { MARKERS = 12 };
    return (cells->ascii ? U"ox^+#@*v%&$=" : U"●×▲+■○◆▽□△◇▼")[series % MARKERS];
}

static void set_dot(const Pen *pen, int x, int y)
{
    static const uint8_t BITS[DOTS_ACROSS][DOTS_DOWN] = {{1, 2, 4, 64}, {8, 16, 32, 128}};
    const Rect rect = pen->plot.rect;
    const int column = x / DOTS_ACROSS, row = y / DOTS_DOWN;
    uint8_t *dots = &pen->dots[row * rect.width + column];
    *dots |= BITS[x % DOTS_ACROSS][y % DOTS_DOWN];
    cells_put(pen->plot.cells, rect.x + column, rect.y + row, pen->style, BRAILLE + *dots);
}

/* A `joined` segment starts on a dot that is already set. */
static void draw_segment(const Pen *pen, Point a, Point b, bool joined)
{
    const int across = DOTS_ACROSS * pen->plot.rect.width, down = DOTS_DOWN * pen->plot.rect.height;
    const int x = step_at(a.x, across), y = step_at(1 - a.y, down);
    const int run = step_at(b.x, across) - x, rise = step_at(1 - b.y, down) - y;
    const int steps = MAX(MAX(abs(run), abs(rise)), 1);
    for (int i = joined; i <= steps && (run || rise || !joined); i++)
        set_dot(pen, x + (int)lrint((double)run * i / steps),
                y + (int)lrint((double)rise * i / steps));
}

static void put_marker(const Plot *plot, const Layer *layer, int x, int y)
{
    cells_put(plot->cells, x, y, cells_series_style(plot->cells, layer->series),
              screen_marker(plot->cells, layer->series));
}

static Point place_of(const PanelView *view, const Layer *layer, size_t index)
{
    return view_place(view, layer->kind == LAYER_BARS ? (Point){(double)index, layer->values[index]}
                                                      : layer->points[index]);
}

static void draw_line(const Pen *pen, const Layer *layer)
{
    const PanelView *view = pen->plot.view;
    Point previous = {NAN, NAN};
    for (size_t i = 0; i < layer->count; i++) {
        const Point place = place_of(view, layer, i);
        Point a = isfinite(previous.x + previous.y) ? previous : place, b = place;
        if (clip_segment(&a, &b))
            draw_segment(pen, a, b, is_in_plot(previous));
        previous = place;
    }
}

/* In line characters, which stand in the middle of a cell as markers do, to half a row. */
static void draw_error_bars(const Plot *plot, const Layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        Point a, b;
        if (!layer_error_bar(plot->view, layer, i, &a, &b))
            continue;
        const int top = step_at(1 - MAX(a.y, b.y), 2 * plot->rect.height);
        const int bottom = step_at(1 - MIN(a.y, b.y), 2 * plot->rect.height);
        for (int row = top / 2; row <= bottom / 2 && top / 2 < bottom / 2; row++)
            cells_put(plot->cells, plot_column(plot, a.x), plot->rect.y + row,
                      cells_series_style(plot->cells, layer->series),
                      2 * row < top       ? U'╷'
                      : 2 * row == bottom ? U'╵'
                                          : U'│');
    }
}

static void mark_line(const Plot *plot, const Layer *layer)
{
    const int room = layer->kind == LAYER_BARS ? G_MAXINT : plot->rect.width / 4;
    double last = NAN;
    for (size_t i = 0; i < layer->count; i++) {
        const Point place = place_of(plot->view, layer, i);
        if (line_has_marker(plot->view, layer, place, room, &last))
            put_marker(plot, layer, plot_column(plot, place.x), plot_row(plot, place.y));
    }
}

/* A cell shows the series with the most points in it, so that the last does not hide the rest. */
static void draw_scatters(const Plot *plot)
{
    const Rect rect = plot->rect;
    const size_t area = (size_t)rect.width * rect.height;
    g_autofree int *most = g_new0(int, 2 * area);
    int *counts = most + area;
    for (size_t i = 0; i < plot->view->panel->layers->len; i++) {
        const Layer *layer = panel_layer(plot->view->panel, i);
        memset(counts, 0, area * sizeof *counts);
        for (size_t n = 0; n < layer->count && layer->kind == LAYER_SCATTER; n++) {
            const Point place = view_place(plot->view, layer->points[n]);
            const int x = plot_column(plot, place.x), y = plot_row(plot, place.y);
            const int cell = (y - rect.y) * rect.width + x - rect.x;
            if (is_in_plot(place) && ++counts[cell] > most[cell]) {
                most[cell] = counts[cell];
                put_marker(plot, layer, x, y);
            }
        }
    }
}

static void draw_wave(const Pen *pen, const Layer *layer)
{
    const int across = DOTS_ACROSS * pen->plot.rect.width, down = DOTS_DOWN * pen->plot.rect.height;
    double low, high;
    for (int x = 0; x < across; x++)
        if (wave_column(pen->plot.view, layer, x, across, &low, &high))
            for (int y = step_at(1 - high, down); y <= step_at(1 - low, down); y++)
                set_dot(pen, x, y);
}

static void draw_level(const Plot *plot, const Layer *layer)
{
    const double at = scale_at(&plot->view->y, layer->from);
    if (is_on_scale(at))
        cells_fill(plot->cells, (Rect){plot->rect.x, plot_row(plot, at), plot->rect.width, 1},
                   STYLE(STYLE_DIM), U'╌');
}

/* Fills `rect` from its bottom, to so many eighths of a row. Returns the rows touched. */
static int fill_upwards(Cells *cells, Rect rect, int eighths, Style style, gunichar full)
{
    const int whole = eighths / EIGHTHS, rest = eighths % EIGHTHS,
              top = rect.y + rect.height - whole;
    Style solid = style; /* some fonts leave a seam between blocks */
    if (!cells->ascii)
        solid.background = style.foreground;
    cells_fill(cells, (Rect){rect.x, top, rect.width, whole}, solid, full);
    if (rest)
        cells_fill(cells, (Rect){rect.x, top - 1, rect.width, 1}, style, U'▁' + rest - 1);
    return whole + (rest > 0);
}

static double on_scale(double at)
{
    return at > 0 ? MIN(at, 1) : 0;
}

static void draw_bar(const Plot *plot, const Layer *layer, int x, int width, double value)
{
    Cells *cells = plot->cells;
    const Rect rect = plot->rect;
    const Style style = cells_series_style(cells, layer->series);
    const bool several = panel_count(plot->view->panel, LAYER_BARS) > 1;
    const gunichar full = several && !cells->colours ? U"█▒"[layer->series % 2] : U'█';
    const double zero = on_scale(scale_at(&plot->view->y, 0)) * rect.height;
    const double end = on_scale(scale_at(&plot->view->y, value)) * rect.height;
    const int base = (int)lround(MIN(zero, end));
    /* Blocks only grow upwards, so a bar that hangs down ends on a whole row. */
    const double top = end < zero ? round(zero) : end;
    const Rect column = {x, rect.y, width, rect.height - base};
    const int rows =
        fill_upwards(cells, column, (int)lround(MAX(top - base, 0) * EIGHTHS), style, full);
    const int above = column.height - rows - 1;
    if (several) /* inside a bar that leaves no row above it */
        cells_put(cells, x + (width - 1) / 2, rect.y + MAX(above, 0),
                  (Style){style.foreground, COLOUR_DEFAULT, above < 0 ? STYLE_REVERSE : 0},
                  screen_marker(cells, layer->series));
}

/* The columns for each bar, or 0 if the series cannot stand side by side. */
static int bar_width(const Plot *plot)
{
    const int series = panel_count(plot->view->panel, LAYER_BARS);
    const double slot = MIN(1, fabs(plot->view->x.gain)) * plot->rect.width;
    const int width = (int)(MIN(slot * 0.85, slot - 1) / MAX(series, 1));
    return series == 1 ? MAX(width, 1) : MAX(width, 0);
}

static void draw_bars(const Plot *plot, const Layer *layer)
{
    const int width = bar_width(plot), series = panel_count(plot->view->panel, LAYER_BARS);
    const int offset = width * bars_rank(plot->view->panel, layer) - width * series / 2;
    for (size_t i = 0; i < layer->count; i++) {
        const double at = scale_at(&plot->view->x, (double)i);
        const int x = plot_column(plot, at) + offset, left = MAX(x, plot->rect.x);
        const int right = MIN(x + width, plot->rect.x + plot->rect.width);
        if (is_on_scale(at) && left < right && !isnan(layer->values[i]))
            draw_bar(plot, layer, left, right - left, layer->values[i]);
    }
}

static void draw_curve(Pen *pen, const Layer *layer, bool bars_as_lines)
{
    pen->style = cells_series_style(pen->plot.cells, MAX(layer->series, 0));
    if (layer->kind == LAYER_LINE || (layer->kind == LAYER_BARS && bars_as_lines))
        draw_line(pen, layer);
    else if (layer->kind == LAYER_BARS)
        draw_bars(&pen->plot, layer);
    else if (layer->kind == LAYER_WAVE)
        draw_wave(pen, layer);
    else if (layer->kind == LAYER_LEVEL)
        draw_level(&pen->plot, layer);
}

void screen_curves(const Plot *plot)
{
    const Panel *panel = plot->view->panel;
    g_autofree uint8_t *dots = g_malloc0((size_t)plot->rect.width * plot->rect.height);
    Pen pen = {*plot, dots, STYLE(0)};
    const bool bars_as_lines = !bar_width(plot);
    for (LayerKind kind = LAYER_BARS; kind <= LAYER_LINE; kind++)
        for (size_t i = 0; i < panel->layers->len; i++)
            if (panel_layer(panel, i)->kind == kind)
                draw_curve(&pen, panel_layer(panel, i), bars_as_lines);
    for (size_t i = 0; i < panel->layers->len; i++)
        if (panel_layer(panel, i)->kind == LAYER_LINE)
            draw_error_bars(plot, panel_layer(panel, i));
    for (size_t i = 0; i < panel->layers->len; i++) {
        const Layer *layer = panel_layer(panel, i);
        if (layer->kind == LAYER_LINE || (layer->kind == LAYER_BARS && bars_as_lines))
            mark_line(plot, layer);
    }
    if (panel_find(panel, LAYER_SCATTER))
        draw_scatters(plot);
}

static void draw_span(const Plot *plot, const LaneSpan *span, bool chosen)
{
    Cells *cells = plot->cells;
    const Raster grid = {plot->rect.width, plot->rect.height, 1, NULL};
    const float lane = (float)span->lane;
    const Box box = {(float)span->from, (float)span->to, lane - 0.5F, lane + 0.5F, 0};
    Rect rect;
    if (!box_dots(plot->view, box, &grid, &rect))
        return;
    rect.x += plot->rect.x;
    rect.y += plot->rect.y;
    /* All lanes get one height, with a gap above, so that their confidences compare. */
    const int pitch = (int)CLAMP(fabs(plot->view->y.gain) * plot->rect.height, 1, rect.height);
    const int most = EIGHTHS * pitch - (pitch > 1 ? 3 : 1), bottom = rect.y + rect.height - 1;
    const int eighths = MAX(1, (int)lround(span->confidence * most));
    Style style = chosen ? STYLE(STYLE_BOLD) : cells_series_style(cells, span->lane);
    fill_upwards(cells, rect, eighths, style, U'█');
    style.flags |= eighths >= EIGHTHS - 1 ? STYLE_REVERSE : 0;
    if (cells_text_width(cells, span->label) + 2 <= rect.width)
        screen_text(cells, rect.x, bottom, rect.width, 0.5, style, span->label);
    if (chosen) {
        cells_put(cells, rect.x, bottom, style, '[');
        cells_put(cells, rect.x + rect.width - 1, bottom, style, rect.width > 1 ? ']' : '|');
    }
}

void screen_lanes(const Plot *plot, const Layer *layer)
{
    for (size_t i = 0; i < layer->count; i++)
        draw_span(plot, &layer->spans[i], false);
    if (layer->chosen >= 0)
        draw_span(plot, &layer->spans[layer->chosen], true);
}

void figure_gallery_grid(Rect rect, int *columns, int *rows)
{
    enum { TILE_WIDTH = 19, TILE_HEIGHT = 4 }; /* at least */
    *columns = MAX(1, rect.width / TILE_WIDTH);
    *rows = MAX(1, (rect.height - 1) / TILE_HEIGHT);
}

static void draw_tile(Cells *cells, Rect rect, const Layer *gallery, size_t index)
{
    const bool chosen = (ssize_t)index == gallery->chosen;
    if (rect.height > 1 && rect.width > 1) {
        cells_put(cells, rect.x, rect.y, STYLE(STYLE_BOLD), chosen ? U'▸' : ' ');
        cells_text(cells, rect.x + 1, rect.y, rect.width - 1,
                   STYLE(chosen ? STYLE_REVERSE : STYLE_DIM),
                   gallery->captions ? gallery->captions[index] : NULL);
        rect = (Rect){rect.x + 1, rect.y + 1, rect.width - 1, rect.height - 1};
    }
    PanelView view = {0};
    Layer wave;
    gallery_curve(gallery, index, &view, &wave);
    g_autofree uint8_t *dots = g_malloc0((size_t)rect.width * rect.height);
    const Style style = chosen ? STYLE(STYLE_BOLD) : cells_series_style(cells, 0);
    draw_wave(&(Pen){{cells, &view, rect}, dots, style}, &wave);
}

void screen_gallery(const Plot *plot, const Layer *layer, int columns, int rows)
{
    const Rect rect = plot->rect;
    const int width = rect.width / columns, height = MAX(1, rect.height / rows);
    const size_t page = (size_t)columns * rows, first = MAX(layer->chosen, 0) / page * page;
    for (int i = 0; i < (int)page && first + i < layer->count; i++) {
        const Rect tile = {rect.x + i % columns * width, rect.y + i / columns * height,
                           width - (columns > 1), height};
        if (tile.y < rect.y + rect.height)
            draw_tile(plot->cells, tile, layer, first + i);
    }
}
