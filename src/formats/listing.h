/* The labelled recordings that a folder or a manifest names. No audio is opened. */
#pragma once

#include "src/base/progress.h"

enum { LISTING_MOST_FILES = 10000000 }; /* in one folder and below it */

typedef struct {
    const char *path;  /* absolute */
    const char *name;  /* relative to the folder or manifest, or as the manifest gives it */
    const char *label; /* one spelling for each class */
    const char *group; /* NULL if none is given */
    const char *fold;  /* NULL if none is given */
    double start_s;
    double end_s; /* 0 for the end of the recording */
} ListingEntry;

typedef struct {
    GArray *entries; /* ListingEntry; a folder's are sorted by name */
    GStringChunk *texts;
    size_t passed_over; /* files that are no audio */
} Listing;

/* `path` is a folder with a folder for each class; a folder of recordings with label files beside
 * them, where each span is an entry and its recording is its group; or a manifest. `group_by` is
 * NULL, "folder" (the folder that holds each file) or a regular expression on the entry's name,
 * whose first capture, or else whose whole match, is the group. It overrides a manifest's groups.
 */
Listing *listing_read(const char *path, const char *group_by, Progress *progress, GError **error);

typedef struct {
    const char *group_by;
    const char *label; /* or NULL: the class of all the audio; `path` may then be one file */
    const char *match; /* or NULL: a regular expression; only entries whose name has it are kept */
} ListingRules;

Listing *listing_choose(const char *path, ListingRules rules, Progress *progress, GError **error);

void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Appends the paths of the audio files under `folder`, sorted, and counts the other files. */
bool listing_find_audio(const char *folder, GPtrArray *paths, size_t *passed_over,
                        Progress *progress, GError **error);
void listing_note_passed_over(const char *folder, size_t count, Progress *progress);
bool listing_is_audio_name(const char *name);
bool listing_is_manifest_name(const char *name);
