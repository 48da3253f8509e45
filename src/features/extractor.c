#include "src/features/extractor.h"

#include <string.h>

/* Larger features are computed again when needed, and not stored. */
static const size_t MOST_STORED_VALUES = 50000000;

/* One set at its settings. The store keeps each part apart, so specs share them. */
typedef struct {
    FeaturePart source;
    Settings settings;
    Hash key;
} Part;

struct Extractor {
    FeatureSpec spec;
    FeatureSet traits;
    Hash dictionary;
    Store *store;
    Framer *framer;
    GArray *parts; /* the spec's own come first, and then the companions */
};

static const Part *part_at(const Extractor *extractor, size_t index)
{
    return &g_array_index(extractor->parts, Part, index);
}

static void add_part(Extractor *extractor, FeaturePart source, const Settings *settings)
{
    FeatureSpec alone = {.parts = {source}, .count = 1, .settings = *settings};
    alone.settings.of[SETTING_CONTEXT] = 0;
    Part part = {source, *settings, feature_spec_hash(&alone)};
    if (source.set && source.set->fitted)
        part.key = hash_join(part.key, extractor->dictionary);
    for (size_t i = 0; i < extractor->parts->len; i++)
        if (hash_equal(part_at(extractor, i)->key, part.key))
            return;
    g_array_append_val(extractor->parts, part);
}

Extractor *extractor_new(const FeatureSpec *spec, const Dictionary *dictionary, Store *store)
{
    Extractor *extractor = g_new(Extractor, 1);
    *extractor = (Extractor){.spec = *spec,
                             .traits = feature_spec_traits(spec),
                             .store = store,
                             .framer = framer_new(&spec->settings, dictionary),
                             .parts = g_array_new(false, false, sizeof(Part))};
    if (extractor->traits.fitted)
        extractor->dictionary = dictionary_hash(dictionary);
    for (int i = 0; i < spec->count; i++)
        add_part(extractor, spec->parts[i], &spec->settings);
    return extractor;
}

void extractor_free(Extractor *extractor)
{
    if (!extractor)
        return;
    framer_free(extractor->framer);
    g_array_unref(extractor->parts);
    g_free(extractor);
}

void extractor_add_companion(Extractor *extractor, const FeatureSpec *other)
{
    const Settings *own = &extractor->spec.settings;
    if (!extractor->store || extractor->traits.short_frames ||
        own->of[SETTING_RATE] != other->settings.of[SETTING_RATE] ||
        own->of[SETTING_SPAN] != other->settings.of[SETTING_SPAN])
        return;
    for (int i = 0; i < other->count; i++) {
        const FeatureSet *set = other->parts[i].set;
        if (set && !set->short_frames && !set->fitted)
            add_part(extractor, other->parts[i], &other->settings);
    }
}

static Rows *join_rows(Features *const *parts, int count)
{
    const Rows *rows[MOST_JOINED];
    for (int i = 0; i < count; i++)
        rows[i] = parts[i]->rows;
    return rows_join(rows, (size_t)count);
}

static Features *join(Features *const *parts, int count, const GArray *places)
{
    Features *joined = features_new(join_rows(parts, count));
    g_array_append_vals(joined->places, places->data, places->len);
    return joined;
}

static Features *new_part_features(const Extractor *extractor, size_t part)
{
    return features_new(framer_new_rows(extractor->framer, part_at(extractor, part)->source.set));
}

static Rows *new_joined_rows(const Extractor *extractor)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)features_free);
    for (int i = 0; i < extractor->spec.count; i++)
        g_ptr_array_add(parts, new_part_features(extractor, (size_t)i));
    return join_rows((Features **)parts->pdata, extractor->spec.count);
}

Rows *extractor_new_rows(const Extractor *extractor)
{
    g_autoptr(Features) empty = features_new(new_joined_rows(extractor));
    if (!extractor->traits.context)
        return rows_new_like(empty->rows);
    g_autoptr(Features) wide = features_in_context(empty, extractor->traits.context, 0, 0);
    return rows_new_like(wide->rows);
}

