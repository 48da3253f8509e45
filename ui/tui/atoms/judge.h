/* A model with its name, shared by reference count between views and their loads. */
#pragma once

#include "src/experiment/model.h"

typedef struct {
    Model *model;
    char *name;
} Judge;

Judge *judge_new(Model *model, const char *name); /* takes the model; NULL gives NULL */
Judge *judge_ref(Judge *judge);                   /* both take NULL */
void judge_unref(Judge *judge);

/* "silence" for a label under 0. */
const char *judge_class(const Judge *judge, int label);
