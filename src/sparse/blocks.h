/* Matching pursuit on a stream of any length, in blocks of PURSUIT_MOST_SAMPLES that each go to the
 * depth asked. Atoms that spill over a block's ends are kept whole, and a few more mend each seam.
 * Blocks run in parallel, and the result does not depend on the thread count. */
#pragma once

#include "src/audio/stream.h"
#include "src/base/task.h"
#include "src/sparse/pursuit.h"

/* One depth's totals over the whole stream. */
typedef struct {
    size_t samples, atoms;
    double reached_db; /* on the real resynthesis, inside the signal; NAN for silence */
    ScaleTotals scales;
} DepthTotals;

/* The deepest decomposition, delivered in order of time, one call at a time. Either may be NULL.
 * Calls come from any of the pool's threads, and never with nothing.
 * Frames count from the start of the stream. The approximation is `signal` less `residual`. */
typedef struct {
    bool (*book)(void *data, Book book, GError **error);
    bool (*audio)(void *data, const float *signal, const float *residual, size_t count,
                  GError **error);
    void *data;
} BlockSink;

/* Holds a plan and the scratch of its pursuits. Any number of threads may use one at once. */
typedef struct Decomposer Decomposer;
Decomposer *decomposer_new(Windows windows, bool exact);
void decomposer_free(Decomposer *decomposer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decomposer, decomposer_free)

/* Fills one of `totals` for each of `depths`, which come in any order. A depth's atom limit holds
 * for each block. `sink` may be NULL. An empty stream gives totals of zero samples. */
bool decomposer_run(Decomposer *decomposer, Stream *stream, const Depth *depths, size_t depth_count,
                    DepthTotals *totals, const BlockSink *sink, Task *task, GError **error);
