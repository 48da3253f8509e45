#include "ui/command/timeline_output.h"

#include "db/files.h"
#include "src/base/staged.h"
#include "src/formats/labels.h"
#include "src/formats/listing.h"
#include "ui/command/inputs.h"
#include "ui/command/timeline_cuts.h"
#include "ui/command/timeline_figure.h"
#include "ui/command/timeline_operands.h"

#include <unistd.h>

const Option delivery_options[] = {
    {"labels", VALUE_TEXT, "FORMAT", NULL,
     "write a label file: csv, audacity, textgrid, rttm, dcase, lab, ina or muspeak",
     LABEL_FORMAT_CHOICES, 0},
    {"cut", VALUE_OUTPUT, "DIR",
     .help = "also write each span as audio, in a folder for each label"},
    {"only", VALUE_TEXT, "LABEL,…", NULL, "cut only these labels (default: all but silence)",
     "speech,music,speech+music,other,silence", 0},
    {0},
};

static bool names_folder(Call *call, const char *typed)
{
    return g_str_has_suffix(typed, "/") || g_file_test(call_path(call, typed), G_FILE_TEST_IS_DIR);
}

bool delivery_begin(Call *call, Delivery *delivery, GError **error)
{
    const char *output = call_text(call, "output"), *format = call_text(call, "labels");
    *delivery = (Delivery){
        .call = call,
        .only = call_list(call, "only"),
        .base = call_keep(call, g_canonicalize_filename(call->invocation->directory, NULL))};
    if (call_has(call, "cut"))
        delivery->cuts = call_path(call, call_text(call, "cut"));
    else if (*delivery->only)
        return fail_usage(error, "--only chooses what --cut writes; add --cut DIR");
    if (output && names_folder(call, output)) {
        delivery->folder = call_path(call, output);
        format = format ? format : "csv";
    } else if (output && listing_is_audio_name(output)) {
        return fail_usage(error, "-o %s: that is a recording's name; --cut DIR writes audio",
                          output);
    } else if (output) {
        g_autofree char *parent = g_path_get_dirname(call_path(call, output));
        if (access(parent, F_OK) != 0)
            return fail_errno(error, output);
        if (format && figure_is_image_path(output))
            return fail_usage(error, "-o %s draws the figure, and --labels writes text", output);
        if (!format && !call_has(call, "format"))
            format = labels_format_of_path(output);
    }
    delivery->format = format;
    return !format || (delivery->extension = labels_extension(format, error));
}

void delivery_expect(Delivery *delivery, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    if (!g_str_equal(path, "-") && path_below(whole, delivery->base) == whole &&
        !g_str_equal(whole, delivery->base))
        delivery->base = "/";
}

/* Two recordings never get one name, since it is their whole path below the base. */
static char *mirrored(const Delivery *delivery, const StoredTimeline *stored)
{
    const char *name = stored->spans->recording;
    if (g_str_equal(name, "-"))
        return g_strdup("standard-input");
    g_autofree char *path = invocation_path(delivery->call->invocation, name);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    const Source *source = &stored->source;
    GString *text = g_string_new(path_below(whole, delivery->base));
    if (source->track)
        g_string_append_printf(text, ".track%d", source->track);
    if (source->channel)
        g_string_append_printf(text, ".channel%d", source->channel);
    if (stored->replaced)
        g_string_append_printf(text, ".timeline%" G_GINT64_FORMAT, stored->id);
    return g_string_free(text, false);
}

static bool write_labels(const char *path, const char *format, const Timeline *const *timelines,
                         size_t count, GError **error)
{
    g_autoptr(Staged) file = staged_open(path, error);
    return file && labels_write(staged_stream(file), format, timelines, count, error) &&
           staged_commit(file, error);
}

bool delivery_one(const Delivery *delivery, const StoredTimeline *stored, Task *task,
                  GError **error)
{
    if (!delivery->folder && !delivery->cuts)
        return true;
    g_autofree char *name = mirrored(delivery, stored);
    if (delivery->folder) {
        g_autofree char *file = g_strconcat(name, delivery->extension, NULL);
        g_autofree char *path = g_build_filename(delivery->folder, file, NULL);
        if (!path_make_parent(path, error) ||
            !write_labels(path, delivery->format, (const Timeline *[]){stored->spans}, 1, error))
            return false;
    }
    return !delivery->cuts ||
           timeline_cut(stored, delivery->cuts, name, delivery->only, task, error);
}

