/* Each view, in each kind of terminal. */
#include "tests/screen/scene.h"

#include <string.h>

typedef struct {
    int width, height;
    const char *line;
    const char *wide_name; /* as it should show */
} Setup;

static const Setup SETUPS[] = {
    {60, 15, "atomscope", WIDE_NAME},
    {80, 24, "NO_COLOR=1 atomscope", WIDE_NAME},
    {200, 60, "atomscope", WIDE_NAME},
    {80, 24, "LC_ALL=C TERM=screen atomscope", "\\uc2a4.wav"},
};

/* The tabs are on the first line and the keys on the last, so nothing has wrapped or scrolled. */
static void check_frame(Terminal *terminal, const Setup *setup, const char *tab)
{
    g_autofree char *pattern =
        g_strdup_printf("\\A.*\\[%s\\].*\\n(.*\\n){%d}.*\\? help\\n\\z", tab, setup->height - 2);
    const char *screen = terminal_wait_match(terminal, pattern);
    if (strstr(setup->line, "LC_ALL=C"))
        g_assert_true(g_str_is_ascii(screen));
    const char *styled = terminal_styled(terminal);
    const bool any = g_regex_match_simple("\033\\[([0-9]+;)*[34][0-8][;m]", styled, 0, 0);
    if (strstr(setup->line, "TERM=screen"))
        assert_lacks(styled, "8;5;");
    else
        g_assert_cmpint(any, ==, !strstr(setup->line, "NO_COLOR"));
}

static void walk_datasets(Terminal *terminal, const Setup *setup)
{
    terminal_wait_match(terminal, "set +2 +9 +9 +13.5 s");
    terminal_wait_match(terminal, "speech +5 +5 +7.5 s");
    check_frame(terminal, setup, "1 Datasets");
    terminal_press(terminal, "Enter", "music/0.wav");
    terminal_press(terminal, "G", setup->wide_name);
    check_frame(terminal, setup, "1 Datasets");
    terminal_press(terminal, "n", "evaluate");
    terminal_press(terminal, "Enter", "$ atomscope evaluate set");
    check_frame(terminal, setup, "1 Datasets");
    terminal_press(terminal, "1 a", "set/");
    terminal_press(terminal, "/ s e t Enter", "9 clips in 2 classes");
    check_frame(terminal, setup, "1 Datasets");
}

static void walk_results(Terminal *terminal, const Setup *setup)
{
    g_autoptr(Table) scores = run_table("show 1");
    g_autofree char *grid = g_strdup_printf(
        "sar\\+scc lda +%.1f +%.1f +%.1f", table_number(scores, 0, "clip_accuracy"),
        table_number(scores, 1, "clip_accuracy"), table_number(scores, 2, "clip_accuracy"));
    terminal_press(terminal, "3", "--srr 3,6");
    check_frame(terminal, setup, "3 Results");
    terminal_press(terminal, "Enter", "sar lda srr 6");
    terminal_press(terminal, "Tab", "Error against depth");
    terminal_press(terminal, "q j Enter", "Clip accuracy, %");
    terminal_wait_match(terminal, "clean +0 +noise");
    terminal_wait_match(terminal, grid);
    check_frame(terminal, setup, "3 Results");
    terminal_press(terminal, "Tab", "Accuracy in noise");
    terminal_press(terminal, "Tab", "SAR centroids");
    terminal_press(terminal, "v", "first axis");
    check_frame(terminal, setup, "3 Results");

    terminal_press(terminal, "q Enter", "said to be");
    terminal_press(terminal, "j l h j l h", "speech clip");
    terminal_wait_match(terminal, "\\d speech clips? said to be music");
    check_frame(terminal, setup, "3 Results");
    terminal_press(terminal, "Enter", "speech as music");
    terminal_wait(terminal, setup->wide_name);
    check_frame(terminal, setup, "3 Results");
    terminal_keys(terminal, "Enter");
    terminal_wait_gone(terminal, "confidence");
    terminal_wait(terminal, ".wav");
    check_frame(terminal, setup, "3 Results");
    terminal_press(terminal, "Escape", "confidence");
}

static void test_walk(const void *data)
{
    const Setup *setup = data;
    g_autoptr(Terminal) terminal = scene_open(setup->width, setup->height, setup->line);
    walk_datasets(terminal, setup);
    walk_results(terminal, setup);
    terminal_press(terminal, "2", "dataset add");
    terminal_wait_match(terminal, "3 +done +evaluate set");
    check_frame(terminal, setup, "2 Jobs");
    terminal_press(terminal, "?", "cancel the job");
    check_frame(terminal, setup, "2 Jobs");
    terminal_quit(terminal);
}

static void test_resize(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");
    terminal_command(terminal, "show 1");
    assert_lacks(terminal_wait(terminal, "Accuracy in noise"), "SAR centroids");
    terminal_resize(terminal, 200, 60);
    terminal_wait(terminal, "SAR centroids");
    check_frame(terminal, &SETUPS[2], "3 Results");
    terminal_resize(terminal, 59, 15);
    terminal_wait(terminal, "at least 60×15");
    terminal_resize(terminal, 60, 15);
    terminal_wait(terminal, "Clip accuracy");
    check_frame(terminal, &SETUPS[0], "3 Results");
    terminal_quit(terminal);
}

