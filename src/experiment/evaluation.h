/* Evaluates several methods on the same folds. The result depends on the seed, and not on the
 * thread count. All the work goes through the store, so a run that was cut off loses little. */
#pragma once

#include "src/experiment/result.h"
#include "src/experiment/training.h"

typedef struct {
    Method method;
    const char *typed[SETTING_COUNT]; /* as ResultRow.settings */
} Variant;

/* `variants` holds Variants, and `levels` distinct Levels. There is a row for each pair. */
Result *evaluate(const Design *design, const GArray *variants, const GArray *levels, Store *store,
                 Task *task, GError **error);
