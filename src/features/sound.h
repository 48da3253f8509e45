/* The audible part of a frame, and its spectrograms: what the sets of `best` start from. */
#pragma once

#include "src/base/fft.h"
#include "src/features/frame.h"

#include <stdlib.h>

/* From cpu_floats. */
typedef float Floats;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Floats, free)

/* Zeros follow a sound's samples for this long. */
enum { SOUND_PADDING = 4096 };

typedef struct {
    float *samples; /* without DC and at unit RMS, unless the frame is silent */
    int count;      /* at least 1 */
} Sound;

/* The frame with its stretches of digital silence cut out, since those tell of an editor or a noise
 * gate and not of the sound. */
Sound sound_of_frame(const Frame *frame);
void sound_clear(Sound *sound);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sound, sound_clear)

/* A short-time Fourier transform under a Hann window. It is immutable once made. */
typedef struct {
    int window, hop; /* in samples; the window is at most SOUND_PADDING */
    double bin_hz;
    float *hann;
    Fft *fft;
} Stft;

Stft stft_new(int rate, int window, int hop);
void stft_clear(Stft *stft);

/* The bin nearest to `hz`, or the top one. */
int stft_bin(const Stft *stft, double hz);

/* At least 1. */
int stft_steps(const Stft *stft, Sound sound);

/* [steps][bins] powers of the lowest bins. White noise of unit RMS gives 1 on average. */
Floats *stft_powers(const Stft *stft, Sound sound, int bins);

void sort_floats(float *values, int count);
