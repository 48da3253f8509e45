#include "src/base/random.h"
#include "src/experiment/score.h"
#include "tests/support/support.h"

static void put(Timeline *timeline, double start_s, double end_s, const char *label)
{
    timeline_overwrite(timeline, (TimelineSpan){start_s, end_s, label, NAN, SPAN_CONFIRMED});
}

static void assert_row(const Table *table, size_t row, const char *wanted)
{
    g_autoptr(GString) text = g_string_new(NULL);
    CellBuffer buffer;
    for (size_t column = 0; column < 4; column++)
        g_string_append_printf(text, column ? ",%s" : "%s",
                               table_format(table, row, column, &buffer));
    g_assert_cmpstr(text->str, ==, wanted);
}

static void test_worked_example(void)
{
    g_autoptr(Timeline) reference = timeline_new(NULL);
    put(reference, 0, 6, "speech");
    put(reference, 6, 10, "speech+music");
    put(reference, 10, 12, "dog");
    g_autoptr(Timeline) hypothesis = timeline_new(NULL);
    put(hypothesis, 0, 5, "Speech");
    put(hypothesis, 5, 10, "music");
    put(hypothesis, 10, 12, "silence");
    g_autoptr(Score) score = score_new((ScoreSettings){0});
    score_add(score, reference, hypothesis);
    g_autoptr(Table) table = score_table(score);
    g_assert_cmpuint(table_rows(table), ==, 4);
    assert_row(table, 0, "speech,100.00,50.00,66.67");
    assert_row(table, 1, "music,80.00,100.00,88.89");
    assert_row(table, 2, "dog,0.00,0.00,0.00");
    assert_row(table, 3, "silence,0.00,,0.00");
}

enum { FRAMES = 300, SPEECH = 1, MUSIC = 2 };

/* Also paints each frame's set of classes. The times lie up to 4 ms off the frames' edges. */
static Timeline *random_timeline(Random *random, size_t sets[FRAMES])
{
    static const char *const labels[] = {NULL, "speech", "music", "speech+music"};
    Timeline *timeline = timeline_new(NULL);
    double start_s = 0;
    for (size_t frame = 0; frame < FRAMES;) {
        const size_t set = random_below(random, 4), length = 1 + random_below(random, 40);
        for (size_t i = 0; i < length && frame < FRAMES; i++)
            sets[frame++] = set;
        const double end_s = ((double)frame + 0.8 * random_uniform(random) - 0.4) / 100;
        put(timeline, start_s, end_s, labels[set]);
        start_s = end_s;
    }
    return timeline;
}

static bool has(const size_t sets[FRAMES], int frame, size_t bit)
{
    return frame >= 0 && frame < FRAMES && (sets[frame] & bit);
}

static bool near_change(const size_t sets[FRAMES], int frame, size_t bit, int collar)
{
    for (int other = frame - collar; other <= frame + collar; other++)
        if (has(sets, other, bit) != has(sets, frame, bit))
            return true;
    return false;
}

static void check_against_frames(Random *random, int collar, bool labelled_only)
{
    g_autoptr(Score) score = score_new((ScoreSettings){collar / 100.0, labelled_only});
    double counts[2][2][2] = {0}; /* [class][true][said] */
    for (int recording = 0; recording < 20; recording++) {
        size_t truth[FRAMES], said[FRAMES];
        g_autoptr(Timeline) reference = random_timeline(random, truth);
        g_autoptr(Timeline) hypothesis = random_timeline(random, said);
        score_add(score, reference, hypothesis);
        for (size_t bit = SPEECH; bit <= MUSIC; bit++)
            for (int frame = 0; frame < FRAMES; frame++)
                if (!near_change(truth, frame, bit, collar) && (truth[frame] || !labelled_only))
                    counts[bit - 1][has(truth, frame, bit)][has(said, frame, bit)]++;
    }
    g_autoptr(GArray) classes = score_classes(score);
    for (size_t i = 0; i < 2; i++) {
        const ClassScore found = g_array_index(classes, ClassScore, i);
        const double precision = 100 * counts[i][1][1] / (counts[i][1][1] + counts[i][0][1]);
        const double recall = 100 * counts[i][1][1] / (counts[i][1][1] + counts[i][1][0]);
        g_assert_cmpfloat_with_epsilon(found.precision, precision, 1e-9);
        g_assert_cmpfloat_with_epsilon(found.recall, recall, 1e-9);
        g_assert_cmpfloat_with_epsilon(found.f1, 2 / (1 / precision + 1 / recall), 1e-9);
    }
}

static void test_against_frames(void)
{
    Random random = random_new(1, "score");
    for (int trial = 0; trial < 20; trial++)
        check_against_frames(&random, trial / 2, trial % 2);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/score/worked-example", test_worked_example);
    g_test_add_func("/score/against-frames", test_against_frames);
    return test_run();
}
