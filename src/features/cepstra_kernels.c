#include "src/features/cepstra_kernels.h"

#include "src/base/vector.h"

#define LANE_REAL(i) (2 * (i))
#define LANE_IMAGINARY(i) (2 * (i) + 1)

static void taper(float *out, const float *samples, const float *window, int count)
{
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(out + i, vec_load(samples + i) * vec_load(window + i));
    for (; i < count; i++)
        out[i] = samples[i] * window[i];
}

static void power(float *out, const float *spectrum, int count)
{
    int i = 0;
    for (; i + LANES <= count; i += LANES) {
        const Vec low = vec_load(spectrum + 2 * i), high = vec_load(spectrum + 2 * i + LANES);
        const Vec re = VEC_SHUFFLE(low, high, LANE_REAL);
        const Vec im = VEC_SHUFFLE(low, high, LANE_IMAGINARY);
        vec_store(out + i, re * re + im * im);
    }
    for (; i < count; i++)
        out[i] = spectrum[2 * i] * spectrum[2 * i] + spectrum[2 * i + 1] * spectrum[2 * i + 1];
}

/* Outputs lie across the lanes, so that no sum is horizontal, and the windows share each load. */
static void apply(const Bank *bank, const float *in, int stride, float *out)
{
    for (int strip = 0; strip < bank->strips; strip++) {
        const float *weights = bank->weights + (size_t)strip * bank->inputs * LANES;
        Vec sums[CEPSTRA_BATCH] = {0};
        for (int i = bank->ranges[strip].first; i < bank->ranges[strip].end; i++)
            foreach (w, CEPSTRA_BATCH)
                sums[w] += in[w * stride + i] * vec_load(weights + i * LANES);
        foreach (w, CEPSTRA_BATCH)
            vec_store(out + (w * bank->strips + strip) * LANES, sums[w]);
    }
}

const CepstraKernels KERNELS_NAME(cepstra_baseline, cepstra_avx2, cepstra_avx512) = {LANES, taper,
                                                                                     power, apply};
