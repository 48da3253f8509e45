/* What is known of audio files, and how a change to one is noticed. */
#pragma once

#include "db/workspace.h"
#include "src/audio/stream.h"
#include "src/base/task.h"

typedef struct {
    int64_t size;
    Hash stamp; /* of the size and times when it was surveyed, with the channel and track */
    Survey survey;
} FileFacts;

typedef struct {
    Source source;
    FileFacts *facts; /* what was known before, or zeros */
    char *problem;    /* set if the file cannot be used; the caller frees it */
    bool missing;
    bool changed; /* `facts` are new */
} FileCheck;

/* The stamp of the file as it is now; false unless it is a regular file. */
bool file_stamp(const Source *source, Hash *stamp);

bool file_is_unchanged(const Source *source, const FileFacts *facts);

/* Brings each file's facts up to date, in parallel. A file is decoded only if neither its facts nor
 * the cache match its size and times, and once however often it is named. Where there is a problem
 * the facts keep their survey, so that a moved file can be recognised. */
bool files_check(Workspace *workspace, FileCheck *checks, size_t count, Task *task, GError **error);

/* Surveys plain files in parallel, and decodes only those that are new or changed since the
 * workspace last saw them. Fills in each source's content. A file that fails gets a failure notice,
 * and a survey with a rate of 0. */
bool files_survey(Workspace *workspace, Source *sources, Survey *surveys, size_t count, Task *task,
                  GError **error);
