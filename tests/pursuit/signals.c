#include "tests/pursuit/signals.h"

#include <glib.h>
#include <math.h>

/* Speeds are in radians a sample, and the decay in nepers a sample. */
static void add_tone(float *x, size_t count, double speed, double sweep, double decay,
                     Random *random)
{
    const double phase = 2 * G_PI * random_uniform(random), level = 0.2 + random_uniform(random);
    for (size_t i = 0; i < count; i++) {
        const double n = (double)i;
        x[i] += (float)(level * exp(-decay * n) * cos(phase + (speed + sweep * n / 2) * n));
    }
}

float *signal_new(SignalKind kind, size_t count, Random *random)
{
    enum { PARTS = 4 };
    float *x = g_new0(float, count);
    const size_t slot = count / PARTS, note = slot / 2 + 1;
    if (kind == SIGNAL_NOISE)
        random_gaussian(random, x, count);
    if (kind == SIGNAL_CHIRP)
        add_tone(x, count, random_uniform(random), 0.3 / (double)count, 0, random);
    for (size_t part = 0; part < PARTS; part++) {
        const double speed = G_PI * random_uniform(random);
        if (kind == SIGNAL_TONES)
            add_tone(x, count, speed, 0, 0, random);
        if (kind == SIGNAL_CLICKS)
            x[random_below(random, count)] += (float)(0.2 + speed);
        if (kind == SIGNAL_BURSTS)
            add_tone(x + part * slot, note, speed, 0, 5 / (double)note, random);
        if (kind == SIGNAL_EDGES)
            add_tone(x, count, (double)(part % 2) * G_PI + (part < 2 ? 0 : speed / 100), 0, 0,
                     random);
    }
    return x;
}
