/* Making recordings, reading them back and measuring them, for the audio tests. */
#pragma once

#include "src/audio/clip.h"
#include "tests/support/support.h"

#include <math.h>
#include <sndfile.h>

enum {
    RATE = 16000,
    WAV_16 = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
    WAV_FLOAT = SF_FORMAT_WAV | SF_FORMAT_FLOAT,
    FLAC = SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
    VORBIS = SF_FORMAT_OGG | SF_FORMAT_VORBIS,
    MP3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III,
};

#define FLOATS(array) ((float *)(array)->data)

GArray *zeros(size_t count);
/* A sine of amplitude 0.5, the same in each of the interleaved channels. */
GArray *tone(double hz, double seconds, int rate, int channels);
/* Uniform noise within ±0.25, in steps that 16 bits hold exactly. */
GArray *hiss(size_t count, unsigned seed);

/* Both take the array over. */
void save(const char *path, GArray *frames, int format, int rate, int channels);
void save_bytes(const char *path, GByteArray *bytes);
GByteArray *load_bytes(const char *path);
size_t find_bytes(const GByteArray *bytes, const char *text);

/* Reads to the end in pieces of `piece` samples, and frees the stream. NULL on error. */
GArray *drain(Stream *stream, size_t piece, GError **error);

/* At RATE. The notices must hold `warning` and the path, or be empty if it is NULL. */
GArray *decode(Source source, const char *warning);
size_t decoded_length(const char *path, const char *warning);
/* Decoding must fail with ERROR_INPUT, naming the path and the cause. */
void assert_refused(Source source, const char *cause);
Survey survey_of(Source source);

void assert_same(const GArray *a, const GArray *b);
double power_of(const float *x, size_t count); /* without DC */
/* The energy of `truth` over that of the difference, in dB. */
double match_db(const float *x, const float *truth, size_t count);
/* The power between two frequencies, from Hann-windowed spectra, at RATE. */
double band_power(const GArray *x, double low_hz, double high_hz);
