/* Seeded random keys, clicks and resizes. ATOMSCOPE_TEST_KEYS sets how many, and
 * ATOMSCOPE_TEST_SEED which. Each waits for the last one's answer, so that a seed repeats its run;
 * with ATOMSCOPE_TEST_RUSH they race the loads instead.
 *
 * The run stays inside its folder. It types no ~, takes each / back at once, and has no key that
 * deletes more than a character; and as each round starts afresh, and is shorter than the folder is
 * deep, neither the file browser nor an edited path can climb out. */
#include "src/base/random.h"
#include "tests/screen/pty.h"
#include "tests/screen/scene.h"

#include <glib/gstdio.h>

enum { DEFAULT_KEYS = 1500, ROUND = 50, DEPTH = 2 * ROUND + 10 };

static const char ESCAPE[] = "\033";
static const char CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPRSTUVWXYZ0123456789"
                                 " !\"'*+,-.:<=>?[]\t\177\001\005\022\014";
static const char *const SEQUENCES[] = {
    "\r",     "\r",     "\r",     "\r",      "\r",      "\r",      "\r",     "\033OA", "\033OB",
    "\033OB", "\033OC", "\033OD", "\033[5~", "\033[6~", "\033[3~", "\033OH", "\033OF", "\033[Z",
    "\t",     "/\177",  "/\177",  "é",       "뉴",      "\xff",    "y",      " ",
};

/* Rounds start with one of these, to reach the deep views often. */
static const char *const OPENINGS[] = {
    "1\r",     "1\r\r",  "1\r\r\t", "1a",      "1n\r", "2",   "3", "3\r",        "3j\r",
    "3j\rw\r", "3j\r\r", "4\r",     "4\r\r\r", "5",    "6\r", "6", ":results\r",
};

static bool rushing(void)
{
    return g_getenv("ATOMSCOPE_TEST_RUSH");
}

static Pty start(char **environment)
{
    Pty pty = pty_start((const char *[]){test_program(), "--threads", "2", NULL}, NULL, environment,
                        80, 24);
    if (!pty_expect(&pty, "help"))
        terminal_fail("the workbench did not open:\n%s\n", pty.seen->str);
    return pty;
}

static void send(Pty *pty, const char *bytes)
{
    pty_send(pty, bytes);
    if (rushing()) {
        while (pty_read(pty, pty->seen->len ? 0 : 2)) {
        }
    } else if (!pty_expect(pty, "at rest") && pty->pid) {
        terminal_fail("the workbench does not answer %s\n", g_strescape(bytes, NULL));
    }
}

static void press_something(Pty *pty, Random *random)
{
    const size_t kind = random_below(random, 100);
    if (kind < 3) {
        const bool small = random_below(random, 5) == 0;
        pty_resize(pty, (small ? 1 : 60) + (int)random_below(random, small ? 70 : 90),
                   (small ? 1 : 15) + (int)random_below(random, small ? 20 : 36));
        send(pty, "\014"); /* Ctrl-L takes the new size in its turn among the keys */
    } else if (kind < 7) {
        g_autofree char *click =
            g_strdup_printf("\033[<%d;%zu;%zuM", kind == 6 ? 65 : 0, 1 + random_below(random, 70),
                            1 + random_below(random, 16));
        send(pty, click);
    } else if (kind < 11) {
        send(pty, ESCAPE);
    } else if (kind < 52) {
        send(pty, SEQUENCES[random_below(random, G_N_ELEMENTS(SEQUENCES))]);
    } else {
        send(pty, (char[]){CHARACTERS[random_below(random, sizeof CHARACTERS - 1)], 0});
    }
}

/* Back to the start of each tab. A word at the prompt shows that every key has been dealt with, and
 * Ctrl-L has it sent in one piece. */
static void settle(Pty *pty, int round)
{
    g_autofree char *word = g_strdup_printf("round-%d", round);
    g_autofree char *keys = g_strconcat(ESCAPE, "112233445566:", word, "\014", NULL);
    pty_resize(pty, 80, 24);
    pty_send(pty, keys);
    if (!pty_expect(pty, word) && pty->pid)
        terminal_fail("round %d: the workbench hangs\n", round);
    send(pty, "\025\177"); /* empties the prompt, and leaves it */
}

static uint64_t from_environment(const char *name, uint64_t otherwise)
{
    return g_getenv(name) ? g_ascii_strtoull(g_getenv(name), NULL, 10) : otherwise;
}

static void test_random_keys(void)
{
    for (int i = 0; i < DEPTH; i++)
        g_assert_true(g_mkdir("d", 0700) == 0 && g_chdir("d") == 0);
    scene_prepare();
    run_ok("learn words set --frame 32 --atoms 8 --parts 1 --sparsity 2 --iterations 2");
    run_ok("train tiny set --features sar --classifier lda");
    run_ok("segment set/speech --model tiny");
    g_auto(GStrv) environment = terminal_environment();
    if (!rushing())
        environment = g_environ_setenv(environment, "ATOMSCOPE_TEST_LOCKSTEP", "1", true);
    Random random = random_new(from_environment("ATOMSCOPE_TEST_SEED", 0), "keys");
    const int rounds = (int)(from_environment("ATOMSCOPE_TEST_KEYS", DEFAULT_KEYS) / ROUND);
    Pty pty = start(environment);
    for (int round = 0; round <= rounds; round++) {
        if (round < rounds) {
            send(&pty, OPENINGS[random_below(&random, G_N_ELEMENTS(OPENINGS))]);
            for (int i = 0; i < ROUND && pty.pid; i++)
                press_something(&pty, &random);
            settle(&pty, round);
        } else {
            pty_send(&pty, "\033Qy");
            g_assert_true(pty_expect(&pty, NULL));
        }
        if (!pty.pid && pty.status != 0)
            terminal_fail("round %d: the workbench ended with status %#x\n", round, pty.status);
        if (!pty.pid && round < rounds) {
            pty_clear(&pty);
            pty = start(environment);
        }
    }
    pty_clear(&pty);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/screen/random-keys", test_random_keys);
    return test_run();
}
