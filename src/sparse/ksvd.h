/* K-SVD dictionary learning. The result depends on the seed, and not on the thread count. */
#pragma once

#include "src/base/random.h"
#include "src/base/rows.h"
#include "src/base/task.h"

typedef struct {
    int atoms, sparsity, iterations;
    Random random;
    int curve_series; /* the series in which progress_plot gets the curve; −1 for none */
    /* Starts from sample frames and takes all the frames in each step, so that the atoms stay
     * closer to the audio at hand. Otherwise cosines and mini-batches give a lower residual. */
    bool textbook;
} KsvdSettings;

typedef struct {
    Rows *atoms;              /* one finite unit-norm atom a row, whatever the frames */
    GArray *curve;            /* float: ‖Y − DX‖ / ‖Y‖ as each pass coded the frames */
    double relative_residual; /* of the frames coded afresh with the final atoms */
    int replaced;             /* unused and duplicate atoms, over all passes */
} Learned;

/* `frames` is dense, one frame a row. */
bool ksvd_learn(const Rows *frames, KsvdSettings settings, Learned *learned, Task *task,
                GError **error);
void learned_clear(Learned *learned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learned, learned_clear)
