/* The language of session files, and each session that is shipped. */
#include "src/base/random.h"
#include "tests/support/program.h"
#include "ui/command/invocation.h"
#include "ui/command/session.h"

#include <string.h>

static char *parsed(const char *text, const char *assignment)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) lines =
        session_parse(text, (const char *const[]){assignment, NULL}, "s", &error);
    GString *out = g_string_new(error ? error->message : "");
    for (size_t i = 0; lines && i < lines->len; i++) {
        g_autofree char *words = g_strjoinv("|", g_array_index(lines, SessionLine, i).words);
        g_string_append_printf(out, "%d:%s\n", g_array_index(lines, SessionLine, i).number, words);
    }
    return g_string_free(out, false);
}

static void test_language(void)
{
    static const char *const CASES[][3] = {
        {"# note\n\natomscope a b # why\nc#d", NULL, "3:a|b\n4:c#d\n"},
        {"x=1\na $x ${x}0 \"<$x>\" '$x' \\$x", NULL, "2:a|1|10|<1>|$x|$x\n"},
        {"x=1\na $x \"$x\"", "x=b c'; `d` $(e) \"", "2:a|b c'; `d` $(e) \"|b c'; `d` $(e) \"\n"},
        {"a \\\n  b\nc 'd\ne'\nf", NULL, "1:a|b\n3:c|d\ne\n5:f\n"},
        {"x=\na $x b", NULL, "2:a|b\n"},
        {"a\nb $y", NULL, "s:2: $y has no value; give it one with y=VALUE"},
        {"a 'b", NULL, "s:1: a quote is not closed, or the line ends in a backslash"},
        {"corpus=a", "corpos=b", "s: unknown variable 'corpos'; did you mean 'corpus'?"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autofree char *got = parsed(CASES[c][0], CASES[c][1]);
        g_assert_cmpstr(got, ==, CASES[c][2]);
    }
}

static void test_any_word_reads_back(void)
{
    static const char ALPHABET[] = "ab'\"\\$#{}~= \n\t-/\xe9*`";
    Random random = random_new(0, "words");
    for (int round = 0; round < 3000; round++) {
        char word[8] = {0};
        for (size_t i = random_below(&random, sizeof word); i-- > 0;)
            word[i] = ALPHABET[random_below(&random, sizeof ALPHABET - 1)];
        g_autofree char *quoted = word_quote(word),
                        *line = g_strconcat("go ", quoted, " end", NULL);
        g_autofree char *got = parsed(line, NULL),
                        *expected = g_strdup_printf("1:go|%s|end\n", word);
        g_assert_cmpstr(got, ==, expected);
        g_free(parsed(word, NULL)); /* and unquoted, it must not crash */
    }
}

static void test_limits(void)
{
    test_write("loop.session", "run loop.session\n");
    run_refused(1, "nested more than", "run loop.session");
    g_autoptr(GString) doubling = g_string_new("x=0123456789\n");
    for (int i = 0; i < 60; i++)
        g_string_append(doubling, "x=$x$x\n");
    test_write("bomb.session", doubling->str);
    run_refused(2, "limit", "run bomb.session");
    test_write("late.session", "help -o early.txt\nevaluate\n");
    run_refused(2, "late.session:2: DATASET is missing", "run late.session");
    g_assert_false(g_file_test("early.txt", G_FILE_TEST_EXISTS));
}

static void test_paper(const void *data)
{
    const char *const *session = data;
    if (!g_file_test("corpus", G_FILE_TEST_EXISTS))
        test_write_corpus("corpus", 4, 1.1);
    g_autofree char *name = g_strdup_printf("sessions/%s.session", session[0]);
    g_autofree char *path = test_source_path(name);
    g_auto(Ran) ran = run_program("run '%s' %s", path, session[1]);
    g_assert_cmpstr(ran.status ? ran.err : "", ==, "");
    assert_contains(ran.out, session[2]);
    if (strstr(session[0], "figure")) {
        run_ok("run '%s' %s -o figure.svg", path, session[1]);
        g_autofree char *image = NULL;
        g_assert_true(g_file_get_contents("figure.svg", &image, NULL, NULL));
        assert_contains(image, session[3]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/sessions/language", test_language);
    g_test_add_func("/sessions/any-word", test_any_word_reads_back);
    g_test_add_func("/sessions/limits", test_limits);
    static const char *const PAPERS[][4] = {
        {"ksvd-table1", "corpus=corpus folds=2 atoms=16", "noise"},
        {"ksvd-table1-leak", "corpus=corpus folds=2 atoms=16", "TEST LABELS"},
        {"mdct-figure1", "file=corpus/music/0.wav", "reached_db", "Frequency"},
        {"mdct-figure2", "corpus=corpus", "sar_16384", "speech+music"},
        {"mdct-figure3", "corpus=corpus repeats=2", "dmfcc", "sar+scc"},
        {"mdct-table1", "corpus=corpus", "noise"},
        {"mdct-table2", "corpus=corpus repeats=2", "precision"},
        {"mdct-table3", "corpus=corpus folds=2", "precision"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PAPERS); i++) {
        g_autofree char *name = g_strconcat("/sessions/", PAPERS[i][0], NULL);
        g_test_add_data_func(name, PAPERS[i], test_paper);
    }
    return test_run();
}
