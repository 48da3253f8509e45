#include "tests/timeline/studio.h"

#include "src/base/maths.h"

#include <string.h>

enum { RATE = 16000 };

void studio_prepare(void)
{
    if (g_file_test("small.model", G_FILE_TEST_EXISTS))
        return;
    test_write_corpus("corpus", 6, 2.5);
    for (int i = 0; i < 3; i++) {
        g_autofree char *path = g_strdup_printf("corpus/other/%d.wav", i);
        test_write_sound(path, "noise", (uint64_t)i, 2.5);
    }
    run_ok("train small corpus --features dmfcc+mfcc --classifier lda --shrinkage 0.2 "
           "--mix speech+music --mix-db 0:6 -w training.db");
    run_ok("model export small small.model -w training.db");
}

static void add_sound(float *to, size_t count, const char *kind, uint64_t seed, double rms)
{
    const MathsKernels *maths = maths_kernels();
    g_autofree float *sound = test_sound(kind, seed, count);
    maths->add_scaled(to, (float)(rms / sqrt(maths->energy(sound, count) / (double)count)), sound,
                      count);
}

void studio_write(const char *path, const char *script, uint64_t seed, double gain)
{
    g_autoptr(GArray) samples = g_array_new(false, true, sizeof(float));
    g_auto(GStrv) words = g_strsplit_set(script, " :", -1);
    for (char **word = words; *word; word += 2, seed++) {
        const size_t first = samples->len,
                     count = (size_t)lround(g_ascii_strtod(word[1], NULL) * RATE);
        g_array_set_size(samples, (unsigned)(first + count));
        float *to = &g_array_index(samples, float, first);
        if (strstr(*word, "speech"))
            add_sound(to, count, "speech", seed, 0.1 * gain);
        if (strstr(*word, "music"))
            add_sound(to, count, "music", seed, 0.07 * gain);
        for (size_t i = 0; g_str_equal(*word, "whistle") && i < count; i++)
            to[i] = (float)(0.1 * gain * sin(1.1 * (double)i + 40 * sin((double)(i + seed) / 500)));
        if (g_str_equal(*word, "other") || g_str_equal(*word, "room"))
            add_sound(to, count, "noise", seed, (**word == 'r' ? 0.001 : 0.05) * gain);
    }
    test_write_wav(path, &g_array_index(samples, float, 0), samples->len, RATE);
}

void assert_follows(const Table *spans, const char *script, double tolerance_s)
{
    g_auto(GStrv) words = g_strsplit_set(script, " :", -1);
    for (size_t row = 0; row < table_rows(spans); row++)
        g_test_message("%s until %s", table_text(spans, row, "label"),
                       table_text(spans, row, "end"));
    g_assert_cmpuint(table_rows(spans), ==, g_strv_length(words) / 2);
    double true_s = 0, found_s = 0;
    for (size_t row = 0; row < table_rows(spans); row++) {
        g_assert_cmpstr(table_text(spans, row, "label"), ==, words[2 * row]);
        g_assert_cmpfloat(table_number(spans, row, "start"), ==, found_s);
        found_s = table_number(spans, row, "end");
        true_s += g_ascii_strtod(words[2 * row + 1], NULL);
        g_assert_cmpfloat_with_epsilon(found_s, true_s, tolerance_s);
    }
    g_assert_cmpfloat_with_epsilon(found_s, true_s, 1e-6);
}

char *output_of(const char *arguments)
{
    g_auto(Ran) ran = run_program("%s", arguments);
    if (ran.status)
        g_error("%s: %s", arguments, ran.err);
    return g_steal_pointer(&ran.out);
}
