/* The tables of stored results, for the commands and the workbench alike. A result that uses the
 * test labels is marked in each, by the title and by a column. */
#pragma once

#include "db/results.h"
#include "src/base/rows.h"

/* A stored result, and the rows of it that were asked for. */
typedef struct {
    int64_t id;
    Result *result;
    Table *record;     /* from result_record */
    size_t first, end; /* rows */
} Pick;

/* `text` is a result's number or name, perhaps with a row from 1, as in "14.2". */
Pick *pick_open(Workspace *workspace, const char *text, GError **error);
bool pick_load_decisions(Workspace *workspace, Pick *pick, GError **error);
void pick_free(Pick *pick);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pick, pick_free)

/* What `evaluate` printed, and each row's number. */
Table *pick_scores_table(const Pick *pick);

/* A line for each true class, in percent of it. `unit` may be UNIT_COUNT, for both. */
Table *pick_confusion_table(const Pick *pick, Unit unit);

/* Each row's decisions, the most wrong first. They must be loaded. */
Table *pick_clips_table(const Pick *pick, bool only_wrong);

/* setting, value: what made rows [first, end). With `whole`, also name, note, date and command. */
Table *pick_settings_table(const Pick *pick, size_t first, size_t end, bool whole);

/* class, srr_db, sar_128 … sar_16384; NULL if the result has no centroids. */
Table *pick_sar_table(const Pick *pick);

/* class, x, y, from result_scatter's rows. */
Table *pick_scatter_table(const Pick *pick, const Rows *scatter);

/* Puts the columns file, start, end and group. */
void table_put_decision_clip(Table *table, const Decision *decision);
const char *decision_said(const Result *result, const Decision *decision);

typedef enum { COMPARE_SUMMARY, COMPARE_SETTINGS, COMPARE_CLIPS } ComparePart;

/* `picks` are texts for pick_open. Each row after the first pick's is set against the row of that
 * pick that is most like it. A single pick's rows are set against its first method. */
Table *compare_table(Workspace *workspace, const char *const *picks, size_t count, ComparePart part,
                     uint64_t seed, GError **error);