typedef struct {
    const Delivery *delivery;
    StoredTimeline *const *stored;
} Round;

/* The spans would cut other audio at random. */
static bool deliver_stored(Task *task, size_t index, void *data, GError **error)
{
    const Round *round = data;
    const StoredTimeline *stored = round->stored[index];
    Hash stamp;
    Survey survey;
    if (round->delivery->cuts &&
        !(file_stamp(&stored->source, &stamp) && hash_equal(stamp, stored->stamp))) {
        if (!source_survey(&stored->source, &survey, task->progress, error))
            return false;
        if (!hash_equal(survey.content, stored->source.content))
            return fail_input(error, "%s: its audio has changed; segment it again",
                              stored->spans->recording);
    }
    return delivery_one(round->delivery, stored, task, error);
}

bool delivery_each(const Delivery *delivery, StoredTimeline *const *stored, size_t count,
                   GError **error)
{
    return items_for(count, deliver_stored, &(Round){delivery, stored}, &delivery->call->task,
                     error);
}

unsigned call_spans_flags(const Call *call)
{
    return call->invocation->format == FORMAT_TABLE && !call_has(call, "output") ? SPANS_ROUNDED
                                                                                 : 0;
}

Table *spans_table(StoredTimeline *const *stored, size_t count, unsigned flags)
{
    bool with_state = flags & SPANS_WITH_STATE;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < stored[i]->spans->spans->len; k++)
            with_state |= timeline_span(stored[i]->spans, k).state != SPAN_PREDICTED;
    Table *table = table_new(flags & SPANS_ROUNDED ? "file,start:2,end:2,label,confidence:2"
                                                   : "file,start:6,end:6,label,confidence:4");
    if (with_state)
        table_add_columns(table, "state");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < stored[i]->spans->spans->len; k++) {
            const TimelineSpan span = timeline_span(stored[i]->spans, k);
            table_put_text(table, stored[i]->spans->recording);
            table_put_number(table, span.start_s);
            table_put_number(table, span.end_s);
            table_put_text(table, span.label);
            table_put_number(table, span.confidence);
            if (with_state)
                table_put_text(table, SPAN_STATE_NAMES[span.state]);
        }
    }
    return table;
}

static bool print_labels(const Delivery *delivery, StoredTimeline *const *stored, size_t count,
                         GError **error)
{
    g_autofree const Timeline **timelines = g_new(const Timeline *, count);
    for (size_t i = 0; i < count; i++)
        timelines[i] = stored[i]->spans;
    g_autofree char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    const bool written = labels_write(stream, delivery->format, timelines, count, error);
    fclose(stream);
    if (!written && count > 1)
        g_prefix_error(error, "-o DIR/ writes a file for each recording; ");
    return written && call_print(delivery->call, text, error);
}

bool delivery_all(const Delivery *delivery, StoredTimeline *const *stored, size_t count,
                  GError **error)
{
    Call *call = delivery->call;
    if (count == 1 && stored[0]->id)
        call->wish = (Wish){.kind = WISH_TIMELINE, .id = stored[0]->id};
    else if (count && stored[0]->id)
        call->wish = (Wish){.kind = WISH_TIMELINE};
    if (delivery->cuts)
        call_note(call, "the audio is in %s", delivery->cuts);
    if (delivery->folder) {
        call_note(call, "wrote %zu label file%s under %s", count, plural(count), delivery->folder);
        return true;
    }
    if (delivery->format)
        return print_labels(delivery, stored, count, error);
    Figure *figure = NULL;
    if (count == 1 && stored[0]->outline && call_wants_figure(call)) {
        g_autoptr(Timeline) reference = timeline_reference(stored[0], call->task.progress);
        figure = timeline_figure(stored[0], reference, timeline_whole(stored[0]));
    }
    return call_show(call, spans_table(stored, count, call_spans_flags(call)), figure, error);
}
