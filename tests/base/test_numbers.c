#include "src/base/blas.h"
#include "src/base/maths.h"
#include "src/base/random.h"
#include "tests/support/support.h"

static float *normal(Random *random, size_t count)
{
    float *values = g_new(float, count + 1);
    random_gaussian(random, values, count + 1);
    return values;
}

/* The arrays start one float past their allocation, so that no kernel may assume alignment. */
static void test_arithmetic(void)
{
    const MathsKernels *maths = maths_kernels();
    Random random = random_new(1, "arithmetic");
    for (size_t count = 0; count < 5000; count += count < 70 ? 1 : 2111) {
        g_autofree float *first = normal(&random, count), *second = normal(&random, count);
        const float *a = first + 1, *b = second + 1;
        double dot = 0, sum = 0, energy = 0, peak = 0;
        for (size_t i = 0; i < count; i++) {
            dot += (double)a[i] * b[i];
            sum += a[i];
            energy += (double)a[i] * a[i];
            peak = fmax(peak, fabsf(a[i]));
        }
        g_assert_cmpfloat_with_epsilon(maths->dot(a, b, count), dot, 2e-4);
        g_assert_cmpfloat_with_epsilon(maths->sum(a, count), sum, 2e-4);
        g_assert_cmpfloat_with_epsilon(maths->energy(a, count), energy, 1e-9);
        g_assert_cmpfloat(maths->peak(a, count), ==, peak);

        g_autofree float *y = g_new0(float, count + 1);
        maths->rescale(y, 3, a, 0.5F, count);
        maths->add_scaled(y, -2, b, count);
        for (size_t i = 0; i < count; i++)
            g_assert_cmpfloat_with_epsilon(y[i], 3 * (a[i] - 0.5) - 2.0 * b[i], 4e-6);
        g_assert_cmpfloat(y[count], ==, 0);
    }
}

static void test_exp_and_log(void)
{
    enum { COUNT = 2001 };
    float x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = y[i] = (float)i * -0.0199F;
    maths_kernels()->exp(y, COUNT);
    for (int i = 0; i < COUNT; i++)
        g_assert_cmpfloat_with_epsilon(y[i] / exp((double)x[i]), 1, 1e-6);

    for (int i = 0; i < COUNT; i++)
        x[i] = y[i] = i ? expf((float)(i - 1000) * 0.05F) : 0;
    maths_kernels()->log(y, 1e-20F, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double expected = log((double)fmaxf(x[i], 1e-20F));
        g_assert_cmpfloat_with_epsilon(y[i], expected, 1e-6 * fabs(expected) + 1e-12);
    }
}

static void test_gaussian(void)
{
    enum { COUNT = 100000, CUT = 777 };
    Random whole = random_new(2, "gaussian"), pieces = whole;
    g_autofree float *x = normal(&whole, COUNT), *y = g_new(float, COUNT);
    random_gaussian(&pieces, y, CUT);
    random_gaussian(&pieces, y + CUT, COUNT - CUT);
    g_assert_cmpmem(x, COUNT * sizeof *x, y, COUNT * sizeof *y);
    for (int step = -6; step <= 6; step++) {
        double below = 0;
        for (int i = 0; i < COUNT; i++)
            below += x[i] < step / 2.0;
        g_assert_cmpfloat_with_epsilon(below / COUNT, erfc(-step / 2.0 / G_SQRT2) / 2, 0.006);
    }
    g_assert_cmpfloat_with_epsilon(maths_kernels()->dot(x, x + 1, COUNT) / COUNT, 0, 0.012);
}

static void test_streams(void)
{
    const Random parent = random_new(3, "a");
    g_assert_cmpuint(parent.key, ==, random_new(3, "a").key);
    g_assert_cmpuint(parent.key, !=, random_new(4, "a").key);
    g_assert_cmpuint(parent.key, !=, random_new(3, "b").key);
    int places[4][4] = {{0}};
    for (size_t i = 0; i < 4000; i++) {
        Random random = random_nth(&parent, i);
        g_autofree int *order = random_order(&random, 4);
        for (int place = 0; place < 4; place++)
            places[place][order[place]]++;
    }
    for (int i = 0; i < 16; i++)
        g_assert_cmpint(abs(places[i / 4][i % 4] - 1000), <, 110);
}

static void test_multiply(void)
{
    const float a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, -1, 2, 1, 0};
    const float expected[] = {-3, 9, -3, 27};
    float out[] = {1, 1, 1, 1};
    blas_multiply(2, 2, 3, 2, (Operand){a, 3, false}, (Operand){b, 3, true}, 1, out, 2);
    g_assert_cmpmem(out, sizeof out, expected, sizeof expected);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/maths/arithmetic", test_arithmetic);
    test_add_per_isa("/maths/exp-and-log", test_exp_and_log);
    test_add_per_isa("/random/gaussian", test_gaussian);
    g_test_add_func("/random/streams", test_streams);
    g_test_add_func("/blas/multiply", test_multiply);
    return test_run();
}
