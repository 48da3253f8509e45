/* A figure is described once, and drawn into terminal cells or into an image file.
 * It owns copies of all that it is given. Its texts may be users' text. */
#pragma once

#include "src/base/error.h"
#include "ui/report/cells.h"

typedef struct Figure Figure;
typedef struct Panel Panel;

Figure *figure_new(void);
void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

typedef struct {
    const char *label; /* with its unit; may be NULL */
    double from, to;   /* equal, to fit the data; else all beyond them is clipped */
    bool logarithmic;
    const char *const *categories; /* NULL-terminated: places 0, 1, … get these names */
    bool clock;                    /* seconds, marked as 12:05 */
} Axis;

/* Panels stack from the top, in heights proportional to `weight`; neighbours with the same x axis
 * share it. `title` may be NULL. */
Panel *figure_add_panel(Figure *figure, const char *title, Axis x, Axis y, double weight);

typedef struct {
    double x, y;
} Point;

/* Each named series gets the next colour, its own marker and a place in the legend; a name keeps
 * its look in every panel. `name` may be NULL. A y of NAN breaks a line. `spread` is NULL, or the
 * half height of each point's error bar.
 */
void panel_add_line(Panel *panel, const char *name, const Point *points, const double *spread,
                    size_t count);
void panel_add_scatter(Panel *panel, const char *name, const Point *points, size_t count);

/* One value for each category of the x axis. Several series stand side by side. */
void panel_add_bars(Panel *panel, const char *name, const double *values, size_t count);

/* Evenly spaced samples from x = `from` to `to`, drawn as each column's minimum and maximum. */
void panel_add_wave(Panel *panel, const char *name, const float *samples, size_t count, double from,
                    double to);

/* A dashed line across the panel, such as the level of chance, or a cursor. */
void panel_add_level(Panel *panel, const char *name, double y);
void panel_add_cursor(Panel *panel, double x);

/* Rectangles coloured by value, on a perceptual colour map with a legend. Where they overlap the
 * greater value shows, and none is drawn smaller than a dot. The `chosen` one stands out. */
typedef struct {
    float left, right, bottom, top, value;
} Box;
void panel_add_boxes(Panel *panel, Axis colours, const Box *boxes, size_t count, ssize_t chosen);

/* A shaded matrix with its numbers, [y category][x category], the first row on top. `spread` is
 * NULL or holds deviations; `chosen` is −1 or the place that stands out. */
void panel_add_matrix(Panel *panel, Axis colours, const double *values, const double *spread,
                      ssize_t chosen);

/* A timeline: one lane for each category of the y axis, the first on top. A span is as tall as its
 * confidence (0 to 1, or NAN for none) and shows its label (or NULL) where that fits. */
typedef struct {
    double from, to, confidence;
    int lane;
    const char *label;
} LaneSpan;
void panel_add_lanes(Panel *panel, const LaneSpan *spans, size_t count, ssize_t chosen);

/* A small multiple for each of `count` curves of `length` values, in a grid, without axes. */
void panel_add_gallery(Panel *panel, const float *curves, const char *const *captions, size_t count,
                       size_t length, ssize_t chosen);
/* The grid that a gallery gets in so many cells, for paging and arrow keys. Of more curves than
 * that, the screen shows the page that holds `chosen`. */
void figure_gallery_grid(Rect rect, int *columns, int *rows);

/* Works at any size: labels, legends and then axes give way as room runs out. */
void figure_draw(const Figure *figure, Cells *cells, Rect rect);

bool figure_is_image_path(const char *path); /* .png, .svg or .pdf */
bool figure_export(const Figure *figure, const char *path, GError **error);
