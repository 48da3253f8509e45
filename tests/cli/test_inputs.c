/* What users bring, through the real commands and their default settings. The decoders and readers
 * have their own tests; these check that each command passes the outcome on. */
#include "tests/audio/fixtures.h"
#include "tests/support/program.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 3 * RATE / 2 };

static void write_batch(void)
{
    test_write_sound("batch/good.wav", "speech", 1, 0.5);
    test_write_sound("batch/tenth.wav", "music", 2, 0.1);
    test_write("batch/empty.wav", "");
    test_write("batch/README.txt", "not audio");
    save("batch/zeros.wav", zeros(RATE / 2), WAV_16, RATE, 1);
    test_write_sound("batch/cut.wav", "music", 3, 1);
    g_assert_cmpint(truncate("batch/cut.wav", 30000), ==, 0);
    const struct {
        const char *path;
        float value;
    } wild[] = {
        {"batch/nan.wav", NAN}, {"batch/infinite.wav", INFINITY}, {"batch/huge.wav", 1e30F}};
    for (size_t i = 0; i < G_N_ELEMENTS(wild); i++) {
        GArray *frames = hiss(RATE / 2, 1);
        FLOATS(frames)[5000] = wild[i].value;
        save(wild[i].path, frames, WAV_FLOAT, RATE, 1);
    }
}

static void test_batch_goes_on(void)
{
    write_batch();
    static const char *const COMMANDS[][2] = {
        {"dataset add batch batch --label any", "any,3,"},
        {"learn shapes ./batch --atoms 16 --parts 1 --iterations 1", "all,1,16,"},
        {"encode ./batch --dictionary shapes", "good.wav"},
        {"decompose ./batch", "good.wav"},
        {"features ./batch", "good.wav"},
        {"classify ./batch", "zeros.wav,silence"},
        {"segment ./batch", "good.wav"},
    };
    static const char *const SAID[] = {"empty.wav: is empty", "nan.wav: holds",
                                       "infinite.wav: holds", "huge.wav: holds",
                                       "cut.wav: is cut short"};
    for (size_t c = 0; c < G_N_ELEMENTS(COMMANDS); c++) {
        g_auto(Ran) ran =
            run_program("-w batch%zu.db %s --format csv", c == 2 ? 1 : c, COMMANDS[c][0]);
        g_assert_cmpint(ran.status, ==, 1);
        assert_contains(ran.out, COMMANDS[c][1]);
        assert_lacks(ran.out, "nan");
        assert_lacks(ran.out, "inf");
        for (size_t i = 0; i < G_N_ELEMENTS(SAID); i++)
            assert_contains(ran.err, SAID[i]);
    }
}

