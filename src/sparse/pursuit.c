/* The signal is transformed once. From then on an atom is taken out of the coefficients directly
 * (plane.h), at about a hundredth of the cost of transforming again.
 *
 * Atoms are chosen in steps. A step lowers a level, scans for the coefficients above it and takes
 * them in order. The first atoms are each the maximum, and the next come in fine steps. Once steps
 * are large, they sweep the signal tile by tile, several at a time, to stay in the cache.
 *
 * The direct updates are slightly wrong, so the coefficients are refreshed from the real residual
 * as its energy falls. A pursuit is chaotic: where a few events hold the energy, one early choice
 * moves the atom count by several percent. There, a careful start verifies the first choices on
 * the real residual. No rule that sways a choice depends on the depth asked. */
#include "src/sparse/pursuit.h"

#include "src/base/maths.h"
#include "src/sparse/plane.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_TILE = 16384,
    VERIFIED_ATOMS = 1000, /* at most */
    SINGLE_ATOMS = 32,     /* chosen one at a time */
    FINE_ATOMS = 512,      /* chosen with FINE_STEP */
    ROUND_STEPS = 8,       /* sweeping steps between two decisions */
    HUGE_PAGE = 2 << 20,
};
static const float FINE_STEP = 0.97F, STEP = 0.93F;
static const float DOUBT = 1.03F; /* how far the direct updates may put a coefficient out */

/* Verifying fades out as the energy spreads over more tiles than this. It is not needed at all
 * where the first atom holds less than LEAST_SHARE of the energy, as in long noise. */
static const double FEW_TILES = 8, LEAST_SHARE = 1.0 / 3000;

/* How far the energy falls between refreshes: at first, later, and while verifying. */
static const double FIRST_REFRESH_DB = 22, REFRESH_DB = 10, VERIFIED_REFRESH_DB = 6;
static const double FLOOR_DB = 120; /* below this, a float residual is rounding noise */

struct PursuitPlan {
    Bases *bases;
    Overlap overlaps[MOST_SCALES];
    const MathsKernels *maths;
    int tile; /* samples */
    bool exact;
};

/* The signal, with its spill, less the first `atoms` atoms. Nothing is written until it is used. */
typedef struct {
    float *samples;
    size_t atoms;
    bool used;
} Residual;

struct Pursuit {
    const PursuitPlan *plan;
    const Progress *progress;
    Plane plane;
    float *memory;                  /* the signal with its spill, `checked`, the plane, `source` */
    size_t capacity, padded_length; /* samples */
    size_t count;                   /* the length that the memory is laid out for, or 0 */
    Residual checked;               /* for pursuit_reach */
    Residual source;  /* for transforms: apart, so that the depths asked leave no trace */
    GArray *atoms;    /* Atom */
    GArray *energies; /* double: the estimated residual energy after 0, 1, … atoms */
    double energy;    /* the best estimate after all the atoms */
    double spread;    /* the number of equal tiles that the signal's energy amounts to */
    size_t verified_atoms;
    double refresh_energy, checked_energy;
    float level;
    int steps_left;  /* of the present round of sweeps */
    size_t marks[3]; /* the atom counts after the last three steps, oldest first */
    bool by_tile, exhausted;
};

