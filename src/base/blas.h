/* Dense linear algebra from OpenBLAS, on row-major matrices, always on the calling thread.
 *
 * The library is opened at first use: it takes longer to load than a short decomposition takes to
 * run. Its output bits depend on the shapes, so never let a shape depend on the thread count. */
#pragma once

#include <stdbool.h>

/* Sets OpenBLAS's environment. Call it first in main, before any thread starts. */
void blas_prepare(void);

/* Says how many threads may call at once. Call it before any does. */
void blas_expect(int threads);

/* A matrix as stored; `transposed` makes an operation read it the other way round. */
typedef struct {
    const float *values;
    int stride;
    bool transposed;
} Operand;

/* out (rows × columns) = gain · a (rows × inner) · b (inner × columns) + keep · out */
void blas_multiply(int rows, int columns, int inner, float gain, Operand a, Operand b, float keep,
                   float *out, int out_stride);

/* The address of another OpenBLAS or LAPACK routine. */
void *blas_routine(const char *name);
