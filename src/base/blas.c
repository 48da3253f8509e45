#include "src/base/blas.h"

#include "src/base/cpu.h"

#include <cblas.h>
#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <stdlib.h>

static const char *const LIBRARY = "libopenblas.so.0";

static pthread_once_t loading = PTHREAD_ONCE_INIT;
static void *library;
static __typeof__(cblas_sgemm) *sgemm;

void blas_prepare(void)
{
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    setenv("OMP_NUM_THREADS", "1", true);
    /* OpenBLAS goes by model number, and falls back to SSE3 on processors newer than itself. */
    if (cpu_isa() >= ISA_AVX2)
        setenv("OPENBLAS_CORETYPE", cpu_isa() == ISA_AVX512 ? "SkylakeX" : "Haswell", false);
}

static void *find(const char *name)
{
    void *routine = library ? dlsym(library, name) : NULL;
    if (!routine)
        g_error("%s; install OpenBLAS (libopenblas0 in Debian)", dlerror());
    return routine;
}

static void load(void)
{
    library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    sgemm = find("cblas_sgemm");
}

void *blas_routine(const char *name)
{
    pthread_once(&loading, load);
    return find(name);
}

void blas_multiply(int rows, int columns, int inner, float gain, Operand a, Operand b, float keep,
                   float *out, int out_stride)
{
    pthread_once(&loading, load);
    sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
          b.transposed ? CblasTrans : CblasNoTrans, rows, columns, inner, gain, a.values, a.stride,
          b.values, b.stride, keep, out, out_stride);
}
