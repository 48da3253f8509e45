/* The period at a place is the lag at which the low-passed signal best matches itself. Stepping on
 * by that lag keeps every mark at the same point of its period. */
#include "src/audio/pulses.h"

#include "src/base/maths.h"

static const double LOWEST_HZ = 62, HIGHEST_HZ = 470, CUTOFF_HZ = 1000;
static const double UNVOICED_S = 0.005;
static const float VOICED_MATCH = 0.62F;
static const float OCTAVE_COST = 0.04F; /* twice the period matches nearly as well */
static const double QUIETEST = 0.02;    /* of the mean power, for a voice */

typedef struct {
    const MathsKernels *maths;
    float *low;
    int shortest, longest; /* periods */
    double least_energy;   /* of `longest` samples */
} Finder;

static float *low_pass(const float *samples, size_t count, int rate)
{
    const float share = (float)(1 - exp(-2 * G_PI * CUTOFF_HZ / rate));
    const float mean = (float)(maths_kernels()->sum(samples, count) / (double)count);
    float *low = g_new(float, count), once = 0, twice = 0;
    for (size_t i = 0; i < count; i++) {
        once += share * (samples[i] - mean - once + 1e-20F); /* which keeps out subnormals */
        low[i] = twice += share * (once - twice);
    }
    return low;
}

static Pulse measure(const Finder *finder, int at)
{
    const int width = finder->longest;
    const float *here = finder->low + at - width / 2;
    const float energy = finder->maths->dot(here, here, width);
    Pulse pulse = {.at = at, .level = sqrtf(energy / (float)width)};
    if (!(energy > finder->least_energy))
        return pulse;
    float best = -INFINITY;
    for (int lag = finder->shortest; lag <= finder->longest; lag++) {
        const float *later = here + lag;
        const float match = finder->maths->dot(here, later, width) /
                            (sqrtf(energy) * sqrtf(finder->maths->dot(later, later, width)));
        const float merit = match - OCTAVE_COST * log2f((float)lag);
        if (merit > best) {
            best = merit;
            pulse.length = lag;
            pulse.voiced = match > VOICED_MATCH;
        }
    }
    return pulse;
}

/* A voice's first mark goes to the strongest sample of its period. */
static int strongest(const float *samples, int from, int count)
{
    int peak = from;
    for (int i = from; i < from + count; i++)
        peak = fabsf(samples[i]) > fabsf(samples[peak]) ? i : peak;
    return peak;
}

GArray *pulses_find(const float *samples, size_t count, int rate)
{
    GArray *pulses = g_array_new(false, false, sizeof(Pulse));
    if (count == 0)
        return pulses;
    g_autofree float *low = low_pass(samples, count, rate);
    Finder finder = {maths_kernels(), low, (int)(rate / HIGHEST_HZ), (int)(rate / LOWEST_HZ), 0};
    finder.least_energy =
        QUIETEST * finder.longest * finder.maths->energy(low, count) / (double)count;
    Pulse pulse = {0};
    for (int at = 2 * finder.longest; at + 3 * finder.longest < (int)count;
         at = pulse.at + pulse.length) {
        const bool was_voiced = pulse.voiced;
        pulse = measure(&finder, at);
        if (!pulse.voiced)
            pulse.length = (int)(UNVOICED_S * rate);
        else if (!was_voiced)
            pulse.at = strongest(samples, at, pulse.length);
        g_array_append_val(pulses, pulse);
    }
    return pulses;
}
