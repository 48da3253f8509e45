/* K-SVD's atom update: the best rank-one fit to what the frames that use an atom would leave
 * unexplained without it. */
#pragma once

#include "src/base/cpu.h"

/* A frame that uses the atom. */
typedef struct {
    float *residual; /* with the atom's part taken out */
    float weight;    /* the atom's coefficient */
} Use;

typedef struct {
    /* Replaces the unit-norm `atom` and the weights by the first singular pair, and brings the
     * residuals up to date. Iterates until the atom moves by less than `tolerance`. Returns the
     * weights' energy. `scratch` holds 2 · length floats. */
    double (*fit)(float *atom, int length, Use *uses, size_t count, float tolerance,
                  float *scratch);
} RankOneKernels;

extern const RankOneKernels rank_one_baseline, rank_one_avx2, rank_one_avx512;

static inline const RankOneKernels *rank_one_kernels(void)
{
    return CPU_PICK(rank_one_baseline, rank_one_avx2, rank_one_avx512);
}
