/* Mends the seam between two blocks, where their residuals overlap. Each block sees the cut as a
 * click, and leaves what is too faint of it in its residual; the two residuals may also add up to
 * more than their energies. A small pursuit on their sum takes out both. */
#pragma once

#include "src/sparse/pursuit.h"

typedef struct {
    float *residual;    /* the sum, for pursuit_plan_spill samples on each side of the boundary */
    size_t count;       /* those of them that lie inside the signal */
    double most_energy; /* what those may hold */
    double fair_power;  /* energy per sample that counts as no seam, however quiet the flanks are */
    size_t most_atoms;
} Seam;

/* Takes atoms out of the residual until it meets `most_energy` and is no louder at the boundary
 * than on its flanks. They replace the contents of `atoms`, with frames counted from the boundary.
 * `pursuit` is scratch. */
void seam_mend(Seam seam, const PursuitPlan *plan, Pursuit *pursuit, const Progress *progress,
               GArray *atoms);
