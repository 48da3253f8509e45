/* The commands that change which spans of a timeline a person vouches for. */
#include "ui/command/timeline_review.h"

#include "db/files.h"
#include "src/experiment/segment.h"
#include "src/formats/label.h"
#include "src/formats/labels.h"
#include "ui/command/commands.h"
#include "ui/command/timeline_operands.h"
#include "ui/command/timeline_output.h"

#include <string.h>

static const char *const REVIEW_NAMES[] = {"confirm", "correct", "reset", "undo"};

static void make_review(const void *data, const StoredTimeline *stored, Timeline *reviewed)
{
    const Review *review = data;
    if (review->kind != REVIEW_CONFIRM)
        timeline_overwrite(reviewed, (TimelineSpan){review->start_s, review->end_s, review->label,
                                                    NAN, SPAN_CORRECTED});
    for (size_t i = 0; review->kind == REVIEW_CONFIRM && i < stored->spans->spans->len; i++) {
        const TimelineSpan span = timeline_span(stored->spans, i);
        if (span.state == SPAN_PREDICTED)
            timeline_overwrite(reviewed, (TimelineSpan){fmax(span.start_s, review->start_s),
                                                        fmin(span.end_s, review->end_s), span.label,
                                                        NAN, SPAN_CONFIRMED});
    }
}

bool review_apply(Workspace *workspace, int64_t id, Review review, GError **error)
{
    if (review.kind == REVIEW_UNDO)
        return timeline_undo(workspace, id, error);
    g_autoptr(Spellings) spellings = spellings_new();
    g_autofree char *typed = review.label ? g_strstrip(g_strdup(review.label)) : NULL;
    if (typed && (!*typed || !g_utf8_validate(typed, -1, NULL) || strlen(typed) > LABEL_LONGEST))
        return fail_usage(error, "a label is UTF-8 text of 1 to %d bytes", LABEL_LONGEST);
    if (typed) {
        spellings_add(spellings, typed);
        review.label = spellings_get(spellings, typed);
    }
    return timeline_review(workspace, id, make_review, &review, error);
}

char *review_line(Review review, const char *recording)
{
    char start[G_ASCII_DTOSTR_BUF_SIZE], end[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *name = word_quote(recording),
                    *label = review.label ? word_quote(review.label) : NULL;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "timeline %s -- %s", REVIEW_NAMES[review.kind], name);
    if (review.kind != REVIEW_UNDO)
        g_string_append_printf(line, " %s-%s",
                               g_ascii_formatd(start, sizeof start, "%.3f", review.start_s),
                               g_ascii_formatd(end, sizeof end, "%.3f", review.end_s));
    if (label)
        g_string_append_printf(line, " %s", label);
    return g_string_free(line, false);
}

static bool show_stretch(Call *call, int64_t id, double start_s, double end_s, GError **error)
{
    g_autoptr(StoredTimeline) stored = call_timeline(call, id, false, error);
    if (!stored)
        return false;
    GArray *spans = stored->spans->spans;
    while (spans->len && timeline_span(stored->spans, spans->len - 1).start_s >= end_s)
        g_array_set_size(spans, spans->len - 1);
    g_array_remove_range(spans, 0, (unsigned)timeline_find(stored->spans, start_s));
    call->wish = (Wish){.kind = WISH_TIMELINE, .id = id};
    return call_show(call, spans_table(&stored, 1, SPANS_WITH_STATE | call_spans_flags(call)), NULL,
                     error);
}

static bool is_familiar(const Timeline *timeline, const char *label)
{
    g_auto(GStrv) parts = label_parts(label);
    for (char **part = parts; *part; part++) {
        bool found = label_holds("speech+music+" LABEL_OTHER "+" LABEL_SILENCE, *part);
        for (size_t i = 0; i < timeline->spans->len && !found; i++)
            found = label_holds(timeline_span(timeline, i).label, *part);
        if (!found)
            return false;
    }
    return true;
}

static bool run_review(Call *call, GError **error)
{
    Review review = {.end_s = INFINITY, .label = call_operand(call, 2)};
    while (!g_str_has_suffix(call->invocation->command->name, REVIEW_NAMES[review.kind]))
        review.kind++;
    g_autoptr(StoredTimeline) stored =
        call_timeline(call, call_timeline_id(call, 0, error), false, error);
    const char *stretch = call_operand(call, 1);
    if (!stored ||
        (stretch && !stretch_parse(stretch, stored, &review.start_s, &review.end_s, error)))
        return false;
    if (review.label && *review.label && !is_familiar(stored->spans, review.label))
        call_warn(call,
                  "'%s' is new to this timeline; if it is misspelt, `timeline undo` takes it back",
                  review.label);
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    return workspace && review_apply(workspace, stored->id, review, error) &&
           show_stretch(call, stored->id, review.start_s, review.end_s, error);
}

static void take_labels(const void *data, const StoredTimeline *stored, Timeline *reviewed)
{
    const Timeline *labels = data;
    for (size_t i = 0; i < labels->spans->len; i++) {
        TimelineSpan span = timeline_span(labels, i);
        span.end_s = fmin(span.end_s, stored->seconds);
        if (span.state != SPAN_PREDICTED)
            timeline_overwrite(reviewed, span);
    }
}

