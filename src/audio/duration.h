/* How long a recording lasts, without decoding it. */
#pragma once

#include "src/audio/stream.h"

#include <math.h>

/* The length of the source's span, in a recording of `whole_s` seconds. */
static inline double source_seconds(const Source *source, double whole_s)
{
    return fmax((source->end_s > 0 ? fmin(source->end_s, whole_s) : whole_s) - source->start_s, 0);
}

/* A cheap guess at the whole recording's seconds: from its header, or else from its size. 0 for
 * what is no regular file. */
double source_guess_whole_seconds(const Source *source);
