/* The signal is transformed once. From then on an atom is taken out of the coefficients directly
 * (plane.h), at about a hundredth of the cost of transforming again.
 *
 * Atoms are chosen in rounds. A round scans for the coefficients above a level and takes them in
 * order; one that has shrunk meanwhile goes back or is dropped. The first atoms, which decide small
 * books, are each the exact maximum. Once rounds are large, a round goes tile by tile, several
 * levels at a time, so that a tile stays in the cache, and the tiles' atoms are merged by
 * amplitude.
 *
 * The direct updates are slightly wrong, so the coefficients are refreshed from the real residual
 * whenever its energy has fallen by REFRESH_DB. No such rule depends on the depth asked. */
#include "src/sparse/pursuit.h"

#include "src/base/maths.h"
#include "src/sparse/plane.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_TILE = 16384,
    EXACT_ATOMS = 32,    /* chosen one at a time */
    CAREFUL_ATOMS = 512, /* chosen with FINE_STEP */
    BUSY_TILE_ATOMS = 8, /* atoms per tile in one step, from which going tile by tile pays */
    TILE_STEPS = 3,
    HUGE_PAGE = 2 << 20,
};
static const float FINE_STEP = 0.97F, STEP = 0.93F;
static const double REFRESH_DB = 22;
static const double FLOOR_DB = 120; /* below this, a float residual is rounding noise */

struct PursuitPlan {
    Bases *bases;
    Overlap overlaps[MOST_SCALES];
    const PlaneKernels *kernels;
    const MathsKernels *maths;
    int tile; /* samples */
    bool exact;
};

/* The residual that the first `atoms` atoms leave. It starts pursuit_plan_spill before the signal.
 */
typedef struct {
    float *samples;
    size_t atoms;
} Residual;

struct Pursuit {
    const PursuitPlan *plan;
    const Progress *progress;
    Plane plane;
    float *memory;
    size_t memory_size, length, padded_length;
    Residual checked,
        source; /* for pursuit_reach; for transforms. Apart, so that depths leave no trace */
    Candidates heap, merge;
    GArray *atoms, *unmerged; /* Atom */
    GArray *energies;         /* double: the estimated residual energy after 0, 1, … atoms */
    double refreshed_energy;
    float level;
    bool by_tile, exhausted;
};

PursuitPlan *pursuit_plan_new(Windows windows, bool exact)
{
    PursuitPlan *plan = g_new0(PursuitPlan, 1);
    plan->bases = bases_new(windows);
    plan->kernels = CPU_PICK(plane_baseline, plane_avx2, plane_avx512);
    plan->maths = maths_kernels();
    plan->tile = MAX(SMALLEST_TILE, 2 * plan->bases->longest_hop);
    plan->exact = exact;
    for (int bits = 1; bits < MOST_SCALES && !exact; bits++)
        if (windows & (windows >> bits))
            overlap_init(&plan->overlaps[bits], 1 << bits);
    return plan;
}

void pursuit_plan_free(PursuitPlan *plan)
{
    for (int bits = 0; bits < MOST_SCALES; bits++)
        overlap_clear(&plan->overlaps[bits]);
    bases_free(plan->bases);
    g_free(plan);
}

const Bases *pursuit_plan_bases(const PursuitPlan *plan)
{
    return plan->bases;
}

/* The plane has a tile before the signal and at least one hop after it; its frames reach further.
 */
size_t pursuit_plan_spill(const PursuitPlan *plan)
{
    return 5 * (size_t)plan->tile / 2;
}

Pursuit *pursuit_new(const PursuitPlan *plan)
{
    Pursuit *pursuit = g_new0(Pursuit, 1);
    pursuit->plan = plan;
    pursuit->plane = (Plane){.bases = plan->bases,
                             .overlaps = plan->overlaps,
                             .scratch = cpu_floats(2 * (size_t)plan->bases->longest_hop)};
    pursuit->atoms = g_array_new(false, false, sizeof(Atom));
    pursuit->unmerged = g_array_new(false, false, sizeof(Atom));
    pursuit->energies = g_array_new(false, false, sizeof(double));
    return pursuit;
}

