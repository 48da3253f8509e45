/* Figures on paper: page.c lays panels out and draws their axes and legends, and page_layers.c
 * fills each plot. */
#pragma once

#include "ui/report/layers.h"
#include "ui/report/paper.h"

typedef struct {
    Paper *paper;
    const PanelView *view;
    Area area;
} Frame;

enum { TILE_WIDTH = 48, TILE_HEIGHT = 36, KEY_WIDTH = 14 };

static const double DIGIT_WIDTH = 0.64 * FONT_SIZE; /* in the widest common font */

static inline Point frame_point(const Frame *frame, Point place)
{
    const Area area = frame->area;
    return (Point){area.x + place.x * area.width, area.y + (1 - place.y) * area.height};
}

/* From pale yellow at 0 to dark violet at 1, so that on white the greatest values weigh most. */
uint32_t page_shade(double shade);

/* A layer's sample for the legend, KEY_WIDTH wide, starting at `left`. */
void page_key(Paper *paper, const Layer *layer, Point left);

void page_layers(const Frame *frame);
