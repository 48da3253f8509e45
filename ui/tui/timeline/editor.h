/* The state of the view of one timeline, which its two files share. */
#pragma once

#include "ui/tui/timeline/timelines.h"

typedef struct {
    View view;
    Shown shown;
    double from_s, to_s; /* what the figure shows */
    double cursor_s;     /* the sheet's row is the span that holds it */
    double anchor_s;     /* the other end of a range, or NAN */
    double doubted_s;    /* where the last jump to a doubtful span led, or NAN */
    double playing_from_s;
    int columns; /* of the figure, when it was last drawn */
} Editor;

/* The range if there is one, and else the span under the cursor. Where the timeline has a gap, that
 * is the span, and its label is NULL. */
TimelineSpan editor_target(const Editor *editor);

/* Moves the cursor, and the figure and the sheet with it. */
void editor_go_to(Editor *editor, double time_s);

/* Bindings, in edits.c. */
void edit_confirm(View *view, Key key);
void edit_label(View *view, Key key); /* S, M, B, O or Z */
void edit_ask_label(View *view, Key key);
void edit_boundary(View *view, Key key); /* [ or ] */
void edit_reset(View *view, Key key);
void edit_undo(View *view, Key key);
