/* What one recording holds when. Spans are in order, never overlap, and may leave gaps; where
 * several things sound at once the label is joined, as in "speech+music". Times are kept to the
 * microsecond, so that they survive being written as text. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef enum { SPAN_PREDICTED, SPAN_CONFIRMED, SPAN_CORRECTED } SpanState;
extern const char *const SPAN_STATE_NAMES[]; /* NULL-terminated */

typedef struct {
    double start_s, end_s;
    const char *label;
    double confidence; /* 0 to 1, or NAN */
    SpanState state;
} TimelineSpan;

typedef struct {
    const char *recording; /* or NULL */
    GArray *spans;         /* TimelineSpan */
    GStringChunk *texts;
} Timeline;

Timeline *timeline_new(const char *recording);
Timeline *timeline_copy(const Timeline *timeline);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

static inline TimelineSpan timeline_span(const Timeline *timeline, size_t index)
{
    return g_array_index(timeline->spans, TimelineSpan, index);
}

/* The first span that ends after `time_s`; the number of spans if there is none. */
size_t timeline_find(const Timeline *timeline, double time_s);

/* Puts `span` in place of whatever lay there, and cuts its neighbours to fit; what is left of them
 * keeps its confidence and state. The label is copied, and NULL leaves a gap. A span of no length
 * does nothing. Adding at the end is cheap, so this also builds a timeline. */
void timeline_overwrite(Timeline *timeline, TimelineSpan span);

/* Labels every gap from 0 to `seconds`. */
void timeline_fill(Timeline *timeline, double seconds, const char *label, SpanState state);

enum { TIMELINE_MOST_AT_ONCE = 64 };

/* The timeline of `spans` (TimelineSpan), which may overlap and come in any order; this sorts them.
 * An overlap has the lowest confidence and state of its spans. NULL if too many overlap at once,
 * or their joined label is longer than LABEL_LONGEST. */
Timeline *timeline_flatten(const char *recording, GArray *spans);

/* The reverse: each part of a joined label as a span of its own, as long as it lasts, in order of
 * their starts and without confidence. The labels are owned by `texts`. */
GArray *timeline_split(const Timeline *timeline, GStringChunk *texts);
