#include "src/base/pack.h"
#include "tests/classify/clouds.h"
#include "tests/support/support.h"

enum { MUTATIONS = 400 };

static const CloudShape SHAPES[] = {
    {.columns = 3, .classes = 3, .modes = 1, .spread = 2, .clip_rows = 2},
    {.columns = 12, .classes = 2, .modes = 1, .spread = 0.5, .clip_rows = 2, .width = 3},
};

static void test_round_trip(const void *kind)
{
    for (size_t s = 0; s < G_N_ELEMENTS(SHAPES); s++) {
        g_autoptr(Cloud) cloud = cloud_new(SHAPES[s], 30, 1);
        g_autoptr(Classifier) trained = cloud_train(kind, cloud, OPEN_HYPER, 1);
        g_autoptr(Classifier) copy = classifier_copy_by_packing(trained);
        g_autofree float *expected = cloud_predict(trained, cloud);
        g_autofree float *probabilities = cloud_predict(copy, cloud);
        const int size = (int)(cloud->rows->count * SHAPES[s].classes * sizeof(float));
        g_assert_cmpmem(probabilities, size, expected, size);
        g_assert_cmpfloat(classifier_vote(copy, expected, 2).confidence, ==,
                          classifier_vote(trained, expected, 2).confidence);
        g_assert_cmpfloat(classifier_average(copy, expected, 2).confidence, ==,
                          classifier_average(trained, expected, 2).confidence);
    }
}

static GBytes *mutate(GBytes *original, Random *random)
{
    size_t size = g_bytes_get_size(original);
    uint8_t *bytes = g_memdup2(g_bytes_get_data(original, NULL), size);
    for (size_t edits = 1 + random_below(random, 4); edits > 0; edits--)
        bytes[random_below(random, size)] = (uint8_t)random_below(random, 256);
    if (random_below(random, 10) == 0)
        size = random_below(random, size);
    return g_bytes_new_take(bytes, size);
}

static void assert_sane(const Classifier *classifier, const Cloud *cloud)
{
    g_auto(TestTask) test = test_task(1);
    const size_t size = cloud->rows->count * classifier_classes(classifier);
    g_autofree float *probabilities = g_new(float, size);
    if (!classifier_predict(classifier, cloud->rows, probabilities, &test.task, NULL))
        return;
    for (size_t i = 0; i < size; i++)
        g_assert_true(probabilities[i] >= 0 && probabilities[i] <= 1);
    const double confidence = classifier_average(classifier, probabilities, 2).confidence;
    g_assert_true(confidence > 0 && confidence <= 1);
}

static void test_damaged_packs(const void *kind)
{
    Random random = random_new(0, kind);
    for (size_t s = 0; s < G_N_ELEMENTS(SHAPES); s++) {
        g_autoptr(Cloud) cloud = cloud_new(SHAPES[s], 6, 1);
        g_autoptr(Classifier) trained = cloud_train(kind, cloud, OPEN_HYPER, 1);
        g_autoptr(GBytes) original = pack_serialise(classifier_pack(trained));
        int refused = 0;
        for (int i = 0; i < MUTATIONS; i++) {
            g_autoptr(GBytes) damaged = mutate(original, &random);
            g_autoptr(GVariant) packed = pack_parse(damaged);
            g_autoptr(Classifier) classifier = classifier_unpack(packed);
            if (classifier)
                assert_sane(classifier, cloud);
            refused += !classifier;
        }
        g_assert_true(refused > 0 && refused < MUTATIONS);
    }
    g_assert_null(classifier_unpack(NULL));
}

static void test_size(void)
{
    const CloudShape shape = {
        .columns = 400, .classes = 4, .modes = 1, .spread = 1, .clip_rows = 1};
    g_autoptr(Cloud) cloud = cloud_new(shape, 64, 1);
    g_autoptr(Classifier) trained = cloud_train("svm", cloud, (Hyper){1, 1, NAN, NAN}, 1);
    g_autoptr(GBytes) bytes = pack_serialise(classifier_pack(trained));
    /* At this rate the 1536 landmarks of a large training set take under 1.4 MB. */
    g_assert_cmpfloat((double)g_bytes_get_size(bytes) / classifier_hyper(trained).landmarks, <,
                      900);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_kind("/packing/round-trip", test_round_trip);
    test_add_per_kind("/packing/damaged", test_damaged_packs);
    g_test_add_func("/packing/size", test_size);
    return test_run();
}
