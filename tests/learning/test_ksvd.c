#include "src/base/blas.h"
#include "src/sparse/ksvd.h"
#include "src/sparse/rank_one.h"
#include "tests/learning/planted.h"
#include "tests/support/support.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

static void assert_unit_atoms(const Rows *atoms)
{
    for (size_t a = 0; a < atoms->count; a++) {
        const float *atom = rows_values(atoms, a);
        g_assert_cmpfloat_with_epsilon(plain_dot(atom, atom, atoms->columns), 1, 1e-5);
    }
}

/* Learns, and checks what must hold whatever the frames. */
static Learned learn(const Rows *frames, int atoms, int sparsity, int iterations, int threads)
{
    g_auto(TestTask) test = test_task(threads);
    const KsvdSettings settings = {atoms, sparsity, iterations, random_new(1, "ksvd"), 0, false};
    Learned learned;
    g_assert_true(ksvd_learn(frames, settings, &learned, &test.task, NULL));
    g_assert_cmpuint(learned.atoms->count, ==, atoms);
    assert_unit_atoms(learned.atoms);
    g_assert_cmpfloat(learned.relative_residual, <=, 1);

    g_autoptr(GArray) plotted = progress_curve(test.task.progress, 0);
    g_assert_cmpuint(learned.curve->len, ==, iterations);
    g_assert_cmpuint(plotted->len, ==, iterations);
    for (int pass = 0; pass < iterations; pass++)
        g_assert_cmpfloat(g_array_index(plotted, double, pass), ==,
                          g_array_index(learned.curve, float, pass));
    return learned;
}

/* The atoms of `wanted` that `found` has, to a correlation of 0.99. */
static int count_recovered(const Rows *wanted, const Rows *found)
{
    int recovered = 0;
    for (size_t w = 0; w < wanted->count; w++) {
        double best = 0;
        for (size_t f = 0; f < found->count; f++)
            best = fmax(best, fabs(plain_dot(rows_values(wanted, w), rows_values(found, f),
                                             wanted->columns)));
        recovered += best > 0.99;
    }
    return recovered;
}

static void test_planted(void)
{
    Random random = random_new(1, "planted");
    g_autoptr(Rows) atoms = unit_rows(&random, 50, 20);
    g_autoptr(Rows) frames = planted_frames(&random, atoms, 1500, 3);
    g_auto(Learned) learned = learn(frames, 50, 3, 30, 1);
    g_assert_cmpint(count_recovered(atoms, learned.atoms), >=, 45);
    g_assert_cmpfloat(learned.relative_residual, <, g_array_index(learned.curve, float, 0) / 2);
}

enum { USES = 31, LENGTH = 37, WORK = 4096 };

typedef void Dgesvd(const char *job_u, const char *job_vt, const int *rows, const int *columns,
                    double *a, const int *a_stride, double *singular, double *u,
                    const int *u_stride, double *vt, const int *vt_stride, double *work,
                    const int *work_size, int *info, size_t job_u_length, size_t job_vt_length);

/* LAPACK's first singular value of `matrix`, which it destroys, and the vector along its rows. */
static double first_singular(double matrix[USES][LENGTH], double vector[LENGTH])
{
    Dgesvd *dgesvd = blas_routine("dgesvd_");
    double singular[USES], work[WORK];
    int info;
    dgesvd("O", "N", &(int){LENGTH}, &(int){USES}, matrix[0], &(int){LENGTH}, singular, NULL,
           &(int){1}, NULL, &(int){1}, work, &(int){WORK}, &info, 1, 1);
    g_assert_cmpint(info, ==, 0);
    memcpy(vector, matrix[0], sizeof matrix[0]);
    return singular[0];
}

static void test_update_is_svd(void)
{
    Random random = random_new(2, "update");
    g_autoptr(Rows) residuals = unit_rows(&random, USES, LENGTH);
    g_autoptr(Rows) atoms = unit_rows(&random, 1, LENGTH);
    float *atom = atoms->values, scratch[2 * LENGTH];
    Use uses[USES];
    double unexplained[USES][LENGTH], copy[USES][LENGTH], vector[LENGTH];
    for (int u = 0; u < USES; u++) {
        uses[u] = (Use){rows_values(residuals, u), (float)(random_uniform(&random) - 0.5) * 1.5F};
        for (int i = 0; i < LENGTH; i++)
            copy[u][i] = unexplained[u][i] = uses[u].residual[i] + uses[u].weight * atom[i];
    }
    const double singular = first_singular(copy, vector);

    const double energy = rank_one_kernels()->fit(atom, LENGTH, uses, USES, 1e-6F, scratch);
    g_assert_cmpfloat_with_epsilon(sqrt(energy), singular, 1e-5);
    assert_unit_atoms(atoms);
    for (int u = 0; u < USES; u++) {
        double weight = 0;
        for (int i = 0; i < LENGTH; i++)
            weight += unexplained[u][i] * vector[i];
        for (int i = 0; i < LENGTH; i++) {
            const double part = weight * vector[i];
            g_assert_cmpfloat_with_epsilon(uses[u].weight * atom[i], part, 1e-5);
            g_assert_cmpfloat_with_epsilon(uses[u].residual[i], unexplained[u][i] - part, 1e-5);
        }
    }
}

