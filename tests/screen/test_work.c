/* Doing things from the screen: experiments, jobs, edits, and leaving. */
#include "tests/screen/scene.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>

/* It would take minutes. */
#define ENDLESS "learn long set --frame 32 --atoms 512 --sparsity 24 --parts 1 --iterations 10000"

/* From an empty workspace to a stored result, by the keys that the screen offers. */
static void test_newcomer(void)
{
    test_write_corpus("start/radio", 5, 1.5);
    g_autoptr(Terminal) terminal = terminal_new(80, 24);
    terminal_run(terminal, "cd start; atomscope");
    terminal_wait(terminal, "add your own");
    g_assert_false(g_file_test("start/atomscope.db", G_FILE_TEST_EXISTS));
    terminal_press(terminal, "a", "10 clips in 2 classes");
    terminal_press(terminal, "a", "$ atomscope dataset add radio radio");
    terminal_press(terminal, "Enter", "speech/4.wav");
    terminal_press(terminal, "n Enter", "$ atomscope evaluate radio");

    terminal_type(terminal, "jj\rsar+scx\rr");
    terminal_wait_match(terminal, "scx.*scc");
    terminal_wait_match(terminal, "▸ features +sar\\+scx");
    terminal_press(terminal, "Enter BSpace c Enter j Right", "--features sar+scc --classifier lda");

    /* While the workspace is locked the job cannot end, and the keys must still be answered. */
    sqlite3 *holder;
    g_assert_cmpint(sqlite3_open("start/atomscope.db", &holder), ==, SQLITE_OK);
    sqlite3_busy_timeout(holder, 60000);
    g_assert_cmpint(sqlite3_exec(holder, "BEGIN IMMEDIATE", NULL, NULL, NULL), ==, SQLITE_OK);
    terminal_press(terminal, "r", "The outcome opens here");
    terminal_press(terminal, "3", "No results yet");
    terminal_press(terminal, "2", "evaluate radio");
    assert_contains(terminal_press(terminal, "3", "No results yet"), "1 job");
    sqlite3_close(holder);

    assert_contains(terminal_wait(terminal, "Done, and waiting"), "[3 Results]");
    assert_lacks(terminal_wait_match(terminal, "1 +radio +sar\\+scc"), "Confusion");
    terminal_keys(terminal, "2");
    terminal_wait_match(terminal, "▸ +\\d +done +evaluate");
    terminal_press(terminal, "Enter", "Confusion");
    terminal_press(terminal, "N f i r s t Enter", "1 first");
    terminal_quit(terminal);

    terminal_run(terminal, "atomscope");
    terminal_wait(terminal, "Classes of radio");
    terminal_keys(terminal, "3");
    terminal_wait_match(terminal, "1 +first +radio +sar\\+scc");
    terminal_press(terminal, "r", "Results › 2");
    terminal_press(terminal, "3", "first");
    terminal_wait_match(terminal, " 2 +radio");
    terminal_press(terminal, "* c", "baseline");
    terminal_press(terminal, "q D", "Delete the 2 marked results");
    terminal_press(terminal, "y", "No results yet");
    terminal_quit(terminal);
}

static void assert_classes(double music, double speech)
{
    g_autoptr(Table) classes = run_table("dataset show set");
    g_assert_cmpfloat(table_number(classes, 0, "clips"), ==, music);
    g_assert_cmpfloat(table_number(classes, 1, "clips"), ==, speech);
}

static void test_edits(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");
    terminal_press(terminal, "Enter", "music/0.wav");
    terminal_press(terminal, "G r m Tab Enter", "1 clip relabelled as music");
    terminal_wait_match(terminal, WIDE_NAME " +music");
    terminal_press(terminal, "g Space Space x", "2 clips excluded");
    assert_classes(3, 4);
    terminal_press(terminal, "!", "2 of 9");
    terminal_press(terminal, "u u", "Undone: 1 clip");
    terminal_wait(terminal, "0 of 9");
    assert_classes(4, 5);
    g_auto(Ran) history = run_program("history");
    assert_contains(history.out, "dataset relabel set music 'speech/" WIDE_NAME "'\n"
                                 "dataset exclude set music/0.wav music/1.wav\n");

    /* Another process's commit shows by itself. */
    run_ok("dataset exclude set speech/1.wav");
    terminal_wait_match(terminal, "speech/1.wav +speech +1.50 +excluded");
    terminal_press(terminal, "x", "0 of 9");
    terminal_quit(terminal);
}

static void assert_last_job(const char *state)
{
    g_autoptr(Table) jobs = run_table("jobs");
    g_assert_cmpstr(table_text(jobs, table_rows(jobs) - 1, "state"), ==, state);
}

