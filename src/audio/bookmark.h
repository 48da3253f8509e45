/* A decoder that cannot seek, kept where its last span ended. The spans of a long recording, read
 * in order, then cost one decoding in all and not one each. */
#pragma once

#include "src/audio/decoder.h"
#include "src/audio/stream.h"

/* All zeros when it holds nothing. */
typedef struct {
    Input *input;
    Decoder *decoder;
    int64_t position; /* in frames */
    char *path;
    int track;
} Bookmark;

void bookmark_clear(Bookmark *bookmark);

/* As source_open. The bookmark, which may be NULL, must outlive the stream. */
Stream *source_open_at(const Source *source, int rate, Bookmark *bookmark, Progress *progress,
                       GError **error);