/* The frames span six dimensions, so most atoms have nothing to learn. */
static void test_three_sinusoids(void)
{
    g_autoptr(Rows) frames = rows_new(128);
    rows_grow(frames, 200);
    for (int n = 0; n < 200 * 128; n++)
        frames->values[n] = (float)(sin(0.11 * n) + 0.5 * sin(0.37 * n) + 0.25 * sin(1.3 * n));
    g_auto(Learned) learned = learn(frames, 64, 13, 10, 1);
    g_assert_cmpint(learned.replaced, >, 0);
    g_assert_cmpfloat(learned.relative_residual, <, 0.02);
}

static void test_few_frames(void)
{
    Random random = random_new(3, "few");
    g_autoptr(Rows) frames = unit_rows(&random, 5, 16);
    g_auto(Learned) learned = learn(frames, 40, 2, 10, 1);
    g_assert_cmpint(learned.replaced, >=, 30);
    g_assert_cmpfloat(learned.relative_residual, <, 0.01);
}

static void test_nothing_to_learn(void)
{
    g_autoptr(Rows) frames = rows_new(16);
    g_auto(Learned) from_none = learn(frames, 8, 2, 3, 1);
    rows_grow(frames, 10);
    g_auto(Learned) from_zeros = learn(frames, 8, 2, 3, 1);
    g_assert_cmpint(from_none.replaced, ==, 8 * 3);
    g_assert_cmpint(from_zeros.replaced, ==, 8 * 3);
    g_assert_cmpfloat(from_zeros.relative_residual, ==, 0);
}

static void test_extreme_levels(void)
{
    for (int exponent = -100; exponent <= 100; exponent += 40) {
        Random random = random_new(4, "levels");
        g_autoptr(Rows) frames = unit_rows(&random, 50, 20);
        for (int n = 0; n < 50 * 20; n++)
            frames->values[n] = ldexpf(frames->values[n], exponent);
        g_auto(Learned) learned G_GNUC_UNUSED = learn(frames, 10, 3, 3, 1);
    }
}

static void test_threads(void)
{
    Random random = random_new(5, "threads");
    g_autoptr(Rows) frames = unit_rows(&random, 1200, 24);
    g_auto(Learned) alone = learn(frames, 20, 4, 4, 1);
    g_auto(Learned) shared = learn(frames, 20, 4, 4, 4);
    assert_same_bits(alone.atoms, shared.atoms);
    g_assert_cmpfloat(alone.relative_residual, ==, shared.relative_residual);
    g_assert_cmpint(alone.replaced, ==, shared.replaced);
}

static void *cancel_after_first_pass(void *progress)
{
    for (unsigned passes = 0; passes == 0; g_usleep(100)) {
        g_autoptr(GArray) curve = progress_curve(progress, 0);
        passes = curve ? curve->len : 0;
    }
    progress_cancel(progress);
    return NULL;
}

static void test_cancel(void)
{
    Random random = random_new(6, "cancel");
    g_autoptr(Rows) frames = unit_rows(&random, 600, 16);
    g_auto(TestTask) test = test_task(2);
    pthread_t canceller;
    pthread_create(&canceller, NULL, cancel_after_first_pass, test.task.progress);
    g_auto(Learned) learned = {0};
    g_autoptr(GError) error = NULL;
    const KsvdSettings endless = {20, 3, 1000000, random, 0, false};
    g_assert_false(ksvd_learn(frames, endless, &learned, &test.task, &error));
    pthread_join(canceller, NULL);
    g_assert_true(error_is(error, ERROR_CANCELLED));
    g_assert_null(learned.atoms);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/ksvd/planted", test_planted);
    test_add_per_isa("/ksvd/update-is-svd", test_update_is_svd);
    test_add_per_isa("/ksvd/three-sinusoids", test_three_sinusoids);
    test_add_per_isa("/ksvd/few-frames", test_few_frames);
    test_add_per_isa("/ksvd/nothing-to-learn", test_nothing_to_learn);
    test_add_per_isa("/ksvd/extreme-levels", test_extreme_levels);
    test_add_per_isa("/ksvd/threads", test_threads);
    test_add_per_isa("/ksvd/cancel", test_cancel);
    return test_run();
}
