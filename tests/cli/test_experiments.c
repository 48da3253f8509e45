/* The commands that compute, through the real program. */
#include "src/formats/csv.h"
#include "src/formats/npy.h"
#include "tests/support/program.h"

#include <glib/gstdio.h>
#include <sndfile.h>

#define SMALL "--atoms 24 --parts 2 --sparsity 4 --iterations 3"

static char *read_text(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static float *read_samples(const char *path, size_t count)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    g_assert_cmpint(info.frames, ==, count);
    float *samples = g_new(float, count);
    sf_read_float(file, samples, info.frames);
    sf_close(file);
    return samples;
}

static double csv_number(const Table *table, size_t row, const char *column)
{
    return g_ascii_strtod(table_text(table, row, column), NULL);
}

/* The book as written, summed by the formula, is the approximation as written. */
static void test_decompose_outputs_agree(void)
{
    enum { COUNT = 8000 };
    test_write_sound("-x é.wav", "speech", 1, 0.5);
    g_autoptr(Table) totals = run_table("decompose --srr 3,12 --book b.csv --approx a.wav "
                                        "--residual - -o t.csv -- '-x é.wav' >r.wav");
    g_autoptr(Table) book = csv_read("b.csv", (const char *const[]){"window", NULL}, NULL);
    g_autofree double *sum = g_new0(double, COUNT);
    for (size_t a = 0; a < table_rows(book); a++) {
        const double hop = csv_number(book, a, "window") / 2, bin = csv_number(book, a, "bin");
        const double amplitude = csv_number(book, a, "amplitude");
        const int start = (int)(csv_number(book, a, "frame") * hop - hop / 2);
        for (int u = MAX(0, -start); u < 2 * hop && start + u < COUNT; u++)
            sum[start + u] += amplitude * sqrt(2 / hop) * sin(G_PI * (u + 0.5) / (2 * hop)) *
                              cos(G_PI / hop * (u + (hop + 1) / 2) * (bin + 0.5));
    }
    g_autofree float *signal = read_samples("-x é.wav", COUNT),
                     *approx = read_samples("a.wav", COUNT);
    double energy = 0, left = 0;
    for (size_t i = 0; i < COUNT; i++) {
        g_assert_cmpfloat_with_epsilon(approx[i], sum[i], 1e-4);
        energy += signal[i] * signal[i];
        left += pow(signal[i] - sum[i], 2);
    }
    g_autoptr(Table) written = csv_read("t.csv", (const char *const[]){"file", NULL}, NULL);
    g_assert_cmpfloat(csv_number(written, 1, "atoms"), ==, table_rows(book));
    g_assert_cmpfloat_with_epsilon(csv_number(written, 1, "reached_db"), 10 * log10(energy / left),
                                   0.01);
    g_assert_cmpfloat(10 * log10(energy / left), >=, 11.99);
    g_autoptr(Table) piped = run_table("decompose - --atoms 7 <r.wav");
    g_assert_cmpfloat(table_number(piped, 0, "atoms"), ==, 7);
    g_assert_cmpuint(table_rows(totals), ==, 0);
    g_assert_false(g_file_test("atomscope.db", G_FILE_TEST_EXISTS));
}

static void test_one_bad_file_stops_nothing(void)
{
    test_write_sound("good.wav", "music", 1, 0.5);
    test_write("bad.wav", "not audio");
    const char *const commands[] = {"decompose", "features --features sar"};
    for (size_t c = 0; c < G_N_ELEMENTS(commands); c++) {
        g_auto(Ran) ran = run_program("%s bad.wav good.wav gone.wav", commands[c]);
        g_assert_cmpint(ran.status, ==, 1);
        assert_contains(ran.out, "good.wav");
        assert_contains(ran.err, "bad.wav");
        assert_contains(ran.err, "gone.wav");
    }
    run_refused(2, "an input", "decompose good.wav --residual ./good.wav");
    run_refused(1, "standard output", "decompose good.wav >/dev/full");
    run_refused(1, "bad.wav", "decompose bad.wav --book never.csv");
    g_assert_false(g_file_test("never.csv", G_FILE_TEST_EXISTS));
}

static void test_same_numbers_anywhere(void)
{
    test_write_corpus("data", 6, 1.6);
    const char *const line =
        "evaluate data --folds 3 --features sar+scc,pooled,codes --classifier svm --snr clean,-5 "
        "--mix speech+music --augment all --copies 1 --max-rows 600 --landmarks 64 --format "
        "csv " SMALL;
    g_auto(Ran) one = run_program("%s -w one.db --threads 1", line);
    g_auto(Ran) four = run_program("%s -w four.db --threads 4", line);
    g_auto(Ran) other = run_program("%s -w other.db --seed 1", line);
    g_assert_cmpint(one.status, ==, 0);
    g_assert_cmpstr(one.out, ==, four.out);
    g_assert_cmpstr(one.out, !=, other.out);
    assert_contains(one.out, "clip_recall_speech+music");
    assert_contains(one.out, ",-5,");
}

