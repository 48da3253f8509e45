#include "ui/command/inputs.h"

#include "db/datasets.h"
#include "db/files.h"
#include "src/audio/duration.h"
#include "src/formats/listing.h"
#include "ui/command/demo.h"
#include "ui/command/shards.h"

#include <string.h>

static bool is_manifest(const char *path)
{
    return listing_is_manifest_name(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool invocation_names_dataset(const Invocation *invocation, const char *word)
{
    g_autofree char *path = invocation_path(invocation, word);
    if (is_manifest(path))
        return true;
    if (g_str_equal(word, "-") ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)))
        return false;
    g_autoptr(Workspace) workspace = workspace_open(invocation->workspace, WORKSPACE_READ, NULL);
    g_auto(GStrv) names = workspace ? dataset_names(workspace, NULL) : NULL;
    return names && g_strv_contains((const char *const *)names, word);
}

static Corpus *load_dataset(Call *call, const char *name, int channel, int track, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_auto(GStrv) names = workspace ? dataset_names(workspace, error) : NULL;
    if (!names)
        return NULL;
    const bool stored = g_strv_contains((const char *const *)names, name);
    const char *path = call_path(call, name);
    const bool on_disk = is_manifest(path) || g_file_test(path, G_FILE_TEST_IS_DIR);
    if (on_disk && (!stored || strchr(name, '/'))) {
        if (!strchr(name, '/'))
            name = call_keep(call, g_strconcat("./", name, NULL));
        const char *const add[] = {"dataset", "add", "--", name, name, NULL};
        if (!call_run(call, add, true, 0.2, error))
            return NULL;
    } else if (!stored && g_str_equal(name, DEMO_DATASET) && !demo_import(call, 0.2, error)) {
        return NULL;
    }
    Task part = task_part(&call->task, 0.05);
    Corpus *corpus = dataset_load_channel(workspace, name, channel, track, &part, error);
    task_finish(&part);
    return corpus;
}

Corpus *call_dataset(Call *call, const char *name, GError **error)
{
    Source chosen;
    return call_source(call, name, &chosen, error)
               ? load_dataset(call, name, chosen.channel, chosen.track, error)
               : NULL;
}

Corpus *call_dataset_as_added(Call *call, const char *name, GError **error)
{
    return load_dataset(call, name, 0, 0, error);
}

static bool add_folder(Call *call, Corpus *files, Source source, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    size_t passed_over = 0;
    if (!listing_find_audio(source.path, paths, &passed_over, call->task.progress, error))
        return false;
    if (paths->len == 0)
        progress_notice(call->task.progress, NOTICE_FAILURE, "%s: there is no audio in it",
                        source.path);
    else
        listing_note_passed_over(source.path, passed_over, call->task.progress);
    for (size_t i = 0; i < paths->len; i++) {
        source.path = paths->pdata[i];
        source.content = hash_of(source.path);
        corpus_add(files, source, source.path, 0, "all", NULL, NULL);
    }
    return true;
}

Corpus *call_files(Call *call, size_t first, GError **error)
{
    g_autoptr(Corpus) files = corpus_new("");
    for (size_t i = first; call_operand(call, i); i++) {
        Source source;
        if (!call_source(call, call_operand(call, i), &source, error))
            return NULL;
        source.content = hash_of(source.path);
        if (!g_file_test(source.path, G_FILE_TEST_IS_DIR))
            corpus_add(files, source, call_operand(call, i), 0, "all", NULL, NULL);
        else if (!add_folder(call, files, source, error))
            return NULL;
    }
    corpus_finish(files);
    return g_steal_pointer(&files);
}

/* With true contents and lengths, and without what fails or, in a dataset, is silent. */
static Corpus *surveyed(Call *call, const Corpus *files, GError **error)
{
    const size_t count = files->items->len;
    g_autofree Source *sources = g_new(Source, count);
    g_autofree Survey *surveys = g_new(Survey, count);
    for (size_t i = 0; i < count; i++)
        sources[i] = corpus_item(files, i)->source;
    Task part = task_part(&call->task, 0.1);
    if (!files_survey(call->writer, sources, surveys, count, &part, error))
        return NULL;
    Corpus *known = corpus_new(files->name);
    for (size_t i = 0; i < count; i++) {
        const Item *item = corpus_item(files, i);
        if (surveys[i].rate && !(surveys[i].silent && corpus_is_dataset(files)))
            corpus_add(known, sources[i], item->name,
                       source_seconds(&sources[i], surveys[i].seconds),
                       files->classes->pdata[item->label],
                       files->grouped ? files->groups->pdata[item->group] : NULL, NULL);
    }
    corpus_finish(known);
    return known;
}

/* A manifest's rows, with stand-ins for their contents and lengths as in call_files. */
static Corpus *listed(Call *call, const char *manifest, GError **error)
{
    Source source;
    g_autoptr(Listing) listing = call_source(call, manifest, &source, error)
                                     ? listing_read(source.path, NULL, call->task.progress, error)
                                     : NULL;
    if (!listing)
        return NULL;
    Corpus *rows = corpus_new(manifest);
    for (size_t i = 0; i < listing->entries->len; i++) {
        const ListingEntry *entry = &g_array_index(listing->entries, ListingEntry, i);
        corpus_add(rows,
                   (Source){entry->path, hash_of(entry->path), source.channel, source.track,
                            entry->start_s, entry->end_s},
                   entry->name, 0, entry->label, entry->group, NULL);
    }
    corpus_finish(rows);
    return rows;
}

Corpus *call_data(Call *call, size_t first, GError **error)
{
    const char *word = call_operand(call, first);
    const bool alone = !call_operand(call, first + 1);
    const bool no_file = !g_str_equal(word, "-") && !strpbrk(word, "./") &&
                         !g_file_test(call_path(call, word), G_FILE_TEST_EXISTS);
    /* Importing it would decode the other shards' recordings too. */
    const bool lists = alone && call_has(call, "shard") && is_manifest(call_path(call, word));
    if (!lists && alone && (no_file || invocation_names_dataset(call->invocation, word)))
        return call_shard(call, call_dataset(call, word, error), error);
    g_autoptr(Corpus) files =
        call_shard(call, lists ? listed(call, word, error) : call_files(call, first, error), error);
    return files && call->job ? surveyed(call, files, error) : g_steal_pointer(&files);
}

typedef struct {
    ItemFn *visit;
    void *data;
} Batch;

static bool visit_file(Task *task, size_t index, void *data, GError **error)
{
    const Batch *batch = data;
    g_autoptr(GError) fault = NULL;
    if (batch->visit(task, index, batch->data, &fault))
        return true;
    if (!error_is(fault, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    progress_notice(task->progress, NOTICE_FAILURE, "%s", fault->message);
    return true;
}

bool items_for(size_t count, ItemFn *visit, void *data, Task *task, GError **error)
{
    Batch batch = {visit, data};
    return task_for(task, count, visit_file, &batch, error);
}
