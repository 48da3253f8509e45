/* One frame as a model's feature extraction saw it. */
#pragma once

#include "src/experiment/model.h"
#include "src/inspect/breakdown.h"

typedef struct {
    const char *name; /* of the filtered copy that was decomposed; NULL for the frame itself */
    Breakdown *breakdown;
} Exhibit;

typedef struct {
    int64_t start; /* of the span, which for a short frame may begin before it */
    Tape *tape;    /* the span, without DC and at unit RMS */
    GArray *books; /* Exhibit: at least one */
    bool used;     /* false if the features use no book, and the one here is only for reference */
} Ballot;

/* `places` are those of the model's votes on the tape. */
Ballot *ballot_new(const Model *model, const Tape *tape, const GArray *places, size_t row,
                   Task *task, GError **error);
void ballot_free(Ballot *ballot);

/* Where the model's features stop the pursuit of a frame, if they have such a setting. */
Depth ballot_depth(const Model *model);

/* A copy of the atoms with which the model codes a clip of class `truth`. */
Dictionary *ballot_dictionary(const Model *model, int truth);
