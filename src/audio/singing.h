/* Turns speech into singing. Free recordings of singers are few, and those of speakers many. */
#pragma once

#include "src/base/random.h"

#include <glib.h>

/* As many floats as `speech`: its first words, to a random tune. They are silent if it has next to
 * no voice. The caller frees them. */
GArray *singing_of(const GArray *speech, int rate, Random random);