static void test_sweeps_and_repeats(void)
{
    test_write_corpus("data", 6, 1.6);
    run_ok("dataset add data data");
    g_autoptr(Table) table = run_table("evaluate data --features sar,mfcc --classifier lda --srr "
                                       "1,05 --span 8192,16384 --repeats 3 "
                                       "--test-share 0.3 --detect music --mix speech+music");
    g_assert_cmpuint(table_rows(table), ==, 8);
    g_assert_cmpstr(table_text(table, 2, "srr_db"), ==, "05");
    g_assert_cmpstr(table_text(table, 1, "span"), ==, "16384");
    g_assert_cmpfloat(table_number(table, 0, "training_rows"), >,
                      table_number(table, 1, "training_rows"));
    g_assert_true(isfinite(table_number(table, 0, "clip_recall_non-music")));
    g_autoptr(Table) alone =
        run_table("evaluate data --features sar --classifier lda --srr 5 --repeats 3 "
                  "--test-share 0.3 --detect music --mix speech+music -w alone.db");
    g_assert_cmpfloat(table_number(alone, 0, "frame_accuracy"), ==,
                      table_number(table, 3, "frame_accuracy"));
    g_autoptr(Table) again = run_table("rerun last");
    g_assert_cmpfloat(table_number(again, 3, "frame_accuracy"), ==,
                      table_number(table, 3, "frame_accuracy"));
}

static void test_refusals(void)
{
    test_write_corpus("small", 3, 0.3);
    run_ok("dataset add small small");
    run_ok("dataset add lone small/music --label music");
    static const char *const CASES[][2] = {
        {"evaluate small", "--folds 3"},
        {"evaluate lone", "only the class 'music'"},
        {"evaluate smal", "'small'"},
        {"evaluate small --folds 3 --features sarr", "'sar'"},
        {"evaluate small --folds 3 --classifier lad", "'lda'"},
        {"evaluate small --folds 3 --features codes --sparsity 20 --atoms 10",
         "the most it can be is 10"},
        {"evaluate small --folds 3 --features codes+mfcc", "cannot be joined"},
        {"evaluate small --folds 3 --mix speech+musik", "'music'"},
        {"evaluate small --folds 3 --snr loud", "--snr"},
        {"evaluate small --folds 3 --repeats 2", "one split"},
        {"evaluate small --fold 3", "'--folds'"},
        {"evaluat small", "'evaluate'"},
        {"dataset ad x y", "'add'"},
        {"decompose", "FILE is missing"},
        {"decompose small --windows 100", "power of two"},
        {"decompose small --threads 0", "--threads"},
        {"results -o results.png", "no figure"},
        {"results -o atomscope.db", "workspace"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++)
        run_refused(2, CASES[c][1], "%s", CASES[c][0]);
    run_refused(2, "no workspace", "evaluate small-typo -w none.db");
    g_assert_false(g_file_test("none.db", G_FILE_TEST_EXISTS));
}

static void test_profile_finds_the_scales(void)
{
    test_write_corpus("data", 6, 1.6);
    g_autoptr(Table) table = run_table("profile data --srr 5,10 --mix speech+music --noise white");
    g_assert_cmpuint(table_rows(table), ==, 8);
    g_assert_cmpstr(table_text(table, 7, "class"), ==, "noise");
    g_assert_cmpfloat_with_epsilon(table_number(table, 7, "atoms_per_second"), 4145, 300);
    g_assert_cmpfloat(table_number(table, 1, "sar_16384"), >,
                      3 * table_number(table, 3, "sar_16384"));
    g_autoptr(Table) files = run_table("decompose data/music --srr 10");
    double atoms = 0;
    for (size_t row = 0; row < 6; row++)
        atoms += table_number(files, row, "atoms");
    g_assert_cmpfloat_with_epsilon(table_number(table, 1, "atoms_per_second"), atoms / 9.6, 0.06);
}

static void test_learn_and_encode(void)
{
    test_write_sound("one.wav", "speech", 1, 2.0625);
    g_autoptr(Table) learned = run_table("learn voice one.wav --atoms 32 --parts 1 --sparsity 5");
    g_assert_cmpfloat(table_number(learned, 0, "frames"), ==, 257);
    run_ok("dictionary export voice voice.npy");
    g_autoptr(Table) coded =
        run_table("encode one.wav --dictionary voice.npy --sparsity 5 --codes c.csv");
    g_assert_cmpfloat_with_epsilon(table_number(coded, 0, "relative_residual"),
                                   table_number(learned, 0, "relative_residual"), 2e-4);
    g_autoptr(Rows) atoms = npy_read("voice.npy", NULL);
    g_autoptr(Table) codes = csv_read("c.csv", (const char *const[]){"atom", NULL}, NULL);
    g_assert_cmpfloat(table_number(coded, 0, "nonzeros"), ==, table_rows(codes));
    g_autofree float *left = read_samples("one.wav", 33000);
    double energies[2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < 257 * 128; i++)
            energies[pass] += left[i] * left[i];
        for (size_t c = 0; pass == 0 && c < table_rows(codes); c++)
            for (size_t i = 0; i < 128; i++)
                left[128 * (size_t)csv_number(codes, c, "frame") + i] -=
                    (float)csv_number(codes, c, "coefficient") *
                    rows_values(atoms, (size_t)csv_number(codes, c, "atom"))[i];
    }
    g_assert_cmpfloat_with_epsilon(table_number(coded, 0, "relative_residual"),
                                   sqrt(energies[1] / energies[0]), 2e-4);
    run_refused(2, "the most it can be is 32", "encode one.wav --dictionary voice --sparsity 33");
    run_refused(1, "--force", "learn voice one.wav --atoms 16 --parts 1");
}

