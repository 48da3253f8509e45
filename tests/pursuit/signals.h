/* Seeded test signals of about unit level. */
#pragma once

#include "src/base/random.h"

typedef enum {
    SIGNAL_TONES,
    SIGNAL_CLICKS,
    SIGNAL_CHIRP,
    SIGNAL_NOISE,
    SIGNAL_BURSTS, /* decaying notes, with gaps of digital silence */
    SIGNAL_EDGES,  /* tones at 0 Hz and at half the rate, where atoms meet their mirror images */
    SIGNAL_KINDS,
} SignalKind;

/* Never all zeros. The caller frees it with g_free. */
float *signal_new(SignalKind kind, size_t count, Random *random);
