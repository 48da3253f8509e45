/* Job n's lock is byte n of a side file. The locks belong to open files and not to processes, so
 * threads see each other's, and the kernel releases them however the process ends. */
#include "db/jobs.h"

#include "db/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *job_state_name(JobState state)
{
    static const char *const names[] = {"queued", "running",   "done",
                                        "failed", "cancelled", "interrupted"};
    return names[state];
}

static int open_locks(const Workspace *workspace, int flags)
{
    g_autofree char *path = g_strconcat(workspace->path, "-jobs", NULL);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

static struct flock lock_of(int64_t id, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
}

/* Through a descriptor of its own, so that this connection's locks count too. */
static bool is_locked(const Workspace *workspace, int64_t id)
{
    const int file = open_locks(workspace, O_RDONLY);
    if (file < 0)
        return false;
    struct flock lock = lock_of(id, F_WRLCK);
    const bool locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return locked;
}

static void release(Workspace *workspace, int64_t id)
{
    struct flock lock = lock_of(id, F_UNLCK);
    if (workspace->locks >= 0)
        fcntl(workspace->locks, F_OFD_SETLK, &lock);
}

/* The lock comes before the commit, so that no one sees the job without it. */
static bool lock_and_commit(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace->sql;
    if (sql->error)
        return sql_end(sql, error);
    if (workspace->locks < 0)
        workspace->locks = open_locks(workspace, O_RDWR | O_CREAT);
    struct flock lock = lock_of(id, F_WRLCK);
    if (workspace->locks < 0 || fcntl(workspace->locks, F_OFD_SETLK, &lock) != 0)
        fail(sql_error(sql), "%s-jobs: %s", workspace->path, g_strerror(errno));
    if (sql_end(sql, error))
        return true;
    release(workspace, id);
    return false;
}

static void fail_no_job(Sql *sql, int64_t id)
{
    fail_usage(sql_error(sql), "there is no job %ld; `jobs` lists them", (long)id);
}

/* Over all that decides where the job writes; NULL without a key. */
static char *signature_of(GBytes *key, const char *command, const char *directory, const char *home)
{
    if (!key)
        return NULL;
    g_autoptr(GHmac) hmac =
        g_hmac_new(G_CHECKSUM_SHA256, g_bytes_get_data(key, NULL), g_bytes_get_size(key));
    const char *const texts[] = {command, directory, home};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_hmac_update(hmac, (const guchar *)texts[i], (gssize)strlen(texts[i]) + 1);
    return g_strdup(g_hmac_get_string(hmac));
}

int64_t job_record(Workspace *workspace, const char *command, const char *directory, GBytes *key,
                   GError **error)
{
    g_autofree char *signature = signature_of(key, command, directory, workspace->folder);
    const int64_t id = sql_insert(workspace_write(workspace),
                                  "INSERT INTO job (command, directory, home, signature, state)"
                                  " VALUES (?, ?, ?, ?, 'queued')",
                                  as_text(command), as_text(directory), as_text(workspace->folder),
                                  as_text(signature));
    return lock_and_commit(workspace, id, error) ? id : 0;
}

bool job_reclaim(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (is_locked(workspace, id))
        fail(sql_error(sql), "job %ld is still running", (long)id);
    if (!sql_run(sql,
                 "UPDATE job SET state = 'queued', fraction = NULL, seconds_left = NULL,"
                 " stage = NULL, message = NULL, cancel = 0 WHERE id = ?",
                 as_int(id)))
        fail_no_job(sql, id);
    return lock_and_commit(workspace, id, error);
}

bool job_set_state(Workspace *workspace, int64_t id, JobState state, const char *message,
                   GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (!sql_run(sql,
                 "UPDATE job SET state = ?1, message = ?2, seconds_left = NULL, stage = NULL,"
                 " fraction = iif(?1 = 'done', 1, fraction) WHERE id = ?3",
                 as_text(job_state_name(state)), as_text(message), as_int(id)))
        fail_no_job(sql, id);
    const bool ok = sql_end(sql, error);
    if (state > JOB_RUNNING)
        release(workspace, id);
    return ok;
}

bool job_report(Workspace *workspace, int64_t id, double fraction, double seconds_left,
                const char *stage)
{
    Sql *sql = workspace->sql;
    sql->impatient = true;
    sql_run(sql,
            "UPDATE job SET fraction = ?, seconds_left = ?, stage = ?"
            " WHERE id = ? AND state IN ('queued', 'running')",
            as_real(fraction), as_real(seconds_left), as_text(stage), as_int(id));
    sql_end(sql, NULL);
    const bool cancel = sql_int(sql, "SELECT cancel FROM job WHERE id = ?", as_int(id));
    sql_end(sql, NULL);
    sql->impatient = false;
    return cancel;
}

bool job_request_cancel(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_write(workspace);
    Query *job =
        sql_row(sql, "SELECT state IN ('queued', 'running') FROM job WHERE id = ?", as_int(id));
    if (!job)
        fail_no_job(sql, id);
    else if (!column_int(job, 0) || !is_locked(workspace, id))
        fail(sql_error(sql), "job %ld is not running", (long)id);
    sql_run(sql, "UPDATE job SET cancel = 1 WHERE id = ?", as_int(id));
    return sql_end(sql, error);
}

bool job_line_read(Workspace *workspace, int64_t id, GBytes *key, JobLine *line, GError **error)
{
    Sql *sql = workspace_read(workspace);
    Query *job = sql_row(sql, "SELECT command, directory, home, signature FROM job WHERE id = ?",
                         as_int(id));
    if (job) {
        const char *command = column_text(job, 0), *directory = column_text(job, 1),
                   *home = column_text(job, 2);
        g_autofree char *signature = signature_of(key, command, directory, home);
        *line = (JobLine){id, g_strdup(command), workspace_locate(workspace, directory, home),
                          g_strcmp0(signature, column_text(job, 3)) == 0};
    } else
        fail_no_job(sql, id);
    return sql_end(sql, error);
}

void job_line_clear(JobLine *line)
{
    g_free(line->command);
    g_free(line->directory);
}

bool job_set_log(Workspace *workspace, int64_t id, const char *log, GError **error)
{
    Sql *sql = workspace_write(workspace);
    sql_run(sql, "REPLACE INTO job_log VALUES (?, ?)", as_int(id), as_text(log ? log : ""));
    return sql_end(sql, error);
}

char *job_log(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_read(workspace);
    Query *job =
        sql_row(sql, "SELECT log FROM job LEFT JOIN job_log ON job = id WHERE id = ?", as_int(id));
    if (!job)
        fail_no_job(sql, id);
    g_autofree char *log = job ? g_strdup(column_text(job, 0)) : NULL;
    return sql_end(sql, error) ? g_steal_pointer(&log) : NULL;
}

/* The locks are tried before the states are read, or a job that ends between the two would seem
 * interrupted. */
Table *job_list(Workspace *workspace, GError **error)
{
    Sql *sql = workspace_read(workspace);
    g_autoptr(GHashTable) orphans = g_hash_table_new(NULL, NULL);
    Query *job = sql_query(sql, "SELECT id FROM job WHERE state IN ('queued', 'running')");
    while (sql_next(sql, job))
        if (!is_locked(workspace, column_int(job, 0)))
            g_hash_table_add(orphans, GSIZE_TO_POINTER(column_int(job, 0)));
    if (!sql_end(sql, error))
        return NULL;

    g_autoptr(Table) table =
        table_new("id:0,state,progress:0,seconds_left:0,stage,started,command,message,result:0");
    job = sql_query(sql, "SELECT j.id, state IN ('queued', 'running'), state, 100 * fraction,"
                         " seconds_left, stage, datetime(started, 'localtime'), j.command, message,"
                         " r.id FROM job j LEFT JOIN result r ON r.job = j.id ORDER BY j.id");
    while (sql_next(sql, job)) {
        const bool interrupted =
            column_int(job, 1) &&
            g_hash_table_contains(orphans, GSIZE_TO_POINTER(column_int(job, 0)));
        table_put_number(table, column_real(job, 0));
        table_put_text(table, interrupted ? job_state_name(JOB_INTERRUPTED) : column_text(job, 2));
        table_put_number(table, column_real(job, 3));
        table_put_number(table, interrupted ? NAN : column_real(job, 4));
        for (int column = 5; column <= 8; column++)
            table_put_text(table, column_optional(job, column));
        table_put_number(table, column_real(job, 9));
    }
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}

bool history_add(Workspace *workspace, const char *command, const char *directory, GError **error)
{
    Sql *sql = workspace_write(workspace);
    sql_run(sql, "INSERT INTO history (command, directory) VALUES (?, ?)", as_text(command),
            as_text(directory));
    return sql_end(sql, error);
}

Table *history_table(Workspace *workspace, GError **error)
{
    return sql_table(
        workspace_read(workspace), "command,directory,time",
        "SELECT command, directory, datetime(time, 'localtime') FROM history ORDER BY id", error);
}
