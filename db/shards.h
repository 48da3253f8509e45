/* The record of which shards of a command have finished. */
#pragma once

#include "db/workspace.h"
#include "src/base/table.h"

/* Notes that `command`, given without its --shard, has finished part `part` (from 1) of `parts`. */
bool shard_record(Workspace *workspace, const char *command, int part, int parts, GError **error);

/* command, shards, missing (such as "2, 5-7", or blank) */
Table *shard_list(Workspace *workspace, GError **error);

/* For workspace_merge, within its transaction. Returns whether the shard was new. */
bool shard_insert(Workspace *workspace, const char *command, int64_t part, int64_t parts);
