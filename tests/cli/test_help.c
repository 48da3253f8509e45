/* What is made from the command table: help, the manual page and the completion. */
#include "tests/support/program.h"
#include "ui/command/invocation.h"
#include "ui/report/text.h"

static void test_every_command_has_help(void)
{
    g_auto(Ran) manual = run_program("help --manual"), overview = run_program("--help");
    for (size_t i = 0; command_at(i); i++) {
        const Command *command = command_at(i);
        g_autofree char *help = command_help(command, 80), *usage = command_usage(command);
        assert_contains(help, usage);
        assert_contains(overview.out, command->name);
        g_autofree char *heading = g_strconcat(".SS \\&", command->name, NULL);
        assert_contains(manual.out, heading);
        g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
        g_assert_nonnull(examples[0]);
        for (char **example = examples; *example; example++) {
            g_autoptr(GError) error = NULL;
            g_autoptr(Invocation) parsed = invocation_parse_line(*example, NULL, &error);
            g_assert_no_error(error);
            g_assert_true(parsed->command == command);
            g_autofree char *line = invocation_line(parsed);
            g_autoptr(Invocation) again = invocation_parse_line(line, NULL, NULL);
            g_autofree char *same = invocation_line(again);
            g_assert_cmpstr(line, ==, same);
        }
    }
    g_auto(Ran) asked = run_program("dataset add --help"), named = run_program("help dataset add");
    g_assert_cmpint(asked.status, ==, 0);
    assert_contains(asked.out, "--group-by");
    g_assert_cmpstr(asked.out, ==, named.out);
}

static void test_options_go_anywhere(void)
{
    const char *const lines[] = {
        "-w a.db --seed 3 dataset show x", "dataset -w a.db show --seed=3 x",
        "dataset show x --workspace a.db --seed 3", "--clips -w a.db dataset --seed 3 show x"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(Invocation) parsed = invocation_parse_line(lines[i], NULL, NULL);
        g_assert_cmpstr(parsed->command->name, ==, "dataset show");
        g_assert_cmpstr(parsed->workspace, ==, "a.db");
        g_assert_cmpuint(parsed->seed, ==, 3);
        g_assert_cmpuint(parsed->operands->len, ==, 1);
    }
}

static char *completed(const char *words)
{
    g_autofree char *script = g_strdup_printf(". ./completion; COMP_WORDS=(\"$0\" %s); "
                                              "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _atomscope; "
                                              "echo \"${COMPREPLY[*]}\"",
                                              words);
    const char *const command[] = {"bash", "-c", script, test_program(), NULL};
    char *out = NULL;
    g_assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                               NULL, NULL, NULL));
    return g_strchomp(out);
}

static void test_completion(void)
{
    run_ok("help --completion -o completion");
    test_write_corpus("corpus", 1, 0.1);
    run_ok("-w names.db dataset add radio corpus");
    static const char *const CASES[][2] = {
        {"ev", "evaluate"},
        {"dataset re", "relabel remove rescan"},
        {"evaluate x --cla", "--classifier"},
        {"evaluate x --classifier l", "lda linear"},
        {"evaluate x --features mfcc-st", "mfcc-stats"},
        {"decompose --format j", "json"},
        {"-w names.db evaluate ra", "radio"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autofree char *offered = completed(CASES[c][0]);
        g_assert_cmpstr(offered, ==, CASES[c][1]);
    }
}

static void test_demo_without_recordings(void)
{
    g_setenv("ATOMSCOPE_DEMO_AUDIO", "nowhere", true);
    run_refused(1, "apt install fillets-ng-data", "demo -w demo.db");
    run_refused(1, "dataset add", "demo -w demo.db");
    g_unsetenv("ATOMSCOPE_DEMO_AUDIO");
    run_refused(2, "needs a terminal", "</dev/null");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/help/every-command", test_every_command_has_help);
    g_test_add_func("/help/options-anywhere", test_options_go_anywhere);
    g_test_add_func("/help/completion", test_completion);
    g_test_add_func("/help/demo-without-recordings", test_demo_without_recordings);
    return test_run();
}
