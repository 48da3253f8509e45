/* Confirming and correcting from the screen. Each change enters the history as its command. */
#include "db/jobs.h"
#include "src/experiment/smoothing.h"
#include "ui/command/timeline_review.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"
#include "ui/tui/question.h"
#include "ui/tui/timeline/editor.h"

#include <string.h>

static const char USUAL_KEYS[] = "SMBOZ";
static const char *const USUAL_LABELS[] = {"speech", "music", "speech+music", LABEL_OTHER,
                                           LABEL_SILENCE};

typedef struct {
    int64_t id;
    Review review; /* owns its label */
    char *line;
    const char *directory;
} Change;

static bool write_change(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    const Change *change = data;
    Workspace *workspace = load_workspace(load, error);
    return workspace && review_apply(workspace, change->id, change->review, error) &&
           history_add(workspace, change->line, change->directory, error);
}

static void written(View *view, void *data)
{
    const Review review = ((Change *)data)->review;
    if (review.kind == REVIEW_UNDO)
        bench_say(view->bench, "Undone.");
    else
        bench_say(view->bench, "%s to %s is %s. u undoes it.", clock_of(review.start_s, 2).text,
                  clock_of(review.end_s, 2).text,
                  review.label                    ? review.label
                  : review.kind == REVIEW_CONFIRM ? "confirmed"
                                                  : "the model's again");
}

static void free_change(void *data)
{
    Change *change = data;
    g_free((char *)change->review.label);
    g_free(change->line);
    g_free(change);
}

static void apply(View *view, Review review)
{
    static const LoadOps OPS = {write_change, written, free_change, true};
    Editor *editor = (Editor *)view;
    review.label = g_strdup(review.label);
    const Change change = {editor->shown.id, review,
                           review_line(review, editor->shown.stored->spans->recording),
                           bench_invocation(view->bench)->directory};
    view_load(view, &OPS, g_memdup2(&change, sizeof change));
    editor->anchor_s = NAN;
}

static void apply_to_target(View *view, ReviewKind kind, const char *label)
{
    const TimelineSpan target = editor_target((Editor *)view);
    if (target.end_s > target.start_s)
        apply(view, (Review){kind, target.start_s, target.end_s, label});
    else
        bench_say(view->bench, "The range is empty. Left and Right widen it.");
}

void edit_confirm(View *view, G_GNUC_UNUSED Key key)
{
    apply_to_target(view, REVIEW_CONFIRM, NULL);
}

void edit_reset(View *view, G_GNUC_UNUSED Key key)
{
    apply_to_target(view, REVIEW_RESET, NULL);
}

void edit_undo(View *view, G_GNUC_UNUSED Key key)
{
    apply(view, (Review){.kind = REVIEW_UNDO});
}

void edit_label(View *view, Key key)
{
    apply_to_target(view, REVIEW_CORRECT, USUAL_LABELS[strchr(USUAL_KEYS, key) - USUAL_KEYS]);
}

static void label_answered(View *view, const char *answer)
{
    if (*answer)
        apply_to_target(view, REVIEW_CORRECT, answer);
}

void edit_ask_label(View *view, G_GNUC_UNUSED Key key)
{
    const Editor *editor = (Editor *)view;
    const Timeline *spans = editor->shown.stored->spans;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_LABELS); i++)
        g_hash_table_add(known, (void *)USUAL_LABELS[i]);
    for (size_t i = 0; i < spans->spans->len; i++)
        g_hash_table_add(known, (void *)timeline_span(spans, i).label);
    g_autofree const char **labels = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    view_ask(
        view,
        (Question){
            .prompt = "Label",
            .hint =
                "Tab lists them. Quicker than r: S speech, M music, B both, O other, Z silence.",
            .kind = VALUE_TEXT,
            .choices = labels,
            .answered = label_answered});
}

/* What the span gives up goes to its neighbour. */
void edit_boundary(View *view, Key key)
{
    Editor *editor = (Editor *)view;
    editor->anchor_s = NAN;
    const Timeline *spans = editor->shown.stored->spans;
    const TimelineSpan own = editor_target(editor);
    const bool starts = key == '[';
    const size_t index = timeline_find(spans, starts ? own.start_s : own.end_s) - starts;
    if (index >= spans->spans->len)
        bench_say(view->bench, "There is no span %s this one. v marks a range to label.",
                  starts ? "before" : "after");
    else if (editor->cursor_s <= own.start_s)
        bench_say(view->bench, "First move the cursor into the span, with Left and Right.");
    else
        apply(view,
              (Review){REVIEW_CORRECT, starts ? own.start_s : editor->cursor_s,
                       starts ? editor->cursor_s : own.end_s, timeline_span(spans, index).label});
}
