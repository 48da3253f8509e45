/* Small datasets, results and workspaces for db's tests. */
#pragma once

#include "db/dataset_update.h"
#include "db/results.h"
#include "src/sparse/dictionary.h"
#include "tests/support/program.h"

/* Runs `call`, which takes &error last, and asserts that it succeeds, or fails saying `part`. */
#define assert_ok(call)                \
    do {                               \
        GError *error = NULL;          \
        const bool succeeded = (call); \
        g_assert_no_error(error);      \
        g_assert_true(succeeded);      \
    } while (0)
#define assert_fails(call, part)               \
    do {                                       \
        g_autoptr(GError) error = NULL;        \
        g_assert_false(call);                  \
        g_assert_nonnull(error);               \
        assert_contains(error->message, part); \
    } while (0)

Workspace *must_open(const char *path, WorkspaceMode mode);

void write_sound(const char *path, const char *kind, int seed, size_t count, int rate);

/* What the real program prints as CSV, having succeeded; the caller frees it. */
char *output_of(const char *workspace, const char *line);

/* These return what the work said; the caller frees it. */
char *must_add(Workspace *workspace, const char *name, const char *path);
char *must_rescan(Workspace *workspace, const char *name, const char *root);

/* A cell of the clip whose file is `file`, or NULL; the caller frees it. */
char *clip_field(Workspace *workspace, const char *name, const char *file, const char *column);
int64_t clip_id(Workspace *workspace, const char *name, const char *file);
#define assert_clip(workspace, name, file, column, wanted)                  \
    do {                                                                    \
        g_autofree char *found = clip_field(workspace, name, file, column); \
        g_assert_cmpstr(found, ==, wanted);                                 \
    } while (0)

/* Two classes in turn, two folds, groups of `per_group` clips. The first `wrong` clips of each row
 * are mistaken. */
Result *made_up_result(int rows, int clips, int per_group, int wrong);
int64_t must_save(Workspace *workspace, const Result *result);
Dictionary *made_up_dictionary(int seed);

/* Through a plain SQLite connection, as another program would: "a|b\n" for each row. */
char *outside_query(const char *path, const char *script);
#define assert_outside(path, script, wanted)                  \
    do {                                                      \
        g_autofree char *found = outside_query(path, script); \
        g_assert_cmpstr(found, ==, wanted);                   \
    } while (0)

/* What `workspace check` complains of, or ""; the caller frees it. */
char *check_complaints(const char *path);
void assert_sound(const char *path);

GBytes *file_bytes(const char *path);
