/* Dictionaries of labelled audio: K-SVD learns from each part of each class's audio. */
#pragma once

#include "src/base/store.h"
#include "src/experiment/takes.h"
#include "src/features/settings.h"
#include "src/sparse/dictionary.h"

/* Part of the keys of dictionaries and of models: raise it when they come out otherwise. */
enum { LEARNING_VERSION = 1 };

typedef struct {
    const GArray *takes;
    const GPtrArray *classes;
    const Settings *settings;
    /* Brings each clip to one level and leaves out its pauses, as feature extraction does.
     * Such a dictionary is to tell classes apart, so it is learned by the textbook's K-SVD.
     * Otherwise the samples are learned as they are, to the lowest residual. */
    bool levelled;
    uint64_t seed;
    Store *store; /* may be NULL */
} Learning;

/* Clears `*complete` if some audio failed. Part n draws its learning curve as progress series n. */
Dictionary *learning_run(const Learning *learning, bool *complete, Task *task, GError **error);
