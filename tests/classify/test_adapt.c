#include "tests/classify/clouds.h"
#include "tests/support/support.h"

static const CloudShape SHAPE = {
    .columns = 12, .classes = 3, .modes = 1, .spread = 1.2, .clip_rows = 5};

/* Rows of one class from a new source, whose channel moves every feature. */
static Cloud *shifted_cloud(int clips, uint64_t seed)
{
    Cloud *cloud = cloud_new(SHAPE, 0, seed);
    for (int clip = 0; clip < clips; clip++)
        cloud_add_clip(cloud, 1);
    Random random = random_new(6, "shift");
    float shift[12];
    random_gaussian(&random, shift, G_N_ELEMENTS(shift));
    for (size_t row = 0; row < cloud->rows->count; row++)
        for (int i = 0; i < SHAPE.columns; i++)
            rows_values(cloud->rows, row)[i] += 2 * shift[i];
    return cloud;
}

static Classifier *adapt(const Classifier *base, const Cloud *cloud, GError **error)
{
    g_auto(TestTask) test = test_task(2);
    const Examples examples = cloud_examples(cloud);
    return classifier_adapt(base, &examples, random_new(0, "adapt"), &test.task, error);
}

static void test_learns_without_forgetting(const void *kind)
{
    g_autoptr(Cloud) train = cloud_new(SHAPE, 180, 1), elsewhere = cloud_new(SHAPE, 600, 2);
    g_autoptr(Cloud) corrected = shifted_cloud(60, 3), rest = shifted_cloud(100, 4);
    g_autoptr(Classifier) base = cloud_train(kind, train, (Hyper){3, 1, NAN, 256}, 1);
    g_autoptr(Classifier) adapted = adapt(base, corrected, NULL);
    g_autoptr(Classifier) stored = classifier_copy_by_packing(adapted);
    g_assert_cmpfloat(cloud_accuracy(base, rest), <, 50);
    g_assert_cmpfloat(cloud_accuracy(stored, rest), >, 85);
    g_assert_cmpfloat(cloud_accuracy(stored, elsewhere), >, cloud_accuracy(base, elsewhere) - 0.5);
}

static void test_sparse_rows_of_another_width(void)
{
    CloudShape shape = {.columns = 120, .classes = 2, .modes = 1, .spread = 0.5, 5, .width = 6};
    g_autoptr(Cloud) train = cloud_new(shape, 60, 1);
    shape.width = 4;
    g_autoptr(Cloud) corrected = cloud_new(shape, 60, 2), rest = cloud_new(shape, 200, 3);
    g_autoptr(Classifier) base = cloud_train("linear", train, OPEN_HYPER, 1);
    g_autoptr(Classifier) adapted = adapt(base, corrected, NULL);
    g_assert_cmpfloat(cloud_accuracy(adapted, rest), >, cloud_accuracy(base, rest) + 10);
}

static void test_no_rows(void)
{
    g_autoptr(Cloud) train = cloud_new(SHAPE, 6, 1), empty = cloud_new(SHAPE, 0, 1);
    g_autoptr(Classifier) classifier = cloud_train("lda", train, OPEN_HYPER, 1);
    g_autoptr(GError) error = NULL;
    g_assert_null(adapt(classifier, empty, &error));
    assert_contains(error->message, "no frames");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_kind("/adapt/shifted", test_learns_without_forgetting);
    g_test_add_func("/adapt/sparse", test_sparse_rows_of_another_width);
    g_test_add_func("/adapt/no-rows", test_no_rows);
    return test_run();
}
