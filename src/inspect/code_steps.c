#include "src/inspect/code_steps.h"

#include "src/base/maths.h"
#include "src/sparse/omp.h"

#include <string.h>

/* The least-squares fit on some atoms is their code when all of them may be used. */
static bool fit(CodeSteps *steps, const Rows *chosen, Task *task, GError **error)
{
    g_autoptr(Coder) coder = coder_new(chosen, (int)chosen->count);
    g_autoptr(Rows) code = coder_new_codes(coder);
    Task part = task_part(task, 0);
    if (!coder_split(coder, steps->residuals->values, 1, code,
                     rows_values(steps->residuals, chosen->count), NULL, &part, error))
        return false;
    rows_expand(code, 0, rows_values(steps->coefficients, chosen->count));
    return true;
}

CodeSteps *code_steps_new(const Rows *atoms, int sparsity, const float *frame, Task *task,
                          GError **error)
{
    g_autoptr(Coder) coder = coder_new(atoms, sparsity);
    g_autoptr(Rows) code = coder_new_codes(coder);
    Task part = task_part(task, 0);
    if (!coder_encode(coder, frame, 1, code, NULL, &part, error))
        return NULL;
    size_t count = (size_t)code->width;
    while (count && code->values[count - 1] == 0)
        count--;

    g_autoptr(CodeSteps) steps = g_new(CodeSteps, 1);
    *steps = (CodeSteps){count, g_memdup2(code->indices, count * sizeof(int)),
                         rows_new(code->width), rows_new_like(atoms)};
    rows_grow(steps->coefficients, count + 1);
    rows_grow(steps->residuals, count + 1);
    memcpy(steps->residuals->values, frame, (size_t)atoms->columns * sizeof *frame);
    g_autoptr(Rows) chosen = rows_new_like(atoms);
    for (size_t i = 0; i < count; i++) {
        rows_append(chosen, atoms, (size_t)steps->atoms[i], 1);
        if (!fit(steps, chosen, task, error))
            return NULL;
    }
    return g_steal_pointer(&steps);
}

void code_steps_free(CodeSteps *steps)
{
    if (!steps)
        return;
    g_free(steps->atoms);
    rows_free(steps->coefficients);
    rows_free(steps->residuals);
    g_free(steps);
}

double code_steps_srr_db(const CodeSteps *steps, size_t step)
{
    const Rows *residuals = steps->residuals;
    const size_t length = (size_t)residuals->columns;
    return decibels(maths_kernels()->energy(residuals->values, length) /
                    maths_kernels()->energy(rows_values(residuals, step), length));
}
