/* Describing a figure: everything is copied, and its extent noted. */
#include "ui/report/figure.h"

#include "ui/report/layers.h"
#include "ui/report/text.h"

static void panel_free(void *data)
{
    Panel *panel = data;
    g_array_unref(panel->layers);
    g_free(panel);
}

Figure *figure_new(void)
{
    Figure *figure = g_new(Figure, 1);
    *figure = (Figure){g_ptr_array_new_with_free_func(panel_free),
                       g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    return figure;
}

void figure_free(Figure *figure)
{
    if (!figure)
        return;
    g_ptr_array_unref(figure->panels);
    g_ptr_array_unref(figure->owned);
    g_ptr_array_unref(figure->series);
    g_free(figure);
}

static void *own(Figure *figure, void *memory)
{
    g_ptr_array_add(figure->owned, memory);
    return memory;
}

static void *copy(const Panel *panel, const void *data, size_t size)
{
    return own(panel->figure, g_memdup2(data, size));
}

static const char *copy_text(Figure *figure, const char *text)
{
    return text && *text ? own(figure, text_visible(text, false)) : NULL;
}

static const char *const *copy_texts(Figure *figure, const char *const *texts, size_t count)
{
    if (!texts)
        return NULL;
    const char **copies = own(figure, g_new0(const char *, count + 1));
    for (size_t i = 0; i < count; i++)
        copies[i] = own(figure, text_visible(texts[i] ? texts[i] : "", false));
    return copies;
}

static Axis copy_axis(Figure *figure, Axis axis)
{
    axis.label = copy_text(figure, axis.label);
    axis.categories = copy_texts(figure, axis.categories, axis_categories(&axis));
    axis.logarithmic &= !axis.categories;
    return axis;
}

Panel *figure_add_panel(Figure *figure, const char *title, Axis x, Axis y, double weight)
{
    Panel *panel = g_new(Panel, 1);
    *panel = (Panel){
        .figure = figure,
        .title = copy_text(figure, title),
        .x = copy_axis(figure, x),
        .y = copy_axis(figure, y),
        .weight = weight > 0 ? weight : 1,
        .x_extent = EXTENT_EMPTY,
        .y_extent = EXTENT_EMPTY,
        .layers = g_array_new(false, false, sizeof(Layer)),
    };
    g_ptr_array_add(figure->panels, panel);
    return panel;
}

/* The layer stays valid until the next is added. */
static Layer *add_layer(Panel *panel, LayerKind kind, size_t count, ssize_t chosen)
{
    const Layer layer = {.kind = kind,
                         .series = -1,
                         .count = count,
                         .chosen = (size_t)chosen < count ? chosen : -1,
                         .shades = EXTENT_EMPTY};
    g_array_append_val(panel->layers, layer);
    return &g_array_index(panel->layers, Layer, panel->layers->len - 1);
}

static Layer *add_series(Panel *panel, LayerKind kind, const char *name, size_t count)
{
    guint series = 0;
    name = copy_text(panel->figure, name);
    GPtrArray *known = panel->figure->series;
    if (!name) {
        for (size_t i = 0; i < panel->layers->len; i++)
            series = MAX(series, (guint)(panel_layer(panel, i)->series + 1));
    } else if (!g_ptr_array_find_with_equal_func(known, name, g_str_equal, &series)) {
        series = known->len;
        g_ptr_array_add(known, (void *)name);
    }
    Layer *layer = add_layer(panel, kind, count, -1);
    layer->name = name;
    layer->series = (int)series;
    return layer;
}

static void add_points(Panel *panel, LayerKind kind, const char *name, const Point *points,
                       const double *spread, size_t count)
{
    Layer *layer = add_series(panel, kind, name, count);
    layer->data = copy(panel, points, count * sizeof *points);
    layer->spread = copy(panel, spread, count * sizeof *spread);
    for (size_t i = 0; i < count; i++) {
        const double reach = spread && isfinite(spread[i]) ? spread[i] : 0;
        extent_add(&panel->x_extent, points[i].x);
        extent_add(&panel->y_extent, points[i].y - reach);
        extent_add(&panel->y_extent, points[i].y + reach);
    }
}

void panel_add_line(Panel *panel, const char *name, const Point *points, const double *spread,
                    size_t count)
{
    add_points(panel, LAYER_LINE, name, points, spread, count);
}

void panel_add_scatter(Panel *panel, const char *name, const Point *points, size_t count)
{
    add_points(panel, LAYER_SCATTER, name, points, NULL, count);
}

void panel_add_bars(Panel *panel, const char *name, const double *values, size_t count)
{
    add_series(panel, LAYER_BARS, name, count)->data = copy(panel, values, count * sizeof *values);
    extent_add(&panel->x_extent, -0.5);
    extent_add(&panel->x_extent, (double)count - 0.5);
    extent_add(&panel->y_extent, 0);
    for (size_t i = 0; i < count; i++)
        extent_add(&panel->y_extent, values[i]);
}

void panel_add_wave(Panel *panel, const char *name, const float *samples, size_t count, double from,
                    double to)
{
    Layer *layer = add_series(panel, LAYER_WAVE, name, count);
    layer->data = copy(panel, samples, count * sizeof *samples);
    layer->from = from;
    layer->to = to;
    extent_add(&panel->x_extent, from);
    extent_add(&panel->x_extent, to);
    if (panel->y.from == panel->y.to)
        extent_join(&panel->y_extent, samples_extent(samples, count));
}

void panel_add_level(Panel *panel, const char *name, double y)
{
    Layer *layer = add_layer(panel, LAYER_LEVEL, 1, -1);
    layer->name = copy_text(panel->figure, name);
    layer->from = y;
    extent_add(&panel->y_extent, y);
}

void panel_add_cursor(Panel *panel, double x)
{
    add_layer(panel, LAYER_CURSOR, 1, -1)->from = x;
}

static bool is_open(const Axis *axis)
{
    return axis->from == axis->to || (axis->logarithmic && MAX(axis->from, axis->to) <= 0);
}

void panel_add_boxes(Panel *panel, Axis colours, const Box *boxes, size_t count, ssize_t chosen)
{
    Layer *layer = add_layer(panel, LAYER_BOXES, count, chosen);
    layer->data = copy(panel, boxes, count * sizeof *boxes);
    layer->colours = copy_axis(panel->figure, colours);
    if (!is_open(&panel->x) && !is_open(&panel->y) && !is_open(&colours))
        return;
    Extent x = panel->x_extent, y = panel->y_extent, shades = EXTENT_EMPTY;
    for (size_t i = 0; i < count; i++) {
        extent_add(&x, boxes[i].left);
        extent_add(&x, boxes[i].right);
        extent_add(&y, boxes[i].bottom);
        extent_add(&y, boxes[i].top);
        extent_add(&shades, boxes[i].value);
    }
    panel->x_extent = x;
    panel->y_extent = y;
    layer->shades = shades;
}

void panel_add_matrix(Panel *panel, Axis colours, const double *values, const double *spread,
                      ssize_t chosen)
{
    const size_t length = axis_categories(&panel->x), count = length * axis_categories(&panel->y);
    if (!count)
        return;
    Layer *layer = add_layer(panel, LAYER_MATRIX, count, chosen);
    layer->data = copy(panel, values, count * sizeof *values);
    layer->spread = copy(panel, spread, count * sizeof *spread);
    layer->length = length;
    layer->colours = copy_axis(panel->figure, colours);
    extent_add(&layer->shades, 0);
    layer->whole = !spread;
    for (size_t i = 0; i < count; i++) {
        extent_add(&layer->shades, values[i]);
        layer->whole &= isnan(values[i]) || values[i] == trunc(values[i]);
    }
}

void panel_add_lanes(Panel *panel, const LaneSpan *spans, size_t count, ssize_t chosen)
{
    Layer *layer = add_layer(panel, LAYER_LANES, count, chosen);
    layer->data = copy(panel, spans, count * sizeof *spans);
    for (size_t i = 0; i < count; i++) {
        LaneSpan *span = &layer->spans[i];
        span->label = copy_text(panel->figure, span->label);
        span->confidence = isnan(span->confidence) ? 1 : CLAMP(span->confidence, 0, 1);
        extent_add(&panel->x_extent, span->from);
        extent_add(&panel->x_extent, span->to);
    }
}

void panel_add_gallery(Panel *panel, const float *curves, const char *const *captions, size_t count,
                       size_t length, ssize_t chosen)
{
    Layer *layer = add_layer(panel, LAYER_GALLERY, length ? count : 0, chosen);
    layer->data = copy(panel, curves, count * length * sizeof *curves);
    layer->captions = copy_texts(panel->figure, captions, count);
    layer->length = length;
}
