/* Power iteration on EᵀE, started from the old atom d. The rows of E are r_i + x_i·d, and are never
 * formed: each pass reads the residuals r_i where they lie. */
#include "src/sparse/rank_one.h"

#include "src/base/vector.h"

#include <math.h>

enum { MAX_ITERATIONS = 100 };

/* next = EᵀE · v */
static void multiply(const float *old, int length, const Use *uses, size_t count, const float *v,
                     float *next)
{
    const float overlap = vec_dot(old, v, length);
    float along_old = 0;
    memset(next, 0, length * sizeof *next);
    for (size_t i = 0; i < count; i++) {
        const float weight = vec_dot(uses[i].residual, v, length) + uses[i].weight * overlap;
        vec_add_scaled(next, weight, uses[i].residual, length);
        along_old += weight * uses[i].weight;
    }
    vec_add_scaled(next, along_old, old, length);
}

/* Makes `atom` the direction of `next`, and returns how far it moved. */
static float turn(float *atom, const float *next, int length)
{
    double energy = 0;
    for (int i = 0; i < length; i++)
        energy += (double)next[i] * next[i];
    if (!(energy > 1e-60 && energy < INFINITY))
        return 0;
    const float scale = (float)(1 / sqrt(energy));
    float moved = 0;
    for (int i = 0; i < length; i++) {
        moved += (scale * next[i] - atom[i]) * (scale * next[i] - atom[i]);
        atom[i] = scale * next[i];
    }
    return sqrtf(moved);
}

static double fit(float *atom, int length, Use *uses, size_t count, float tolerance, float *scratch)
{
    float *old = memcpy(scratch, atom, length * sizeof *atom), *next = scratch + length;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        multiply(old, length, uses, count, atom, next);
        if (turn(atom, next, length) < tolerance)
            break;
    }
    const float overlap = vec_dot(old, atom, length);
    double energy = 0;
    for (size_t i = 0; i < count; i++) {
        const float weight = vec_dot(uses[i].residual, atom, length) + uses[i].weight * overlap;
        vec_add_scaled(uses[i].residual, uses[i].weight, old, length);
        vec_add_scaled(uses[i].residual, -weight, atom, length);
        uses[i].weight = weight;
        energy += (double)weight * weight;
    }
    return energy;
}

const RankOneKernels KERNELS_NAME(rank_one_baseline, rank_one_avx2, rank_one_avx512) = {fit};
