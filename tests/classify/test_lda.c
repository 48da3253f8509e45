#include "tests/classify/clouds.h"
#include "tests/support/support.h"

typedef struct {
    int rows, columns;
    double shrinkage;      /* Ledoit and Wolf's */
    const char *decisions; /* at a shrinkage of 0.2, on the rows that follow */
} Reference;

/* From lda_reference.py. The second has more features than rows. */
static const Reference REFERENCES[] = {
    {90, 6, 0.063336,
     "02221001101001000122221100121222220001201201000012001021020201001211121221220011"},
    {18, 40, 0.167210,
     "01201201202211101211001201201011001101201111101211201001211201000201201011012202"},
};

static Cloud *lattice(int first, int count, int columns)
{
    Cloud *cloud = cloud_new((CloudShape){.columns = columns, .classes = 3}, 0, 0);
    for (int row = first; row < first + count; row++) {
        const size_t at = rows_grow(cloud->rows, 1);
        float *values = rows_values(cloud->rows, at);
        for (int i = 0; i < columns; i++) {
            const int noise = (row * row * (i + 3) + row * i * 31 + i * i * 17) % 101;
            values[i] = (float)((noise + row * row * 7 % 89 + 12 * ((row + i) % 3)) * (i + 1));
        }
        g_array_append_vals(cloud->labels, &(int){row % 3}, 1);
        g_array_append_val(cloud->clips, row);
    }
    return cloud;
}

static void test_against_scikit_learn(void)
{
    for (size_t r = 0; r < G_N_ELEMENTS(REFERENCES); r++) {
        const Reference reference = REFERENCES[r];
        g_autoptr(Cloud) train = lattice(0, reference.rows, reference.columns);
        g_autoptr(Cloud) test =
            lattice(reference.rows, (int)strlen(reference.decisions), reference.columns);
        g_autoptr(Classifier) fixed = cloud_train("lda", train, (Hyper){NAN, NAN, 0.2, NAN}, 1);
        g_autofree float *probabilities = cloud_predict(fixed, test);
        for (size_t row = 0; row < test->rows->count; row++)
            g_assert_cmpint(classifier_best(probabilities + 3 * row, 3), ==,
                            reference.decisions[row] - '0');
        g_autoptr(Classifier) open = cloud_train("lda", train, OPEN_HYPER, 1);
        g_assert_cmpfloat_with_epsilon(classifier_hyper(open).shrinkage, reference.shrinkage, 1e-5);
    }
}

static void add_idle_columns(Cloud *cloud)
{
    g_autoptr(Rows) constant = rows_new(1), plain = cloud->rows;
    rows_grow(constant, plain->count);
    for (size_t row = 0; row < plain->count; row++)
        constant->values[row] = 0.1F;
    cloud->rows = rows_join((const Rows *[]){plain, constant, plain}, 3);
}

static void test_constant_and_collinear_columns_change_nothing(void)
{
    const Hyper unshrunk = {NAN, NAN, 0, NAN};
    g_autoptr(Cloud) train = lattice(0, 90, 6), test = lattice(90, 200, 6);
    g_autoptr(Classifier) plain = cloud_train("lda", train, unshrunk, 1);
    g_autofree float *expected = cloud_predict(plain, test);
    add_idle_columns(train);
    add_idle_columns(test);
    g_autoptr(Classifier) padded = cloud_train("lda", train, unshrunk, 1);
    g_autofree float *probabilities = cloud_predict(padded, test);
    for (size_t i = 0; i < 3 * test->rows->count; i++)
        g_assert_cmpfloat_with_epsilon(probabilities[i], expected[i], 0.01);
}

static void make_dense(Cloud *cloud)
{
    g_autoptr(Rows) sparse = cloud->rows;
    cloud->rows = rows_new(sparse->columns);
    for (size_t row = 0; row < sparse->count; row++)
        rows_expand(sparse, row, rows_values(cloud->rows, rows_grow(cloud->rows, 1)));
}

/* Without shrinkage, neither the scale nor the centring of a column matters. */
static void test_sparse_rows_decide_as_dense_ones(void)
{
    const Hyper unshrunk = {NAN, NAN, 0, NAN};
    const CloudShape shape = {
        .columns = 30, .classes = 3, .modes = 1, .spread = 0.4, 1, .width = 5};
    g_autoptr(Cloud) cloud = cloud_new(shape, 600, 1);
    g_autoptr(Classifier) sparse = cloud_train("lda", cloud, unshrunk, 1);
    g_autofree float *expected = cloud_predict(sparse, cloud);
    make_dense(cloud);
    g_autoptr(Classifier) dense = cloud_train("lda", cloud, unshrunk, 1);
    g_autofree float *probabilities = cloud_predict(dense, cloud);
    for (size_t i = 0; i < 3 * cloud->rows->count; i++)
        g_assert_cmpfloat_with_epsilon(probabilities[i], expected[i], 0.01);
}

/* The variance of the classes' means along one axis, over the variance within the classes. */
static double separation(const Rows *points, int axis, const Cloud *cloud)
{
    const double count = (double)points->count, classes = cloud->shape.classes;
    double means[3] = {0}, mean = 0, squares = 0, between = 0;
    for (size_t row = 0; row < points->count; row++) {
        const double value = rows_values(points, row)[axis];
        means[g_array_index(cloud->labels, int, row)] += value * classes / count;
        mean += value / count;
        squares += value * value / count;
    }
    for (int c = 0; c < classes; c++)
        between += pow(means[c] - mean, 2) / classes;
    return between / (squares - mean * mean - between);
}

static void test_axes(void)
{
    for (int classes = 2; classes <= 3; classes++) {
        g_auto(TestTask) test = test_task(1);
        g_autoptr(Cloud) cloud = cloud_new((CloudShape){8, classes, 1, 1, 1, 0}, 600, 1);
        const Examples examples = cloud_examples(cloud);
        g_autoptr(Rows) points = discriminant_axes(&examples, &test.task, NULL);
        g_assert_cmpuint(points->count, ==, cloud->rows->count);
        const double first = separation(points, 0, cloud), second = separation(points, 1, cloud);
        for (int i = 0; i < cloud->rows->columns; i++)
            g_assert_cmpfloat(first, >, separation(cloud->rows, i, cloud));
        g_assert_cmpfloat(second, <, first);
        if (classes > 2)
            g_assert_cmpfloat(second, >, 0.2);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/lda/scikit-learn", test_against_scikit_learn);
    g_test_add_func("/lda/idle-columns", test_constant_and_collinear_columns_change_nothing);
    g_test_add_func("/lda/sparse", test_sparse_rows_decide_as_dense_ones);
    g_test_add_func("/lda/axes", test_axes);
    return test_run();
}
