/* Power iteration on EᵀE. The rows of E are r_i + x_i·d, for the old atom d, and are never formed:
 * each pass reads the residuals r_i where they lie. The old weights x_i are nearly E·d already, so
 * the first step takes them as they are. Uses go a few at a time, to share the loads and stores of
 * the atom and to overlap their sums across the lanes. */
#include "src/sparse/rank_one.h"

#include "src/base/vector.h"

#include <math.h>

enum { MAX_ITERATIONS = 100, GROUP = 4 };
#define INLINE static inline __attribute__((always_inline)) /* so that `count` is a constant */

/* E, by its parts. */
typedef struct {
    const float *old;
    int length;
    Use *uses;
    size_t count;
} Unexplained;

/* weights = E · v for `count` uses, where `overlap` is d · v. */
INLINE void project(const Use *uses, int count, const float *v, int length, float overlap,
                    float *weights)
{
    Vec sums[GROUP] = {0};
    int i = 0;
    for (; i + LANES <= length; i += LANES)
        foreach (u, count)
            sums[u] += vec_load(uses[u].residual + i) * vec_load(v + i);
    foreach (u, count)
        weights[u] = vec_sum(sums[u]) + uses[u].weight * overlap;
    for (; i < length; i++)
        foreach (u, count)
            weights[u] += uses[u].residual[i] * v[i];
}

/* next += Σ w_i r_i, and returns Σ w_i x_i. The w_i are E · v, or the x_i if `v` is NULL. */
INLINE float gather(const Use *uses, int count, const float *v, int length, float overlap,
                    float *next)
{
    const float *rows[GROUP];
    float weights[GROUP], along_old = 0;
    foreach (u, count) {
        rows[u] = uses[u].residual;
        weights[u] = uses[u].weight;
    }
    if (v)
        project(uses, count, v, length, overlap, weights);
    int i = 0;
    for (; i + LANES <= length; i += LANES) {
        Vec sum = vec_load(next + i);
        foreach (u, count)
            sum += weights[u] * vec_load(rows[u] + i);
        vec_store(next + i, sum);
    }
    for (; i < length; i++)
        foreach (u, count)
            next[i] += weights[u] * rows[u][i];
    foreach (u, count)
        along_old += weights[u] * uses[u].weight;
    return along_old;
}

/* next = EᵀE · v, or Eᵀx if `v` is NULL. */
static void multiply(Unexplained e, const float *v, float *next)
{
    const float overlap = v ? vec_dot(e.old, v, e.length) : 0;
    float along_old = 0;
    memset(next, 0, e.length * sizeof *next);
    size_t u = 0;
    for (; u + GROUP <= e.count; u += GROUP)
        along_old += gather(e.uses + u, GROUP, v, e.length, overlap, next);
    for (; u < e.count; u++)
        along_old += gather(e.uses + u, 1, v, e.length, overlap, next);
    vec_add_scaled(next, along_old, e.old, e.length);
}

/* Makes `atom` the direction of `next`, and returns how far it moved. Uses up `next`. */
static float turn(float *atom, float *next, int length)
{
    const float peak = vec_peak_of(next, length);
    if (!isnormal(peak))
        return 0;
    for (int i = 0; i < length; i++)
        next[i] *= 1 / peak; /* or the squares could overflow */
    const float scale = 1 / sqrtf(vec_dot(next, next, length));
    if (!isfinite(scale))
        return 0;
    for (int i = 0; i < length; i++) {
        const float value = scale * next[i];
        next[i] = value - atom[i];
        atom[i] = value;
    }
    return sqrtf(vec_dot(next, next, length));
}

/* Puts the old atom back into the residuals and takes the new one out. Returns Σ w_i². */
INLINE double exchange(Use *uses, int count, const float *old, const float *atom, int length,
                       float overlap)
{
    Use was[GROUP];
    float weights[GROUP];
    double energy = 0;
    project(uses, count, atom, length, overlap, weights);
    foreach (u, count) {
        was[u] = uses[u];
        uses[u].weight = weights[u];
        energy += (double)weights[u] * weights[u];
    }
    int i = 0;
    for (; i + LANES <= length; i += LANES) {
        const Vec back = vec_load(old + i), out = vec_load(atom + i);
        foreach (u, count)
            vec_store(was[u].residual + i,
                      vec_load(was[u].residual + i) + was[u].weight * back - weights[u] * out);
    }
    for (; i < length; i++)
        foreach (u, count)
            was[u].residual[i] += was[u].weight * old[i] - weights[u] * atom[i];
    return energy;
}

static double fit(float *atom, int length, Use *uses, size_t count, float tolerance, float *scratch)
{
    const Unexplained e = {memcpy(scratch, atom, length * sizeof *atom), length, uses, count};
    float *next = scratch + length;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        multiply(e, i ? atom : NULL, next);
        if (turn(atom, next, length) < tolerance)
            break;
    }
    const float overlap = vec_dot(e.old, atom, length);
    double energy = 0;
    size_t u = 0;
    for (; u + GROUP <= count; u += GROUP)
        energy += exchange(uses + u, GROUP, e.old, atom, length, overlap);
    for (; u < count; u++)
        energy += exchange(uses + u, 1, e.old, atom, length, overlap);
    return energy;
}

const RankOneKernels KERNELS_NAME(rank_one_baseline, rank_one_avx2, rank_one_avx512) = {fit};
