/* Coordinate descent on the dual. With this loss, the number of passes depends on the cost and not
 * on the number of rows. Rows well clear of the margin are set aside between full passes, and a
 * full pass with a small duality gap ends the work. */
#include "src/classify/solver.h"

enum { PASSES_MAX = 400, PASSES_BETWEEN_FULL = 12, ROWS_BETWEEN_CHECKS = 4096, LOOK_AHEAD = 4 };

static const float CLEARANCE = 0.2F;
static const double FINAL_GAP = 2e-3, ROUGH_GAP = 2e-2; /* as shares of the objective */

typedef struct {
    const Margins *margins;
    const Fit *fit;
    Scorer *scorer;
    float *energies; /* of each input, with the bias's */
} Problem;

typedef struct {
    int row;
    float alpha, sign, target, weight, energy;
} Dual;

/* The descent for one class. */
typedef struct {
    const Rows *inputs;
    const MathsKernels *maths;
    Dual *duals; /* the active ones first */
    size_t active;
    float *weights;
    float bias, bias_energy, cost;
    double gap; /* summed along the last pass */
    Random random;
} Descent;

static void prefetch(const Rows *inputs, int row)
{
    enum { LINE = 16, MOST = 8 * LINE };
    for (int i = 0; i < MIN(inputs->width, MOST); i += LINE)
        __builtin_prefetch(rows_values(inputs, row) + i);
    if (inputs->sparse)
        __builtin_prefetch(rows_indices(inputs, row));
}

static void move(Descent *descent, int row, float step)
{
    const Rows *inputs = descent->inputs;
    const float *values = rows_values(inputs, row);
    descent->bias += step * descent->bias_energy;
    if (!inputs->sparse) {
        descent->maths->add_scaled(descent->weights, step, values, inputs->width);
        return;
    }
    for (int i = 0; i < inputs->width; i++)
        descent->weights[rows_indices(inputs, row)[i]] += step * values[i];
}

/* Returns whether the row stays active. */
static bool update(Descent *descent, Dual *dual)
{
    const float score =
        row_dot(descent->maths, descent->inputs, dual->row, descent->weights) + descent->bias;
    const float shortfall = dual->target - dual->sign * score;
    if (dual->alpha == 0 && shortfall <= 0)
        return shortfall > -CLEARANCE;
    const float cost = descent->cost * dual->weight, softness = 0.5F / cost;
    descent->gap += (shortfall > 0 ? cost * shortfall * shortfall : 0) +
                    dual->alpha * (0.5F * softness * dual->alpha - shortfall);
    const float free_step = (shortfall - softness * dual->alpha) / (dual->energy + softness);
    const float step = MAX(free_step, -dual->alpha);
    dual->alpha += step;
    move(descent, dual->row, step * dual->sign);
    return true;
}

static void swap(Dual *a, Dual *b)
{
    const Dual kept = *a;
    *a = *b;
    *b = kept;
}

static bool run_pass(Descent *descent, const Task *task, GError **error)
{
    Dual *duals = descent->duals;
    for (size_t i = descent->active; i > 1; i--)
        swap(&duals[i - 1], &duals[random_below(&descent->random, i)]);
    size_t kept = 0;
    descent->gap = 0;
    for (size_t i = 0; i < descent->active; i++) {
        if (i % ROWS_BETWEEN_CHECKS == 0 && !task_check(task, error))
            return false;
        if (i + LOOK_AHEAD < descent->active)
            prefetch(descent->inputs, duals[i + LOOK_AHEAD].row);
        if (update(descent, &duals[i]))
            swap(&duals[kept++], &duals[i]);
    }
    descent->active = kept;
    return true;
}

static double dual_objective(const Descent *descent)
{
    double sum = -descent->maths->energy(descent->weights, descent->inputs->columns) / 2;
    if (descent->bias_energy > 0)
        sum -= descent->bias * descent->bias / descent->bias_energy / 2;
    for (const Dual *dual = descent->duals; dual < descent->duals + descent->active; dual++)
        sum += dual->alpha * (dual->target - dual->alpha / (4 * descent->cost * dual->weight));
    return sum;
}

static bool descend(Descent *descent, bool rough, const Task *task, GError **error)
{
    bool settled = true;
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        if (settled || pass % PASSES_BETWEEN_FULL == 0)
            descent->active = descent->inputs->count;
        const bool full = descent->active == descent->inputs->count;
        if (!run_pass(descent, task, error))
            return false;
        settled = descent->gap <= (rough ? ROUGH_GAP : FINAL_GAP) * dual_objective(descent);
        if (settled && (full || rough))
            return true;
    }
    if (!rough)
        progress_notice(task->progress, NOTICE_WARNING,
                        "the SVM had not converged after %d passes; a lower cost would help",
                        PASSES_MAX);
    return true;
}

static bool solve_class(Task *task, size_t label, void *data, GError **error)
{
    const Problem *problem = data;
    const Margins *margins = problem->margins;
    const Lesson *lesson = margins->lesson;
    const int classes = lesson->classes, columns = margins->inputs->columns;
    g_autofree Dual *duals = g_new(Dual, margins->inputs->count);
    for (size_t row = 0; row < margins->inputs->count; row++)
        duals[row] =
            (Dual){.row = (int)row,
                   .sign = lesson->labels[row] == (int)label ? 1 : -1,
                   .target = margins->targets ? margins->targets[row * classes + label] : 1,
                   .weight = lesson->weights[row],
                   .energy = problem->energies[row]};
    float *weights = cpu_floats(columns);
    Descent descent = {.inputs = margins->inputs,
                       .maths = problem->scorer->maths,
                       .duals = duals,
                       .weights = weights,
                       .bias_energy = margins->biased ? (float)margins->energy : 0,
                       .random = random_nth(&problem->fit->random, label)};

    bool going = true;
    for (int c = 0; going && c < problem->fit->cost_count; c++) {
        descent.cost = (float)(problem->fit->costs[c] / margins->energy);
        going = descend(&descent, problem->fit->rough, task, error);
        float *out = scorer_weights(problem->scorer, c * classes + (int)label);
        memcpy(out, weights, (size_t)columns * sizeof *out);
        out[columns] = descent.bias;
        /* The second of two classes mirrors the first. */
        if (classes == 2)
            descent.maths->rescale(out + columns + 1, -1, out, 0, columns + 1);
    }
    free(weights);
    return going;
}

bool margins_solve(const Margins *margins, const Fit *fit, Scorer *scorer, Task *task,
                   GError **error)
{
    const Rows *inputs = margins->inputs;
    g_autofree float *energies = g_new(float, inputs->count);
    for (size_t row = 0; row < inputs->count; row++) {
        const float *values = rows_values(inputs, row);
        energies[row] = scorer->maths->dot(values, values, inputs->width) +
                        (margins->biased ? (float)margins->energy : 0);
    }
    Problem problem = {margins, fit, scorer, energies};
    const int classes = margins->lesson->classes;
    return task_for(task, classes == 2 ? 1 : classes, solve_class, &problem, error);
}
