/* What a model says of each frame of some audio, and of the whole. */
#pragma once

#include "src/experiment/model.h"

typedef struct {
    GArray *places;      /* Place */
    Rows *probabilities; /* a column for each class */
} Votes;

void votes_free(Votes *votes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Votes, votes_free)

Votes *votes_of_features(const Model *model, const Features *features, Task *task, GError **error);

/* Needs the model's extractor. The stream is at the model's rate. */
Votes *votes_of_stream(const Model *model, Stream *stream, Framing framing, Task *task,
                       GError **error);

/* The frames' votes on a clip, as an evaluation saw them. `truth` matters only to a model with
 * `own_dictionary`. `store` may be NULL. */
Votes *votes_of_clip(const Model *model, const Clip *clip, int truth, Store *store, Task *task,
                     GError **error);

/* Over the frames that pass the gate: their majority, as in the papers, or for features with
 * context, their mean score. The label is −1 if no frame passes: the audio is silent. */
Verdict votes_verdict(const Votes *votes, const Model *model);
