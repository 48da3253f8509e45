/* The record of jobs, and the history of commands. The Workspace that starts a job holds a lock
 * for it until it ends the job or is closed; an unfinished job without its lock is interrupted. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"

typedef enum {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
    JOB_INTERRUPTED,
} JobState;

const char *job_state_name(JobState state);

/* Records a queued job, signed with `key` unless that is NULL. Returns the id, or 0 on an error. */
int64_t job_record(Workspace *workspace, const char *command, const char *directory, GBytes *key,
                   GError **error);

/* Queues an old job again; fails if it is queued or running anywhere. */
bool job_reclaim(Workspace *workspace, int64_t id, GError **error);

/* `message` may be NULL. A final state releases the lock. */
bool job_set_state(Workspace *workspace, int64_t id, JobState state, const char *message,
                   GError **error);

/* Never waits for another writer, and so may skip the update. Returns whether someone has asked
 * for the job to be cancelled. Any connection may report. */
bool job_report(Workspace *workspace, int64_t id, double fraction, double seconds_left,
                const char *stage);

bool job_request_cancel(Workspace *workspace, int64_t id, GError **error);

typedef struct {
    int64_t id;
    char *command, *directory;
    bool is_signed; /* by the key that it was read with, and not altered since */
} JobLine;

/* `key` may be NULL. */
bool job_line_read(Workspace *workspace, int64_t id, GBytes *key, JobLine *line, GError **error);
void job_line_clear(JobLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobLine, job_line_clear)

bool job_set_log(Workspace *workspace, int64_t id, const char *log, GError **error);
char *job_log(Workspace *workspace, int64_t id, GError **error); /* a notice a line */

/* id, state, progress (percent), seconds_left, stage, started, command, message, result */
Table *job_list(Workspace *workspace, GError **error);

/* Commands that changed the workspace, in order. */
bool history_add(Workspace *workspace, const char *command, const char *directory, GError **error);
Table *history_table(Workspace *workspace, GError **error); /* command, directory, time */
