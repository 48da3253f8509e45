#include "src/experiment/training.h"

#include "src/experiment/learning.h"

enum { TRAINING_VERSION = 3 };

typedef struct {
    const Hearing *hearing;
    const GArray *takes;
    const size_t *quotas;
    Random random;
    GPtrArray *picked; /* Rows, for each take */
} Draw;

static bool pick_rows(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    const Draw *draw = data;
    const Take *take = take_at(draw->takes, index);
    if (draw->quotas[index] == 0)
        return true;
    g_autoptr(Features) all =
        hearing_clip(draw->hearing, &take->clip, take->label, renderer, task, error);
    if (!all)
        return false;
    g_autoptr(Features) audible = features_audible(all);
    const size_t count = audible->rows->count, wanted = MIN(count, draw->quotas[index]);
    Random random = random_for(&draw->random, clip_key(&take->clip));
    Rows *picked = draw->picked->pdata[index] = rows_new_like(audible->rows);
    for (size_t row = 0; row < count && picked->count < wanted; row++)
        if (random_below(&random, count - row) < wanted - picked->count)
            rows_append(picked, audible->rows, row, 1);
    return true;
}

static void repeat_value(GArray *values, int value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_array_append_val(values, value);
}

bool sample_draw(Sample *sample, const Hearing *hearing, const FeatureSpec *spec,
                 const GArray *takes, int classes, double budget, uint64_t seed, bool *complete,
                 Task *task, GError **error)
{
    *sample =
        (Sample){NULL, g_array_new(false, false, sizeof(int)),
                 g_array_new(false, false, sizeof(int)), g_array_new(false, false, sizeof(int))};
    const double *settings = spec->settings.of;
    const double hop = feature_spec_hop(spec);
    g_autofree size_t *quotas = takes_quotas(takes, classes, settings[SETTING_RATE] / hop, budget,
                                             random_new(seed, "training quotas"));
    g_autoptr(GPtrArray) picked = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    g_ptr_array_set_size(picked, (int)takes->len);
    Draw draw = {hearing, takes, quotas, random_new(seed, "training rows"), picked};
    if (!takes_for(takes, pick_rows, &draw, complete, task, error))
        return false;
    for (size_t i = 0; i < takes->len; i++) {
        g_autoptr(Rows) rows = g_steal_pointer(&picked->pdata[i]);
        if (!rows || rows->count == 0)
            continue;
        if (!sample->rows)
            sample->rows = rows_new_like(rows);
        if (rows->columns != sample->rows->columns || rows->width != sample->rows->width)
            return fail(error, "%s: its stored features are of another size than the others'",
                        take_at(takes, i)->item->name);
        rows_append(sample->rows, rows, 0, rows->count);
        repeat_value(sample->labels, take_at(takes, i)->label, rows->count);
        repeat_value(sample->groups, take_at(takes, i)->item->group, rows->count);
        repeat_value(sample->clips, (int)i, rows->count);
    }
    return sample->rows || fail(error, "none of the clips has any sound");
}

Examples sample_examples(const Sample *sample, int classes)
{
    return (Examples){sample->rows, (const int *)(void *)sample->labels->data,
                      (const int *)(void *)sample->groups->data,
                      (const int *)(void *)sample->clips->data, classes};
}

void sample_clear(Sample *sample)
{
    rows_free(sample->rows);
    g_clear_pointer(&sample->labels, g_array_unref);
    g_clear_pointer(&sample->groups, g_array_unref);
    g_clear_pointer(&sample->clips, g_array_unref);
}

bool method_check(const Method *method, const Design *design, GError **error)
{
    const FeatureSpec *spec = &method->spec;
    const FeatureSet traits = feature_spec_traits(spec);
    const size_t classes = design->classes->len;
    if (classes < 2)
        return fail_usage(error, "%s has only the class '%s'; a classifier needs two or more",
                          design->split->corpus->name, (const char *)design->classes->pdata[0]);
    if (classes > CLASSES_MAX)
        return fail_usage(error, "%s has %zu classes; a classifier takes %d at most",
                          design->split->corpus->name, classes, CLASSES_MAX);
    if (method->own_dictionary && !traits.fitted)
        return fail_usage(error,
                          "--own-dictionary needs features that use a dictionary, such as "
                          "codes, and %s does not",
                          spec->name);
    if (!traits.fitted || !traits.short_frames)
        return true;
    const double columns = spec->settings.of[SETTING_ATOMS] * spec->settings.of[SETTING_PARTS] *
                           (method->own_dictionary ? 1 : (double)classes);
    return classifier_kind_accepts(method->kind, (int)fmin(columns, INT32_MAX), error);
}

Hash training_key(const Method *method, const Design *design, const GArray *takes)
{
    Hash key = hash_number(feature_spec_hash(&method->spec), TRAINING_VERSION);
    key = hash_text(hash_number(key, LEARNING_VERSION), classifier_kind_name(method->kind));
    key = settings_hash(hash_number(key, method->own_dictionary), &method->spec.settings,
                        SETTINGS_TRAINING);
    key = hash_bytes(key, &design->conditions.seed, sizeof design->conditions.seed);
    for (size_t c = 0; c < design->classes->len; c++)
        key = hash_text(key, design->classes->pdata[c]);
    return takes_hash(key, takes);
}

static bool check_classes(const Sample *sample, const GPtrArray *classes, GError **error)
{
    g_autofree bool *seen = g_new0(bool, classes->len);
    for (size_t row = 0; row < sample->labels->len; row++)
        seen[g_array_index(sample->labels, int, row)] = true;
    for (size_t c = 0; c < classes->len; c++)
        if (!seen[c])
            return fail(error, "the class '%s' has no sound to train on",
                        (const char *)classes->pdata[c]);
    return true;
}

