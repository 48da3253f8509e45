/* The commands that change which spans of a timeline a person vouches for. */
#include "db/files.h"
#include "src/experiment/segment.h"
#include "src/formats/label.h"
#include "src/formats/labels.h"
#include "ui/command/commands.h"
#include "ui/command/timeline_operands.h"
#include "ui/command/timeline_output.h"

#include <string.h>

typedef struct {
    Call *call;
    const char *label;      /* for `correct` */
    const Timeline *labels; /* for `import` */
    double start_s, end_s;  /* of what changed */
} Edit;

static bool find_stretch(Edit *edit, const StoredTimeline *stored, GError **error)
{
    return stretch_parse(call_operand(edit->call, 1), stored, &edit->start_s, &edit->end_s, error);
}

static bool confirm(void *data, const StoredTimeline *stored, Timeline *reviewed, GError **error)
{
    Edit *edit = data;
    if (!find_stretch(edit, stored, error))
        return false;
    for (size_t i = 0; i < stored->spans->spans->len; i++) {
        const TimelineSpan span = timeline_span(stored->spans, i);
        if (span.state == SPAN_PREDICTED)
            timeline_overwrite(reviewed, (TimelineSpan){fmax(span.start_s, edit->start_s),
                                                        fmin(span.end_s, edit->end_s), span.label,
                                                        NAN, SPAN_CONFIRMED});
    }
    return true;
}

static bool correct(void *data, const StoredTimeline *stored, Timeline *reviewed, GError **error)
{
    Edit *edit = data;
    if (!find_stretch(edit, stored, error))
        return false;
    timeline_overwrite(
        reviewed, (TimelineSpan){edit->start_s, edit->end_s, edit->label, NAN, SPAN_CORRECTED});
    return true;
}

static bool reset(void *data, const StoredTimeline *stored, Timeline *reviewed, GError **error)
{
    Edit *edit = data;
    if (!find_stretch(edit, stored, error))
        return false;
    timeline_overwrite(reviewed, (TimelineSpan){.start_s = edit->start_s, .end_s = edit->end_s});
    return true;
}

/* Shows the spans that the edit touched. */
static bool show_edit(Call *call, int64_t id, const Edit *edit, GError **error)
{
    g_autoptr(StoredTimeline) stored = call_timeline(call, id, false, error);
    if (!stored)
        return false;
    GArray *spans = stored->spans->spans;
    while (spans->len && timeline_span(stored->spans, spans->len - 1).start_s >= edit->end_s)
        g_array_set_size(spans, spans->len - 1);
    g_array_remove_range(spans, 0, (unsigned)timeline_find(stored->spans, edit->start_s));
    call->wish = (Wish){.kind = WISH_TIMELINE, .id = id};
    return call_show(call, spans_table(call, &stored, 1, true), NULL, error);
}

static bool run_edit(Edit edit, ReviewFn *change, GError **error)
{
    const int64_t id = call_timeline_id(edit.call, 0, error);
    Workspace *workspace = id ? call_workspace(edit.call, WORKSPACE_WRITE, error) : NULL;
    return workspace &&
           (change ? timeline_review(workspace, id, change, &edit, error)
                   : timeline_undo(workspace, id, error)) &&
           show_edit(edit.call, id, &edit, error);
}

static bool run_confirm(Call *call, GError **error)
{
    return run_edit((Edit){.call = call}, confirm, error);
}

static bool run_correct(Call *call, GError **error)
{
    char *typed = g_strstrip((char *)call_keep(call, g_strdup(call_operand(call, 2))));
    if (!*typed || !g_utf8_validate(typed, -1, NULL) || strlen(typed) > LABEL_LONGEST)
        return fail_usage(error, "a label is UTF-8 text of 1 to %d bytes", LABEL_LONGEST);
    g_autoptr(Spellings) spellings = spellings_new();
    spellings_add(spellings, typed);
    return run_edit((Edit){.call = call, .label = spellings_get(spellings, typed)}, correct, error);
}

static bool run_reset(Call *call, GError **error)
{
    return run_edit((Edit){.call = call}, reset, error);
}

static bool run_undo(Call *call, GError **error)
{
    return run_edit((Edit){.call = call, .end_s = INFINITY}, NULL, error);
}

static bool take_labels(void *data, const StoredTimeline *stored, Timeline *reviewed,
                        GError **error G_GNUC_UNUSED)
{
    const Edit *edit = data;
    for (size_t i = 0; i < edit->labels->spans->len; i++) {
        TimelineSpan span = timeline_span(edit->labels, i);
        span.end_s = fmin(span.end_s, stored->seconds);
        if (span.state != SPAN_PREDICTED)
            timeline_overwrite(reviewed, span);
    }
    return true;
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
    Edit edit = {.call = call, .labels = labels, .end_s = INFINITY};
    return stored && timeline_review(call->writer, stored->id, take_labels, &edit, error) &&
           show_edit(call, stored->id, &edit, error);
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
     .run = run_confirm},
    {.name = "timeline correct",
     .summary = "give a stretch of a stored timeline another label",
     .details = "No later `segment` changes it, and `train --from` learns from it.\n" SPAN_DETAILS,
     .examples = "timeline correct 1 0.5-1.5 speech+music",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT},
                   {.name = "SPAN", .kind = VALUE_TEXT},
                   {.name = "LABEL", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_correct},
    {.name = "timeline reset",
     .summary = "give a reviewed stretch back to the model",
     .details = SPAN_DETAILS,
     .examples = "timeline reset 1 all",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT}, {.name = "SPAN", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_reset},
    {.name = "timeline undo",
     .summary = "take back a timeline's last confirm, correct, reset or import",
     .details = "The last 200 can be taken back, one at a time.",
     .examples = "timeline undo 1",
     .arguments = {{.name = "TIMELINE", .kind = VALUE_INPUT}},
     .flags = COMMAND_CHANGES,
     .run = run_undo},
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
