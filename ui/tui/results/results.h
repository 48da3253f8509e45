/* The views of stored results, which lead one to the next. */
#pragma once

#include "src/experiment/result.h"
#include "ui/tui/load.h"

/* A result without its decisions, shared by reference count between the views along the way. */
typedef struct {
    int64_t id;
    Result *result;
} Stored;

Stored *stored_new(int64_t id, Result *result); /* takes the result */
Stored *stored_ref(Stored *stored);
void stored_unref(Stored *stored);

/* For a load: the result anew, with one row's decisions. */
Result *result_with_decisions(Load *load, int64_t id, size_t row, GError **error);

/* Such as "sar+scc lda at -5 dB"; the caller frees it. */
char *result_cell_name(const Result *result, size_t row);

const char *unit_name(Unit unit); /* "frame" or "clip" */

/* Each class's recall, precision and F1 and, with `matrix`, its row of the confusion matrix. */
Table *class_scores_table(const Result *result, const Scores *scores, Unit unit, bool matrix);
#define CLASS_SCORES "class*,recall,precision,f1=F1,clips?,frames?" /* for a sheet of them */

/* Takes a table for export, and returns it with the same warning as a column, if one is needed. */
Table *with_leak_mark(Table *table, const Result *result);

/* Cuts a line from the top of `area` for the warning, if the result needs it. */
void draw_leak_mark(const Result *result, Cells *cells, Rect *area);

View *confusion_view_new(Bench *bench, Stored *stored, size_t row, Unit unit);

/* The clips of one cell of a confusion matrix or, with a `truth` of −1, all of them. */
View *decisions_view_new(Bench *bench, Stored *stored, size_t row, Unit unit, int truth, int said);

View *scatter_view_new(Bench *bench, Stored *stored, size_t row);

/* Asks for a result's name, or with `note` for its note. `answered` should store it. */
void result_ask_text(View *view, bool note, const char *present,
                     void (*answered)(View *, const char *));
void result_store_text(Bench *bench, int64_t id, bool note, const char *text);
void result_rerun(Bench *bench, int64_t id);
