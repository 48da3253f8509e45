/* What an evaluation found, and the scores that follow from it. */
#pragma once

#include "src/audio/clip.h"
#include "src/base/table.h"
#include "src/features/settings.h"

typedef enum { UNIT_FRAME, UNIT_CLIP, UNIT_COUNT } Unit;
enum { SAR_SCALES = 8 };

/* One test clip in one fold. Texts, the clip's paths too, belong to the result. */
typedef struct {
    Clip clip; /* as it was tested, with its noise or mixture */
    const char *name, *group;
    int fold, truth, said;
    float confidence;
    int frames, right_frames; /* those that voted */
    int quiet_frames;
} Decision;

typedef struct {
    const char *features, *classifier;
    const char *settings[SETTING_COUNT]; /* as typed; NULL where one does not apply */
    const char *snr;                     /* "clean", a level as typed, or "noise" */
    int64_t *counts[UNIT_COUNT];         /* [fold][true class][said class] */
    Hash *models;                        /* [fold]: each model's key in the store */
    int64_t training_rows;               /* the most of any fold */
    int64_t quiet_frames;
    GArray *decisions; /* Decision; empty in a result that was loaded without them */
} ResultRow;

typedef struct {
    const char *dataset;
    const char *protocol; /* such as "5 folds by group, trained with noise" */
    Hash data;
    bool uses_test_labels;
    bool repeated; /* the folds are repeated splits, so scores are their means, and not pooled */
    int folds;
    GPtrArray *classes; /* names */
    GArray *rows;       /* ResultRow */
    double sar_srr_db;
    double *sar; /* [class][SAR_SCALES]: the clean frames' centroids; NULL without a pursuit */
    GStringChunk *texts;
} Result;

Result *result_new(const GPtrArray *classes, int folds);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* A copy that lasts as long as the result; NULL stays NULL. */
const char *result_keep(Result *result, const char *text);

/* Appends a row with zeroed counts and models. Pointers to rows move. */
ResultRow *result_add_row(Result *result);

static inline ResultRow *result_row(const Result *result, size_t index)
{
    return &g_array_index(result->rows, ResultRow, index);
}

/* In percent; NAN where a class had no test audio, or a deviation has only one fold. */
typedef struct {
    int classes;
    double accuracy, accuracy_sd; /* balanced */
    double *counts;               /* [true][said], summed over the folds */
    double *shares, *shares_sd;   /* [true][said], of the true class; the diagonal is the recall */
    double *precision, *f1;       /* [class]; 0 for a class that is never predicted */
} Scores;

Scores *result_scores(const Result *result, size_t row, Unit unit);
void scores_free(Scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scores, scores_free)

/* The settings whose values differ between rows. */
unsigned result_varied(const Result *result);

/* Such as "sar+scc lda srr 10", without the noise level; the caller frees it. */
char *result_row_name(const Result *result, size_t row);

/* What `evaluate` prints. */
Table *result_table(const Result *result, int64_t id);

/* An empty table with every column that result_table can give for these classes. */
Table *result_possible_columns(const GPtrArray *classes);

/* Adds the columns that tell the rows apart, and puts one row's values in them. */
void result_add_key_columns(const Result *result, Table *table);
void result_put_key(const Result *result, size_t row, Table *table);
