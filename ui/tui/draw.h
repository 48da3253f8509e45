/* The workbench's look: layout, styles, rules and paragraphs. The colours read on dark and light
 * backgrounds, and never carry a meaning that the text does not. */
#pragma once

#include "ui/report/cells.h"

#define STYLE_ACCENT ((Style){32, COLOUR_DEFAULT, 0})
#define STYLE_KEY ((Style){32, COLOUR_DEFAULT, STYLE_BOLD})
#define STYLE_CHOSEN ((Style){32, COLOUR_DEFAULT, STYLE_BOLD | STYLE_REVERSE})
#define STYLE_GOOD ((Style){35, COLOUR_DEFAULT, 0})
#define STYLE_WARNING ((Style){166, COLOUR_DEFAULT, 0})
#define STYLE_BAD ((Style){160, COLOUR_DEFAULT, STYLE_BOLD})
#define STYLE_FAINT ((Style){244, COLOUR_DEFAULT, 0})

/* These cut a strip, or as much as there is, from `rect` and return it. */
Rect rect_take_top(Rect *rect, int height);
Rect rect_take_bottom(Rect *rect, int height);
Rect rect_take_left(Rect *rect, int width);
Rect rect_take_right(Rect *rect, int width);
Rect rect_inset(Rect rect, int columns); /* from both sides */

/* Writes at the left of `line`, and cuts the columns used from it. */
void draw_text(Cells *cells, Rect *line, Style style, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The same for a path or the like, which is cut short at its start. */
void draw_tail(Cells *cells, Rect *line, Style style, const char *text);

/* A rule with a title along the top of `rect`; returns what is under it. */
Rect draw_pane(Cells *cells, Rect rect, bool focused, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Cuts `width` columns from the left of `rect` and returns them, with a rule between the two. */
Rect draw_split(Cells *cells, Rect *rect, int width);

/* `text` made visible and wrapped at spaces; a newline starts a line. The caller frees the lines.
 */
GPtrArray *draw_wrap(const Cells *cells, const char *text, int width);

/* Wrapped text at the top of `rect`, from which the lines used are cut. */
void draw_paragraph(Cells *cells, Rect *rect, Style style, const char *text);

/* For an empty screen: a centred heading, and lines like "n\tadd a dataset" that say what to do
 * next. A line without a tab is plain text. */
void draw_advice(Cells *cells, Rect rect, const char *heading, const char *lines);
