#include "src/features/sound.h"

#include "src/base/maths.h"
#include "src/features/cepstra_kernels.h"

#include <string.h>

enum { BLOCK = 64 };

/* A block is silent if it stays this close to its first sample: 80 dB under the frame. */
static const float STILLNESS = 1e-4F;

static bool is_still(const float *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (fabsf(samples[i] - samples[0]) > STILLNESS)
            return false;
    return true;
}

Sound sound_of_frame(const Frame *frame)
{
    size_t count, kept = 0;
    const float *samples = frame_samples(frame, &count);
    float *sound = cpu_floats(count + SOUND_PADDING);
    for (size_t at = 0; at < count; at += BLOCK) {
        const size_t length = MIN(BLOCK, count - at);
        if (!is_still(samples + at, length)) {
            memcpy(sound + kept, samples + at, length * sizeof *sound);
            kept += length;
        }
    }
    if (kept > 0 && kept < count) {
        const MathsKernels *maths = maths_kernels();
        maths->rescale(sound, 1, sound, (float)(maths->sum(sound, kept) / (double)kept), kept);
        maths->rescale(sound, (float)sqrt((double)kept / maths->energy(sound, kept)), sound, 0,
                       kept);
    }
    return (Sound){sound, MAX(1, (int)kept)};
}

void sound_clear(Sound *sound)
{
    free(sound->samples);
}

Stft stft_new(int rate, int window, int hop)
{
    g_assert(window <= SOUND_PADDING);
    float *hann = cpu_floats(window);
    const double gain = sqrt(8.0 / 3 / window) / 2;
    for (int i = 0; i < window; i++)
        hann[i] = (float)gain * (1 - cosf((float)(2 * G_PI * i / window)));
    return (Stft){window, hop, (double)rate / window, hann, fft_new_real(window)};
}

void stft_clear(Stft *stft)
{
    free(stft->hann);
    fft_free(stft->fft);
}

int stft_bin(const Stft *stft, double hz)
{
    return MIN((int)lround(hz / stft->bin_hz), stft->window / 2);
}

int stft_steps(const Stft *stft, Sound sound)
{
    return 1 + MAX(0, sound.count - stft->window) / stft->hop;
}

Floats *stft_powers(const Stft *stft, Sound sound, int bins)
{
    const CepstraKernels *kernels = cepstra_kernels();
    const size_t steps = stft_steps(stft, sound);
    g_autoptr(Floats) tapered = cpu_floats(stft->window), spectrum = cpu_floats(stft->window + 2);
    float *powers = cpu_floats(steps * bins);
    for (size_t step = 0; step < steps; step++) {
        kernels->taper(tapered, sound.samples + step * stft->hop, stft->hann, stft->window);
        fft_run_real(stft->fft, tapered, spectrum);
        kernels->power(powers + step * bins, spectrum, bins);
    }
    return powers;
}

static int compare_floats(const void *a, const void *b)
{
    const float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

void sort_floats(float *values, int count)
{
    qsort(values, count, sizeof *values, compare_floats);
}
