/* A growing matrix of floats, dense or sparse.
 *
 * Every row stores `width` values. In dense rows that is all the columns. Sparse rows also store
 * each value's column; unused places hold the value 0 in column 0, so add entries, never assign. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int columns, width;
    bool sparse;
    size_t count, capacity;
    float *values;    /* [count][width] */
    int32_t *indices; /* [count][width], when sparse */
} Rows;

Rows *rows_new(int columns);
Rows *rows_new_sparse(int columns, int width);
Rows *rows_new_like(const Rows *rows);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Appends `count` rows of zeros and returns the number of the first. Pointers into rows move. */
size_t rows_grow(Rows *rows, size_t count);
void rows_append(Rows *rows, const Rows *from, size_t first, size_t count);

static inline float *rows_values(const Rows *rows, size_t row)
{
    return rows->values + row * (size_t)rows->width;
}

static inline int32_t *rows_indices(const Rows *rows, size_t row)
{
    return rows->indices + row * (size_t)rows->width;
}

/* Writes all `columns` values of one row. */
void rows_expand(const Rows *rows, size_t row, float *dense);

/* Matrices of equal height side by side; sparse if any of them is. */
Rows *rows_join(const Rows *const *parts, size_t count);

GVariant *rows_pack(const Rows *rows);
Rows *rows_unpack(GVariant *packed); /* NULL when inconsistent */
