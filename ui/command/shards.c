#include "ui/command/shards.h"

#include "db/merge.h"

#include <glib/gstdio.h>

enum { MOST_SHARDS = 100000, PROBE_RATE = 16000, USUAL_BYTES_PER_SECOND = 16000 };

static bool parse_shard(const Call *call, int *part, int *parts, GError **error)
{
    const char *typed = call_text(call, "shard");
    g_auto(GStrv) halves = g_strsplit(typed, "/", 2);
    guint64 i = 0, n = 0;
    const bool valid = g_strv_length(halves) == 2 &&
                       g_ascii_string_to_unsigned(halves[1], 10, 1, MOST_SHARDS, &n, NULL) &&
                       g_ascii_string_to_unsigned(halves[0], 10, 1, n, &i, NULL);
    *part = (int)i;
    *parts = (int)n;
    if (!valid)
        return fail_usage(error, "--shard: '%s' is not I/N, with I from 1 to N and N at most %d",
                          typed, MOST_SHARDS);
    return call->job || fail_usage(error, "--shard cannot split standard input");
}

/* An item and its duration, or a shard and its load. */
typedef struct {
    size_t index;
    double seconds;
} Load;

static int lightest_first(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Load *x = a, *y = b;
    if (x->seconds != y->seconds)
        return x->seconds < y->seconds ? -1 : 1;
    return (x->index > y->index) - (x->index < y->index);
}

typedef struct {
    const Corpus *corpus;
    Load *items;
} Probe;

/* A file that does not open is reported by the shard that gets it. */
static bool probe(Task *task, size_t index, void *data, GError **error)
{
    const Probe *work = data;
    const Item *item = corpus_item(work->corpus, index);
    double seconds = item->seconds;
    GStatBuf status;
    if (seconds == 0 && g_stat(item->source.path, &status) == 0 && S_ISREG(status.st_mode)) {
        g_autoptr(Progress) unheard = progress_new(NULL, NULL);
        g_autoptr(Stream) stream = source_open(&item->source, PROBE_RATE, unheard, NULL);
        seconds = stream && stream->expected_samples > 0
                      ? stream->expected_samples / PROBE_RATE
                      : (double)status.st_size / USUAL_BYTES_PER_SECOND;
    }
    work->items[index] = (Load){index, seconds};
    return task_check(task, error);
}

/* The longest item goes to the lightest shard, and so on. Returns which items `part` gets. */
static bool *deal(Load *items, size_t count, int part, int parts)
{
    bool *mine = g_new0(bool, count);
    g_autofree Load *shards = g_new0(Load, parts);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (int i = 0; i < parts; i++) {
        shards[i].index = (size_t)i + 1;
        g_sequence_append(queue, &shards[i]);
    }
    g_qsort_with_data(items, (int)count, sizeof *items, lightest_first, NULL);
    for (size_t i = count; i-- > 0;) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        Load *shard = g_sequence_get(first);
        mine[items[i].index] = shard->index == (size_t)part;
        shard->seconds += items[i].seconds;
        g_sequence_sort_changed(first, lightest_first, NULL);
    }
    return mine;
}

Corpus *call_shard(Call *call, Corpus *whole, GError **error)
{
    if (!whole || !call_has(call, "shard"))
        return whole;
    g_autoptr(Corpus) corpus = whole;
    const size_t count = corpus->items->len;
    g_autofree Load *items = g_new(Load, count);
    Task probing = task_part(&call->task, 0.01);
    int part, parts;
    if (!parse_shard(call, &part, &parts, error) ||
        !task_for(&probing, count, probe, &(Probe){corpus, items}, error))
        return NULL;
    g_autofree bool *mine = deal(items, count, part, parts);
    unsigned kept = 0;
    for (size_t i = 0; i < count; i++)
        if (mine[i])
            g_array_index(corpus->items, Item, kept++) = *corpus_item(corpus, i);
    g_array_set_size(corpus->items, kept);
    call_note(call, "shard %d of %d has %u of the %zu recordings", part, parts, kept, count);
    return g_steal_pointer(&corpus);
}

bool call_shard_done(Call *call, GError **error)
{
    static const char *const own[] = {"shard", "output", "format", "labels", "cut", "only"};
    int part, parts;
    if (!call_has(call, "shard"))
        return true;
    g_autoptr(Invocation) shared = invocation_parse_line(call_line(call), call->invocation, error);
    if (!shared || !parse_shard(call, &part, &parts, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_hash_table_remove(shared->values, own[i]);
    return shard_record(call->writer, call_keep(call, invocation_line(shared)), part, parts, error);
}
