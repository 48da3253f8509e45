/* Audio of any length with one book for all of it, to be stepped through. The books of a long
 * recording's blocks are merged by amplitude, and each keeps its own order. A Breakdown is
 * immutable, counts its references, and may be shared between threads. */
#pragma once

#include "src/base/task.h"
#include "src/inspect/outline.h"
#include "src/inspect/tape.h"
#include "src/sparse/pursuit.h"

enum { BREAKDOWN_MOST_ATOMS = 8000000 };

typedef struct {
    Tape *tape;
    Bases *bases;
    Book book;
    Outline *outline; /* at the last atom, of the samples that have been decomposed */
    size_t length;    /* those samples, or while more are to come, a guess at the total */
    float loudest;    /* amplitude */
    float *left;      /* [atoms + 1]: the residual's share of the energy */
} Breakdown;

typedef struct {
    Windows windows;
    Depth depth;
    bool exact;
    /* Takes a reference to what has been done of a long tape, on any thread; may be NULL. */
    void (*partial)(void *data, Breakdown *breakdown);
    void *data;
} BreakdownPlan;

/* Past BREAKDOWN_MOST_ATOMS it stops, with a warning, and returns the tape's beginning. */
Breakdown *breakdown_run(Tape *tape, BreakdownPlan plan, Task *task, GError **error);

/* Of a held tape, and a book that was made from it elsewhere. */
Breakdown *breakdown_of_book(Tape *tape, Windows windows, Book book);

Breakdown *breakdown_ref(Breakdown *breakdown);
void breakdown_unref(Breakdown *breakdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakdown, breakdown_unref)

/* After so many atoms. The last is measured on the real residual, and the others follow from the
 * amplitudes. NAN for silence. */
double breakdown_srr_db(const Breakdown *breakdown, size_t atoms);
