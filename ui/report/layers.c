#include "ui/report/layers.h"

#include "ui/report/text.h"

#include <stdio.h>
#include <string.h>

static const double MARGIN = 0.04; /* keeps markers and peaks off the axes */

const Layer *panel_find(const Panel *panel, LayerKind kind)
{
    for (size_t i = 0; i < panel->layers->len; i++)
        if (panel_layer(panel, i)->kind == kind)
            return panel_layer(panel, i);
    return NULL;
}

int panel_count(const Panel *panel, LayerKind kind)
{
    int count = 0;
    for (size_t i = 0; i < panel->layers->len; i++)
        count += panel_layer(panel, i)->kind == kind;
    return count;
}

const Layer *panel_shaded(const Panel *panel)
{
    const Layer *boxes = panel_find(panel, LAYER_BOXES);
    return boxes ? boxes : panel_find(panel, LAYER_MATRIX);
}

bool panel_lists(const Panel *panel, const Layer *layer)
{
    return layer->name && g_strcmp0(layer->name, panel->title) != 0;
}

int bars_rank(const Panel *panel, const Layer *layer)
{
    int rank = 0;
    for (const Layer *other = panel_layer(panel, 0); other != layer; other++)
        rank += other->kind == LAYER_BARS;
    return rank;
}

static bool share_x(const Panel *upper, const Panel *lower)
{
    const Axis *a = &upper->x, *b = &lower->x;
    if (panel_find(upper, LAYER_MATRIX) || panel_find(upper, LAYER_GALLERY) ||
        panel_find(lower, LAYER_MATRIX) || panel_find(lower, LAYER_GALLERY))
        return false;
    const bool same_names = a->categories && b->categories
                                ? g_strv_equal(a->categories, b->categories)
                                : a->categories == b->categories;
    return same_names && !g_strcmp0(a->label, b->label) && a->from == b->from && a->to == b->to &&
           a->logarithmic == b->logarithmic && a->clock == b->clock;
}

size_t views_run_end(const PanelView *views, size_t first)
{
    while (views[first].shares_x)
        first++;
    return first + 1;
}

static void fit_run(PanelView *views, size_t first, size_t end)
{
    Extent extent = EXTENT_EMPTY;
    bool marked = false, filled = false;
    for (size_t i = first; i < end; i++) {
        const Panel *panel = views[i].panel;
        extent_join(&extent, panel->x_extent);
        marked |= panel_find(panel, LAYER_LINE) || panel_find(panel, LAYER_SCATTER);
        filled |= panel_find(panel, LAYER_WAVE) || panel_find(panel, LAYER_BOXES);
    }
    for (size_t i = first; i < end; i++) {
        const Panel *panel = views[i].panel;
        views[i].x = scale_fit(&panel->x, extent, marked && !filled ? MARGIN : 0, false);
        views[i].y = scale_fit(&panel->y, panel->y_extent, panel_shaded(panel) ? 0 : MARGIN, true);
    }
}

PanelView *figure_views(const Figure *figure)
{
    const size_t count = figure->panels->len;
    PanelView *views = g_new0(PanelView, count);
    for (size_t i = 0; i < count; i++) {
        views[i].panel = figure->panels->pdata[i];
        views[i].shares_x = i + 1 < count && share_x(views[i].panel, figure->panels->pdata[i + 1]);
    }
    for (size_t first = 0; first < count; first = views_run_end(views, first))
        fit_run(views, first, views_run_end(views, first));
    return views;
}

/* Narrows [*enter, *leave] to where start + t · run lies between 0 and 1. */
static void clip_along(double start, double run, double *enter, double *leave)
{
    if (run == 0) {
        *leave = is_on_scale(start) ? *leave : -1;
        return;
    }
    const double at_zero = -start / run, at_one = (1 - start) / run;
    *enter = MAX(*enter, MIN(at_zero, at_one));
    *leave = MIN(*leave, MAX(at_zero, at_one));
}

bool clip_segment(Point *a, Point *b)
{
    const Point start = *a, run = {b->x - a->x, b->y - a->y};
    if (!isfinite(run.x) || !isfinite(run.y))
        return false;
    if (is_in_plot(*a) && is_in_plot(*b))
        return true;
    double enter = 0, leave = 1;
    clip_along(start.x, run.x, &enter, &leave);
    clip_along(start.y, run.y, &enter, &leave);
    *a = (Point){start.x + enter * run.x, start.y + enter * run.y};
    *b = (Point){start.x + leave * run.x, start.y + leave * run.y};
    return enter <= leave;
}