static void test_jobs(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");
    terminal_command(terminal, ENDLESS);
    terminal_wait(terminal, "Learning curves");
    terminal_press(terminal, "2 x", "cancelled");
    terminal_wait(terminal, "r resume");
    terminal_press(terminal, "r", "running");
    terminal_press(terminal, "C-c", "1 job is still running");
    terminal_press(terminal, "n", "x cancel");
    terminal_keys(terminal, "Q y");
    terminal_wait_exit(terminal, 0);
    assert_last_job("cancelled");
}

static void test_another_process(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "atomscope");
    g_autoptr(Terminal) other = terminal_new(80, 24);
    terminal_run(other, "atomscope " ENDLESS);
    terminal_wait(terminal, "1 job");
    terminal_press(terminal, "2", "x cancel");
    terminal_keys(terminal, "x");
    terminal_wait_match(other, "exit [1-9]");
    terminal_wait_gone(terminal, "1 job");
    assert_last_job("cancelled");
    terminal_quit(terminal);
}

#define WITH_PID "sh -c 'echo $$ >pid; exec atomscope'"

static pid_t workbench_pid(void)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("pid", &text, NULL, NULL));
    return (pid_t)g_ascii_strtoll(text, NULL, 10);
}

/* To the main thread, once that sleeps. ThreadSanitizer dies of a signal that finds a thread
 * starting or ending, and may of one that finds it in the sanitizer's own code. */
static void signal_workbench(int number)
{
    const pid_t pid = workbench_pid();
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    for (bool asleep = false; !asleep; g_usleep(1000)) {
        g_autofree char *status = NULL;
        g_assert_true(g_file_get_contents(path, &status, NULL, NULL));
        assert_lacks(status, ") Z ");
        asleep = strstr(status, ") S ");
    }
    g_assert_cmpint(tgkill(pid, pid, number), ==, 0);
}

static void assert_restored(Terminal *terminal)
{
    terminal_run(terminal, "stty -a | grep -ow -e '-\\?icanon' -e '-\\?echo' | xargs");
    assert_lacks(terminal_wait_match(terminal, "^icanon echo$"), "Datasets");
    terminal_wait_exit(terminal, 0);
}

static void test_signals(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, WITH_PID);
    terminal_keys(terminal, "C-z");
    terminal_wait_gone(terminal, "Datasets");
    terminal_wait(terminal, "Stopped");
    assert_restored(terminal);
    terminal_run(terminal, "fg");
    terminal_wait(terminal, "Classes of set");

    const int signals[] = {SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        if (i)
            terminal_run(terminal, WITH_PID);
        terminal_wait(terminal, "Classes of set");
        terminal_command(terminal, ENDLESS);
        terminal_wait(terminal, "Learning curves");
        signal_workbench(signals[i]);
        terminal_wait_exit(terminal, 0);
        assert_restored(terminal);
        assert_last_job("cancelled");
    }
}

static void test_crash(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, "ulimit -c 0; " WITH_PID);
    signal_workbench(SIGABRT);
    terminal_wait_exit(terminal, 128 + SIGABRT);
    assert_restored(terminal);
}

static void test_memory_runs_out(void)
{
    if (test_is_sanitized()) {
        g_test_skip("needs a cap on the address space");
        return;
    }
    g_autoptr(Terminal) terminal =
        scene_open(100, 24, "(ulimit -v 300000; MALLOC_ARENA_MAX=1 exec atomscope --threads 2)");
    terminal_command(terminal, "learn huge set --frame 8192 --atoms 4096 --parts 1");
    terminal_wait_exit(terminal, 1);
    terminal_wait(terminal, "atomscope: out of memory");
    assert_restored(terminal);
    assert_last_job("interrupted");
}

/* What a library writes to standard error must not reach the terminal. */
static void test_standard_error(void)
{
    g_autoptr(Terminal) terminal = scene_open(80, 24, WITH_PID);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/2", workbench_pid());
    g_autofree char *target = g_file_read_link(path, NULL);
    g_assert_cmpstr(target, ==, "/dev/null");
    terminal_quit(terminal);
}

static void test_refusals(void)
{
    test_write("notes.txt", "This is no workspace, and it is long enough to have a header.\n");
    g_autoptr(Terminal) terminal = terminal_new(80, 24);
    terminal_run(terminal, "TERM=dumb atomscope");
    terminal_wait_exit(terminal, 1);
    terminal_wait(terminal, "TERM=dumb");
    terminal_run(terminal, "atomscope -w notes.txt");
    assert_contains(terminal_wait(terminal, "This cannot be shown"), "notes.txt");
    terminal_quit(terminal);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/screen/newcomer", test_newcomer);
    g_test_add_func("/screen/edits", test_edits);
    g_test_add_func("/screen/jobs", test_jobs);
    g_test_add_func("/screen/another-process", test_another_process);
    g_test_add_func("/screen/signals", test_signals);
    g_test_add_func("/screen/crash", test_crash);
    g_test_add_func("/screen/memory-runs-out", test_memory_runs_out);
    g_test_add_func("/screen/standard-error", test_standard_error);
    g_test_add_func("/screen/refusals", test_refusals);
    return test_run();
}