static void note_heard(Model *model, const GArray *takes)
{
    g_autoptr(GArray) contents = g_array_new(false, false, sizeof(Hash));
    for (size_t i = 0; i < takes->len; i++) {
        const Clip *clip = &take_at(takes, i)->clip;
        g_array_append_val(contents, clip->source.content);
        if (clip->noise == NOISE_RECORDED)
            g_array_append_val(contents, clip->noise_source.content);
    }
    model_add_heard(model, (const Hash *)(void *)contents->data, contents->len);
}

static Dictionary *fit_dictionary(const Method *method, const Design *design, size_t fold,
                                  Store *store, bool *complete, Task *task, GError **error)
{
    g_autoptr(GArray) takes = design_clean_takes(design, fold, SIDE_TRAINING);
    const Learning learning = {takes,
                               design->classes,
                               &method->spec.settings,
                               .levelled = true,
                               .seed = design->conditions.seed,
                               .store = store};
    Task part = task_part(task, 0.4);
    Dictionary *dictionary = learning_run(&learning, complete, &part, error);
    task_finish(&part);
    return dictionary;
}

static Model *fit(const Method *method, const Design *design, size_t fold, const GArray *takes,
                  Store *store, bool *complete, Task *task, GError **error)
{
    const FeatureSpec *spec = &method->spec;
    const double *settings = spec->settings.of;
    const uint64_t seed = design->conditions.seed;
    const int classes = (int)design->classes->len;
    g_autoptr(Dictionary) dictionary = NULL;
    if (feature_spec_traits(spec).fitted &&
        !(dictionary = fit_dictionary(method, design, fold, store, complete, task, error)))
        return NULL;
    g_autoptr(Hearing) hearing = hearing_new(spec, dictionary, method->own_dictionary, store);
    g_auto(Sample) sample = {0};
    Task reading = task_part(task, 0.35);
    if (!sample_draw(&sample, hearing, spec, takes, classes, settings[SETTING_MAX_ROWS], seed,
                     complete, &reading, error) ||
        !check_classes(&sample, design->classes, error) ||
        !classifier_kind_accepts(method->kind, sample.rows->columns, error))
        return NULL;
    const Examples examples = sample_examples(&sample, classes);
    const Hyper hyper = {settings[SETTING_COST], settings[SETTING_GAMMA],
                         settings[SETTING_SHRINKAGE], settings[SETTING_LANDMARKS]};
    Classifier *classifier = classifier_train(method->kind, &examples, hyper,
                                              random_new(seed, "classifier"), task, error);
    if (!classifier)
        return NULL;
    Model *model = model_new(spec, classifier_kind_name(method->kind), design->classes, classifier,
                             g_steal_pointer(&dictionary), method->own_dictionary);
    model->training_rows = sample.rows->count;
    note_heard(model, takes);
    return model;
}

Model *training_fit(const Method *method, const Design *design, size_t fold, Store *store,
                    bool *complete, Task *task, GError **error)
{
    g_autoptr(GArray) takes = design_training_takes(design, fold);
    const Hash key = training_key(method, design, takes);
    g_autoptr(GVariant) packed = store_get(store, key);
    g_autoptr(Model) model = model_unpack(packed, "the cache", NULL);
    if (model) {
        g_strlcpy(model->spec.name, method->spec.name, sizeof model->spec.name);
        return g_steal_pointer(&model);
    }
    bool whole = true;
    model = fit(method, design, fold, takes, store, &whole, task, error);
    *complete &= whole;
    if (!model || (whole && !store_put(store, key, model_pack(model), error)))
        return NULL;
    return g_steal_pointer(&model);
}

/* A timeline hears each frame both ways, so a correction must hold both ways. */
static void add_without_context(Sample *sample)
{
    g_autoptr(Rows) alone = rows_without_context(sample->rows);
    rows_append(sample->rows, alone, 0, alone->count);
    GArray *const numbers[] = {sample->labels, sample->groups, sample->clips};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autoptr(GArray) copy = g_array_copy(numbers[i]);
        g_array_append_vals(numbers[i], copy->data, copy->len);
    }
}

Model *training_adapt(const Model *base, const GArray *takes, uint64_t seed, Store *store,
                      Task *task, GError **error)
{
    const FeatureSpec *spec = &base->spec;
    const int classes = (int)base->classes->len;
    g_autoptr(Hearing) hearing = hearing_new(spec, base->dictionary, false, store);
    g_auto(Sample) sample = {0};
    Task reading = task_part(task, 0.6);
    if (!sample_draw(&sample, hearing, spec, takes, classes, spec->settings.of[SETTING_MAX_ROWS],
                     seed, NULL, &reading, error))
        return NULL;
    if (settings_int(&spec->settings, SETTING_CONTEXT) > 0)
        add_without_context(&sample);
    const Examples examples = sample_examples(&sample, classes);
    Classifier *classifier =
        classifier_adapt(base->classifier, &examples, random_new(seed, "adapt"), task, error);
    if (!classifier)
        return NULL;
    g_autoptr(GVariant) packed =
        base->dictionary ? g_variant_ref_sink(dictionary_pack(base->dictionary)) : NULL;
    Model *model =
        model_new(spec, base->kind, base->classes, classifier, dictionary_unpack(packed), false);
    model->training_rows = base->training_rows + sample.rows->count;
    model_add_heard(model, (const Hash *)(void *)base->heard->data, base->heard->len);
    note_heard(model, takes);
    return model;
}
