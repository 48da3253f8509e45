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

/* A user's regular expression, for text_from_bytes's UTF-8. `option` names it in the usage error.
 */
GRegex *text_pattern(const char *option, const char *typed, GError **error);
bool text_matches(const GRegex *pattern, const char *bytes);

/* A finite decimal number, with a point or a comma. Thousands may be marked where that leaves no
 * doubt: 1,234.5, 1.234,5, or with a no-break space. */
bool text_number(const char *text, double *number);

/* A number of seconds, or [hours:]minutes:seconds. */
bool text_time(const char *text, double *seconds);

/* Where a reader stands in its file. Start it as {.path = path}. */
typedef struct {
    const char *path;
    int line;
    /* For the point and the comma: where it last came before a time's decimals, and where those
     * might have been thousands. */
    int decimal_lines[2], doubtful_lines[2];
} TextPlace;

/* "path: line N: …". */
bool fail_at(GError **error, const TextPlace *place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A time from 0 to TEXT_MOST_SECONDS. `what` names it in messages, and `text` may be NULL. A file
 * with both 1.5 and 1,500, or 1,5 and 1.500, is refused, since that may mark thousands. */
bool text_read_time(TextPlace *place, const char *what, const char *text, double *seconds,
                    GError **error);
