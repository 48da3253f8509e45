/* A clip is a recipe for audio: a source, and any mixture and noise with their seed. It is rendered
 * on demand, and its key names the result. */
#pragma once

#include "src/audio/stream.h"

typedef enum { NOISE_NONE, NOISE_WHITE, NOISE_PINK, NOISE_RECORDED } NoiseKind;

/* A second recording starts at a seeded offset, and loops if it is the shorter. Levels compare
 * powers, without DC, over the clip's length. */
typedef struct {
    Source source;
    Source under;    /* mixed in when it has a path */
    double under_db; /* how far `source` is above it */
    NoiseKind noise;
    Source noise_source; /* for NOISE_RECORDED */
    double snr_db; /* −INFINITY: the noise alone, at one fixed level, for the clip's length */
    uint64_t seed; /* the noise depends on this, the sources and the level alone */
} Clip;

/* Depends on the sources' content, never on their paths. */
Hash clip_key(const Clip *clip);

/* One thread's memory of the last few short recordings that it decoded, so that the clips made from
 * one source cost one decoding. Long ones stream, twice if their power is needed. */
typedef struct Renderer Renderer;
Renderer *renderer_new(void);
void renderer_free(Renderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renderer, renderer_free)

/* Free the stream before the renderer opens another. */
Stream *clip_open(const Clip *clip, int rate, Renderer *renderer, Progress *progress,
                  GError **error);