void pursuit_free(Pursuit *pursuit)
{
    free(pursuit->memory);
    free(pursuit->plane.scratch);
    g_free(pursuit->heap.items);
    g_free(pursuit->merge.items);
    g_array_unref(pursuit->atoms);
    g_array_unref(pursuit->unmerged);
    g_array_unref(pursuit->energies);
    g_free(pursuit);
}

/* Lays the plane and the residuals out in one block of huge pages: faulting small ones in would
 * cost as much as the transforms. */
static void lay_out(Pursuit *pursuit)
{
    const PursuitPlan *plan = pursuit->plan;
    Plane *plane = &pursuit->plane;
    plane->tiles = ((int)pursuit->length + plan->tile - 1) / plan->tile + 2;
    pursuit->padded_length = (pursuit->length + 2 * pursuit_plan_spill(plan) + 15) / 16 * 16;
    const size_t ceilings = (size_t)plane->tiles * (size_t)plan->bases->count * BANDS;
    size_t floats = 2 * pursuit->padded_length + ceilings, offsets[MOST_SCALES];
    for (int scale = 0; scale < plan->bases->count; scale++) {
        const int hop = plan->bases->scales[scale].hop;
        Layer *layer = &plane->layers[scale];
        *layer = (Layer){.hop = hop,
                         .stride = hop + ROW_PAD,
                         .frames = plane->tiles * (plan->tile / hop),
                         .hop_bits = __builtin_ctz((unsigned)hop),
                         .band_bits = __builtin_ctz((unsigned)MAX(hop / BANDS, NARROWEST_BAND)),
                         .tile_bits = __builtin_ctz((unsigned)(plan->tile / hop))};
        offsets[scale] = floats;
        floats += (size_t)layer->frames * (size_t)layer->stride;
    }
    if (floats * sizeof(float) > pursuit->memory_size) {
        free(pursuit->memory);
        pursuit->memory_size = (floats * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
        pursuit->memory = aligned_alloc(HUGE_PAGE, pursuit->memory_size);
        if (!pursuit->memory)
            g_error("out of memory: %zu bytes", pursuit->memory_size);
#ifdef MADV_HUGEPAGE
        madvise(pursuit->memory, pursuit->memory_size, MADV_HUGEPAGE);
#endif
    }
    pursuit->source = (Residual){pursuit->memory, 0};
    pursuit->checked = (Residual){NULL, 0};
    plane->ceilings = pursuit->memory + 2 * pursuit->padded_length;
    for (int scale = 0; scale < plan->bases->count; scale++)
        plane->layers[scale].coefficients = pursuit->memory + offsets[scale];
}

static size_t ceiling_count(const Plane *plane)
{
    return (size_t)plane->tiles * (size_t)plane->bases->count * BANDS;
}

/* The frames of a layer that overlap samples [from, to), counted from the plane's start. */
static void frames_over(const Layer *layer, int from, int to, int *first, int *end)
{
    *first = CLAMP((from - layer->hop / 2) >> layer->hop_bits, 0, layer->frames);
    *end = CLAMP(((to + layer->hop / 2 - 1) >> layer->hop_bits) + 1, *first, layer->frames);
}

static void transform(Pursuit *pursuit, int from, int to)
{
    const PursuitPlan *plan = pursuit->plan;
    const float *samples = pursuit->source.samples + pursuit_plan_spill(plan) - plan->tile;
    for (int scale = 0; scale < plan->bases->count; scale++) {
        int first, end;
        frames_over(&pursuit->plane.layers[scale], from, to, &first, &end);
        plan->kernels->fill(&pursuit->plane, scale, first, end, samples);
    }
}

static double estimated_energy(const Pursuit *pursuit, size_t atoms)
{
    return g_array_index(pursuit->energies, double, atoms);
}

void pursuit_start(Pursuit *pursuit, const float *samples, size_t count, const Progress *progress)
{
    g_assert(count > 0 && count <= PURSUIT_MOST_SAMPLES);
    const PursuitPlan *plan = pursuit->plan;
    Plane *plane = &pursuit->plane;
    pursuit->progress = progress;
    pursuit->length = count;
    lay_out(pursuit);

    const size_t spill = pursuit_plan_spill(plan);
    float *source = pursuit->source.samples;
    memset(source, 0, spill * sizeof *source);
    memcpy(source + spill, samples, count * sizeof *source);
    memset(source + spill + count, 0, (pursuit->padded_length - spill - count) * sizeof *source);

    memset(plane->ceilings, 0, ceiling_count(plane) * sizeof(float));
    for (int scale = 0; scale < plan->bases->count; scale++) {
        const Layer *layer = &plane->layers[scale];
        const size_t row_size = (size_t)layer->stride * sizeof(float);
        int first, end;
        frames_over(layer, plan->tile, plan->tile + (int)count, &first, &end);
        memset(layer_row(layer, 0), 0, (size_t)first * row_size);
        memset(layer_row(layer, end), 0, (size_t)(layer->frames - end) * row_size);
    }
    transform(pursuit, plan->tile, plan->tile + (int)count);

    pursuit->refreshed_energy = plan->maths->energy(samples, count);
    g_array_set_size(pursuit->atoms, 0);
    g_array_set_size(pursuit->energies, 0);
    g_array_append_val(pursuit->energies, pursuit->refreshed_energy);
    pursuit->level = INFINITY;
    pursuit->by_tile = false;
    pursuit->exhausted = pursuit->refreshed_energy == 0;
}

static Book prefix(const Pursuit *pursuit, size_t count)
{
    return (Book){(const Atom *)(void *)pursuit->atoms->data, count};
}

static void move_residual(const Pursuit *pursuit, Residual *residual, size_t atoms)
{
    const size_t first = MIN(residual->atoms, atoms), end = MAX(residual->atoms, atoms);
    if (first == end)
        return;
    const Book change = {prefix(pursuit, end).atoms + first, end - first};
    bases_synthesise(pursuit->plan->bases, change, atoms == end ? -1 : 1, residual->samples,
                     -(int64_t)pursuit_plan_spill(pursuit->plan), pursuit->padded_length);
    residual->atoms = atoms;
}

static double residual_energy(const Pursuit *pursuit, const Residual *residual)
{
    return pursuit->plan->maths->energy(residual->samples, pursuit->padded_length);
}

/* The checked residual is copied from the signal as late as possible: feature frames never need it.
 */
static void keep_signal(Pursuit *pursuit)
{
    if (!pursuit->checked.samples)
        pursuit->checked.samples = memcpy(pursuit->memory + pursuit->padded_length, pursuit->memory,
                                          pursuit->padded_length * sizeof(float));
}

static void update_source(Pursuit *pursuit)
{
    keep_signal(pursuit);
    move_residual(pursuit, &pursuit->source, pursuit->atoms->len);
}

static void refresh(Pursuit *pursuit)
{
    update_source(pursuit);
    memset(pursuit->plane.ceilings, 0, ceiling_count(&pursuit->plane) * sizeof(float));
    transform(pursuit, 0, pursuit->plane.tiles * pursuit->plan->tile);
    pursuit->refreshed_energy = residual_energy(pursuit, &pursuit->source);
    g_array_index(pursuit->energies, double, pursuit->atoms->len) = pursuit->refreshed_energy;
    pursuit->exhausted =
        pursuit->refreshed_energy <= pursuit_signal_energy(pursuit) * energy_ratio(-FLOOR_DB);
}

static void sift_down(Candidates *heap, size_t at)
{
    Candidate *items = heap->items;
    const Candidate moved = items[at];
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && items[child + 1].magnitude > items[child].magnitude;
        if (items[child].magnitude <= moved.magnitude)
            break;
        items[at] = items[child];
    }
    items[at] = moved;
}