static void test_features_out_and_in(void)
{
    test_write_corpus("data", 6, 1.6);
    run_ok("dataset add data data");
    run_ok("features data --features sar+mfcc -o x.npy");
    g_autoptr(Rows) rows = npy_read("x.npy", NULL);
    g_autofree char *index = read_text("x.index.csv");
    g_assert_cmpint(rows->columns, ==, 20);
    g_assert_true(g_str_has_prefix(index, "file,time,label,group\nmusic/0.wav,"));
    run_ok("features data --import x.npy --as mine");
    g_autoptr(Table) table =
        run_table("evaluate data --folds 3 --features sar+mfcc,mine,sar+mfcc+scc,mine+scc "
                  "--classifier lda --shrinkage 0.99");
    for (size_t row = 0; row < 4; row += 2)
        for (size_t column = 4; column < table_columns(table); column++)
            g_assert_cmpstr(table_cell(table, row, column).text, ==,
                            table_cell(table, row + 1, column).text);
    run_refused(2, "imported", "evaluate data --features mine --snr 0");
    run_refused(2, "imported", "evaluate data --features mine --excerpts 1:1");
    test_write("short.csv", "file,time\nmusic/0.wav,0\n");
    run_refused(1, "its index", "features data --import x.npy --as other --index short.csv");
}

/* The loud part comes last, in another batch than the faint one, whose rows it rules out. */
static void test_features_stream_as_they_are_cached(void)
{
    enum { FAINT = 1200000, COUNT = FAINT + 100000 };
    g_autofree float *samples = test_sound("noise", 1, COUNT);
    for (size_t i = 0; i < FAINT; i++)
        samples[i] *= 0.005F;
    test_write_wav("swell.wav", samples, COUNT, 16000);
    const char *const line = "features swell.wav --features mfcc --context 1 --span 2048";
    g_auto(Ran) streamed = run_program("%s --format csv", line);
    run_ok("%s -w swell.db -o swell.csv", line);
    g_autofree char *cached = read_text("swell.csv");
    g_assert_cmpstr(streamed.out, ==, cached);
    g_autoptr(Table) rows = csv_read("swell.csv", (const char *const[]){"time", NULL}, NULL);
    g_assert_cmpfloat_with_epsilon(csv_number(rows, 0, "time"), FAINT / 16000.0, 2048 / 16000.0);
}

static void test_odd_labels_stay_text(void)
{
    test_write_corpus("data", 6, 1.6);
    g_autoptr(GString) manifest = g_string_new("file,label\n");
    const char *const labels[] = {"=1+1", "a|b", "50%_x", "'; DROP"};
    for (int i = 0; i < 12; i++)
        g_string_append_printf(manifest, "data/%s/%d.wav,%s\n", i < 6 ? "music" : "speech", i % 6,
                               labels[i / 3]);
    test_write("odd.csv", manifest->str);
    run_ok("-w odd.db evaluate odd.csv --folds 3 --features sar --classifier lda --detect \"'; "
           "DROP\"");
    run_ok("-w odd.db evaluate odd.csv --folds 3 --features sar --classifier lda -o odd.tex");
    g_autofree char *latex = read_text("odd.tex");
    assert_contains(latex, "50\\%\\_x");
    g_auto(Ran) confusion = run_program("-w odd.db show last --part confusion --format csv");
    assert_contains(confusion.out, ",'=1+1,");
    assert_lacks(confusion.out, ",=1+1");
    run_ok("-w odd.db history -o again.session");
    g_assert_cmpint(g_chdir("data"), ==, 0);
    run_ok("-w ../replay.db run ../again.session");
    g_assert_cmpint(g_chdir(".."), ==, 0);
    g_autoptr(Table) replayed = run_table("-w replay.db show 1");
    g_assert_true(isfinite(table_number(replayed, 0, "clip_recall_'; DROP")));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/experiments/decompose", test_decompose_outputs_agree);
    g_test_add_func("/experiments/bad-file", test_one_bad_file_stops_nothing);
    g_test_add_func("/experiments/same-numbers", test_same_numbers_anywhere);
    g_test_add_func("/experiments/sweeps", test_sweeps_and_repeats);
    g_test_add_func("/experiments/refusals", test_refusals);
    g_test_add_func("/experiments/profile", test_profile_finds_the_scales);
    g_test_add_func("/experiments/learn-and-encode", test_learn_and_encode);
    g_test_add_func("/experiments/features-out-and-in", test_features_out_and_in);
    g_test_add_func("/experiments/features-stream", test_features_stream_as_they_are_cached);
    g_test_add_func("/experiments/odd-labels", test_odd_labels_stay_text);
    return test_run();
}
