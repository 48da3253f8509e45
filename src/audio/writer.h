/* Writes mono audio, whole or not at all. The format follows the extension: float WAV for .wav
 * and for "-" (standard output, which may be a pipe), or .flac, .ogg, .aiff or .au. */
#pragma once

#include "src/base/error.h"

typedef struct AudioWriter AudioWriter;

AudioWriter *audio_writer_open(const char *path, int rate, GError **error);
bool audio_writer_add(AudioWriter *writer, const float *samples, size_t count, GError **error);
bool audio_writer_commit(AudioWriter *writer, GError **error);
void audio_writer_free(AudioWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AudioWriter, audio_writer_free)
