#include "src/base/fft.h"

#include "src/base/cpu.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

static Fft *plan(int points, bool real)
{
    float *in = cpu_floats(2 * (size_t)points), *out = cpu_floats(2 * (size_t)points);
    pthread_mutex_lock(&planner_lock);
    Fft *fft = real ? fftwf_plan_dft_r2c_1d(points, in, (fftwf_complex *)out, FFTW_ESTIMATE)
                    : fftwf_plan_dft_1d(points, (fftwf_complex *)in, (fftwf_complex *)out,
                                        FFTW_FORWARD, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    free(in);
    free(out);
    return fft;
}

Fft *fft_new(int points)
{
    return plan(points, false);
}

Fft *fft_new_real(int points)
{
    return plan(points, true);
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
