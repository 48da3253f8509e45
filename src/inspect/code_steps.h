/* One frame's OMP code, step by step. OMP fits all its coefficients again after each atom, so every
 * step has its own. */
#pragma once

#include "src/base/rows.h"
#include "src/base/task.h"

typedef struct {
    size_t count;       /* of atoms; under the sparsity if nothing more could be explained */
    int *atoms;         /* in the order of choice */
    Rows *coefficients; /* [count + 1][count]: after so many atoms */
    Rows *residuals;    /* [count + 1][length]; the first is the frame */
} CodeSteps;

/* `frame` is as long as the atoms. */
CodeSteps *code_steps_new(const Rows *atoms, int sparsity, const float *frame, Task *task,
                          GError **error);
void code_steps_free(CodeSteps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeSteps, code_steps_free)

double code_steps_srr_db(const CodeSteps *steps, size_t step); /* NAN for silence */
