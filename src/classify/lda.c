/* Linear discriminant analysis. A score is the class's log-likelihood, up to a common term. */
#include "src/classify/kind.h"
#include "src/classify/scatter.h"

static Scorer *fit_lda(const Lesson *lesson, const Fit *fit G_GNUC_UNUSED, Hyper *hyper, Task *task,
                       GError **error)
{
    g_autoptr(Scatter) scatter = scatter_new(lesson, hyper->shrinkage, task, error);
    g_autofree double *directions = scatter ? scatter_directions(scatter, task, error) : NULL;
    if (!directions)
        return NULL;
    *hyper = (Hyper){NAN, NAN, scatter->shrinkage, NAN};

    const int columns = scatter->columns;
    Scorer *scorer = scorer_new(NULL, columns, lesson->classes);
    for (int c = 0; c < lesson->classes; c++) {
        const double *direction = directions + c * columns, *mean = scatter->means + c * columns;
        float *weights = scorer_weights(scorer, c);
        for (int i = 0; i < columns; i++)
            weights[i] = (float)direction[i];
        weights[columns] = (float)(-dot_doubles(direction, mean, columns) / 2);
    }
    return scorer;
}

const ClassifierKind lda_kind = {
    .name = "lda",
    .columns_max = SCATTER_COLUMNS_MAX,
    .row_size = plain_row_size,
    .fit = fit_lda,
};
