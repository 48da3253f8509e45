/* Cuts a stream into frames, and analyses them in parallel while the next audio is decoded. */
#pragma once

#include "src/audio/stream.h"
#include "src/features/features.h"
#include "src/features/sets.h"

typedef enum {
    FRAMING_CLIP,     /* padding at the ends is passed over */
    FRAMING_TIMELINE, /* every sample is covered, from the first */
} Framing;

/* A set at the settings that it is wanted at. */
typedef struct {
    const FeatureSet *set;
    const Settings *settings;
} Request;

/* One Features for each request, all with the same places. */
typedef bool BatchFn(void *data, Features *const *batch, GError **error);

typedef struct Framer Framer;

/* A Framer may be used from any thread. */
Framer *framer_new(const Settings *settings, const Dictionary *dictionary);
void framer_free(Framer *framer);
Rows *framer_new_rows(const Framer *framer, const FeatureSet *set);

/* The sets are all on spans, or all on short frames. Batches come in order, on this thread. */
bool framer_run(Framer *framer, const Request *requests, size_t count, Stream *stream,
                Framing framing, BatchFn *deliver, void *data, Task *task, GError **error);
