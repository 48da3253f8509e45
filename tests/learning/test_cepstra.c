#include "src/features/cepstra.h"
#include "tests/learning/planted.h"
#include "tests/support/support.h"

#include <math.h>

enum { RATE = 16000, SAMPLES = 3000 };

/* The signal of librosa_mfcc.py. */
static float *signal_new(void)
{
    float *samples = g_new0(float, SAMPLES);
    for (int64_t n = 0; n < SAMPLES; n++)
        if (n < 1200 || n >= 1850)
            samples[n] = (float)(0.5 * sin(4e-4 * (double)(n * n)) +
                                 0.02 * ((double)(n * n * 7919 % 1009) / 1009 - 0.5));
    return samples;
}

static void append_cepstra(Rows *cepstra, int window, int hop, int bands)
{
    g_autofree float *samples = signal_new();
    g_autoptr(CepstrumPlan) plan = cepstrum_plan_new(RATE, window, hop, bands);
    cepstra_compute(plan, samples, SAMPLES, cepstra);
}

static void test_librosa(void)
{
    g_autoptr(Rows) cepstra = rows_new(CEPSTRA);
    append_cepstra(cepstra, 512, 256, 40);
    append_cepstra(cepstra, 128, 128, 20);

    g_autofree char *path = test_source_path("tests/learning/librosa_mfcc.txt");
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) values = g_strsplit_set(g_strchomp(text), " \n", -1);
    g_assert_cmpuint(g_strv_length(values), ==, cepstra->count * CEPSTRA);
    for (size_t i = 0; values[i]; i++)
        g_assert_cmpfloat_with_epsilon(cepstra->values[i], g_ascii_strtod(values[i], NULL), 2e-3);
}

/* A stream gives its samples in pieces, so a window must not depend on its place in a batch. */
static void test_window_by_window(void)
{
    enum { WINDOW = 200, HOP = 77, BANDS = 23 };
    g_autoptr(Rows) whole = rows_new(CEPSTRA);
    append_cepstra(whole, WINDOW, HOP, BANDS);

    g_autofree float *samples = signal_new();
    g_autoptr(CepstrumPlan) plan = cepstrum_plan_new(RATE, WINDOW, HOP, BANDS);
    g_autoptr(Rows) pieces = rows_new(CEPSTRA);
    for (int first = 0; first < SAMPLES; first += HOP)
        cepstra_compute(plan, samples + first, MIN(WINDOW, SAMPLES - first), pieces);
    g_assert_cmpuint(whole->count, ==, (SAMPLES - WINDOW) / HOP + 1);
    assert_same_bits(whole, pieces);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/cepstra/librosa", test_librosa);
    test_add_per_isa("/cepstra/window-by-window", test_window_by_window);
    return test_run();
}
