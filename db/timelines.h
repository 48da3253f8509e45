/* Stored timelines. Each belongs to one recording: a path, a channel and track, and a content. It
 * keeps what the model said apart from what a person has confirmed or corrected, so that either can
 * be replaced without the other. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"
#include "src/experiment/segment.h"

typedef struct {
    int64_t id;
    Source source;      /* with its content; the path is absolute, and owned by `spans` */
    Hash stamp, method; /* file_stamp and segmenter_key; zeros where they are not known */
    double seconds;
    int rate;
    int64_t made;    /* when the prediction was, in microseconds */
    bool replaced;   /* the file now holds other audio */
    char *model;     /* its name, or NULL */
    Timeline *spans; /* the prediction, with the reviewed spans over it */
    /* NULL unless it was loaded in full. */
    Timeline *prediction;
    GBytes *outline;
} StoredTimeline;

void stored_timeline_free(StoredTimeline *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredTimeline, stored_timeline_free)

/* Makes `fresh` describe what was found, which it borrows. */
void stored_timeline_take(StoredTimeline *fresh, const Segmentation *found);

StoredTimeline *timeline_load(Workspace *workspace, int64_t id, bool in_full, GError **error);

/* Sets `*id` to the timeline that `method` made of the file as it was at `stamp`, or to 0. */
bool timeline_recall(Workspace *workspace, const Source *source, Hash stamp, Hash method,
                     int64_t *id, GError **error);

/* Sets a number aside, in order, for each of the paths that has no timeline, and 0 for the others.
 * Passed on in StoredTimeline.id, they make the numbers independent of which file is done first. */
bool timeline_reserve(Workspace *workspace, char *const *paths, size_t count, int64_t *ids,
                      GError **error);

/* Stores `fresh`, which has no `spans`, under the recording's reviewed spans, and returns the
 * outcome. An empty prediction leaves the stored one. A recording that has moved keeps its
 * timeline. One whose audio has changed gets a new one, and the old one stays, with a warning, if
 * any of it was reviewed. */
StoredTimeline *timeline_save(Workspace *workspace, const StoredTimeline *fresh, Progress *progress,
                              GError **error);

/* Changes the reviewed spans, in one transaction and as one step for timeline_undo. `stored` is
 * loaded in full, and `reviewed` holds its confirmed and corrected spans. */
typedef void ReviewFn(const void *data, const StoredTimeline *stored, Timeline *reviewed);
bool timeline_review(Workspace *workspace, int64_t id, ReviewFn *change, const void *data,
                     GError **error);
bool timeline_undo(Workspace *workspace, int64_t id, GError **error);

/* The confirmed and corrected spans of `timeline`. */
Timeline *timeline_reviewed(const Timeline *timeline);

bool timeline_remove(Workspace *workspace, int64_t id, GError **error);

/* timeline, file, seconds, spans, speech_percent, music_percent, reviewed_percent,
 * least_confidence, model, state ("replaced" or blank); by file. */
Table *timeline_list(Workspace *workspace, GError **error);

/* For workspace_merge: both are inside their transactions. Returns whether anything was new. */
bool timeline_merge(Workspace *to, Workspace *from, int64_t id, Progress *progress);
