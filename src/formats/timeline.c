#include "src/formats/timeline.h"

#include "src/formats/label.h"

#include <string.h>

const char *const SPAN_STATE_NAMES[] = {"predicted", "confirmed", "corrected", NULL};

Timeline *timeline_new(const char *recording)
{
    Timeline *timeline = g_new(Timeline, 1);
    timeline->spans = g_array_new(false, false, sizeof(TimelineSpan));
    timeline->texts = g_string_chunk_new(64);
    timeline->recording = recording ? g_string_chunk_insert(timeline->texts, recording) : NULL;
    return timeline;
}

Timeline *timeline_copy(const Timeline *timeline)
{
    Timeline *copy = timeline_new(timeline->recording);
    for (size_t i = 0; i < timeline->spans->len; i++)
        timeline_overwrite(copy, timeline_span(timeline, i));
    return copy;
}

void timeline_free(Timeline *timeline)
{
    if (!timeline)
        return;
    g_array_unref(timeline->spans);
    g_string_chunk_free(timeline->texts);
    g_free(timeline);
}

size_t timeline_find(const Timeline *timeline, double time_s)
{
    size_t low = 0, high = timeline->spans->len;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (timeline_span(timeline, middle).end_s > time_s)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void round_times(TimelineSpan *span)
{
    g_assert(isfinite(span->start_s) && isfinite(span->end_s));
    span->start_s = span->start_s > 0 ? round(span->start_s * 1e6) / 1e6 : 0;
    span->end_s = round(span->end_s * 1e6) / 1e6;
}

void timeline_overwrite(Timeline *timeline, TimelineSpan span)
{
    round_times(&span);
    if (span.end_s <= span.start_s)
        return;
    const size_t first = timeline_find(timeline, span.start_s);
    size_t past = first;
    while (past < timeline->spans->len && timeline_span(timeline, past).start_s < span.end_s)
        past++;

    TimelineSpan pieces[3];
    unsigned count = 0;
    if (past > first && timeline_span(timeline, first).start_s < span.start_s) {
        pieces[count] = timeline_span(timeline, first);
        pieces[count++].end_s = span.start_s;
    }
    if (span.label) {
        pieces[count] = span;
        pieces[count++].label = g_string_chunk_insert_const(timeline->texts, span.label);
    }
    if (past > first && timeline_span(timeline, past - 1).end_s > span.end_s) {
        pieces[count] = timeline_span(timeline, past - 1);
        pieces[count++].start_s = span.end_s;
    }
    if (past > first)
        g_array_remove_range(timeline->spans, (unsigned)first, (unsigned)(past - first));
    g_array_insert_vals(timeline->spans, (unsigned)first, pieces, count);
}

void timeline_fill(Timeline *timeline, double seconds, const char *label, SpanState state)
{
    g_autoptr(GArray) spans = timeline->spans;
    timeline->spans = g_array_new(false, false, sizeof(TimelineSpan));
    TimelineSpan gap = {0, seconds, label, NAN, state};
    for (size_t i = 0; i < spans->len; i++) {
        const TimelineSpan span = g_array_index(spans, TimelineSpan, i);
        gap.end_s = MIN(span.start_s, seconds);
        timeline_overwrite(timeline, gap);
        g_array_append_val(timeline->spans, span);
        gap.start_s = span.end_s;
    }
    gap.end_s = seconds;
    timeline_overwrite(timeline, gap);
}

static int compare_starts(const void *a, const void *b)
{
    const TimelineSpan *first = a, *second = b;
    return (first->start_s > second->start_s) - (first->start_s < second->start_s);
}

static void weaken(TimelineSpan *span, const TimelineSpan *other)
{
    span->confidence = fmin(span->confidence, other->confidence);
    span->state = MIN(span->state, other->state);
}

static char *joined_label(const TimelineSpan *const *sounding, size_t count)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char **parts = label_parts(sounding[i]->label);
        for (char **part = parts; *part; part++)
            g_hash_table_add(all, *part);
    }
    g_autofree const char **parts = (const char **)g_hash_table_get_keys_as_array(all, NULL);
    return label_join(parts);
}

/* Appends the stretch from `start_s` in which all of `sounding` sound. It extends the last span if
 * the label is the same and something sounds across the boundary: two speakers make one speech. */
static bool append_stretch(Timeline *timeline, const TimelineSpan *const *sounding, size_t count,
                           double start_s, double end_s)
{
    g_autofree char *label = joined_label(sounding, count);
    if (strlen(label) > LABEL_LONGEST)
        return false;
    TimelineSpan span = {start_s, end_s, label, NAN, SPAN_CORRECTED};
    bool bridged = false;
    for (size_t i = 0; i < count; i++) {
        weaken(&span, sounding[i]);
        bridged |= sounding[i]->start_s < start_s;
    }
    if (bridged) {
        const TimelineSpan last = timeline_span(timeline, timeline->spans->len - 1);
        if (g_str_equal(last.label, label)) {
            span.start_s = last.start_s;
            weaken(&span, &last);
        }
    }
    timeline_overwrite(timeline, span);
    return true;
}

Timeline *timeline_flatten(const char *recording, GArray *spans)
{
    for (size_t i = 0; i < spans->len; i++)
        round_times(&g_array_index(spans, TimelineSpan, i));
    g_array_sort(spans, compare_starts);

    g_autoptr(Timeline) timeline = timeline_new(recording);
    const TimelineSpan *sounding[TIMELINE_MOST_AT_ONCE];
    size_t count = 0, next = 0;
    for (double now = 0; count > 0 || next < spans->len;) {
        double until = INFINITY;
        for (; next < spans->len; next++) {
            const TimelineSpan *span = &g_array_index(spans, TimelineSpan, next);
            if (span->end_s <= span->start_s)
                continue;
            if (span->start_s > now) {
                until = span->start_s;
                break;
            }
            if (count == TIMELINE_MOST_AT_ONCE)
                return NULL;
            sounding[count++] = span;
        }
        for (size_t i = 0; i < count; i++)
            until = MIN(until, sounding[i]->end_s);
        if (count > 0 && !append_stretch(timeline, sounding, count, now, until))
            return NULL;
        now = until;
        for (size_t i = count; i-- > 0;)
            if (sounding[i]->end_s <= now)
                sounding[i] = sounding[--count];
    }
    return g_steal_pointer(&timeline);
}

GArray *timeline_split(const Timeline *timeline, GStringChunk *texts)
{
    GArray *runs = g_array_new(false, false, sizeof(TimelineSpan));
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL); /* a part → its last run, from 1 */
    for (size_t i = 0; i < timeline->spans->len; i++) {
        TimelineSpan span = timeline_span(timeline, i);
        /* Only a break in every part can mark the boundary between two equal labels. */
        const bool repeats = i > 0 && g_str_equal(timeline_span(timeline, i - 1).label, span.label);
        g_auto(GStrv) parts = label_parts(span.label);
        span.confidence = NAN;
        for (char **part = parts; *part; part++) {
            char *label = g_string_chunk_insert_const(texts, *part);
            const size_t last = GPOINTER_TO_SIZE(g_hash_table_lookup(latest, label));
            TimelineSpan *run = last ? &g_array_index(runs, TimelineSpan, last - 1) : NULL;
            if (run && !repeats && run->end_s == span.start_s) {
                run->end_s = span.end_s;
            } else {
                span.label = label;
                g_array_append_val(runs, span);
                g_hash_table_insert(latest, label, GSIZE_TO_POINTER(runs->len));
            }
        }
    }
    return runs;
}
