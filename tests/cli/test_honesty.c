/* Ways in which an evaluation could flatter itself, through the real program. */
#include "src/base/random.h"
#include "src/features/sets.h"
#include "tests/support/program.h"

#include <string.h>

#define SMALL "--atoms 24 --parts 1 --sparsity 4 --iterations 4 --max-frames 1500 --max-rows 3000"

static char *every_set(void)
{
    g_autofree const char **names = feature_set_names();
    return g_strjoinv(",", (char **)names);
}

static void add_corpus(void)
{
    if (g_file_test("corpus", G_FILE_TEST_EXISTS))
        return;
    test_write_corpus("corpus", 24, 1.1);
    run_ok("dataset add corpus corpus");
}

/* Noise is seeded by a recording's exact samples, so each kind of processor draws its own, and the
 * bound must hold for any draw. Guessing passes it a few times in a million. `trials` counts the
 * independent recordings. The mean over several sets varies less. */
static void assert_chance(const Table *table, size_t first, size_t step, int trials)
{
    const double deviation = 50 / sqrt(trials);
    double sum = 0, rows = 0;
    for (size_t row = first; row < table_rows(table); row += step, rows++) {
        g_assert_cmpfloat(table_number(table, row, "clip_accuracy"), <, 50 + 4.4 * deviation);
        sum += table_number(table, row, "clip_accuracy");
    }
    g_assert_cmpfloat(rows, >, 0);
    if (rows > 1)
        g_assert_cmpfloat_with_epsilon(sum / rows, 50, 10);
}

static void test_noise_alone_is_chance(void)
{
    add_corpus();
    g_autofree char *sets = every_set();
    const char *const trainings[] = {"clean", "clean,0"};
    for (size_t t = 0; t < G_N_ELEMENTS(trainings); t++) {
        g_autoptr(Table) table = run_table("evaluate corpus --folds 2 --features %s --classifier "
                                           "lda --snr clean,noise --train-snr %s " SMALL,
                                           sets, trainings[t]);
        g_assert_cmpstr(table_text(table, 1, "snr_db"), ==, "noise");
        g_assert_cmpfloat(table_number(table, 0, "clip_accuracy"), >, 95);
        assert_chance(table, 1, 2, 48);
    }
}

/* Both classes are noise, so only their lengths tell them apart. */
static void test_noise_alone_hides_the_length(void)
{
    for (int clip = 0; clip < 60; clip++) {
        g_autofree char *path = g_strdup_printf("lengths/%c/%d.wav", 'a' + clip % 2, clip);
        test_write_sound(path, "noise", (uint64_t)clip, clip % 2 ? 1.1 : 0.3);
    }
    g_autoptr(Table) table =
        run_table("evaluate lengths --features scc --srr 1 --classifier lda --snr clean,noise");
    g_assert_cmpfloat(table_number(table, 0, "clip_accuracy"), >, 95);
    assert_chance(table, 1, 2, 60);
}

static void test_shuffled_labels_are_chance(void)
{
    add_corpus();
    g_autoptr(GString) manifest = g_string_new("file,label\n");
    Random random = random_new(0, "labels");
    g_autofree int *order = random_order(&random, 24);
    for (int i = 0; i < 48; i++)
        g_string_append_printf(manifest, "corpus/%s/%d.wav,%c\n", i < 24 ? "music" : "speech",
                               i % 24, 'a' + order[i % 24] % 2);
    test_write("shuffled.csv", manifest->str);
    g_autofree char *sets = every_set();
    g_autoptr(Table) table =
        run_table("evaluate shuffled.csv --folds 2 --features %s --classifier lda " SMALL, sets);
    assert_chance(table, 0, 1, 48);
}

static void test_own_dictionary_leaks_and_says_so(void)
{
    add_corpus();
    g_autoptr(Table) table = run_table("evaluate corpus --folds 2 --features codes --classifier "
                                       "linear --own-dictionary --snr 0 --iterations 4");
    g_assert_cmpstr(table_text(table, 1, "snr_db"), ==, "noise");
    g_assert_cmpfloat(table_number(table, 1, "clip_accuracy"), >=, 85);
    g_assert_cmpstr(table_text(table, 1, "uses_test_labels"), ==, "yes");
    g_autoptr(Table) pivoted = run_table("show last --cols snr_db");
    g_assert_cmpstr(table_text(pivoted, 0, "uses_test_labels"), ==, "yes");
    run_refused(2, "--own-dictionary", "train leaky corpus --features codes --own-dictionary");
}

/* Each recording is one steady chord, so its pieces would give each other away. */
static void test_pieces_of_a_recording_stay_together(void)
{
    enum { PIECE = 2048, PIECES = 20, RECORDINGS = 40 };
    g_autoptr(GString) grouped = g_string_new("file,label,start,end,group\n");
    g_autoptr(GString) careless = g_string_new(grouped->str);
    Random random = random_new(0, "recordings");
    g_autofree int *order = random_order(&random, RECORDINGS);
    g_autofree float *samples = g_new(float, PIECE *PIECES);
    for (int r = 0; r < RECORDINGS; r++) {
        const double tones[] = {random_uniform(&random), random_uniform(&random)};
        random_gaussian(&random, samples, PIECE * PIECES);
        for (int i = 0; i < PIECE * PIECES; i++)
            samples[i] =
                (float)(0.01 * samples[i] + 0.2 * sin(tones[0] * i) + 0.2 * sin(3 * tones[1] * i));
        g_autofree char *path = g_strdup_printf("long/%d.wav", r);
        test_write_wav(path, samples, PIECE * PIECES, 16000);
        for (int p = 0; p < PIECES; p++) {
            g_autofree char *line = g_strdup_printf("%s,%c,%g,%g", path, 'a' + order[r] % 2,
                                                    p * PIECE / 16000.0, (p + 1) * PIECE / 16000.0);
            g_string_append_printf(grouped, "%s,%d\n", line, r);
            g_string_append_printf(careless, "%s,%d-%d\n", line, r, p);
        }
    }
    test_write("grouped.csv", grouped->str);
    test_write("careless.csv", careless->str);
    g_autoptr(Table) honest =
        run_table("evaluate grouped.csv --features mfcc --cost 10 --gamma 1 --landmarks 128");
    assert_chance(honest, 0, 1, RECORDINGS);
    g_autoptr(Table) leaky =
        run_table("evaluate careless.csv --features mfcc --cost 10 --gamma 1 --landmarks 128");
    g_assert_cmpfloat(table_number(leaky, 0, "clip_accuracy"), >, 90);
}

