/* The Dictionaries view, and OMP codes. */
#include "tests/screen/scene.h"

#define SMALL "--frame 32 --atoms 12 --parts 1 --sparsity 4 --max-frames 400"

static const struct Setup {
    int width, height;
    const char *line;
} SETUPS[] = {{60, 15, "atomscope"}, {80, 24, "LC_ALL=C atomscope"}, {200, 60, "atomscope"}};

static void prepare(void)
{
    if (g_file_test("atomscope.db", G_FILE_TEST_EXISTS))
        return;
    test_write_corpus("set", 2, 0.5);
    run_ok("dataset add set set");
    run_ok("learn voices set --iterations 3 " SMALL);
}

static Terminal *open_workbench(const struct Setup *setup)
{
    prepare();
    Terminal *terminal = terminal_new(setup->width, setup->height);
    terminal_run(terminal, setup->line);
    terminal_wait(terminal, "Classes of set");
    return terminal;
}

static void test_walk(const void *data)
{
    g_autoptr(Terminal) terminal = open_workbench(data);
    terminal_keys(terminal, "4");
    terminal_wait_match(terminal, "voices +24 +32 ");
    terminal_press(terminal, "Enter", "Waveforms, by number");
    terminal_wait(terminal, "from 4 clips");
    terminal_press(terminal, "G", "atom 23 of speech");
    terminal_press(terminal, "h", "atom 22 of speech");
    terminal_press(terminal, "w s s", "Spectra, by frequency");
    terminal_press(terminal, "s", "by class preference");
    terminal_wait_match(terminal, "#\\d+ speech \\d+%");
    terminal_keys(terminal, "Tab");
    terminal_wait_match(terminal, "atom +class +Hz +use %");
    terminal_press(terminal, "Tab", "Learning curve");
    terminal_wait_match(terminal, "[●o] music +[×x] speech");
    terminal_wait_match(terminal, "Coherence [01]\\.\\d{3}");

    terminal_keys(terminal, "Tab Enter");
    terminal_wait_match(terminal, "clip +class +use %.*\\n.*speech/\\d.wav +speech");
    terminal_press(terminal, "Enter", "atom 4 of 4");
    terminal_wait_match(terminal, "signal.*\\n(.*\\n)*.*residual");
    terminal_press(terminal, ",", "atom 3 of 4");
    terminal_press(terminal, "<", "SRR 0.00 dB  atom 0 of 4");
    terminal_press(terminal, "J 0 . 1 s Enter", "frame at 0.100 s");
    terminal_press(terminal, "]", "frame at 0.102 s");
    terminal_press(terminal, "J 9 s Enter", "ends before");
    terminal_quit(terminal);
}

/* The code on screen is the one that `encode` writes. */
static void test_code(void)
{
    g_autoptr(Terminal) terminal = open_workbench(&SETUPS[2]);
    g_autoptr(Table) codes =
        run_table("encode set/music/0.wav --dictionary voices --sparsity 4 --codes -");
    terminal_command(terminal, "dictionary show voices");
    terminal_wait(terminal, "from 4 clips");
    terminal_press(terminal, "s Enter", "used by");
    terminal_press(terminal, "/ c / 0 Enter Enter", "atom 4 of 4");
    terminal_press(terminal, "J 0 . 0 4 1 s Enter", "frame at 0.040 s");
    int found = 0;
    for (size_t row = 0; row < table_rows(codes); row++)
        if (table_number(codes, row, "frame") == 20) {
            g_autofree char *line =
                g_strdup_printf(" %d +%.0f +\\w+ +%.4f ", ++found, table_number(codes, row, "atom"),
                                table_number(codes, row, "coefficient"));
            terminal_wait_match(terminal, line);
        }
    g_assert_cmpint(found, ==, 4);
    terminal_quit(terminal);
}

static void test_live_curve(void)
{
    g_autoptr(Terminal) terminal = open_workbench(&SETUPS[1]);
    terminal_command(
        terminal,
        "learn slow set --iterations 10000 --atoms 900 --frame 16 --sparsity 14 --parts 1");
    terminal_wait(terminal, "running");
    terminal_press(terminal, "4", "Learning now");
    terminal_wait(terminal, "relative residual");
    terminal_wait_match(terminal, "o (music|speech)");
    terminal_press(terminal, "Q", "still running");
    terminal_keys(terminal, "y");
    terminal_wait_exit(terminal, 0);
}

static void test_leak(void)
{
    prepare();
    run_ok("evaluate set --folds 2 --features codes --classifier linear --own-dictionary "
           "--iterations 2 " SMALL);
    g_autoptr(Terminal) terminal = open_workbench(&SETUPS[1]);
    terminal_command(terminal, "show 1");
    terminal_wait(terminal, "codes linear");
    terminal_press(terminal, "Enter", "said to be");
    terminal_press(terminal, "Enter", ".wav");
    assert_contains(terminal_press(terminal, "Enter", "Codes from"), "Uses the test labels");
    assert_contains(terminal_press(terminal, "Enter", "frame at 0.0"), "Uses the test labels");
    terminal_quit(terminal);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(SETUPS); i++) {
        g_autofree char *name = g_strdup_printf("/dictionaries/walk/%d", SETUPS[i].width);
        g_test_add_data_func(name, &SETUPS[i], test_walk);
    }
    g_test_add_func("/dictionaries/code", test_code);
    g_test_add_func("/dictionaries/live-curve", test_live_curve);
    g_test_add_func("/dictionaries/leak", test_leak);
    return test_run();
}
