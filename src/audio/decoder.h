/* A recording as interleaved float frames at its own rate, from whichever decoder suits it. */
#pragma once

#include "src/audio/container.h"

/* Implementations put this first in their own struct. */
typedef struct Decoder Decoder;
struct Decoder {
    /* Up to `count` frames; 0 at the end, −1 with an error. */
    ssize_t (*read)(Decoder *decoder, float *frames, size_t count, GError **error);
    /* NULL unless it is exact. Called before any read; after a failure, only `free` is. */
    bool (*seek)(Decoder *decoder, int64_t frame);
    void (*free)(Decoder *decoder);
    Input *input; /* not owned */
    int rate, channels;
    double expected_frames; /* a guess, or 0 */
    char codec[32];
    bool damaged;   /* something was passed over */
    bool cut_short; /* the end comes too early */
};

/* The rate and the channels are within the limits. `track` counts from 1, and 0 is the first. */
Decoder *decoder_open(Input *input, int track, GError **error);

/* The first track, without ffmpeg and with no check of the limits; NULL if that cannot be. */
Decoder *decoder_open_with_library(Input *input);

/* As `read`, but returns fewer than `count` frames only at the end, and none that is not sound. */
ssize_t decoder_read(Decoder *decoder, float *frames, size_t count, GError **error);

/* The first two return NULL for a file that they cannot read. */
Decoder *decoder_open_sndfile(Input *input, Container container);
Decoder *decoder_open_mpeg(Input *input, Container container);
Decoder *decoder_open_ffmpeg(Input *input, int track, GError **error);

/* Opening a file writes libsndfile's global error state, so openings are put between these. */
void sndfile_lock(void);
void sndfile_unlock(void);
