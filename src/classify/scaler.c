#include "src/classify/scaler.h"

#include "src/base/pack.h"

#include <float.h>
#include <math.h>

enum { ROWS_BETWEEN_CHECKS = 1024 };

/* Sums are taken about `origin`, so that a large mean does not swamp a small deviation. */
typedef struct {
    double origin, count, sum, squares;
} ColumnSums;

static int columns_max(bool sparse)
{
    return sparse ? SPARSE_COLUMNS_MAX : DENSE_COLUMNS_MAX;
}

static void add_row(ColumnSums *sums, const Rows *rows, size_t row)
{
    const float *values = rows_values(rows, row);
    for (int i = 0; i < rows->width; i++) {
        ColumnSums *column = &sums[rows->sparse ? rows_indices(rows, row)[i] : i];
        const double value = values[i] - column->origin;
        column->count += !rows->sparse || value != 0;
        column->sum += value;
        column->squares += value * value;
    }
}

Scaler *scaler_fit(const Rows *rows, const Task *task, GError **error)
{
    if (rows->columns > SPARSE_COLUMNS_MAX || rows->width > DENSE_COLUMNS_MAX) {
        fail_usage(error,
                   "%d features are too many: a classifier takes %d, of which %d may be dense",
                   rows->columns, SPARSE_COLUMNS_MAX, DENSE_COLUMNS_MAX);
        return NULL;
    }
    g_autofree ColumnSums *sums = g_new0(ColumnSums, rows->columns);
    for (int i = 0; !rows->sparse && i < rows->columns; i++)
        sums[i].origin = rows->values[i];
    for (size_t row = 0; row < rows->count; row++) {
        if (row % ROWS_BETWEEN_CHECKS == 0 && !task_check(task, error))
            return NULL;
        add_row(sums, rows, row);
    }

    g_autoptr(Scaler) scaler = g_new(Scaler, 1);
    *scaler = (Scaler){rows->columns, rows->sparse, 0, g_new0(float, rows->columns),
                       g_new0(float, rows->columns)};
    for (int i = 0; i < rows->columns; i++) {
        const ColumnSums column = sums[i];
        if (!isfinite(column.squares)) {
            fail(error, "feature %d has a value that is not a finite number", i + 1);
            return NULL;
        }
        const double count = fmax(column.count, 1), shift = rows->sparse ? 0 : column.sum / count;
        const double deviation = sqrt(fmax(column.squares / count - shift * shift, 0));
        scaler->offsets[i] = (float)(column.origin + shift);
        /* A column that varies only by its rounding is constant. */
        if (deviation > FLT_MIN + 4 * FLT_EPSILON * fabsf(scaler->offsets[i]))
            scaler->gains[i] = (float)(1 / deviation);
        scaler->energy += column.count / (double)rows->count;
    }
    scaler->energy = fmax(scaler->energy, 1);
    return g_steal_pointer(&scaler);
}

void scaler_free(Scaler *scaler)
{
    if (!scaler)
        return;
    g_free(scaler->offsets);
    g_free(scaler->gains);
    g_free(scaler);
}

bool scaler_accepts(const Scaler *scaler, const Rows *rows, GError **error)
{
    return (rows->columns == scaler->columns && rows->sparse == scaler->sparse) ||
           fail(error, "the classifier was trained on %d %s features, but was given %d %s ones",
                scaler->columns, scaler->sparse ? "sparse" : "dense", rows->columns,
                rows->sparse ? "sparse" : "dense");
}

static float bounded(float value)
{
    if (fabsf(value) <= SCALED_MAX)
        return value;
    return isnan(value) ? 0 : copysignf(SCALED_MAX, value);
}

void scaler_append(const Scaler *scaler, const Rows *rows, size_t row, Rows *scaled)
{
    rows_append(scaled, rows, row, 1);
    float *values = rows_values(scaled, scaled->count - 1);
    if (rows->sparse) {
        const int32_t *indices = rows_indices(rows, row);
        for (int i = 0; i < rows->width; i++)
            values[i] = bounded(values[i] * scaler->gains[indices[i]]);
    } else {
        for (int i = 0; i < rows->width; i++)
            values[i] = bounded((values[i] - scaler->offsets[i]) * scaler->gains[i]);
    }
}

GVariant *scaler_pack(const Scaler *scaler)
{
    return g_variant_new("(bd@au@au)", scaler->sparse, scaler->energy,
                         pack_floats(scaler->offsets, scaler->columns),
                         pack_floats(scaler->gains, scaler->columns));
}

/* Offsets and gains may be anything, since what comes of them is bounded. */
Scaler *scaler_unpack(GVariant *packed)
{
    gboolean sparse;
    double energy;
    g_autoptr(GVariant) packed_offsets = NULL, packed_gains = NULL;
    g_variant_get(packed, "(bd@au@au)", &sparse, &energy, &packed_offsets, &packed_gains);
    size_t columns, gain_count;
    const float *offsets = unpack_floats(packed_offsets, &columns);
    const float *gains = unpack_floats(packed_gains, &gain_count);
    if (columns < 1 || columns > (size_t)columns_max(sparse) || gain_count != columns ||
        !(energy >= 1 && energy <= SPARSE_COLUMNS_MAX))
        return NULL;
    const Scaler scaler = {(int)columns, sparse, energy,
                           g_memdup2(offsets, columns * sizeof *offsets),
                           g_memdup2(gains, columns * sizeof *gains)};
    return g_memdup2(&scaler, sizeof scaler);
}
