#include "src/classify/scatter.h"

#include "src/base/blas.h"

#include <cblas.h>
#include <math.h>

enum { BLOCK_ROWS = 256 };

/* Added to the diagonal, so that constant and collinear columns need no shrinkage. */
static const double RIDGE = 1e-6;

typedef void Posv(const char *triangle, const int *size, const int *right_sides, double *matrix,
                  const int *stride, double *sides, const int *side_stride, int *failed,
                  size_t triangle_length);

/* Sums over the rows, with weights w that add up to 1 and residuals r from the class's mean. */
typedef struct {
    const Lesson *lesson;
    Scatter *scatter;
    double total;   /* of the lesson's weights */
    double fourth;  /* Σ w² |r|⁴ */
    double squares; /* Σ w² */
} Sums;

double dot_doubles(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double *mean_of(const Sums *sums, size_t row)
{
    return sums->scatter->means + (size_t)sums->lesson->labels[row] * sums->scatter->columns;
}

static void find_means(Sums *sums)
{
    const Lesson *lesson = sums->lesson;
    const Rows *rows = lesson->rows;
    g_autofree double *class_totals = g_new0(double, lesson->classes);
    for (size_t row = 0; row < rows->count; row++) {
        class_totals[lesson->labels[row]] += lesson->weights[row];
        sums->total += lesson->weights[row];
    }
    for (size_t row = 0; row < rows->count; row++) {
        const double share = lesson->weights[row] / class_totals[lesson->labels[row]];
        const float *values = rows_values(rows, row);
        double *mean = mean_of(sums, row);
        for (int i = 0; i < rows->width; i++)
            mean[rows->sparse ? rows_indices(rows, row)[i] : i] += share * values[i];
    }
}

static void add_residual(Sums *sums, double weight, double energy)
{
    sums->fourth += weight * weight * energy * energy;
    sums->squares += weight * weight;
}

/* matrix += gain · vectorsᵀ vectors, in the lower triangle */
static void add_outer_products(Scatter *scatter, double gain, const double *vectors, int count)
{
    __typeof__(cblas_dsyrk) *syrk = blas_routine("cblas_dsyrk");
    syrk(CblasRowMajor, CblasLower, CblasTrans, scatter->columns, count, gain, vectors,
         scatter->columns, 1, scatter->covariance, scatter->columns);
}

static bool sum_dense(Sums *sums, const Task *task, GError **error)
{
    const Rows *rows = sums->lesson->rows;
    g_autofree double *block = g_new(double, (size_t)BLOCK_ROWS * rows->columns);
    for (size_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        if (!task_check(task, error))
            return false;
        const size_t count = MIN(rows->count - first, BLOCK_ROWS);
        for (size_t row = first; row < first + count; row++) {
            const double weight = sums->lesson->weights[row] / sums->total, root = sqrt(weight);
            const double *mean = mean_of(sums, row);
            const float *values = rows_values(rows, row);
            double *residual = block + (row - first) * rows->columns, energy = 0;
            for (int i = 0; i < rows->columns; i++) {
                const double difference = values[i] - mean[i];
                energy += difference * difference;
                residual[i] = root * difference;
            }
            add_residual(sums, weight, energy);
        }
        add_outer_products(sums->scatter, 1, block, (int)count);
    }
    return true;
}

/* Residuals would be dense, so the rows' own products are summed, and the means' taken off. */
static bool sum_sparse(Sums *sums, const Task *task, GError **error)
{
    const Rows *rows = sums->lesson->rows;
    Scatter *scatter = sums->scatter;
    const size_t columns = (size_t)rows->columns;
    g_autofree double *mean_energies = g_new(double, scatter->classes);
    for (int c = 0; c < scatter->classes; c++)
        mean_energies[c] =
            dot_doubles(scatter->means + c * columns, scatter->means + c * columns, rows->columns);
    for (size_t row = 0; row < rows->count; row++) {
        if (row % BLOCK_ROWS == 0 && !task_check(task, error))
            return false;
        const double weight = sums->lesson->weights[row] / sums->total, *mean = mean_of(sums, row);
        const float *values = rows_values(rows, row);
        const int32_t *indices = rows_indices(rows, row);
        double energy = mean_energies[sums->lesson->labels[row]];
        for (int i = 0; i < rows->width; i++) {
            energy += values[i] * (values[i] - 2 * mean[indices[i]]);
            double *line = scatter->covariance + indices[i] * columns;
            for (int j = 0; j < rows->width; j++)
                line[indices[j]] += weight * values[i] * values[j];
        }
        add_residual(sums, weight, energy);
    }
    add_outer_products(scatter, -1.0 / scatter->classes, scatter->means, scatter->classes);
    return true;
}

/* The estimate is the covariance's sampling error over its distance from the target. */
static void shrink(const Sums *sums, double shrinkage)
{
    Scatter *scatter = sums->scatter;
    const size_t columns = (size_t)scatter->columns;
    double *covariance = scatter->covariance, trace = 0, norm = 0;
    for (size_t i = 0; i < columns; i++) {
        const double *line = covariance + i * columns;
        trace += line[i];
        norm += 2 * dot_doubles(line, line, (int)i) + line[i] * line[i];
    }
    const double target = trace / (double)columns, distance = norm - trace * target;
    if (isnan(shrinkage)) {
        const double sampling = fmax(sums->fourth - sums->squares * norm, 0);
        shrinkage = sampling < distance ? sampling / distance : 1;
    }
    for (size_t i = 0; i < columns; i++) {
        for (size_t j = 0; j <= i; j++)
            covariance[j * columns + i] = covariance[i * columns + j] *= 1 - shrinkage;
        covariance[i * columns + i] += shrinkage * target;
    }
    scatter->shrinkage = shrinkage;
}

Scatter *scatter_new(const Lesson *lesson, double shrinkage, const Task *task, GError **error)
{
    const size_t columns = (size_t)lesson->rows->columns;
    g_autoptr(Scatter) scatter = g_new(Scatter, 1);
    *scatter = (Scatter){(int)columns, lesson->classes, g_new0(double, lesson->classes *columns),
                         g_new0(double, columns *columns), NAN};
    Sums sums = {.lesson = lesson, .scatter = scatter};
    find_means(&sums);
    if (!(lesson->rows->sparse ? sum_sparse : sum_dense)(&sums, task, error))
        return NULL;
    shrink(&sums, shrinkage);
    return g_steal_pointer(&scatter);
}

void scatter_free(Scatter *scatter)
{
    if (!scatter)
        return;
    g_free(scatter->means);
    g_free(scatter->covariance);
    g_free(scatter);
}

double *scatter_directions(const Scatter *scatter, const Task *task, GError **error)
{
    const size_t columns = (size_t)scatter->columns;
    Posv *posv = (Posv *)blas_routine("dposv_");
    g_autofree double *directions =
        g_memdup2(scatter->means, scatter->classes * columns * sizeof(double));
    double ridge = RIDGE;
    for (int failed = 1; failed; ridge *= 100) {
        if (!task_check(task, error))
            return NULL;
        g_autofree double *factor =
            g_memdup2(scatter->covariance, columns * columns * sizeof(double));
        for (size_t i = 0; i < columns; i++)
            factor[i * columns + i] += ridge;
        posv("L", &scatter->columns, &scatter->classes, factor, &scatter->columns, directions,
             &scatter->columns, &failed, 1);
    }
    return g_steal_pointer(&directions);
}
