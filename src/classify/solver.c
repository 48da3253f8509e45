/* Coordinate descent on the dual, in which the number of passes depends on the cost and not on the
 * number of rows. The work is bound by memory, so one visit to a row serves all its rivals. Pairs
 * of a row and a class that are well clear of the margin are set aside between full passes. Each
 * step jolts the weights, so the answer is their mean over the last pass, which is good long before
 * the duality gap closes. */
#include "src/classify/solver.h"

#include "src/base/blas.h"
#include "src/classify/rivals.h"

enum { PASSES_MAX = 1000, ROUGH_PASSES_MAX = 22, PASSES_BETWEEN_FULL = 8 };
enum { SNAPSHOTS = 32, FEW_SNAPSHOTS = 8 /* where each is of many classes */ };
enum { LOOK_AHEAD = 2, LINE_FLOATS = 16, BLOCK_ROWS = 256 };

/* As a share of the objective. Rough fits get the same, since the scores' scale drifts on the way
 * there, and the confidence that they calibrate would be off. */
static const double GAP = 0.03;

static const float CLEARANCE = 0.4F;

/* The bias is the weight of a constant input with this share of the usual energy. More would slow
 * the descent. */
static const double BIAS_SHARE = 0.1;

typedef struct {
    const Margins *margins;
    const MathsKernels *maths;
    int classes, columns;
    float cost, bias_energy;
    float *weights; /* [classes][stride] */
    size_t stride;  /* whole cache lines; the bias follows the columns */
    Rivals rivals;
    float *energies; /* of each input, with the bias's */
    int *order;      /* the active rows first */
    size_t active;
    double gap, gain; /* along the last pass: the duality gap, and the dual's terms in alpha */
    Random random;
} Descent;

static void prefetch(const Descent *descent, int row)
{
    const Rows *inputs = descent->margins->inputs;
    for (int i = 0; i < inputs->width; i += LINE_FLOATS)
        __builtin_prefetch(rows_values(inputs, row) + i, 0, 2);
    if (inputs->sparse)
        __builtin_prefetch(rows_indices(inputs, row));
    __builtin_prefetch(rivals_of(&descent->rivals, row));
}

static float row_energy(const MathsKernels *maths, const Rows *rows, size_t row)
{
    return maths->dot(rows_values(rows, row), rows_values(rows, row), rows->width);
}

static float score(const Descent *descent, int row, int label)
{
    const float *weights = descent->weights + label * descent->stride;
    const Margins *margins = descent->margins;
    float sum = row_dot(descent->maths, margins->inputs, row, weights);
    if (margins->extra_gain > 0)
        sum +=
            row_dot(descent->maths, margins->lesson->rows, row, weights + margins->inputs->columns);
    return sum + weights[descent->columns];
}

static void add_row(const MathsKernels *maths, float *weights, float gain, const Rows *rows,
                    int row)
{
    const float *values = rows_values(rows, row);
    if (!rows->sparse) {
        maths->add_scaled(weights, gain, values, rows->width);
        return;
    }
    for (int i = 0; i < rows->width; i++)
        weights[rows_indices(rows, row)[i]] += gain * values[i];
}

static void move(const Descent *descent, int row, int label, float step)
{
    if (step == 0)
        return;
    const Margins *margins = descent->margins;
    float *weights = descent->weights + label * descent->stride;
    add_row(descent->maths, weights, step, margins->inputs, row);
    if (margins->extra_gain > 0)
        add_row(descent->maths, weights + margins->inputs->columns, step * margins->extra_gain,
                margins->lesson->rows, row);
    weights[descent->columns] += step * descent->bias_energy;
}

static float target_of(const Descent *descent, size_t row, int rival)
{
    const float *targets = descent->margins->targets;
    return targets ? targets[row * descent->classes + rival] : FULL_LEAD;
}

