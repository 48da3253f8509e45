/* Turns audio into the rows of a feature spec. An Extractor may be used from any thread.
 *
 * Frames are `span` samples long and overlap by half. Each is analysed on its own, so its row
 * depends neither on loudness nor on the thread count. */
#pragma once

#include "src/audio/clip.h"
#include "src/base/store.h"
#include "src/features/framer.h"

typedef struct Extractor Extractor;

/* `dictionary` is needed by fitted sets; it and `store` may be NULL, and must outlive this. */
Extractor *extractor_new(const FeatureSpec *spec, const Dictionary *dictionary, Store *store);
void extractor_free(Extractor *extractor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Extractor, extractor_free)

/* Whenever a clip has to be analysed, also stores those sets of `other` that can share the work.
 * Call it before the first extraction. */
void extractor_add_companion(Extractor *extractor, const FeatureSpec *other);

/* No rows, in the shape that extraction gives. Not for imported features. */
Rows *extractor_new_rows(const Extractor *extractor);

/* Such as "sar_1" and "sar_1_context"; the caller frees them. Not for imported features. */
GStrv extractor_column_names(const Extractor *extractor);

/* Delivers the rows in order, batch by batch, on the calling thread and in constant memory. */
typedef bool FeaturesFn(void *data, const Features *batch, GError **error);
bool extractor_stream(Extractor *extractor, Stream *stream, Framing framing, FeaturesFn *deliver,
                      void *data, Task *task, GError **error);

/* All the rows of a clip whose content is known, from the store if it has them. */
Features *extractor_clip(Extractor *extractor, const Clip *clip, Renderer *renderer, Task *task,
                         GError **error);

/* Makes sure that the store has the clip, without loading it. */
bool extractor_prepare(Extractor *extractor, const Clip *clip, Renderer *renderer, Task *task,
                       GError **error);
