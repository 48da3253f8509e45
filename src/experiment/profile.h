/* How each class's whole clips decompose: the SAR centroid and the atoms, at each depth. */
#pragma once

#include "src/base/store.h"
#include "src/experiment/takes.h"
#include "src/sparse/book.h"

typedef struct {
    size_t clips;
    double atoms_per_second; /* NAN without clips */
    double sar[MOST_SCALES]; /* the mean of the clips' */
} Profile;

typedef struct {
    const GArray *takes;
    int classes, rate;
    Windows windows;
    const double *srr_db;
    size_t depths;
} ProfileRequest;

/* [class][depth]; the caller frees them. `store` may be NULL. */
Profile *profile_takes(const ProfileRequest *request, Store *store, Task *task, GError **error);
