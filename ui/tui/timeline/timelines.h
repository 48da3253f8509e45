/* What the list of timelines and the view of one share. */
#pragma once

#include "db/timelines.h"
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

/* "1:02:03.50", or "2:03.50" under an hour. */
typedef struct {
    char text[32];
} Clock;
Clock clock_of(double seconds, int decimals);

/* These open forms: to adapt `model` (NULL for the built-in one) to the reviewed spans, and to
 * segment `paths` (NULL-terminated) with its adapted form, if there is one. */
void offer_adapting(View *view, const char *model);
void offer_segmenting(View *view, const char *const *paths, const char *model);
