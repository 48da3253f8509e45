/* Each batch of frames is coded by OMP, and then every atom in turn is refitted to the frames that
 * use it. Two things lower the residual that a given number of passes reaches. The atoms start as
 * cosines, which suit audio far better than noise or sample frames do. And all passes but the last
 * few go in mini-batches, which update the atoms many times a pass and stay in the cache. */
#include "src/sparse/ksvd.h"

#include "src/base/maths.h"
#include "src/sparse/omp.h"
#include "src/sparse/rank_one.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_FRAMES = 256, /* at least, to repay a batch's set-up */
    WHOLE_PASSES = 2,   /* at the end, to settle the atoms on all the frames */
};

static const float TOLERANCE = 0.1F;  /* of the rank-one fit; the next batch refines it */
static const float DUPLICATE = 0.99F; /* the correlation above which two atoms are one */

typedef struct {
    const Rows *frames;
    KsvdSettings settings;
    const MathsKernels *maths;
    const RankOneKernels *rank_one;
    Rows *atoms;
    int *order;       /* of the frames in this pass */
    size_t batch;     /* the frames in the present batch */
    float *residuals; /* [batch][length] */
    float *errors;    /* [batch]: the residuals' energies */
    Use *uses;        /* the batch's, atom by atom */
    size_t *starts;   /* of each atom's uses, and their end */
    double *energies; /* of each atom's coefficients in this pass */
    float *scratch;
    int replaced;
} Learner;

