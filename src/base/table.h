/* The table that every command yields. Cells are put in reading order, and wrap into rows. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* Text (any bytes, with number NAN), a number (text NULL), a setting (a number that is shown as it
 * was typed: both) or a blank (neither). */
typedef struct {
    const char *text;
    double number;
} Cell;

enum { DECIMALS_AS_NEEDED = -1 }; /* nine significant digits at most, so floats read back exactly */

typedef struct {
    const char *name;
    int decimals;
} Column;

typedef struct {
    GArray *columns; /* Column */
    GArray *cells;   /* Cell */
    GStringChunk *texts;
    const char *title; /* or NULL */
} Table;

/* `columns` is like "file,seconds:3,atoms:0", with the decimals after a colon. */
Table *table_new(const char *columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_add_columns(Table *table, const char *columns);
void table_add_column(Table *table, int decimals, const char *format, ...) G_GNUC_PRINTF(3, 4);
void table_set_title(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Texts are copied. NULL and NAN put a blank. */
void table_put_text(Table *table, const char *text);
void table_put_number(Table *table, double number);
void table_put_setting(Table *table, const char *typed); /* text, if it is no number */
void table_put(Table *table, Cell cell);
void table_clear_rows(Table *table);

static inline size_t table_columns(const Table *table)
{
    return table->columns->len;
}

static inline size_t table_rows(const Table *table)
{
    return table->columns->len ? table->cells->len / table->columns->len : 0;
}

static inline Column table_column(const Table *table, size_t column)
{
    return g_array_index(table->columns, Column, column);
}

static inline Cell table_cell(const Table *table, size_t row, size_t column)
{
    return g_array_index(table->cells, Cell, row * table->columns->len + column);
}

int table_find(const Table *table, const char *column);             /* −1 if there is none */
Cell table_get(const Table *table, size_t row, const char *column); /* blank if there is none */

/* A cell as text, which may point into `buffer`. Numbers have a decimal point in every locale. */
typedef struct {
    char text[48];
} CellBuffer;
const char *table_format(const Table *table, size_t row, size_t column, CellBuffer *buffer);
