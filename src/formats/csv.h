/* Delimited text as people and spreadsheets save it. */
#pragma once

#include "src/base/table.h"
#include "src/formats/text.h"

enum { CSV_MOST_ROWS = 2000000, CSV_MOST_COLUMNS = 1000, CSV_MOST_CELLS = 32000000 };

/* Every cell is text, trimmed, or blank. The header is the first row that holds one of `keys`
 * (NULL-terminated, lower case), and names come in lower case. The column "#line", added last, has
 * each row's line number. */
Table *csv_read(const char *path, const char *const *keys, GError **error);

/* The same for `text` from text_file_read. `path` serves for messages. */
Table *csv_parse_table(const char *path, const char *text, const char *const *keys, GError **error);
bool csv_has_header(const char *text, const char *const *keys);

/* The column with the earliest of `names` (NULL-terminated), or −1. Here and in `keys`, only
 * letters and digits count, so "start_s" finds "Start (s)". Fails if two columns have that name. */
bool csv_column(const Table *table, const char *path, const char *const *names, int *column,
                GError **error);
bool csv_column_is(const Table *table, int column, const char *name);

/* NULL for a blank, and for column −1. */
static inline const char *csv_text(const Table *table, size_t row, int column)
{
    return column < 0 ? NULL : table_cell(table, row, (size_t)column).text;
}

static inline int csv_line(const Table *table, size_t row)
{
    return (int)table_cell(table, row, table_columns(table) - 1).number;
}

/* The fields of a single line, as cells but with "" for blanks; NULL if its quotes are wrong. The
 * caller frees it with g_strfreev. */
char **csv_split(const char *line, size_t length, char delimiter);

/* Whether text must be written with a leading apostrophe, lest a spreadsheet run it as a formula.
 * The readers above take that apostrophe off again. */
bool csv_needs_guard(const char *text);

/* Appends one field of text, guarded and quoted as need be. */
void csv_append_text(GString *out, const char *text);
