/* Makes one decomposition of a stream out of those of its blocks. */
#pragma once

#include "src/sparse/blocks.h"

typedef struct Joiner Joiner;
typedef struct Block Block;

/* The arguments are those of decomposer_run, and must outlive the joiner. */
Joiner *joiner_new(const PursuitPlan *plan, const Depth *depths, size_t depth_count,
                   DepthTotals *totals, const BlockSink *sink, const Task *task);
void joiner_free(Joiner *joiner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Joiner, joiner_free)

/* Decomposes a block as if the signal were zero around it, and keeps what the joiner will need, so
 * that `pursuit` is free again. Any number of threads may do this at once. */
Block *block_new(const Joiner *joiner, size_t number, Pursuit *pursuit, const float *samples,
                 size_t count);
void block_free(Block *block);

/* Blocks come in order, one at a time. */
bool joiner_add(Joiner *joiner, const Block *block, GError **error);
bool joiner_finish(const Joiner *joiner, GError **error);
