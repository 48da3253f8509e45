/* `classify` and `segment`. */
#include "ui/command/segment.h"

#include "db/files.h"
#include "ui/command/commands.h"
#include "ui/command/inputs.h"
#include "ui/command/shards.h"
#include "ui/command/stored.h"
#include "ui/command/timeline_operands.h"
#include "ui/command/timeline_output.h"

#include <pthread.h>
#include <stdatomic.h>

#define VERDICT_TYPE "(ayd)"

const Option segmenting_options[] = {
    {"smoothing", VALUE_NUMBER, "COST", "3",
     .help = "what a change of label costs; higher gives fewer and longer spans"},
    {"pause", VALUE_NUMBER, "SECONDS", "1",
     .help = "a shorter pause within speech or music is part of it, and not silence"},
    {0},
};

Model *call_listening_model(Call *call, const char *name, GError **error)
{
    g_autoptr(Model) model = call_model(call, name, error);
    if (model && !model->extractor) {
        fail_usage(error, "%s: this model cannot label plain audio", name);
        return NULL;
    }
    return g_steal_pointer(&model);
}

Segmenter *call_segmenter(Call *call, const Model *model, GError **error)
{
    SegmentSettings settings = {0};
    return call_number(call, "smoothing", 0, 1000, &settings.smoothing, error) &&
                   call_number(call, "pause", 0, 30, &settings.pause_s, error)
               ? segmenter_new(model, settings)
               : NULL;
}

typedef struct {
    Call *call;
    const Corpus *files;
    const Model *model;
    Hash method;
    atomic_size_t recalled;
    /* classify */
    GVariant **verdicts;
    /* segment */
    const Segmenter *segmenter;
    Delivery delivery;
    char **paths; /* resolved */
    int64_t *ids;
    StoredTimeline **timelines;
    pthread_mutex_t lock; /* of the workspace */
} Batch;

static bool batch_end(Batch *batch, GError **error)
{
    if (batch->recalled)
        call_note(batch->call, "already done, and not decoded again: %zu of %u",
                  (size_t)batch->recalled, batch->files->items->len);
    return call_shard_done(batch->call, error);
}

/* A file that was named alone and failed has had its message, and needs no empty table. */
static bool has_nothing_to_show(const Batch *batch, size_t done)
{
    return done == 0 && progress_failures(batch->call->task.progress) > 0;
}

static bool classify_file(Task *task, size_t index, void *data, GError **error)
{
    Batch *batch = data;
    const Source *source = &corpus_item(batch->files, index)->source;
    Hash key = {0};
    Store *store = file_stamp(source, &key) ? call_store(batch->call) : NULL;
    if (store) {
        g_autofree char *path = path_resolve(source->path);
        key = hash_text(hash_join(key, batch->method), path);
    }
    g_autoptr(GVariant) known = store_get(store, key);
    if (known && g_variant_is_of_type(known, G_VARIANT_TYPE(VERDICT_TYPE))) {
        batch->verdicts[index] = g_steal_pointer(&known);
        batch->recalled++;
        return true;
    }
    const char *label;
    double confidence;
    if (!classify_source(batch->model, source, &label, &confidence, task, error))
        return false;
    batch->verdicts[index] = g_variant_ref_sink(g_variant_new("(^ayd)", label, confidence));
    return store_put(store, key, batch->verdicts[index], error);
}

static bool run_classify(Call *call, GError **error)
{
    g_autoptr(Model) model = call_listening_model(call, call_text(call, "model"), error);
    g_autoptr(Corpus) files = model ? call_shard(call, call_files(call, 0, error), error) : NULL;
    if (!files)
        return false;
    g_autofree GVariant **verdicts = g_new0(GVariant *, files->items->len);
    Batch batch = {.call = call, .files = files, .model = model, .verdicts = verdicts};
    if (call->job)
        batch.method = hash_text(model_hash(model), "verdict 1");
    progress_set_stage(call->task.progress, "classifying");
    const bool done = files_for(files, classify_file, &batch, &call->task, error);
    g_autoptr(Table) table = table_new("file,label,confidence:4");
    for (size_t i = 0; i < files->items->len; i++) {
        g_autoptr(GVariant) verdict = verdicts[i];
        if (!verdict)
            continue;
        const char *label;
        double confidence;
        g_variant_get(verdict, "(^&ayd)", &label, &confidence);
        table_put_text(table, corpus_item(files, i)->name);
        table_put_text(table, label);
        table_put_number(table, confidence);
    }
    return done && batch_end(&batch, error) &&
           (has_nothing_to_show(&batch, table_rows(table)) ||
            call_show(call, g_steal_pointer(&table), NULL, error));
}

static bool recall(Batch *batch, const StoredTimeline *wanted, StoredTimeline **stored,
                   GError **error)
{
    Workspace *workspace = batch->call->writer;
    int64_t id;
    pthread_mutex_lock(&batch->lock);
    const bool read =
        timeline_recall(workspace, &wanted->source, wanted->stamp, wanted->method, &id, error) &&
        (!id || (*stored = timeline_load(workspace, id, batch->files->items->len == 1, error)));
    pthread_mutex_unlock(&batch->lock);
    batch->recalled += *stored != NULL;
    return read;
}

