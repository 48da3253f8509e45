#include "src/experiment/trial.h"

#include "src/base/pack.h"
#include "src/experiment/votes.h"

enum { TRIAL_VERSION = 2 };

/* The numbers kept for each test take; the votes for each class follow. */
enum { TALLY_SAID, TALLY_QUIET, TALLY_VOTES };

struct Trial {
    const Method *method;
    const Design *design;
    size_t fold;
    const GArray *levels;
    Store *store;
    Hash model_key, key;
    size_t count, stride; /* of the takes, and of their tallies */
    int32_t *tallies;     /* NULL until it is done */
    float *confidences;
    int64_t training_rows;
};

static GArray *test_takes(const Trial *trial)
{
    return design_noisy_takes(trial->design, trial->fold, SIDE_TEST, trial->levels);
}

static void restore(Trial *trial)
{
    g_autoptr(GVariant) packed = store_get(trial->store, trial->key);
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE("(aiaux)")))
        return;
    g_autoptr(GVariant) packed_tallies = NULL, packed_confidences = NULL;
    g_variant_get(packed, "(@ai@aux)", &packed_tallies, &packed_confidences, &trial->training_rows);
    size_t size, count;
    const int32_t *tallies = unpack_ints(packed_tallies, &size);
    const float *confidences = unpack_floats(packed_confidences, &count);
    if (count != trial->count || size != count * trial->stride)
        return;
    for (size_t i = 0; i < count; i++)
        if (tallies[i * trial->stride + TALLY_SAID] >= (int)trial->design->classes->len)
            return;
    trial->tallies = g_memdup2(tallies, size * sizeof *tallies);
    trial->confidences = g_memdup2(confidences, count * sizeof *confidences);
}

Trial *trial_new(const Method *method, const Design *design, size_t fold, const GArray *levels,
                 Store *store)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){.method = method,
                     .design = design,
                     .fold = fold,
                     .levels = levels,
                     .store = store,
                     .stride = TALLY_VOTES + design->classes->len};
    g_autoptr(GArray) training = design_training_takes(design, fold), test = test_takes(trial);
    trial->model_key = training_key(method, design, training);
    trial->key = takes_hash(hash_number(trial->model_key, TRIAL_VERSION), test);
    trial->count = test->len;
    if (store_has(store, trial->model_key)) /* which a result needs, to be looked into */
        restore(trial);
    return trial;
}

void trial_free(Trial *trial)
{
    g_free(trial->tallies);
    g_free(trial->confidences);
    g_free(trial);
}

bool trial_is_done(const Trial *trial)
{
    return trial->tallies || trial->count == 0;
}

typedef struct {
    Trial *trial;
    const Model *model;
    const Hearing *hearing;
    const GArray *takes;
} Test;

static bool test_take(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    const Test *test = data;
    const Take *take = take_at(test->takes, index);
    int32_t *tally = test->trial->tallies + index * test->trial->stride;
    tally[TALLY_SAID] = -1;
    g_autoptr(Features) features =
        hearing_clip(test->hearing, &take->clip, take->label, renderer, task, error);
    g_autoptr(Features) audible = features ? features_audible(features) : NULL;
    g_autoptr(Votes) votes = audible ? votes_of_features(test->model, audible, task, error) : NULL;
    if (!votes)
        return false;
    const Rows *probabilities = votes->probabilities;
    for (size_t row = 0; row < probabilities->count; row++)
        tally[TALLY_VOTES +
              classifier_best(rows_values(probabilities, row), probabilities->columns)]++;
    const Verdict verdict = votes_verdict(votes, test->model);
    if (verdict.label < 0)
        progress_notice(task->progress, NOTICE_WARNING, "%s: silent, so it is left out",
                        take->item->name);
    tally[TALLY_SAID] = verdict.label;
    tally[TALLY_QUIET] = (int32_t)(features->rows->count - probabilities->count);
    test->trial->confidences[index] = (float)verdict.confidence;
    return true;
}

bool trial_run(Trial *trial, Task *task, GError **error)
{
    if (trial_is_done(trial))
        return true;
    bool complete = true;
    Task fitting = task_part(task, 0.8);
    g_autoptr(Model) model = training_fit(trial->method, trial->design, trial->fold, trial->store,
                                          &complete, &fitting, error);
    if (!model)
        return false;
    task_finish(&fitting);
    g_autoptr(GArray) takes = test_takes(trial);
    g_autoptr(Hearing) hearing =
        hearing_new(&model->spec, model->dictionary, model->own_dictionary, trial->store);
    trial->training_rows = (int64_t)model->training_rows;
    trial->tallies = g_new0(int32_t, trial->count * trial->stride);
    trial->confidences = g_new0(float, trial->count);
    Test test = {trial, model, hearing, takes};
    if (!takes_for(takes, test_take, &test, &complete, task, error))
        return false;
    return !complete ||
           store_put(
               trial->store, trial->key,
               g_variant_new("(@ai@aux)", pack_ints(trial->tallies, trial->count * trial->stride),
                             pack_floats(trial->confidences, trial->count), trial->training_rows),
               error);
}

static size_t level_of(const Trial *trial, const Clip *clip)
{
    const double snr_db = clip->noise == NOISE_NONE ? INFINITY : clip->snr_db;
    size_t level = 0;
    while (g_array_index(trial->levels, Level, level).snr_db != snr_db)
        level++;
    return level;
}

static Decision decide(const Trial *trial, const Take *take, size_t index, Result *result)
{
    const int32_t *tally = trial->tallies + index * trial->stride;
    const Corpus *corpus = trial->design->split->corpus;
    Decision decision = {.clip = take->clip,
                         .name = result_keep(result, take->item->name),
                         .group = result_keep(result, corpus->groups->pdata[take->item->group]),
                         .fold = (int)trial->fold,
                         .truth = take->label,
                         .said = tally[TALLY_SAID],
                         .confidence = trial->confidences[index],
                         .right_frames = tally[TALLY_VOTES + take->label],
                         .quiet_frames = tally[TALLY_QUIET]};
    for (size_t at = TALLY_VOTES; at < trial->stride; at++)
        decision.frames += tally[at];
    decision.clip.source.path = result_keep(result, take->clip.source.path);
    decision.clip.under.path = result_keep(result, take->clip.under.path);
    decision.clip.noise_source.path = result_keep(result, take->clip.noise_source.path);
    return decision;
}

void trial_report(const Trial *trial, Result *result, size_t first_row)
{
    for (size_t level = 0; level < trial->levels->len; level++) {
        ResultRow *row = result_row(result, first_row + level);
        row->models[trial->fold] = trial->model_key;
        row->training_rows = MAX(row->training_rows, trial->training_rows);
    }
    const size_t classes = result->classes->len;
    g_autoptr(GArray) takes = test_takes(trial);
    for (size_t i = 0; i < takes->len; i++) {
        const Take *take = take_at(takes, i);
        const Decision decision = decide(trial, take, i, result);
        if (decision.said < 0)
            continue;
        ResultRow *row = result_row(result, first_row + level_of(trial, &take->clip));
        const size_t line = (trial->fold * classes + (size_t)take->label) * classes;
        row->counts[UNIT_CLIP][line + (size_t)decision.said]++;
        for (size_t said = 0; said < classes; said++)
            row->counts[UNIT_FRAME][line + said] +=
                trial->tallies[i * trial->stride + TALLY_VOTES + said];
        row->quiet_frames += decision.quiet_frames;
        g_array_append_val(row->decisions, decision);
    }
}
