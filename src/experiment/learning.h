/* Dictionaries for labelled audio: each class's audio is cut in parts, and K-SVD learns from each.
 */
#pragma once

#include "src/base/store.h"
#include "src/experiment/takes.h"
#include "src/features/settings.h"
#include "src/sparse/dictionary.h"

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
} Lesson;

/* Clears `*complete` if some audio failed. Part n draws its learning curve as progress series n. */
Dictionary *lesson_learn(const Lesson *lesson, bool *complete, Task *task, GError **error);
