/* Dot products of a few rows with many landmarks. Unlike sgemm's, a row's bits do not depend on the
 * batch that it comes in, and there is no library to load. */
#pragma once

#include "src/base/cpu.h"

enum { PANEL = 64 }; /* landmarks are stored as [panel][column][PANEL] */

typedef struct {
    /* out[row][landmark], in rows of panel_count · PANEL */
    void (*products)(const float *rows, size_t count, size_t columns, const float *panels,
                     size_t panel_count, float *out);
    /* Turns one row's products into −gamma · distance², given both sides' squared lengths. */
    void (*exponents)(float *products, float gamma, float energy, const float *energies,
                      size_t count);
} BasisKernels;

extern const BasisKernels basis_baseline, basis_avx2, basis_avx512;

static inline const BasisKernels *basis_kernels(void)
{
    return CPU_PICK(basis_baseline, basis_avx2, basis_avx512);
}
