/* What a kind of classifier supplies. Scaling, sampling, tuning and calibration are shared. */
#pragma once

#include "src/classify/lesson.h"
#include "src/classify/scorer.h"

enum {
    GRID_MAX = 3,
    FULL_LEAD = 2, /* the score_lead that an SVM asks of every row */
};

/* The values that tuning tries, rising. A count of 0 says that the setting does not apply. */
typedef struct {
    int count;
    double values[GRID_MAX];
    double usual; /* when there is nothing to tune on */
} Grid;

typedef struct {
    const double *costs; /* rising, so that each solution starts the next */
    int cost_count;      /* at least 1 */
    bool rough;          /* on an inner split, where speed matters more than the last digit */
    Random random;
} Fit;

struct ClassifierKind {
    const char *name;
    int columns_max;
    Grid costs, gammas;
    bool has_margin; /* rows that are classified well have no say, so few of them are needed */

    /* How many values the fit holds for each row. */
    size_t (*row_size)(const Rows *rows, Hyper hyper, bool rough);

    /* A scorer with the lesson's classes once for each cost. Sets what it estimates in `hyper`, and
     * makes NAN of what does not apply; the cost is the caller's affair. */
    Scorer *(*fit)(const Lesson *lesson, const Fit *fit, Hyper *hyper, Task *task, GError **error);
};

extern const ClassifierKind lda_kind, linear_kind, rbf_kind;

/* The row_size of a kind that works on the rows as they are. */
static inline size_t plain_row_size(const Rows *rows, Hyper hyper G_GNUC_UNUSED,
                                    bool rough G_GNUC_UNUSED)
{
    return (size_t)rows->width * (rows->sparse ? 2 : 1);
}
