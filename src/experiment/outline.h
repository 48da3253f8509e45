/* A recording's waveform, small enough to store: the lowest and the highest sample of each of at
 * most 2^19 equal stretches, a byte each. */
#pragma once

#include <glib.h>

typedef struct Outliner Outliner;

/* The stretches start at this length, and double whenever there are too many. */
Outliner *outliner_new(int stretch_samples);
void outliner_free(Outliner *outliner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outliner, outliner_free)

void outliner_add(Outliner *outliner, const float *samples, size_t count);
GBytes *outliner_finish(Outliner *outliner);

/* Floats, low and high in turn, for `columns` equal parts of the outline between two fractions of
 * its length. The caller frees them. */
float *outline_wave(GBytes *outline, double from, double to, size_t columns);
