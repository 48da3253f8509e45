/* A result's test frames on their discriminant axes, for display. */
#pragma once

#include "src/base/store.h"
#include "src/base/task.h"
#include "src/experiment/model.h"
#include "src/experiment/result.h"

/* One fold's model, from the store. Once it has been pruned, the error says to rerun. */
Model *result_model(const Result *result, size_t row, int fold, Store *store, GError **error);

/* A seeded sample of the row's test frames, with the columns x, y and true class. The row needs its
 * decisions. Fitted features differ between folds, so for them the first fold is shown. */
Rows *result_scatter(const Result *result, size_t row, Store *store, Task *task, GError **error);
