#include "ui/jobs/queue.h"

#include "ui/jobs/runner.h"

#include <sys/resource.h>

enum { JOBS_AT_ONCE = 2, NICENESS = 10, PATIENCE_NANOSECONDS = 200000000 };

struct Queue {
    Pool *pool;
    void (*wake)(void *data);
    void *data;
    GPtrArray *jobs;
    pthread_mutex_t lock; /* guards `line` */
    pthread_cond_t moved;
    GQueue line; /* the jobs that are running, and then those that wait */
};

struct Job {
    Runner runner;
    Queue *queue;
    Invocation *invocation;
    pthread_t thread;
    bool has_thread;
    _Atomic JobState state;
    GArray *outputs;
    GError *error;
};

static void set_state(Job *job, JobState state)
{
    const Queue *queue = job->queue;
    job->state = state;
    queue->wake(queue->data);
}

static bool keep_table(Host *host, const Call *call G_GNUC_UNUSED, Table *table, Figure *figure,
                       GError **error G_GNUC_UNUSED)
{
    g_array_append_vals(((Job *)host)->outputs, &(Output){table, figure, NULL}, 1);
    return true;
}

static bool keep_text(Host *host, const char *text, GError **error G_GNUC_UNUSED)
{
    g_array_append_vals(((Job *)host)->outputs, &(Output){NULL, NULL, g_strdup(text)}, 1);
    return true;
}

static void wake_for_notice(Runner *runner, NoticeKind kind G_GNUC_UNUSED,
                            const char *text G_GNUC_UNUSED)
{
    const Queue *queue = ((Job *)runner)->queue;
    queue->wake(queue->data);
}

/* The wait is timed because another process may cancel the job, and that signals nothing. */
static void wait_turn(Runner *runner)
{
    Job *job = (Job *)runner;
    Queue *queue = job->queue;
    set_state(job, JOB_QUEUED);
    pthread_mutex_lock(&queue->lock);
    g_queue_push_tail(&queue->line, job);
    while (g_queue_index(&queue->line, job) >= JOBS_AT_ONCE &&
           !progress_cancelled(runner->progress)) {
        struct timespec due;
        clock_gettime(CLOCK_REALTIME, &due);
        due.tv_nsec += PATIENCE_NANOSECONDS;
        due.tv_sec += due.tv_nsec / 1000000000L;
        due.tv_nsec %= 1000000000L;
        pthread_cond_timedwait(&queue->moved, &queue->lock, &due);
    }
    pthread_mutex_unlock(&queue->lock);
    set_state(job, JOB_RUNNING);
}

static void *work(void *data)
{
    Job *job = data;
    Queue *queue = job->queue;
    /* On Linux this is for the thread alone, and the workers that it starts: keys come first. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    const bool done = runner_run(&job->runner, job->invocation, &job->error);
    pthread_mutex_lock(&queue->lock);
    g_queue_remove(&queue->line, job);
    pthread_cond_broadcast(&queue->moved);
    pthread_mutex_unlock(&queue->lock);
    set_state(job, done                                    ? JOB_DONE
                   : error_is(job->error, ERROR_CANCELLED) ? JOB_CANCELLED
                                                           : JOB_FAILED);
    return NULL;
}

static void clear_output(void *data)
{
    Output *output = data;
    table_free(output->table);
    g_clear_pointer(&output->figure, figure_free);
    g_free(output->text);
}

static void join_job(Job *job)
{
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    job->has_thread = false;
}

static void job_free(void *data)
{
    Job *job = data;
    join_job(job);
    runner_clear(&job->runner);
    invocation_free(job->invocation);
    g_array_unref(job->outputs);
    g_clear_error(&job->error);
    g_free(job);
}

static bool is_active(const Job *job)
{
    const JobState state = job->state;
    return state == JOB_QUEUED || state == JOB_RUNNING;
}

Queue *queue_new(Pool *pool, void (*wake)(void *data), void *data)
{
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){
        .pool = pool, .wake = wake, .data = data, .jobs = g_ptr_array_new_with_free_func(job_free)};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->moved, NULL);
    return queue;
}

void queue_free(Queue *queue)
{
    for (size_t i = 0; i < queue->jobs->len; i++)
        job_cancel(queue->jobs->pdata[i]);
    g_ptr_array_unref(queue->jobs);
    pthread_cond_destroy(&queue->moved);
    pthread_mutex_destroy(&queue->lock);
    g_free(queue);
}

Job *queue_submit(Queue *queue, Invocation *invocation)
{
    for (size_t i = 0; i < queue->jobs->len; i++)
        if (!is_active(queue->jobs->pdata[i]))
            join_job(queue->jobs->pdata[i]); /* which gives its stack back */
    Job *job = g_new(Job, 1);
    *job = (Job){.runner = {.host = {keep_table, keep_text, NULL, true},
                            .notice = wake_for_notice,
                            .wait_turn = wait_turn},
                 .queue = queue,
                 .invocation = invocation,
                 .state = JOB_RUNNING,
                 .outputs = g_array_new(false, false, sizeof(Output))};
    g_array_set_clear_func(job->outputs, clear_output);
    runner_init(&job->runner, queue->pool);
    g_ptr_array_add(queue->jobs, job);
    const int failure = pthread_create(&job->thread, NULL, work, job);
    job->has_thread = !failure;
    if (failure) {
        fail(&job->error, "cannot start a thread: %s", g_strerror(failure));
        set_state(job, JOB_FAILED);
    }
    return job;
}

size_t queue_active(const Queue *queue)
{
    size_t active = 0;
    for (size_t i = 0; i < queue->jobs->len; i++)
        active += is_active(queue->jobs->pdata[i]);
    return active;
}

JobState job_state(const Job *job)
{
    return job->state;
}

const Invocation *job_invocation(const Job *job)
{
    return job->invocation;
}

int64_t job_id(const Job *job)
{
    return job->runner.job;
}

Progress *job_progress(const Job *job)
{
    return job->runner.progress;
}

char *job_notices(Job *job)
{
    return runner_log(&job->runner, 0);
}

void job_cancel(Job *job)
{
    progress_cancel(job->runner.progress);
    pthread_cond_broadcast(&job->queue->moved);
}

const GArray *job_outputs(const Job *job)
{
    return job->outputs;
}

const Wish *job_wish(const Job *job)
{
    return &job->runner.wish;
}

const char *job_error(const Job *job)
{
    return job->error ? job->error->message : NULL;
}
