#include "ui/jobs/runner.h"

#include "config.h"
#include "db/jobs.h"
#include "ui/command/demo.h"
#include "ui/command/inputs.h"
#include "ui/command/signing.h"
#include "ui/jobs/ticker.h"

#include <string.h>

enum { REPORT_MILLISECONDS = 200, MOST_DEPTH = 16, MOST_LOG_BYTES = 4 << 20 };

static void take_notice(void *data, NoticeKind kind, const char *text)
{
    Runner *runner = data;
    pthread_mutex_lock(&runner->lock);
    if (runner->log->len < MOST_LOG_BYTES)
        g_string_append_printf(runner->log, "%s\n", text);
    pthread_mutex_unlock(&runner->lock);
    if (kind != NOTICE_INFO || !runner->silent_calls)
        runner->notice(runner, kind, text);
}

char *runner_log(Runner *runner, size_t from)
{
    pthread_mutex_lock(&runner->lock);
    char *log = g_strdup(runner->log->str + from);
    pthread_mutex_unlock(&runner->lock);
    return log;
}

static bool is_job(const Invocation *invocation)
{
    const unsigned flags = invocation->command->flags;
    bool stores = !(flags & COMMAND_PLAIN_FILES) || invocation->workspace_named ||
                  invocation_has(invocation, "shard");
    for (size_t i = 0; flags & COMMAND_PLAIN_FILES && i < invocation->operands->len; i++) {
        const char *operand = invocation->operands->pdata[i];
        if (g_str_equal(operand, "-"))
            return false; /* standard input cannot be read again */
        g_autofree char *path = invocation_path(invocation, operand);
        stores =
            stores || (flags & COMMAND_STORES_FOLDERS && g_file_test(path, G_FILE_TEST_IS_DIR)) ||
            (invocation->operands->len == 1 &&
             invocation_operand_kind(invocation, i) == VALUE_DATA &&
             (g_str_equal(operand, DEMO_DATASET) || invocation_names_dataset(invocation, operand)));
    }
    return flags & COMMAND_JOB && stores;
}

/* So that a misspelt dataset, or a command in the wrong folder, leaves no empty workspace. */
static bool check_workspace(Call *call, GError **error)
{
    const char *workspace = call->invocation->workspace;
    for (size_t i = 0; call_operand(call, i) && !g_file_test(workspace, G_FILE_TEST_EXISTS); i++) {
        const char *name = call_operand(call, i);
        if (invocation_operand_kind(call->invocation, i) == VALUE_DATASET &&
            !g_str_equal(name, DEMO_DATASET) &&
            !g_file_test(call_path(call, name), G_FILE_TEST_EXISTS) &&
            !g_str_equal(call->invocation->command->name, "dataset add"))
            return fail_usage(error,
                              "unknown dataset '%s': there is no workspace at %s yet; start with "
                              "`dataset add NAME FOLDER`",
                              name, workspace);
    }
    return true;
}

/* Reports on a connection of its own, since the job's may be busy for long. */
typedef struct {
    const Call *call;
    Progress *progress;
    double before, share; /* where this job's part of the progress starts, and its size */
    Workspace *workspace;
} Monitor;

static void report(void *data)
{
    Monitor *monitor = data;
    if (!monitor->workspace)
        monitor->workspace =
            workspace_open(monitor->call->invocation->workspace, WORKSPACE_READ, NULL);
    g_autofree char *stage = progress_stage(monitor->progress);
    const double done = progress_fraction(monitor->progress) - monitor->before;
    if (monitor->workspace && job_report(monitor->workspace, monitor->call->job,
                                         fmin(1, done / fmax(monitor->share, 1e-9)),
                                         progress_seconds_left(monitor->progress), stage))
        progress_cancel(monitor->progress);
}

static bool run_handler(Call *call, GError **error)
{
    Task whole = call->depth == 0 ? task_begin(call->task.pool, call->task.progress) : call->task;
    call->task = whole;
    const bool done = task_check(&call->task, error) && call->invocation->command->run(call, error);
    task_finish(&call->task);
    if (call->depth == 0)
        task_end(&whole);
    return done;
}

