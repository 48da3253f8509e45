/* Vector arithmetic on arrays of any length and alignment, and decibels. */
#pragma once

#include "src/base/cpu.h"

#include <math.h>
#include <stdint.h>

typedef struct {
    float (*dot)(const float *a, const float *b, size_t count);
    void (*add_scaled)(float *y, float gain, const float *x, size_t count); /* y += gain · x */
    /* y = gain · (x − offset); y may be x. */
    void (*rescale)(float *y, float gain, const float *x, float offset, size_t count);
    double (*sum)(const float *x, size_t count);
    double (*energy)(const float *x, size_t count);
    float (*peak)(const float *x, size_t count); /* the largest magnitude */
    /* In place, to a relative error under 1e-6. exp takes x <= 0; log takes max(x, floor). */
    void (*exp)(float *x, size_t count);
    void (*log)(float *x, float floor, size_t count);
    void (*gaussian)(uint64_t key, uint64_t counter, float *x, size_t count);
} MathsKernels;

extern const MathsKernels maths_baseline, maths_avx2, maths_avx512;

static inline const MathsKernels *maths_kernels(void)
{
    return CPU_PICK(maths_baseline, maths_avx2, maths_avx512);
}

static inline double decibels(double energy_ratio)
{
    return 10 * log10(energy_ratio);
}

static inline double energy_ratio(double db)
{
    return pow(10, db / 10);
}
