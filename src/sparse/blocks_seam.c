#include "src/sparse/blocks_seam.h"

#include "src/base/maths.h"

enum { NARROWEST = 256, WIDENING = 4, MOST_PASSES = 16 };
static const double LEAST_PASS_DB = 0.2, MOST_PASS_DB = 10;

typedef struct {
    Seam seam;
    const Bases *bases;
    const MathsKernels *maths;
    Pursuit *pursuit;
    const Progress *progress;
    GArray *atoms;
    int spill, tile;
} Mender;

/* Of samples [from, from + width), counted from the boundary. */
static double energy_at(const Mender *mender, int from, int width)
{
    const int first = mender->spill + from;
    return mender->maths->energy(mender->seam.residual + first,
                                 (size_t)CLAMP((int)mender->seam.count - first, 0, width));
}

static double loudest_flank(const Mender *mender, int width)
{
    double loudest = 0;
    for (int from = mender->tile / 2; from + width <= mender->spill; from += width / 2)
        loudest = fmax(
            loudest, fmax(energy_at(mender, from, width), energy_at(mender, -from - width, width)));
    return loudest;
}

/* Takes about `energy` out of the `width` samples around the boundary. They are faded out over as
 * many again, since a sharp cut would be one more click. False if no atom could be taken. */
static bool take(const Mender *mender, int width, double energy)
{
    const int tile = mender->tile, end = MIN(width, (int)mender->seam.count - mender->spill);
    g_autofree float *faded = g_new0(float, 2 * (size_t)tile);
    for (int n = -width; n < end; n++)
        faded[tile + n] = mender->seam.residual[mender->spill + n] *
                          fminf(1, 2 - 2 * fabsf((float)n + 0.5F) / (float)width);
    pursuit_start(mender->pursuit, faded, 2 * (size_t)tile, mender->progress);
    const double held = pursuit_signal_energy(mender->pursuit);
    const double srr_db = energy < held ? decibels(held / (held - energy)) : MOST_PASS_DB;
    const size_t before = mender->atoms->len;
    const Book book =
        pursuit_estimate(mender->pursuit, (Depth){CLAMP(srr_db, LEAST_PASS_DB, MOST_PASS_DB),
                                                  mender->seam.most_atoms - before});
    for (size_t i = 0; i < book.count; i++) {
        Atom atom = book.atoms[i];
        atom.frame -= 2 * tile / atom.window;
        if (atom_start(atom) >= -mender->spill && atom_start(atom) + atom.window <= mender->spill)
            g_array_append_val(mender->atoms, atom);
    }
    if (mender->atoms->len == before)
        return false;
    const Book taken = {&g_array_index(mender->atoms, Atom, before), mender->atoms->len - before};
    bases_synthesise(mender->bases, taken, -1, mender->seam.residual, -mender->spill,
                     2 * (size_t)mender->spill);
    return true;
}

/* Brings the energy of the `width` samples around the boundary down to `most`. */
static void lower(const Mender *mender, int width, double most)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const double excess = energy_at(mender, -width / 2, width) - most;
        if (excess <= 0 || !take(mender, MIN(width, mender->tile), excess))
            return;
    }
}

void seam_mend(Seam seam, const PursuitPlan *plan, Pursuit *pursuit, const Progress *progress,
               GArray *atoms)
{
    const Mender mender = {.seam = seam,
                           .bases = pursuit_plan_bases(plan),
                           .maths = maths_kernels(),
                           .pursuit = pursuit,
                           .progress = progress,
                           .atoms = g_array_set_size(atoms, 0),
                           .spill = (int)pursuit_plan_spill(plan),
                           .tile = pursuit_plan_tile(plan)};
    /* A boundary close to the signal's end is as good as that end, which has its own click. */
    for (int width = NARROWEST; width <= MIN(mender.tile, (int)seam.count - mender.spill);
         width *= WIDENING)
        lower(&mender, width, fmax(loudest_flank(&mender, width), seam.fair_power * width));
    lower(&mender, 2 * mender.spill, seam.most_energy);
}
