#include "src/experiment/evaluation.h"

#include "src/experiment/trial.h"

typedef struct {
    const Design *design;
    const GArray *variants, *levels;
    Store *store;
    Result *result;
    FeatureSpec sar; /* for the centroids; no parts if no variant runs the pursuit */
} Evaluation;

static const Variant *variant_at(const Evaluation *evaluation, size_t index)
{
    return &g_array_index(evaluation->variants, Variant, index);
}

static void add_unseen(GArray *all, GArray *some, GHashTable *seen)
{
    g_autoptr(GArray) takes = some;
    for (size_t i = 0; i < takes->len; i++) {
        const Hash key = clip_key(&take_at(takes, i)->clip);
        if (g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
            g_array_append_vals(all, take_at(takes, i), 1);
    }
}

static int by_item(const void *a, const void *b)
{
    const Item *x = ((const Take *)a)->item, *y = ((const Take *)b)->item;
    return (x > y) - (x < y);
}

typedef struct {
    Extractor *extractor;
    const GArray *takes;
    double *sums; /* [take][SAR_SCALES], for the centroids */
} Pass;

static bool prepare_take(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    const Pass *pass = data;
    return extractor_prepare(pass->extractor, &take_at(pass->takes, index)->clip, renderer, task,
                             error);
}

/* Extracts, once, what the trials would otherwise race each other to extract, and along with it
 * what later variants can have from the same analysis. */
static bool prepare_features(const Evaluation *evaluation, size_t variant, const GPtrArray *trials,
                             Task *task, GError **error)
{
    g_autoptr(GArray) takes = takes_new();
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    for (size_t fold = 0; fold < trials->len; fold++) {
        if (trial_is_done(trials->pdata[fold]))
            continue;
        add_unseen(takes, design_training_takes(evaluation->design, fold), seen);
        add_unseen(takes,
                   design_noisy_takes(evaluation->design, fold, SIDE_TEST, evaluation->levels),
                   seen);
    }
    g_array_sort(takes, by_item);
    g_autoptr(Extractor) extractor =
        extractor_new(&variant_at(evaluation, variant)->method.spec, NULL, evaluation->store);
    for (size_t later = variant + 1; later < evaluation->variants->len; later++)
        extractor_add_companion(extractor, &variant_at(evaluation, later)->method.spec);
    extractor_add_companion(extractor, &evaluation->sar);
    Pass pass = {.extractor = extractor, .takes = takes};
    return takes_for(takes, prepare_take, &pass, NULL, task, error);
}

static bool run_trial(Task *task, size_t fold, void *trials, GError **error)
{
    return trial_run(((GPtrArray *)trials)->pdata[fold], task, error);
}

static bool run_variant(Evaluation *evaluation, size_t index, Task *task, GError **error)
{
    const Variant *variant = variant_at(evaluation, index);
    const Method *method = &variant->method;
    const char *kind = classifier_kind_name(method->kind);
    Result *result = evaluation->result;
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    for (size_t fold = 0; fold < (size_t)result->folds; fold++) {
        if (!task_check(task, error))
            return false;
        g_ptr_array_add(trials, trial_new(method, evaluation->design, fold, evaluation->levels,
                                          evaluation->store));
    }
    if (evaluation->store && !feature_spec_traits(&method->spec).fitted) {
        progress_set_stage(task->progress, "%s: features", method->spec.name);
        Task part = task_part(task, index == 0 ? 0.7 : 0.1);
        if (!prepare_features(evaluation, index, trials, &part, error))
            return false;
    }
    progress_set_stage(task->progress, "%s, %s: training and testing", method->spec.name, kind);
    if (!task_for(task, trials->len, run_trial, trials, error))
        return false;

    const size_t first_row = result->rows->len;
    for (size_t level = 0; level < evaluation->levels->len; level++) {
        ResultRow *row = result_add_row(result);
        row->features = result_keep(result, method->spec.name);
        row->classifier = result_keep(result, kind);
        row->snr = result_keep(result, g_array_index(evaluation->levels, Level, level).typed);
        for (Setting s = 0; s < SETTING_COUNT; s++)
            row->settings[s] = result_keep(result, variant->typed[s]);
    }
    for (size_t fold = 0; fold < trials->len; fold++)
        trial_report(trials->pdata[fold], result, first_row);
    return true;
}

static bool sum_sar(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    const Pass *pass = data;
    g_autoptr(Features) all =
        extractor_clip(pass->extractor, &take_at(pass->takes, index)->clip, renderer, task, error);
    if (!all)
        return false;
    g_autoptr(Features) audible = features_audible(all);
    double *sums = pass->sums + index * SAR_SCALES;
    for (size_t row = 0; row < audible->rows->count; row++) {
        sums[SAR_SCALES - 1]++;
        for (int scale = 0; scale < SAR_SCALES - 1; scale++) {
            sums[scale] += rows_values(audible->rows, row)[scale];
            sums[SAR_SCALES - 1] -= rows_values(audible->rows, row)[scale];
        }
    }
    return true;
}

static bool compute_centroids(const Evaluation *evaluation, const GArray *takes, bool *complete,
                              Task *task, GError **error)
{
    g_autoptr(Extractor) extractor = extractor_new(&evaluation->sar, NULL, evaluation->store);
    g_autofree double *sums = g_new0(double, takes->len *SAR_SCALES);
    Pass pass = {extractor, takes, sums};
    if (!takes_for(takes, sum_sar, &pass, complete, task, error))
        return false;
    double *sar = evaluation->result->sar;
    g_autofree double *frames = g_new0(double, evaluation->result->classes->len);
    for (size_t i = 0; i < takes->len * SAR_SCALES; i++) {
        const size_t label = (size_t)take_at(takes, i / SAR_SCALES)->label;
        sar[label * SAR_SCALES + i % SAR_SCALES] += sums[i];
        frames[label] += sums[i];
    }
    for (size_t i = 0; i < evaluation->result->classes->len * SAR_SCALES; i++)
        sar[i] = fmax(0, sar[i]) / fmax(1, frames[i / SAR_SCALES]);
    return true;
}

static bool add_centroids(const Evaluation *evaluation, Task *task, GError **error)
{
    Result *result = evaluation->result;
    const size_t size = result->classes->len * SAR_SCALES * sizeof *result->sar;
    result->sar_srr_db = evaluation->sar.settings.of[SETTING_SRR];
    g_autoptr(GArray) takes = design_clean_takes(evaluation->design, 0, SIDE_TRAINING);
    g_autoptr(GArray) tested = design_clean_takes(evaluation->design, 0, SIDE_TEST);
    g_array_append_vals(takes, tested->data, tested->len);
    const Hash key = takes_hash(hash_text(feature_spec_hash(&evaluation->sar), "centroids"), takes);
    g_autoptr(GVariant) stored = store_get(evaluation->store, key);
    if (stored && g_variant_is_of_type(stored, G_VARIANT_TYPE("ad")) &&
        g_variant_get_size(stored) == size) {
        result->sar = g_memdup2(g_variant_get_data(stored), size);
        return true;
    }
    result->sar = g_malloc0(size);
    bool complete = true;
    return compute_centroids(evaluation, takes, &complete, task, error) &&
           (!complete || store_put(evaluation->store, key,
                                   g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, result->sar,
                                                             size / sizeof(double), sizeof(double)),
                                   error));
}

