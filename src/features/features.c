#include "src/features/features.h"

#include "src/base/maths.h"
#include "src/base/pack.h"

#include <string.h>

static const float GATE_DB = 40;

/* In a context, a frame this much quieter counts half: pauses say less than the sound. */
static const float HALF_WEIGHT_DB = 12;

Features *features_new(Rows *rows)
{
    Features *features = g_new(Features, 1);
    *features = (Features){rows, g_array_new(false, false, sizeof(Place))};
    return features;
}

void features_free(Features *features)
{
    if (!features)
        return;
    rows_free(features->rows);
    g_array_unref(features->places);
    g_free(features);
}

static void append_places(Features *features, const Features *from, size_t first, size_t count)
{
    if (count)
        g_array_append_vals(features->places, &g_array_index(from->places, Place, first),
                            (unsigned)count);
}

void features_append(Features *features, const Features *from, size_t first, size_t count)
{
    rows_append(features->rows, from->rows, first, count);
    append_places(features, from, first, count);
}

static float gate_between(const GArray *places, size_t first, size_t end)
{
    float loudest = -INFINITY;
    for (size_t i = first; i < end; i++)
        loudest = MAX(loudest, g_array_index(places, Place, i).level_db);
    return loudest - GATE_DB;
}

float places_gate_db(const GArray *places)
{
    return gate_between(places, 0, places->len);
}

Features *features_above(const Features *features, float gate_db)
{
    Features *audible = features_new(rows_new_like(features->rows));
    for (size_t first = 0, end = 0; first < features->rows->count; first = ++end) {
        while (end < features->rows->count && features_place(features, end).level_db > gate_db)
            end++;
        features_append(audible, features, first, end - first);
    }
    return audible;
}

Features *features_audible(const Features *features)
{
    return features_above(features, places_gate_db(features->places));
}

Features *features_in_context(const Features *features, int context, size_t first, size_t count)
{
    const Rows *rows = features->rows;
    const size_t width = (size_t)rows->width, reach = (size_t)context;
    const MathsKernels *maths = maths_kernels();
    Features *wide = features_new(rows_new(2 * rows->columns));
    rows_grow(wide->rows, count);
    append_places(wide, features, first, count);
    for (size_t row = first; row < first + count; row++) {
        float *own = rows_values(wide->rows, row - first), *mean = own + width;
        memcpy(own, rows_values(rows, row), width * sizeof *own);
        const size_t from = row - MIN(row, reach), end = MIN(rows->count, row + reach + 1);
        const float gate_db = gate_between(features->places, from, end);
        float total = 0;
        for (size_t other = from; other < end; other++) {
            const float level_db = features_place(features, other).level_db;
            if (other == row || level_db > gate_db) {
                const float weight =
                    level_db > gate_db ? exp2f((level_db - gate_db) / HALF_WEIGHT_DB) : 1;
                maths->add_scaled(mean, weight, rows_values(rows, other), width);
                total += weight;
            }
        }
        maths->rescale(mean, 1 / total, mean, 0, width);
    }
    return wide;
}

Rows *rows_without_context(const Rows *rows)
{
    Rows *alone = rows_new_like(rows);
    rows_append(alone, rows, 0, rows->count);
    const size_t half = (size_t)rows->width / 2;
    for (size_t row = 0; row < rows->count; row++)
        memcpy(rows_values(alone, row) + half, rows_values(alone, row), half * sizeof(float));
    return alone;
}

/* A Place has the layout of the type (xiu), with the level's bit pattern last. */
GVariant *features_pack(const Features *features)
{
    return g_variant_new("(v@a(xiu))", rows_pack(features->rows),
                         g_variant_new_fixed_array(G_VARIANT_TYPE("(xiu)"), features->places->data,
                                                   features->places->len, sizeof(Place)));
}

Features *features_unpack(GVariant *packed)
{
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE("(va(xiu))")))
        return NULL;
    g_autoptr(GVariant) packed_rows = NULL, packed_places = NULL;
    g_variant_get(packed, "(v@a(xiu))", &packed_rows, &packed_places);
    size_t count;
    const Place *places = g_variant_get_fixed_array(packed_places, &count, sizeof(Place));
    g_autoptr(Rows) rows = rows_unpack(packed_rows);
    if (!rows || rows->count != count)
        return NULL;
    Features *features = features_new(g_steal_pointer(&rows));
    g_array_append_vals(features->places, places, (unsigned)count);
    return features;
}
