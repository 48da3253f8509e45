/* The manual page and the shell's completion, made from the command table. The caller frees them.
 */
#pragma once

#include "ui/command/command.h"

#define PROGRAM_SUMMARY                                                                           \
    "A workbench for classifying audio from sparse representations. Without a command, it opens " \
    "on the screen."

char *manual_page(void);
char *bash_completion(void);
