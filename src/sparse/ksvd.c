#include "src/sparse/ksvd.h"

#include "src/base/maths.h"
#include "src/sparse/omp.h"
#include "src/sparse/rank_one.h"

#include <stdlib.h>
#include <string.h>

static const float TOLERANCE = 1e-2F;
static const float DUPLICATE = 0.99F;

typedef struct {
    const Rows *frames;
    KsvdSettings settings;
    const MathsKernels *maths;
    Rows *atoms;
    float *residuals, *scratch;
    Use *uses;       /* atom by atom */
    size_t *starts;  /* of each atom's uses, and their end */
    double *energies; /* of each atom's coefficients */
    int replaced;
} Learner;

static void learner_clear(Learner *learner)
{
    rows_free(learner->atoms);
    free(learner->residuals);
    free(learner->scratch);
    g_free(learner->uses);
    g_free(learner->starts);
    g_free(learner->energies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

static bool set_atom(Learner *learner, int atom, const float *from)
{
    const int length = learner->atoms->columns;
    const double energy = learner->maths->energy(from, length);
    if (!(energy > 1e-30 && isfinite(energy)))
        return false;
    learner->maths->rescale(rows_values(learner->atoms, atom), (float)(1 / sqrt(energy)), from, 0,
                            length);
    return true;
}

static void draw_atom(Learner *learner, int atom)
{
    do
        random_gaussian(&learner->settings.random, learner->scratch, learner->atoms->columns);
    while (!set_atom(learner, atom, learner->scratch));
}

static void index_uses(Learner *learner, const Rows *codes)
{
    size_t *starts = learner->starts;
    const size_t size = codes->count * codes->width;
    memset(starts, 0, (codes->columns + 1) * sizeof *starts);
    for (size_t i = 0; i < size; i++)
        starts[codes->indices[i]] += codes->values[i] != 0;
    for (int atom = 0; atom < codes->columns; atom++)
        starts[atom + 1] += starts[atom];
    for (size_t frame = codes->count; frame-- > 0;)
        for (int k = 0; k < codes->width; k++)
            if (rows_values(codes, frame)[k] != 0)
                learner->uses[--starts[rows_indices(codes, frame)[k]]] = (Use){
                    learner->residuals + frame * learner->atoms->columns,
                    rows_values(codes, frame)[k]};
}

static bool is_duplicate(const Learner *learner, int atom)
{
    const Rows *atoms = learner->atoms;
    for (int other = 0; other < atom; other++)
        if (fabsf(learner->maths->dot(rows_values(atoms, atom), rows_values(atoms, other),
                                      atoms->columns)) > DUPLICATE)
            return true;
    return false;
}

static bool run_pass(Learner *learner, Task *task, GError **error)
{
    const Rows *frames = learner->frames;
    g_autoptr(Coder) coder = coder_new(learner->atoms, learner->settings.sparsity);
    g_autoptr(Rows) codes = coder_new_codes(coder);
    if (!coder_split(coder, frames->values, frames->count, codes, learner->residuals, NULL, task,
                     error))
        return false;
    index_uses(learner, codes);
    const RankOneKernels *kernels = rank_one_kernels();
    for (int atom = 0; atom < learner->settings.atoms; atom++) {
        if (!task_check(task, error))
            return false;
        const size_t first = learner->starts[atom], count = learner->starts[atom + 1] - first;
        kernels->fit(rows_values(learner->atoms, atom), frames->columns, learner->uses + first,
                     count, TOLERANCE, learner->scratch);
        if (count == 0 || is_duplicate(learner, atom)) {
            draw_atom(learner, atom);
            learner->replaced++;
        }
    }
    return true;
}

bool ksvd_learn(const Rows *frames, KsvdSettings settings, Learned *learned, Task *task,
                GError **error)
{
    g_assert(!frames->sparse && settings.atoms > 0 && settings.sparsity > 0);
    const size_t size = frames->count * frames->columns;
    g_auto(Learner) learner = {
        .frames = frames,
        .settings = settings,
        .maths = maths_kernels(),
        .atoms = rows_new(frames->columns),
        .residuals = cpu_floats(size),
        .scratch = cpu_floats(3 * (size_t)frames->columns),
        .uses = g_new(Use, frames->count * settings.sparsity),
        .starts = g_new(size_t, settings.atoms + 1),
    };
    rows_grow(learner.atoms, settings.atoms);
    for (int atom = 0; atom < settings.atoms; atom++)
        draw_atom(&learner, atom);
    const double total = fmax(learner.maths->energy(frames->values, size), 1e-300);
    g_autoptr(GArray) curve = g_array_new(false, false, sizeof(float));
    for (int pass = 0; pass < settings.iterations; pass++) {
        Task part = task_part(task, 1.0 / (settings.iterations + 1));
        if (!run_pass(&learner, &part, error))
            return false;
        const float residual = (float)sqrt(learner.maths->energy(learner.residuals, size) / total);
        g_array_append_val(curve, residual);
        if (settings.curve_series >= 0)
            progress_plot(task->progress, settings.curve_series, residual);
    }
    g_autoptr(Coder) coder = coder_new(learner.atoms, settings.sparsity);
    g_autoptr(Rows) codes = coder_new_codes(coder);
    double left = 0;
    if (!coder_encode(coder, frames->values, frames->count, codes, &left, task, error))
        return false;
    *learned = (Learned){g_steal_pointer(&learner.atoms), g_steal_pointer(&curve),
                         sqrt(left / total), learner.replaced};
    return true;
}

void learned_clear(Learned *learned)
{
    g_clear_pointer(&learned->atoms, rows_free);
    g_clear_pointer(&learned->curve, g_array_unref);
}
