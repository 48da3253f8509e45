/* Dictionaries and frames whose codes are known. */
#pragma once

#include "src/base/random.h"
#include "src/base/rows.h"

/* Gaussian rows, scaled to unit norm. */
Rows *unit_rows(Random *random, int count, int length);

/* Each frame is a sum of `sparsity` different atoms, with Gaussian weights. */
Rows *planted_frames(Random *random, const Rows *atoms, int count, int sparsity);

double plain_dot(const float *a, const float *b, int length);
void assert_same_bits(const Rows *a, const Rows *b);
