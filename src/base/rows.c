#include "src/base/rows.h"

#include "src/base/pack.h"

#include <string.h>

Rows *rows_new(int columns)
{
    return rows_new_like(&(Rows){.columns = columns, .width = columns});
}

Rows *rows_new_sparse(int columns, int width)
{
    return rows_new_like(&(Rows){.columns = columns, .width = width, .sparse = true});
}

Rows *rows_new_like(const Rows *rows)
{
    g_assert(rows->columns > 0 && rows->width > 0);
    const Rows empty = {.columns = rows->columns, .width = rows->width, .sparse = rows->sparse};
    return g_memdup2(&empty, sizeof empty);
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    g_free(rows->values);
    g_free(rows->indices);
    g_free(rows);
}

size_t rows_grow(Rows *rows, size_t count)
{
    const size_t first = rows->count, width = (size_t)rows->width;
    rows->count += count;
    if (rows->count > rows->capacity || !rows->values) {
        rows->capacity = MAX(rows->count, rows->capacity + rows->capacity / 2 + 1);
        rows->values = g_renew(float, rows->values, rows->capacity *width);
        if (rows->sparse)
            rows->indices = g_renew(int32_t, rows->indices, rows->capacity * width);
    }
    memset(rows_values(rows, first), 0, count * width * sizeof(float));
    if (rows->sparse)
        memset(rows_indices(rows, first), 0, count * width * sizeof(int32_t));
    return first;
}

void rows_append(Rows *rows, const Rows *from, size_t first, size_t count)
{
    g_assert(rows->width == from->width && rows->sparse == from->sparse);
    if (count == 0)
        return;
    const size_t at = rows_grow(rows, count), size = count * (size_t)rows->width;
    memcpy(rows_values(rows, at), rows_values(from, first), size * sizeof(float));
    if (rows->sparse)
        memcpy(rows_indices(rows, at), rows_indices(from, first), size * sizeof(int32_t));
}

void rows_expand(const Rows *rows, size_t row, float *dense)
{
    const float *values = rows_values(rows, row);
    memset(dense, 0, (size_t)rows->columns * sizeof *dense);
    for (int i = 0; i < rows->width; i++)
        dense[rows->sparse ? rows_indices(rows, row)[i] : i] += values[i];
}

Rows *rows_join(const Rows *const *parts, size_t count)
{
    Rows shape = {0};
    for (size_t p = 0; p < count; p++) {
        g_assert(parts[p]->count == parts[0]->count);
        shape.columns += parts[p]->columns;
        shape.width += parts[p]->width;
        shape.sparse |= parts[p]->sparse;
    }
    Rows *joined = rows_new_like(&shape);
    rows_grow(joined, parts[0]->count);
    for (size_t row = 0; row < joined->count; row++) {
        int place = 0, column = 0;
        for (size_t p = 0; p < count; p++) {
            const Rows *part = parts[p];
            memcpy(rows_values(joined, row) + place, rows_values(part, row),
                   (size_t)part->width * sizeof(float));
            for (int i = 0; joined->sparse && i < part->width; i++)
                rows_indices(joined, row)[place + i] =
                    column + (part->sparse ? rows_indices(part, row)[i] : i);
            place += part->width;
            column += part->columns;
        }
    }
    return joined;
}

GVariant *rows_pack(const Rows *rows)
{
    const size_t size = rows->count * (size_t)rows->width;
    return g_variant_new("(iib@au@ai)", rows->columns, rows->width, rows->sparse,
                         pack_floats(rows->values, size),
                         pack_ints(rows->indices, rows->sparse ? size : 0));
}

Rows *rows_unpack(GVariant *packed)
{
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE("(iibauai)")))
        return NULL;
    Rows rows = {0};
    gboolean sparse;
    g_autoptr(GVariant) values = NULL, indices = NULL;
    g_variant_get(packed, "(iib@au@ai)", &rows.columns, &rows.width, &sparse, &values, &indices);
    rows.sparse = sparse;
    size_t size, index_count;
    const float *floats = unpack_floats(values, &size);
    const int32_t *ints = unpack_ints(indices, &index_count);
    if (rows.width < 1 || rows.columns < 1 || size % (size_t)rows.width ||
        index_count != (sparse ? size : 0) || (!sparse && rows.width != rows.columns))
        return NULL;
    for (size_t i = 0; i < index_count; i++)
        if (ints[i] < 0 || ints[i] >= rows.columns)
            return NULL;
    rows.count = rows.capacity = size / (size_t)rows.width;
    rows.values = g_memdup2(floats, size * sizeof *floats);
    rows.indices = g_memdup2(ints, index_count * sizeof *ints);
    return g_memdup2(&rows, sizeof rows);
}
