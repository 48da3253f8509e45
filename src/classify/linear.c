/* The linear SVM. */
#include "src/classify/solver.h"

static Scorer *fit_linear(const Lesson *lesson, const Fit *fit, Hyper *hyper, Task *task,
                          GError **error)
{
    *hyper = (Hyper){NAN, NAN, NAN, NAN};
    g_autoptr(Scorer) scorer =
        scorer_new(NULL, lesson->rows->columns, fit->cost_count * lesson->classes);
    const Margins margins = {lesson->rows, lesson, .energy = lesson->energy, .biased = true};
    return margins_solve(&margins, fit, scorer, task, error) ? g_steal_pointer(&scorer) : NULL;
}

const ClassifierKind linear_kind = {
    .name = "linear",
    .columns_max = SPARSE_COLUMNS_MAX,
    .costs = {3, {0.1, 1, 10}, 1},
    .has_margin = true,
    .row_size = plain_row_size,
    .fit = fit_linear,
};
