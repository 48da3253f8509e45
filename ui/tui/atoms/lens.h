/* The part of the time-frequency plane that is in view. */
#pragma once

#include "ui/report/figure.h"

/* A part of an axis, in fractions of it. Zeros stand for the whole. */
typedef struct {
    double start, hidden;
} Stretch;

typedef struct {
    Stretch time, frequency;
    bool linear; /* the frequency axis */
} Lens;

static inline double stretch_width(Stretch stretch)
{
    return 1 - stretch.hidden;
}

static inline bool stretch_holds(Stretch stretch, double at)
{
    return at >= stretch.start && at <= stretch.start + stretch_width(stretch);
}

/* As wide as asked and as near to `centre` as the axis allows. */
Stretch stretch_around(double centre, double width);

/* By `factor`, to no less than `least`, about `focus` if that is in view. */
Stretch stretch_zoom(Stretch stretch, double factor, double focus, double least);
Stretch stretch_pan(Stretch stretch, double widths);

Axis lens_time(Lens lens, double seconds);
Axis lens_frequency(Lens lens, int rate);

/* Where a value lies along an axis, from 0 to 1. */
double axis_fraction(const Axis *axis, double value);
