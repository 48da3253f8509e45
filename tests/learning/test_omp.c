#include "src/sparse/omp.h"
#include "tests/learning/planted.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

enum { MAX_LENGTH = 128 };

/* Every test runs both ways: with the Gram matrix, and without. */
enum { WAYS = 2 };
static const size_t GRAM_BUDGETS[WAYS] = {OMP_GRAM_BYTES, 0};

static Rows *encode(const Rows *atoms, int sparsity, size_t way, const Rows *frames, int threads,
                    double *energy)
{
    g_auto(TestTask) test = test_task(threads);
    g_autoptr(Coder) coder = coder_new_within(atoms, sparsity, GRAM_BUDGETS[way]);
    Rows *codes = coder_new_codes(coder);
    *energy = 0;
    g_assert_true(
        coder_encode(coder, frames->values, frames->count, codes, energy, &test.task, NULL));
    g_assert_cmpuint(codes->count, ==, frames->count);
    return codes;
}

static int nonzeros(const Rows *codes, size_t row)
{
    int count = 0;
    for (int k = 0; k < codes->width; k++)
        count += rows_values(codes, row)[k] != 0;
    return count;
}

/* The least-squares fit on `count` chosen atoms: Gauss–Jordan on the normal equations. */
static void least_squares(const Rows *atoms, const int32_t *chosen, int count, const float *frame,
                          double *code, double *residual)
{
    const int length = atoms->columns;
    double system[MAX_LENGTH][MAX_LENGTH];
    for (int i = 0; i < count; i++) {
        const float *atom = rows_values(atoms, chosen[i]);
        for (int j = 0; j < count; j++)
            system[i][j] = plain_dot(atom, rows_values(atoms, chosen[j]), length);
        code[i] = plain_dot(atom, frame, length);
    }
    for (int pivot = 0; pivot < count; pivot++)
        for (int i = 0; i < count; i++) {
            const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
            for (int j = 0; j < count; j++)
                system[i][j] -= factor * system[pivot][j];
            code[i] -= factor * code[pivot];
        }
    for (int n = 0; n < length; n++)
        residual[n] = frame[n];
    for (int i = 0; i < count; i++) {
        code[i] /= system[i][i];
        for (int n = 0; n < length; n++)
            residual[n] -= code[i] * rows_values(atoms, chosen[i])[n];
    }
}

static double match(const Rows *atoms, size_t atom, const double *residual)
{
    const float *values = rows_values(atoms, atom);
    double sum = 0;
    for (int n = 0; n < atoms->columns; n++)
        sum += values[n] * residual[n];
    return fabs(sum);
}

/* Each choice is the best for the true residual, to within rounding, and the coefficients are the
 * least-squares ones. The frame has unit norm. Returns the residual's energy. */
static double assert_is_omp(const Rows *atoms, const float *frame, const Rows *codes, size_t row)
{
    const int32_t *chosen = rows_indices(codes, row);
    const int count = nonzeros(codes, row);
    double code[MAX_LENGTH], residual[MAX_LENGTH], energy = 0;
    for (int k = 0; k < count; k++) {
        least_squares(atoms, chosen, k, frame, code, residual);
        double best = 0;
        for (size_t atom = 0; atom < atoms->count; atom++)
            best = fmax(best, match(atoms, atom, residual));
        g_assert_cmpfloat_with_epsilon(match(atoms, chosen[k], residual), best, 1e-5);
    }
    least_squares(atoms, chosen, count, frame, code, residual);
    for (int k = 0; k < count; k++)
        g_assert_cmpfloat_with_epsilon(rows_values(codes, row)[k], code[k], 2e-4);
    for (int n = 0; n < atoms->columns; n++)
        energy += residual[n] * residual[n];
    return energy;
}

/* Codes unit-norm frames both ways, each with `least` to `most` atoms; returns the energy left. */
static double assert_codes(const Rows *atoms, int sparsity, const Rows *frames, int least, int most)
{
    double expected = 0, energy;
    for (size_t way = 0; way < WAYS; way++) {
        g_autoptr(Rows) codes = encode(atoms, sparsity, way, frames, 1, &energy);
        expected = 0;
        for (size_t f = 0; f < frames->count; f++) {
            g_assert_cmpint(nonzeros(codes, f), >=, least);
            g_assert_cmpint(nonzeros(codes, f), <=, most);
            expected += assert_is_omp(atoms, rows_values(frames, f), codes, f);
        }
        g_assert_cmpfloat_with_epsilon(energy, expected, 1e-5 * expected + 1e-8);
    }
    return expected;
}

static double assert_shape(int length, int count, int sparsity, int frame_count, int least)
{
    Random random = random_new(1, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, count, length);
    g_autoptr(Rows) frames = unit_rows(&random, frame_count, length);
    return assert_codes(atoms, sparsity, frames, least, MIN(sparsity, MIN(length, count)));
}

static void test_reference(void)
{
    assert_shape(128, 600, 13, 5, 13);
    assert_shape(21, 53, 4, 140, 4); /* ragged vectors, and more than one block */
    assert_shape(19, 2500, 5, 7, 5); /* many panels, and a Gram matrix that is fetched ahead */
    assert_shape(1, 1, 1, 3, 1);
}

