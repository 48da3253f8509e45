/* Label files: timelines as annotation tools and other programs keep them. */
#pragma once

#include "src/base/error.h"
#include "src/formats/timeline.h"

#include <stdio.h>

enum { LABELS_MOST_SPANS = 2000000 }; /* in one file */

/* "csv", "audacity", …, NULL-terminated. The caller frees the array but not the names. */
const char **labels_format_names(void);

/* The format to write for a path such as "show.rttm" or "show.ina.csv"; NULL if it names none. */
const char *labels_format_of_path(const char *path);

/* An ending such as ".TextGrid" for which labels_format_of_path gives `format`. NULL, with a usage
 * error, for an unknown format. */
const char *labels_extension(const char *format, GError **error);

/* One Timeline for each recording of the file, in order of appearance, and always at least one. The
 * array owns them. `format` is NULL to tell it from the name and the content. Spans count as
 * confirmed, unless the file gives them a confidence or a state. */
GPtrArray *labels_read(const char *path, const char *format, GError **error);

/* Writes nothing, and fails, if the times and labels would not read back as they are, as with a
 * space in an RTTM label or several recordings in a TextGrid. Only "csv" keeps confidence and
 * state. Write errors stay in the stream. */
bool labels_write(FILE *stream, const char *format, const Timeline *const *timelines, size_t count,
                  GError **error);

/* Which of `timelines` is about the recording at `path`: the one whose name matches the longest end
 * of it, with or without the extension, or else one that has no name. NULL if there is none. */
const Timeline *labels_pick(const GPtrArray *timelines, const char *path);

/* Looks for show.EXT and show.wav.EXT beside show.wav, passing over files that are not labels, such
 * as a transcript. `*timeline` is NULL if there is none. `path`, unless NULL, gets the file's name,
 * which the caller frees. Fails on a damaged file, and on two files that disagree. */
bool labels_find_beside(const char *recording, Timeline **timeline, char **path, GError **error);
