/* Runs one command to its end on the calling thread. If it is a job, this keeps its record: the
 * state, the progress, the log, and whether another process has cancelled it. */
#pragma once

#include "ui/command/call.h"

#include <pthread.h>
#include <stdatomic.h>

/* The shell and the queue each put one first in their own struct, and fill in `host.show`,
 * `host.text` and the hooks. */
typedef struct Runner Runner;
struct Runner {
    Host host;
    void (*notice)(Runner *runner, NoticeKind kind, const char *text);
    /* Optional. Called once a job is recorded as queued; returns when it may start. */
    void (*wait_turn)(Runner *runner);
    Pool *pool;
    Progress *progress;
    _Atomic int64_t job;      /* the record that is being worked on, or 0 */
    _Atomic int silent_calls; /* while one runs, notes go to the log alone */
    Wish wish;
    pthread_mutex_t lock; /* guards `log` */
    GString *log;
};

void runner_init(Runner *runner, Pool *pool);
void runner_clear(Runner *runner);

bool runner_run(Runner *runner, const Invocation *invocation, GError **error);

/* The notices from byte `from` on, a line each; the caller frees them. */
char *runner_log(Runner *runner, size_t from);
