/* The state of the Atoms view. atoms.c has its keys, layout.c draws it, and saving.c its sounds and
 * files. A key changes only this state; updates.c then brings the pictures up to date in the
 * background, and until they come the old ones are drawn on the new axes. */
#pragma once

#include "ui/tui/atoms/entries.h"
#include "ui/tui/atoms/pictures.h"
#include "ui/tui/atoms/stepper.h"

typedef enum { PANE_MAP, PANE_BOOK, PANE_CURVES, PANE_COUNT } Pane;

/* What is computed in the background, as flags. */
enum {
    STALE_LIST = 1, /* the selection and its table; the rest follows from it */
    STALE_MAP = 2,
    STALE_WAVES = 4,
    STALE_VERDICT = 8,
    STALE_LENS = STALE_MAP | STALE_WAVES,
    STALE_STEP = STALE_LENS | STALE_VERDICT,
};

typedef struct {
    Stepper stepper; /* its steps are the selection's atoms */
    Tape *tape;      /* NULL if the book was given */
    BreakdownPlan plan;
    Provenance provenance;

    Breakdown *breakdown; /* the latest, which the selection may not have caught up with */
    char *filter;
    Sieve sieve;
    Selection *selection;
    bool resift;
    size_t depth;  /* the rank stepped to, which outlasts selections; SIZE_MAX for the last */
    size_t chosen; /* counted in the selection from 1, or 0 */
    Lens lens;
    Pane pane;
    bool alone; /* only that pane shows */

    unsigned stale;
    GArray *boxes;
    double sar[MOST_SCALES];
    Outline *outline;
    Verdict verdict;
    bool judged;

    Voice voice; /* what is playing, and from where */
    double voice_from_s;
} Atoms;

static inline Scope atoms_scope(const Atoms *self)
{
    return scope_of(self->selection, self->stepper.step, self->lens);
}

static inline const Atom *atoms_chosen(const Atoms *self)
{
    return self->chosen ? &self->selection->book.atoms[self->chosen - 1] : NULL;
}

/* updates.c */
void atoms_decompose(Atoms *self);
void atoms_stop_decomposing(Atoms *self);
bool atoms_are_coming(const Atoms *self);
bool atoms_waves_lag(const Atoms *self);
bool atoms_verdict_lags(const Atoms *self);
void atoms_adopt(Atoms *self, Breakdown *breakdown);
void atoms_sift(Atoms *self); /* after the sieve has changed */
void atoms_update(Atoms *self, unsigned stale);
void atoms_point_at_chosen(View *view); /* moves the table's cursor */
void atoms_choose_model(Atoms *self, const char *name);

/* layout.c */
void atoms_draw(View *view, Cells *cells, Rect area);
Figure *atoms_curves_figure(const Atoms *self);

/* saving.c */
void atoms_play(View *view, Key key);
void atoms_export(View *view, Key key);
void atoms_export_residual(View *view, Key key);
