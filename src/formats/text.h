/* Text files, and the numbers in them, as other programs write them. */
#pragma once

#include "src/base/error.h"

enum { TEXT_MOST_MEBIBYTES = 256, TEXT_LONGEST_LINE = 65536, TEXT_MOST_SECONDS = 10000000 };

/* A text file as UTF-8 with \n line ends and no byte order mark; the caller frees it. */
char *text_file_read(const char *path, GError **error);

/* Bytes such as a file's name, as UTF-8; the caller frees it. */
char *text_from_bytes(const char *bytes);

/* Takes white space of any script off both ends of UTF-8, in place, and returns `text`. */
char *text_trim(char *text);

/* A finite decimal number, with a point or a comma. */
bool text_number(const char *text, double *number);

/* A number of seconds, or [hours:]minutes:seconds. */
bool text_time(const char *text, double *seconds);

/* Where a reader stands in its file. Start it as {.path = path}. */
typedef struct {
    const char *path;
    int line;
    int point_line, comma_line; /* where a time like 1.5, and one like 1,500, were last seen */
} TextPlace;

/* "path: line N: …". */
bool fail_at(GError **error, const TextPlace *place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A time from 0 to TEXT_MOST_SECONDS. `what` names it in messages, and `text` may be NULL. A file
 * with both 1.5 and 1,500 is refused, since that comma may mark thousands. */
bool text_read_time(TextPlace *place, const char *what, const char *text, double *seconds,
                    GError **error);
