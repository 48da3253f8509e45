/* Framing, levelling, context and the cache, against plain computations. */
#include "src/base/random.h"
#include "src/features/cepstra.h"
#include "src/features/extractor.h"
#include "tests/support/program.h"

#include <string.h>

enum { RATE = 16000, SPAN = 16384 };

static FeatureSpec spec_of(const char *text, int context)
{
    Settings settings = settings_default();
    settings.of[SETTING_CONTEXT] = context;
    FeatureSpec spec;
    g_assert_true(feature_spec_parse(text, &settings, NULL, &spec, NULL));
    return spec;
}

static Dictionary *random_dictionary(void)
{
    g_autoptr(Rows) atoms = rows_new(128);
    rows_grow(atoms, 64);
    Random random = random_new(1, "atoms");
    random_gaussian(&random, atoms->values, 64 * 128);
    return dictionary_of_atoms(atoms, RATE, "atoms", NULL);
}

static bool gather(void *all, const Features *batch, GError **error G_GNUC_UNUSED)
{
    features_append(all, batch, 0, batch->rows->count);
    return true;
}

static Features *extract(const FeatureSpec *spec, const float *samples, size_t count,
                         Framing framing, int threads)
{
    g_auto(TestTask) work = test_task(threads);
    g_autoptr(Dictionary) dictionary = random_dictionary();
    g_autoptr(Extractor) extractor = extractor_new(spec, dictionary, NULL);
    g_autoptr(Stream) stream = stream_of_samples(samples, count);
    Features *all = features_new(extractor_new_rows(extractor));
    g_assert_true(extractor_stream(extractor, stream, framing, gather, all, &work.task, NULL));
    return all;
}

static void assert_rows_near(const Rows *a, const Rows *b, double tolerance)
{
    g_assert_cmpuint(a->count, ==, b->count);
    g_assert_cmpuint(a->count, >, 0);
    for (size_t i = 0; i < a->count * (size_t)a->width; i++)
        g_assert_cmpfloat(fabsf(a->values[i] - b->values[i]), <=, tolerance);
}

/* Long enough for several batches, so that frames straddle their seams. */
static void test_frames_are_independent(void)
{
    const size_t count = 2300000;
    g_autofree float *samples = test_sound("noise", 1, count);
    const FeatureSpec spec = spec_of("mfcc", 0);
    g_autoptr(Features) all = extract(&spec, samples, count, FRAMING_TIMELINE, 4);
    const size_t whole = (count - SPAN) / (SPAN / 2) + 1;
    g_assert_cmpuint(all->rows->count, ==, whole + 1);
    g_assert_cmpint(features_place(all, whole).start, ==, count - SPAN);
    for (size_t row = 120; row<whole; row += row % 128> 124 || row % 128 < 2 ? 1 : 41) {
        g_assert_cmpint(features_place(all, row).start, ==, row * SPAN / 2);
        g_autoptr(Features) one =
            extract(&spec, samples + row * SPAN / 2, SPAN, FRAMING_TIMELINE, 1);
        g_assert_cmpmem(one->rows->values, CEPSTRA * sizeof(float), rows_values(all->rows, row),
                        CEPSTRA * sizeof(float));
    }
}

static void test_context_is_the_neighbours_mean(void)
{
    const size_t count = 1200000;
    g_autofree float *samples = test_sound("noise", 2, count);
    for (size_t i = 0; i < count; i++)
        samples[i] *= i / 20000 % 2 ? 1 : 0.1F;
    const FeatureSpec plain = spec_of("mfcc", 0), wide = spec_of("mfcc", 3);
    g_autoptr(Features) own = extract(&plain, samples, count, FRAMING_TIMELINE, 2);
    g_autoptr(Features) both = extract(&wide, samples, count, FRAMING_TIMELINE, 2);
    g_assert_cmpuint(both->rows->count, ==, own->rows->count);
    for (size_t row = 0; row < own->rows->count; row++) {
        const size_t from = row < 3 ? 0 : row - 3, end = MIN(own->rows->count, row + 4);
        double sum = 0, total = 0;
        for (size_t other = from; other < end; other++) {
            const double weight = pow(2, features_place(own, other).level_db / 12);
            sum += weight * rows_values(own->rows, other)[1];
            total += weight;
        }
        g_assert_cmpfloat(rows_values(both->rows, row)[1], ==, rows_values(own->rows, row)[1]);
        g_assert_cmpfloat_with_epsilon(rows_values(both->rows, row)[CEPSTRA + 1], sum / total,
                                       1e-4);
    }
}

