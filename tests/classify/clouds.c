#include "tests/classify/clouds.h"

#include "src/base/pack.h"
#include "tests/support/support.h"

Cloud *cloud_new(CloudShape shape, int clips, uint64_t seed)
{
    Cloud *cloud = g_new(Cloud, 1);
    *cloud =
        (Cloud){shape.width ? rows_new_sparse(shape.columns, shape.width) : rows_new(shape.columns),
                g_array_new(false, false, sizeof(int)), g_array_new(false, false, sizeof(int)),
                shape, random_new(seed, "cloud")};
    for (int clip = 0; clip < clips; clip++)
        cloud_add_clip(cloud, clip % shape.classes);
    return cloud;
}

static void fill_dense(Cloud *cloud, size_t row, size_t mode)
{
    Random centres = random_new(mode, "centre");
    float *values = rows_values(cloud->rows, row);
    g_autofree float *centre = g_new(float, cloud->shape.columns);
    random_gaussian(&centres, centre, cloud->shape.columns);
    random_gaussian(&cloud->random, values, cloud->shape.columns);
    for (int i = 0; i < cloud->shape.columns; i++)
        values[i] += (float)cloud->shape.spread * centre[i];
}

/* Each place of a row has its own stretch of the columns, and the last is left unused. */
static void fill_sparse(Cloud *cloud, size_t row, int label)
{
    const CloudShape shape = cloud->shape;
    const int choices = shape.columns / shape.width / shape.classes;
    for (int i = 0; i < shape.width - 1; i++) {
        const int owner = random_uniform(&cloud->random) < shape.spread
                              ? label
                              : (int)random_below(&cloud->random, shape.classes);
        rows_indices(cloud->rows, row)[i] =
            (i * shape.classes + owner) * choices + (int)random_below(&cloud->random, choices);
        rows_values(cloud->rows, row)[i] = 0.5F + (float)random_uniform(&cloud->random);
    }
}

void cloud_add_clip(Cloud *cloud, int label)
{
    const int clip = (int)cloud->rows->count / cloud->shape.clip_rows;
    const size_t mode =
        (size_t)label * cloud->shape.modes + random_below(&cloud->random, cloud->shape.modes);
    for (int i = 0; i < cloud->shape.clip_rows; i++) {
        const size_t row = rows_grow(cloud->rows, 1);
        if (cloud->rows->sparse)
            fill_sparse(cloud, row, label);
        else
            fill_dense(cloud, row, mode);
        g_array_append_val(cloud->labels, label);
        g_array_append_val(cloud->clips, clip);
    }
}

void cloud_free(Cloud *cloud)
{
    rows_free(cloud->rows);
    g_array_unref(cloud->labels);
    g_array_unref(cloud->clips);
    g_free(cloud);
}

Examples cloud_examples(const Cloud *cloud)
{
    const int *clips = (void *)cloud->clips->data;
    return (Examples){cloud->rows, (void *)cloud->labels->data, clips, clips, cloud->shape.classes};
}

Classifier *cloud_train(const char *kind, const Cloud *cloud, Hyper hyper, int threads)
{
    g_auto(TestTask) test = test_task(threads);
    g_autoptr(GError) error = NULL;
    const Examples examples = cloud_examples(cloud);
    Classifier *classifier = classifier_train(classifier_kind(kind, NULL), &examples, hyper,
                                              random_new(0, "train"), &test.task, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(test.notices->str, ==, "");
    return classifier;
}

float *cloud_predict(const Classifier *classifier, const Cloud *cloud)
{
    g_auto(TestTask) test = test_task(1);
    g_autoptr(GError) error = NULL;
    float *probabilities = g_new(float, cloud->rows->count *classifier_classes(classifier));
    classifier_predict(classifier, cloud->rows, probabilities, &test.task, &error);
    g_assert_no_error(error);
    return probabilities;
}

double cloud_accuracy(const Classifier *classifier, const Cloud *cloud)
{
    const int classes = classifier_classes(classifier);
    g_autofree float *probabilities = cloud_predict(classifier, cloud);
    double right = 0;
    for (size_t row = 0; row < cloud->rows->count; row++)
        right += classifier_best(probabilities + row * classes, classes) ==
                 g_array_index(cloud->labels, int, row);
    return 100 * right / (double)cloud->rows->count;
}

Classifier *classifier_copy_by_packing(const Classifier *classifier)
{
    g_autoptr(GBytes) bytes = pack_serialise(classifier_pack(classifier));
    g_autoptr(GVariant) packed = pack_parse(bytes);
    Classifier *copy = classifier_unpack(packed);
    g_assert_nonnull(copy);
    return copy;
}

void test_add_per_kind(const char *path, GTestDataFunc test)
{
    for (size_t k = 0; classifier_kind_at(k); k++) {
        const char *name = classifier_kind_name(classifier_kind_at(k));
        g_autofree char *full_path = g_strjoin("/", path, name, NULL);
        g_test_add_data_func(full_path, name, test);
    }
}