static void heapify(Candidates *heap)
{
    for (size_t at = heap->count / 2; at-- > 0;)
        sift_down(heap, at);
}

static void drop_top(Candidates *heap)
{
    heap->items[0] = heap->items[--heap->count];
    sift_down(heap, 0);
}

/* Takes up to `most` atoms of magnitude `level` or more from tiles [first, end), largest first. */
static void take_above(Pursuit *pursuit, int first, int end, float level, size_t most,
                       GArray *taken)
{
    const PursuitPlan *plan = pursuit->plan;
    Candidates *heap = &pursuit->heap;
    heap->count = 0;
    plan->kernels->scan(&pursuit->plane, first, end, level, heap);
    heapify(heap);
    while (heap->count > 0 && most > 0) {
        Candidate *top = heap->items;
        const int scale = (int)(top->place % (1 << SCALE_BITS)),
                  at = (int)(top->place >> SCALE_BITS);
        const Layer *layer = &pursuit->plane.layers[scale];
        const int frame = at >> layer->hop_bits, bin = at & (layer->hop - 1);
        float *coefficient = layer_row(layer, frame) + bin;
        const float amplitude = *coefficient;
        if (fabsf(amplitude) < level) {
            drop_top(heap);
        } else if (fabsf(amplitude) < top->magnitude) {
            top->magnitude = fabsf(amplitude);
            sift_down(heap, 0);
        } else {
            drop_top(heap);
            const Atom atom = {2 * layer->hop, frame - (1 << layer->tile_bits), bin, amplitude};
            g_array_append_val(taken, atom);
            most--;
            *coefficient = 0;
            if (!plan->exact)
                plan->kernels->remove(&pursuit->plane, scale, frame, bin, amplitude);
        }
    }
}

