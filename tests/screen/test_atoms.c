/* The Atoms view and playback, against what the commands print. */
#include "src/audio/stream.h"
#include "tests/screen/scene.h"

#include <string.h>

#define CLIP "set/speech/0.wav"
#define INSPECT "atomscope inspect " CLIP " --srr 12"

typedef struct {
    int width, height;
    const char *environment;
} Setup;

static const Setup SETUPS[] = {{60, 15, ""}, {80, 24, "LC_ALL=C"}, {200, 60, ""}};

G_GNUC_PRINTF(2, 3) static const char *wait_for(Terminal *terminal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *pattern = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return terminal_wait_match(terminal, pattern);
}

static double number_after(Terminal *terminal, const char *text)
{
    return g_ascii_strtod(strstr(terminal_wait(terminal, text), text) + strlen(text), NULL);
}

static void answer(Terminal *terminal, const char *key, const char *text)
{
    terminal_keys(terminal, key);
    terminal_keys(terminal, "C-u");
    terminal_type(terminal, text);
    terminal_keys(terminal, "Enter");
}

static Terminal *open_with(const Setup *setup, const char *command)
{
    scene_prepare();
    Terminal *terminal = terminal_new(setup->width, setup->height);
    g_autofree char *line = g_strjoin(" ", setup->environment, command, NULL);
    terminal_run(terminal, line);
    return terminal;
}

static void wait_for_atom(Terminal *terminal, const Table *book, size_t rank)
{
    wait_for(terminal, "atom %zu of %zu.*\\n.*#%zu: %.1f Hz at %.3f s", rank, table_rows(book),
             rank,
             (table_number(book, rank - 1, "bin") + 0.5) * 16000 /
                 table_number(book, rank - 1, "window"),
             table_number(book, rank - 1, "time_s"));
}

static Table *clip_book(void)
{
    return run_table("decompose " CLIP " --srr 12 --book -");
}

static void test_stepping(const void *data)
{
    const Setup *setup = data;
    g_autoptr(Terminal) terminal = open_with(setup, INSPECT);
    g_autoptr(Table) book = clip_book(), totals = run_table("decompose " CLIP " --srr 12");
    const size_t last = table_rows(book);
    wait_for_atom(terminal, book, last);
    g_assert_cmpfloat_with_epsilon(number_after(terminal, "SRR "),
                                   table_number(totals, 0, "reached_db"), 0.006);
    wait_for(terminal, "signal.*\\n(.*\\n)* *approx.*\\n(.*\\n)* *residual");
    terminal_keys(terminal, ", < < .");
    wait_for_atom(terminal, book, last - 20);
    answer(terminal, "J", "3");
    wait_for_atom(terminal, book, 3);
    terminal_press(terminal, "<", "SRR 0.00 dB  atom 0 of");
    answer(terminal, "J", "6dB");
    terminal_wait(terminal, "SRR 6.0");
    terminal_press(terminal, "}", "SRR 7.0");

    terminal_keys(terminal, "G Tab");
    wait_for(terminal, "window +time +Hz +ampl");
    terminal_keys(terminal, "k");
    wait_for_atom(terminal, book, last - 1);
    terminal_press(terminal, "Tab", "SAR so far");
    const char *screen = terminal_wait(terminal, "Decay");
    g_assert_cmpint(g_str_is_ascii(screen), ==, *setup->environment != 0);
    terminal_press(terminal, "g Enter", "of the energy");
    terminal_quit(terminal);
}

static void test_looking(void)
{
    g_autoptr(Terminal) terminal = open_with(&SETUPS[2], INSPECT);
    g_autoptr(Table) book = clip_book();
    wait_for(terminal, " 0 +0\\.1 .* 1\\.4 ");
    answer(terminal, "J", "0.7s");
    terminal_keys(terminal, "+ + +");
    wait_for(terminal, " 0\\.70 +0\\.7[12]");
    terminal_keys(terminal, "Left Left Left Left");
    wait_for(terminal, " 0\\.50 +0\\.5[12]");
    terminal_press(terminal, "0 f", "7k ┤");
    answer(terminal, "J", "9s");
    terminal_wait(terminal, "The audio ends at 1.50 s");

    size_t highest = 0;
    for (size_t row = 0; row < table_rows(book); row++)
        if (table_number(book, row, "frequency_hz") > table_number(book, highest, "frequency_hz"))
            highest = row;
    terminal_keys(terminal, "Tab l l l s s g");
    wait_for_atom(terminal, book, highest + 1);
    terminal_resize(terminal, 60, 15);
    terminal_wait_gone(terminal, "Decay");
    wait_for_atom(terminal, book, highest + 1);
    answer(terminal, "J", "0");
    terminal_keys(terminal, "a");
    wait_for(terminal, "atom [1-9]\\d* of");
    terminal_keys(terminal, "x");
    answer(terminal, "d", "15");
    terminal_wait(terminal, "SRR 15.");
    terminal_quit(terminal);
}

