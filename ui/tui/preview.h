/* What a file browser says of the entry under its cursor. This reads files, so it is for loads. */
#pragma once

#include "src/base/progress.h"

/* The length and format of a recording, or the classes that a folder or manifest would give as a
 * dataset, or why it would give none. The caller frees it. */
char *preview_of(const char *path, bool as_dataset, Progress *progress);
