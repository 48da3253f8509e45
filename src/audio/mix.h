/* Streams that are made of others. */
#pragma once

#include "src/audio/stream.h"

/* `stream` plus `gain` times `added`, for the length of the first. Takes both over. */
Stream *mix_sum(Stream *stream, Stream *added, double gain);

/* Takes `stream` over. */
Stream *mix_scale(Stream *stream, double gain);

/* `length` samples of a recording from sample `offset`, going back to its start when it ends. They
 * come from `decoded`, or from the file if that is NULL. */
Stream *mix_loop(const Source *source, GArray *decoded, int rate, size_t offset, size_t length,
                 Progress *progress);
