#include "tests/classify/peer_svm.h"
#include "tests/support/support.h"

/* The landmarks are far fewer than the rows, so this tests the approximation too. */
static void test_against_libsvm(const void *data)
{
    const CloudShape shape = {
        .columns = 6, .classes = GPOINTER_TO_INT(data), .modes = 4, .spread = 1.6, .clip_rows = 1};
    const Hyper hyper = {.cost = 3, .gamma = 1, .shrinkage = NAN, .landmarks = 192};
    g_autoptr(Cloud) train = cloud_new(shape, 1500, 1), test = cloud_new(shape, 6000, 2);
    g_autoptr(PeerSvm) peer = peer_svm_train(train, hyper);
    g_autoptr(Classifier) ours = cloud_train("svm", train, hyper, 1);
    g_autoptr(Classifier) straight = cloud_train("lda", train, hyper, 1);
    const double reference = peer_svm_accuracy(peer, test);
    g_assert_cmpfloat_with_epsilon(cloud_accuracy(ours, test), reference, 0.5);
    g_assert_cmpfloat(cloud_accuracy(straight, test), <, reference - 5);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/svm/libsvm/two-classes", GINT_TO_POINTER(2), test_against_libsvm);
    g_test_add_data_func("/svm/libsvm/four-classes", GINT_TO_POINTER(4), test_against_libsvm);
    return test_run();
}
