/* The waveforms of a stretch of a decomposition, reduced to what a picture can show. */
#pragma once

#include "src/audio/stream.h"
#include "src/base/task.h"

typedef enum { VOICE_SIGNAL, VOICE_APPROXIMATION, VOICE_RESIDUAL, VOICE_COUNT } Voice;

extern const char *const voice_names[VOICE_COUNT];

/* Each voice has the lowest and then the highest of every `stride` samples, or with a stride of 1
 * the samples themselves. */
typedef struct {
    size_t first, samples, stride;
    GArray *values[VOICE_COUNT]; /* float */
    double energy[VOICE_COUNT];
    float peak; /* of the signal */
} Outline;

Outline *outline_new(size_t first, size_t stride);
Outline *outline_copy(const Outline *outline);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* Appends samples. `other` is the approximation or the residual, as `which` says. */
void outline_add(Outline *outline, const float *signal, const float *other, Voice which,
                 size_t count);

/* Appends the rest of two streams. Without an `approximation`, that voice is silent. */
bool outline_read(Outline *outline, Stream *signal, Stream *approximation, Task *task,
                  GError **error);
