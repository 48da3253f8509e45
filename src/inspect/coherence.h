/* How alike a dictionary's atoms are. */
#pragma once

#include "src/base/rows.h"
#include "src/base/task.h"

/* The work grows with the square of the atoms. */
enum { COHERENCE_MOST_ATOMS = 32768 };

typedef struct {
    int atom;        /* −1 in a dictionary of one */
    float coherence; /* the magnitude of the inner product */
} Twin;

/* For each unit-norm atom, the other one that is most like it. The caller frees them. */
Twin *atoms_twins(const Rows *atoms, Task *task, GError **error);
