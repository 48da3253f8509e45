/* FFTW plans, made under FFTW's one lock and by estimate, so that results repeat bit for bit.
 * Arrays come from cpu_floats; complex values are interleaved; transforms are out of place. */
#pragma once

typedef struct fftwf_plan_s Fft;

Fft *fft_new(int points);                  /* forward, complex to complex */
Fft *fft_new_real(int points);             /* forward, to points/2 + 1 complex values */
Fft *fft_new_batch(int points, int count); /* `count` complex transforms, end to end */
void fft_free(Fft *fft);

/* Any number of threads may run one plan at once. */
void fft_run(Fft *fft, float *in, float *out);
void fft_run_real(Fft *fft, float *in, float *out);
