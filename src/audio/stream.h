/* Mono audio, read in pieces and in constant memory. A stream belongs to one thread at a time. */
#pragma once

#include "src/base/hash.h"
#include "src/base/progress.h"

#include <sys/types.h>

/* A span of a recording. */
typedef struct {
    const char *path;   /* not owned; "-" is standard input */
    Hash content;       /* from source_survey; zero where it is not known */
    int channel, track; /* from 1; 0 averages the channels of the first track */
    double start_s;
    double end_s; /* 0 for the end of the recording */
} Source;

/* Implementations put this first in their own struct. */
typedef struct Stream Stream;
struct Stream {
    ssize_t (*read)(Stream *stream, float *samples, size_t count, GError **error);
    void (*free)(Stream *stream);
    double expected_samples; /* a guess, good for progress alone; 0 if there is none */
};

/* Returns `count` samples, fewer only at the end, or −1 with an error. Faults of the file are
 * ERROR_INPUT, and name it. */
static inline ssize_t stream_read(Stream *stream, float *samples, size_t count, GError **error)
{
    return stream->read(stream, samples, count, error);
}

static inline void stream_free(Stream *stream)
{
    stream->free(stream);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* The samples unaltered, but for downmixing and resampling to `rate`. Warnings, as of a damaged
 * file, go to `progress`, which also cancels. */
Stream *source_open(const Source *source, int rate, Progress *progress, GError **error);

/* What one pass over a whole recording finds. */
typedef struct {
    Hash content; /* of the downmixed samples and their rate, whatever the container and its tags */
    double seconds;
    int rate, channels;
    char codec[32]; /* "pcm" for anything lossless, else "vorbis", "mp3", … */
    bool silent;
} Survey;

bool source_survey(const Source *source, Survey *survey, Progress *progress, GError **error);
