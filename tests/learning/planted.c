#include "tests/learning/planted.h"

#include <math.h>

double plain_dot(const float *a, const float *b, int length)
{
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

Rows *unit_rows(Random *random, int count, int length)
{
    Rows *rows = rows_new(length);
    rows_grow(rows, count);
    random_gaussian(random, rows->values, (size_t)count * length);
    for (int r = 0; r < count; r++) {
        float *row = rows_values(rows, r);
        const float norm = (float)sqrt(plain_dot(row, row, length));
        for (int i = 0; i < length; i++)
            row[i] /= norm;
    }
    return rows;
}

Rows *planted_frames(Random *random, const Rows *atoms, int count, int sparsity)
{
    Rows *frames = rows_new(atoms->columns);
    rows_grow(frames, count);
    for (int f = 0; f < count; f++) {
        g_autofree int *order = random_order(random, atoms->count);
        for (int k = 0; k < sparsity; k++) {
            float weight;
            random_gaussian(random, &weight, 1);
            for (int i = 0; i < atoms->columns; i++)
                rows_values(frames, f)[i] += weight * rows_values(atoms, order[k])[i];
        }
    }
    return frames;
}

void assert_same_bits(const Rows *a, const Rows *b)
{
    g_autoptr(GVariant) first = g_variant_ref_sink(rows_pack(a));
    g_autoptr(GVariant) second = g_variant_ref_sink(rows_pack(b));
    g_assert_true(g_variant_equal(first, second));
}
