/* The stated limits and the most extreme settings, under caps on memory, time and file size: each
 * ends in a right result or a clear refusal. */
#include "tests/audio/fixtures.h"
#include "tests/support/program.h"

#include <sys/wait.h>

enum { MEBIBYTE_IN_KB = 1024, CPU_SECONDS = 60 };

/* `cap` is a shell command that goes first. */
static Ran run_capped(const char *cap, const char *words)
{
    g_autofree char *line =
        g_strdup_printf("ulimit -t %d; %s; exec \"$0\" -w capped.db %s", CPU_SECONDS, cap, words);
    const char *const command[] = {"/bin/sh", "-c", line, test_program(), NULL};
    Ran ran = {0};
    g_assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &ran.out,
                               &ran.err, &ran.status, NULL));
    if (!WIFEXITED(ran.status))
        g_error("%s: signal %d\n%s", line, WTERMSIG(ran.status), ran.err);
    ran.status = WEXITSTATUS(ran.status);
    return ran;
}

static void assert_within(int mebibytes, const char *words, int status, const char *part)
{
    g_autofree char *cap = test_is_sanitized()
                               ? g_strdup(":")
                               : g_strdup_printf("ulimit -v %d", mebibytes * MEBIBYTE_IN_KB);
    g_auto(Ran) ran = run_capped(cap, words);
    assert_contains(ran.status ? ran.err : ran.out, part);
    g_assert_cmpint(ran.status, ==, status);
}

static void write_classes(const char *path, int classes)
{
    g_autoptr(GString) text = g_string_new("file,label,start,end\n");
    for (int c = 0; c < classes; c++)
        g_string_append_printf(text, "few/music/0.wav,c%d,%de-4,0.3\n", c, c);
    test_write(path, text->str);
}

static void test_refusals(void)
{
    test_write_corpus("few", 2, 0.3);
    save("wide.wav", zeros(650), WAV_16, RATE, 65);
    save("fast.wav", zeros(100), WAV_16, 1000000, 1);
    g_autofree char *line = g_strnfill(70000, 'a');
    test_write("long.csv", line);
    test_write("self", "run self\n");
    write_classes("classes.csv", 1001);
    assert_within(1000, "decompose wide.wav", 1, "wide.wav: has 65 channels; the limit is 64");
    assert_within(1000, "decompose fast.wav", 1, "1000 to 768000 Hz");
    assert_within(1000, "dataset add x long.csv", 1, "line 1: longer than the limit");
    assert_within(1000, "run self", 1, "atomscope: self:1: session files are nested more than");
    assert_within(1000, "train m classes.csv", 2, "has 1001 classes; a classifier takes 1000");
    assert_within(1000, "learn d few --atoms 8192 --parts 64", 2, "limit of 200000 atoms");
    assert_within(1000, "evaluate few --folds 2 --features codes --frame 8192 --atoms 8192", 2,
                  "lower --atoms, --parts or --frame");
}

static void test_extreme_settings(void)
{
    test_write_corpus("few", 2, 0.3);
    static const char *const SETTINGS[] = {"--threads 1024", "--span 1048576", "--rate 192000",
                                           "--rate 2000 --span 1024", "--context 64"};
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        g_autofree char *words = g_strconcat("evaluate few --folds 2 ", SETTINGS[i], NULL);
        assert_within(1100, words, 0, "clip_accuracy");
    }
}

/* The first cap leaves no room for OpenBLAS, the second none for its buffer, on which it would
 * spin, and the third none for the atoms. */
static void test_memory_runs_out(void)
{
    if (test_is_sanitized()) {
        g_test_skip("needs a cap on the address space");
        return;
    }
    test_write_corpus("few", 2, 1.1);
    assert_within(100, "evaluate few --folds 2 --features sar", 1, "out of memory");
    assert_within(180, "evaluate few --folds 2 --features sar", 1, "out of memory");
    assert_within(300, "learn d few --frame 8192 --atoms 4096 --parts 1", 1, "out of memory");
    run_ok("-w capped.db evaluate few --folds 2 --features sar");
}

static void test_file_size(void)
{
    test_write_corpus("few", 2, 0.3);
    g_auto(Ran) ran = run_capped("ulimit -f 8", "decompose few/music/0.wav --approx big.wav");
    g_assert_cmpint(ran.status, ==, 1);
    assert_contains(ran.err, "big.wav: File too large");
    g_assert_false(g_file_test("big.wav", G_FILE_TEST_EXISTS));
    g_auto(Ran) stored = run_capped("ulimit -f 8", "-w small.db dataset add few few");
    g_assert_cmpint(stored.status, ==, 1);
    assert_contains(stored.err, "small.db: File too large");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/limits/refusals", test_refusals);
    g_test_add_func("/limits/extreme-settings", test_extreme_settings);
    g_test_add_func("/limits/memory", test_memory_runs_out);
    g_test_add_func("/limits/file-size", test_file_size);
    return test_run();
}
