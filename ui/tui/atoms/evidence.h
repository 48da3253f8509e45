/* The loads behind the view of a test clip. Each struct is a request, and then its answer. */
#pragma once

#include "src/experiment/votes.h"
#include "src/inspect/ballot.h"
#include "ui/tui/atoms/entries.h"
#include "ui/tui/atoms/pictures.h"
#include "ui/tui/load.h"

enum { MOST_LANES = 4 };

/* The whole clip. */
typedef struct {
    AtomsRequest request; /* without its texts */
    Tape *tape;
    Provenance provenance;
    Codebook *codebook; /* or NULL */
    Votes *votes;
    Verdict verdict;
    Outline *outline;
    Table *table;
    GArray *spans;             /* LaneSpan: the frames that voted */
    int lanes[MOST_LANES + 1]; /* their classes, ending with −1 */
} Heard;

/* One frame. */
typedef struct {
    Tape *tape;
    Codebook *codebook;
    Judge *judge;
    GArray *places;
    size_t row, book;
    Ballot *ballot;
    Selection *selection; /* NULL where the boxes are of OMP codes */
    size_t atoms;
    double srr_db;
    GArray *boxes;
} Look;

bool heard_run(Load *load, Task *task, void *data, GError **error);
void heard_clear(Heard *heard);
void heard_free(void *data);
Place place_at(const Heard *heard, size_t row);

bool look_run(Load *load, Task *task, void *data, GError **error);
void look_clear(Look *look);
void look_free(void *data);
Exhibit exhibit_of(const Look *look);
Figure *look_figure(const Look *look);
