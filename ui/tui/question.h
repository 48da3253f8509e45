/* One-line questions, on the bottom line. Until one is answered it takes every key, and its view
 * stays on screen. Esc drops it, and calls nothing but `typing`. Texts are copied. */
#pragma once

#include "ui/command/command.h"
#include "ui/tui/view.h"

typedef struct {
    const char *prompt;         /* such as "New label" */
    const char *initial;        /* may be NULL */
    const char *hint;           /* shown above the line; may be NULL */
    ValueKind kind;             /* what Tab completes */
    const char *const *choices; /* further completions, NULL-terminated; may be NULL */
    void (*answered)(View *view, const char *answer);
    void (*typing)(View *view, const char *text); /* after each edit; may be NULL */
} Question;

void view_ask(View *view, Question question);

/* Calls `yes` after y, and nothing after any other key. */
void view_confirm(View *view, void (*yes)(View *view), const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Asks for a file to write, and asks again before replacing one. `chosen` gets a path with its ~
 * expanded, and should write in a load that `changes`. */
void view_ask_path(View *view, const char *hint, const char *suggestion,
                   void (*chosen)(View *view, const char *path));

/* A file name made of the view's title and `extension`, such as ".csv"; the caller frees it. */
char *view_file_name(const View *view, const char *extension);
