/* The inside of a Renderer: what is known of the recordings that it played last. */
#pragma once

#include "src/audio/bookmark.h"
#include "src/audio/clip.h"

enum { PLAYING_LONGEST_KEPT = 1 << 21 }; /* samples */

/* What playing a stream through has found; all zeros before that. */
typedef struct {
    bool measured;
    size_t length;
    double power;    /* without DC */
    GArray *samples; /* a reference, or NULL if they are too many */
} Playing;

bool playing_measure(Playing *playing, Stream *stream, GError **error);
void playing_clear(Playing *playing);

Bookmark *renderer_bookmark(Renderer *renderer);

void renderer_remember(Renderer *renderer, Hash key, Playing playing);
/* The caller clears the playing, which is not measured if the key is unknown. */
Playing renderer_recall(Renderer *renderer, Hash key);