PursuitPlan *pursuit_plan_new(Windows windows, bool exact)
{
    PursuitPlan *plan = g_new0(PursuitPlan, 1);
    plan->bases = bases_new(windows);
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

int pursuit_plan_tile(const PursuitPlan *plan)
{
    return plan->tile;
}

/* The plane ends less than two tiles after the signal, and its frames reach further. */
size_t pursuit_plan_spill(const PursuitPlan *plan)
{
    return 5 * (size_t)plan->tile / 2;
}

Pursuit *pursuit_new(const PursuitPlan *plan)
{
    Pursuit *pursuit = g_new0(Pursuit, 1);
    pursuit->plan = plan;
    plane_init(&pursuit->plane, plan->bases, plan->exact ? NULL : plan->overlaps, plan->tile);
    pursuit->atoms = g_array_new(false, false, sizeof(Atom));
    pursuit->energies = g_array_new(false, false, sizeof(double));
    return pursuit;
}

void pursuit_free(Pursuit *pursuit)
{
    free(pursuit->memory);
    plane_clear(&pursuit->plane);
    g_array_unref(pursuit->atoms);
    g_array_unref(pursuit->energies);
    g_free(pursuit);
}

static size_t padded_length(const PursuitPlan *plan, size_t count)
{
    return (count + 2 * pursuit_plan_spill(plan) + 15) / 16 * 16;
}

/* Returns the place of sample 0. The memory is one block of huge pages, since faulting small ones
 * in would cost as much as the transforms. A shorter signal touches only the start of it. */
static float *reserve(Pursuit *pursuit, size_t count)
{
    if (count > pursuit->capacity) {
        const size_t floats =
            3 * padded_length(pursuit->plan, count) + plane_floats(&pursuit->plane, count);
        const size_t size = (floats * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
        free(pursuit->memory);
        pursuit->capacity = count;
        pursuit->memory = aligned_alloc(HUGE_PAGE, size);
        if (!pursuit->memory)
            g_error("out of memory: %zu bytes", size);
#ifdef MADV_HUGEPAGE
        madvise(pursuit->memory, size, MADV_HUGEPAGE);
#endif
    }
    return pursuit->memory + pursuit_plan_spill(pursuit->plan);
}

float *pursuit_input(Pursuit *pursuit)
{
    pursuit->count = 0;
    return reserve(pursuit, PURSUIT_MOST_SAMPLES);
}

static void measure_signal(Pursuit *pursuit, const float *signal, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t at = 0; at < count; at += SMALLEST_TILE) {
        const double energy =
            pursuit->plan->maths->energy(signal + at, MIN(count - at, SMALLEST_TILE));
        sum += energy;
        squares += energy * energy;
    }
    pursuit->energy = sum;
    pursuit->spread = sum > 0 ? sum * sum / squares : 1;
}

void pursuit_start(Pursuit *pursuit, const float *samples, size_t count, const Progress *progress)
{
    g_assert(count > 0 && count <= PURSUIT_MOST_SAMPLES);
    const PursuitPlan *plan = pursuit->plan;
    const size_t spill = pursuit_plan_spill(plan), padded = padded_length(plan, count);
    float *signal = reserve(pursuit, count), *coefficients = pursuit->memory + 2 * padded;
    if (samples != signal)
        memcpy(signal, samples, count * sizeof *signal);
    measure_signal(pursuit, signal, count);
    if (count == pursuit->count) {
        plane_restart(&pursuit->plane, signal, count);
    } else {
        memset(signal - spill, 0, spill * sizeof *signal);
        memset(signal + count, 0, (padded - spill - count) * sizeof *signal);
        plane_start(&pursuit->plane, coefficients, signal, count);
    }

    pursuit->count = count;
    pursuit->progress = progress;
    pursuit->padded_length = padded;
    pursuit->checked = (Residual){.samples = pursuit->memory + padded};
    pursuit->source = (Residual){.samples = coefficients + plane_floats(&pursuit->plane, count)};
    g_array_set_size(pursuit->atoms, 0);
    g_array_set_size(pursuit->energies, 0);
    g_array_append_val(pursuit->energies, pursuit->energy);
    pursuit->refresh_energy = pursuit->energy * energy_ratio(-FIRST_REFRESH_DB);
    pursuit->verified_atoms = 0;
    pursuit->level = INFINITY;
    pursuit->steps_left = 0;
    memset(pursuit->marks, 0, sizeof pursuit->marks);
    pursuit->by_tile = false;
    pursuit->exhausted = pursuit->energy == 0;
}

void pursuit_start_carefully(Pursuit *pursuit, const float *samples, size_t count,
                             const Progress *progress)
{
    pursuit_start(pursuit, samples, count, progress);
    const double peak = plane_highest_ceiling(&pursuit->plane);
    const double atoms = VERIFIED_ATOMS * fmin(1, pow(FEW_TILES / pursuit->spread, 2));
    if (!pursuit->plan->exact && atoms >= VERIFIED_ATOMS / 10.0 &&
        peak * peak > LEAST_SHARE * pursuit->energy) {
        pursuit->verified_atoms = (size_t)atoms;
        pursuit->refresh_energy = pursuit->energy * energy_ratio(-VERIFIED_REFRESH_DB);
    }
}

static double estimated_energy(const Pursuit *pursuit, size_t atoms)
{
    return g_array_index(pursuit->energies, double, atoms);
}

static Book prefix(const Pursuit *pursuit, size_t count)
{
    return (Book){(const Atom *)(void *)pursuit->atoms->data, count};
}

/* Brings the residual forward to `atoms` atoms, and returns the place of its sample 0. */
static const float *subtract(const Pursuit *pursuit, Residual *residual, size_t atoms)
{
    const size_t spill = pursuit_plan_spill(pursuit->plan);
    if (!residual->used) {
        memcpy(residual->samples, pursuit->memory, pursuit->padded_length * sizeof(float));
        *residual = (Residual){residual->samples, 0, true};
    }
    if (atoms > residual->atoms) {
        const Book more = {prefix(pursuit, atoms).atoms + residual->atoms, atoms - residual->atoms};
        const int64_t first = more.count == 1 ? atom_start(*more.atoms) : -(int64_t)spill;
        const size_t count = more.count == 1 ? (size_t)more.atoms->window : pursuit->padded_length;
        bases_synthesise(pursuit->plan->bases, more, -1, residual->samples + spill + first, first,
                         count);
        residual->atoms = atoms;
    }
    return residual->samples + spill;
}

static double residual_energy(const Pursuit *pursuit, const Residual *residual)
{
    return pursuit->plan->maths->energy(residual->samples, pursuit->padded_length);
}

static void refresh(Pursuit *pursuit)
{
    plane_refresh(&pursuit->plane, subtract(pursuit, &pursuit->source, pursuit->atoms->len));
    pursuit->energy = residual_energy(pursuit, &pursuit->source);
    const bool verifying = pursuit->atoms->len < pursuit->verified_atoms;
    pursuit->refresh_energy =
        pursuit->energy * energy_ratio(verifying ? -VERIFIED_REFRESH_DB : -REFRESH_DB);
    pursuit->exhausted =
        pursuit->energy <= pursuit_signal_energy(pursuit) * energy_ratio(-FLOOR_DB);
}

/* The first atom of a step is the maximum, so the level falls only when nothing reaches it. */
static void take_maximum(Pursuit *pursuit)
{
    Plane *plane = &pursuit->plane;
    const size_t before = pursuit->atoms->len;
    plane_take_largest(plane, pursuit->level, pursuit->atoms);
    if (pursuit->atoms->len == before)
        pursuit->level = FINE_STEP * plane_highest_ceiling(plane);
    if (pursuit->plan->exact && pursuit->atoms->len > before) {
        const Atom atom = g_array_index(pursuit->atoms, Atom, before);
        const int start = (int)atom_start(atom);
        plane_transform(plane, subtract(pursuit, &pursuit->source, before + 1), start,
                        start + atom.window);
    }
}

static void take_verified(Pursuit *pursuit)
{
    const size_t before = pursuit->atoms->len;
    plane_take_verified(&pursuit->plane, pursuit->level, DOUBT,
                        subtract(pursuit, &pursuit->source, before), pursuit->atoms);
    if (pursuit->atoms->len == before)
        pursuit->level = FINE_STEP * plane_highest_ceiling(&pursuit->plane) / DOUBT;
}

static void mark_step(Pursuit *pursuit, size_t atoms)
{
    pursuit->marks[0] = pursuit->marks[1];
    pursuit->marks[1] = pursuit->marks[2];
    pursuit->marks[2] = atoms;
}

static void take_step(Pursuit *pursuit)
{
    const size_t before = pursuit->atoms->len;
    const int tiles = pursuit->plane.tiles;
    pursuit->level = fminf(pursuit->level, plane_highest_ceiling(&pursuit->plane));
    pursuit->level *= before < FINE_ATOMS ? FINE_STEP : STEP;
    if (pursuit->level >= FLT_MIN)
        plane_take(&pursuit->plane, pursuit->level, pursuit->atoms);
    mark_step(pursuit, pursuit->atoms->len);
    const bool outgrows_cache = tiles > 4;
    const bool busy = pursuit->atoms->len - before >= (size_t)tiles;
    pursuit->by_tile = outgrows_cache && busy && before >= FINE_ATOMS;
}

/* What the caller still needs, whichever comes first. It only sets how far ahead to work. */
typedef struct {
    double energy;
    size_t atoms;
} Need;

/* How many of the round's steps will surely be needed, if they grow as the last two did. */
static int steps_needed(const Pursuit *pursuit, Need need)
{
    const size_t *marks = pursuit->marks;
    double atoms = (double)(marks[2] - marks[1]), level = pursuit->level;
    const double growth = fmax(1, atoms / (double)(marks[1] - marks[0] + 1));
    double atoms_left = (double)need.atoms;
    int steps = 1;
    for (; steps < pursuit->steps_left; steps++) {
        atoms *= growth;
        atoms_left -= atoms;
        need.energy -= atoms * level * level * STEP;
        level *= STEP;
        if (atoms_left <= 0 || need.energy <= 0)
            break;
    }
    return steps;
}

static void sweep(Pursuit *pursuit, Need need)
{
    if (pursuit->steps_left == 0)
        pursuit->steps_left = ROUND_STEPS;
    const int steps = steps_needed(pursuit, need);
    float levels[ROUND_STEPS];
    size_t ends[ROUND_STEPS];
    for (int step = 0; step < steps; step++)
        levels[step] = pursuit->level *= STEP;
    plane_sweep(&pursuit->plane, levels, steps, pursuit->progress, pursuit->atoms, ends);
    for (int step = 0; step < steps; step++)
        mark_step(pursuit, ends[step]);
    pursuit->steps_left -= steps;
    pursuit->by_tile = pursuit->steps_left > 0 || pursuit->marks[2] > pursuit->marks[0];
}

/* Goes a little further, and may find no atom. False when there can be no more. */
static bool advance(Pursuit *pursuit, Need need)
{
    if (pursuit->exhausted || (pursuit->progress && progress_cancelled(pursuit->progress)))
        return false;
    if (pursuit->steps_left == 0 && pursuit->energy < pursuit->refresh_energy) {
        refresh(pursuit);
        return true;
    }
    const size_t before = pursuit->atoms->len;
    if (before < pursuit->verified_atoms)
        take_verified(pursuit);
    else if (pursuit->plan->exact || before < SINGLE_ATOMS)
        take_maximum(pursuit);
    else if (pursuit->by_tile)
        sweep(pursuit, need);
    else
        take_step(pursuit);
    pursuit->exhausted = pursuit->steps_left == 0 && pursuit->level < FLT_MIN;

    g_array_set_size(pursuit->energies, pursuit->atoms->len + 1);
    for (size_t i = before; i < pursuit->atoms->len; i++) {
        const double amplitude = g_array_index(pursuit->atoms, Atom, i).amplitude;
        g_array_index(pursuit->energies, double, i + 1) = pursuit->energy -= amplitude * amplitude;
    }
    return true;
}

/* The fewest atoms, from `count` on, whose amplitudes account for `energy` more. */
static size_t count_to_remove(Pursuit *pursuit, size_t count, double energy, size_t most)
{
    for (; energy > 0 && count < most; count++) {
        while (count == pursuit->atoms->len)
            if (!advance(pursuit, (Need){energy, most - count}))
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
        else if (!advance(pursuit,
                          (Need){estimated_energy(pursuit, count) - target, depth.atoms - count}))
            break;
    }
    return prefix(pursuit, count);
}

/* The check starts from the signal each time, so that not even its rounding has a history. */
Book pursuit_reach(Pursuit *pursuit, Depth depth)
{
    const double target = target_energy(pursuit, depth);
    size_t count = pursuit_estimate(pursuit, depth).count;
    pursuit->checked.used = false;
    do {
        subtract(pursuit, &pursuit->checked, count);
        pursuit->checked_energy = residual_energy(pursuit, &pursuit->checked);
        count = count_to_remove(pursuit, count, pursuit->checked_energy - target, depth.atoms);
    } while (count != pursuit->checked.atoms);
    return prefix(pursuit, count);
}

double pursuit_signal_energy(const Pursuit *pursuit)
{
    return estimated_energy(pursuit, 0);
}

const float *pursuit_residual(const Pursuit *pursuit)
{
    g_assert(pursuit->checked.used);
    return pursuit->checked.samples;
}

double pursuit_residual_energy(const Pursuit *pursuit)
{
    g_assert(pursuit->checked.used);
    return pursuit->checked_energy;
}
