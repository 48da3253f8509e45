#include "ui/report/scale.h"

#include "ui/report/text.h"

#include <stdio.h>
#include <string.h>

void extent_join(Extent *extent, Extent other)
{
    extent_add(extent, other.low);
    extent_add(extent, other.high);
    extent_add(extent, other.least_positive);
}

size_t axis_categories(const Axis *axis)
{
    return axis->categories ? g_strv_length((char **)axis->categories) : 0;
}

static Scale scale_between(const Axis *axis, double from, double to)
{
    const double origin = axis->logarithmic ? log(from) : from;
    return (Scale){axis, from, to, origin, 1 / ((axis->logarithmic ? log(to) : to) - origin)};
}

static Scale fit_data(const Axis *axis, Extent extent, double margin)
{
    const double low = axis->logarithmic ? extent.least_positive : extent.low, high = extent.high;
    if (!isfinite(high - low))
        return axis->logarithmic ? scale_between(axis, 1, 10) : scale_between(axis, 0, 1);
    const bool flat = high - low <= 1e-9 * fabs(high);
    if (axis->logarithmic) {
        const double factor = flat ? 2 : pow(high / low, margin);
        return scale_between(axis, low / factor, high * factor);
    }
    if (flat)
        return scale_between(axis, low - MAX(1, fabs(low) / 10), high + MAX(1, fabs(high) / 10));
    const double room = margin * (high - low);
    return scale_between(axis, low == 0 ? 0 : low - room, high == 0 ? 0 : high + room);
}

Scale scale_fit(const Axis *axis, Extent extent, double margin, bool downwards)
{
    double from = axis->from, to = axis->to;
    const bool given = from != to && isfinite(to - from);
    if (axis->categories) {
        const double first = given ? MIN(from, to) : -0.5;
        const double last = given ? MAX(from, to) : (double)MAX(axis_categories(axis), 1) - 0.5;
        return downwards ? scale_between(axis, last, first) : scale_between(axis, first, last);
    }
    if (!given || (axis->logarithmic && MAX(from, to) <= 0))
        return fit_data(axis, extent, margin);
    if (axis->logarithmic) { /* a range that starts at zero gets three decades */
        from = from > 0 ? from : to / 1000;
        to = to > 0 ? to : from / 1000;
    }
    return scale_between(axis, from, to);
}

double scale_value(const Scale *scale, double at)
{
    const double value = scale->origin + at / scale->gain;
    return scale->axis->logarithmic ? exp(value) : value;
}

static Tick *add_tick(const Scale *scale, double value, Ticks *ticks)
{
    const double at = scale_at(scale, value);
    if (!is_on_scale(at) || ticks->count == MOST_TICKS)
        return NULL;
    ticks->ticks[ticks->count] = (Tick){.at = at};
    return &ticks->ticks[ticks->count++];
}

static double label_width(const Tick *tick, Ruler ruler)
{
    return ruler.character * text_width(tick_label(tick));
}

static bool ticks_fit(const Ticks *ticks, Ruler ruler)
{
    for (int i = 1; i < ticks->count; i++) {
        const Tick *a = &ticks->ticks[i - 1], *b = a + 1;
        const double labels = (label_width(a, ruler) + label_width(b, ruler)) / 2 + ruler.gap;
        if (fabs(b->at - a->at) * ruler.length + 1e-6 < MAX(labels, ruler.spacing))
            return false;
    }
    return ticks->count < MOST_TICKS;
}

static void write_number(Tick *tick, double value, double step, bool thousands)
{
    const double size = fabs(value);
    int decimals = 0;
    while (decimals < 9 && fabs(remainder(step * pow(10, decimals), 1)) > 1e-6 * step)
        decimals++;
    if (value == 0)
        strcpy(tick->number, "0");
    else if (size >= 1e9 || size < 1e-4)
        snprintf(tick->number, sizeof tick->number, "%.9g", value);
    else if (thousands && size >= 1000)
        snprintf(tick->number, sizeof tick->number, "%.9gk", value / 1000);
    else
        snprintf(tick->number, sizeof tick->number, "%.*f", decimals, value);
}

