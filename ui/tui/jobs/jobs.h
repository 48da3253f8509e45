/* Jobs as the screen shows them: this workbench's own, live, joined with the workspace's records,
 * which hold the past and other processes' jobs. */
#pragma once

#include "ui/jobs/queue.h"
#include "ui/tui/view.h"

typedef struct {
    size_t count; /* queued or running */
    double fraction, seconds_left;
} Workload;

Workload jobs_workload(const Bench *bench);

/* id, state, progress, left, stage, started, command, message, result. The newest comes first.
 * A command with no record has an id below 0, which shows as a blank. */
Table *jobs_table(const Bench *bench);

/* This workbench's job with an id of jobs_table, or NULL; and the other way round. */
Job *jobs_own(const Bench *bench, int64_t id);
int64_t jobs_id(const Bench *bench, const Job *job);

/* Whether a row of jobs_table is in this state. */
bool jobs_row_is(const Table *jobs, size_t row, JobState state);
Style jobs_row_style(const Table *jobs, size_t row);

/* A job's command, meter, learning curves and log. `log` is used for a job that is not our own.
 * `back` is how many lines the log is scrolled back; the number that was possible is returned. */
long job_draw(const Bench *bench, const Table *jobs, size_t row, const char *log, long back,
              Cells *cells, Rect area);
