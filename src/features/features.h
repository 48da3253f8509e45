/* A clip's feature rows, with where each was taken and how loud it was. */
#pragma once

#include "src/base/rows.h"

typedef struct {
    int64_t start; /* in samples at the working rate, from the clip's start */
    int32_t length;
    float level_db; /* of full scale; −INFINITY for digital silence */
} Place;

typedef struct {
    Rows *rows;
    GArray *places; /* Place, one for each row */
} Features;

Features *features_new(Rows *rows); /* takes `rows`, and the caller adds their places */
void features_free(Features *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_free)

static inline Place features_place(const Features *features, size_t row)
{
    return g_array_index(features->places, Place, row);
}

void features_append(Features *features, const Features *from, size_t first, size_t count);

/* The level that a frame must pass to count: 40 dB under the loudest of `places`. */
float places_gate_db(const GArray *places);

/* The rows that are louder than `gate_db`, or than their own gate. */
Features *features_above(const Features *features, float gate_db);
Features *features_audible(const Features *features);

/* Rows [first, first + count), each followed by the mean of the rows within `context` of it. Louder
 * rows weigh more, and those far quieter than the loudest are left out. */
Features *features_in_context(const Features *features, int context, size_t first, size_t count);

/* Such rows as if each frame had no neighbours: its own values stand in for their mean. */
Rows *rows_without_context(const Rows *rows);

GVariant *features_pack(const Features *features);
Features *features_unpack(GVariant *packed);
