/* The terminal. This is the only user of curses, and there is one screen in a process.
 * While it is open, standard error leads nowhere, so that no library's message can tear it. */
#pragma once

#include "src/base/error.h"
#include "ui/report/cells.h"
#include "ui/tui/keys.h"

typedef struct Display Display;

Display *display_open(GError **error);
void display_close(Display *display); /* restores the terminal and the signals' handlers */

/* From any thread, until display_free: ends a display_wait. */
void display_wake(Display *display);
void display_free(Display *display);

/* Blank, of the terminal's size and abilities. */
Cells *display_blank(const Display *display);

/* Takes the cells, and sends those that have changed. A negative `cursor_x` hides the cursor. */
void display_show(Display *display, Cells *cells, int cursor_x, int cursor_y);

/* Sleeps until a key, a wake, a resize or the timeout (−1 for none). Returns false once the
 * terminal has gone, or a signal has asked the program to end. */
bool display_wait(Display *display, int timeout_ms);

/* Says after each frame whether it is final: nothing is on its way that would change it, but for
 * jobs and sounds. This matters only under ATOMSCOPE_TEST_LOCKSTEP, where each key waits for a
 * final frame, and the window's title is "at rest" while one shows and no key is left. */
void display_set_final(Display *display, bool final);

typedef enum { EVENT_NONE, EVENT_KEY, EVENT_CLICK, EVENT_WHEEL } EventKind;

typedef struct {
    EventKind kind;
    Key key; /* K_UP or K_DOWN for the wheel */
    int x, y;
} Event;

/* Never waits. Ctrl-Z and Ctrl-L are dealt with here. */
Event display_event(Display *display);
