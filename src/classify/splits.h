/* Inner splits, for tuning and calibration. */
#pragma once

#include "src/classify/classifier.h"

enum { INNER_FOLDS = 3, NEVER_HELD_OUT = INNER_FOLDS };

/* The fold in which each row is held out; the caller frees it. Every fold leaves some of each class
 * to train on. Groups stay whole if that lets two classes be held out, and `by_group` says so. */
uint8_t *inner_folds(const Examples *examples, Random random, bool *by_group);
