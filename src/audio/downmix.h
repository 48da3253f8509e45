/* Channels into one: their mean, or the loudest for as long as they cancel. That is judged on each
 * block before it is mixed, so no sound is lost, whatever came before it. */
#pragma once

#include <stddef.h>

enum { DOWNMIX_BLOCK = 4096 };

typedef struct Downmix Downmix;

/* `channel` counts from 1; 0 mixes them all. */
Downmix *downmix_new(int channels, int channel, int rate);
void downmix_free(Downmix *downmix);

/* Mixes the next block of interleaved frames; only the last may be shorter than DOWNMIX_BLOCK.
 * Returns the channel that stood in for the mean, from 1, or 0. */
int downmix_run(Downmix *downmix, const float *frames, size_t count, float *mono);
