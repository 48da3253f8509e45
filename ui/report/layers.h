/* The inside of a figure, and the geometry that both canvases share. screen*.c draws it into cells
 * and page*.c onto paper. Places are fractions of the plot, from its bottom left corner. */
#pragma once

#include "ui/report/scale.h"

typedef enum {
    LAYER_BOXES,
    LAYER_MATRIX,
    LAYER_GALLERY,
    LAYER_LANES,
    LAYER_BARS,
    LAYER_WAVE,
    LAYER_LEVEL,
    LAYER_LINE,
    LAYER_SCATTER,
    LAYER_CURSOR,
    LAYER_KINDS, /* they are drawn in the order above */
} LayerKind;

/* Every text here has been through text_visible. */
typedef struct {
    LayerKind kind;
    const char *name;
    int series; /* picks the colour and marker; −1 for kinds that have none */
    size_t count;
    union {
        void *data;
        Point *points;  /* line, scatter */
        double *values; /* bars, matrix */
        float *samples; /* wave, gallery */
        Box *boxes;
        LaneSpan *spans;
    };
    double *spread;
    ssize_t chosen;              /* −1 or a valid index */
    double from, to;             /* a wave's ends; `from` also places a level or a cursor */
    size_t length;               /* of a gallery's curves or a matrix's rows */
    const char *const *captions; /* or NULL */
    Axis colours;
    Extent shades;
    bool whole; /* a matrix holds counts */
} Layer;

struct Panel {
    Figure *figure;
    const char *title;
    Axis x, y;
    double weight;
    Extent x_extent, y_extent;
    GArray *layers; /* Layer */
};

struct Figure {
    GPtrArray *panels;
    GPtrArray *owned;  /* all that was copied */
    GPtrArray *series; /* their names, in order of appearance */
};

static inline const Layer *panel_layer(const Panel *panel, size_t index)
{
    return &g_array_index(panel->layers, Layer, index);
}

const Layer *panel_find(const Panel *panel, LayerKind kind); /* the first, or NULL */
int panel_count(const Panel *panel, LayerKind kind);
const Layer *panel_shaded(const Panel *panel); /* the layer that needs a colour legend, or NULL */
bool panel_lists(const Panel *panel, const Layer *layer); /* in its legend */

/* A panel with its ranges settled. */
typedef struct {
    const Panel *panel;
    Scale x, y;
    bool shares_x; /* with the panel below, which draws the ticks */
} PanelView;

PanelView *figure_views(const Figure *figure); /* one for each panel; the caller frees them */
size_t views_run_end(const PanelView *views,
                     size_t first); /* past the last that shares first's x */

static inline Point view_place(const PanelView *view, Point point)
{
    return (Point){scale_at(&view->x, point.x), scale_at(&view->y, point.y)};
}

static inline bool is_in_plot(Point place)
{
    return is_on_scale(place.x) && is_on_scale(place.y);
}

/* Cuts a segment to the plot. Returns false if nothing is left, or if an end is not finite. */
bool clip_segment(Point *a, Point *b);

/* The ends of a point's error bar, cut to the plot; false if it has none. */
bool layer_error_bar(const PanelView *view, const Layer *layer, size_t index, Point *low,
                     Point *high);

/* Whether a line's point gets a marker: all do if there are at most `room`; else a few do if there
 * is another line to tell it from. `last` carries the place of the previous marker, from NAN. */
bool line_has_marker(const PanelView *view, const Layer *layer, Point place, int room,
                     double *last);

int bars_rank(const Panel *panel, const Layer *layer); /* how many stand to its left */

Extent samples_extent(const float *samples, size_t count);

/* The lowest and highest place of a wave in one of so many columns; false if it has none there. */
bool wave_column(const PanelView *view, const Layer *layer, int column, int columns, double *low,
                 double *high);

/* A gallery's curve as a wave that fills a plot of its own. */
void gallery_curve(const Layer *gallery, size_t index, PanelView *view, Layer *wave);

/* Dots, from the top left. 0 is empty, and shades run from 1 to SHADES. */
enum { SHADES = 255, RASTER_SLACK = 16 };
typedef struct {
    int width, height;
    int least;     /* the side of the smallest box */
    uint8_t *dots; /* with RASTER_SLACK more at the end */
} Raster;

Scale layer_shades(const Layer *layer);
bool box_dots(const PanelView *view, Box box, const Raster *raster,
              Rect *dots); /* false if outside */
void raster_add_boxes(const PanelView *view, const Layer *layer, const Raster *raster);

/* A matrix's number, at a detail of 2 ("95.3 ±1.2"), 1 ("95.3") or 0 ("95"). */
typedef struct {
    char text[48];
} MatrixLabel;
MatrixLabel matrix_label(const Layer *layer, size_t index, int detail);
int matrix_label_width(const Layer *layer, int detail);   /* of the widest */
int matrix_detail(const Layer *layer, double characters); /* the most that fits, or −1 */
