/* What the list of datasets and the view of one have in common. */
#pragma once

#include "ui/tui/sheet.h"

/* Takes a table with a `seconds` column, or NULL, and returns it with a `length` and a `share`.
 * Counts of zero in the columns that count problems become blanks. */
Table *with_lengths(Table *table);

/* A TableQuery for dataset_classes, and a sheet for its answer. */
typedef struct Workspace Workspace;
Table *query_classes(Workspace *workspace, const char *name, GError **error);
Sheet *classes_sheet_new(View *view);

void dataset_rescan_named(Bench *bench, const char *name);
