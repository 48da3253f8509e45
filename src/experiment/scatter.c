#include "src/experiment/scatter.h"

#include "src/experiment/training.h"

enum { MOST_POINTS = 4000 };

Model *result_model(const Result *result, size_t row, int fold, Store *store, GError **error)
{
    g_assert(fold >= 0 && fold < result->folds);
    g_autoptr(GVariant) packed = store_get(store, result_row(result, row)->models[fold]);
    g_autoptr(Model) model = model_unpack(packed, "the cache", NULL);
    if (model && model->classes->len == result->classes->len)
        return g_steal_pointer(&model);
    fail(error, "this result's models are no longer in the cache; rerun it to look inside");
    return NULL;
}

/* Rebuilds takes from decisions, each clip once. `items` must have room for them all. */
static GArray *takes_of_decisions(const GArray *decisions, const Model *model, Item *items)
{
    const FeatureSet traits = feature_spec_traits(&model->spec);
    const double *settings = model->spec.settings.of;
    const double hop = feature_spec_hop(&model->spec);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    GArray *takes = takes_new();
    for (size_t i = 0; i < decisions->len; i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);
        const Hash key = clip_key(&decision->clip);
        if ((traits.fitted && decision->fold != 0) ||
            !g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
            continue;
        items[i] = (Item){.name = decision->name,
                          .seconds = decision->frames * hop / settings[SETTING_RATE],
                          .group = (int)takes->len};
        const Take take = {decision->clip, &items[i], decision->truth};
        g_array_append_val(takes, take);
    }
    return takes;
}

Rows *result_scatter(const Result *result, size_t row, Store *store, Task *task, GError **error)
{
    g_autoptr(Model) model = result_model(result, row, 0, store, error);
    if (!model)
        return NULL;
    const GArray *decisions = result_row(result, row)->decisions;
    g_autofree Item *items = g_new(Item, decisions->len);
    g_autoptr(GArray) takes = takes_of_decisions(decisions, model, items);
    g_autoptr(Hearing) hearing =
        hearing_new(&model->spec, model->dictionary, model->own_dictionary, store);
    const int classes = (int)result->classes->len;
    g_auto(Sample) sample = {0};
    Task reading = task_part(task, 0.7);
    if (!sample_draw(&sample, hearing, &model->spec, takes, classes, MOST_POINTS, 0, NULL, &reading,
                     error))
        return NULL;
    const Examples examples = sample_examples(&sample, classes);
    g_autoptr(Rows) axes = discriminant_axes(&examples, task, error);
    if (!axes)
        return NULL;
    g_autoptr(Rows) labels = rows_new(1);
    rows_grow(labels, axes->count);
    for (size_t i = 0; i < labels->count; i++)
        labels->values[i] = (float)examples.labels[i];
    return rows_join((const Rows *const[]){axes, labels}, 2);
}
