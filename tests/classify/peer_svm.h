/* libsvm's exact RBF SVM on a dense cloud, with the features standardised as ours are. */
#pragma once

#include "tests/classify/clouds.h"

typedef struct PeerSvm PeerSvm;

PeerSvm *peer_svm_train(const Cloud *cloud, Hyper hyper);
void peer_svm_free(PeerSvm *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeerSvm, peer_svm_free)

double peer_svm_accuracy(const PeerSvm *peer, const Cloud *cloud); /* in percent */