static void learner_clear(Learner *learner)
{
    rows_free(learner->atoms);
    g_free(learner->order);
    free(learner->residuals);
    g_free(learner->errors);
    g_free(learner->uses);
    g_free(learner->starts);
    g_free(learner->energies);
    free(learner->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

static float *residual_at(const Learner *learner, size_t frame)
{
    return learner->residuals + frame * learner->frames->columns;
}

/* Points the atom along `direction`, or anywhere if that has none. */
static void set_atom(Learner *learner, int atom, const float *direction)
{
    const int length = learner->atoms->columns;
    double energy = direction ? learner->maths->energy(direction, length) : 0;
    while (!(energy > 1e-30 && isfinite(energy))) {
        random_gaussian(&learner->settings.random, learner->scratch, length);
        direction = learner->scratch;
        energy = learner->maths->energy(direction, length);
    }
    learner->maths->rescale(rows_values(learner->atoms, atom), (float)(1 / sqrt(energy)), direction,
                            0, length);
}

/* Frequencies crowd towards the low end, where audio has its energy. Random phases keep neighbours
 * apart, and make the dictionaries of different seeds differ. */
static void start_atoms(Learner *learner)
{
    const int atoms = learner->settings.atoms;
    rows_grow(learner->atoms, atoms);
    for (int atom = 0; atom < atoms; atom++) {
        const double frequency = G_PI * pow((atom + 0.5) / atoms, 2);
        const double phase = 2 * G_PI * random_uniform(&learner->settings.random);
        for (int i = 0; i < learner->atoms->columns; i++)
            learner->scratch[i] = (float)cos(frequency * (i + 0.5) + phase);
        const bool sampled = learner->settings.textbook && (size_t)atom < learner->frames->count;
        set_atom(learner, atom,
                 sampled ? rows_values(learner->frames, learner->order[atom]) : learner->scratch);
    }
}

/* A counting sort of the codes' entries by atom. */
static void index_uses(Learner *learner, const Rows *codes)
{
    size_t *starts = learner->starts;
    const size_t size = codes->count * codes->width;
    memset(starts, 0, (codes->columns + 1) * sizeof *starts);
    for (size_t i = 0; i < size; i++)
        starts[codes->indices[i]] += codes->values[i] != 0;
    for (int atom = 0; atom < codes->columns; atom++)
        starts[atom + 1] += starts[atom];
    for (size_t frame = codes->count; frame-- > 0;) {
        const float *weights = rows_values(codes, frame);
        const int32_t *chosen = rows_indices(codes, frame);
        for (int k = 0; k < codes->width; k++)
            if (weights[k] != 0)
                learner->uses[--starts[chosen[k]]] = (Use){residual_at(learner, frame), weights[k]};
    }
}

/* Learns from the frames `order[first … end−1]`, and adds what their codes leave to `*left`. */
static bool run_batch(Learner *learner, size_t first, size_t end, double *left, Task *task,
                      GError **error)
{
    const int length = learner->frames->columns;
    learner->batch = end - first;
    for (size_t f = 0; f < learner->batch; f++)
        memcpy(residual_at(learner, f), rows_values(learner->frames, learner->order[first + f]),
               length * sizeof(float));
    g_autoptr(Coder) coder = coder_new(learner->atoms, learner->settings.sparsity);
    g_autoptr(Rows) codes = coder_new_codes(coder);
    if (!coder_split(coder, learner->residuals, learner->batch, codes, learner->residuals, left,
                     task, error))
        return false;
    index_uses(learner, codes);
    for (int atom = 0; atom < learner->settings.atoms; atom++) {
        if (!task_check(task, error))
            return false;
        const size_t *start = learner->starts + atom;
        learner->energies[atom] += learner->rank_one->fit(
            rows_values(learner->atoms, atom), length, learner->uses + start[0],
            start[1] - start[0], TOLERANCE, learner->scratch);
    }
    return true;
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

/* The last batch's largest residual that has not been taken yet, or NULL. */
static const float *take_worst_residual(Learner *learner)
{
    size_t worst = 0;
    for (size_t f = 1; f < learner->batch; f++)
        if (learner->errors[f] > learner->errors[worst])
            worst = f;
    if (learner->batch == 0 || !(learner->errors[worst] > 0))
        return NULL;
    learner->errors[worst] = 0;
    return residual_at(learner, worst);
}

static bool replace_atoms(Learner *learner, const Task *task, GError **error)
{
    for (size_t f = 0; f < learner->batch; f++)
        learner->errors[f] = learner->maths->dot(residual_at(learner, f), residual_at(learner, f),
                                                 learner->frames->columns);
    for (int atom = 0; atom < learner->settings.atoms; atom++) {
        if (!task_check(task, error))
            return false;
        if (learner->energies[atom] == 0 || is_duplicate(learner, atom)) {
            set_atom(learner, atom, take_worst_residual(learner));
            learner->replaced++;
        }
    }
    return true;
}

static bool run_pass(Learner *learner, bool whole, double *left, Task *task, GError **error)
{
    KsvdSettings *settings = &learner->settings;
    const size_t count = learner->frames->count;
    /* The average atom gets as many uses as it has samples; with fewer it would fit their noise. */
    const size_t size =
        MAX(BATCH_FRAMES, (size_t)learner->frames->columns * settings->atoms / settings->sparsity);
    const size_t batches = whole || settings->textbook ? 1 : MAX(1, count / size);
    random_shuffle(&settings->random, learner->order, count);
    memset(learner->energies, 0, settings->atoms * sizeof *learner->energies);
    for (size_t b = 0; b < batches; b++) {
        Task part = task_part(task, 1 / (double)batches);
        if (!run_batch(learner, count * b / batches, count * (b + 1) / batches, left, &part, error))
            return false;
    }
    return replace_atoms(learner, task, error);
}

bool ksvd_learn(const Rows *frames, KsvdSettings settings, Learned *learned, Task *task,
                GError **error)
{
    g_assert(!frames->sparse && settings.atoms > 0 && settings.sparsity > 0);
    settings.sparsity = MIN(settings.sparsity, MIN(settings.atoms, frames->columns));
    const size_t size = frames->count * frames->columns;
    g_auto(Learner) learner = {
        .frames = frames,
        .settings = settings,
        .maths = maths_kernels(),
        .rank_one = rank_one_kernels(),
        .atoms = rows_new(frames->columns),
        .residuals = cpu_floats(size),
        .errors = g_new(float, frames->count),
        .uses = g_new(Use, frames->count * settings.sparsity),
        .starts = g_new(size_t, settings.atoms + 1),
        .energies = g_new(double, settings.atoms),
        .scratch = cpu_floats(2 * (size_t)frames->columns),
    };
    learner.order = random_order(&learner.settings.random, frames->count);
    start_atoms(&learner);
    const double total = fmax(learner.maths->energy(frames->values, size), DBL_MIN);
    g_autoptr(GArray) curve = g_array_new(false, false, sizeof(float));
    for (int pass = 0; pass < settings.iterations; pass++) {
        Task part = task_part(task, 1.0 / (settings.iterations + 1));
        double left = 0;
        if (!run_pass(&learner, settings.iterations - pass <= WHOLE_PASSES, &left, &part, error))
            return false;
        const float residual = (float)sqrt(left / total);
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
