/* A Table on screen, with a cursor, scrolling, a filter, sorting and marks. While it is its view's
 * `sheet` it answers the arrows, / s Space and *. Long tables are sorted and filtered in the
 * background. Rows are always numbered as in the table, whatever their order on screen.
 *
 * A filter is words that must all hold: a word is found in any shown column, whatever its case, or
 * is a comparison such as  label=speech  seconds>2  state!=ok  with the start of a column's name.
 */
#pragma once

#include "ui/tui/view.h"

#include <sys/types.h>

typedef struct {
    /* The columns to show, such as "file*,label,frequency_hz=Hz,group?", or NULL for all. With *
     * a column's texts may be cut short (with <, at their start); with ? it is left out when room
     * is short, the last one first; = gives it a heading. What still does not fit scrolls sideways.
     * Named columns that are absent or wholly blank are left out. */
    const char *columns;
    bool marks; /* Space marks rows */
    bool cells; /* the cursor is one cell, and not a row */

    /* All of these may be NULL. `paint` may draw a cell itself, and returns whether it did. */
    Style (*style)(const View *view, const Table *table, size_t row);
    bool (*paint)(const View *view, const Table *table, size_t row, const char *column,
                  Cells *cells, Rect rect);
    void (*moved)(View *view);    /* a key has moved the cursor */
    void (*arranged)(View *view); /* sheet_order has changed */
    bool still;                   /* it is only to be read, and shows no cursor */
    bool uncounted;               /* the breadcrumb leaves out the cursor's place */
} SheetOptions;

Sheet *sheet_new(View *view, SheetOptions options);
void sheet_free(Sheet *sheet);

/* Takes the table, which must not change afterwards. The filter and the sorting stay, and the
 * cursor and marks follow the values of the table's first column. A long table that needs arranging
 * replaces the old one a moment later. */
void sheet_set_table(Sheet *sheet, Table *table);
const Table *sheet_table(const Sheet *sheet); /* empty at first, and never NULL */

/* A line of headings, then the rows. */
void sheet_draw(Sheet *sheet, Cells *cells, Rect rect);
int sheet_natural_width(const Sheet *sheet);

ssize_t sheet_row(const Sheet *sheet);                  /* under the cursor, or −1 */
Cell sheet_get(const Sheet *sheet, const char *column); /* of that row; blank without one */
int sheet_column(const Sheet *sheet); /* of the table, under the cursor, or −1 */

/* These return false if the row is filtered out, or the column is not shown. */
bool sheet_go_to(Sheet *sheet, size_t row);
bool sheet_go_to_column(Sheet *sheet, const char *column);

/* The rows that pass the filter, in their order on screen. */
const uint32_t *sheet_order(const Sheet *sheet, size_t *count);

/* The marked rows, else the cursor's, as an array of uint32_t that the caller frees. */
GArray *sheet_chosen(const Sheet *sheet);
size_t sheet_marked(const Sheet *sheet);
void sheet_clear_marks(Sheet *sheet);

void sheet_set_filter(Sheet *sheet, const char *filter);
const char *sheet_filter(const Sheet *sheet);                       /* "" for none */
void sheet_sort(Sheet *sheet, const char *column, bool descending); /* NULL for the table's order */

/* With the same title and columns, and no rows. */
Table *table_new_like(const Table *table);
void table_put_row(Table *table, const Table *from, size_t row);
