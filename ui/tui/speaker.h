/* Makes a stream heard: through libao, or without a sound device, as a WAV on the standard input of
 * the shell command in $ATOMSCOPE_PLAYER. */
#pragma once

#include "src/audio/stream.h"

typedef struct {
    void (*moved)(void *data, double seconds); /* called about 25 times a second */
    void *data;
    const Progress *progress; /* cancelling it stops the sound */
} Audience;

/* Returns when the sound has ended, so it wants a thread of its own, in which it blocks SIGPIPE.
 * Calls take turns. Sets `*unheard` if there is no way to play. */
bool speaker_play(Stream *stream, int rate, Audience audience, bool *unheard, GError **error);
