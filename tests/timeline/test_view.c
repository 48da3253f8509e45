/* The Timeline tab, in a real terminal. */
#include "tests/support/terminal.h"
#include "tests/timeline/studio.h"

static void test_review(void)
{
    studio_prepare();
    studio_write("radio/show.wav", "speech:3 silence:2 music:5", 500, 1);
    test_write("radio/show.txt", "0\t3\tspeech\n5\t10\tother\n");
    g_autoptr(Terminal) terminal = terminal_new(80, 24);
    terminal_run(terminal, "atomscope");
    terminal_wait(terminal, "Welcome");
    terminal_press(terminal, "6", "No timelines yet");
    terminal_command(terminal, "segment radio " MODEL);
    terminal_wait_match(terminal, "0:05.00 +0:10.00 +5.00 +music .* predicted +other");
    assert_contains(terminal_wait(terminal, "ref. speech"), "music ┤");

    terminal_press(terminal, "G y", "0:05.00 to 0:10.00 is confirmed");
    terminal_wait_match(terminal, "music +confirmed");
    terminal_press(terminal, "w", "0:00.00 of 0:10");
    terminal_press(terminal, "B", "speech+music");
    terminal_wait(terminal, "corrected");
    terminal_press(terminal, "u", "Undone");
    terminal_wait_gone(terminal, "corrected");

    terminal_press(terminal, "G L", "0:06.48 of");
    terminal_keys(terminal, "[");
    terminal_wait_match(terminal, "0:05.00 +0:06.48 +1.48 +silence +corrected");
    terminal_press(terminal, "v L r", "Label");
    terminal_type(terminal, "jingle");
    terminal_keys(terminal, "Enter");
    terminal_wait_match(terminal, "0:06.48 +0:07.96 +1.48 +jingle");
    terminal_press(terminal, "Enter", "0:07.96 to 0:10.00");
    terminal_wait(terminal, "SRR");
    terminal_press(terminal, "q", "jingle");

    terminal_press(terminal, "a", "Adapt the model ./small.model");
    terminal_press(terminal, "y", "stored the model");
    terminal_press(terminal, "R", "--model small.model-adapted");
    terminal_press(terminal, "r", "jingle");
    terminal_resize(terminal, 60, 15);
    terminal_wait_match(terminal, "music ┤(.*\\n)+.*\\? help\\n\\z");
    terminal_press(terminal, "q", "speech %");
    terminal_quit(terminal);

    g_autofree char *history = output_of("history"), *list = output_of("timeline list");
    assert_contains(history, "radio/show.wav 6.480-7.960 jingle");
    assert_contains(list, "small.model-adapted");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/timeline/review", test_review);
    return test_run();
}
