/* A disk that fills at SQLite's Nth write, for rising N, until the work gets through. */
#include "db/jobs.h"
#include "db/learned.h"
#include "db/upkeep.h"
#include "tests/db/fixture.h"

#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

static long writes_left = -1; /* negative for no limit */
static bool refused;

static ssize_t limited_pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    if (writes_left == 0) {
        refused = true;
        errno = ENOSPC;
        return -1;
    }
    writes_left -= writes_left > 0;
    return pwrite(file, bytes, size, offset);
}

static int skip_sync(G_GNUC_UNUSED int file)
{
    return 0;
}

/* These take the C library's place: no power fails here, and syncing would take most of the time.
 */
int fsync(int) __attribute__((alias("skip_sync")));
int fdatasync(int) __attribute__((alias("skip_sync")));

enum { STEP_OPEN, STEP_JOB, STEP_DATASET, STEP_DICTIONARY, STEP_RESULT, STEP_PRUNE, STEPS };

static bool take_step(Workspace *workspace, int step, GError **error)
{
    g_auto(TestTask) work = test_task(1);
    g_autoptr(Dictionary) dictionary = made_up_dictionary(0);
    g_autoptr(Result) result = made_up_result(1, 60, 1, 0);
    switch (step) {
    case STEP_JOB:
        return job_record(workspace, "evaluate d", "/", NULL, error);
    case STEP_DATASET:
        return dataset_add(workspace, "d", &(DatasetOrigin){.path = "audio"}, 1, ADD_SAME,
                           &work.task, error);
    case STEP_DICTIONARY:
        return dictionary_save(workspace, "atoms", dictionary, "d", "learn", error);
    case STEP_RESULT:
        return result_save(workspace, result, (ResultOrigin){"evaluate d", "/", 0, 1}, error);
    default:
        return workspace_prune(workspace, 0, false, error);
    }
}

/* Returns how many steps have succeeded. */
static int work_from(int step)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workspace) workspace = workspace_open("w.db", WORKSPACE_WRITE, &error);
    if (workspace)
        for (step = MAX(step, STEP_JOB); step < STEPS && take_step(workspace, step, &error);)
            step++;
    if (error) {
        assert_contains(error->message, "w.db");
        g_assert_true(refused);
    }
    return step;
}

/* What succeeded is there in full, and nothing of what failed. */
static void assert_holds(int steps)
{
    g_autoptr(Workspace) workspace = must_open("w.db", WORKSPACE_READ);
    g_autoptr(Table) jobs = job_list(workspace, NULL), clips = dataset_clips(workspace, "d", NULL);
    g_autoptr(Dictionary) dictionary = dictionary_load(workspace, "atoms", NULL);
    g_autoptr(Result) result = result_load(workspace, 1, NULL);
    g_assert_cmpuint(table_rows(jobs), ==, steps > STEP_JOB);
    if (table_rows(jobs))
        g_assert_cmpstr(table_get(jobs, 0, "state").text, ==, "interrupted");
    g_assert_cmpuint(clips ? table_rows(clips) : 0, ==, steps > STEP_DATASET ? 2 : 0);
    g_assert_cmpint(dictionary != NULL, ==, steps > STEP_DICTIONARY);
    g_assert_cmpint(result != NULL, ==, steps > STEP_RESULT);
    if (result) {
        assert_ok(result_load_decisions(workspace, 1, result, 0, &error));
        g_assert_cmpuint(result_row(result, 0)->decisions->len, ==, 60);
    }
    assert_sound("w.db");
}

static void test_nth_write(void)
{
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)limited_pwrite);
    system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)limited_pwrite);
    test_write_corpus("audio", 1, 0.1);
    const long stride = g_getenv("ATOMSCOPE_LONG_TESTS") ? 1 : 5;
    unsigned stopped_at = 0;
    refused = true;
    for (long allowed = 0; refused; allowed += stride) {
        refused = false;
        writes_left = allowed;
        const int steps = work_from(STEP_OPEN);
        writes_left = -1;
        stopped_at |= 1U << steps;
        assert_holds(steps);
        g_assert_cmpint(work_from(steps), ==, STEPS);
        assert_holds(STEPS);
        g_assert_cmpint(unlink("w.db"), ==, 0);
        if (!refused)
            g_test_message("the work needs at most %ld writes", allowed);
    }
    g_assert_cmphex(stopped_at, ==, (2U << STEPS) - 1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/full-disk/nth-write", test_nth_write);
    return test_run();
}
