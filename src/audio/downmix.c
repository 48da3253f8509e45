/* The energy of the channels' sum is compared with that of the loudest. Unrelated channels, or one
 * live channel among dead ones, give a ratio of 1 or more; only opposed ones give less. Energies
 * fade over a fraction of a second, so that one note that happens to be out of phase in an ordinary
 * stereo recording does not count. */
#include "src/audio/downmix.h"

#include "src/audio/samples.h"
#include "src/audio/stream.h"
#include "src/base/maths.h"

#include <stdlib.h>
#include <string.h>

enum { MEAN = -1, CROSSFADE = 128 };

static const double MEMORY_S = 0.5;
static const double CANCELS_BELOW = 0.02, CANCELS_AT_ONCE_BELOW = 1e-3, RECOVERS_ABOVE = 0.25;

struct Downmix {
    const MathsKernels *maths;
    const SampleKernels *samples;
    int channels, wanted;
    int chosen; /* a channel from 0, or MEAN */
    bool started;
    double fading, sum_energy, energy[AUDIO_MOST_CHANNELS];
    float *planes; /* a block for each channel, after one for their mean */
};

Downmix *downmix_new(int channels, int channel, int rate)
{
    Downmix *downmix = g_new(Downmix, 1);
    *downmix = (Downmix){.maths = maths_kernels(),
                         .samples = sample_kernels(),
                         .channels = channels,
                         .wanted = channel,
                         .chosen = MEAN,
                         .fading = exp(-DOWNMIX_BLOCK / (MEMORY_S * rate)),
                         .planes = cpu_floats((size_t)(channels + 1) * DOWNMIX_BLOCK)};
    return downmix;
}

void downmix_free(Downmix *downmix)
{
    free(downmix->planes);
    g_free(downmix);
}

static float *plane(const Downmix *downmix, int channel)
{
    return downmix->planes + (channel + 1) * DOWNMIX_BLOCK;
}

/* An offset that the channels share would hide that their sound cancels. */
static double energy_without_dc(const MathsKernels *maths, const float *x, size_t count,
                                float *scratch)
{
    maths->rescale(scratch, 1, x, (float)(maths->sum(x, count) / (double)count), count);
    return maths->dot(scratch, scratch, count);
}

static int choose(Downmix *downmix, size_t count, float *scratch)
{
    int loudest = 0;
    double loudest_now = 0;
    for (int c = 0; c < downmix->channels; c++) {
        const double now = energy_without_dc(downmix->maths, plane(downmix, c), count, scratch);
        downmix->energy[c] = downmix->fading * downmix->energy[c] + now;
        loudest_now = fmax(loudest_now, now);
        if (downmix->energy[c] > downmix->energy[loudest])
            loudest = c;
    }
    const double sum_now = downmix->channels * downmix->channels *
                           energy_without_dc(downmix->maths, plane(downmix, MEAN), count, scratch);
    downmix->sum_energy = downmix->fading * downmix->sum_energy + sum_now;

    const bool cancels_now = sum_now < CANCELS_AT_ONCE_BELOW * loudest_now;
    if (downmix->chosen == MEAN)
        return cancels_now || downmix->sum_energy < CANCELS_BELOW * downmix->energy[loudest]
                   ? loudest
                   : MEAN;
    /* The choice is kept meanwhile, since going from one channel to its opposite would click. */
    return !cancels_now && downmix->sum_energy > RECOVERS_ABOVE * downmix->energy[downmix->chosen]
               ? MEAN
               : downmix->chosen;
}

int downmix_run(Downmix *downmix, const float *frames, size_t count, float *mono)
{
    downmix->samples->split(plane(downmix, 0), DOWNMIX_BLOCK, frames, downmix->channels, count);
    if (downmix->wanted) {
        memcpy(mono, plane(downmix, downmix->wanted - 1), count * sizeof *mono);
        return 0;
    }
    const float share = 1 / (float)downmix->channels;
    downmix->maths->rescale(plane(downmix, MEAN), share, plane(downmix, 0), 0, count);
    for (int c = 1; c < downmix->channels; c++)
        downmix->maths->add_scaled(plane(downmix, MEAN), share, plane(downmix, c), count);

    const float *previous = plane(downmix, downmix->chosen);
    downmix->chosen = choose(downmix, count, mono);
    const float *next = plane(downmix, downmix->chosen);
    memcpy(mono, next, count * sizeof *mono);
    if (next != previous && downmix->started)
        for (size_t i = 0; i < MIN(count, CROSSFADE); i++)
            mono[i] = previous[i] + (next[i] - previous[i]) * (float)i / CROSSFADE;
    downmix->started = true;
    return downmix->chosen + 1;
}
