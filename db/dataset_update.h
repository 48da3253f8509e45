/* Making datasets, and bringing them up to date with their files.
 *
 * Files' surveys are committed on the way, so work that is cut off is not done again. The
 * dataset itself changes in one transaction at the end. A clip whose file has changed or moved
 * keeps its id, its relabel and its exclusion. A bad file gets a failure notice and stays as
 * unreadable. */
#pragma once

#include "db/datasets.h"

/* What to do if the dataset exists. Origins that it already has are always brought up to date. */
typedef enum {
    ADD_SAME,    /* refuse other origins */
    ADD_APPEND,  /* add them */
    ADD_REPLACE, /* keep only those given */
} AddMode;

bool dataset_add(Workspace *workspace, const char *name, const DatasetOrigin *origins, size_t count,
                 AddMode mode, Task *task, GError **error);

/* `root` is NULL, or the new place of the folder that holds all the origins. Without `force`, a
 * whole origin or class that is gone is an error, since its disk may just not be mounted. */
bool dataset_rescan(Workspace *workspace, const char *name, const char *root, bool force,
                    Task *task, GError **error);
