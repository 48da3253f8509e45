/* With the Gram matrix G, a pursuit never returns to the samples. Keeping q_j = Dᵀu_j for the
 * orthonormalised atoms u_j, the step that takes atom i is
 *
 *     L_kj = q_j[i],   L_kk² = G_ii − Σ L_kj²,   z_k = c[i] / L_kk,
 *     q_k = (G_i − Σ L_kj q_j) / L_kk,   c −= z_k q_k.
 *
 * The second line and the search for the next atom are one sweep, a tile of vectors at a time. The
 * first line is a chain of latencies, which several frames going in step hide from each other. */
#include "src/sparse/omp_kernels.h"

#include "src/base/vector.h"

#include <math.h>

/* Narrow vectors need more of them to a tile, to hide the latency of its sums. They also come with
 * half the registers, so their matrix product takes a tile in several strips. */
enum { TILE_VECTORS = LANES == 16 ? 5 : 10, TILE = TILE_VECTORS * LANES };
enum { STRIP_VECTORS = LANES == 16 ? 5 : 2, STRIP = STRIP_VECTORS * LANES, STRIP_FRAMES = 4 };

/* In a cache line; and of a basis, in the first-level cache beside the rest of a sweep. */
enum { LINE_FLOATS = 16, CACHED_FLOATS = 6000 };

/* An atom with less energy than this outside the span of those chosen is taken to lie in it. */
static const float INDEPENDENT = 1e-5F;

/* The products of a few frames with one strip of atoms, summed in registers. */
static inline void correlate_strip(const float *atoms, const float *const frames[STRIP_FRAMES],
                                   size_t length, float *out, size_t stride)
{
    Vec sums[STRIP_FRAMES][STRIP_VECTORS];
    foreach (f, STRIP_FRAMES)
        foreach (v, STRIP_VECTORS)
            sums[f][v] = (Vec){0};
    for (size_t i = 0; i < length; i++, atoms += TILE)
        foreach (v, STRIP_VECTORS)
            foreach (f, STRIP_FRAMES)
                sums[f][v] += frames[f][i] * vec_load(atoms + v * LANES);
    foreach (f, STRIP_FRAMES)
        foreach (v, STRIP_VECTORS)
            vec_store(out + f * stride + v * LANES, sums[f][v]);
}

/* sgemm would pack the dictionary anew for each block, and round differently at its edges. */
static void correlate(const OmpPlan *plan, const float *frames, int count, int first, int width,
                      float *out)
{
    const size_t length = plan->atoms->columns;
    for (int start = 0; start < width; start += STRIP) {
        const float *atoms = plan->packed + (first + start - start % TILE) * length + start % TILE;
        for (int top = 0; top < count; top += STRIP_FRAMES) {
            const float *rows[STRIP_FRAMES];
            foreach (f, STRIP_FRAMES)
                rows[f] = frames + MIN(top + f, count - 1) * length;
            correlate_strip(atoms, rows, length, out + (size_t)top * width + start, width);
        }
    }
}

/* For each lane, the largest magnitude so far and where the tile that held it starts. A magnitude's
 * last bits, which are rounding error, give way to the number of its vector in the tile. */
typedef struct {
    Vec peak;
    VecInt start;
} Search;

enum { VECTOR_BITS = 15 };

static inline void search_tile(Search *search, const Vec tile[TILE_VECTORS], int start)
{
    Vec peak = {0};
    foreach (v, TILE_VECTORS) {
        const Vec marked = (Vec)(((VecInt)tile[v] & (INT32_MAX - VECTOR_BITS)) | v);
        peak = v ? vec_max(peak, marked) : marked;
    }
    const VecInt better = peak > search->peak;
    search->start = (better & start) | (~better & search->start);
    search->peak = vec_max(peak, search->peak);
}

/* Free of branches, which no predictor could learn. */
static inline int search_result(Search search)
{
    const VecInt places =
        search.start + ((VecInt)search.peak & VECTOR_BITS) * LANES + vec_lane_numbers();
    const unsigned holders = vec_at_least(search.peak, vec_all(vec_peak(search.peak)));
    return places[__builtin_ctz(holders | 1U << (LANES - 1))];
}

static int largest(const float *values, int count)
{
    Search search = {0};
    for (int start = 0; start < count; start += TILE) {
        Vec tile[TILE_VECTORS];
        foreach (v, TILE_VECTORS)
            tile[v] = vec_load(values + start + v * LANES);
        search_tile(&search, tile, start);
    }
    return search_result(search);
}

/* Completes the next row of L for an atom with `outside` energy outside the span so far. */
static inline void accept(const OmpPlan *plan, Fit *fit, int atom, float correlation, float outside)
{
    fit->stopped = !(outside > INDEPENDENT);
    if (fit->stopped)
        return;
    const int k = fit->count++;
    const float scale = 1 / sqrtf(outside);
    fit->factor[k * plan->steps + k] = scale;
    fit->code[k] = correlation * scale;
    fit->chosen[k] = atom;
}

static inline void choose(const OmpPlan *plan, Fit *fit, int atom, float correlation)
{
    fit->stopped = !(fabsf(correlation) > fit->floor);
    if (fit->stopped)
        return;
    float *row = fit->factor + fit->count * plan->steps, inside = 0;
    for (int j = 0; j < fit->count; j++) {
        row[j] = fit->basis[(size_t)j * plan->stride + atom];
        inside += row[j] * row[j];
    }
    accept(plan, fit, atom, correlation, plan->gram[(size_t)atom * plan->stride + atom] - inside);
}

