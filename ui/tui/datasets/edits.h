/* Relabelling and excluding clips, in a way that can be undone. */
#pragma once

#include "ui/tui/view.h"

typedef struct Edit Edit;

/* Of some rows (uint32_t) of dataset_clips's table. With a `label` it relabels them, and without,
 * it excludes or includes them. */
Edit *edit_new(const char *dataset, const Table *clips, const GArray *rows, const char *label,
               bool excluded);
void edit_unref(void *edit);

/* Writes in the background, and says what it did. */
void edit_apply(View *view, Edit *edit, bool undoing);
