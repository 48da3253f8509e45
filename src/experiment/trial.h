/* A trial is one method on one fold: the model is fitted, and tested at each level of noise. */
#pragma once

#include "src/experiment/result.h"
#include "src/experiment/training.h"

typedef struct Trial Trial;

/* Looks the outcome up in the store. All that is passed must outlive the trial. */
Trial *trial_new(const Method *method, const Design *design, size_t fold, const GArray *levels,
                 Store *store);
void trial_free(Trial *trial);

bool trial_is_done(const Trial *trial);
bool trial_run(Trial *trial, Task *task, GError **error);

/* Enters a finished trial in the rows from `first_row` on, one for each level. */
void trial_report(const Trial *trial, Result *result, size_t first_row);
