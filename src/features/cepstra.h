/* Mel-frequency cepstral coefficients, with librosa's values: uncentred periodic Hann windows,
 * power spectra, Slaney's mel bands from 0 Hz to half the rate, decibels with a floor of −100 and
 * no other limit, and the orthonormal DCT-II. A plan is immutable and may be shared between
 * threads. */
#pragma once

#include "src/base/rows.h"

enum { CEPSTRA = 13 };

typedef struct CepstrumPlan CepstrumPlan;

/* `rate` is in Hz, `window` and `hop` in samples; `bands` is at least CEPSTRA. */
CepstrumPlan *cepstrum_plan_new(int rate, int window, int hop, int bands);
void cepstrum_plan_free(CepstrumPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CepstrumPlan, cepstrum_plan_free)

/* Appends one dense row of CEPSTRA values, c0 first, for each whole window of the samples. */
void cepstra_compute(const CepstrumPlan *plan, const float *samples, size_t count, Rows *cepstra);
