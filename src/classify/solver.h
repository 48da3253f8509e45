/* The linear SVM with squared hinge loss, each class against the rest, on dense or sparse rows:
 *
 *     minimise ½ |w|² + cost · Σ weight · max(0, target − sign · w·x)²
 *
 * where sign is +1 for the class's own rows and −1 for the others. */
#pragma once

#include "src/classify/kind.h"

typedef struct {
    const Rows *inputs;   /* one for each row of the lesson */
    const Lesson *lesson; /* gives the labels and weights */
    const float *targets; /* [rows][classes], or NULL for all ones */
    double energy;        /* the usual squared length of an input; costs are divided by it */
    bool biased;
} Margins;

/* Fills in the weights of `scorer`, which has `classes` outputs for each of the costs. */
bool margins_solve(const Margins *margins, const Fit *fit, Scorer *scorer, Task *task,
                   GError **error);
