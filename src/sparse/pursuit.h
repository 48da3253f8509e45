/* Matching pursuit over a union of MDCT bases. A plan is immutable and may be shared between
 * threads; a Pursuit holds one signal's state. Amplitudes refer to unit-norm atoms.
 *
 * Call pursuit_start, then ask for depths in any order. The order of the atoms depends on the
 * signal alone, so the book at one depth is a prefix of the book at any greater one. */
#pragma once

#include "src/base/progress.h"
#include "src/sparse/mdct.h"

enum { PURSUIT_MOST_SAMPLES = 1 << 20 };

typedef struct PursuitPlan PursuitPlan;
typedef struct Pursuit Pursuit;

/* An exact plan transforms again every frame that an atom touches, as the textbook does. */
PursuitPlan *pursuit_plan_new(Windows windows, bool exact);
void pursuit_plan_free(PursuitPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PursuitPlan, pursuit_plan_free)
const Bases *pursuit_plan_bases(const PursuitPlan *plan);

/* A multiple of every window, in samples. */
int pursuit_plan_tile(const PursuitPlan *plan);

/* How many samples the residual extends on each side of the signal. */
size_t pursuit_plan_spill(const PursuitPlan *plan);

Pursuit *pursuit_new(const PursuitPlan *plan);
void pursuit_free(Pursuit *pursuit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pursuit, pursuit_free)

/* Copies the signal, which is zero outside its ends. A cancelled `progress` (which may be NULL)
 * makes later calls return short books. */
void pursuit_start(Pursuit *pursuit, const float *samples, size_t count, const Progress *progress);

/* The same, but where a few seconds hold the energy, the first thousand atoms cost fifteen times as
 * much, and the atom counts keep close to the textbook's. Whole clips start this way. */
void pursuit_start_carefully(Pursuit *pursuit, const float *samples, size_t count,
                             const Progress *progress);

/* Ends the pursuit's present signal and gives room for PURSUIT_MOST_SAMPLES of the next. Starting
 * from there copies nothing and leaves the samples in place. */
float *pursuit_input(Pursuit *pursuit);

/* Whichever comes first. SRR is 10 log10(signal energy / residual energy), spill included. */
typedef struct {
    double srr_db; /* or INFINITY */
    size_t atoms;  /* or SIZE_MAX */
} Depth;

/* The book at `depth`, valid until the next call. pursuit_reach checks the SRR on the real
 * resynthesis. pursuit_estimate trusts the amplitudes, which overstate it by up to 0.1 dB. */
Book pursuit_reach(Pursuit *pursuit, Depth depth);
Book pursuit_estimate(Pursuit *pursuit, Depth depth);

double pursuit_signal_energy(const Pursuit *pursuit);

/* What the last pursuit_reach left, from sample −spill to sample count + spill. */
const float *pursuit_residual(const Pursuit *pursuit);
double pursuit_residual_energy(const Pursuit *pursuit);
