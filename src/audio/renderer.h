/* The inside of a Renderer: what is known of the recordings that it played last. */
#pragma once

#include "src/audio/clip.h"

enum { TAKE_LONGEST_KEPT = 1 << 21 }; /* samples */

/* What playing a stream through has found; all zeros before that. */
typedef struct {
    bool measured;
    size_t length;
    double power;    /* without DC */
    GArray *samples; /* a reference, or NULL if they are too many */
} Take;

bool take_measure(Take *take, Stream *stream, GError **error);
void take_clear(Take *take);

void renderer_remember(Renderer *renderer, Hash key, Take take);
/* The caller clears the take, which is not measured if the key is unknown. */
Take renderer_recall(Renderer *renderer, Hash key);
