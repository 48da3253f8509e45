/* A take is a labelled clip, ready to be heard. Lists of them are GArrays, in which the takes of
 * one item are consecutive. */
#pragma once

#include "src/audio/clip.h"
#include "src/base/random.h"
#include "src/base/task.h"
#include "src/experiment/corpus.h"

typedef struct {
    Clip clip;
    const Item *item;
    int label;
} Take;

static inline const Take *take_at(const GArray *takes, size_t index)
{
    return &g_array_index(takes, Take, index);
}

/* A take may be a piece of its item. */
static inline double take_seconds(const Take *take)
{
    const Source *source = &take->clip.source;
    return source->end_s > 0 ? MIN(source->end_s - source->start_s, take->item->seconds)
                             : take->item->seconds;
}

static inline GArray *takes_new(void)
{
    return g_array_new(false, false, sizeof(Take));
}

/* Each item as it is, with its own label. */
GArray *takes_of_corpus(const Corpus *corpus);

/* Cuts the take's whole item into consecutive pieces, with lengths within `seconds`. A rest that is
 * shorter is dropped, unless it is all there is. */
GArray *take_cut(const Take *take, const double seconds[2], Random random);

/* Chains the takes' audio, labels and groups onto `hash`. */
Hash takes_hash(Hash hash, const GArray *takes);

/* Visits the takes in parallel, decoding each item once. A take whose audio is at fault gets a
 * failure notice and clears `*complete`, and the rest go on. */
typedef bool TakeFn(Task *task, size_t index, Renderer *renderer, void *data, GError **error);
bool takes_for(const GArray *takes, TakeFn *visit, void *data, bool *complete, Task *task,
               GError **error);

/* How many of its rows each take gives to a sample of `budget` rows, as evenly over classes, and
 * then over groups, as their sizes allow. A take has about `rows_per_second`, and at least one.
 * SIZE_MAX stands for all. The caller frees the quotas. */
size_t *takes_quotas(const GArray *takes, int classes, double rows_per_second, double budget,
                     Random random);
