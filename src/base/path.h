/* File names as text. Nothing here looks at the disk. */
#pragma once

#include <stdbool.h>

/* Where the extension starts, at its dot; the end of `path` if it has none. */
const char *path_extension(const char *path);

/* `extension` has its dot, and letter case does not count. */
bool path_has_extension(const char *path, const char *extension);

/* Whether `path` is `folder` or lies under it. Both are absolute. */
bool path_is_within(const char *path, const char *folder);

/* A path as typed in `directory`, made absolute; the caller frees it. "-" and a last slash stay,
 * since commands give them a meaning. */
char *path_anchored(const char *typed, const char *directory);

/* $XDG_STATE_HOME/atomscope/`name`, where a user's own state is kept; the caller frees it. */
char *path_of_state(const char *name);
