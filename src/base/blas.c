#include "src/base/blas.h"

#include "src/base/cpu.h"

#include <cblas.h>
#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

static const char *const LIBRARY = "libopenblas.so.0";

static const size_t BUFFER_BYTES = 129 << 20; /* what it maps for each caller, and a margin */

static int callers = 1;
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

void blas_expect(int threads)
{
    callers = threads;
}

static void need_room(void)
{
    void *room = mmap(NULL, BUFFER_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        g_error("out of memory: %zu bytes", BUFFER_BYTES);
    munmap(room, BUFFER_BYTES);
}

/* Where OpenBLAS cannot map a buffer it tries again for ever. It keeps those that it has, so under
 * a limit on the address space they are mapped now, while a lack of room can be reported. */
static void reserve_buffers(void)
{
    void *(*take)(int) = find("blas_memory_alloc");
    void (*release)(void *) = find("blas_memory_free");
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(release);
    for (int i = 0; i < callers; i++) {
        need_room();
        g_ptr_array_add(buffers, take(0));
    }
}

static void load(void)
{
    struct rlimit space;
    const bool limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    if (limited)
        need_room();
    library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    sgemm = find("cblas_sgemm");
    if (limited)
        reserve_buffers();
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