static Timeline *read_labels(Call *call, const char *recording, GError **error)
{
    const char *typed = call_operand(call, 1);
    Timeline *beside = NULL;
    if (!typed) {
        if (labels_find_beside(recording, &beside, NULL, error) && !beside)
            fail(error, "%s: there is no label file beside it; name one", call_operand(call, 0));
        return beside;
    }
    g_autoptr(GPtrArray) all =
        labels_read(call_path(call, typed), call_text(call, "labels"), error);
    const Timeline *own = all ? labels_pick(all, recording) : NULL;
    if (all && !own && all->len == 1) {
        own = all->pdata[0];
        call_warn(call, "%s: its labels are for '%s', and are used all the same", typed,
                  own->recording);
    } else if (all && !own) {
        fail(error, "%s: none of its %u recordings is %s", typed, all->len, call_operand(call, 0));
    }
    return own ? timeline_copy(own) : NULL;
}

/* Spans that carry a confidence are some program's prediction, and are stored as one. */
static StoredTimeline *store_recording(Call *call, const Source *source, const Timeline *labels,
                                       GError **error)
{
    StoredTimeline fresh = {.source = *source};
    g_auto(Segmentation) found = {0};
    const bool regular = file_stamp(source, &fresh.stamp);
    if (!segment_source(NULL, source, &found, &call->task, error))
        return NULL;
    if (!regular) {
        fail(error, "%s: only a regular file can have a stored timeline", source->path);
        return NULL;
    }
    for (size_t i = 0; i < labels->spans->len; i++) {
        TimelineSpan span = timeline_span(labels, i);
        if (span.end_s > found.survey.seconds + 0.5 && i + 1 == labels->spans->len)
            call_warn(call, "%s: its labels go on to %.1f s, and are cut at its end, %.1f s",
                      call_operand(call, 0), span.end_s, found.survey.seconds);
        span.end_s = fmin(span.end_s, found.survey.seconds);
        if (span.state == SPAN_PREDICTED)
            timeline_overwrite(found.timeline, span);
    }
    stored_timeline_take(&fresh, &found);
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    return workspace ? timeline_save(workspace, &fresh, call->task.progress, error) : NULL;
}

static bool run_import(Call *call, GError **error)
{
    Source source;
    if (!call_source(call, call_operand(call, 0), &source, error))
        return false;
    g_autoptr(Timeline) labels = read_labels(call, source.path, error);
    source.path = call_keep(call, path_resolve(source.path));
    g_autoptr(StoredTimeline) stored =
        labels ? store_recording(call, &source, labels, error) : NULL;
    return stored && timeline_review(call->writer, stored->id, take_labels, labels, error) &&
           show_stretch(call, stored->id, 0, INFINITY, error);
}

static const Option IMPORT_OPTIONS[] = {
    {"labels", VALUE_TEXT, "FORMAT",
     .help = "the label file's format (default: told from its content)",
     .choices = LABEL_FORMAT_CHOICES},
    {0},
};

#define SPAN_DETAILS                                                                              \
    "TIMELINE is a number from `timeline list`, or the recording. SPAN is START-END, in seconds " \
    "or as 1:05-2:10; one time, for the whole span that holds it; or all."

const Command review_commands[] = {
    {.name = "timeline confirm",
     .summary = "vouch for a stretch of a stored timeline",
     .details = "No later `segment` changes it, and `train --from` learns from it.\n" SPAN_DETAILS,
     .examples = "timeline confirm 1 0.5\ntimeline confirm 1 all",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT}, {.name = "SPAN", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_review},
    {.name = "timeline correct",
     .summary = "give a stretch of a stored timeline another label",
     .details = "No later `segment` changes it, and `train --from` learns from it.\n" SPAN_DETAILS,
     .examples = "timeline correct 1 0.5-1.5 speech+music",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT},
                   {.name = "SPAN", .kind = VALUE_TEXT},
                   {.name = "LABEL", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_review},
    {.name = "timeline reset",
     .summary = "give a reviewed stretch back to the model",
     .details = SPAN_DETAILS,
     .examples = "timeline reset 1 all",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT}, {.name = "SPAN", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_review},
    {.name = "timeline undo",
     .summary = "take back a timeline's last confirm, correct, reset or import",
     .details = "The last 200 can be taken back, one at a time.",
     .examples = "timeline undo 1",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT}},
     .flags = COMMAND_CHANGES,
     .run = run_review},
    {.name = "timeline import",
     .summary = "bring a label file into a recording's stored timeline",
     .details =
         "Its spans count as confirmed, unless they carry a confidence, and take the place of "
         "what lay there. Without LABELS, the label file beside the recording is read.",
     .examples = "timeline import speech.wav speech.TextGrid",
     .arguments = {{.name = "RECORDING", .kind = VALUE_INPUT},
                   {"LABELS", VALUE_INPUT, .optional = true}},
     .options = {IMPORT_OPTIONS},
     .flags = COMMAND_CHANGES | COMMAND_AUDIO,
     .run = run_import},
    {0},
};