static StoredTimeline *segment_afresh(Batch *batch, const Source *source, StoredTimeline fresh,
                                      bool keep, Task *task, GError **error)
{
    g_auto(Segmentation) found = {0};
    if (!segment_source(batch->segmenter, source, &found, task, error))
        return NULL;
    stored_timeline_take(&fresh, &found);
    StoredTimeline *stored;
    if (keep) {
        pthread_mutex_lock(&batch->lock);
        stored = timeline_save(batch->call->writer, &fresh, task->progress, error);
        pthread_mutex_unlock(&batch->lock);
    } else {
        stored = g_new(StoredTimeline, 1);
        *stored = (StoredTimeline){.source = *source,
                                   .seconds = fresh.seconds,
                                   .rate = fresh.rate,
                                   .spans = g_steal_pointer(&found.timeline)};
    }
    if (stored && batch->files->items->len == 1)
        stored->outline = g_steal_pointer(&found.outline);
    return stored;
}

static bool segment_file(Task *task, size_t index, void *data, GError **error)
{
    Batch *batch = data;
    const Item *file = corpus_item(batch->files, index);
    StoredTimeline wanted = {.id = batch->ids[index],
                             .source = file->source,
                             .method = batch->method,
                             .model = (char *)call_text(batch->call, "model")};
    wanted.source.path = batch->paths[index];
    const bool keep = batch->call->job && file_stamp(&file->source, &wanted.stamp);
    g_autoptr(StoredTimeline) stored = NULL;
    if ((keep && !recall(batch, &wanted, &stored, error)) ||
        (!stored && !(stored = segment_afresh(batch, &file->source, wanted, keep, task, error))))
        return false;
    stored_timeline_name(stored, file->name);
    if (!delivery_one(&batch->delivery, stored, task, error))
        return false;
    batch->timelines[index] = g_steal_pointer(&stored);
    return true;
}

static bool run_segment(Call *call, GError **error)
{
    Batch batch = {.call = call, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!delivery_begin(call, &batch.delivery, error))
        return false;
    for (size_t i = 0; call_operand(call, i); i++)
        delivery_expect(&batch.delivery, call_path(call, call_operand(call, i)));
    g_autoptr(Model) model = call_listening_model(call, call_text(call, "model"), error);
    g_autoptr(Segmenter) segmenter = model ? call_segmenter(call, model, error) : NULL;
    g_autoptr(Corpus) files =
        segmenter ? call_shard(call, call_files(call, 0, error), error) : NULL;
    if (!files)
        return false;
    const size_t count = files->items->len;
    g_auto(GStrv) paths = batch.paths = g_new0(char *, count + 1);
    g_autofree int64_t *ids = batch.ids = g_new0(int64_t, count);
    for (size_t i = 0; i < count; i++)
        paths[i] = path_resolve(corpus_item(files, i)->source.path);
    if (call->job && !timeline_reserve(call->writer, paths, count, ids, error))
        return false;
    batch.files = files;
    batch.segmenter = segmenter;
    batch.timelines = g_new0(StoredTimeline *, files->items->len);
    if (call->job)
        batch.method = segmenter_key(segmenter);
    progress_set_stage(call->task.progress, "segmenting");
    const bool done = files_for(files, segment_file, &batch, &call->task, error);
    g_autoptr(GPtrArray) found =
        g_ptr_array_new_with_free_func((GDestroyNotify)stored_timeline_free);
    for (size_t i = 0; i < files->items->len; i++)
        if (batch.timelines[i])
            g_ptr_array_add(found, batch.timelines[i]);
    g_free(batch.timelines);
    return done && batch_end(&batch, error) &&
           (has_nothing_to_show(&batch, found->len) ||
            delivery_all(&batch.delivery, (StoredTimeline **)found->pdata, found->len, error));
}

static const Option MODEL_OPTIONS[] = {
    {"model", VALUE_MODEL, "NAME|FILE", BUILTIN_MODEL, .help = "a stored model, or a model file"},
    OPTION_SHARD,
    {0},
};

enum { BATCH_FLAGS = COMMAND_JOB | COMMAND_PLAIN_FILES | COMMAND_STORES_FOLDERS | COMMAND_AUDIO };

const Command segment_commands[] = {
    {
        .name = "classify",
        .summary = "give each recording one label",
        .details = "The built-in model knows speech, music, speech+music and other. Audio with no "
                   "sound is `silence`. - is standard input.\n"
                   "The labels of a folder are kept in the workspace, so a second run does only "
                   "what is new. Plain files need no workspace.",
        .examples = "classify speech.wav\nclassify recordings --format csv",
        .arguments = {{"FILE|DIR", VALUE_INPUT, .repeats = true}},
        .options = {MODEL_OPTIONS},
        .flags = BATCH_FLAGS,
        .run = run_classify,
    },
    {
        .name = "segment",
        .summary = "mark where the speech and the music are in recordings of any length",
        .details =
            "The built-in model gives speech, music, speech+music, other and silence. - is "
            "standard input.\n"
            "-o writes the label format of its extension: .csv, .txt (Audacity), .TextGrid, .rttm, "
            ".tsv (DCASE), .lab, .ina.csv or .muspeak.csv. -o DIR/ writes a file for each "
            "recording, under the recording's own path.\n"
            "With a folder, or with -w, the timelines are stored: a second run does only what is "
            "new, and never changes a span that was confirmed or corrected.",
        .examples = "segment speech.wav\nsegment speech.wav -o speech.TextGrid\n"
                    "segment recordings -o labels/ --labels audacity\n"
                    "segment recordings --cut pieces --only music",
        .arguments = {{"FILE|DIR", VALUE_INPUT, .repeats = true}},
        .options = {MODEL_OPTIONS, delivery_options, segmenting_options},
        .flags = BATCH_FLAGS | COMMAND_OWN_OUTPUT | COMMAND_FIGURE,
        .run = run_segment,
    },
    {0},
};