static float highest_ceiling(const Pursuit *pursuit)
{
    return pursuit->plan->maths->peak(pursuit->plane.ceilings, ceiling_count(&pursuit->plane));
}

/* A scan at the highest ceiling either finds the maximum or lowers that ceiling. */
static void take_maximum(Pursuit *pursuit)
{
    const size_t before = pursuit->atoms->len;
    while (pursuit->atoms->len == before && (pursuit->level = highest_ceiling(pursuit)) > 0)
        take_above(pursuit, 0, pursuit->plane.tiles, pursuit->level, 1, pursuit->atoms);
    if (pursuit->plan->exact && pursuit->atoms->len > before) {
        const Atom atom = g_array_index(pursuit->atoms, Atom, before);
        const int start = (int)atom_start(atom) + pursuit->plan->tile;
        update_source(pursuit);
        transform(pursuit, start, start + atom.window);
    }
}

static void take_step(Pursuit *pursuit)
{
    const size_t before = pursuit->atoms->len;
    const int tiles = pursuit->plane.tiles;
    pursuit->level = fminf(pursuit->level, highest_ceiling(pursuit));
    pursuit->level *= before < CAREFUL_ATOMS ? FINE_STEP : STEP;
    if (pursuit->level > 0)
        take_above(pursuit, 0, tiles, pursuit->level, SIZE_MAX, pursuit->atoms);
    const bool outgrows_cache = tiles > 4;
    pursuit->by_tile = outgrows_cache && before >= CAREFUL_ATOMS &&
                       pursuit->atoms->len - before >= (size_t)tiles * BUSY_TILE_ATOMS;
}

/* Each tile's atoms end with one of no window. They keep their order, although amplitudes may rise.
 */
