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

/* CSV and JSON hold the table alone; the others also show its title. */
void table_write(const Table *table, TableFormat format, FILE *stream);

/* For a CSV too long to hold: the rows without the header. */
void table_write_csv_rows(const Table *table, FILE *stream);

/* One row for each value of the `rows` columns and one column for each value of the `columns`
 * columns (both comma-separated names), in order of appearance, holding the `values` columns. Other
 * columns among `settings` (NULL-terminated) that would put two values in one place join `rows`. */
Table *table_pivot(const Table *table, const char *rows, const char *columns, const char *values,
                   const char *const *settings, GError **error);