bool layer_error_bar(const PanelView *view, const Layer *layer, size_t index, Point *low,
                     Point *high)
{
    if (!layer->spread || !(layer->spread[index] > 0))
        return false;
    const Point point = layer->points[index];
    *low = view_place(view, (Point){point.x, point.y - layer->spread[index]});
    *high = view_place(view, (Point){point.x, point.y + layer->spread[index]});
    return clip_segment(low, high);
}

bool line_has_marker(const PanelView *view, const Layer *layer, Point place, int room, double *last)
{
    if (!is_in_plot(place))
        return false;
    if (layer->count <= (size_t)room)
        return true;
    if (isnan(*last)) /* staggered, so that lines which coincide all show */
        *last = place.x - 0.04 * (4 - layer->series % 5);
    if (fabs(place.x - *last) < 0.2 || panel_count(view->panel, LAYER_LINE) < 2)
        return false;
    *last = place.x;
    return true;
}

Extent samples_extent(const float *samples, size_t count)
{
    enum { LANES = 4 }; /* independent chains, which the compiler makes one vector */
    float low[LANES] = {INFINITY, INFINITY, INFINITY, INFINITY};
    float high[LANES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    Extent extent = EXTENT_EMPTY;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            low[lane] = MIN(samples[i + lane], low[lane]);
            high[lane] = MAX(samples[i + lane], high[lane]);
        }
    for (int lane = 0; lane < LANES && i; lane++) {
        extent_add(&extent, low[lane]);
        extent_add(&extent, high[lane]);
    }
    for (; i < count; i++)
        extent_add(&extent, samples[i]);
    return extent;
}

static double sample_between(const Layer *wave, double index)
{
    const size_t before = (size_t)index, after = MIN(before + 1, wave->count - 1);
    const double share = index - (double)before;
    return (1 - share) * wave->samples[before] + share * wave->samples[after];
}

/* The values at the column's edges count too, which joins neighbours when samples are few. */
bool wave_column(const PanelView *view, const Layer *layer, int column, int columns, double *low,
                 double *high)
{
    const double last = (double)layer->count - 1, rate = last / (layer->to - layer->from);
    const double a = (scale_value(&view->x, (double)column / columns) - layer->from) * rate;
    const double b = (scale_value(&view->x, (column + 1.0) / columns) - layer->from) * rate;
    if (!layer->count || !isfinite(a + b) || MAX(a, b) < 0 || MIN(a, b) > last)
        return false;
    const double start = MAX(MIN(a, b), 0), end = MIN(MAX(a, b), last);
    const size_t first = (size_t)ceil(start);
    Extent extent = samples_extent(layer->samples + first, (size_t)end + 1 - first);
    extent_add(&extent, sample_between(layer, start));
    extent_add(&extent, sample_between(layer, end));
    const double one = scale_at(&view->y, extent.low), other = scale_at(&view->y, extent.high);
    *low = MAX(MIN(one, other), 0);
    *high = MIN(MAX(one, other), 1);
    return extent.low <= extent.high && *low <= *high + 1e-9;
}

void gallery_curve(const Layer *gallery, size_t index, PanelView *view, Layer *wave)
{
    static const Axis OPEN = {0};
    *wave = (Layer){.kind = LAYER_WAVE, .count = gallery->length, .to = 1};
    wave->samples = gallery->samples + index * gallery->length;
    view->x = scale_fit(&OPEN, EXTENT_EMPTY, 0, false);
    view->y = scale_fit(&OPEN, samples_extent(wave->samples, wave->count), 0, false);
}

Scale layer_shades(const Layer *layer)
{
    return scale_fit(&layer->colours, layer->shades, 0, false);
}

/* The dots from place `a` to place `b`, each end rounded; a thin stretch gets those at its middle.
 */
