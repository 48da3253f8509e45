/* A command in the shell: tables to standard output, and messages and progress to standard error.
 */
#pragma once

#include "ui/command/call.h"

enum { EXIT_USAGE = 2 };

/* Returns the exit status, and leaves in `wish` the view that the command would like. */
int shell_run(const Invocation *invocation, Pool *pool, Wish *wish);

/* Prints the error, and returns its exit status. */
int shell_report(const GError *error);
