/* The inside of a Classifier, for the files that make and use one. */
#pragma once

#include "src/classify/confidence.h"
#include "src/classify/kind.h"

enum { SCORERS_MAX = 32 };

struct Classifier {
    int classes;
    Hyper hyper;
    Calibration calibration;
    Scaler *scaler;
    /* Their scores add up. The first was trained; each adaptation brings one more. */
    Scorer *scorers[SCORERS_MAX];
    int scorer_count;
    Basis *anchors; /* training rows for adaptation to hold on to, if the first has no landmarks */
};

/* A usage error for a setting that is out of range. */
bool hyper_valid(Hyper hyper, GError **error);

/* An error unless there are from 2 to CLASSES_MAX classes, and each has a row. */
bool examples_complete(const Examples *examples, GError **error);

/* The summed scores of rows that are not yet scaled. */
typedef struct {
    const Scaler *scaler;
    Scorer *const *scorers;
    int scorer_count;
    const Rows *rows;
    const bool *wanted; /* the rows to score; NULL for all */
    double sharpness;   /* unless 0, scores are turned into probabilities */
    float *scores;      /* [rows->count][outputs] */
} Scoring;

bool scoring_run(const Scoring *scoring, Task *task, GError **error);
