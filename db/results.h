/* Stored results. */
#pragma once

#include "db/workspace.h"
#include "src/experiment/result.h"

/* How a result was made. */
typedef struct {
    const char *command; /* the full line, seed included */
    const char *directory;
    uint64_t seed;
    int64_t job; /* a job has one result: when it is resumed, that one's id is returned */
} ResultOrigin;

/* Returns the id, or 0 on an error. */
int64_t result_save(Workspace *workspace, const Result *result, ResultOrigin origin,
                    GError **error);

/* Without decisions, which result_load_decisions adds to one row. */
Result *result_load(Workspace *workspace, int64_t id, GError **error);
bool result_load_decisions(Workspace *workspace, int64_t id, Result *result, size_t row,
                           GError **error);

/* The id of the result with this name or number, or 0 on an error. */
int64_t result_find(Workspace *workspace, const char *name_or_id, GError **error);

/* One row of texts: name, note, created, command, seed, version, directory. */
Table *result_record(Workspace *workspace, int64_t id, GError **error);

/* result, name, created, dataset, features, protocol, rows, frame_accuracy and clip_accuracy (of
 * the first row), uses_test_labels ("yes" or blank), note, command. The newest comes last. */
Table *result_list(Workspace *workspace, GError **error);

/* An empty text takes the name or note away. */
bool result_set_name(Workspace *workspace, int64_t id, const char *name, GError **error);
bool result_set_note(Workspace *workspace, int64_t id, const char *note, GError **error);
bool result_remove(Workspace *workspace, int64_t id, GError **error);
