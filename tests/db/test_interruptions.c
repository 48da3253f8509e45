/* The real program, killed at random moments, and sharing its workspace with others. With
 * ATOMSCOPE_LONG_TESTS set there are 200 kills, and the sharing lasts five minutes. */
#include "db/jobs.h"
#include "src/base/random.h"
#include "tests/db/fixture.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const lines[] = {
    "dataset add d audio",
    "learn atoms d --frame 32 --atoms 24 --parts 2 --sparsity 3 --iterations 4",
    "evaluate d --features sar+scc,mfcc --classifier lda --folds 2 --srr 2",
};
enum { LINES = G_N_ELEMENTS(lines) };

static bool is_long(void)
{
    return g_getenv("ATOMSCOPE_LONG_TESTS");
}

static GPid start(const char *arguments)
{
    g_autofree char *program = g_shell_quote(test_program());
    g_autofree char *line = g_strconcat(program, " ", arguments, NULL);
    g_auto(GStrv) words = NULL;
    GPid child = 0;
    assert_ok(g_shell_parse_argv(line, NULL, &words, &error));
    assert_ok(g_spawn_async(NULL, words, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &child, &error));
    return child;
}

static int finish(GPid child)
{
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    return status;
}

/* The state of the job with this id, or NULL; the caller frees it. */
static char *state_of(const char *path, size_t id)
{
    g_autoptr(Workspace) workspace = must_open(path, WORKSPACE_READ);
    g_autoptr(Table) jobs = NULL;
    assert_ok(jobs = job_list(workspace, &error));
    return table_rows(jobs) < id ? NULL : g_strdup(table_get(jobs, id - 1, "state").text);
}

/* Returns once the job has started, or else the child has ended. */
static void await_job(GPid child, const char *path, size_t id)
{
    for (siginfo_t ended = {0}; !ended.si_pid; g_usleep(200)) {
        g_autofree char *state = state_of(path, id);
        if (state && !g_str_equal(state, "queued"))
            return;
        waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
}

static void test_kills(void)
{
    char *wanted[LINES];
    double durations_us[LINES];
    for (size_t i = 0; i < LINES; i++) {
        const int64_t began = g_get_monotonic_time();
        wanted[i] = output_of("whole.db", lines[i]);
        durations_us[i] = (double)(g_get_monotonic_time() - began);
    }
    Random random = random_new(1, "kills");
    int kills = 0, interrupted[LINES] = {0};
    for (int round = 0; kills < (is_long() ? 200 : 3); round++) {
        g_autofree char *path = g_strdup_printf("killed-%d.db", round);
        for (size_t i = 0; i < LINES; i++) {
            g_autofree char *arguments = g_strdup_printf("-w %s %s", path, lines[i]);
            const GPid child = start(arguments);
            /* Every other round aims at the job itself, since starting up takes much of a run. */
            const bool aimed = round % 2 == 0;
            if (aimed)
                await_job(child, path, i + 1);
            g_usleep((gulong)(random_uniform(&random) * durations_us[i] * (aimed ? 0.4 : 1)));
            kill(child, SIGKILL);
            kills += WIFSIGNALED(finish(child));

            if (access(path, F_OK) == 0)
                g_free(output_of(path, "workspace check"));
            g_autofree char *state = state_of(path, i + 1);
            if (state && !g_str_equal(state, "done")) {
                g_assert_cmpstr(state, ==, "interrupted");
                interrupted[i]++;
            }
            g_autofree char *resume = g_strdup_printf("resume %zu", i + 1);
            g_autofree char *got = output_of(path, state ? resume : lines[i]);
            g_assert_cmpstr(got, ==, wanted[i]);
        }
        assert_outside(path, "SELECT group_concat(state) FROM job", "done,done,done\n");
        unlink(path);
    }
    g_test_message("%d kills; jobs interrupted: %d adding, %d learning, %d evaluating", kills,
                   interrupted[0], interrupted[1], interrupted[2]);
    for (size_t i = 0; i < LINES; i++)
        g_free(wanted[i]);
}

/* Stops a job that waits for ever for a pipe's writer: from another process if `signal` is 0. */
static void stop_and_expect(const char *path, int signal, const char *wanted)
{
    g_autofree char *arguments = g_strdup_printf("-w %s classify pipe.wav", path);
    const GPid child = start(arguments);
    await_job(child, path, 1);
    if (signal)
        kill(child, signal);
    else {
        run_refused(1, "still running", "-w %s resume 1", path);
        run_ok("-w %s cancel 1", path);
    }
    g_assert_cmpint(finish(child), !=, 0);
    g_autofree char *state = state_of(path, 1);
    g_assert_cmpstr(state, ==, wanted);
}

static void test_stopping(void)
{
    g_assert_cmpint(mkfifo("pipe.wav", 0600), ==, 0);
    stop_and_expect("cancel.db", 0, "cancelled");
    stop_and_expect("ctrl-c.db", SIGINT, "cancelled");
    stop_and_expect("hang-up.db", SIGHUP, "cancelled");
    stop_and_expect("kill.db", SIGKILL, "interrupted");
}

typedef struct {
    int64_t end_us;
    atomic_int writers, rounds, looks;
} Sharing;

static void write_round(size_t writer, int round)
{
    run_ok("-w shared.db dataset add d%zu audio", writer);
    run_ok("-w shared.db evaluate d%zu --features sar --classifier lda --folds 2 --srr 1.%d "
           "--seed %d",
           writer, round / 2, round);
    run_ok("-w shared.db dataset exclude d%zu music/0.wav %s", writer, round % 2 ? "--undo" : "");
    if (round % 20 == 19)
        run_ok("-w shared.db workspace prune --cap %dK", 100 + round);
}

static void look_round(void)
{
    g_autofree char *jobs = output_of("shared.db", "jobs");
    assert_lacks(jobs, "interrupted");
    assert_lacks(jobs, "failed");
    g_free(output_of("shared.db", "dataset list"));
    g_autofree char *results = output_of("shared.db", "results");
    if (strstr(results, "evaluate"))
        g_free(output_of("shared.db", "show 1 --part clips"));
}

static void *take_part(void *data)
{
    static atomic_size_t next;
    Sharing *sharing = data;
    const size_t writer = next++;
    int round = 0;
    do
        write_round(writer, round++);
    while (g_get_monotonic_time() < sharing->end_us);
    sharing->rounds += round;
    sharing->writers--;
    return NULL;
}

static void test_sharing(void)
{
    Sharing sharing = {g_get_monotonic_time() + (is_long() ? 300 : 0) * G_USEC_PER_SEC,
                       .writers = 2};
    pthread_t threads[2];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, take_part, &sharing);
    for (; sharing.writers > 0; sharing.looks++)
        look_round();
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
    g_autofree char *count = g_strdup_printf("%d\n", sharing.rounds);
    assert_outside("shared.db", "SELECT count(*) FROM scores", count);
    assert_sound("shared.db");
    g_test_message("%d rounds of writing, %d of browsing", sharing.rounds, sharing.looks);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_write_corpus("audio", is_long() ? 30 : 4, is_long() ? 4 : 1.1);
    g_test_add_func("/interruptions/kills", test_kills);
    g_test_add_func("/interruptions/stopping", test_stopping);
    g_test_add_func("/interruptions/sharing", test_sharing);
    return test_run();
}
