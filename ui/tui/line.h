/* The line that is being typed. Readline edits it and keeps the history, but never sees the
 * terminal. There is one line in a process, as readline's state is global. */
#pragma once

#include "ui/tui/keys.h"

#include <stddef.h>

/* These read and write the history, in $XDG_STATE_HOME/atomscope/history. */
void line_open(void);
void line_close(void);

void line_begin(const char *initial, bool with_history);
void line_key(Key key);
void line_remember(const char *text);

const char *line_text(void);
size_t line_point(void);       /* the cursor, in bytes */
const char *line_search(void); /* the prompt of a search through the history, or NULL */

/* Replaces the bytes from `start` to the cursor. */
void line_replace(size_t start, const char *text);
