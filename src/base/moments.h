/* The mean and deviation of some values, of which those that are NAN are left out. */
#pragma once

#include <math.h>

typedef struct {
    double count, sum, squares;
} Moments;

static inline void moments_add(Moments *moments, double value)
{
    if (!isnan(value))
        *moments =
            (Moments){moments->count + 1, moments->sum + value, moments->squares + value * value};
}

/* NAN without values. */
static inline double moments_mean(Moments moments)
{
    return moments.count > 0 ? moments.sum / moments.count : NAN;
}

/* Of the values themselves; 0 without any. */
static inline double moments_sd(Moments moments)
{
    const double mean = moments_mean(moments);
    return moments.count > 0 ? sqrt(fmax(0, moments.squares / moments.count - mean * mean)) : 0;
}

/* Of what they are a sample of; NAN with fewer than two. */
static inline double moments_sample_sd(Moments moments)
{
    const double spread = moments.squares - moments.sum * moments_mean(moments);
    return moments.count > 1 ? sqrt(fmax(0, spread) / (moments.count - 1)) : NAN;
}
