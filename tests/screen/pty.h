/* The program on a pseudo-terminal, with no emulator between: for many keys, and for timing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int master;
    GPid pid;      /* 0 once it has ended */
    int status;    /* then, as from waitpid */
    GString *seen; /* its output since the last pty_send, with the escape codes */
} Pty;

Pty pty_start(const char *const *argv, const char *directory, char **environment, int width,
              int height);
void pty_clear(Pty *pty); /* kills the program if it still runs */

void pty_send(Pty *pty, const char *bytes);
void pty_resize(const Pty *pty, int width, int height);

/* Waits so long for some output, and takes it. False if none came, or the program has ended. */
bool pty_read(Pty *pty, int timeout_ms);

/* Reads until the output holds `text` or, if that is NULL, until the program ends. False if the
 * program ends first, or is silent for a minute. */
bool pty_expect(Pty *pty, const char *text);
