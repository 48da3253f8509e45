#include "src/experiment/votes.h"

#include "src/experiment/hearing.h"

typedef struct {
    const Model *model;
    Votes *votes;
    Task *task;
} Poll;

static Votes *votes_new(const Model *model)
{
    Votes *votes = g_new(Votes, 1);
    *votes = (Votes){g_array_new(false, false, sizeof(Place)), rows_new((int)model->classes->len)};
    return votes;
}

void votes_free(Votes *votes)
{
    if (!votes)
        return;
    g_array_unref(votes->places);
    rows_free(votes->probabilities);
    g_free(votes);
}

static bool add_votes(void *data, const Features *batch, GError **error)
{
    const Poll *poll = data;
    if (batch->rows->count == 0)
        return true;
    if (batch->rows->columns != classifier_columns(poll->model->classifier))
        return fail(error, "the features are of another size than the model's");
    g_array_append_vals(poll->votes->places, batch->places->data, batch->places->len);
    const size_t first = rows_grow(poll->votes->probabilities, batch->rows->count);
    Task part = task_part(poll->task, 0);
    return classifier_predict(poll->model->classifier, batch->rows,
                              rows_values(poll->votes->probabilities, first), &part, error);
}

Votes *votes_of_features(const Model *model, const Features *features, Task *task, GError **error)
{
    g_autoptr(Votes) votes = votes_new(model);
    Poll poll = {model, votes, task};
    return add_votes(&poll, features, error) ? g_steal_pointer(&votes) : NULL;
}

Votes *votes_of_stream(const Model *model, Stream *stream, Framing framing, Task *task,
                       GError **error)
{
    g_autoptr(Votes) votes = votes_new(model);
    Poll poll = {model, votes, task};
    return extractor_stream(model->extractor, stream, framing, add_votes, &poll, task, error)
               ? g_steal_pointer(&votes)
               : NULL;
}

Votes *votes_of_clip(const Model *model, const Clip *clip, int truth, Store *store, Task *task,
                     GError **error)
{
    g_autoptr(Hearing) hearing =
        hearing_new(&model->spec, model->dictionary, model->own_dictionary, store);
    g_autoptr(Renderer) renderer = renderer_new();
    g_autoptr(Features) features = hearing_clip(hearing, clip, truth, renderer, task, error);
    return features ? votes_of_features(model, features, task, error) : NULL;
}

Verdict votes_verdict(const Votes *votes, const Model *model)
{
    g_autoptr(Features) audible =
        features_audible(&(Features){votes->probabilities, votes->places});
    if (audible->rows->count == 0)
        return (Verdict){-1, NAN};
    const Rows *rows = audible->rows;
    return feature_spec_traits(&model->spec).context > 0
               ? classifier_average(model->classifier, rows->values, rows->count)
               : classifier_vote(model->classifier, rows->values, rows->count);
}
