/* The loops that every decoded sample goes through. */
#pragma once

#include "src/base/cpu.h"

#include <stdbool.h>
#include <stdint.h>

/* Floats scaled as 32-bit integers still pass, and their squares still sum in a float. */
#define SAMPLE_LIMIT 0x1p32F

typedef struct {
    void (*from_shorts)(float *to, const int16_t *from, size_t count);
    /* Channel c of the interleaved frames goes to `to + c * stride`. */
    void (*split)(float *to, size_t stride, const float *from, int channels, size_t frames);
    /* No NaN, and no magnitude above SAMPLE_LIMIT. */
    bool (*in_range)(const float *x, size_t count);
} SampleKernels;

extern const SampleKernels samples_baseline, samples_avx2, samples_avx512;

static inline const SampleKernels *sample_kernels(void)
{
    return CPU_PICK(samples_baseline, samples_avx2, samples_avx512);
}
