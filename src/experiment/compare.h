/* Whether two rows of results differ by more than chance.
 *
 * Only clips that both rows tested, with the same true class, count. A clip that repeated splits
 * tested several times counts once, with its mean. Clips of one group are not independent, so the
 * test flips the sign of whole groups' differences: it is exact up to 20 groups that differ, and
 * draws seeded flips beyond that. It tells whether the difference would hold on other test groups,
 * and takes the training as given. */
#pragma once

#include "src/experiment/result.h"

/* One clip on one side, over all the times that it was tested. */
typedef struct {
    const Decision *decision; /* a wrong one, if there is any */
    double tests, right;
    double frames, right_frames;
} Outcome;

typedef struct {
    Outcome sides[2];
} ClipPair;

typedef struct {
    GArray *pairs; /* ClipPair; these point into the results */
    size_t groups;
    size_t fixed, broken;          /* clips that the second row gets right more often, and less */
    double difference[UNIT_COUNT]; /* of balanced accuracy, second less first, in points */
    double p[UNIT_COUNT];          /* two-sided; both are NAN without a shared clip */
} Comparison;

/* Both rows need their decisions. */
Comparison *compare_rows(const Result *first, size_t first_row, const Result *second,
                         size_t second_row, uint64_t seed);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* The share of tests that the second row got right, less the first's. */
double clip_pair_gain(const ClipPair *pair);

/* The chance that random signs give `differences` a sum at least as far from zero. */
double sign_flip_p(const double *differences, size_t count, uint64_t seed);
