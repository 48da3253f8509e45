/* Delimited text as people and spreadsheets save it. */
#pragma once

#include "src/base/error.h"
#include "src/base/table.h"

/* A text file as UTF-8 with \n line ends and no byte order mark; the caller frees it. */
char *text_file_read(const char *path, GError **error);

/* Every cell is text, trimmed, or blank. The header is the first row that holds one of `keys`
 * (NULL-terminated, lower case), and names come in lower case. The column "#line", added last, has
 * each row's line number. */
Table *csv_read(const char *path, const char *const *keys, GError **error);
