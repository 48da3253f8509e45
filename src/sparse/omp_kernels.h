/* The inner loops of omp.c.
 *
 * Both ways of coding orthonormalise a frame's chosen atoms as they come, d_k = Σ_j L_kj u_j, and
 * note the frame's projections z_k on the u_k. The least-squares code then solves Lᵀx = z. */
#pragma once

#include "src/base/cpu.h"
#include "src/base/rows.h"

enum { OMP_MAX_GROUP = 4 };

/* One frame's pursuit. */
typedef struct {
    float *basis;  /* [steps][stride]: the u_k, or on the Gram path their correlations Dᵀu_k */
    float *factor; /* [steps][steps]: L, with 1/L_kk on the diagonal */
    float *code;   /* [steps]: z, and in the end x */
    int32_t *chosen;
    int count; /* of atoms chosen */
    bool stopped;
    float floor; /* a correlation no larger than this is rounding error */
} Fit;

typedef struct {
    const Rows *atoms;
    int steps;     /* the most atoms that a frame can take */
    float *packed; /* the atoms as [tiles][length][tile], padded with zeros */
    float *gram;   /* [atoms][stride], rows padded with zeros; or NULL */
    int stride;    /* of `gram` and of a Fit's basis; a multiple of the kernels' tile */
    bool uncached; /* `gram` is too large for the caches, so its rows are fetched ahead */
} OmpPlan;

typedef struct {
    int tile;
    /* out[f][a] = the product of frame f and atom `first` + a, for a below `width`. `first` and
     * `width` are multiples of the tile; `out` has room for `count` rounded up to four rows. */
    void (*correlate)(const OmpPlan *plan, const float *frames, int count, int first, int width,
                      float *out);
    /* The whole pursuit of up to OMP_MAX_GROUP frames through the Gram matrix. Uses up their
     * `correlations`, [count][stride]. */
    void (*pursue)(const OmpPlan *plan, Fit *fits, int count, float *correlations);
    /* One step without it: takes `atom` and projects it out of `residual`, or stops the fit. */
    void (*take)(const OmpPlan *plan, Fit *fit, int atom, float *residual);
    /* The place of the largest magnitude, to five digits. `count` is a multiple of the tile. */
    int (*largest)(const float *values, int count);
    /* Turns the projections into the code. */
    void (*solve)(const OmpPlan *plan, Fit *fit);
    void (*subtract)(const OmpPlan *plan, const Fit *fit, const float *frame, float *residual);
} OmpKernels;

extern const OmpKernels omp_baseline, omp_avx2, omp_avx512;

static inline const OmpKernels *omp_kernels(void)
{
    return CPU_PICK(omp_baseline, omp_avx2, omp_avx512);
}
