/* Splits of a corpus in which no group lies on both sides. */
#pragma once

#include "src/experiment/corpus.h"

/* The items are dealt into blocks, and one block is tested. Whatever is made from two recordings
 * takes both from one block, so it is the same in every fold that shares the blocks. */
typedef struct {
    GArray *blocks; /* int, for each item; −1 leaves the item out */
    int block_count;
    int tested; /* −1 when everything is for training */
} Fold;

typedef struct {
    const Corpus *corpus;
    GArray *folds; /* Fold */
    bool repeated;
    char *description; /* such as "5 folds by group" */
    Corpus *owned;
} Split;

/* The corpus must outlive the split. Errors are usage errors that name the nearest valid choice. */
Split *split_folds(const Corpus *corpus, int folds, uint64_t seed, GError **error);
Split *split_own_folds(const Corpus *corpus, Progress *progress, GError **error);
Split *split_repeats(const Corpus *corpus, int repeats, double test_share, uint64_t seed,
                     GError **error);

/* Test clips that `training` has too, by audio or by group, are left out with a notice. */
Split *split_against(const Corpus *training, const Corpus *test, Progress *progress,
                     GError **error);

/* One fold, all of it for training. */
Split *split_none(const Corpus *corpus);

void split_free(Split *split);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Split, split_free)

static inline const Fold *split_fold(const Split *split, size_t index)
{
    return &g_array_index(split->folds, Fold, index);
}

static inline int fold_block(const Fold *fold, size_t item)
{
    return g_array_index(fold->blocks, int, item);
}
