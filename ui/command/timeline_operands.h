/* How the command line names stored timelines, their recordings, and stretches of time. */
#pragma once

#include "db/timelines.h"
#include "ui/command/call.h"

/* The ids (int64_t) of the timelines that `count` operands from `first` name, in order of their
 * paths. An operand is a number, a recording or a folder, and none at all names every timeline.
 * Only its number names one whose audio was replaced. */
GArray *call_timeline_ids(Call *call, size_t first, size_t count, GError **error);

/* The id of the only timeline that an operand names, or 0. */
int64_t call_timeline_id(Call *call, size_t operand, GError **error);

/* Loads it, under the name that the call's tables give it. */
StoredTimeline *call_timeline(Call *call, int64_t id, bool in_full, GError **error);

/* "12.5-47.25" or "1:05-1:02:03.5"; one time, for the span that holds it; or "all". */
bool stretch_parse(const char *typed, const StoredTimeline *stored, double *start_s, double *end_s,
                   GError **error);

/* Sets the name that tables and label files give the recording. */
void stored_timeline_name(StoredTimeline *stored, const char *name);

/* `path` from `directory` down if it lies under it, else whole; it points into `path`. */
const char *path_below(const char *path, const char *directory);

/* Applies path_below to the files of a timeline_list. */
void timeline_list_shorten(Table *list, const char *directory);

/* A path as stored timelines have it: absolute, and without links but for the file itself, which
 * may be one of a folder of links. The caller frees it. */
char *path_resolve(const char *path);

/* Makes the folders above `path`. */
bool path_make_parent(const char *path, GError **error);
