/* Classifiers of feature rows, for any number of classes. Training scales the features, weights the
 * classes equally, tunes what is left open on inner splits by group, and calibrates the confidence
 * on those splits. The result depends on the seed, and not on the thread count. A trained
 * Classifier is immutable and may be shared between threads. */
#pragma once

#include "src/base/random.h"
#include "src/base/rows.h"
#include "src/base/task.h"

enum { CLASSES_MAX = 1000 };

typedef struct Classifier Classifier;
typedef struct ClassifierKind ClassifierKind;

/* "lda", "linear" or "svm"; else NULL, with a usage error. */
const ClassifierKind *classifier_kind(const char *name, GError **error);
const ClassifierKind *classifier_kind_at(size_t index); /* NULL past the last */
const char *classifier_kind_name(const ClassifierKind *kind);

/* A usage error if this kind cannot take so many columns. */
bool classifier_kind_accepts(const ClassifierKind *kind, int columns, GError **error);

/* Each array has one number for each row. Where the groups are too few to hold any out, nothing is
 * tuned, and the confidence is calibrated on consecutive thirds of each class instead. */
typedef struct {
    const Rows *rows;
    const int *labels; /* 0 … classes−1 */
    const int *groups; /* any numbers from 0; a group never lies on both sides of an inner split */
    const int *clips;  /* any numbers from 0; a clip's rows are consecutive */
    int classes;
} Examples;

/* NAN leaves a value to be tuned or estimated. */
typedef struct {
    double cost;      /* the SVMs' C, for a kernel that is about 1 from a row to itself */
    double gamma;     /* the RBF kernel's, in units of 1/columns, on scaled features */
    double shrinkage; /* LDA's, from 0 to 1 */
    double landmarks; /* the size of the RBF kernel's Nyström basis */
} Hyper;

/* A class with no rows is an error. */
Classifier *classifier_train(const ClassifierKind *kind, const Examples *examples, Hyper hyper,
                             Random random, Task *task, GError **error);

/* A copy of `base` that is corrected near the new rows and keeps its answers elsewhere. The classes
 * are the base's, and some may have no rows. Groups and clips are not read. */
Classifier *classifier_adapt(const Classifier *base, const Examples *examples, Random random,
                             Task *task, GError **error);

void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

int classifier_classes(const Classifier *classifier);
int classifier_columns(const Classifier *classifier);
Hyper classifier_hyper(const Classifier *classifier); /* as used; NAN where it does not apply */

/* Writes [rows->count][classes] probabilities, calibrated for equally likely classes. A row's bits
 * do not depend on the rows beside it. Rows unlike those of training in columns or in being sparse
 * are an error. Does not load OpenBLAS. */
bool classifier_predict(const Classifier *classifier, const Rows *rows, float *probabilities,
                        Task *task, GError **error);
int classifier_best(const float *probabilities, int classes);

typedef struct {
    int label;
    double confidence; /* calibrated for clips; never less than another class's would be */
} Verdict;

/* The majority of a clip's rows, of which there is at least one; ties go to the likelier class. */
Verdict classifier_vote(const Classifier *classifier, const float *probabilities, size_t rows);

/* The class with the highest mean log-probability over a clip's rows. */
Verdict classifier_average(const Classifier *classifier, const float *probabilities, size_t rows);

GVariant *classifier_pack(const Classifier *classifier);
Classifier *classifier_unpack(GVariant *packed);

/* The rows on their first two discriminant axes, for display. With two classes the second axis is
 * the direction of most variance that is left. */
Rows *discriminant_axes(const Examples *examples, Task *task, GError **error);
