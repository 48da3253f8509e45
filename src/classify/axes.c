/* Discriminant axes: the directions in which the classes' means lie furthest apart, measured
 * against the spread within the classes. Each is found by power iteration. */
#include "src/classify/scatter.h"
#include "src/classify/trained.h"

enum { AXES = 2, ITERATIONS = 100 };

typedef struct {
    const Scatter *scatter; /* its means are centred */
    const double *directions;
    double *axes;   /* [AXES][columns] */
    double *images; /* the covariance times each axis */
    double *scratch;
} Search;

static void centre_means(Scatter *scatter)
{
    for (int i = 0; i < scatter->columns; i++) {
        double sum = 0;
        for (int c = 0; c < scatter->classes; c++)
            sum += scatter->means[c * scatter->columns + i];
        for (int c = 0; c < scatter->classes; c++)
            scatter->means[c * scatter->columns + i] -= sum / scatter->classes;
    }
}

static void add_scaled(double *y, double gain, const double *x, int count)
{
    for (int i = 0; i < count; i++)
        y[i] += gain * x[i];
}

/* out = x / √energy, or zeros */
static void normalise(double *out, const double *x, double energy, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = energy > 0 ? x[i] / sqrt(energy) : 0;
}

static void apply_covariance(const Scatter *scatter, const double *x, double *out)
{
    for (int i = 0; i < scatter->columns; i++)
        out[i] = dot_doubles(scatter->covariance + i * scatter->columns, x, scatter->columns);
}

static bool find_axis(const Search *search, int number, const Task *task, GError **error)
{
    const Scatter *scatter = search->scatter;
    const int columns = scatter->columns;
    const bool discriminant = number < scatter->classes - 1;
    double *axis = search->axes + number * columns, *next = search->scratch;
    Random random = random_new(number, "axes");
    for (int i = 0; i < columns; i++)
        axis[i] = random_uniform(&random) - 0.5;
    for (int step = 0; step < ITERATIONS; step++) {
        if (!task_check(task, error))
            return false;
        memset(next, 0, (size_t)columns * sizeof *next);
        for (int c = 0; discriminant && c < scatter->classes; c++)
            add_scaled(next, dot_doubles(scatter->means + c * columns, axis, columns),
                       search->directions + c * columns, columns);
        if (!discriminant)
            apply_covariance(scatter, axis, next);
        /* Makes the second axis uncorrelated with the first. */
        if (number > 0)
            add_scaled(next, -dot_doubles(next, search->images, columns), search->axes, columns);
        normalise(axis, next, dot_doubles(next, next, columns), columns);
    }
    double *image = search->images + number * columns;
    apply_covariance(scatter, axis, image);
    const double variance = dot_doubles(axis, image, columns);
    if (variance > 0) {
        normalise(axis, axis, variance, columns);
        normalise(image, image, variance, columns);
    }
    return true;
}

Rows *discriminant_axes(const Examples *examples, Task *task, GError **error)
{
    const Rows *rows = examples->rows;
    const int columns = rows->columns;
    if (!classifier_kind_accepts(&lda_kind, columns, error) || !examples_complete(examples, error))
        return NULL;
    g_autoptr(Scaler) scaler = scaler_fit(rows, task, error);
    if (!scaler)
        return NULL;
    g_autoptr(Lesson) lesson =
        lesson_draw(examples, scaler, NULL, LESSON_VALUES / rows->width, random_new(0, "axes"));
    g_autoptr(Scatter) scatter = scatter_new(lesson, NAN, task, error);
    if (!scatter)
        return NULL;
    centre_means(scatter);
    g_autofree double *directions = scatter_directions(scatter, task, error);
    if (!directions)
        return NULL;

    g_autofree double *axes = g_new0(double, (2 * AXES + 1) * columns);
    const Search search = {scatter, directions, axes, axes + AXES * columns,
                           axes + 2 * AXES * columns};
    g_autoptr(Scorer) scorer = scorer_new(NULL, columns, AXES);
    for (int number = 0; number < MIN(AXES, columns); number++) {
        if (!find_axis(&search, number, task, error))
            return NULL;
        for (int i = 0; i < columns; i++)
            scorer_weights(scorer, number)[i] = (float)axes[number * columns + i];
    }
    g_autoptr(Rows) points = rows_new(AXES);
    rows_grow(points, rows->count);
    const Scoring scoring = {scaler, &scorer, 1, rows, .scores = points->values};
    return scoring_run(&scoring, task, error) ? g_steal_pointer(&points) : NULL;
}
