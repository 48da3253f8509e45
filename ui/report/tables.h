/* Tables as text, in every format. Write errors stay in the stream. */
#pragma once

#include "src/base/error.h"
#include "src/base/table.h"

#include <stdio.h>

typedef enum {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_LATEX,
} TableFormat;

bool table_format_named(const char *name, TableFormat *format, GError **error);
/* By extension: .txt, .csv, .json, .md or .tex. */
bool table_format_of_path(const char *path, TableFormat *format);

/* CSV and JSON hold the table alone; the others also show its title. On a terminal, FORMAT_TABLE is
 * fitted to its width and locale. */
void table_write(const Table *table, TableFormat format, FILE *stream);

/* Aligned text for a screen of `width` columns (0 for no limit). Headers wrap at underscores, and
 * then the table splits into blocks that repeat its leading columns of text and settings. No value
 * is ever cut short. */
void table_write_fitted(const Table *table, int width, bool ascii, FILE *stream);

/* Whether a column holds a number or a setting, and so aligns to the right. */
bool table_column_is_numeric(const Table *table, size_t column);

/* For a CSV too long to hold: the rows without the header. */
void table_write_csv_rows(const Table *table, FILE *stream);

/* One row for each value of the `rows` columns and one column for each value of the `columns`
 * columns (both comma-separated names), in order of appearance, holding the `values` columns. Other
 * columns among `settings` (NULL-terminated) that would put two values in one place join `rows`.
 * Different values that still share a place are a usage error. */
Table *table_pivot(const Table *table, const char *rows, const char *columns, const char *values,
                   const char *const *settings, GError **error);
