/* The columns that manifests and label tables share, under the names that corpora give them. */
#pragma once

#include "src/formats/csv.h"

/* NULL-terminated, the preferred name first. */
extern const char *const FILE_COLUMN_NAMES[];
extern const char *const START_COLUMN_NAMES[];

typedef struct {
    int file, label, start, end, duration; /* −1 where there is none */
} SpanColumns;

bool columns_find(const Table *table, const char *path, bool needs_label, SpanColumns *columns,
                  GError **error);
