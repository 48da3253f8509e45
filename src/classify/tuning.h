/* Rough fits on the inner splits. They choose the settings that were left open, calibrate the
 * confidence, and show which rows are hard. */
#pragma once

#include "src/classify/trained.h"

/* Given a classifier with its classes, scaler and the settings asked for, fills in its cost, gamma
 * and calibration. `leads` gets each row's score_lead under a fit that held it out, if any did. */
bool tune(Classifier *classifier, const ClassifierKind *kind, const Examples *examples,
          Random random, float *leads, Task *task, GError **error);
