/* The altered copies of a clip that augment a training set. */
#pragma once

#include "src/experiment/supply.h"

/* Appends those that the design's conditions ask for. */
void copies_add(const Supply *supply, const Take *clean, GArray *takes);
