/* The inner loops of cepstra.c. */
#pragma once

#include "src/base/cpu.h"

/* Windows go through the matrices this many at a time. */
enum { CEPSTRA_BATCH = 8 };

typedef struct {
    int first, end;
} BankRange;

/* A matrix whose columns are zero but for a run of rows, cut into strips one vector wide. */
typedef struct {
    int inputs, strips;
    float *weights;    /* [strips][inputs][lanes] */
    BankRange *ranges; /* the rows of each strip that hold anything */
} Bank;

typedef struct {
    int lanes;
    void (*taper)(float *out, const float *samples, const float *window, int count);
    /* The squared magnitudes of `count` interleaved complex values. */
    void (*power)(float *out, const float *spectrum, int count);
    /* out [CEPSTRA_BATCH][strips · lanes] = in [CEPSTRA_BATCH][stride] · bank */
    void (*apply)(const Bank *bank, const float *in, int stride, float *out);
} CepstraKernels;

extern const CepstraKernels cepstra_baseline, cepstra_avx2, cepstra_avx512;

static inline const CepstraKernels *cepstra_kernels(void)
{
    return CPU_PICK(cepstra_baseline, cepstra_avx2, cepstra_avx512);
}
