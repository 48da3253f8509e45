/* A screen as a plain buffer of character cells. Views draw here; the workbench copies the buffer
 * to curses. Drawing is clipped, and text is made safe (text.h) on the way in. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int x, y, width, height;
} Rect;

/* An index into xterm's 256 colours, or the terminal's own. */
typedef int16_t Colour;
enum { COLOUR_DEFAULT = -1 };

typedef enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_REVERSE = 4, STYLE_UNDERLINE = 8 } StyleFlags;

typedef struct {
    Colour foreground, background;
    uint8_t flags;
} Style;

#define STYLE(flags) ((Style){COLOUR_DEFAULT, COLOUR_DEFAULT, flags})

/* A character and up to two combining marks, ending with 0. The cell that the right half of a wide
 * character covers is empty. */
typedef struct {
    gunichar characters[4];
    Style style;
} ScreenCell;

typedef struct {
    int width, height;
    bool ascii;  /* everything drawn, line and block characters too, comes out as ASCII */
    int colours; /* 0, 8 or 256: no colour beyond these is stored */
    ScreenCell *cells;
} Cells;

Cells *cells_new(int width, int height, bool ascii, int colours);
void cells_free(Cells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cells, cells_free)

/* Draws at most `width` columns, ending in an ellipsis if the text is longer. Returns the columns
 * used. */
int cells_text(Cells *cells, int x, int y, int width, Style style, const char *text);
int cells_text_width(const Cells *cells, const char *text);                  /* uncut; 0 for NULL */
void cells_put(Cells *cells, int x, int y, Style style, gunichar character); /* one column wide */
void cells_fill(Cells *cells, Rect rect, Style style, gunichar character);
void cells_add_flags(Cells *cells, Rect rect, StyleFlags flags);

/* A bar that is `fraction` full. */
void cells_meter(Cells *cells, int x, int y, int width, double fraction, Style style);

/* The nth colour of the series palette, readable on dark and light backgrounds. */
Style cells_series_style(const Cells *cells, int series);

/* As 0xRRGGBB. Themes redefine the first 16, so for those it is only the usual value. */
uint32_t cells_colour_rgb(Colour colour);

/* The lines as plain text, without trailing spaces; the caller frees it. */
char *cells_to_text(const Cells *cells);
