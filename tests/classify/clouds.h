/* Labelled clouds of points, and the measures that the classifiers' tests share. */
#pragma once

#include "src/classify/classifier.h"

#include <math.h>

#define OPEN_HYPER ((Hyper){NAN, NAN, NAN, NAN})

/* Each class is a mixture of unit Gaussians, whose centres depend on the shape alone. A clip's rows
 * come from one of them, and each clip is a group. */
typedef struct {
    int columns, classes;
    int modes;     /* of each class */
    double spread; /* the centres' deviation in each column */
    int clip_rows;
    int width; /* unless 0, rows are sparse: so many of the columns, mostly the class's own */
} CloudShape;

typedef struct {
    Rows *rows;
    GArray *labels, *clips; /* int */
    CloudShape shape;
    Random random;
} Cloud;

/* The classes take turns, a clip each. */
Cloud *cloud_new(CloudShape shape, int clips, uint64_t seed);
void cloud_add_clip(Cloud *cloud, int label);
void cloud_free(Cloud *cloud);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cloud, cloud_free)

Examples cloud_examples(const Cloud *cloud);

/* These assert success. The caller frees the probabilities. */
Classifier *cloud_train(const char *kind, const Cloud *cloud, Hyper hyper, int threads);
float *cloud_predict(const Classifier *classifier, const Cloud *cloud);

/* The share of the rows that are labelled rightly, in percent. */
double cloud_accuracy(const Classifier *classifier, const Cloud *cloud);

/* Through bytes and back. */
Classifier *classifier_copy_by_packing(const Classifier *classifier);

/* Adds the test once for each kind of classifier, whose name it is given. */
void test_add_per_kind(const char *path, GTestDataFunc test);
