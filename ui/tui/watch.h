/* A thread that notices commits to the workspace, by this process or another. It sleeps on inotify,
 * and looks twice a second only while some job is running. */
#pragma once

#include "src/base/table.h"
#include "ui/command/command.h"

/* What the prompt, the forms and the header need at hand. Anything here may be NULL. */
typedef struct {
    Table *jobs;                /* from job_list */
    GStrv names[VALUE_JOB + 1]; /* by ValueKind */
} Overview;

void overview_clear(Overview *overview);

typedef struct Watch Watch;

/* `wake` is called from the watch's thread when there is news. */
Watch *watch_new(const char *path, void (*wake)(void *data), void *data);
void watch_free(Watch *watch);

/* Has it look now, for file systems that send no events. */
void watch_poke(Watch *watch);

typedef enum { NEWS_NONE, NEWS_JOBS, NEWS_CHANGED } News;

/* Brings `overview` up to date. */
News watch_take(Watch *watch, Overview *overview);

/* Whether it has looked since it began and since the last poke, and that news has been taken. */
bool watch_is_current(Watch *watch);

/* Whether a row of job_list is queued or running. */
bool job_row_is_active(const Table *jobs, size_t row);