static bool end_job(Runner *runner, const Call *call, const GError *failure, size_t log_start,
                    size_t failures, GError **error)
{
    const JobState state = !failure                             ? JOB_DONE
                           : error_is(failure, ERROR_CANCELLED) ? JOB_CANCELLED
                                                                : JOB_FAILED;
    g_autofree char *log = runner_log(runner, log_start);
    g_autofree char *tally =
        failures ? g_strdup_printf("%zu file%s failed", failures, plural(failures)) : NULL;
    if (*log)
        job_set_log(call->writer, call->job, log, NULL);
    return job_set_state(call->writer, call->job, state,
                         state == JOB_FAILED ? failure->message : tally, error);
}

/* Returns the job's id, or 0. */
static int64_t queue_job(Call *call, Workspace *workspace, GError **error)
{
    const Invocation *invocation = call->invocation;
    if (invocation->resumes)
        return job_reclaim(workspace, invocation->resumes, error) ? invocation->resumes : 0;
    g_autoptr(GBytes) key = invocation_written_option(invocation) ? signing_key() : NULL;
    return job_record(workspace, call_line(call), invocation->directory, key, error);
}

static bool run_job(Runner *runner, Call *call, GError **error)
{
    Workspace *workspace =
        check_workspace(call, error) ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    if (!workspace || !(call->job = queue_job(call, workspace, error)))
        return false;
    const int64_t outer = atomic_exchange(&runner->job, call->job);
    g_autofree char *earlier = runner_log(runner, 0);
    const size_t failures = progress_failures(runner->progress);
    Monitor monitor = {call, runner->progress, progress_fraction(runner->progress),
                       call->task.share, NULL};
    Ticker *ticker = ticker_start(REPORT_MILLISECONDS, report, &monitor);
    if (call->depth == 0 && runner->wait_turn)
        runner->wait_turn(runner);
    GError *failure = NULL;
    if (job_set_state(workspace, call->job, JOB_RUNNING, NULL, &failure))
        run_handler(call, &failure);
    ticker_stop(ticker);
    g_clear_pointer(&monitor.workspace, workspace_close);
    const bool recorded =
        end_job(runner, call, failure, strlen(earlier),
                progress_failures(runner->progress) - failures, failure ? NULL : error);
    if (outer)
        runner->job = outer;
    if (failure)
        g_propagate_error(error, failure);
    return !failure && recorded;
}

static bool run_call(Runner *runner, Call *call, GError **error)
{
    const Invocation *invocation = call->invocation;
    if (invocation->version)
        return call_print(call, PACKAGE_STRING "\n", error);
    if (invocation->help || !invocation->command)
        return call_help(call, invocation->command, error);
    if (call->depth > MOST_DEPTH)
        return fail(error, "session files are nested more than %d deep", MOST_DEPTH);
    if (!call_check_output(call, error) ||
        !(is_job(invocation) ? run_job(runner, call, error) : run_handler(call, error)))
        return false;
    if (!call->job && !(invocation->command->flags & COMMAND_CHANGES))
        return true;
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    return workspace && history_add(workspace, call_line(call), invocation->directory, error);
}

static void pass_wish(Call *call, Wish *to)
{
    if (call->wish.kind == WISH_NONE || call->invocation->silent)
        return;
    wish_clear(to);
    *to = call->wish;
    call->wish = (Wish){0};
}

static bool run_inner(Host *host, Call *outer, const Invocation *invocation, double share,
                      GError **error)
{
    Call call = call_begin(invocation, host, task_part(&outer->task, share), outer->depth + 1);
    Runner *runner = (Runner *)host;
    runner->silent_calls += invocation->silent;
    const bool done = run_call(runner, &call, error);
    runner->silent_calls -= invocation->silent;
    pass_wish(&call, &outer->wish);
    call_end(&call);
    return done;
}

void runner_init(Runner *runner, Pool *pool)
{
    runner->host.run = run_inner;
    runner->pool = pool;
    runner->progress = progress_new(take_notice, runner);
    runner->log = g_string_new(NULL);
    pthread_mutex_init(&runner->lock, NULL);
}

void runner_clear(Runner *runner)
{
    progress_free(runner->progress);
    g_string_free(runner->log, true);
    pthread_mutex_destroy(&runner->lock);
    wish_clear(&runner->wish);
}

bool runner_run(Runner *runner, const Invocation *invocation, GError **error)
{
    const Task task = {.pool = runner->pool, .progress = runner->progress, .share = 1};
    Call call = call_begin(invocation, &runner->host, task, 0);
    const bool done = run_call(runner, &call, error);
    pass_wish(&call, &runner->wish);
    call_end(&call);
    return done;
}
