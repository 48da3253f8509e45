#include "src/experiment/envelope.h"

#include "src/base/fft.h"
#include "src/base/maths.h"

#include <stdlib.h>
#include <string.h>

enum { CHANGE_STEPS = STEPS_PER_SECOND / 2 };

/* In bins of 50 Hz. The last band ends at 8 kHz, or at half the rate. */
static const int BAND_EDGES[ENVELOPE_BANDS + 1] = {1, 5, 10, 20, 40, 70, 160};

/* Differences this far under the loudest sound nearby are not heard. */
static const float MASKED_DB = 45;

struct Envelope {
    const MathsKernels *maths;
    GArray *steps;
    Fft *fft;
    size_t length, held;
    float *samples, *window, *spectrum;
};

Envelope *envelope_new(int step_samples, GArray *steps)
{
    const size_t length = (size_t)step_samples;
    Envelope *envelope = g_new(Envelope, 1);
    *envelope = (Envelope){.maths = maths_kernels(),
                           .steps = steps,
                           .fft = fft_new_real(step_samples),
                           .length = length,
                           .samples = cpu_floats(length),
                           .window = cpu_floats(length),
                           .spectrum = cpu_floats(length + 2)};
    for (size_t i = 0; i < length; i++) /* scaled so that the bands' powers add up to the level */
        envelope->window[i] =
            (float)(2 * sin(G_PI * ((double)i + 0.5) / step_samples) / step_samples);
    return envelope;
}

void envelope_free(Envelope *envelope)
{
    fft_free(envelope->fft);
    free(envelope->samples);
    free(envelope->window);
    free(envelope->spectrum);
    g_free(envelope);
}

static float power_db(double power)
{
    return fmaxf(ENVELOPE_LEAST_DB, 10 * log10f((float)power));
}

static void add_step(Envelope *envelope)
{
    const MathsKernels *maths = envelope->maths;
    const size_t held = envelope->held, length = envelope->length;
    float *samples = envelope->samples;
    maths->rescale(samples, 1, samples, samples[0], held); /* exact for a constant */
    maths->rescale(samples, 1, samples, (float)(maths->sum(samples, held) / (double)held), held);
    Step step = {.level_db = power_db(maths->energy(samples, held) / (double)held)};
    for (size_t i = 0; i < length; i++)
        samples[i] = i < held ? samples[i] * envelope->window[i] : 0;
    fft_run_real(envelope->fft, samples, envelope->spectrum);
    for (int band = 0; band < ENVELOPE_BANDS; band++) {
        const size_t from = MIN((size_t)BAND_EDGES[band], length / 2);
        const size_t to = MIN((size_t)BAND_EDGES[band + 1], length / 2);
        step.band_db[band] =
            power_db(maths->energy(envelope->spectrum + 2 * from, 2 * (to - from)));
    }
    g_array_append_val(envelope->steps, step);
    envelope->held = 0;
}

void envelope_add(Envelope *envelope, const float *samples, size_t count)
{
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = MIN(count - done, envelope->length - envelope->held);
        memcpy(envelope->samples + envelope->held, samples + done, taken * sizeof *samples);
        envelope->held += taken;
        if (envelope->held == envelope->length)
            add_step(envelope);
    }
}

void envelope_finish(Envelope *envelope)
{
    if (envelope->held)
        add_step(envelope);
}

typedef struct {
    Step floor, ceiling;
} Range;

static Range range_of(const Step *steps)
{
    Range range = {steps[0], steps[0]};
    for (size_t i = 1; i < CHANGE_STEPS; i++) {
        range.ceiling.level_db = MAX(range.ceiling.level_db, steps[i].level_db);
        for (int band = 0; band < ENVELOPE_BANDS; band++) {
            range.floor.band_db[band] = MIN(range.floor.band_db[band], steps[i].band_db[band]);
            range.ceiling.band_db[band] = MAX(range.ceiling.band_db[band], steps[i].band_db[band]);
        }
    }
    return range;
}

static float heard_difference(const Step *a, const Step *b, float least_db)
{
    float sum = 0;
    for (int band = 0; band < ENVELOPE_BANDS; band++)
        sum += fabsf(MAX(a->band_db[band], least_db) - MAX(b->band_db[band], least_db));
    return sum / ENVELOPE_BANDS;
}

float *envelope_changes(const Step *steps, size_t count)
{
    float *changes = g_new0(float, count);
    Range recent[CHANGE_STEPS] = {0};
    for (size_t at = 0; at + CHANGE_STEPS <= count; at++) {
        const Range before = recent[at % CHANGE_STEPS], after = range_of(steps + at);
        const float least_db = MAX(before.ceiling.level_db, after.ceiling.level_db) - MASKED_DB;
        if (at >= CHANGE_STEPS)
            changes[at] = (heard_difference(&before.floor, &after.floor, least_db) +
                           heard_difference(&before.ceiling, &after.ceiling, least_db)) /
                          2;
        recent[at % CHANGE_STEPS] = after;
    }
    return changes;
}
