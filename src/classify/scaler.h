/* Brings features to a common scale. Dense columns get mean 0 and deviation 1. Sparse columns are
 * not centred, and their non-zero values get a mean square of 1. Constant columns become 0. */
#pragma once

#include "src/base/rows.h"
#include "src/base/task.h"

enum {
    SCALED_MAX = 30, /* scaled values are cut off here, so that no input overflows a score */
    DENSE_COLUMNS_MAX = 1 << 14,
    SPARSE_COLUMNS_MAX = 1 << 18,
};

typedef struct {
    int columns;
    bool sparse;
    double energy;          /* the mean squared length of a scaled row; at least 1 */
    float *offsets, *gains; /* [columns] */
} Scaler;

/* Fails on too many columns, or a value that is not finite. */
Scaler *scaler_fit(const Rows *rows, const Task *task, GError **error);
void scaler_free(Scaler *scaler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scaler, scaler_free)

/* An error unless `rows` have the form that was fitted. */
bool scaler_accepts(const Scaler *scaler, const Rows *rows, GError **error);

/* Appends one row to `scaled`, which is like `rows`. NaN becomes 0. */
void scaler_append(const Scaler *scaler, const Rows *rows, size_t row, Rows *scaled);

GVariant *scaler_pack(const Scaler *scaler);
Scaler *scaler_unpack(GVariant *packed);
