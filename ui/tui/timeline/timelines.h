/* What the list of timelines and the view of one share. */
#pragma once

#include "db/timelines.h"
#include "ui/report/text.h"
#include "ui/tui/view.h"

/* A timeline in full, under a name fit for the screen, with the label file beside its recording. */
typedef struct {
    int64_t id;
    StoredTimeline *stored;
    Timeline *reference; /* or NULL */
} Shown;

void shown_clear(Shown *shown);

/* Loads it in the background. `done` may take what it holds. */
void shown_load(View *view, int64_t id, void (*done)(View *view, Shown *shown));

/* `model` is a timeline's, or NULL for the built-in one. `yes` should call start_adapting. */
void offer_adapting(View *view, const char *model, void (*yes)(View *view));
void start_adapting(View *view, const char *model);

/* Opens the form that segments `paths` (NULL-terminated) with the model, as adapted if it has been.
 */
void offer_segmenting(View *view, const char *const *paths, const char *model);
