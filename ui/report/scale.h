/* An axis with its range settled: where values fall on it, and which of them get ticks. */
#pragma once

#include "ui/report/figure.h"

#include <math.h>

/* The range of some data. `least_positive` serves logarithmic axes. */
typedef struct {
    double low, high, least_positive;
} Extent;

#define EXTENT_EMPTY ((Extent){INFINITY, -INFINITY, INFINITY})

static inline void extent_add(Extent *extent, double value)
{
    if ((value >= extent->least_positive && value <= extent->high) || !isfinite(value))
        return;
    extent->low = MIN(extent->low, value);
    extent->high = MAX(extent->high, value);
    extent->least_positive = MIN(extent->least_positive, value > 0 ? value : INFINITY);
}

void extent_join(Extent *extent, Extent other);

typedef struct {
    const Axis *axis;
    double from, to;     /* never equal */
    double origin, gain; /* of the value, or of its logarithm */
} Scale;

/* The axis's own range if it has one, else the extent, widened by `margin` times its length at each
 * end that is not zero. Categories run `downwards` on a y axis. */
Scale scale_fit(const Axis *axis, Extent extent, double margin, bool downwards);

/* 0 at `from` and 1 at `to`. On a logarithmic scale, zero and less lie far beyond the low end. */
static inline double scale_at(const Scale *scale, double value)
{
    if (scale->axis->logarithmic)
        value = log(value < 1e-300 ? 1e-300 : value);
    return (value - scale->origin) * scale->gain;
}

double scale_value(const Scale *scale, double at); /* the inverse */

static inline bool is_on_scale(double at)
{
    return at >= -1e-9 && at <= 1 + 1e-9;
}

/* Which of `count` equal steps holds `at`, or the nearest. */
static inline int step_at(double at, int count)
{
    const double step = at * count;
    return step >= count ? count - 1 : step > 0 ? (int)step : 0;
}

size_t axis_categories(const Axis *axis);

/* An axis on a canvas, in that canvas's units. */
typedef struct {
    double length;
    double spacing;   /* the least distance between ticks of numbers */
    double gap;       /* the least distance between labels */
    double character; /* the width of one; 0 if labels lie across the axis */
} Ruler;

enum { MOST_TICKS = 128 };

typedef struct {
    double at;
    const char *category; /* or NULL */
    char number[32];
} Tick;

typedef struct {
    int count;
    Tick ticks[MOST_TICKS];
} Ticks;

/* As many ticks at round values, or at categories, as the ruler has room for. */
void scale_ticks(const Scale *scale, Ruler ruler, Ticks *ticks);

static inline const char *tick_label(const Tick *tick)
{
    return tick->category ? tick->category : tick->number;
}
