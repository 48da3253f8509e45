/* A clip is a recipe for audio: a source, and any mixture and noise with their seed. It is rendered
 * on demand, and its key names the result. */
#pragma once

#include "src/audio/stream.h"

typedef enum { NOISE_NONE, NOISE_WHITE, NOISE_PINK, NOISE_RECORDED } NoiseKind;

/* Flags. Each one that is set applies, with parameters drawn from the seed and the sources. */
enum {
    AUGMENT_BAND = 1,   /* the telephone's 300–3400 Hz, or a low-pass at 3.4–7 kHz */
    AUGMENT_REVERB = 2, /* RT60 of 0.15–4 s */
    AUGMENT_EQ = 4,     /* two shelves and two peaks */
    AUGMENT_LEVEL = 8,  /* a drifting gain, compression, and at times soft clipping */
    AUGMENT_SPEED = 16, /* ±20%; the only one that changes the length */
    AUGMENT_HUM = 32,   /* mains hum, buzz or a whistle, 12–40 dB down */
    AUGMENT_ALL = 63,
};

/* A second recording starts at a seeded offset, and loops if it is the shorter. Levels compare
 * powers, without DC, over the clip's length. */
typedef struct {
    Source source;
    bool sung;        /* the source is speech, and is made into singing; it must be short */
    Source under;     /* mixed in when it has a path */
    double under_db;  /* how far `source` is above it */
    unsigned augment; /* AUGMENT_ flags; applied after mixing and before noise */
    NoiseKind noise;
    Source noise_source; /* for NOISE_RECORDED */
    double snr_db; /* −INFINITY: the noise alone, at one fixed level, for the clip's length */
    uint64_t seed; /* the noise depends on this and the sources alone */
} Clip;

/* Whether it is its source and no more. */
static inline bool clip_is_plain(const Clip *clip)
{
    return !clip->sung && !clip->under.path && !clip->augment && clip->noise == NOISE_NONE;
}

/* Depends on the sources' content, never on their paths, but for a source whose content is not
 * known: its path stands in, and such a key must not be stored. */
Hash clip_key(const Clip *clip);

/* One thread's memory of the last few short recordings that it decoded, so that the clips made from
 * one source cost one decoding. Long ones stream, twice if their power is needed. */
typedef struct Renderer Renderer;
Renderer *renderer_new(void);
void renderer_free(Renderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renderer, renderer_free)

/* The stream does not need the clip afterwards. `renderer` may be NULL, and else must outlive it.
 */
Stream *clip_open(const Clip *clip, int rate, Renderer *renderer, Progress *progress,
                  GError **error);
