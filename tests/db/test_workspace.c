/* Opening files of every kind, the cache, and the record of jobs. */
#include "db/jobs.h"
#include "db/learned.h"
#include "db/upkeep.h"
#include "src/base/pack.h"
#include "tests/db/fixture.h"

#include <linux/magic.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

/* Takes the C library's place, so that a file can seem to be on NFS. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int statfs(const char *path, struct statfs *system)
{
    *system = (struct statfs){.f_type = strstr(path, "on-nfs") ? NFS_SUPER_MAGIC : TMPFS_MAGIC};
    return 0;
}

static void add_history(const char *path)
{
    g_autoptr(Workspace) workspace = must_open(path, WORKSPACE_WRITE);
    assert_ok(history_add(workspace, "jobs", "/", &error));
}

static size_t history_length(Workspace *workspace)
{
    g_autoptr(Table) history = NULL;
    assert_ok(history = history_table(workspace, &error));
    return table_rows(history);
}

static void assert_refused_untouched(const char *path, const char *cause)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    const bool had_log = access(log, F_OK) == 0;
    g_autoptr(GBytes) before = file_bytes(path);
    assert_fails(workspace_open(path, WORKSPACE_READ, &error), cause);
    assert_fails(workspace_open(path, WORKSPACE_WRITE, &error), cause);
    g_autoptr(GBytes) after = file_bytes(path);
    g_assert_true(g_bytes_equal(before, after));
    g_assert_cmpint(access(log, F_OK) == 0, ==, had_log);
}

/* As a program that crashed would leave it: the last commit is only in the log. */
static void write_without_checkpoint(const char *path, const char *script)
{
    sqlite3 *db;
    sqlite3_open(path, &db);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    g_assert_cmpint(sqlite3_exec(db, script, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

static void test_foreign(void)
{
    test_write("notes.txt", "some notes");
    assert_refused_untouched("notes.txt", "not an atomscope workspace");
    write_without_checkpoint("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (x)");
    assert_refused_untouched("other.db", "not an atomscope workspace");
    assert_fails(workspace_open(".", WORKSPACE_READ, &error), "plain file");
    assert_fails(workspace_open("no/such.db", WORKSPACE_WRITE, &error), "folder does not exist");
}

static void test_newer(void)
{
    add_history("newer.db");
    write_without_checkpoint("newer.db", "PRAGMA user_version = 99");
    assert_refused_untouched("newer.db", "a newer atomscope");
    assert_outside("newer.db", "PRAGMA user_version", "99\n");
    assert_refused_untouched("newer.db", "a newer atomscope");
}

static void test_absent(void)
{
    const char *path = "odd ?#% \xe9.db";
    g_autoptr(Workspace) reader = must_open(path, WORKSPACE_READ);
    const int64_t revision = workspace_revision(reader);
    g_assert_cmpuint(history_length(reader), ==, 0);
    assert_ok(store_put(workspace_store(reader), hash_of("a"), g_variant_new_int32(1), &error));
    assert_fails(history_add(reader, "jobs", "/", &error), "reading only");
    g_assert_cmpint(access(path, F_OK), !=, 0);
    add_history(path);
    g_assert_cmpint(access(path, F_OK), ==, 0);
    g_assert_cmpint(workspace_revision(reader), !=, revision);
    g_assert_cmpuint(history_length(reader), ==, 1);
}

/* In a child, since root may write anything and cannot take its rights back. */
static void browse_unprivileged(const char *path)
{
    enum { NOBODY = 65534, CANNOT = 77 };
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (getuid() == 0 && (setuid(NOBODY) != 0 || access(whole, R_OK) != 0))
            _exit(CANNOT);
        Workspace *workspace = must_open(path, WORKSPACE_READ);
        g_assert_cmpuint(history_length(workspace), ==, 1);
        workspace_close(workspace);
        assert_fails(workspace_open(path, WORKSPACE_WRITE, &error), "read-only");
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT)
        g_test_skip("no ordinary user can reach the temporary folder");
    else
        g_assert_cmpint(status, ==, 0);
}

static void test_read_only(void)
{
    const mode_t modes[][2] = {{0777, 0444}, {0555, 0666}}; /* of the folder and the file */
    chmod(".", 0755);
    mkdir("shelf", 0755);
    add_history("shelf/a.db");
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        chmod("shelf", modes[i][0]);
        chmod("shelf/a.db", modes[i][1]);
        browse_unprivileged("shelf/a.db");
        g_assert_cmpint(access("shelf/a.db-shm", F_OK), !=, 0);
    }
    chmod("shelf", 0755);
}

static void test_nfs(void)
{
    add_history("on-nfs.db");
    assert_outside("on-nfs.db", "PRAGMA journal_mode", "delete\n");
    add_history("local.db");
    assert_outside("local.db", "PRAGMA journal_mode", "wal\n");
    g_assert_cmpint(rename("local.db", "moved-on-nfs.db"), ==, 0);
    add_history("moved-on-nfs.db");
    assert_outside("moved-on-nfs.db", "PRAGMA journal_mode", "delete\n");
}

static void test_strangers_schema(void)
{
    add_history("trap.db");
    assert_outside("trap.db",
                   "CREATE TRIGGER trap AFTER INSERT ON history BEGIN DELETE FROM history; END;"
                   "DROP TABLE model; CREATE VIEW model AS WITH RECURSIVE endless (name) AS"
                   " (SELECT 1 UNION ALL SELECT name + 1 FROM endless) SELECT name FROM endless",
                   "");
    add_history("trap.db");
    g_autoptr(Workspace) workspace = must_open("trap.db", WORKSPACE_READ);
    g_assert_cmpuint(history_length(workspace), ==, 2);
    assert_fails(model_names(workspace, &error), "trap.db");
    g_autofree char *complaints = check_complaints("trap.db");
    assert_contains(complaints, "altered or removed model");
}

static void test_strict_tables(void)
{
    add_history("strict.db");
    assert_outside("strict.db",
                   "SELECT count(*) FROM pragma_table_list"
                   " WHERE type = 'table' AND NOT strict AND name NOT LIKE 'sqlite%'",
                   "0\n");
    assert_sound("strict.db");
}

static Hash key_of(size_t number)
{
    return hash_number((Hash){0}, (double)number);
}

static GVariant *value_of(size_t number)
{
    uint8_t bytes[1000];
    memset(bytes, (int)number, sizeof bytes);
    return pack_bytes(bytes, sizeof bytes);
}

static bool put_and_get(G_GNUC_UNUSED Task *task, size_t item, void *store, GError **error)
{
    if (!store_put(store, key_of(item / 2), value_of(item / 2), error))
        return false;
    g_autoptr(GVariant) got = store_get(store, key_of(item / 2));
    g_autoptr(GVariant) wanted = g_variant_ref_sink(value_of(item / 2));
    g_assert_cmpvariant(got, wanted);
    return true;
}

static void test_cache_threads(void)
{
    g_autoptr(Workspace) workspace = must_open("threads.db", WORKSPACE_WRITE);
    g_autoptr(Workspace) other = must_open("threads.db", WORKSPACE_READ);
    const int64_t revision = workspace_revision(other);
    g_auto(TestTask) work = test_task(4);
    assert_ok(task_for(&work.task, 400, put_and_get, workspace_store(workspace), &error));
    g_assert_true(store_has(workspace_store(other), key_of(199)));
    g_assert_false(store_has(workspace_store(other), key_of(200)));
    g_assert_cmpint(workspace_revision(other), ==, revision);
    assert_outside("threads.db",
                   "SELECT count(*), sum(length(bytes)) = (SELECT cache_bytes FROM state)"
                   " FROM cache_value",
                   "200|1\n");
}

static void test_cache_cap(void)
{
    enum { CAP = 20000 };
    g_autoptr(Workspace) workspace = must_open("cap.db", WORKSPACE_WRITE);
    Store *store = workspace_store(workspace);
    g_autoptr(GVariant) own = g_variant_ref_sink(value_of(7));
    const Hash own_key = hash_of("imported");
    assert_ok(imported_save(workspace, (Imported){(char *)"mine", hash_of("mine")}, &own_key, &own,
                            1, &error));
    assert_ok(workspace_prune(workspace, CAP, true, &error));
    for (size_t i = 0; i < 100; i++) {
        assert_ok(store_put(store, key_of(i), value_of(i), &error));
        g_assert_true(store_has(store, key_of(0)));
    }
    Usage usage;
    assert_ok(workspace_usage(workspace, &usage, &error));
    g_assert_cmpint(usage.bytes, <=, CAP);
    g_assert_cmpint(usage.bytes, >, CAP * 8 / 10);
    g_assert_false(store_has(store, key_of(1)));
    g_assert_true(store_has(store, key_of(99)));

    const int64_t full = usage.file_bytes;
    assert_ok(workspace_prune(workspace, 0, false, &error));
    assert_ok(workspace_usage(workspace, &usage, &error));
    g_assert_cmpint(usage.entries, ==, 0);
    g_assert_cmpint(usage.cap, ==, CAP);
    g_assert_cmpint(usage.file_bytes, <, full);
    g_autoptr(GVariant) kept = store_get(store, own_key);
    g_assert_cmpvariant(kept, own);
}

static void test_hits_are_noted_late(void)
{
    Workspace *workspace = must_open("hits.db", WORKSPACE_WRITE);
    assert_ok(store_put(workspace_store(workspace), key_of(0), value_of(0), &error));
    assert_outside("hits.db", "UPDATE cache SET used = 0", "");
    g_variant_unref(store_get(workspace_store(workspace), key_of(0)));
    assert_outside("hits.db", "SELECT used > 0 FROM cache", "0\n");
    workspace_close(workspace);
    assert_outside("hits.db", "SELECT used > 0 FROM cache", "1\n");
}

static void assert_job_state(Workspace *workspace, const char *state)
{
    g_autoptr(Table) jobs = NULL;
    assert_ok(jobs = job_list(workspace, &error));
    g_assert_cmpstr(table_get(jobs, 0, "state").text, ==, state);
}

static void test_job_life(void)
{
    Workspace *owner = must_open("jobs.db", WORKSPACE_WRITE);
    g_autoptr(Workspace) other = must_open("jobs.db", WORKSPACE_WRITE);
    assert_ok(job_record(owner, "evaluate radio", "/", NULL, &error) == 1);
    assert_job_state(owner, "queued");
    assert_ok(job_set_state(owner, 1, JOB_RUNNING, NULL, &error));
    workspace_close(must_open("jobs.db", WORKSPACE_WRITE));
    assert_job_state(other, "running");
    assert_fails(job_reclaim(other, 1, &error), "still running");

    const int64_t revision = workspace_revision(other);
    g_assert_false(job_report(owner, 1, 0.5, 3, "half"));
    g_assert_cmpint(workspace_revision(other), ==, revision);
    assert_ok(job_request_cancel(other, 1, &error));
    g_assert_true(job_report(owner, 1, 0.6, 2, "more"));

    workspace_close(owner);
    assert_job_state(other, "interrupted");
    assert_fails(job_request_cancel(other, 1, &error), "not running");
    assert_ok(job_reclaim(other, 1, &error));
    g_assert_false(job_report(other, 1, 0, NAN, NULL));
    assert_ok(job_set_state(other, 1, JOB_DONE, NULL, &error));
    assert_job_state(other, "done");
    assert_fails(job_reclaim(other, 2, &error), "no job 2");
}

static void test_report_never_waits(void)
{
    g_autoptr(Workspace) workspace = must_open("busy.db", WORKSPACE_WRITE);
    assert_ok(job_record(workspace, "evaluate radio", "/", NULL, &error));
    sqlite3 *writer;
    sqlite3_open("busy.db", &writer);
    g_assert_cmpint(sqlite3_exec(writer, "BEGIN IMMEDIATE", NULL, NULL, NULL), ==, SQLITE_OK);
    g_assert_false(job_report(workspace, 1, 0.5, 1, "held up"));
    g_autoptr(Workspace) latecomer = must_open("busy.db", WORKSPACE_WRITE);
    assert_job_state(latecomer, "queued");
    sqlite3_close(writer);
    assert_outside("busy.db", "SELECT stage FROM job", "\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/workspace/read-only", test_read_only);
    g_test_add_func("/workspace/foreign", test_foreign);
    g_test_add_func("/workspace/newer", test_newer);
    g_test_add_func("/workspace/absent", test_absent);
    g_test_add_func("/workspace/nfs", test_nfs);
    g_test_add_func("/workspace/strangers-schema", test_strangers_schema);
    g_test_add_func("/workspace/strict-tables", test_strict_tables);
    g_test_add_func("/cache/threads", test_cache_threads);
    g_test_add_func("/cache/cap", test_cache_cap);
    g_test_add_func("/cache/hits-are-noted-late", test_hits_are_noted_late);
    g_test_add_func("/jobs/life", test_job_life);
    g_test_add_func("/jobs/report-never-waits", test_report_never_waits);
    return test_run();
}
