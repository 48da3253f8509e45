/* The steps of segmenting, each against a plain reference. */
#include "src/base/random.h"
#include "src/experiment/outline.h"
#include "src/experiment/pauses.h"
#include "src/experiment/smoothing.h"
#include "tests/support/support.h"

#include <math.h>

enum { CLASSES = 4, LENGTH = 6, PATHS = 1 << (2 * LENGTH) };

/* Bit 0 of a class is speech, and bit 1 is music. */
static const char *const NAMES[CLASSES] = {"other", "speech", "music", "speech+music"};

static double plain_score(const int *path, const float *probabilities, const float *costs)
{
    double score = 0;
    for (int step = 0; step < LENGTH; step++) {
        const float *p = probabilities + step * CLASSES;
        const double speech = CLAMP(p[1] + p[3], 0.02, 0.98),
                     music = CLAMP(p[2] + p[3], 0.02, 0.98);
        score +=
            log(path[step] & 1 ? speech : 1 - speech) + log(path[step] & 2 ? music : 1 - music);
        const int changed = step ? path[step] ^ path[step - 1] : 0;
        score -= costs[step] * (changed == 3 ? 1.25 : changed != 0);
    }
    return score;
}

static void test_viterbi(void)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int c = 0; c < CLASSES; c++)
        g_ptr_array_add(names, (void *)NAMES[c]);
    Smoother *smoother = smoother_new(names);
    Random random = random_new(0, "trellis");
    for (int round = 0; round < 30; round++) {
        float probabilities[LENGTH * CLASSES], evidence[LENGTH * CLASSES], costs[LENGTH];
        for (int step = 0; step < LENGTH; step++) {
            float *p = probabilities + step * CLASSES, sum = 0;
            for (int c = 0; c < CLASSES; c++)
                sum += p[c] = (float)pow(random_uniform(&random), 4);
            for (int c = 0; c < CLASSES; c++)
                p[c] /= sum;
            smoother_evidence(smoother, p, evidence + step * CLASSES);
            costs[step] = (float)(3 * random_uniform(&random));
        }
        double best = -INFINITY;
        for (int code = 0; code < PATHS; code++) {
            int tried[LENGTH];
            for (int step = 0; step < LENGTH; step++)
                tried[step] = code >> (2 * step) & 3;
            best = fmax(best, plain_score(tried, probabilities, costs));
        }
        const Trellis trellis = {evidence, costs, LENGTH};
        g_autofree int *path = smoother_path(smoother, trellis);
        g_assert_cmpfloat_with_epsilon(plain_score(path, probabilities, costs), best, 1e-4);
        size_t end = 1;
        while (end < LENGTH && path[end] == path[0])
            end++;
        g_assert_cmpfloat(smoother_confidence(smoother, trellis, path, 0, end, 1), >=,
                          1.0 / CLASSES);
    }
    smoother_free(smoother);
}

static void test_envelope(void)
{
    enum { RATE = 16000, STEP = RATE / STEPS_PER_SECOND, COUNT = 2 * RATE + 100 };
    g_autofree float *samples = g_new(float, COUNT);
    for (int i = 0; i < COUNT; i++)
        samples[i] = (float)(0.3 + 0.1 * sin(2 * G_PI * (i < RATE ? 750 : 2750) * i / RATE));
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(Envelope) envelope = envelope_new(STEP, steps);
    envelope_add(envelope, samples, 777);
    envelope_add(envelope, samples + 777, COUNT - 777);
    envelope_finish(envelope);
    g_assert_cmpuint(steps->len, ==, 2 * STEPS_PER_SECOND + 1);
    const Step *step = &g_array_index(steps, Step, 0);
    const double sine_db = 10 * log10(0.1 * 0.1 / 2);
    g_assert_cmpfloat_with_epsilon(step[3].level_db, sine_db, 0.01);
    g_assert_cmpfloat_with_epsilon(step[3].band_db[2], sine_db, 0.05);
    g_assert_cmpfloat_with_epsilon(step[60].band_db[4], sine_db, 0.05);
    g_autofree float *changes = envelope_splits(step, steps->len);
    for (size_t i = 0; i < steps->len; i++)
        g_assert_true(i == STEPS_PER_SECOND || changes[i] < changes[STEPS_PER_SECOND]);
}

static bool answer(const void *data, size_t from G_GNUC_UNUSED, size_t to G_GNUC_UNUSED)
{
    return *(const bool *)data;
}

/* How many steps are quiet, when 100 in the middle of 300 lie at `low_db`. */
static int quiet_steps(float high_db, float low_db, bool holds_sound)
{
    Step steps[300];
    bool quiet[300];
    for (int i = 0; i < 300; i++)
        steps[i] = (Step){.level_db = i / 100 == 1 && i != 150 ? low_db : high_db};
    pauses_find(steps, 300, NAN, answer, &holds_sound, quiet);
    int count = 0;
    for (int i = 0; i < 300; i++)
        count += quiet[i];
    return count;
}

static void test_pauses(void)
{
    g_assert_cmpint(quiet_steps(-10, -50, false), ==, 100);
    g_assert_cmpint(quiet_steps(-45, -85, false), ==, 100);
    g_assert_cmpint(quiet_steps(-10, -25, false), ==, 0);
    g_assert_cmpint(quiet_steps(-70, -70, false), ==, 0);
    g_assert_cmpint(quiet_steps(-10, -50, true), ==, 0);
    g_assert_cmpint(quiet_steps(-80, -100, true), ==, 100);
}

/* Between loud sounds lies a quiet passage, whose own dip is too shallow to be a pause. */
static bool is_long(const void *data G_GNUC_UNUSED, size_t from, size_t to)
{
    return to - from > 150;
}

static void test_quiet_passage(void)
{
    Step steps[400];
    bool quiet[400];
    for (int i = 0; i < 400; i++)
        steps[i] = (Step){.level_db = i < 100 || i >= 300 ? -10 : i < 200 ? -70 : -55};
    pauses_find(steps, 400, NAN, is_long, NULL, quiet);
    for (int i = 0; i < 400; i++)
        g_assert_false(quiet[i]);
}

/* More stretches than an outline holds, so it is halved on the way. */
static void test_outline(void)
{
    enum { COUNT = 1200000, COLUMNS = 100 };
    g_autofree float *samples = g_new0(float, COUNT);
    samples[66000] = 0.5F;
    samples[1182000] = -0.01F;
    g_autoptr(Outliner) outliner = outliner_new(2);
    outliner_add(outliner, samples, COUNT);
    g_autoptr(GBytes) outline = outliner_finish(outliner);
    g_assert_cmpuint(g_bytes_get_size(outline), ==, COUNT / 2);
    g_autofree float *wave = outline_wave(outline, 0, 1, COLUMNS);
    for (int i = 0; i < 2 * COLUMNS; i++) {
        const float expected = i == 2 * 5 + 1 ? 0.5F : i == 2 * 98 ? -0.01F : 0;
        g_assert_cmpfloat(fabsf(wave[i] - expected), <=, 0.03 * fabsf(expected));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/timeline/viterbi", test_viterbi);
    g_test_add_func("/timeline/envelope", test_envelope);
    g_test_add_func("/timeline/pauses", test_pauses);
    g_test_add_func("/timeline/quiet-passage", test_quiet_passage);
    g_test_add_func("/timeline/outline", test_outline);
    return test_run();
}
