/* A real terminal for tests of the workbench: a shell in a tmux of its own, in the test's folder,
 * with `atomscope` on its path, a home of its own and no sound device. It ends with the test.
 *
 * Nothing here sleeps for a set time: a wait ends when its text shows, or fails with the screen.
 * The workbench runs in lockstep (ui/tui/display.h), so keys may be sent at any time, and waits see
 * only frames that are whole and loaded. Only a job's course and a sound's need waiting for. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Terminal Terminal;

Terminal *terminal_new(int width, int height);
void terminal_free(Terminal *terminal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terminal, terminal_free)

/* That environment, for a test that starts the program itself; the caller frees it. Sanitizers
 * write to files, since the workbench silences standard error, and terminal_fail prints those. */
GStrv terminal_environment(void);
G_NORETURN void terminal_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Has the shell run a line such as "NO_COLOR=1 atomscope -w a.db". */
void terminal_run(Terminal *terminal, const char *line);

/* Waits for that line to end, and asserts its status. */
void terminal_wait_exit(Terminal *terminal, int status);

/* Leaves the workbench with Q, and asserts that it ended well. */
void terminal_quit(Terminal *terminal);

/* `keys` are tmux's names between spaces, such as "j j Enter C-u Escape Space". */
void terminal_keys(Terminal *terminal, const char *keys);
void terminal_type(Terminal *terminal, const char *text);

/* Types `:`, the line and Enter. */
void terminal_command(Terminal *terminal, const char *line);

void terminal_resize(Terminal *terminal, int width, int height);

/* These return the screen as text, which is good until the next call. */
const char *terminal_wait(Terminal *terminal, const char *text);
const char *terminal_wait_gone(Terminal *terminal, const char *text);
const char *terminal_wait_match(Terminal *terminal, const char *pattern); /* ^ and $ match lines */
const char *terminal_press(Terminal *terminal, const char *keys, const char *text); /* and wait */
const char *terminal_styled(Terminal *terminal); /* with the escape codes of colours and styles */