static void test_odd_names(void)
{
    static const char *const NAMES[][2] = {
        {"été 뉴스 [1].wav", "[1].wav"},
        {"-x.wav", "-x.wav"},
        {"A.WAV", "A.WAV"},
        {"caf\xe9.wav", "caf\\xe9.wav"},
        {"a,b.wav", "a,b.wav"},
        {"q\"x.wav", "q\"x.wav"},
        {"a\nb.wav", "a\\nb.wav"},
        {"\033[2J.wav", "\\x1b[2J.wav"},
        {"one/x.wav", "one/x.wav"},
        {"two/x.wav", "two/x.wav"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = g_build_filename("odd", NAMES[i][0], NULL);
        test_write_sound(path, "music", i, 0.1);
    }
    test_write("odd/cover.jpg", "");
    g_autoptr(Table) rows = run_table("decompose odd");
    g_assert_cmpuint(table_rows(rows), ==, G_N_ELEMENTS(NAMES));
    g_auto(Ran) shown = run_program("decompose odd");
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        assert_contains(shown.out, NAMES[i][1]);
    assert_lacks(shown.out, "\033");
    assert_contains(shown.err, "passed over 1 file that is not audio");
    run_refused(1, "gone\\x1b[2J.wav", "decompose 'gone\033[2J.wav'");
}

/* The left channel is speech where the class says so, and the right is one noise throughout. */
static void write_stereo_corpus(void)
{
    g_autofree float *right = test_sound("noise", 0, COUNT);
    for (uint64_t clip = 0; clip < 6; clip++) {
        const char *kind = clip % 2 ? "speech" : "music";
        g_autofree float *left = test_sound(kind, clip, COUNT);
        GArray *frames = zeros((size_t)2 * COUNT);
        for (size_t i = 0; i < frames->len; i++)
            FLOATS(frames)[i] = i % 2 ? right[i / 2] + 1e-3F * (float)clip : left[i / 2];
        g_autofree char *folder = g_build_filename("stereo", kind, NULL);
        g_autofree char *path = g_strdup_printf("%s/%d.wav", folder, (int)clip);
        g_mkdir_with_parents(folder, 0777);
        save(path, frames, WAV_FLOAT, RATE, 2);
    }
}

static double speech_atoms_per_second(const char *line)
{
    g_autoptr(Table) profile = run_table("%s --srr 5", line);
    return table_number(profile, 1, "atoms_per_second");
}

static void test_channel_of_a_dataset(void)
{
    write_stereo_corpus();
    run_ok("dataset add both stereo");
    run_ok("--channel 1 dataset add left stereo");
    const double averaged = speech_atoms_per_second("profile both");
    const double left = speech_atoms_per_second("profile left");
    g_assert_cmpfloat(speech_atoms_per_second("profile both --channel 1"), ==, left);
    g_assert_cmpfloat(speech_atoms_per_second("--channel 2 profile left"), >, 3 * left);
    g_assert_cmpfloat(speech_atoms_per_second("profile both"), ==, averaged);

    g_auto(Ran) ran = run_program("evaluate both --channel 1 --features sar --folds 3");
    g_assert_cmpint(ran.status, ==, 0);
    g_assert_cmpstr(ran.err, ==, "");
    run_refused(1, "has no channel 3", "evaluate both --channel 3");
    run_refused(1, "has no audio track 2", "features both --track 2");
}

static void test_outputs_that_fail(void)
{
    test_write_sound("a.wav", "speech", 1, 0.3);
    static const char *const FULL[] = {">", "-o", "--book", "--approx", "--residual"};
    for (size_t i = 0; i < G_N_ELEMENTS(FULL); i++)
        run_refused(1, "No space left", "decompose a.wav %s /dev/full", FULL[i]);
    run_refused(2, "that is an input", "decompose a.wav --approx ./a.wav");
    run_refused(2, "-o a.xlsx: tables are written as", "decompose a.wav -o a.xlsx");
    g_assert_false(g_file_test("a.xlsx", G_FILE_TEST_EXISTS));
}

static void test_defaults_and_idle_options(void)
{
    test_write_corpus("few", 2, 0.3);
    g_auto(Ran) nested = run_program("profile ./few --srr 1"),
                again = run_program("profile ./few --srr 1");
    g_assert_cmpstr(again.out, ==, nested.out);
    g_assert_cmpstr(again.err, ==, "");

    g_autoptr(Table) rows = run_table(
        "evaluate ./few --folds 2 --features codes,sar --atoms 16 --parts 1 --iterations 1");
    g_assert_cmpstr(table_text(rows, 0, "classifier"), ==, "linear");
    g_assert_cmpstr(table_text(rows, 1, "classifier"), ==, "svm");

    g_auto(Ran) idle = run_program("evaluate ./few --folds 2 --features sar --noise pink "
                                   "--copies 3 --mix-db 0:3 --excerpts 0.2:0.1");
    assert_contains(idle.err, "--noise adds nothing");
    assert_contains(idle.err, "--copies does nothing");
    assert_contains(idle.err, "--mix-db does nothing");
    assert_contains(idle.out, "excerpts of 0.1 to 0.2 s");
    run_refused(2, "'noise'; there are: music, speech", "evaluate ./few --folds 2 --detect noise");
    run_refused(2, "workspace needs one of: check", "workspace");
    run_refused(1, "no such workspace", "-w none.db workspace prune");
}

static void test_forms_of_a_script(void)
{
    test_write_corpus("few", 2, 0.3);
    test_write("piped", "dataset add few few\n");
    g_auto(Ran) nothing = run_program("-w script.db results");
    assert_contains(nothing.err, "there is no workspace at script.db yet");
    run_ok("-w script.db run - <piped");
    run_refused(2, "'snr_db'", "-w script.db evaluate few --folds 2 --cols snr");
    run_refused(2, "--import", "-w script.db features few --as mine");
    g_autoptr(Table) results = run_table("-w script.db results");
    g_assert_cmpuint(table_rows(results), ==, 0);
    g_autoptr(Table) history = run_table("-w script.db history");
    g_assert_cmpstr(table_text(history, 0, "command"), ==, "dataset add few few");
}

static void test_decimal_comma_locale(void)
{
    test_write("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                            "grouping -1\nEND LC_NUMERIC\n");
    test_write("comma.map", "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
    g_autofree char *here = g_get_current_dir(), *said = NULL, *half = NULL;
    g_spawn_command_line_sync("localedef -c -i ./comma.def -f ./comma.map ./comma", NULL, &said,
                              NULL, NULL);
    g_setenv("LOCPATH", here, true);
    g_unsetenv("LC_ALL");
    g_setenv("LC_CTYPE", "C", true);
    g_setenv("LANG", "C", true);
    g_setenv("LC_NUMERIC", "comma", true);
    g_spawn_command_line_sync("printf %.1f 2", &half, NULL, NULL, NULL);
    if (g_strcmp0(half, "2,0") != 0) {
        g_test_skip("localedef made no locale");
        return;
    }
    test_write_sound("a.wav", "speech", 1, 1.5);
    g_auto(Ran) labels = run_program("segment a.wav --labels lab --smoothing 2.5");
    assert_contains(labels.out, "1.500000");
    g_auto(Ran) totals = run_program("decompose a.wav --srr 2.5 --format csv");
    assert_contains(totals.out, "a.wav,2.5,1.500,");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/inputs/batch", test_batch_goes_on);
    g_test_add_func("/inputs/odd-names", test_odd_names);
    g_test_add_func("/inputs/channel-of-a-dataset", test_channel_of_a_dataset);
    g_test_add_func("/inputs/outputs", test_outputs_that_fail);
    g_test_add_func("/inputs/defaults", test_defaults_and_idle_options);
    g_test_add_func("/inputs/script", test_forms_of_a_script);
    g_test_add_func("/inputs/locale",
                    test_decimal_comma_locale); /* last: it sets the environment */
    return test_run();
}
