/* The ways into the views of this folder that views.h does not list. They take references to what
 * is counted, and copy the rest. */
#pragma once

#include "src/inspect/breakdown.h"
#include "ui/tui/atoms/codebook.h"
#include "ui/tui/atoms/judge.h"
#include "ui/tui/views.h"

/* What a view that was reached from a result inherits. */
typedef struct {
    Judge *judge; /* or NULL */
    bool uses_test_labels;
} Provenance;

void draw_provenance(Provenance provenance, Cells *cells, Rect *area);

/* Zeros in the plan ask for the defaults. */
View *atoms_view_of_tape(Bench *bench, const char *title, Tape *tape, BreakdownPlan plan,
                         Provenance provenance);
View *atoms_view_of_breakdown(Bench *bench, const char *title, Breakdown *breakdown,
                              Provenance provenance);

/* For a request with a result. */
View *frames_view_new(Bench *bench, const AtomsRequest *request);

View *single_atom_view_new(Bench *bench, const Breakdown *breakdown, size_t rank);

/* The tape is cut into frames from its start; the view opens on the one that holds `sample`. */
typedef struct {
    Codebook *codebook;
    Tape *tape;
    size_t sample;
    int atom; /* to point out, or −1 */
    bool uses_test_labels;
} CodeRequest;

View *code_view_new(Bench *bench, const char *title, CodeRequest request);
