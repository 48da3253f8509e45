/* Session files: a command a line, with comments and variables. Nothing in one reaches a shell. */
#pragma once

#include "src/base/error.h"

enum { SESSION_MOST_BYTES = 16 << 20, SESSION_LONGEST_LINE = 1 << 20 };

typedef struct {
    int number; /* of the line where it starts */
    GStrv words;
} SessionLine;

/* The SessionLines of `text`, with variables filled in. `assignments` (NULL-terminated, each
 * NAME=VALUE) override the text's own. `origin` names the text in errors. */
GArray *session_parse(const char *text, const char *const *assignments, const char *origin,
                      GError **error);
