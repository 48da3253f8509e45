/* Commands running in background threads, for the workbench. Two jobs run at once and the rest
 * wait their turn; commands that are no jobs start at once. Call all this from one thread. */
#pragma once

#include "db/jobs.h"
#include "ui/command/call.h"

typedef struct Queue Queue;
typedef struct Job Job;

/* `wake` is called from any thread when a job has changed its state or has output. Progress wakes
 * no one: poll it while queue_active is not 0. */
Queue *queue_new(Pool *pool, void (*wake)(void *data), void *data);

/* Cancels what is left, and waits for it. */
void queue_free(Queue *queue);

/* Takes the invocation. The job belongs to the queue. */
Job *queue_submit(Queue *queue, Invocation *invocation);

size_t queue_active(const Queue *queue); /* those queued or running */

JobState job_state(const Job *job);
const Invocation *job_invocation(const Job *job);
int64_t job_id(const Job *job); /* of the record that it is working on; 0 without one */
Progress *job_progress(const Job *job);
char *job_notices(Job *job); /* so far, a line each; the caller frees them */
void job_cancel(Job *job);

/* Either a table, perhaps with a figure, or a text. */
typedef struct {
    Table *table;
    Figure *figure;
    char *text;
} Output;

/* Only once the job has ended. */
const GArray *job_outputs(const Job *job); /* Output */
const Wish *job_wish(const Job *job);
const char *job_error(const Job *job); /* or NULL */
