/* Datasets: the paths, hashes and labels of recordings. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"
#include "src/base/task.h"
#include "src/experiment/corpus.h"

/* A folder, a manifest or, with a label, one recording. All texts but the path may be NULL. */
typedef struct {
    const char *path;
    const char *label;    /* the class of all its clips */
    const char *match;    /* a regular expression that a clip's name must match */
    const char *group_by; /* as for listing_read */
    int channel, track;
} DatasetOrigin;

/* These return NULL on an error. */
GStrv dataset_names(Workspace *workspace, GError **error);

/* dataset, classes, clips, groups, seconds, problems */
Table *dataset_list(Workspace *workspace, GError **error);

/* class, clips, groups, seconds, rates, and the counts of silent, duplicate, unreadable and
 * excluded clips */
Table *dataset_classes(Workspace *workspace, const char *name, GError **error);

/* clip (its id), file, label, group, fold, start, end, seconds, rate, state (ok, silent, duplicate,
 * unreadable or excluded), problem, path */
Table *dataset_clips(Workspace *workspace, const char *name, GError **error);

/* The clips that experiments use: all but the silent, unreadable and excluded. A file whose size or
 * times have changed is hashed again, and one that is gone is left out with a failure notice. */
Corpus *dataset_load(Workspace *workspace, const char *name, Task *task, GError **error);

/* The same, with this channel and track in place of those that it was added with; 0 keeps either.
 */
Corpus *dataset_load_channel(Workspace *workspace, const char *name, int channel, int track,
                             Task *task, GError **error);

/* The path belongs to the caller. The content is zero if the file has been touched. */
bool dataset_clip_source(Workspace *workspace, int64_t clip, Source *source, GError **error);

/* A NULL label brings back the listed one. */
bool dataset_relabel(Workspace *workspace, const int64_t *clips, size_t count, const char *label,
                     GError **error);
bool dataset_exclude(Workspace *workspace, const int64_t *clips, size_t count, bool excluded,
                     GError **error);

bool dataset_remove(Workspace *workspace, const char *name, GError **error);
