/* Compares timelines with their references in frames of 10 ms, summed over any number of
 * recordings. Each class is judged alone, so a joined label counts for each of its parts. */
#pragma once

#include "src/base/table.h"
#include "src/formats/timeline.h"

typedef struct {
    double collar_s;    /* left out on both sides of each start and end of a reference class */
    bool labelled_only; /* leave the reference's gaps out; else no class is present in them */
} ScoreSettings;

/* Percentages. A class that is never predicted has precision and F1 of 0; one that no reference
 * has, a recall of NAN. The seconds are those that were scored. */
typedef struct {
    const char *label; /* owned by the Score */
    double precision, recall, f1;
    double reference_s, predicted_s;
} ClassScore;

typedef struct Score Score;

Score *score_new(ScoreSettings settings);
void score_free(Score *score);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Score, score_free)

/* One recording. */
void score_add(Score *score, const Timeline *reference, const Timeline *hypothesis);

/* A ClassScore for each class of either side: speech, music, then the rest alphabetically. */
GArray *score_classes(const Score *score);

/* class,precision,recall,f1,reference_s,predicted_s */
Table *score_table(const Score *score);