GStrv extractor_column_names(const Extractor *extractor)
{
    GPtrArray *names = g_ptr_array_new();
    for (int pass = 0; pass < (extractor->traits.context ? 2 : 1); pass++) {
        for (int i = 0; i < extractor->spec.count; i++) {
            g_autoptr(Features) shape = new_part_features(extractor, (size_t)i);
            for (int column = 1; column <= shape->rows->columns; column++)
                g_ptr_array_add(names,
                                g_strdup_printf("%s_%d%s", extractor->spec.parts[i].set->name,
                                                column, pass ? "_context" : ""));
        }
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

/* Rows wait in `held` until their right-hand neighbours have come. */
typedef struct {
    const Extractor *extractor;
    FeaturesFn *deliver;
    void *data;
    Features *held;
    size_t sent; /* the first rows of `held`, which remain as left-hand neighbours */
} Flow;

static bool release(Flow *flow, size_t withheld, GError **error)
{
    const int context = flow->extractor->traits.context;
    const size_t count = flow->held->rows->count;
    if (count <= flow->sent + withheld)
        return true;
    const size_t end = count - withheld, kept_from = end - MIN(end, (size_t)context);
    g_autoptr(Features) wide =
        features_in_context(flow->held, context, flow->sent, end - flow->sent);
    g_autoptr(Features) old = flow->held;
    flow->held = features_new(rows_new_like(old->rows));
    features_append(flow->held, old, kept_from, count - kept_from);
    flow->sent = end - kept_from;
    return flow->deliver(flow->data, wide, error);
}

static bool pass_on(void *data, Features *const *batch, GError **error)
{
    Flow *flow = data;
    const int context = flow->extractor->traits.context;
    g_autoptr(Features) joined = join(batch, flow->extractor->spec.count, batch[0]->places);
    if (!context)
        return flow->deliver(flow->data, joined, error);
    features_append(flow->held, joined, 0, joined->rows->count);
    return release(flow, (size_t)context, error);
}

bool extractor_stream(Extractor *extractor, Stream *stream, Framing framing, FeaturesFn *deliver,
                      void *data, Task *task, GError **error)
{
    const FeatureSpec *spec = &extractor->spec;
    g_assert(!feature_spec_is_imported(spec));
    Request requests[MOST_JOINED];
    for (int i = 0; i < spec->count; i++)
        requests[i] = (Request){spec->parts[i].set, &spec->settings};
    Flow flow = {extractor, deliver, data, features_new(new_joined_rows(extractor)), 0};
    const bool done = framer_run(extractor->framer, requests, (size_t)spec->count, stream, framing,
                                 pass_on, &flow, task, error) &&
                      release(&flow, 0, error);
    features_free(flow.held);
    return done;
}

static Hash stored_key(const Part *part, Hash clip)
{
    return part->source.set ? hash_join(part->key, clip)
                            : imported_key(part->source.imported, clip);
}

static bool gather(void *data, Features *const *batch, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *wholes = data;
    for (size_t i = 0; i < wholes->len; i++)
        features_append(wholes->pdata[i], batch[i], 0, batch[i]->rows->count);
    return true;
}

/* Analyses the clip for the spec's parts that are `missing`, and for the companions that the store
 * lacks. Those parts' rows go to the store, and to `own`. */
static bool analyse(Extractor *extractor, const Clip *clip, const bool *missing, Features **own,
                    Renderer *renderer, Task *task, GError **error)
{
    const Hash key = clip_key(clip);
    const size_t total = extractor->parts->len, own_count = (size_t)extractor->spec.count;
    g_autofree Request *requests = g_new(Request, total);
    g_autofree size_t *chosen = g_new0(size_t, total);
    g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func((GDestroyNotify)features_free);
    for (size_t i = 0; i < total; i++) {
        const Part *part = part_at(extractor, i);
        if (i < own_count ? !missing[i] : store_has(extractor->store, stored_key(part, key)))
            continue;
        if (!part->source.set)
            return fail_input(error, "%s: the imported features of %s have no rows for it",
                              clip->source.path, extractor->spec.name);
        requests[wholes->len] = (Request){part->source.set, &part->settings};
        chosen[wholes->len] = i;
        g_ptr_array_add(wholes, new_part_features(extractor, i));
    }
    const int rate = settings_int(&extractor->spec.settings, SETTING_RATE);
    g_autoptr(Stream) stream = clip_open(clip, rate, renderer, task->progress, error);
    if (!stream || !framer_run(extractor->framer, requests, wholes->len, stream, FRAMING_CLIP,
                               gather, wholes, task, error))
        return false;
    for (size_t i = 0; i < wholes->len; i++) {
        const Features *whole = wholes->pdata[i];
        if (extractor->store && whole->rows->count * whole->rows->width <= MOST_STORED_VALUES &&
            !store_put(extractor->store, stored_key(part_at(extractor, chosen[i]), key),
                       features_pack(whole), error))
            return false;
        if (own && chosen[i] < own_count)
            own[chosen[i]] = g_steal_pointer(&wholes->pdata[i]);
    }
    return true;
}

/* Drops the rows whose start `other` lacks. Both are in order of time. */
static void keep_common(Features **features, const Features *other)
{
    g_autoptr(Features) all = *features;
    *features = features_new(rows_new_like(all->rows));
    for (size_t row = 0, at = 0; row < all->rows->count; row++) {
        const int64_t start = features_place(all, row).start;
        while (at < other->rows->count && features_place(other, at).start < start)
            at++;
        if (at < other->rows->count && features_place(other, at).start == start) {
            features_append(*features, all, row, 1);
            at++;
        }
    }
}

/* Imported rows may cover only some of the frames. */
static bool align(const Extractor *extractor, const Clip *clip, Features **parts, GError **error)
{
    const bool had_rows = parts[0]->rows->count > 0;
    for (int i = 1; i < extractor->spec.count; i++)
        keep_common(&parts[0], parts[i]);
    for (int i = 1; i < extractor->spec.count; i++)
        keep_common(&parts[i], parts[0]);
    return parts[0]->rows->count > 0 || !had_rows ||
           fail(error, "%s: the sets of %s have no frame in common, so they cannot be joined",
                clip->source.path, extractor->spec.name);
}

static bool is_usable(const Extractor *extractor, size_t part, const Features *stored)
{
    if (!stored || !part_at(extractor, part)->source.set)
        return stored && !stored->rows->sparse;
    g_autoptr(Features) shape = new_part_features(extractor, part);
    return stored->rows->columns == shape->rows->columns &&
           stored->rows->width == shape->rows->width && stored->rows->sparse == shape->rows->sparse;
}

Features *extractor_clip(Extractor *extractor, const Clip *clip, Renderer *renderer, Task *task,
                         GError **error)
{
    const int count = extractor->spec.count, context = extractor->traits.context;
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)features_free);
    g_ptr_array_set_size(held, count);
    Features **parts = (Features **)held->pdata;
    const Hash key = clip_key(clip);
    bool missing[MOST_JOINED], any_missing = false;
    for (int i = 0; i < count; i++) {
        g_autoptr(GVariant) packed =
            store_get(extractor->store, stored_key(part_at(extractor, (size_t)i), key));
        parts[i] = features_unpack(packed);
        any_missing |= missing[i] = !is_usable(extractor, (size_t)i, parts[i]);
        if (missing[i])
            g_clear_pointer(&parts[i], features_free);
    }
    if (any_missing && !analyse(extractor, clip, missing, parts, renderer, task, error))
        return NULL;
    bool aligned = !feature_spec_is_imported(&extractor->spec);
    for (int i = 1; i < count; i++)
        aligned &= parts[i]->rows->count == parts[0]->rows->count;
    if (!aligned && !align(extractor, clip, parts, error))
        return NULL;
    g_autoptr(Features) joined =
        count == 1 ? g_steal_pointer(&parts[0]) : join(parts, count, parts[0]->places);
    return context ? features_in_context(joined, context, 0, joined->rows->count)
                   : g_steal_pointer(&joined);
}

bool extractor_prepare(Extractor *extractor, const Clip *clip, Renderer *renderer, Task *task,
                       GError **error)
{
    const Hash key = clip_key(clip);
    bool missing[MOST_JOINED], any_missing = false;
    for (size_t i = 0; i < (size_t)extractor->spec.count; i++)
        any_missing |= missing[i] =
            !store_has(extractor->store, stored_key(part_at(extractor, i), key));
    return !any_missing || analyse(extractor, clip, missing, NULL, renderer, task, error);
}
