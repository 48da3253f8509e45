#include "src/base/random.h"
#include "src/formats/label.h"
#include "tests/formats/describe.h"

enum { SECONDS = 30 };

static TimelineSpan random_span(Random *random, const char *label)
{
    const size_t start = random_below(random, SECONDS);
    const size_t end = start + random_below(random, SECONDS - start + 1);
    return (TimelineSpan){(double)start, (double)end, label, random_uniform(random),
                          (SpanState)random_below(random, 3)};
}

/* A span with no label for a gap. */
static TimelineSpan span_at(const Timeline *timeline, double time_s)
{
    const size_t at = timeline_find(timeline, time_s);
    const bool inside = at < timeline->spans->len && timeline_span(timeline, at).start_s <= time_s;
    return inside ? timeline_span(timeline, at) : (TimelineSpan){0};
}

/* The reference paints whole seconds into an array. */
static void test_overwrite(void)
{
    static const char *const labels[] = {"speech", "music", "other", NULL};
    Random random = random_new(1, "overwrite");
    g_autoptr(Timeline) timeline = timeline_new(NULL);
    TimelineSpan painted[SECONDS] = {0};
    for (int edit = 0; edit < 2000; edit++) {
        const TimelineSpan span = random_span(&random, labels[random_below(&random, 4)]);
        timeline_overwrite(timeline, span);
        for (int second = (int)span.start_s; second < span.end_s; second++)
            painted[second] = span.label ? span : (TimelineSpan){0};
        for (int second = 0; second < SECONDS; second++) {
            const TimelineSpan found = span_at(timeline, second);
            g_assert_cmpstr(found.label, ==, painted[second].label);
            g_assert_cmpfloat(found.confidence, ==, painted[second].confidence);
            g_assert_cmpint(found.state, ==, painted[second].state);
        }
    }
}

static void test_flatten(void)
{
    static const char *const labels[] = {NULL,  "speech",     "music",     "speech+music",
                                         "dog", "speech+dog", "music+dog", "speech+music+dog"};
    Random random = random_new(1, "flatten");
    for (int trial = 0; trial < 300; trial++) {
        g_autoptr(GArray) spans = g_array_new(false, false, sizeof(TimelineSpan));
        size_t sounding[SECONDS] = {0};
        for (size_t count = random_below(&random, 6); count > 0; count--) {
            const size_t set = 1 + random_below(&random, 7);
            const TimelineSpan span = random_span(&random, labels[set]);
            g_array_append_val(spans, span);
            for (int second = (int)span.start_s; second < span.end_s; second++)
                sounding[second] |= set;
        }
        g_autoptr(Timeline) timeline = timeline_flatten(NULL, spans);
        for (int second = 0; second < SECONDS; second++)
            g_assert_cmpstr(span_at(timeline, second).label, ==, labels[sounding[second]]);
    }
}

static void test_fill_and_copy(void)
{
    g_autoptr(Timeline) timeline = timeline_new("a.wav");
    timeline_overwrite(timeline, (TimelineSpan){1, 2.0000004, "music", NAN, SPAN_CONFIRMED});
    timeline_overwrite(timeline, (TimelineSpan){3, 4, "speech", NAN, SPAN_CONFIRMED});
    g_autoptr(Timeline) copy = timeline_copy(timeline);
    timeline_fill(timeline, 5, "silence", SPAN_PREDICTED);
    assert_described(describe_timeline(timeline),
                     "0-1 silence; 1-2 music; 2-3 silence; 3-4 speech; 4-5 silence");
    assert_described(describe_timeline(copy), "1-2 music; 3-4 speech");
}

static void test_parts(void)
{
    static const char *const cases[][2] = {{"dog + Music+speech", "speech|Music|dog"},
                                           {"C++", "C++"},
                                           {"=1+2", "=1+2"},
                                           {"1+1", "1+1"},
                                           {"+", "+"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) parts = label_parts(cases[i][0]);
        assert_described(g_strjoinv("|", parts), cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/timeline/overwrite", test_overwrite);
    g_test_add_func("/timeline/flatten", test_flatten);
    g_test_add_func("/timeline/fill-and-copy", test_fill_and_copy);
    g_test_add_func("/timeline/parts", test_parts);
    return test_run();
}
