/* A sheet to draw on, through cairo, which is loaded at first use. Lengths are in points from the
 * top left, and colours are 0xRRGGBB. One thread may use a sheet at a time. */
#pragma once

#include "ui/report/figure.h"

#include <stdio.h>

typedef enum { PAPER_PNG, PAPER_SVG, PAPER_PDF } PaperKind;
typedef struct Paper Paper;

typedef struct {
    double x, y, width, height;
} Area;

enum { PAPER_DPI = 300, FONT_SIZE = 7 };

Paper *paper_new(PaperKind kind, double width, double height, GError **error);
void paper_free(Paper *paper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paper, paper_free)

/* Ends the drawing, and reports any fault in it. Write errors stay in the stream. */
bool paper_write(Paper *paper, FILE *stream, GError **error);

/* These build a path, which filling or stroking uses up. */
void paper_move(Paper *paper, Point to);
void paper_line(Paper *paper, Point to);
void paper_close(Paper *paper);
void paper_segment(Paper *paper, Point from, Point to);
void paper_rectangle(Paper *paper, Area area);
void paper_circle(Paper *paper, Point centre, double radius);

typedef struct {
    uint32_t colour;
    double width; /* of the outline; 0 for none */
    bool filled, dashed;
    double transparency;
} Ink;

void paper_ink(Paper *paper, Ink ink);

/* Stretches pixels of 0xAARRGGBB, each opaque or zero, over the area. */
void paper_image(Paper *paper, Area area, const uint32_t *pixels, int width, int height);

typedef struct {
    double align; /* 0, 0.5 or 1: the text starts, is centred or ends at the place */
    double room;  /* a longer text is cut short */
    uint32_t colour;
    bool bold, upwards;
} Lettering;

/* Texts are valid UTF-8 without controls, or NULL. The place is at half the height of a digit. */
void paper_text(Paper *paper, Point place, Lettering lettering, const char *text);
double paper_text_width(Paper *paper, bool bold, const char *text);
