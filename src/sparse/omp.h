/* Batch orthogonal matching pursuit. A Coder is immutable and may be shared between threads.
 * A frame's code does not depend on the thread count, nor on the frames coded with it. */
#pragma once

#include "src/base/rows.h"
#include "src/base/task.h"

typedef struct Coder Coder;

enum { OMP_GRAM_BYTES = 256 << 20 };

/* `atoms` has one unit-norm atom a row, and must outlive the coder. The coder keeps their Gram
 * matrix if that fits in OMP_GRAM_BYTES, or in `gram_bytes`; it is several times slower without. */
Coder *coder_new(const Rows *atoms, int sparsity);
Coder *coder_new_within(const Rows *atoms, int sparsity, size_t gram_bytes);
void coder_free(Coder *coder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coder, coder_free)

/* An empty sparse matrix of the shape that coder_encode fills. */
Rows *coder_new_codes(const Coder *coder);

/* Appends one row to `codes` for each of `count` consecutive frames: least-squares coefficients, in
 * the order of choice. A frame stops early when nothing is left that an atom could explain. Adds
 * the residuals' energy to `*residual_energy`, unless that is NULL. */
bool coder_encode(const Coder *coder, const float *frames, size_t count, Rows *codes,
                  double *residual_energy, Task *task, GError **error);

/* The same, and unless `residuals` is NULL writes there what each code leaves of its frame.
 * `residuals` may be `frames`. */
bool coder_split(const Coder *coder, const float *frames, size_t count, Rows *codes,
                 float *residuals, double *residual_energy, Task *task, GError **error);