/* Turns seconds such as "83.5" into "1:23.5". */
static void rewrite_as_clock(Tick *tick, double seconds)
{
    const char *point = strchr(tick->number, '.');
    g_autofree char *fraction = g_strdup(point ? point : "");
    g_autofree char *clock = text_clock(floor(seconds + 1e-9));
    snprintf(tick->number, sizeof tick->number, "%s%s", clock, fraction);
}

static void ticks_every(const Scale *scale, double step, Ticks *ticks)
{
    const double first = floor(MIN(scale->from, scale->to) / step);
    const bool clock = scale->axis->clock;
    ticks->count = 0;
    for (int i = 0; i < MOST_TICKS + 2; i++) {
        const double value = (first + i) * step;
        Tick *tick = add_tick(scale, value, ticks);
        if (tick)
            write_number(tick, value, step, step >= 500 && !clock);
        if (tick && clock && value >= 0)
            rewrite_as_clock(tick, value);
    }
}

/* The least round step above `step`. */
static double next_step(double step, bool clock)
{
    static const double CLOCK_STEPS[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600};
    step *= 1.001;
    for (size_t i = 0; clock && step > 0.5 && i < G_N_ELEMENTS(CLOCK_STEPS); i++)
        if (CLOCK_STEPS[i] > step)
            return CLOCK_STEPS[i];
    const double unit = clock && step > 3600 ? 3600 : 1;
    const double decade = unit * pow(10, floor(log10(step / unit))), digit = step / decade;
    return decade * (digit < 2 ? 2 : digit < 2.5 && decade == 10 ? 2.5 : digit < 5 ? 5 : 10);
}

static void linear_ticks(const Scale *scale, Ruler ruler, Ticks *ticks)
{
    double step = fabs(scale->to - scale->from) / MOST_TICKS;
    for (int attempt = 0; attempt < 16; attempt++) {
        step = next_step(step, scale->axis->clock);
        ticks_every(scale, step, ticks);
        if (ticks_fit(ticks, ruler))
            return;
    }
    ticks->count = 0;
}

/* Ticks at `digits` times every `stride`th power of ten. */
static bool try_decades(const Scale *scale, const char *digits, int stride, Ruler ruler,
                        Ticks *ticks)
{
    const int first = (int)floor(log10(MIN(scale->from, scale->to)) / stride) * stride;
    ticks->count = 0;
    for (int power = first; pow(10, power - 1) < MAX(scale->from, scale->to); power += stride)
        for (const char *digit = digits; *digit; digit++) {
            const double value = (*digit - '0') * pow(10, power);
            Tick *tick = add_tick(scale, value, ticks);
            if (tick)
                write_number(tick, value, value, true);
        }
    return ticks_fit(ticks, ruler);
}

static void logarithmic_ticks(const Scale *scale, Ruler ruler, Ticks *ticks)
{
    if (!try_decades(scale, "125", 1, ruler, ticks) && !try_decades(scale, "13", 1, ruler, ticks))
        for (int stride = 1; !try_decades(scale, "1", stride, ruler, ticks) && stride < 1024;)
            stride *= 2;
    if (ticks->count < 3 && fabs(log10(scale->to / scale->from)) < 1)
        linear_ticks(scale, ruler, ticks);
}

static void category_ticks(const Scale *scale, Ruler ruler, Ticks *ticks)
{
    const size_t count = axis_categories(scale->axis);
    ruler.spacing = 0;
    for (size_t stride = 1; stride <= count; stride++) {
        ticks->count = 0;
        for (size_t i = 0; i < count; i += stride) {
            Tick *tick = add_tick(scale, (double)i, ticks);
            if (tick)
                tick->category = scale->axis->categories[i];
        }
        if (ticks_fit(ticks, ruler))
            return;
    }
}

void scale_ticks(const Scale *scale, Ruler ruler, Ticks *ticks)
{
    ticks->count = 0;
    if (scale->axis->categories)
        category_ticks(scale, ruler, ticks);
    else if (scale->axis->logarithmic)
        logarithmic_ticks(scale, ruler, ticks);
    else
        linear_ticks(scale, ruler, ticks);
}