/* Imported rows exist for the plain clips alone. */
static bool check_imported(const Evaluation *evaluation, const FeatureSpec *spec, GError **error)
{
    const Conditions *conditions = &evaluation->design->conditions;
    const bool altered = conditions->mix || conditions->augment || conditions->excerpt_s[0] > 0 ||
                         levels_have_noise(evaluation->levels) ||
                         levels_have_noise(conditions->training_levels);
    return !altered || !feature_spec_is_imported(spec) ||
           fail_usage(
               error,
               "--features %s: imported features cannot be computed for excerpts, or for clips "
               "with noise, mixing or augmentation",
               spec->name);
}

static bool check_variants(Evaluation *evaluation, GError **error)
{
    for (size_t v = 0; v < evaluation->variants->len; v++) {
        const Method *method = &variant_at(evaluation, v)->method;
        if (!method_check(method, evaluation->design, error) ||
            !check_imported(evaluation, &method->spec, error))
            return false;
        evaluation->result->uses_test_labels |= method->own_dictionary;
        if (evaluation->sar.count == 0 && feature_spec_traits(&method->spec).uses_book) {
            Settings settings = method->spec.settings;
            settings.of[SETTING_CONTEXT] = 0;
            feature_spec_parse("sar", &settings, NULL, &evaluation->sar, NULL);
        }
    }
    return true;
}

Result *evaluate(const Design *design, const GArray *variants, const GArray *levels, Store *store,
                 Task *task, GError **error)
{
    const Split *split = design->split;
    g_autoptr(Result) result = result_new(design->classes, (int)split->folds->len);
    g_autofree char *protocol = design_describe(design);
    result->dataset = result_keep(result, split->corpus->name);
    result->protocol = result_keep(result, protocol);
    result->data = corpus_hash(split->corpus);
    result->repeated = split->repeated;
    Evaluation evaluation = {
        .design = design, .variants = variants, .levels = levels, .store = store, .result = result};
    if (!design_check_noise(design, SIDE_TEST, levels, error) ||
        !check_variants(&evaluation, error))
        return NULL;
    /* The first variant does most of the extraction, so it counts double. */
    for (size_t v = 0; v < variants->len; v++) {
        Task part = task_part(task, (v == 0 ? 2 : 1) * 0.98 / (variants->len + 1));
        if (!run_variant(&evaluation, v, &part, error))
            return NULL;
    }
    if (evaluation.sar.count && !add_centroids(&evaluation, task, error))
        return NULL;
    return g_steal_pointer(&result);
}
