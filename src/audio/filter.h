/* Streams that change another's samples in place. Each takes that stream over, and gives the same
 * samples however the reading is cut into calls. */
#pragma once

#include "src/audio/stream.h"

/* Added inside feedback loops, to keep a decay out of the slow subnormal range. It is 0 as a float.
 */
#define FILTER_FLOOR 1e-60

typedef void EffectFn(void *state, float *samples, size_t count);

/* Takes over `state` too, which is one block for g_free. */
Stream *filter_effect(Stream *from, EffectFn *effect, void *state);

/* (b0 + b1/z + b2/z²) / (1 + a1/z + a2/z²) */
typedef struct {
    double b0, b1, b2, a1, a2;
} Biquad;

enum { FILTER_MOST_SECTIONS = 12 };

Stream *filter_cascade(Stream *from, const Biquad *sections, int count);

typedef enum { LOW_PASS, HIGH_PASS, LOW_SHELF, HIGH_SHELF, PEAK } BiquadShape;

/* `frequency` is in cycles a sample, under 0.5. The two passes ignore `gain_db`. */
Biquad filter_design(BiquadShape shape, double frequency, double q, double gain_db);
