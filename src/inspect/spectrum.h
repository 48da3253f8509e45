/* The spectra of short waveforms, for display. */
#pragma once

#include "src/base/rows.h"

enum { SPECTRUM_FLOOR_DB = -50 };

/* For each of `count` waveforms, end to end: `length` + 1 levels from 0 Hz to half the rate, under
 * a sine window, in dB under that waveform's peak and no lower than the floor. */
Rows *spectra_db(const float *waveforms, size_t count, int length);
