/* Fits a model on the training side of one fold: the dictionary, then the classifier. */
#pragma once

#include "src/experiment/design.h"
#include "src/experiment/hearing.h"
#include "src/experiment/model.h"

typedef struct {
    FeatureSpec spec; /* its settings hold the classifier's too */
    const ClassifierKind *kind;
    bool own_dictionary;
} Method;

/* A usage error if the method cannot be trained under this design. */
bool method_check(const Method *method, const Design *design, GError **error);

/* Names everything that the model depends on. `takes` are design_training_takes. */
Hash training_key(const Method *method, const Design *design, const GArray *takes);

/* Takes the model from the store, or puts it there. Clears `*complete` if some audio failed. */
Model *training_fit(const Method *method, const Design *design, size_t fold, Store *store,
                    bool *complete, Task *task, GError **error);

/* `base`, moved towards the takes, which are labelled with its classes. */
Model *training_adapt(const Model *base, const GArray *takes, uint64_t seed, Store *store,
                      Task *task, GError **error);

/* A seeded sample of at most about `budget` of the takes' audible rows. */
typedef struct {
    Rows *rows; /* NULL if there are none */
    GArray *labels, *groups, *clips;
} Sample;

bool sample_draw(Sample *sample, const Hearing *hearing, const FeatureSpec *spec,
                 const GArray *takes, int classes, double budget, uint64_t seed, bool *complete,
                 Task *task, GError **error);
Examples sample_examples(const Sample *sample, int classes);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)
