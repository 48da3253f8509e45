/* Weston and Watkins's multi-class linear SVM with squared hinge loss, on dense or sparse rows:
 *
 *     minimise  Σ |w_c|²  +  cost · Σ weight · max(0, target − (w_label − w_c)·x)²
 *
 * summed over the rows and each one's rivals c (rivals.h). With two classes and targets of
 * FULL_LEAD, it is the usual SVM, and the cost is the usual C. */
#pragma once

#include "src/classify/kind.h"

typedef struct {
    const Rows *inputs;   /* one for each row of the lesson */
    const Lesson *lesson; /* gives the labels and weights */
    const float *targets; /* [rows][classes], or NULL for FULL_LEAD throughout */
    double energy;        /* the usual squared length of an input; costs are divided by it */
    bool biased;
    /* Unless 0, the lesson's own rows follow the inputs, with this gain on their dot products. */
    float extra_gain;
} Margins;

/* Fills in the weights of `scorer`, which has `classes` outputs for each of the costs. */
bool margins_solve(const Margins *margins, const Fit *fit, Scorer *scorer, Task *task,
                   GError **error);
