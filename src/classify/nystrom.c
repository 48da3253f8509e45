/* With K = L Lᵀ the kernel among the landmarks and k a row's kernel values, the features L⁻¹ k have
 * dot products that approximate the kernel. Weights w on them are weights L⁻ᵀ w on k itself, so a
 * prediction needs no matrix. */
#include "src/classify/nystrom.h"

#include "src/base/blas.h"

#include <cblas.h>

enum { BLOCK_ROWS = 512 };

/* Added to the diagonal, since landmarks may coincide. It also keeps the weights small enough for
 * single precision. */
static const float RIDGE = 2e-4F;

/* LAPACK's matrices are column-major, and its strings' lengths come last. */
typedef void Potrf(const char *triangle, const int *size, float *matrix, const int *stride,
                   int *failed, size_t triangle_length);
typedef void Trtri(const char *triangle, const char *diagonal, const int *size, float *matrix,
                   const int *stride, int *failed, size_t triangle_length, size_t diagonal_length);

typedef struct {
    const Basis *basis;
    int size, stride;
    float *inverse; /* L⁻¹, in the lower triangle */
    const Rows *rows;
    Rows features;
} Map;

static bool factorise(Map *map, const Task *task, GError **error)
{
    Potrf *potrf = (Potrf *)blas_routine("spotrf_");
    Trtri *trtri = (Trtri *)blas_routine("strtri_");
    float ridge = RIDGE;
    for (int failed = 1; failed; ridge *= 10) {
        if (!task_check(task, error))
            return false;
        basis_apply(map->basis, basis_landmarks(map->basis), 0, map->size, map->inverse);
        for (int i = 0; i < map->size; i++)
            map->inverse[(size_t)i * (map->stride + 1)] = 1 + ridge;
        potrf("U", &map->size, map->inverse, &map->stride, &failed, 1);
        if (!failed)
            trtri("U", "N", &map->size, map->inverse, &map->stride, &failed, 1, 1);
    }
    return true;
}

/* Each row of `matrix` times L⁻¹ or its transpose. */
static void multiply(const Map *map, CBLAS_TRANSPOSE how, float *matrix, int rows, int stride)
{
    __typeof__(cblas_strmm) *trmm = blas_routine("cblas_strmm");
    trmm(CblasRowMajor, CblasRight, CblasLower, how, CblasNonUnit, rows, map->size, 1, map->inverse,
         map->stride, matrix, stride);
}

static bool map_block(Task *task G_GNUC_UNUSED, size_t block, void *data,
                      GError **error G_GNUC_UNUSED)
{
    const Map *map = data;
    const size_t first = block * BLOCK_ROWS, count = MIN(map->rows->count - first, BLOCK_ROWS);
    float *features = rows_values(&map->features, first);
    basis_apply(map->basis, map->rows, first, count, features);
    multiply(map, CblasTrans, features, (int)count, map->stride);
    return true;
}

Scorer *nystrom_solve(Basis *basis, Margins margins, const Fit *fit, Task *task, GError **error)
{
    const int size = (int)basis_landmarks(basis)->count, stride = basis_stride(basis);
    const size_t count = margins.inputs->count;
    Map map = {basis,          size,
               stride,         cpu_floats((size_t)size * stride),
               margins.inputs, .features = {.columns = stride, .width = stride, .count = count}};
    map.features.values = cpu_floats(count * stride);
    margins.inputs = &map.features;
    margins.energy = 1;

    g_autoptr(Scorer) scorer =
        scorer_new(basis, map.rows->columns, fit->cost_count * margins.lesson->classes);
    Task mapping = task_part(task, 0.5);
    const bool solved =
        factorise(&map, task, error) &&
        task_for(&mapping, (count + BLOCK_ROWS - 1) / BLOCK_ROWS, map_block, &map, error) &&
        margins_solve(&margins, fit, scorer, task, error);
    if (solved)
        multiply(&map, CblasNoTrans, scorer->weights, scorer->outputs, scorer->inputs + 1);
    free(map.inverse);
    free(map.features.values);
    return solved ? g_steal_pointer(&scorer) : NULL;
}
