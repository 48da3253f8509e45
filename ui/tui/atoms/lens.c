#include "ui/tui/atoms/lens.h"

#include <math.h>

enum { LOG_RANGE = 160, LONGEST_IN_SECONDS = 180 }; /* 50 Hz to 8 kHz, at the usual rate */

Stretch stretch_around(double centre, double width)
{
    width = fmin(width, 1);
    return (Stretch){CLAMP(centre - width / 2, 0, 1 - width), 1 - width};
}

Stretch stretch_zoom(Stretch stretch, double factor, double focus, double least)
{
    const double width = stretch_width(stretch);
    const bool on_focus = factor > 1 && stretch_holds(stretch, focus);
    return stretch_around(on_focus ? focus : stretch.start + width / 2,
                          fmax(width / factor, least));
}

Stretch stretch_pan(Stretch stretch, double widths)
{
    const double width = stretch_width(stretch);
    return stretch_around(stretch.start + (0.5 + widths) * width, width);
}

Axis lens_time(Lens lens, double seconds)
{
    const double from = lens.time.start * seconds, width = stretch_width(lens.time) * seconds;
    const bool clock = seconds > LONGEST_IN_SECONDS && width > 8;
    return (Axis){clock ? "Time" : "Time (s)", from, from + width, .clock = clock};
}

Axis lens_frequency(Lens lens, int rate)
{
    const double top = rate / 2.0, low = lens.frequency.start;
    const double high = low + stretch_width(lens.frequency);
    Axis axis = {"Frequency (Hz)", top * low, top * high, .logarithmic = !lens.linear};
    if (axis.logarithmic) {
        axis.from = top * pow(LOG_RANGE, low - 1);
        axis.to = top * pow(LOG_RANGE, high - 1);
    }
    return axis;
}

double axis_fraction(const Axis *axis, double value)
{
    return axis->logarithmic ? log(value / axis->from) / log(axis->to / axis->from)
                             : (value - axis->from) / (axis->to - axis->from);
}
