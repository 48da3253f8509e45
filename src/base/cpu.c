#include "src/base/cpu.h"

#include <glib.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { CACHE_LINE = 64, THREADS_ALWAYS_ALLOWED = 8 };

/* A thread reserves 200 MiB for its stack, malloc's arena and OpenBLAS, before any data. */
static const rlim_t ADDRESS_SPACE_PER_THREAD = 512 << 20;

static Isa best_isa(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

const char *cpu_isa_name(Isa isa)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

Isa cpu_isa(void)
{
    const Isa best = best_isa();
    const char *cap = getenv("ATOMSCOPE_ISA");
    for (Isa isa = ISA_BASELINE; cap && isa < best; isa++)
        if (g_str_equal(cap, cpu_isa_name(isa)))
            return isa;
    return best;
}

float *cpu_floats(size_t count)
{
    const size_t size = (count * sizeof(float) / CACHE_LINE + 1) * CACHE_LINE;
    float *floats = aligned_alloc(CACHE_LINE, size);
    if (!floats)
        g_error("out of memory: %zu bytes", size);
    return memset(floats, 0, size);
}

unsigned cpu_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

int cpu_useful_threads(int wanted)
{
    struct rlimit space = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    const rlim_t fitting = MAX(space.rlim_cur / ADDRESS_SPACE_PER_THREAD, 1);
    const unsigned running = MAX(2 * cpu_cores(), THREADS_ALWAYS_ALLOWED);
    return (int)MIN(MIN(fitting, running), (rlim_t)wanted);
}