static inline bool dots_along(double a, double b, int count, int least, int *first, int *length)
{
    const double low = MIN(a, b), high = MAX(a, b);
    if (!(high >= 0 && low <= 1) || isnan(a + b) || (low < high && (high == 0 || low == 1)))
        return false;
    const double start = MAX(low, 0), end = MIN(high, 1);
    const int rounded = (int)(start * count + 0.5), span = (int)(end * count + 0.5) - rounded;
    const int middle = MIN((int)((start + end) / 2 * (count - least + 1)), count - least);
    *first = rounded + (span < least) * (middle - rounded); /* a branch here would be a coin toss */
    *length = MAX(span, least);
    return true;
}

bool box_dots(const PanelView *view, Box box, const Raster *raster, Rect *dots)
{
    return dots_along(scale_at(&view->x, box.left), scale_at(&view->x, box.right), raster->width,
                      raster->least, &dots->x, &dots->width) &&
           dots_along(1 - scale_at(&view->y, box.top), 1 - scale_at(&view->y, box.bottom),
                      raster->height, raster->least, &dots->y, &dots->height);
}

static Box matrix_box(const Layer *matrix, size_t index)
{
    const size_t row = index / matrix->length;
    const float x = (float)(index % matrix->length), y = (float)row;
    const double value = matrix->values[index];
    return (Box){x - 0.5F, x + 0.5F, y - 0.5F, y + 0.5F, value == 0 ? NAN : (float)value};
}

/* A vector at a time, since most boxes are narrow and a loop to each one's width would mispredict.
 */
static void raise_dots(const Raster *raster, Rect dots, uint8_t shade)
{
    const size_t stride = raster->width;
    for (int x = 0; x < dots.width; x += RASTER_SLACK) {
        const uint8_t used = (uint8_t)MIN(dots.width - x, RASTER_SLACK);
        static const uint8_t PLACES[RASTER_SLACK] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                     8, 9, 10, 11, 12, 13, 14, 15};
        uint8_t brush[RASTER_SLACK];
        for (int i = 0; i < RASTER_SLACK; i++)
            brush[i] = PLACES[i] < used ? shade : 0;
        uint8_t *row = raster->dots + dots.y * stride + dots.x + x;
        for (int y = 0; y < dots.height; y++, row += stride)
            for (int i = 0; i < RASTER_SLACK; i++)
                row[i] = MAX(row[i], brush[i]);
    }
}

/* In two passes over a batch, so that the arithmetic of many boxes overlaps and a mispredicted
 * branch in the filling does not have to wait for it. */
void raster_add_boxes(const PanelView *view, const Layer *layer, const Raster *raster)
{
    enum { BATCH = 256 };
    const Scale shades = layer_shades(layer);
    for (size_t next = 0; next < layer->count;) {
        Rect dots[BATCH];
        uint8_t shade[BATCH];
        int count = 0;
        for (; next < layer->count && count < BATCH; next++) {
            const Box box =
                layer->kind == LAYER_BOXES ? layer->boxes[next] : matrix_box(layer, next);
            shade[count] = (uint8_t)(1 + step_at(scale_at(&shades, box.value), SHADES));
            if (!isnan(box.value) && box_dots(view, box, raster, &dots[count]))
                count++;
        }
        for (int i = 0; i < count; i++)
            raise_dots(raster, dots[i], shade[i]);
    }
}

MatrixLabel matrix_label(const Layer *layer, size_t index, int detail)
{
    MatrixLabel label = {""};
    const double value = layer->values[index], spread = layer->spread ? layer->spread[index] : NAN;
    const bool small = MAX(layer->shades.high, -layer->shades.low) <= 2;
    const int decimals = layer->whole ? 0 : MIN(detail, 1) + small;
    if (!(fabs(value) < 1e15))
        return label;
    if (detail == 2 && fabs(spread) < 1e15)
        snprintf(label.text, sizeof label.text, "%.*f ±%.*f", decimals, value, decimals, spread);
    else
        snprintf(label.text, sizeof label.text, "%.*f", decimals, value);
    return label;
}

int matrix_label_width(const Layer *layer, int detail)
{
    int width = 1;
    for (size_t i = 0; i < layer->count; i++) {
        const MatrixLabel label = matrix_label(layer, i, detail);
        const int columns = text_width(label.text);
        width = MAX(width, columns);
    }
    return width;
}

int matrix_detail(const Layer *layer, double characters)
{
    int detail = -1;
    while (detail < 2 && matrix_label_width(layer, detail + 1) <= characters)
        detail++;
    return detail;
}
