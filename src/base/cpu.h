/* Run-time choice of instruction set. A file named *_kernels.c is compiled once for each, and
 * exports one table of functions; the header beside it picks the table with CPU_PICK. */
#pragma once

#include <stddef.h>

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

/* The best that this processor has, or no better than $ATOMSCOPE_ISA names. Looks at the
 * environment, so keep the answer out of inner loops. */
Isa cpu_isa(void);
const char *cpu_isa_name(Isa isa);

/* The cores that this process may run on, which a scheduler may have narrowed. */
unsigned cpu_cores(void);

/* How many of `wanted` threads to start: few more than the cores, and no more than a limit on the
 * address space has room for. */
int cpu_useful_threads(int wanted);

/* Zeroed floats aligned for any vector; release them with free(). */
float *cpu_floats(size_t count);

#ifdef __x86_64__
#define CPU_PICK(baseline, avx2, avx512) \
    (cpu_isa() == ISA_AVX512 ? &(avx512) : cpu_isa() == ISA_AVX2 ? &(avx2) : &(baseline))
#else
#define CPU_PICK(baseline, avx2, avx512) (&(baseline))
#endif
