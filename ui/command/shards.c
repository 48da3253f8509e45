#include "ui/command/shards.h"

#include "db/shards.h"
#include "src/audio/duration.h"

enum { MOST_SHARDS = 100000, LEAST_LOTS_PER_SHARD = 3 };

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

/* A lot and its duration, or a shard and its load. */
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
    double *seconds;
} Guessing;

/* A file that does not open is reported by the shard that gets it. */
static bool guess_seconds(Task *task, size_t index, void *data, GError **error)
{
    const Guessing *work = data;
    const Item *item = corpus_item(work->corpus, index);
    const Source *source = &item->source;
    work->seconds[index] =
        item->seconds > 0
            ? item->seconds
            : source_seconds(source, source->end_s > 0 ? source->end_s
                                                       : source_guess_whole_seconds(source));
    return task_check(task, error);
}

/* A shard decodes the whole of each recording that it touches, so a recording's spans form one lot,
 * or several if they are too long to balance. Returns the Loads, and each item's in `lot_of`. */
static GArray *gather_lots(const Corpus *corpus, const double *seconds, int parts, size_t *lot_of)
{
    double most_s = 0;
    for (size_t i = 0; i < corpus->items->len; i++)
        most_s += seconds[i] / (LEAST_LOTS_PER_SHARD * parts);
    GArray *lots = g_array_new(false, false, sizeof(Load));
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal); /* by path, from 1 */
    for (size_t i = 0; i < corpus->items->len; i++) {
        const char *path = corpus_item(corpus, i)->source.path;
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(latest, path));
        if (!number || g_array_index(lots, Load, number - 1).seconds + seconds[i] > most_s) {
            const Load lot = {lots->len, 0};
            number = g_array_append_val(lots, lot)->len;
            g_hash_table_insert(latest, (char *)path, GSIZE_TO_POINTER(number));
        }
        lot_of[i] = number - 1;
        g_array_index(lots, Load, lot_of[i]).seconds += seconds[i];
    }
    return lots;
}

/* The longest lot goes to the lightest shard, and so on. Returns which lots `part` gets. */
static bool *deal(GArray *lots, int part, int parts)
{
    bool *mine = g_new0(bool, lots->len);
    g_autofree Load *shards = g_new0(Load, parts);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (int i = 0; i < parts; i++) {
        shards[i].index = (size_t)i + 1;
        g_sequence_append(queue, &shards[i]);
    }
    g_array_sort_with_data(lots, lightest_first, NULL);
    for (size_t i = lots->len; i-- > 0;) {
        const Load lot = g_array_index(lots, Load, i);
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        Load *shard = g_sequence_get(first);
        mine[lot.index] = shard->index == (size_t)part;
        shard->seconds += lot.seconds;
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
    g_autofree double *seconds = g_new(double, count);
    Task guessing = task_part(&call->task, 0.01);
    int part, parts;
    if (!parse_shard(call, &part, &parts, error) ||
        !task_for(&guessing, count, guess_seconds, &(Guessing){corpus, seconds}, error))
        return NULL;
    g_autofree size_t *lot_of = g_new0(size_t, count);
    g_autoptr(GArray) lots = gather_lots(corpus, seconds, parts, lot_of);
    g_autofree bool *mine = deal(lots, part, parts);
    unsigned kept = 0;
    for (size_t i = 0; i < count; i++)
        if (mine[lot_of[i]])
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
