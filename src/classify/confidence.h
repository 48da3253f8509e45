/* Confidence is a softmax of evidence times a sharpness. One positive number cannot reorder the
 * classes, so a label and its confidence never disagree. */
#pragma once

#include "src/classify/classifier.h"

typedef struct {
    double row;           /* the sharpness of a row's scores */
    double vote, average; /* of a clip's evidence, once it has `clip_rows` rows */
    double clip_rows;     /* with fewer, the sharpness falls back, to 1 at a single row */
} Calibration;

bool calibration_valid(const Calibration *calibration);

/* Held-out evidence, [count][classes], and the true labels. */
typedef struct {
    const float *evidence;
    const int *labels;
    const float *powers; /* to which each item raises the sharpness; NULL for all ones */
    size_t count;
    int classes;
} Outcomes;

/* The sharpness with the least squared error, with the classes weighing alike. `loss` may be NULL.
 */
double best_sharpness(const Outcomes *outcomes, double *loss);

/* Turns [count][classes] scores into probabilities. */
void scores_to_probabilities(float *scores, size_t count, int classes, double sharpness);

/* Fits the clips' part of `calibration` to the rows' probabilities on the inner `folds`. */
void calibrate_clips(Calibration *calibration, const Examples *examples, const uint8_t *folds,
                     const float *probabilities);
