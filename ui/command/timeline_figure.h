/* A timeline as a figure: the waveform, a lane for each thing heard, and the reference's lanes. */
#pragma once

#include "db/timelines.h"
#include "ui/report/figure.h"

enum { PAGE_COLUMNS = 400 };

typedef struct {
    double from_s, to_s;
    ssize_t chosen;      /* a span, or −1 */
    double cursors_s[2]; /* or NAN */
    const char *title;
    int columns; /* that the lanes can show apart */
} TimelineFrame;

static inline TimelineFrame timeline_whole(const StoredTimeline *stored)
{
    return (TimelineFrame){0,          stored->seconds,          -1,
                           {NAN, NAN}, stored->spans->recording, PAGE_COLUMNS};
}

/* The label file beside the recording, or NULL. A damaged one gets a warning, if there is a
 * `progress`. */
Timeline *timeline_reference(const StoredTimeline *stored, Progress *progress);

/* `stored` has its outline, and `reference` may be NULL. */
Figure *timeline_figure(const StoredTimeline *stored, const Timeline *reference,
                        TimelineFrame frame);
