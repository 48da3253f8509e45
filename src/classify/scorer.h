/* What every kind of classifier comes down to: linear functions, of a scaled row, of its kernel
 * values at some landmarks, or of both. */
#pragma once

#include "src/base/maths.h"
#include "src/classify/basis.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Basis *basis; /* or NULL */
    int columns;
    int inputs; /* the basis's stride, then the columns unless the basis is dense */
    int outputs;
    float *weights; /* [outputs][inputs + 1]; the last is the bias */
    const MathsKernels *maths;
} Scorer;

/* With weights of zero. Takes its own reference to `basis`. */
Scorer *scorer_new(Basis *basis, int columns, int outputs);
void scorer_free(Scorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorer, scorer_free)

/* A copy of some of the outputs. */
Scorer *scorer_part(const Scorer *scorer, int first, int outputs);

static inline float *scorer_weights(const Scorer *scorer, int output)
{
    return scorer->weights + (size_t)output * (size_t)(scorer->inputs + 1);
}

/* Adds to [rows->count][outputs] scores. */
void scorer_add(const Scorer *scorer, const Rows *rows, float *scores);

GVariant *scorer_pack(const Scorer *scorer);
Scorer *scorer_unpack(GVariant *packed, const Scaler *scaler, int outputs);

/* The dot product of a dense or sparse row with one weight for each column. */
static inline float row_dot(const MathsKernels *maths, const Rows *rows, size_t row,
                            const float *weights)
{
    const float *values = rows_values(rows, row);
    if (!rows->sparse)
        return maths->dot(values, weights, rows->width);
    const int32_t *indices = rows_indices(rows, row);
    float sum = 0;
    for (int i = 0; i < rows->width; i++)
        sum += values[i] * weights[indices[i]];
    return sum;
}

/* How far one class's score lies above the best of the others. */
static inline float score_lead(const float *scores, int classes, int label)
{
    float rival = -INFINITY;
    for (int c = 0; c < classes; c++)
        if (c != label && scores[c] > rival)
            rival = scores[c];
    return scores[label] - rival;
}