static void test_padding_is_no_class(void)
{
    enum { SOUND = 20000, PADDED = 60000 };
    for (int clip = 0; clip < 48; clip++) {
        g_autofree float *sound = test_sound("music", (uint64_t)clip, SOUND);
        g_autofree float *padded = g_new0(float, PADDED);
        memcpy(padded + (clip % 2) * 9000, sound, SOUND * sizeof *sound);
        g_autofree char *path = g_strdup_printf("padded/%c/%d.wav", 'a' + clip % 2, clip);
        test_write_wav(path, padded, clip % 2 ? PADDED : SOUND, 16000);
    }
    g_autoptr(Table) table =
        run_table("evaluate padded --features mfcc-stats,sar+scc,best --classifier lda");
    assert_chance(table, 0, 1, 48);
}

static void test_relabelling_leaves_nothing_stale(void)
{
    test_write_corpus("few", 5, 1.1);
    const char *const run = "evaluate few --features pooled,sar --classifier lda " SMALL;
    run_ok("dataset add few few");
    g_autoptr(Table) before = run_table("%s", run);
    run_ok("dataset relabel few music speech/0.wav");
    run_ok("dataset relabel few speech music/0.wav");
    g_autoptr(Table) after = run_table("%s", run);
    run_ok("-w fresh.db dataset add few few");
    run_ok("-w fresh.db dataset relabel few music speech/0.wav");
    run_ok("-w fresh.db dataset relabel few speech music/0.wav");
    g_autoptr(Table) fresh = run_table("%s -w fresh.db", run);
    for (size_t row = 0; row < 2; row++) {
        g_assert_cmpfloat(table_number(after, row, "frame_accuracy"), <,
                          table_number(before, row, "frame_accuracy"));
        g_assert_cmpfloat(table_number(after, row, "frame_accuracy"), ==,
                          table_number(fresh, row, "frame_accuracy"));
    }
}

static void test_manifest_by_path_is_read_afresh(void)
{
    test_write_corpus("path", 2, 0.3);

    const char *const labels[] = {"b", "c"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *manifest =
            g_strconcat("file,label\nmusic/0.wav,a\nmusic/1.wav,a\nspeech/0.wav,", labels[i], NULL);
        test_write("path/list.csv", manifest);
        g_autoptr(Table) table = run_table("profile path/list.csv --srr 1");
        g_assert_cmpstr(table_text(table, 1, "class"), ==, labels[i]);
    }
}

static void test_rare_class_counts_fully(void)
{
    for (int clip = 0; clip < 100; clip++) {
        g_autofree char *path =
            g_strdup_printf("uneven/%s/%d.wav", clip < 95 ? "many" : "rare", clip);
        test_write_sound(path, clip < 85 ? "music" : "speech", (uint64_t)clip, 0.6);
    }
    g_autoptr(Table) table = run_table("evaluate uneven --features sar --classifier lda,linear");
    for (size_t row = 0; row < 2; row++) {
        const double many = table_number(table, row, "clip_recall_many");
        const double rare = table_number(table, row, "clip_recall_rare");
        g_assert_cmpfloat(rare, >=,
                          60); /* unweighted, the ten like it in `many` would outvote it */
        g_assert_cmpfloat_with_epsilon(table_number(table, row, "clip_accuracy"), (many + rare) / 2,
                                       0.1);
    }
}

static void test_training_audio_is_not_tested(void)
{
    add_corpus();
    test_write_corpus("held", 3, 1.1);
    test_write_sound("held/music/copy.wav", "music", hash_of("corpus/music/0.wav").low, 1.1);
    g_auto(Ran) ran = run_program("evaluate corpus --test held --features sar --classifier lda");
    g_assert_cmpint(ran.status, ==, 0);
    assert_contains(ran.err, "left out 1 test clip whose");
    g_autoptr(Table) clips = run_table("show last --part clips");
    g_assert_cmpuint(table_rows(clips), ==, 6);
    run_refused(2, "no clip is left", "evaluate corpus --test corpus");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/honesty/noise-alone", test_noise_alone_is_chance);
    g_test_add_func("/honesty/noise-hides-length", test_noise_alone_hides_the_length);
    g_test_add_func("/honesty/shuffled-labels", test_shuffled_labels_are_chance);
    g_test_add_func("/honesty/own-dictionary", test_own_dictionary_leaks_and_says_so);
    g_test_add_func("/honesty/pieces", test_pieces_of_a_recording_stay_together);
    g_test_add_func("/honesty/padding", test_padding_is_no_class);
    g_test_add_func("/honesty/relabelling", test_relabelling_leaves_nothing_stale);
    g_test_add_func("/honesty/manifest-by-path", test_manifest_by_path_is_read_afresh);
    g_test_add_func("/honesty/rare-class", test_rare_class_counts_fully);
    g_test_add_func("/honesty/training-audio", test_training_audio_is_not_tested);
    return test_run();
}
