/* The spans of a timeline as pieces of audio, in a folder for each label. */
#pragma once

#include "db/timelines.h"

/* Writes FOLDER/LABEL/NAME/START-END.wav for the labels in `only` (NULL-terminated), or for all but
 * silence if it is empty. Removes the pieces that earlier calls cut from this recording, if they
 * are unchanged and no longer a span of it. May be called from any thread. */
bool timeline_cut(const StoredTimeline *stored, const char *folder, const char *name,
                  const char *const *only, Task *task, GError **error);
