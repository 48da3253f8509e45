/* Gaussian noise of a given length, at no particular level. */
#pragma once

#include "src/audio/stream.h"
#include "src/base/random.h"

Stream *noise_white(Random random, size_t length, Progress *progress);

/* Equal power in every octave from about 20 Hz up. */
Stream *noise_pink(Random random, size_t length, int rate, Progress *progress);
