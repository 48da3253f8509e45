/* `score`. */
#include "src/experiment/score.h"
#include "db/learned.h"
#include "src/formats/labels.h"
#include "src/formats/listing.h"
#include "ui/command/commands.h"
#include "ui/command/inputs.h"
#include "ui/command/segment.h"
#include "ui/command/stored.h"
#include "ui/command/timeline_operands.h"

static GPtrArray *timelines_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
}

static bool names_label_file(Call *call, const char *word)
{
    const char *path = call_path(call, word);
    if (g_str_equal(word, "-"))
        return true;
    return !listing_is_audio_name(word) && g_file_test(path, G_FILE_TEST_EXISTS) &&
           !g_file_test(path, G_FILE_TEST_IS_DIR);
}

typedef enum { LAYER_SHOWN, LAYER_REVIEWED, LAYER_PREDICTED } Layer;

static GPtrArray *read_side(Call *call, size_t operand, Layer layer, GError **error)
{
    const char *word = call_operand(call, operand);
    Source file;
    if (names_label_file(call, word) || labels_format_of_path(word))
        return call_source(call, word, &file, error)
                   ? labels_read(g_str_equal(word, "-") ? "/dev/stdin" : file.path, NULL, error)
                   : NULL;
    g_autoptr(GArray) ids = call_timeline_ids(call, operand, 1, error);
    g_autoptr(GPtrArray) timelines = timelines_new();
    for (size_t i = 0; ids && i < ids->len; i++) {
        g_autoptr(StoredTimeline) stored =
            call_timeline(call, g_array_index(ids, int64_t, i), layer == LAYER_PREDICTED, error);
        if (!stored)
            return NULL;
        Timeline *own =
            layer == LAYER_REVIEWED
                ? timeline_reviewed(stored->spans)
                : timeline_copy(layer == LAYER_SHOWN ? stored->spans : stored->prediction);
        own->recording = g_string_chunk_insert(own->texts, stored->source.path);
        g_ptr_array_add(timelines, own);
    }
    return ids ? g_steal_pointer(&timelines) : NULL;
}

/* Either side may hold the shorter names. */
static GHashTable *pair_up(const GPtrArray *references, const GPtrArray *hypotheses)
{
    GHashTable *pairs = g_hash_table_new(NULL, NULL);
    if (references->len == 1 && hypotheses->len == 1)
        g_hash_table_insert(pairs, references->pdata[0], hypotheses->pdata[0]);
    for (size_t i = 0; i < references->len; i++) {
        const char *name = ((const Timeline *)references->pdata[i])->recording;
        const Timeline *found = name ? labels_pick(hypotheses, name) : NULL;
        if (found && found->recording)
            g_hash_table_insert(pairs, references->pdata[i], (void *)found);
    }
    for (size_t i = 0; i < hypotheses->len && g_hash_table_size(pairs) < references->len; i++) {
        const char *name = ((const Timeline *)hypotheses->pdata[i])->recording;
        const Timeline *found = name ? labels_pick(references, name) : NULL;
        if (found && found->recording && !g_hash_table_contains(pairs, found))
            g_hash_table_insert(pairs, (void *)found, hypotheses->pdata[i]);
    }
    return pairs;
}

static bool score_timelines(Call *call, bool against_itself, Score *score, GError **error)
{
    g_autoptr(GPtrArray) references =
        read_side(call, 0, against_itself ? LAYER_REVIEWED : LAYER_SHOWN, error);
    g_autoptr(GPtrArray) hypotheses =
        references ? read_side(call, 1, against_itself ? LAYER_PREDICTED : LAYER_SHOWN, error)
                   : NULL;
    if (!hypotheses)
        return false;
    g_autoptr(GHashTable) pairs = pair_up(references, hypotheses);
    g_autoptr(Timeline) nothing = timeline_new(NULL);
    if (g_hash_table_size(pairs) == 0)
        return fail(error, "%s and %s name no recording in common", call_operand(call, 0),
                    call_operand(call, 1));
    for (size_t i = 0; i < references->len; i++) {
        const Timeline *reference = references->pdata[i];
        const Timeline *hypothesis = g_hash_table_lookup(pairs, reference);
        if (!hypothesis)
            call_warn(call, "%s has nothing for %s, all of which counts as missed",
                      call_operand(call, 1),
                      reference->recording ? reference->recording : "a recording");
        score_add(score, reference, hypothesis ? hypothesis : nothing);
    }
    if (hypotheses->len > g_hash_table_size(pairs))
        call_note(call, "left out %u recordings that the reference lacks",
                  hypotheses->len - g_hash_table_size(pairs));
    return true;
}

typedef struct {
    const Segmenter *segmenter;
    Corpus *recordings;
    GPtrArray *spans;     /* for each recording, a GArray of its items as TimelineSpans */
    GPtrArray *predicted; /* Timeline, or NULL where it failed */
} Trial;

static bool segment_recording(Task *task, size_t index, void *data, GError **error)
{
    const Trial *trial = data;
    g_auto(Segmentation) found = {0};
    if (!segment_source(trial->segmenter, &corpus_item(trial->recordings, index)->source, &found,
                        task, error))
        return false;
    trial->predicted->pdata[index] = g_steal_pointer(&found.timeline);
    return true;
}