static GArray *read_audio(const char *path)
{
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(Stream) stream = source_open(&(Source){.path = path}, 16000, progress, NULL);
    g_assert_nonnull(stream);
    return stream_read_all(stream, SIZE_MAX, NULL);
}

static void assert_same_sound(const char *path, const char *reference)
{
    g_autoptr(GArray) got = read_audio(path), wanted = read_audio(reference);
    g_assert_cmpuint(got->len, ==, wanted->len);
    for (guint i = 0; i < got->len; i++)
        g_assert_cmpfloat_with_epsilon(g_array_index(got, float, i),
                                       g_array_index(wanted, float, i), 1e-4);
}

static void save(Terminal *terminal, const char *key, const char *path)
{
    answer(terminal, key, path);
    wait_for(terminal, "Saved %s", path);
}

static void test_filter_and_export(void)
{
    g_autoptr(Terminal) terminal = open_with(&SETUPS[2], INSPECT);
    g_autoptr(Table) book = clip_book();
    size_t passing = 0;
    for (size_t row = 0; row < table_rows(book); row++)
        passing += table_number(book, row, "window") >= 1024 &&
                   table_number(book, row, "frequency_hz") < 400;
    terminal_wait(terminal, "SRR");
    answer(terminal, "/", "colour=red");
    terminal_wait(terminal, "'colour=red': atoms are filtered by");
    answer(terminal, "/", "window>=1k hz<400");
    wait_for(terminal, " %zu pass ", passing);
    save(terminal, "e", "some.csv");
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("some.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_cmpstr(lines[0], ==, "window,frame,bin,amplitude,time_s,frequency_hz");
    g_assert_cmpuint(g_strv_length(lines), ==, passing + 1);

    answer(terminal, "/", "rank<=25");
    save(terminal, "e", "ours.wav");
    save(terminal, "E", "rest.wav");
    run_ok("decompose " CLIP " --atoms 25 --approx 25.wav --residual 25-rest.wav");
    assert_same_sound("ours.wav", "25.wav");
    assert_same_sound("rest.wav", "25-rest.wav");
    save(terminal, "e", "map.svg");
    answer(terminal, "/", "hz>9k");
    terminal_wait(terminal, "No atom passes");
    terminal_keys(terminal, "Escape");
    wait_for_atom(terminal, book, table_rows(book));
    terminal_quit(terminal);
}

static void test_model(void)
{
    scene_prepare();
    run_ok("train judge set --features sar+scc --classifier lda");
    run_ok("decompose set/music/1.wav --srr 12 --approx heard.wav");
    g_autoptr(Table) said = run_table("classify heard.wav --model judge");
    g_autoptr(Terminal) terminal =
        open_with(&SETUPS[1], "atomscope inspect set/music/1.wav --srr 12 --model judge");
    g_autofree char *verdict = g_strdup_printf("so far: %s ", table_text(said, 0, "label"));
    g_assert_cmpfloat_with_epsilon(number_after(terminal, verdict),
                                   table_number(said, 0, "confidence"), 0.006);
    answer(terminal, "J", "0");
    terminal_wait(terminal, "so far: silence");
    answer(terminal, "m", "jugde");
    wait_for(terminal, "! .*jugde");
    answer(terminal, "m", "");
    terminal_wait_gone(terminal, "so far:");
    terminal_quit(terminal);
}

/* The book on screen has the atoms that the feature `scc` counted. */
static void test_from_result(const void *data)
{
    g_autoptr(Terminal) terminal = open_with(data, "atomscope");
    g_autoptr(Table) counts = run_table("features 'set/speech/" WIDE_NAME "' --features scc");
    double atoms = 0;
    for (size_t column = 0; column < table_columns(counts); column++)
        if (g_str_has_prefix(table_column(counts, column).name, "scc"))
            atoms += table_cell(counts, 1, column).number;
    terminal_wait(terminal, "Classes of set");
    terminal_command(terminal, "show 1");
    terminal_wait(terminal, "Clip accuracy");
    terminal_press(terminal, "Enter", "said to be");
    terminal_press(terminal, "j l h j l", "speech clip");
    terminal_press(terminal, "j h", "said to be music");
    terminal_press(terminal, "Enter", "speech as music");
    terminal_wait(terminal, ".wav");
    terminal_press(terminal, "Enter", "speech, said music");
    terminal_wait(terminal, "0 of 2 votes right");
    terminal_press(terminal, ".", "Book of frame 2");
    wait_for(terminal, "SRR \\d.\\d\\d dB  %.0f atoms", atoms);
    terminal_keys(terminal, "Enter");
    wait_for(terminal, "atom %.0f of %.0f.*\\n so far: ", atoms, atoms);
    terminal_press(terminal, "Escape a", "1.5 s");
    terminal_press(terminal, "q q q q l Enter", "said to be");
    terminal_press(terminal, "Enter", ".wav");
    terminal_press(terminal, "Enter", "  noise at 0 dB  ");
    terminal_quit(terminal);
}

static void test_root(void)
{
    test_write_wav("pick/quiet.wav", (float[1000]){0}, 1000, 16000);
    g_autoptr(Terminal) terminal = open_with(&SETUPS[0], "cd pick; atomscope");
    terminal_wait(terminal, "Datasets");
    terminal_press(terminal, "5", "choose a recording");
    terminal_press(terminal, "Enter", "quiet.wav");
    terminal_press(terminal, "G Enter", "SRR none: silence");
    terminal_press(terminal, ". a + } Enter Tab", "There are no atoms");
    terminal_quit(terminal);
}

/* The title gives way to the status, which shows to its end. */
static void test_long_title(void)
{
    test_write_sound("a-recording-with-a-name-as-long-as-the-screen.wav", "music", 1, 1.5);
    g_autoptr(Terminal) terminal =
        open_with(&SETUPS[0], "atomscope inspect a-rec*.wav --windows 16384 --atoms 5");
    wait_for(terminal, "^ … › a-recording\\S*…  SRR \\d\\.\\d\\d dB  atom 5 of 5  1\\.5 s$");
    terminal_wait(terminal, ", 1024 ms long");
    terminal_quit(terminal);
}

static void test_playing(void)
{
    /* It outlasts any wait, so that it is still playing whenever the screen is read. */
    test_write_sound("long.wav", "music", 1, 70);
    g_autoptr(Terminal) terminal =
        open_with(&SETUPS[0], "atomscope inspect long.wav --windows 1024 --atoms 5");
    terminal_wait(terminal, "SRR");
    terminal_keys(terminal, "P");
    wait_for(terminal, "playing the residual (?!0\\.0)\\d+\\.\\d s");
    terminal_keys(terminal, "x");
    terminal_wait_gone(terminal, "playing");
    terminal_quit(terminal);

    /* A driver that only writes files cannot be opened live, which is as if there were no device.
     */
    test_write("deaf/.libao", "default_driver=wav\n");
    run_ok("decompose " CLIP " --srr 12 --approx approx.wav");
    terminal_run(terminal, "HOME=deaf " INSPECT);
    terminal_wait(terminal, "SRR");
    terminal_press(terminal, "p", "No sound device");
    save(terminal, "End", "offered.wav");
    assert_same_sound("offered.wav", "approx.wav");
    terminal_quit(terminal);

    terminal_run(terminal, "HOME=deaf ATOMSCOPE_PLAYER='cat >piped.wav; exit 3' " INSPECT);
    terminal_wait(terminal, "SRR");
    terminal_press(terminal, "p", "status 3");
    assert_same_sound("piped.wav", "approx.wav");
    terminal_quit(terminal);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(SETUPS); i++) {
        g_autofree char *stepping = g_strdup_printf("/atoms/stepping/%d", SETUPS[i].width);
        g_autofree char *result = g_strdup_printf("/atoms/from-result/%d", SETUPS[i].width);
        g_test_add_data_func(stepping, &SETUPS[i], test_stepping);
        g_test_add_data_func(result, &SETUPS[i], test_from_result);
    }
    g_test_add_func("/atoms/looking", test_looking);
    g_test_add_func("/atoms/filter-and-export", test_filter_and_export);
    g_test_add_func("/atoms/model", test_model);
    g_test_add_func("/atoms/root", test_root);
    g_test_add_func("/atoms/long-title", test_long_title);
    g_test_add_func("/atoms/playing", test_playing);
    return test_run();
}
