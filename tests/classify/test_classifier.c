#include "tests/classify/clouds.h"
#include "tests/support/support.h"

static void test_learns(void)
{
    const CloudShape shapes[] = {{8, 3, 1, 1.5, 5, 0}, {120, 2, 1, 0.6, 5, 6}};
    for (int s = 0; s < 2; s++)
        for (size_t k = 0; classifier_kind_at(k); k++) {
            g_autoptr(Cloud) train = cloud_new(shapes[s], 120, 1),
                             test = cloud_new(shapes[s], 300, 2);
            g_autoptr(Classifier) classifier =
                cloud_train(classifier_kind_name(classifier_kind_at(k)), train, OPEN_HYPER, 2);
            g_autoptr(GVariant) packed = g_variant_ref_sink(classifier_pack(classifier));
            g_autoptr(Classifier) copy = classifier_unpack(packed);
            g_assert_cmpfloat(cloud_accuracy(copy, test), >, 85);
        }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/classifier/learns", test_learns);
    return test_run();
}
