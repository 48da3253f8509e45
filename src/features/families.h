/* The feature sets that sets.c lists. Each family has a file. */
#pragma once

#include "src/features/sets.h"

extern const FeatureSet sar_set, scc_set;
extern const FeatureSet mfcc_set, dmfcc_set, mfcc_stats_set, mfcc_short_set;
extern const FeatureSet codes_set, pooled_set;
extern const FeatureSet atoms_set, modulation_set, tonality_set;

/* Appends a row of zeros and returns it. */
static inline float *rows_add(Rows *rows)
{
    const size_t row = rows_grow(rows, 1);
    return rows_values(rows, row);
}
