/* Audio that can be read again from any sample. Short audio is held in memory; long audio is
 * decoded anew each time. A Tape is immutable, counts its references, and may be shared between
 * threads. */
#pragma once

#include "src/audio/clip.h"

enum { TAPE_MOST_HELD = 1 << 22 }; /* samples */

typedef struct {
    Clip clip; /* with its own copies of the paths */
    int rate;
    GArray *held; /* float, or NULL */
} Tape;

/* Reads nothing yet. */
Tape *tape_of_clip(const Clip *clip, int rate);

/* Copies the samples. */
Tape *tape_of_samples(const float *samples, size_t count, int rate);

/* The same audio, held in memory if it is short enough. */
Tape *tape_hold(Tape *tape, Progress *progress, GError **error);

Tape *tape_ref(Tape *tape);
void tape_unref(Tape *tape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tape, tape_unref)

/* At most `count` samples from `first` on. The stream does not need the tape afterwards. */
Stream *tape_open(const Tape *tape, size_t first, size_t count, Progress *progress, GError **error);

/* The same samples, as floats. */
GArray *tape_read(const Tape *tape, size_t first, size_t count, Progress *progress, GError **error);
