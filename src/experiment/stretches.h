/* Cuts a few minutes of envelope and evidence into stretches of one class, and pauses. */
#pragma once

#include "src/experiment/envelope.h"
#include "src/experiment/smoothing.h"

typedef struct {
    double smoothing; /* what a change of label costs, in log-odds times seconds */
    double pause_s;   /* a shorter pause within one label belongs to it */
} SegmentSettings;

typedef struct {
    const Step *steps;
    float *evidence; /* [count][classes], as smoother_evidence gives it; it is used up */
    size_t count;
    float earlier_db; /* as for pauses_find */
} Heard;

typedef struct {
    size_t from, to;
    int class; /* −1 for a pause */
    double confidence;
} Stretch;

/* Stretches that cover all the steps, of which there is at least one, in order. */
GArray *stretches_find(const Smoother *smoother, SegmentSettings settings, Heard heard);
