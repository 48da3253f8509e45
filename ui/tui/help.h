/* Bindings as the user reads them. */
#pragma once

#include "ui/tui/view.h"

/* Keys' names with arrows for the arrow keys; if `brief`, two at most. The caller frees it. */
char *help_keys(const char *keys, bool ascii, bool brief);

/* Whether the binding's first key would reach it now. */
bool help_in_force(const View *view, const Binding *binding);