static void test_mfcc_statistics(void)
{
    g_autofree float *samples = test_sound("speech", 3, SPAN);
    double mean = 0, power = 0;
    for (size_t i = 0; i < SPAN; i++)
        mean += samples[i] / SPAN;
    for (size_t i = 0; i < SPAN; i++)
        power += pow(samples[i] - mean, 2) / SPAN;
    const FeatureSpec spec = spec_of("mfcc-stats+dmfcc", 0);
    g_autoptr(Features) got = extract(&spec, samples, SPAN, FRAMING_TIMELINE, 1);
    for (size_t i = 0; i < SPAN; i++)
        samples[i] = (float)((samples[i] - mean) / sqrt(power));
    g_autoptr(CepstrumPlan) plan = cepstrum_plan_new(RATE, 512, 256, 40);
    g_autoptr(Rows) cepstra = rows_new(CEPSTRA);
    cepstra_compute(plan, samples, SPAN, cepstra);
    const int windows = (int)cepstra->count;
    for (int c = 0; c < CEPSTRA; c++) {
        double sums[2] = {0}, squares[2] = {0};
        for (int t = 0; t < windows; t++) {
            double values[2] = {rows_values(cepstra, (size_t)t)[c], 0};
            for (int k = -4; k <= 4; k++)
                values[1] += (double)k *
                             rows_values(cepstra, (size_t)(CLAMP(t, 4, windows - 5) + k))[c] / 60.0;
            for (int v = 0; v < 2; v++) {
                sums[v] += values[v] / windows;
                squares[v] += values[v] * values[v] / windows;
            }
        }
        const float *row = got->rows->values;
        g_assert_cmpfloat_with_epsilon(row[c], sums[0], 0.01);
        for (int v = 0; v < 2; v++)
            g_assert_cmpfloat_with_epsilon(row[(v + 1) * CEPSTRA + c],
                                           sqrt(squares[v] - sums[v] * sums[v]), 0.01);
        g_assert_cmpfloat(row[3 * CEPSTRA + c], ==, row[2 * CEPSTRA + c]);
    }
}

static void test_level_offset_and_padding(void)
{
    const size_t count = 3 * RATE, pad = 20000;
    g_autofree float *samples = test_sound("music", 4, count);
    samples[0] = samples[count - 1] = 0;
    g_autofree float *altered = g_new0(float, count + 2 * pad);
    for (size_t i = 0; i < count + 2 * pad; i++)
        altered[i] = 0.002F + (i >= pad && i < pad + count ? samples[i - pad] / 128 : 0);
    const FeatureSpec spec = spec_of("sar+dmfcc", 0);
    g_autoptr(Features) plain = extract(&spec, samples, count, FRAMING_CLIP, 1);
    g_autoptr(Features) padded = extract(&spec, altered, count + 2 * pad, FRAMING_CLIP, 1);
    assert_rows_near(plain->rows, padded->rows, 0.02);
    g_assert_cmpint(features_place(padded, 0).start, ==,
                    features_place(plain, 0).start + (int64_t)pad);
}

static void test_odd_signals_are_finite(void)
{
    const size_t count = 4 * RATE, lengths[] = {0, 1, 2, 100, RATE / 10, count};
    g_autofree float *gap = test_sound("music", 5, count), *zeros = g_new0(float, count);
    memset(gap + RATE, 0, 2 * RATE * sizeof *gap);
    for (size_t s = 0; feature_set_at(s); s++) {
        const FeatureSpec spec = spec_of(feature_set_at(s)->name, 0);
        g_autoptr(Features) silent = extract(&spec, zeros, count, FRAMING_CLIP, 1);
        g_assert_cmpuint(silent->rows->count, ==, 0);
        for (size_t l = 0; l < G_N_ELEMENTS(lengths); l++) {
            g_autoptr(Features) all = extract(&spec, gap, lengths[l], FRAMING_TIMELINE, 1);
            g_assert_cmpint(all->rows->count > 0, ==, lengths[l] > 0);
            for (size_t i = 0; i < all->rows->count * (size_t)all->rows->width; i++)
                g_assert_true(isfinite(all->rows->values[i]));
            g_autoptr(Features) audible = features_audible(all);
            if (lengths[l] == count)
                g_assert_cmpuint(audible->rows->count, <, all->rows->count);
        }
    }
}

static void test_threads_change_nothing(void)
{
    g_autofree float *samples = test_sound("speech", 6, 5 * RATE);
    const FeatureSpec spec = spec_of("best+pooled", 1);
    g_autoptr(Features) one = extract(&spec, samples, 5 * RATE, FRAMING_CLIP, 1);
    g_autoptr(Features) four = extract(&spec, samples, 5 * RATE, FRAMING_CLIP, 4);
    assert_rows_near(one->rows, four->rows, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/features/frames-are-independent", test_frames_are_independent);
    g_test_add_func("/features/context", test_context_is_the_neighbours_mean);
    g_test_add_func("/features/mfcc-statistics", test_mfcc_statistics);
    g_test_add_func("/features/level-offset-and-padding", test_level_offset_and_padding);
    g_test_add_func("/features/odd-signals", test_odd_signals_are_finite);
    g_test_add_func("/features/threads", test_threads_change_nothing);
    return test_run();
}
