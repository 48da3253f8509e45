#include "src/experiment/envelope.h"

#include "src/base/fft.h"
#include "src/base/maths.h"

#include <stdlib.h>
#include <string.h>

enum { TRAITS = 2 * ENVELOPE_BANDS };

/* In bins of 50 Hz. The last band ends at 8 kHz, or at half the rate. */
static const int BAND_EDGES[ENVELOPE_BANDS + 1] = {1, 5, 10, 20, 40, 70, 160};

/* Differences this far under the loudest sound nearby are not heard. */
static const float MASKED_DB = 50;

/* In dB squared. It keeps a steady tone from counting as infinitely steady. */
static const double LEAST_VARIANCE = 6;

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

/* Sums of each band's level, and of its movement from the step before. */
typedef struct {
    double count, sums[TRAITS], squares[TRAITS];
} Traits;

static void traits_add(Traits *traits, const Step *step, float least_db, int sign)
{
    traits->count += sign;
    for (int trait = 0; trait < TRAITS; trait++) {
        const int band = trait % ENVELOPE_BANDS;
        const double before = trait < ENVELOPE_BANDS ? 0 : MAX(step[-1].band_db[band], least_db);
        const double value = MAX(step->band_db[band], least_db) - before;
        traits->sums[trait] += sign * value;
        traits->squares[trait] += sign * value * value;
    }
}

static double traits_fit(const Traits *traits)
{
    double fit = 0;
    for (int trait = 0; trait < TRAITS && traits->count > 0; trait++) {
        const double mean = traits->sums[trait] / traits->count;
        fit -= log(LEAST_VARIANCE + traits->squares[trait] / traits->count - mean * mean);
    }
    return fit * traits->count / (2 * TRAITS);
}

float *envelope_splits(const Step *steps, size_t count)
{
    float least_db = ENVELOPE_LEAST_DB;
    for (size_t i = 0; i < count; i++)
        least_db = MAX(least_db, steps[i].level_db - MASKED_DB);
    Traits before = {0}, after = {0};
    for (size_t i = 1; i < count; i++)
        traits_add(&after, steps + i, least_db, 1);
    const double whole = traits_fit(&after);
    float *gains = g_new0(float, count);
    for (size_t at = 1; at < count; at++) {
        gains[at] = (float)(traits_fit(&before) + traits_fit(&after) - whole);
        traits_add(&before, steps + at, least_db, 1);
        traits_add(&after, steps + at, least_db, -1);
    }
    return gains;
}