/* Steps once against each rival. Returns whether the row stays active. */
static bool visit(Descent *descent, int row, bool full)
{
    const Margins *margins = descent->margins;

    const int label = margins->lesson->labels[row];
    const float cost = descent->cost * margins->lesson->weights[row], softness = 0.5F / cost;
    const float energy = descent->energies[row], own = score(descent, row, label);
    float own_step = 0;
    bool active = false;
    Rival *rivals = rivals_of(&descent->rivals, row);
    for (int place = 0; place < descent->rivals.places; place++) {
        const int c = rivals[place].class;
        float *stored = &rivals[place].alpha;
        if (c < 0 || (*stored == SET_ASIDE && !full))
            continue;
        const float alpha = MAX(*stored, 0), target = target_of(descent, row, c);
        const float shortfall = target - (own + own_step * energy - score(descent, row, c));
        if (alpha == 0 && shortfall < -CLEARANCE) {
            *stored = SET_ASIDE;
            continue;
        }
        const float free_step = (shortfall - softness * alpha) / (2 * energy + softness);
        const float step = MAX(free_step, -alpha);
        *stored = alpha + step;
        move(descent, row, c, -step);
        own_step += step;
        active = true;
        descent->gap += (shortfall > 0 ? cost * shortfall * shortfall : 0) +
                        alpha * (softness * alpha / 2 - shortfall);
        descent->gain += *stored * (target - softness * *stored / 2);
    }
    move(descent, row, label, own_step);
    return active;
}

/* Leaves the mean weights of the pass in `mean`, which is laid out as in a Scorer. */
static bool run_pass(Descent *descent, bool full, float *mean, const Task *task, GError **error)
{
    int *order = descent->order;
    const size_t count = full ? descent->margins->inputs->count : descent->active;
    const size_t size = (size_t)descent->columns + 1;
    const size_t parts = rivals_are_all(&descent->rivals) ? SNAPSHOTS : FEW_SNAPSHOTS;
    random_shuffle(&descent->random, order, count);
    memset(mean, 0, descent->classes * size * sizeof *mean);
    descent->active = 0;
    descent->gap = descent->gain = 0;
    for (size_t part = 1, i = 0; part <= parts; part++) {
        if (!task_check(task, error))
            return false;
        for (; i < count * part / parts; i++) {
            if (i + LOOK_AHEAD < count)
                prefetch(descent, order[i + LOOK_AHEAD]);
            const int row = order[i];
            if (visit(descent, row, full)) {
                order[i] = order[descent->active];
                order[descent->active++] = row;
            }
        }
        for (int c = 0; c < descent->classes; c++)
            descent->maths->add_scaled(mean + c * size, 1 / (float)parts,
                                       descent->weights + c * descent->stride, size);
    }
    return true;
}

/* Adds the products of some of `rows` with each class's `weights`, which lie as in a Scorer. */
static void add_scores(const Descent *descent, const Rows *rows, const GArray *chosen,
                       const float *weights, float *scores)
{
    const int classes = descent->classes, stride = descent->columns + 1;
    g_autoptr(Rows) block = rows_new_like(rows);
    for (size_t i = 0; i < chosen->len; i++)
        rows_append(block, rows, g_array_index(chosen, size_t, i), 1);
    if (!rows->sparse) {
        blas_multiply((int)block->count, classes, rows->columns, 1,
                      (Operand){block->values, rows->width, false},
                      (Operand){weights, stride, true}, 1, scores, classes);
        return;
    }
    for (int c = 0; c < classes; c++)
        for (size_t row = 0; row < block->count; row++)
            scores[row * classes + c] +=
                row_dot(descent->maths, block, row, weights + (size_t)c * stride);
}

static void admit_block(const Descent *descent, const GArray *chosen, const float *mean)
{
    const Margins *margins = descent->margins;
    const size_t classes = (size_t)descent->classes, size = (size_t)descent->columns + 1;
    g_autofree float *scores = g_new(float, chosen->len *classes);
    for (size_t c = 0; c < classes; c++)
        for (size_t i = 0; i < chosen->len; i++)
            scores[i * classes + c] = mean[c * size + descent->columns];
    add_scores(descent, margins->inputs, chosen, mean, scores);
    if (margins->extra_gain > 0)
        add_scores(descent, margins->lesson->rows, chosen, mean + margins->inputs->columns, scores);
    for (size_t i = 0; i < chosen->len; i++) {
        const size_t row = g_array_index(chosen, size_t, i);
        const int label = margins->lesson->labels[row];
        float *shortfalls = scores + i * classes;
        const float own = shortfalls[label];
        for (int c = 0; c < descent->classes; c++)
            shortfalls[c] += target_of(descent, row, c) - own;
        rivals_admit(&descent->rivals, row, label, shortfalls);
    }
}

