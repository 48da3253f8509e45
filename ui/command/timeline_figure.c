#include "ui/command/timeline_figure.h"

#include "src/experiment/outline.h"
#include "src/experiment/smoothing.h"
#include "src/formats/label.h"
#include "src/formats/labels.h"

enum { WAVE_COLUMNS = 2000, MOST_LANES = 5 };

Timeline *timeline_reference(const StoredTimeline *stored, Progress *progress)
{
    Timeline *reference = NULL;
    g_autoptr(GError) fault = NULL;
    if (!labels_find_beside(stored->source.path, &reference, NULL, &fault) && progress)
        progress_notice(progress, NOTICE_WARNING, "%s", fault->message);
    g_autoptr(Timeline) found = reference;
    g_autoptr(Timeline) reviewed = found ? timeline_reviewed(found) : NULL;
    return reviewed && reviewed->spans->len ? g_steal_pointer(&reviewed) : NULL;
}

static int compare_parts(const void *a, const void *b)
{
    return label_compare(*(char *const *)a, *(char *const *)b);
}

static int find_lane(const GPtrArray *lanes, const char *part)
{
    for (unsigned lane = 0; lane < lanes->len; lane++)
        if (label_equal(lanes->pdata[lane], part))
            return (int)lane;
    return -1;
}

/* Silence is where no lane has anything. */
static void add_lanes(GPtrArray *lanes, const Timeline *timeline)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* labels are interned */
    for (size_t i = 0; timeline && i < timeline->spans->len && lanes->len <= MOST_LANES; i++) {
        const char *label = timeline_span(timeline, i).label;
        g_auto(GStrv) parts = g_hash_table_add(seen, (void *)label) ? label_parts(label) : NULL;
        for (char **part = parts; part && *part; part++)
            if (!label_equal(*part, LABEL_SILENCE) && find_lane(lanes, *part) < 0)
                g_ptr_array_add(lanes, g_strdup(*part));
    }
}

/* Where spans are narrower than columns, a bar is as tall as the share of its column that they
 * fill. */
static void pool_spans(GArray *spans, int lanes, TimelineFrame frame)
{
    const int columns = frame.columns;
    const double width_s = (frame.to_s - frame.from_s) / columns;
    g_autofree double *shares = g_new0(double, lanes *columns);
    for (size_t i = 0; i < spans->len; i++) {
        const LaneSpan span = g_array_index(spans, LaneSpan, i);
        const double from = (span.from - frame.from_s) / width_s,
                     to = (span.to - frame.from_s) / width_s;
        for (int column = (int)fmax(0, from); column < columns && column < to; column++)
            shares[span.lane * columns + column] += fmin(to, column + 1) - fmax(from, column);
    }
    g_array_set_size(spans, 0);
    for (int i = 0; i < lanes * columns; i++) {
        const double from_s = frame.from_s + i % columns * width_s;
        const LaneSpan bar = {from_s, from_s + width_s, fmin(shares[i], 1), i / columns, NULL};
        if (shares[i] > 0)
            g_array_append_val(spans, bar);
    }
}

/* With too many things for a lane each, `lanes` is NULL, and one lane names its spans. */
static void add_spans(Panel *panel, const Timeline *timeline, const GPtrArray *lanes,
                      TimelineFrame frame)
{
    g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(LaneSpan));
    ssize_t chosen = -1;
    for (size_t i = timeline_find(timeline, frame.from_s);
         i < timeline->spans->len && timeline_span(timeline, i).start_s < frame.to_s; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        g_auto(GStrv) parts = label_parts(span.label);
        for (char **part = parts; *part && (lanes || part == parts); part++) {
            const LaneSpan piece = {span.start_s, span.end_s, span.confidence,
                                    lanes ? find_lane(lanes, *part) : 0, lanes ? NULL : span.label};
            if (piece.lane < 0 || label_equal(span.label, LABEL_SILENCE))
                continue;
            if ((ssize_t)i == frame.chosen && chosen < 0)
                chosen = drawn->len;
            g_array_append_val(drawn, piece);
        }
    }
    if (lanes && (int)drawn->len > frame.columns) {
        pool_spans(drawn, (int)lanes->len, frame);
        chosen = -1;
    }
    panel_add_lanes(panel, (const LaneSpan *)(void *)drawn->data, drawn->len, chosen);
}

Figure *timeline_figure(const StoredTimeline *stored, const Timeline *reference,
                        TimelineFrame frame)
{
    Figure *figure = figure_new();
    const Axis time = {.from = frame.from_s, .to = frame.to_s, .clock = true};
    Panel *panel = figure_add_panel(figure, frame.title, time, (Axis){0}, 3);
    g_autofree float *wave = outline_wave(stored->outline, frame.from_s / stored->seconds,
                                          frame.to_s / stored->seconds, WAVE_COLUMNS);
    panel_add_wave(panel, NULL, wave, 2 * WAVE_COLUMNS, frame.from_s, frame.to_s);
    for (size_t i = 0; i < G_N_ELEMENTS(frame.cursors_s); i++)
        if (!isnan(frame.cursors_s[i]))
            panel_add_cursor(panel, frame.cursors_s[i]);

    g_autoptr(GPtrArray) lanes = g_ptr_array_new_null_terminated(0, g_free, true);
    add_lanes(lanes, stored->spans);
    add_lanes(lanes, reference);
    if (lanes->len == 0 || find_lane(lanes, "speech") >= 0 || find_lane(lanes, "music") >= 0)
        for (const char *const *usual = (const char *const[]){"speech", "music", NULL}; *usual;
             usual++)
            if (find_lane(lanes, *usual) < 0)
                g_ptr_array_add(lanes, g_strdup(*usual));
    g_ptr_array_sort(lanes, compare_parts);
    const bool apart = lanes->len <= MOST_LANES;
    const Axis names = {.categories = apart ? (const char *const *)lanes->pdata
                                            : (const char *const[]){"label", NULL}};
    const double height = apart ? lanes->len : 1;
    add_spans(figure_add_panel(figure, NULL, time, names, height), stored->spans,
              apart ? lanes : NULL, frame);
    if (!reference)
        return figure;
    g_autoptr(GPtrArray) marked = g_ptr_array_new_null_terminated(0, g_free, true);
    for (const char *const *name = names.categories; *name; name++)
        g_ptr_array_add(marked, g_strconcat("ref. ", *name, NULL));
    frame.chosen = -1;
    add_spans(figure_add_panel(figure, NULL, time,
                               (Axis){.categories = (const char *const *)marked->pdata}, height),
              reference, apart ? lanes : NULL, frame);
    return figure;
}