static void click(Terminal *terminal, int button, int column, int line)
{
    g_autofree char *report = g_strdup_printf("\033[<%d;%d;%dM\033[<%d;%d;%dm", button, column,
                                              line, button, column, line);
    if (button)
        *strrchr(report, '\033') = 0; /* a wheel is never released */
    terminal_type(terminal, report);
}

static void test_mouse(void)
{
    enum { LEFT = 0, WHEEL_DOWN = 65 };
    g_autoptr(Terminal) terminal = scene_open(80, 24, "TERM=xterm-256color atomscope");
    terminal_press(terminal, "Enter", "▸ music/0.wav");
    click(terminal, WHEEL_DOWN, 10, 10);
    terminal_wait(terminal, "▸ music/3.wav");
    click(terminal, LEFT, 26, 1);
    terminal_wait(terminal, "--srr 3,6");
    click(terminal, LEFT, 10, 5);
    terminal_wait(terminal, "--snr clean,0");
    click(terminal, LEFT, 10, 5);
    terminal_wait(terminal, "Results › 1");
    terminal_quit(terminal);
}

static void test_prompt(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");

    terminal_press(terminal, ": e v Tab Tab - - c l Tab l d Tab", ":evaluate set --classifier lda");
    terminal_type(terminal, " --features sar+mfcc-st\t");
    terminal_wait(terminal, "--features sar+mfcc-stats");
    terminal_keys(terminal, "C-u");
    terminal_type(terminal, "decompose set/sp\té\t\r");
    terminal_wait(terminal, "atoms per second");
    terminal_command(terminal, "evalute set");
    terminal_wait_match(terminal, "! .*evalute.*evaluate");
    terminal_quit(terminal);

    terminal_run(terminal, "atomscope");
    terminal_wait(terminal, "Classes of set");
    terminal_press(terminal, ": Up", ":evalute set");
    terminal_press(terminal, "C-r d e c", "decompose set/speech/été\\ 뉴스.wav");
    terminal_press(terminal, "Enter", "atoms per second");
    terminal_quit(terminal);
}

static void test_export(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");
    terminal_press(terminal, "Enter", "music/0.wav");
    terminal_type(terminal, "/label=music\rss");
    terminal_wait(terminal, "4 of 9");
    terminal_press(terminal, "e Enter", "Saved set.csv");
    g_autofree char *csv = NULL;
    g_assert_true(g_file_get_contents("set.csv", &csv, NULL, NULL));
    g_assert_true(g_regex_match_simple(
        "\\Aclip,file,.*\\n.*music/3.*\\n.*music/2.*\\n.*\\n.*\\n\\z", csv, 0, 0));
    terminal_press(terminal, "e Enter", "set.csv exists. Replace it?");
    terminal_keys(terminal, "n e C-u");
    terminal_type(terminal, "atomscope.db\r");
    terminal_wait(terminal, "is the workspace itself");

    terminal_command(terminal, "show 1");
    terminal_wait(terminal, "Clip accuracy");
    terminal_keys(terminal, "Tab e C-u");
    terminal_type(terminal, "noise.svg\r");
    terminal_wait(terminal, "Saved noise.svg");
    g_autofree char *svg = NULL;
    g_assert_true(g_file_get_contents("noise.svg", &svg, NULL, NULL));
    assert_contains(svg, "<svg");
    terminal_quit(terminal);
}

static void test_leak_mark(void)
{
    scene_prepare();
    run_ok("-w leak.db dataset add set set");
    run_ok("-w leak.db evaluate set --folds 2 --features codes --classifier linear "
           "--own-dictionary --frame 32 --atoms 8 --parts 1 --sparsity 2 --iterations 1");
    g_autoptr(Terminal) terminal = scene_open(60, 15, "atomscope -w leak.db");
    terminal_press(terminal, "3", "leak");
    terminal_press(terminal, "Enter", "Uses the test labels");
    assert_contains(terminal_press(terminal, "Enter", "said to be"), "Uses the test labels");
    assert_contains(terminal_press(terminal, "q w", "confidence"), "Uses the test labels");
    terminal_press(terminal, "e C-u l . c s v Enter", "Saved l.csv");
    g_autofree char *csv = NULL;
    g_assert_true(g_file_get_contents("l.csv", &csv, NULL, NULL));
    assert_contains(csv, ",uses_test_labels\n");
    terminal_quit(terminal);
}

static void test_compare(void)
{
    g_autoptr(Terminal) terminal = scene_open(100, 30, "atomscope");
    terminal_type(terminal, "3j\rc");
    terminal_wait(terminal, "Results › 1 › compare");
    terminal_wait_match(terminal, "clip gain +beyond chance +frame gain +beyond chance");
    terminal_quit(terminal);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/screen/walk/60x15", &SETUPS[0], test_walk);
    g_test_add_data_func("/screen/walk/80x24-no-colour", &SETUPS[1], test_walk);
    g_test_add_data_func("/screen/walk/200x60", &SETUPS[2], test_walk);
    g_test_add_data_func("/screen/walk/ascii-8-colours", &SETUPS[3], test_walk);
    g_test_add_func("/screen/resize", test_resize);
    g_test_add_func("/screen/compare", test_compare);
    g_test_add_func("/screen/mouse", test_mouse);
    g_test_add_func("/screen/prompt", test_prompt);
    g_test_add_func("/screen/export", test_export);
    g_test_add_func("/screen/leak-mark", test_leak_mark);
    return test_run();
}
