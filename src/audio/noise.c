#include "src/audio/noise.h"

#include "src/audio/filter.h"

#include <math.h>

static const double LOWEST_POLE_HZ = 10;

typedef struct {
    Stream stream;
    Random random;
    size_t left;
    Progress *progress;
} White;

static ssize_t white_read(Stream *stream, float *samples, size_t count, GError **error)
{
    White *white = (White *)stream;
    if (!progress_check(white->progress, error))
        return -1;
    count = MIN(count, white->left);
    random_gaussian(&white->random, samples, count);
    white->left -= count;
    return (ssize_t)count;
}

static void white_free(Stream *stream)
{
    g_free(stream);
}

Stream *noise_white(Random random, size_t length, Progress *progress)
{
    White *white = g_new(White, 1);
    *white = (White){{white_read, white_free, (double)length}, random, length, progress};
    return &white->stream;
}

/* Poles and zeros take turns, an octave apart: the slope is 6 dB an octave half of the time. */
Stream *noise_pink(Random random, size_t length, int rate, Progress *progress)
{
    /* Sampling flattens the top octave by up to 2 dB, and this first zero takes most of that back.
     */
    Biquad sections[FILTER_MOST_SECTIONS] = {{.b0 = 1, .b1 = 0.075}};
    int count = 1;
    for (int octave = 0; ldexp(LOWEST_POLE_HZ, octave) < rate; octave += 4) {
        const double pole = exp(-2 * G_PI * ldexp(LOWEST_POLE_HZ, octave) / rate);
        const double zero = pow(pole, 2), next_pole = pow(pole, 4), next_zero = pow(pole, 8);
        sections[count++] = (Biquad){1, -(zero + next_zero), zero * next_zero, -(pole + next_pole),
                                     pole * next_pole};
    }
    return filter_cascade(noise_white(random, length, progress), sections, count);
}
