/* GLib aborts when memory runs out. Nothing can be unwound from there, but the workspace is as safe
 * as after a kill, so the user gets a message and status 1 in place of a core dump. */
#pragma once

void fatal_catch(void);

/* `leave` gives the terminal back before a fatal message, on whichever thread has one. It must not
 * allocate. NULL takes it away again. */
void fatal_set_leave(void (*leave)(void));
