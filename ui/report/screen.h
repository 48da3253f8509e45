/* Figures in terminal cells: screen.c lays panels out and draws their axes and legends, and the
 * functions here fill a plot, which is never empty and which they never leave. */
#pragma once

#include "ui/report/layers.h"

typedef struct {
    Cells *cells;
    const PanelView *view;
    Rect rect;
} Plot;

static inline int plot_column(const Plot *plot, double at)
{
    return plot->rect.x + step_at(at, plot->rect.width);
}

static inline int plot_row(const Plot *plot, double at)
{
    return plot->rect.y + step_at(1 - at + 1e-9, plot->rect.height);
}

/* Draws a text at `align` (0 left, 0.5 centre, 1 right) within `width` columns. */
void screen_text(Cells *cells, int x, int y, int width, double align, Style style,
                 const char *text);

gunichar screen_marker(const Cells *cells, int series);

/* A shade from 0 to 1: `shape` in its colour, or without enough colours, a character as dense. */
void screen_put_shade(Cells *cells, int x, int y, double shade, gunichar shape);

void screen_curves(const Plot *plot); /* all its bars, waves, levels, lines and scatters */
void screen_lanes(const Plot *plot, const Layer *layer);
void screen_boxes(const Plot *plot, const Layer *layer);

/* These draw their own labels inside the plot. */
void screen_matrix(const Plot *plot, const Layer *layer);
void screen_gallery(const Plot *plot, const Layer *layer, int columns, int rows);
