#include "src/audio/filter.h"

#include <math.h>
#include <string.h>

typedef struct {
    Stream stream;
    Stream *from;
    EffectFn *effect;
    void *state;
} Effect;

typedef struct {
    int count;
    Biquad sections[FILTER_MOST_SECTIONS];
    double delays[FILTER_MOST_SECTIONS][2];
} Cascade;

static ssize_t effect_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Effect *self = (Effect *)stream;
    const ssize_t got = stream_read(self->from, samples, count, error);
    if (got > 0)
        self->effect(self->state, samples, got);
    return got;
}

static void effect_free(Stream *stream)
{
    Effect *self = (Effect *)stream;
    stream_free(self->from);
    g_free(self->state);
    g_free(self);
}

Stream *filter_effect(Stream *from, EffectFn *effect, void *state)
{
    Effect *self = g_new(Effect, 1);
    *self = (Effect){{effect_read, effect_free, from->expected_samples}, from, effect, state};
    return &self->stream;
}

/* Transposed direct form II. Taking each sample through all the sections lets the processor
 * overlap their recurrences. */
static void run_cascade(void *state, float *samples, size_t count)
{
    Cascade *cascade = state;
    for (size_t i = 0; i < count; i++) {
        double x = samples[i];
        for (int s = 0; s < cascade->count; s++) {
            const Biquad *section = &cascade->sections[s];
            double *delay = cascade->delays[s];
            const double y = section->b0 * x + delay[0];
            delay[0] = section->b1 * x + delay[1] - section->a1 * y;
            delay[1] = section->b2 * x + FILTER_FLOOR - section->a2 * y;
            x = y;
        }
        samples[i] = (float)x;
    }
}

Stream *filter_cascade(Stream *from, const Biquad *sections, int count)
{
    g_assert(count <= FILTER_MOST_SECTIONS);
    Cascade *cascade = g_new0(Cascade, 1);
    cascade->count = count;
    memcpy(cascade->sections, sections, count * sizeof *sections);
    return filter_effect(from, run_cascade, cascade);
}

/* The bilinear transform of (n0 + n1·s + n2·s²) / (1 + d1·s + s²), with s = j at `frequency`. */
static Biquad bilinear(double frequency, double n0, double n1, double n2, double d1)
{
    const double k = tan(G_PI * frequency), k2 = k * k, a0 = k2 + d1 * k + 1;
    return (Biquad){(n0 * k2 + n1 * k + n2) / a0, 2 * (n0 * k2 - n2) / a0,
                    (n0 * k2 - n1 * k + n2) / a0, 2 * (k2 - 1) / a0, (k2 - d1 * k + 1) / a0};
}

Biquad filter_design(BiquadShape shape, double frequency, double q, double gain_db)
{
    const double gain = pow(10, gain_db / 20), root = sqrt(gain);
    switch (shape) {
    case LOW_PASS:
        return bilinear(frequency, 1, 0, 0, 1 / q);
    case HIGH_PASS:
        return bilinear(frequency, 0, 0, 1, 1 / q);
    case LOW_SHELF:
        return bilinear(frequency, gain, root / q, 1, 1 / q);
    case HIGH_SHELF:
        return bilinear(frequency, 1, root / q, gain, 1 / q);
    case PEAK:
        break;
    }
    return bilinear(frequency, 1, root / q, 1, 1 / (root * q));
}