/* Returns how many recordings the model has heard, which are left out. */
static size_t gather_recordings(Trial *trial, const Corpus *corpus, const Model *model)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        const Source *source = &item->source;
        GArray *spans = g_hash_table_lookup(seen, &source->content);
        if (!spans && !model_has_heard(model, source->content)) {
            g_ptr_array_add(trial->spans, spans = g_array_new(false, false, sizeof(TimelineSpan)));
            corpus_add(trial->recordings, *source, item->name, 0, "all", NULL, NULL);
        }
        g_hash_table_insert(seen, (void *)&source->content, spans);
        const TimelineSpan span = {
            source->start_s, source->end_s > 0 ? source->end_s : source->start_s + item->seconds,
            corpus->classes->pdata[item->label], NAN, SPAN_CONFIRMED};
        if (spans)
            g_array_append_val(spans, span);
    }
    corpus_finish(trial->recordings);
    return g_hash_table_size(seen) - trial->spans->len;
}

static bool score_model(Call *call, Score *score, GError **error)
{
    const char *reference_name = call_operand(call, 0);
    if (names_label_file(call, reference_name) &&
        !invocation_names_dataset(call->invocation, reference_name))
        return fail_usage(
            error,
            "%s holds no audio for the model '%s' to hear; name the folder that has the recordings "
            "with their label files, or compare it with what `segment -o` writes",
            reference_name, call_operand(call, 1));
    g_autoptr(Model) model = call_listening_model(call, call_operand(call, 1), error);
    g_autoptr(Segmenter) segmenter = model ? call_segmenter(call, model, error) : NULL;
    g_autoptr(Corpus) corpus = segmenter ? call_dataset(call, call_operand(call, 0), error) : NULL;
    if (!corpus)
        return false;
    g_autoptr(Corpus) recordings = corpus_new(corpus->name);
    g_autoptr(GPtrArray) spans = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) predicted = timelines_new();
    Trial trial = {segmenter, recordings, spans, predicted};
    const size_t heard = gather_recordings(&trial, corpus, model);
    if (spans->len == 0)
        return fail(error, "the model was trained on all %zu recordings of %s, so none can test it",
                    heard, corpus->name);
    if (heard)
        call_warn(call, "left out %zu of the %zu recordings, on which the model was trained", heard,
                  heard + spans->len);
    g_ptr_array_set_size(predicted, (int)spans->len);
    progress_set_stage(call->task.progress, "segmenting");
    if (!files_for(recordings, segment_recording, &trial, &call->task, error))
        return false;
    for (size_t i = 0; i < spans->len; i++) {
        g_autoptr(Timeline) reference = timeline_flatten(NULL, spans->pdata[i]);
        if (!reference)
            return fail(error, "%s: more than %d of its clips overlap",
                        corpus_item(recordings, i)->name, TIMELINE_MOST_AT_ONCE);
        if (predicted->pdata[i])
            score_add(score, reference, predicted->pdata[i]);
    }
    return true;
}

/* Only a model can be compared with a dataset, and a model with nothing else. */
static bool compares_model(Call *call)
{
    const char *word = call_operand(call, 1);
    if (g_str_equal(word, BUILTIN_MODEL))
        return true;
    if (g_str_equal(word, "-"))
        return false;
    if (names_label_file(call, word)) {
        g_autoptr(Model) model = model_read(call_path(call, word), NULL);
        return model || g_str_has_suffix(word, ".model");
    }
    if (labels_format_of_path(word) || listing_is_audio_name(word))
        return false;
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, NULL);
    g_auto(GStrv) names = workspace ? model_names(workspace, NULL) : NULL;
    return (names && g_strv_contains((const char *const *)names, word)) ||
           !(g_ascii_isdigit(*word) || g_file_test(call_path(call, word), G_FILE_TEST_IS_DIR));
}

static bool run_score(Call *call, GError **error)
{
    const bool of_model = compares_model(call);
    const bool against_itself = !of_model && !names_label_file(call, call_operand(call, 0)) &&
                                g_str_equal(call_operand(call, 0), call_operand(call, 1));
    ScoreSettings settings = {.labelled_only = against_itself || call_has(call, "labelled-only")};
    if (!call_number(call, "collar", 0, 3600, &settings.collar_s, error))
        return false;
    g_autoptr(Score) score = score_new(settings);
    if (!(of_model ? score_model(call, score, error)
                   : score_timelines(call, against_itself, score, error)))
        return false;
    if (against_itself)
        call_note(call, "the model's prediction, against the confirmed and corrected spans");
    return call_show(call, score_table(score), NULL, error);
}

static const Option SCORE_OPTIONS[] = {
    {"collar", VALUE_NUMBER, "SECONDS", "0",
     .help = "leave out this much on both sides of the reference's boundaries"},
    {"labelled-only", .help = "leave out the reference's gaps, which else hold no class"},
    {0},
};

const Command score_commands[] = {
    {
        .name = "score",
        .summary = "measure timelines or a model against a reference",
        .details =
            "Gives each class's precision, recall and F1, in percent, over frames of 10 ms. "
            "speech+music counts as speech and as music.\n"
            "Each side is a label file, or stored timelines: a number, a recording or a folder. "
            "The same timelines on both sides compare the model's prediction with the reviewed "
            "spans.\n"
            "Or the reference is a dataset, and the hypothesis a model, which then segments the "
            "dataset's recordings. Those that it was trained on are left out.",
        .examples = "score speech.TextGrid speech.rttm --collar 0.25\nscore recordings builtin",
        .arguments = {{.name = "REFERENCE", .kind = VALUE_DATA},
                      {.name = "HYPOTHESIS", .kind = VALUE_MODEL}},
        .options = {SCORE_OPTIONS, segmenting_options},
        .flags = COMMAND_AUDIO,
        .run = run_score,
    },
    {0},
};
