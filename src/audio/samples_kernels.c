#include "src/audio/samples.h"
#include "src/base/vector.h"

#define LANE_LEFT(i) (2 * (i))
#define LANE_RIGHT(i) (2 * (i) + 1)

static void from_shorts(float *to, const int16_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i] * 0x1p-15F;
}

static void split(float *to, size_t stride, const float *from, int channels, size_t frames)
{
    size_t done = 0;
    for (; channels == 2 && done + LANES <= frames; done += LANES) {
        const Vec a = vec_load(from + 2 * done), b = vec_load(from + 2 * done + LANES);
        vec_store(to + done, VEC_SHUFFLE(a, b, LANE_LEFT));
        vec_store(to + stride + done, VEC_SHUFFLE(a, b, LANE_RIGHT));
    }
    for (int c = 0; c < channels; c++)
        for (size_t i = done; i < frames; i++)
            to[c * stride + i] = from[i * channels + c];
}

static bool in_range(const float *x, size_t count)
{
    int outside = 0;
    for (size_t i = 0; i < count; i++)
        outside |= !(__builtin_fabsf(x[i]) <= SAMPLE_LIMIT);
    return !outside;
}

const SampleKernels KERNELS_NAME(samples_baseline, samples_avx2,
                                 samples_avx512) = {from_shorts, split, in_range};