static void take_by_tile(Pursuit *pursuit)
{
    Candidates *merge = &pursuit->merge;
    merge->items = g_renew(Candidate, merge->items, (size_t)pursuit->plane.tiles);
    merge->count = 0;
    g_array_set_size(pursuit->unmerged, 0);
    float level = pursuit->level;
    for (int tile = 0; tile < pursuit->plane.tiles; tile++) {
        const unsigned first = pursuit->unmerged->len;
        level = pursuit->level;
        for (int step = 0; step < TILE_STEPS; step++)
            take_above(pursuit, tile, tile + 1, level *= STEP, SIZE_MAX, pursuit->unmerged);
        if (pursuit->unmerged->len == first)
            continue;
        g_array_append_vals(pursuit->unmerged, &(Atom){0}, 1);
        merge->items[merge->count++] =
            (Candidate){fabsf(g_array_index(pursuit->unmerged, Atom, first).amplitude), first};
    }
    pursuit->level = level;
    pursuit->by_tile = merge->count > 0;

    heapify(merge);
    while (merge->count > 0) {
        const Atom *atom = &g_array_index(pursuit->unmerged, Atom, merge->items->place++);
        g_array_append_vals(pursuit->atoms, atom, 1);
        merge->items->magnitude = fabsf(atom[1].amplitude);
        if (atom[1].window)
            sift_down(merge, 0);
        else
            drop_top(merge);
    }
}

/* One more round, which may find no atom. False when there can be no more. */
static bool advance(Pursuit *pursuit)
{
    const size_t before = pursuit->atoms->len;
    if (estimated_energy(pursuit, before) < pursuit->refreshed_energy * energy_ratio(-REFRESH_DB))
        refresh(pursuit);
    if (pursuit->exhausted || (pursuit->progress && progress_cancelled(pursuit->progress)))
        return false;

    if (pursuit->plan->exact || before < EXACT_ATOMS)
        take_maximum(pursuit);
    else if (pursuit->by_tile)
        take_by_tile(pursuit);
    else
        take_step(pursuit);
    pursuit->exhausted = pursuit->level == 0;

    g_array_set_size(pursuit->energies, pursuit->atoms->len + 1);
    double *energies = &g_array_index(pursuit->energies, double, 0);
    for (size_t i = before; i < pursuit->atoms->len; i++) {
        const double amplitude = g_array_index(pursuit->atoms, Atom, i).amplitude;
        energies[i + 1] = energies[i] - amplitude * amplitude;
    }
    return true;
}

/* The fewest atoms, from `count` on, whose amplitudes account for `energy` more. */
static size_t count_to_remove(Pursuit *pursuit, size_t count, double energy, size_t most)
{
    for (; energy > 0 && count < most; count++) {
        while (count == pursuit->atoms->len)
            if (!advance(pursuit))
                return count;
        const double amplitude = g_array_index(pursuit->atoms, Atom, count).amplitude;
        energy -= amplitude * amplitude;
    }
    return count;
}

static double target_energy(const Pursuit *pursuit, Depth depth)
{
    return pursuit_signal_energy(pursuit) * energy_ratio(-depth.srr_db);
}

Book pursuit_estimate(Pursuit *pursuit, Depth depth)
{
    const double target = target_energy(pursuit, depth);
    size_t count = 0;
    while (count < depth.atoms && estimated_energy(pursuit, count) > target) {
        if (count < pursuit->atoms->len)
            count++;
        else if (!advance(pursuit))
            break;
    }
    return prefix(pursuit, count);
}

Book pursuit_reach(Pursuit *pursuit, Depth depth)
{
    const double target = target_energy(pursuit, depth);
    size_t count = pursuit_estimate(pursuit, depth).count;
    keep_signal(pursuit);
    do {
        move_residual(pursuit, &pursuit->checked, count);
        const double excess = residual_energy(pursuit, &pursuit->checked) - target;
        count = count_to_remove(pursuit, count, excess, depth.atoms);
    } while (count != pursuit->checked.atoms);
    return prefix(pursuit, count);
}

double pursuit_signal_energy(const Pursuit *pursuit)
{
    return estimated_energy(pursuit, 0);
}

const float *pursuit_residual(const Pursuit *pursuit)
{
    return pursuit->checked.samples;
}
