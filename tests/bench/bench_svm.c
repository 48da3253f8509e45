/* Times the RBF SVM against libsvm on one thread, at one cost and gamma, on 20,000 rows of 15
 * features. Prints job,ours_s,peer_s,ratio,note. Our training includes calibration; libsvm's does
 * not. */
#include "src/base/blas.h"
#include "tests/classify/peer_svm.h"

#include <stdio.h>
#include <time.h>

enum { ROWS = 20000 };

static double lap_seconds(clock_t *start)
{
    const clock_t before = *start;
    *start = clock();
    return (double)(*start - before) / CLOCKS_PER_SEC;
}

int main(void)
{
    blas_prepare();
    const CloudShape shape = {
        .columns = 15, .classes = 2, .modes = 12, .spread = 0.85, .clip_rows = 1};
    const Hyper hyper = {.cost = 3, .gamma = 1, .shrinkage = NAN, .landmarks = NAN};
    g_autoptr(Cloud) train = cloud_new(shape, ROWS, 1), test = cloud_new(shape, ROWS, 2);

    clock_t start = clock();
    g_autoptr(Classifier) ours = cloud_train("svm", train, hyper, 1);
    const double our_training = lap_seconds(&start);
    const double our_accuracy = cloud_accuracy(ours, test), our_prediction = lap_seconds(&start);
    g_autoptr(PeerSvm) peer = peer_svm_train(train, hyper);
    const double peer_training = lap_seconds(&start);
    const double peer_accuracy = peer_svm_accuracy(peer, test);
    const double peer_prediction = lap_seconds(&start);

    printf("svm train,%.4f,%.4f,%.1f,libsvm; %d rows of %d features\n", our_training, peer_training,
           peer_training / our_training, ROWS, shape.columns);
    printf("svm predict,%.4f,%.4f,%.1f,accuracy %.2f%% against libsvm's %.2f%%\n", our_prediction,
           peer_prediction, peer_prediction / our_prediction, our_accuracy, peer_accuracy);
    return 0;
}
