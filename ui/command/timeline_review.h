/* One change to a stored timeline, as the commands and the workbench make it. */
#pragma once

#include "db/timelines.h"

typedef enum { REVIEW_CONFIRM, REVIEW_CORRECT, REVIEW_RESET, REVIEW_UNDO } ReviewKind;

typedef struct {
    ReviewKind kind;
    double start_s, end_s;
    const char *label; /* for REVIEW_CORRECT, as typed */
} Review;

bool review_apply(Workspace *workspace, int64_t id, Review review, GError **error);

/* The command that does the same to the timeline of `recording`; the caller frees it. */
char *review_line(Review review, const char *recording);
