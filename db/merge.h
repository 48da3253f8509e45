/* Joining workspaces, such as those of a job's shards. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"
#include "src/base/task.h"

/* Brings in what the workspace at `path` has and this one lacks, and so may be repeated. Nothing
 * here is overwritten: something else under a name in use gets another name, with a warning.
 * Appends rows to `table`, which merge_table_new made. */
bool workspace_merge(Workspace *workspace, const char *path, Table *table, Task *task,
                     GError **error);
Table *merge_table_new(void); /* workspace, kind, added, renamed, present */
