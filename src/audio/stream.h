/* Mono audio, read in pieces and in constant memory. A stream belongs to one thread at a time. */
#pragma once

#include "src/base/hash.h"
#include "src/base/progress.h"

#include <sys/types.h>

enum { AUDIO_LOWEST_RATE = 1000, AUDIO_HIGHEST_RATE = 768000, AUDIO_MOST_CHANNELS = 64 };

/* A usage error for a working rate outside the limits. */
bool audio_check_rate(int rate, GError **error);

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

/* Over floats in memory. The first borrows them; the others take a reference. */
Stream *stream_of_samples(const float *samples, size_t count);
Stream *stream_of_array(GArray *samples);
Stream *stream_of_array_from(GArray *samples, size_t first);

/* The rest of the stream as floats, but no more than `limit` or 2^30 − 1. The stream
 * can be read on from there; to tell whether all of it fits, ask for one more. NULL on error. */
GArray *stream_read_all(Stream *stream, size_t limit, GError **error);

/* Takes `stream` over, also on failure. Equal rates give it back as it is. */
Stream *stream_resample(Stream *stream, double from_rate, double to_rate, GError **error);

/* The samples unaltered, but for downmixing and resampling to `rate`. Warnings, as of a damaged
 * file, go to `progress`, which also cancels. Standard input may be opened any number of times. */
Stream *source_open(const Source *source, int rate, Progress *progress, GError **error);

/* What one pass over a whole recording finds, whatever the source's span. */
typedef struct {
    Hash content; /* of the downmixed samples and their rate, whatever the container and its tags */
    double seconds;
    int rate, channels;
    char codec[32]; /* "pcm" for anything lossless, else "vorbis", "mp3", … */
    bool silent;    /* empty, or constant */
} Survey;

bool source_survey(const Source *source, Survey *survey, Progress *progress, GError **error);

/* The whole recording as source_open gives it. `survey` is complete once all of it is read. */
Stream *source_open_surveyed(const Source *source, int rate, Survey *survey, Progress *progress,
                             GError **error);
