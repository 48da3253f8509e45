/* Users' text on a terminal. Nothing in it is ever interpreted. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Valid UTF-8, with control characters and stray bytes written as \n, \t or \xNN. With `ascii`,
 * other characters become their nearest ASCII or an escape. The caller frees it. */
char *text_visible(const char *bytes, bool ascii);

/* Terminal columns, of text from text_visible. */
int text_width(const char *text);

/* Whether the locale's LC_CTYPE is UTF-8. */
bool text_is_utf8(void);

/* "0:41", "12:05.50" or "1:02:03", with up to 9 decimals. */
typedef struct {
    char text[32];
} Clock;
Clock clock_of(double seconds, int decimals);
char *text_clock(double seconds); /* in whole seconds; the caller frees it */

/* For files: each stray byte becomes \xNN, so that names stay apart, and all else is kept. The
 * caller frees it. */
char *text_valid(const char *bytes);

void text_append_visible(GString *out, const char *bytes, bool ascii);

int text_character_width(gunichar character); /* 0, 1 or 2 */

/* One ASCII character that stands for a line, block, braille or marker character, or else 0. */
char text_ascii_symbol(gunichar character);
