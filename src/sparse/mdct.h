/* The orthonormal MDCT of book.h, one frame at a time, and the resynthesis of books.
 * An Mdct and a Bases are immutable and may be shared between threads. */
#pragma once

#include "src/base/fft.h"
#include "src/sparse/book.h"

/* FFTW does short transforms up to three times as fast in batches. */
enum { MDCT_BATCH = 8, LONGEST_BATCHED_HOP = 128 };

typedef struct Mdct Mdct;

typedef struct {
    /* 2·hop samples to hop coefficients. `scratch` is 2·hop floats from cpu_floats. */
    void (*forward)(const Mdct *mdct, const float *samples, float *coefficients, float *scratch);
    /* The same for MDCT_BATCH frames in a row, into rows `stride` apart, with that many times the
     * scratch. Only for an Mdct that has a `batch`. */
    void (*forward_batch)(const Mdct *mdct, const float *samples, float *rows, int stride,
                          float *scratch);
    /* Adds the frame's atoms, weighted by `coefficients`, to 2·hop samples. */
    void (*add_inverse)(const Mdct *mdct, const float *coefficients, float *samples,
                        float *scratch);
} MdctKernels;

extern const MdctKernels mdct_baseline, mdct_avx2, mdct_avx512;

struct Mdct {
    int hop;
    float *window; /* 2·hop values, with the normalisation */
    /* hop values each: the DCT-IV's twiddles, laid out for interleaved data */
    float *cosines, *sines;
    Fft *fft, *batch; /* `batch` may be NULL */
};

typedef struct {
    Windows windows;
    int count, longest_hop;
    Mdct scales[MOST_SCALES];
    const MdctKernels *kernels;
} Bases;

Bases *bases_new(Windows windows);
void bases_free(Bases *bases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bases, bases_free)

/* Adds `gain` times the book's atoms to a signal of which `samples` holds [first, first + count).
 * What lies outside is dropped. Costs one inverse transform for each frame in use. */
void bases_synthesise(const Bases *bases, Book book, float gain, float *samples, int64_t first,
                      size_t count);
