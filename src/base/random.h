/* Counter-based random streams. The nth value depends on the key and on n alone, so work that
 * draws from its own stream gives the same numbers on any thread and in any order. */
#pragma once

#include "src/base/hash.h"

typedef struct {
    uint64_t key, counter;
} Random;

static inline uint64_t random_at(uint64_t key, uint64_t counter)
{
    uint64_t z = key + (counter + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* The stream that `seed` gives for one named purpose. */
Random random_new(uint64_t seed, const char *purpose);

/* An independent stream for one thing, such as a clip. `random` does not advance. */
Random random_for(const Random *random, Hash thing);
Random random_nth(const Random *random, size_t index);

double random_uniform(Random *random); /* in [0, 1) */
double random_in(Random *random, double low, double high);
size_t random_below(Random *random, size_t bound);
void random_shuffle(Random *random, int *values, size_t count);

/* 0 … count−1 in random order; the caller frees it. */
int *random_order(Random *random, size_t count);

/* Standard normal values. The result does not depend on how a run is cut into calls. */
void random_gaussian(Random *random, float *values, size_t count);
