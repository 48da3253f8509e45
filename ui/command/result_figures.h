/* The figures of a result, for the commands and the workbench alike. */
#pragma once

#include "src/base/rows.h"
#include "src/experiment/result.h"
#include "src/sparse/book.h"
#include "ui/report/figure.h"

/* `chosen` is −1, or the cell [true][said] that stands out. */
Figure *result_confusion_figure(const Result *result, size_t row, Unit unit, ssize_t chosen);

/* These return NULL where the result has no such thing. */
Figure *result_snr_figure(const Result *result, Unit unit);   /* accuracy against noise */
Figure *result_sweep_figure(const Result *result, Unit unit); /* error against depth, or the like */
Figure *result_sar_figure(const Result *result);

/* The curves if there are any, else the first row's confusion matrix. */
Figure *result_figure(const Result *result);

/* `sar` is [class][the scales of `windows`]. */
Figure *sar_figure(const GPtrArray *classes, Windows windows, const double *sar, double srr_db);

/* From result_scatter's rows. */
Figure *result_scatter_figure(const Result *result, const Rows *scatter);
