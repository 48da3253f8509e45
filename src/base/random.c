#include "src/base/random.h"

#include "src/base/maths.h"

#include <glib.h>

Random random_new(uint64_t seed, const char *purpose)
{
    return random_for(&(Random){seed, 0}, hash_of(purpose));
}

Random random_for(const Random *random, Hash thing)
{
    return (Random){hash_bytes(thing, &random->key, sizeof random->key).low, 0};
}

Random random_nth(const Random *random, size_t index)
{
    return random_for(random, (Hash){index, 0});
}

double random_uniform(Random *random)
{
    return (double)(random_at(random->key, random->counter++) >> 11) * 0x1p-53;
}

double random_in(Random *random, double low, double high)
{
    return low + (high - low) * random_uniform(random);
}

size_t random_below(Random *random, size_t bound)
{
    return (size_t)(random_uniform(random) * (double)bound);
}

void random_shuffle(Random *random, int *values, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        const size_t pick = random_below(random, left);
        const int value = values[pick];
        values[pick] = values[left - 1];
        values[left - 1] = value;
    }
}

int *random_order(Random *random, size_t count)
{
    int *order = g_new(int, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (int)i;
    random_shuffle(random, order, count);
    return order;
}

void random_gaussian(Random *random, float *values, size_t count)
{
    maths_kernels()->gaussian(random->key, random->counter, values, count);
    random->counter += count;
}
