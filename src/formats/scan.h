/* Walks a folder by names and file types alone. It opens no file, since one may be the workspace,
 * and closing that would drop SQLite's locks. */
#pragma once

#include "src/base/progress.h"

/* Appends the paths of the audio files, sorted, and those of the other visible files to `others`
 * (which may be NULL). `passed_over` grows by all that is no audio. */
bool scan_folder(const char *folder, GPtrArray *audio, GPtrArray *others, size_t *passed_over,
                 Progress *progress, GError **error);
