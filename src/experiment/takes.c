#include "src/experiment/takes.h"

#include <math.h>
#include <stdatomic.h>

GArray *takes_of_corpus(const Corpus *corpus)
{
    GArray *takes = takes_new();
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        const Take take = {{.source = item->source}, item, item->label};
        g_array_append_val(takes, take);
    }
    return takes;
}

GArray *take_cut(const Take *take, const double seconds[2], Random random)
{
    GArray *pieces = takes_new();
    const double whole = take->item->seconds;
    for (double at = 0; whole - at >= seconds[0];) {
        Take piece = *take;
        piece.clip.source.start_s += at;
        at = fmin(at + random_in(&random, seconds[0], seconds[1]), whole);
        piece.clip.source.end_s = take->clip.source.start_s + at;
        g_array_append_val(pieces, piece);
    }
    if (pieces->len == 0)
        g_array_append_val(pieces, *take);
    return pieces;
}

Hash takes_hash(Hash hash, const GArray *takes)
{
    for (size_t i = 0; i < takes->len; i++) {
        const Take *take = take_at(takes, i);
        const int32_t numbers[] = {take->label, take->item->group};
        hash = hash_bytes(hash_join(hash, clip_key(&take->clip)), numbers, sizeof numbers);
    }
    return hash;
}

typedef struct {
    GArray *starts; /* size_t: each item's first take, and the end */
    Shelf *renderers;
    TakeFn *visit;
    void *data;
    atomic_bool failed;
} Visit;

static bool visit_item(Task *task, size_t item, void *data, GError **error)
{
    Visit *visit = data;
    const size_t first = g_array_index(visit->starts, size_t, item);
    const size_t end = g_array_index(visit->starts, size_t, item + 1);
    Renderer *renderer = shelf_take(visit->renderers);
    if (!renderer)
        renderer = renderer_new();
    GError *fault = NULL;
    for (size_t index = first; index < end && !fault; index++) {
        Task part = task_part(task, 1 / (double)(end - first));
        if (task_check(task, &fault) && visit->visit(&part, index, renderer, visit->data, &fault))
            task_finish(&part);
        if (error_is(fault, ERROR_INPUT)) {
            progress_notice(task->progress, NOTICE_FAILURE, "%s", fault->message);
            visit->failed = true;
            g_clear_error(&fault);
        }
    }
    shelf_put(visit->renderers, renderer);
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

bool takes_for(const GArray *takes, TakeFn *visit, void *data, bool *complete, Task *task,
               GError **error)
{
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i <= takes->len; i++)
        if (i == 0 || i == takes->len || take_at(takes, i)->item != take_at(takes, i - 1)->item)
            g_array_append_val(starts, i);
    g_autoptr(Shelf) renderers = shelf_new((GDestroyNotify)renderer_free);
    Visit state = {starts, renderers, visit, data, false};
    const bool done = task_for(task, starts->len - 1, visit_item, &state, error);
    if (state.failed && complete)
        *complete = false;
    return done;
}

/* Lowers the largest of `amounts` to one level, so that they add up to `budget` at most. */
static void level_down(double *amounts, size_t count, double budget)
{
    double level = 0, previous = -1;
    while (level > previous) {
        double below = 0, above = 0;
        for (size_t i = 0; i < count; i++) {
            below += amounts[i] <= level ? amounts[i] : 0;
            above += amounts[i] > level;
        }
        if (above == 0)
            return;
        previous = level;
        level = (budget - below) / above;
    }
    for (size_t i = 0; i < count; i++)
        amounts[i] = fmin(amounts[i], level);
}

static double take_rows(const Take *take, double rows_per_second)
{
    return fmax(1, floor(take_seconds(take) * rows_per_second));
}

/* Shares one class's `budget` out over its takes, which `members` numbers. */
static void share_class(const GArray *takes, const GArray *members, double rows_per_second,
                        double budget, Random *random, size_t *quotas)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* a group → its place */
    g_autofree size_t *groups = g_new(size_t, members->len);
    g_autofree double *had = g_new0(double, members->len);
    for (size_t i = 0; i < members->len; i++) {
        const Take *take = take_at(takes, g_array_index(members, size_t, i));
        void *group = GINT_TO_POINTER(take->item->group);
        if (!g_hash_table_contains(places, group))
            g_hash_table_insert(places, group, GSIZE_TO_POINTER(g_hash_table_size(places)));
        groups[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(places, group));
        had[groups[i]] += take_rows(take, rows_per_second);
    }
    g_autofree double *given = g_memdup2(had, members->len * sizeof *had);
    level_down(given, g_hash_table_size(places), budget);
    double owed = random_uniform(random); /* carried over, so that fractions add up */
    for (size_t i = 0; i < members->len; i++) {
        const size_t index = g_array_index(members, size_t, i);
        const double share = given[groups[i]] / had[groups[i]];
        owed += share * take_rows(take_at(takes, index), rows_per_second);
        quotas[index] = share >= 1 ? SIZE_MAX : (size_t)owed;
        owed -= floor(owed);
    }
}

size_t *takes_quotas(const GArray *takes, int classes, double rows_per_second, double budget,
                     Random random)
{
    g_autofree double *class_rows = g_new0(double, classes);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int label = 0; label < classes; label++)
        g_ptr_array_add(members, g_array_new(false, false, sizeof(size_t)));
    for (size_t i = 0; i < takes->len; i++) {
        class_rows[take_at(takes, i)->label] += take_rows(take_at(takes, i), rows_per_second);
        g_array_append_val(members->pdata[take_at(takes, i)->label], i);
    }
    level_down(class_rows, (size_t)classes, budget);
    size_t *quotas = g_new0(size_t, takes->len);
    for (int label = 0; label < classes; label++)
        share_class(takes, members->pdata[label], rows_per_second, class_rows[label], &random,
                    quotas);
    return quotas;
}