static void test_all_atoms(void)
{
    g_assert_cmpfloat(assert_shape(24, 9, 9, 10, 9), >, 1);
    assert_shape(24, 9, 12, 10, 9);
}

static void test_sparsity_above_length(void)
{
    g_assert_cmpfloat(assert_shape(6, 40, 15, 20, 4), <, 1e-8);
}

static void test_equal_atoms(void)
{
    Random random = random_new(2, "omp");
    g_autoptr(Rows) distinct = unit_rows(&random, 3, 16);
    g_autoptr(Rows) atoms = rows_new_like(distinct);
    rows_append(atoms, distinct, 0, 3);
    rows_append(atoms, distinct, 0, 3);
    g_autoptr(Rows) frames = unit_rows(&random, 20, 16);
    assert_codes(atoms, 6, frames, 3, 3);
    assert_codes(atoms, 6, distinct, 1, 1);
}

/* The zero frame goes in step with others, which it must not disturb. */
static void test_zero_frame(void)
{
    Random random = random_new(3, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, 30, 16);
    g_autoptr(Rows) frames = unit_rows(&random, 3, 16);
    memset(rows_values(frames, 1), 0, 16 * sizeof(float));
    assert_codes(atoms, 4, frames, 0, 4);
    for (size_t way = 0; way < WAYS; way++) {
        double energy;
        g_autoptr(Rows) codes = encode(atoms, 4, way, frames, 1, &energy);
        for (int f = 0; f < 3; f++)
            g_assert_cmpint(nonzeros(codes, f), ==, f == 1 ? 0 : 4);
    }
}

static void test_level(void)
{
    Random random = random_new(4, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, 30, 16);
    g_autoptr(Rows) frames = unit_rows(&random, 3, 16);
    for (int n = 0; n < 16; n++) {
        rows_values(frames, 1)[n] = 0x1p-60F * frames->values[n];
        rows_values(frames, 2)[n] = 0x1p60F * frames->values[n];
    }
    for (size_t way = 0; way < WAYS; way++) {
        double energy;
        g_autoptr(Rows) codes = encode(atoms, 4, way, frames, 1, &energy);
        for (int k = 0; k < 4; k++) {
            g_assert_cmpfloat_with_epsilon(0x1p60 * rows_values(codes, 1)[k], codes->values[k],
                                           1e-5);
            g_assert_cmpfloat_with_epsilon(0x1p-60 * rows_values(codes, 2)[k], codes->values[k],
                                           1e-5);
        }
    }
}

static void test_threads(void)
{
    Random random = random_new(5, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, 90, 32);
    g_autoptr(Rows) frames = unit_rows(&random, 1000, 32);
    for (size_t way = 0; way < WAYS; way++) {
        double alone_energy, shared_energy;
        g_autoptr(Rows) alone = encode(atoms, 5, way, frames, 1, &alone_energy);
        g_autoptr(Rows) shared = encode(atoms, 5, way, frames, 4, &shared_energy);
        assert_same_bits(alone, shared);
        g_assert_cmpfloat(alone_energy, ==, shared_energy);
    }
}

/* A stream is coded in pieces of any size. */
static void test_frame_by_frame(void)
{
    Random random = random_new(7, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, 90, 32);
    g_autoptr(Rows) frames = unit_rows(&random, 11, 32);
    for (size_t way = 0; way < WAYS; way++) {
        double energy;
        g_autoptr(Rows) together = encode(atoms, 5, way, frames, 1, &energy);
        g_auto(TestTask) test = test_task(1);
        g_autoptr(Coder) coder = coder_new_within(atoms, 5, GRAM_BUDGETS[way]);
        g_autoptr(Rows) apart = coder_new_codes(coder);
        for (size_t f = 0; f < frames->count; f++)
            g_assert_true(
                coder_encode(coder, rows_values(frames, f), 1, apart, NULL, &test.task, NULL));
        assert_same_bits(together, apart);
    }
}

static void test_cancel(void)
{
    Random random = random_new(6, "omp");
    g_autoptr(Rows) atoms = unit_rows(&random, 30, 16);
    for (size_t way = 0; way < WAYS; way++) {
        g_auto(TestTask) test = test_task(2);
        g_autoptr(Coder) coder = coder_new_within(atoms, 3, GRAM_BUDGETS[way]);
        g_autoptr(Rows) codes = coder_new_codes(coder);
        g_autoptr(GError) error = NULL;
        progress_cancel(test.task.progress);
        g_assert_false(coder_encode(coder, atoms->values, 30, codes, NULL, &test.task, &error));
        g_assert_true(error_is(error, ERROR_CANCELLED));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/omp/reference", test_reference);
    test_add_per_isa("/omp/all-atoms", test_all_atoms);
    test_add_per_isa("/omp/sparsity-above-length", test_sparsity_above_length);
    test_add_per_isa("/omp/equal-atoms", test_equal_atoms);
    test_add_per_isa("/omp/zero-frame", test_zero_frame);
    test_add_per_isa("/omp/level", test_level);
    test_add_per_isa("/omp/threads", test_threads);
    test_add_per_isa("/omp/frame-by-frame", test_frame_by_frame);
    test_add_per_isa("/omp/cancel", test_cancel);
    return test_run();
}
