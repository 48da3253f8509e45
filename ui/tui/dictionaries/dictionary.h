/* The view of one dictionary. dictionary.c has its loads and keys, and pages.c draws it. Its sheet,
 * with a row for each atom, also gives the gallery its order, its filter and its cursor. */
#pragma once

#include "src/inspect/coherence.h"
#include "src/inspect/usage.h"
#include "ui/tui/atoms/entries.h"

typedef enum { PAGE_GALLERY, PAGE_TABLE, PAGE_LEARNING, PAGE_COUNT } Page;

typedef struct {
    const char *column, *phrase;
    bool descending;
} Sorting;

enum { SORTINGS = 5 };
extern const Sorting gallery_sortings[SORTINGS];

typedef struct {
    View view;
    Codebook *codebook;
    Twin *twins;  /* or NULL */
    Usage *usage; /* or NULL */
    Page page;
    bool spectra;
    int sorting;
    int columns, rows; /* of the gallery, as it was last drawn */
} Gallery;

/* The cursor's place in the sheet's order. */
size_t gallery_place(const Gallery *self);
double gallery_counting(const Gallery *self); /* how far the usage is; NAN if none is coming */

void gallery_draw(View *view, Cells *cells, Rect area);
Figure *gallery_export(View *view);

/* The clips that use an atom most. */
View *users_view_new(Bench *bench, Codebook *codebook, Usage *usage, int atom);