/* Takes the newest atom out of the correlations, and returns the best one to follow it.
 * Meanwhile it fetches `upcoming`, a row of G, unless that is NULL. */
static inline int sweep(const OmpPlan *plan, const Fit *fit, float *correlations,
                        const float *upcoming)
{
    const int k = fit->count - 1, stride = plan->stride;
    const float *gram = plan->gram + (size_t)fit->chosen[k] * stride;
    const float *row = fit->factor + k * plan->steps;
    const float scale = row[k], projection = fit->code[k];
    float *basis = fit->basis;
    Search search = {0};
    /* Once the basis outgrows the cache, each sweep starts where the last one ended. */
    const int move = k % 2 && k * stride > CACHED_FLOATS ? -TILE : TILE;
    int start = move > 0 ? 0 : stride - TILE;
    for (int left = stride; left > 0; left -= TILE, start += move) {
        Vec tile[TILE_VECTORS];
        foreach (v, TILE_VECTORS)
            tile[v] = vec_load(gram + start + v * LANES);
        for (int i = 0; upcoming && i < TILE; i += LINE_FLOATS)
            __builtin_prefetch(upcoming + start + i, 0, 2);
        float *q = basis + start;
        for (int j = 0; j < k; j++, q += stride)
            foreach (v, TILE_VECTORS)
                tile[v] -= row[j] * vec_load(q + v * LANES);
        foreach (v, TILE_VECTORS) {
            float *c = correlations + start + v * LANES;
            vec_store(q + v * LANES, scale * tile[v]);
            tile[v] = vec_load(c) - projection * (scale * tile[v]);
            vec_store(c, tile[v]);
        }
        search_tile(&search, tile, start);
    }
    return search_result(search);
}

static void pursue(const OmpPlan *plan, Fit *fits, int count, float *correlations)
{
    const int stride = plan->stride;
    int next[OMP_MAX_GROUP];
    for (int f = 0; f < count; f++)
        next[f] = largest(correlations + f * stride, stride);
    for (int step = 1; step <= plan->steps; step++) {
        for (int f = 0; f < count; f++)
            if (!fits[f].stopped)
                choose(plan, &fits[f], next[f], correlations[f * stride + next[f]]);
        for (int f = 0; f < count && step < plan->steps; f++) {
            const size_t following = next[f + 1 < count ? f + 1 : 0];
            const float *upcoming = plan->uncached ? plan->gram + following * stride : NULL;
            if (!fits[f].stopped)
                next[f] = sweep(plan, &fits[f], correlations + f * stride, upcoming);
        }
    }
}

/* Modified Gram–Schmidt on the samples. */
static void take(const OmpPlan *plan, Fit *fit, int atom, float *residual)
{
    const int k = fit->count, length = plan->atoms->columns;
    float *u = fit->basis + (size_t)k * plan->stride, *row = fit->factor + k * plan->steps;
    memcpy(u, rows_values(plan->atoms, atom), length * sizeof *u);
    fit->stopped = !(fabsf(vec_dot(u, residual, length)) > fit->floor);
    if (fit->stopped)
        return;
    for (int j = 0; j < k; j++) {
        const float *earlier = fit->basis + (size_t)j * plan->stride;
        row[j] = vec_dot(u, earlier, length);
        vec_add_scaled(u, -row[j], earlier, length);
    }
    accept(plan, fit, atom, vec_dot(u, residual, length), vec_dot(u, u, length));
    if (fit->stopped)
        return;
    for (int i = 0; i < length; i++)
        u[i] *= row[k];
    vec_add_scaled(residual, -fit->code[k], u, length);
}

static void solve(const OmpPlan *plan, Fit *fit)
{
    const int steps = plan->steps;
    for (int k = fit->count - 1; k >= 0; k--) {
        float rest = fit->code[k];
        for (int j = fit->count - 1; j > k; j--)
            rest -= fit->factor[j * steps + k] * fit->code[j];
        fit->code[k] = rest * fit->factor[k * steps + k];
    }
}

static void subtract(const OmpPlan *plan, const Fit *fit, const float *frame, float *residual)
{
    const int length = plan->atoms->columns;
    int i = 0;
    for (; i + 2 * LANES <= length; i += 2 * LANES) {
        Vec low = vec_load(frame + i), high = vec_load(frame + i + LANES);
        for (int k = 0; k < fit->count; k++) {
            const float *atom = rows_values(plan->atoms, fit->chosen[k]) + i;
            low -= fit->code[k] * vec_load(atom);
            high -= fit->code[k] * vec_load(atom + LANES);
        }
        vec_store(residual + i, low);
        vec_store(residual + i + LANES, high);
    }
    for (; i < length; i++) {
        residual[i] = frame[i];
        for (int k = 0; k < fit->count; k++)
            residual[i] -= fit->code[k] * rows_values(plan->atoms, fit->chosen[k])[i];
    }
}

const OmpKernels KERNELS_NAME(omp_baseline, omp_avx2, omp_avx512) = {
    TILE, correlate, pursue, take, largest, solve, subtract,
};