/* The one step whose cost grows with the classes, and so is done by matrix products. */
static bool admit_rivals(const Descent *descent, const float *mean, const Task *task,
                         GError **error)
{
    const size_t count = descent->margins->inputs->count;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < count; row++) {
        if (rivals_have_room(&descent->rivals, row))
            g_array_append_val(chosen, row);
        if (chosen->len == BLOCK_ROWS || (chosen->len && row + 1 == count)) {
            if (!task_check(task, error))
                return false;
            admit_block(descent, chosen, mean);
            g_array_set_size(chosen, 0);
        }
    }
    return true;
}

static double dual_objective(const Descent *descent)
{
    const int own = descent->margins->inputs->columns;
    const float extra_gain = descent->margins->extra_gain;
    double energy = 0;
    for (int c = 0; c < descent->classes; c++) {
        const float *weights = descent->weights + c * descent->stride;
        energy += descent->maths->energy(weights, own);
        if (extra_gain > 0)
            energy += descent->maths->energy(weights + own, descent->columns - own) / extra_gain;
        if (descent->bias_energy > 0)
            energy += weights[descent->columns] * weights[descent->columns] / descent->bias_energy;
    }
    return descent->gain - energy / 2;
}

static bool descend(Descent *descent, bool rough, float *out, Task *task, GError **error)
{
    const int passes = rough ? ROUGH_PASSES_MAX : PASSES_MAX;
    const bool complete = rivals_are_all(&descent->rivals);
    bool settled = false;
    for (int pass = 0; pass < passes; pass++) {
        /* The first passes are noisy, and set aside pairs that matter. */
        const bool full = settled || pass == 2 || pass == 4 || pass % PASSES_BETWEEN_FULL == 0;
        const bool admits = full && pass > 0 && !complete;
        if ((admits && !admit_rivals(descent, out, task, error)) ||
            !run_pass(descent, full, out, task, error))
            return false;
        task_advance(task, (1 - task->spent) / PASSES_BETWEEN_FULL);
        settled = descent->gap <= GAP * dual_objective(descent);
        if (settled && (complete ? full : admits))
            return true;
    }
    if (!rough)
        progress_notice(task->progress, NOTICE_WARNING,
                        "the SVM had not converged after %d passes; a lower cost would help",
                        passes);
    return true;
}

bool margins_solve(const Margins *margins, const Fit *fit, Scorer *scorer, Task *task,
                   GError **error)
{
    const Rows *inputs = margins->inputs;
    const size_t count = inputs->count, classes = (size_t)margins->lesson->classes;
    const size_t stride = (size_t)(scorer->inputs / LINE_FLOATS + 1) * LINE_FLOATS;
    g_auto(Rivals) rivals =
        rivals_new(margins->lesson->labels, count, (int)classes, random_nth(&fit->random, 0));
    g_autofree float *energies = g_new(float, count);
    g_autofree int *order = g_new(int, count);
    Descent descent = {.margins = margins,
                       .maths = scorer->maths,
                       .classes = (int)classes,
                       .columns = scorer->inputs,
                       .bias_energy = margins->biased ? (float)(BIAS_SHARE * margins->energy) : 0,
                       .weights = cpu_floats(classes * stride),
                       .stride = stride,
                       .rivals = rivals,
                       .energies = energies,
                       .order = order,
                       .random = fit->random};
    for (size_t row = 0; row < count; row++) {
        energies[row] = row_energy(scorer->maths, inputs, row) + descent.bias_energy;
        if (margins->extra_gain > 0)
            energies[row] +=
                margins->extra_gain * row_energy(scorer->maths, margins->lesson->rows, row);
        order[row] = (int)row;
    }

    /* Without a kernel, many more classes lie within a row's margin than it has rivals. Each rival
     * then stands for others that would have pushed as well, if less hard. */
    const double boost = scorer->basis ? 1 : sqrt((rivals.classes - 1.0) / rivals.places);
    bool going = true;
    for (int c = 0; going && c < fit->cost_count; c++) {
        /* The descent minimises half of the objective. */
        descent.cost = (float)(fit->costs[c] * boost / margins->energy / 2);
        Task part = task_part(task, 1.0 / fit->cost_count);
        going =
            descend(&descent, fit->rough, scorer_weights(scorer, c * (int)classes), &part, error);
        task_finish(&part);
    }
    free(descent.weights);
    return going;
}
