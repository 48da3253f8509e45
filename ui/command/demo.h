/* The demo: real speech and music from Debian's packages. */
#pragma once

#include "ui/command/call.h"

#define DEMO_DATASET "demo"

bool demo_import(Call *call, double share, GError **error);
bool demo_run(Call *call, GError **error);
