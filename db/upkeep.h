/* Checking a workspace, and keeping its size down. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"
#include "src/base/task.h"

/* check, items, faults. Damage gets a failure notice; audio files that are gone get a warning,
 * since the workspace itself is then sound. Nothing is changed. */
Table *workspace_check(Workspace *workspace, Task *task, GError **error);

typedef struct {
    int64_t entries, bytes, cap; /* of the cache */
    int64_t file_bytes;
} Usage;

bool workspace_usage(Workspace *workspace, Usage *usage, GError **error);

/* Drops the cache entries used longest ago until no more than `most_bytes` are left, and gives the
 * room back to the disk. With `keep_as_cap`, the cache stays within that size from now on. */
bool workspace_prune(Workspace *workspace, int64_t most_bytes, bool keep_as_cap, GError **error);
