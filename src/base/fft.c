#include "src/base/fft.h"

#include "src/base/cpu.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

static Fft *plan(int points, int count, bool real)
{
    const size_t size = 2 * (size_t)points * (size_t)count;
    float *in = cpu_floats(size), *out = cpu_floats(size);
    pthread_mutex_lock(&planner_lock);
    Fft *fft = real ? fftwf_plan_dft_r2c_1d(points, in, (fftwf_complex *)out, FFTW_ESTIMATE)
                    : fftwf_plan_many_dft(1, &points, count, (fftwf_complex *)in, NULL, 1, points,
                                          (fftwf_complex *)out, NULL, 1, points, FFTW_FORWARD,
                                          FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    free(in);
    free(out);
    return fft;
}

Fft *fft_new(int points)
{
    return plan(points, 1, false);
}

Fft *fft_new_real(int points)
{
    return plan(points, 1, true);
}

Fft *fft_new_batch(int points, int count)
{
    return plan(points, count, false);
}

void fft_free(Fft *fft)
{
    pthread_mutex_lock(&planner_lock);
    fftwf_destroy_plan(fft);
    pthread_mutex_unlock(&planner_lock);
}

void fft_run(Fft *fft, float *in, float *out)
{
    fftwf_execute_dft(fft, (fftwf_complex *)in, (fftwf_complex *)out);
}

void fft_run_real(Fft *fft, float *in, float *out)
{
    fftwf_execute_dft_r2c(fft, in, (fftwf_complex *)out);
}
