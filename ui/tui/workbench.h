/* The ncurses workbench. */
#pragma once

#include "ui/command/call.h"

/* Runs until the user quits. `invocation` gives the workspace, and the defaults of the lines typed
 * at the prompt. `wish` may be NULL. */
bool workbench_run(const Invocation *invocation, Pool *pool, const Wish *wish, GError **error);
