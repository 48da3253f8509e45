#include "src/experiment/score.h"

#include "src/formats/label.h"

#include <stdint.h>

enum { FRAMES_PER_SECOND = 100 };

typedef struct {
    char *label;
    int64_t reference, predicted, both; /* frames */
} Counts;

struct Score {
    ScoreSettings settings;
    GHashTable *classes; /* a label's key → Counts */
};

/* Frames are counted between the edges of stretches, so that the cost does not grow with time. */
typedef enum { REFERENCE, PREDICTED, LEFT_OUT, KINDS } Kind;

typedef struct {
    int64_t frame;
    Kind kind;
    int step;
} Edge;

static void counts_free(void *data)
{
    Counts *counts = data;
    g_free(counts->label);
    g_free(counts);
}

Score *score_new(ScoreSettings settings)
{
    g_assert(settings.collar_s >= 0);
    Score *score = g_new(Score, 1);
    *score = (Score){settings, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, counts_free)};
    return score;
}

void score_free(Score *score)
{
    if (!score)
        return;
    g_hash_table_unref(score->classes);
    g_free(score);
}

/* A frame belongs to the stretch that holds its middle. */
static int64_t frame_at(double time_s)
{
    return llround(CLAMP(time_s, 0, 1e12) * FRAMES_PER_SECOND);
}

static void add_stretch(GArray *edges, Kind kind, double start_s, double end_s)
{
    const Edge pair[] = {{frame_at(start_s), kind, 1}, {frame_at(end_s), kind, -1}};
    g_array_append_vals(edges, pair, 2);
}

static Counts *counts_of(Score *score, const char *label)
{
    g_autofree char *key = label_key(label);
    Counts *counts = g_hash_table_lookup(score->classes, key);
    if (!counts) {
        counts = g_new0(Counts, 1);
        counts->label = g_strdup(label);
        g_hash_table_insert(score->classes, g_steal_pointer(&key), counts);
    }
    return counts;
}

/* `edges_of` maps a class's Counts to its edges in this recording. */
static void add_timeline(Score *score, GHashTable *edges_of, const Timeline *timeline, Kind kind)
{
    for (size_t i = 0; i < timeline->spans->len; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        g_auto(GStrv) parts = label_parts(span.label);
        for (char **part = parts; *part; part++) {
            Counts *counts = counts_of(score, *part);
            GArray *edges = g_hash_table_lookup(edges_of, counts);
            if (!edges) {
                edges = g_array_new(false, false, sizeof(Edge));
                g_hash_table_insert(edges_of, counts, edges);
            }
            add_stretch(edges, kind, span.start_s, span.end_s);
        }
    }
}

/* The reference's edges come first and in order. Where two coincide, the class goes on. */
static void leave_out_collars(GArray *edges, double collar_s)
{
    for (size_t i = 0; i < edges->len && g_array_index(edges, Edge, i).kind == REFERENCE; i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        const double time_s = (double)edge->frame / FRAMES_PER_SECOND;
        if (i + 1 < edges->len && edge[1].kind == REFERENCE && edge[1].frame == edge->frame)
            i++;
        else
            add_stretch(edges, LEFT_OUT, time_s - collar_s, time_s + collar_s);
    }
}

static void leave_out_gaps(GArray *edges, const Timeline *reference)
{
    double last_end_s = 0;
    for (size_t i = 0; i < reference->spans->len; i++) {
        add_stretch(edges, LEFT_OUT, last_end_s, timeline_span(reference, i).start_s);
        last_end_s = timeline_span(reference, i).end_s;
    }
    add_stretch(edges, LEFT_OUT, last_end_s, INFINITY);
}

static int compare_edges(const void *a, const void *b)
{
    const Edge *first = a, *second = b;
    return (first->frame > second->frame) - (first->frame < second->frame);
}

static void count_frames(GArray *edges, Counts *counts)
{
    g_array_sort(edges, compare_edges);
    int depth[KINDS] = {0};
    int64_t last = 0;
    for (size_t i = 0; i < edges->len; i++) {
        const Edge edge = g_array_index(edges, Edge, i);
        const int64_t frames = depth[LEFT_OUT] ? 0 : edge.frame - last;
        counts->reference += depth[REFERENCE] ? frames : 0;
        counts->predicted += depth[PREDICTED] ? frames : 0;
        counts->both += depth[REFERENCE] && depth[PREDICTED] ? frames : 0;
        depth[edge.kind] += edge.step;
        last = edge.frame;
    }
}

void score_add(Score *score, const Timeline *reference, const Timeline *hypothesis)
{
    g_autoptr(GHashTable) edges_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    add_timeline(score, edges_of, reference, REFERENCE);
    add_timeline(score, edges_of, hypothesis, PREDICTED);
    GHashTableIter each;
    g_hash_table_iter_init(&each, edges_of);
    for (void *counts, *edges; g_hash_table_iter_next(&each, &counts, &edges);) {
        leave_out_collars(edges, score->settings.collar_s);
        if (score->settings.labelled_only)
            leave_out_gaps(edges, reference);
        count_frames(edges, counts);
        g_hash_table_iter_remove(&each);
    }
}

static int compare_classes(const void *a, const void *b)
{
    return label_compare(((const ClassScore *)a)->label, ((const ClassScore *)b)->label);
}

GArray *score_classes(const Score *score)
{
    GArray *classes = g_array_new(false, false, sizeof(ClassScore));
    GHashTableIter each;
    g_hash_table_iter_init(&each, score->classes);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const Counts *counts = value;
        const double both = (double)counts->both, reference = (double)counts->reference,
                     predicted = (double)counts->predicted;
        const ClassScore one = {.label = counts->label,
                                .precision = both > 0 ? 100 * both / predicted : 0,
                                .recall = reference > 0 ? 100 * both / reference : NAN,
                                .f1 = both > 0 ? 200 * both / (reference + predicted) : 0,
                                .reference_s = reference / FRAMES_PER_SECOND,
                                .predicted_s = predicted / FRAMES_PER_SECOND};
        g_array_append_val(classes, one);
    }
    g_array_sort(classes, compare_classes);
    return classes;
}

Table *score_table(const Score *score)
{
    Table *table = table_new("class,precision:2,recall:2,f1:2,reference_s:2,predicted_s:2");
    g_autoptr(GArray) classes = score_classes(score);
    for (size_t i = 0; i < classes->len; i++) {
        const ClassScore one = g_array_index(classes, ClassScore, i);
        table_put_text(table, one.label);
        table_put_number(table, one.precision);
        table_put_number(table, one.recall);
        table_put_number(table, one.f1);
        table_put_number(table, one.reference_s);
        table_put_number(table, one.predicted_s);
    }
    return table;
}
