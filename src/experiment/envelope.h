/* The short-time level and coarse spectrum of a stream. It places pauses and changes far more
 * finely than a model's frames can. */
#pragma once

#include <glib.h>

enum { STEPS_PER_SECOND = 50, ENVELOPE_BANDS = 6 };

/* In dB of full scale, without DC, and never under ENVELOPE_LEAST_DB. */
typedef struct {
    float level_db;
    float band_db[ENVELOPE_BANDS];
} Step;

static const float ENVELOPE_LEAST_DB = -120;

typedef struct Envelope Envelope;

/* Appends a Step to `steps`, which it borrows, for every `step_samples` samples. */
Envelope *envelope_new(int step_samples, GArray *steps);
void envelope_free(Envelope *envelope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Envelope, envelope_free)

void envelope_add(Envelope *envelope, const float *samples, size_t count);
void envelope_finish(Envelope *envelope); /* makes a step of the samples left over */

/* For each step, how much better the steps are described as two steady sounds, of which the second
 * starts there, than as one. It is the mean log-likelihood ratio of Gaussians on each band's level
 * and movement. The caller frees it. */
float *envelope_splits(const Step *steps, size_t count);
