#include "ui/command/adapt.h"

#include "db/datasets.h"
#include "db/files.h"
#include "src/experiment/smoothing.h"
#include "src/experiment/training.h"
#include "src/formats/label.h"
#include "ui/command/inputs.h"
#include "ui/command/segment.h"
#include "ui/command/timeline_operands.h"

/* A shorter span is mostly the moving of a boundary, and too little for a frame. */
static const double SHORTEST_S = 0.5;

static bool check_options(const Call *call, GError **error)
{
    g_autoptr(GArray) options = command_options(call->invocation->command);
    for (size_t i = 0; i < options->len; i++) {
        const char *name = g_array_index(options, Option, i).name;
        if (call_has(call, name) && !g_str_equal(name, "from") && !g_str_equal(name, "force"))
            return fail_usage(
                error, "--from keeps that model's features and settings, so it takes no --%s",
                name);
    }
    return true;
}

static void add_reviewed(Corpus *corpus, const StoredTimeline *stored)
{
    for (size_t i = 0; i < stored->spans->spans->len; i++) {
        TimelineSpan span = timeline_span(stored->spans, i);
        if (span.state == SPAN_PREDICTED)
            continue;
        for (; i + 1 < stored->spans->spans->len; i++) {
            const TimelineSpan next = timeline_span(stored->spans, i + 1);
            if (next.state == SPAN_PREDICTED || next.start_s > span.end_s ||
                !label_equal(next.label, span.label))
                break;
            span.end_s = next.end_s;
        }
        Source source = stored->source;
        source.start_s = span.start_s;
        source.end_s = span.end_s;
        if (span.end_s - span.start_s >= SHORTEST_S && !label_equal(span.label, LABEL_SILENCE))
            corpus_add(corpus, source, stored->spans->recording, span.end_s - span.start_s,
                       span.label, source.path, NULL);
    }
}

/* Labels are worth nothing once the file holds other audio. */
static bool add_if_unchanged(Call *call, Corpus *corpus, const StoredTimeline *stored,
                             GError **error)
{
    Source now = stored->source;
    Hash stamp;
    Survey survey = {.rate = stored->rate};
    Task part = task_part(&call->task, 0);
    if (!(file_stamp(&now, &stamp) && hash_equal(stamp, stored->stamp)) &&
        !files_survey(call->writer, &now, &survey, 1, &part, error))
        return false;
    if (hash_equal(now.content, stored->source.content))
        add_reviewed(corpus, stored);
    else if (survey.rate)
        call_warn(call, "%s: its audio has changed since it was reviewed, so it is left out",
                  stored->spans->recording);
    return true;
}

static Corpus *reviewed_corpus(Call *call, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_new("the reviewed spans");
    g_autoptr(Table) list = timeline_list(call->writer, error);
    if (!list)
        return NULL;
    for (size_t row = 0; row < table_rows(list); row++) {
        if (table_get(list, row, "state").text ||
            !(table_get(list, row, "reviewed_percent").number > 0))
            continue;
        g_autoptr(StoredTimeline) stored =
            call_timeline(call, (int64_t)table_get(list, row, "timeline").number, false, error);
        if (!stored || !add_if_unchanged(call, corpus, stored, error))
            return NULL;
    }
    corpus_finish(corpus);
    if (corpus->items->len)
        return g_steal_pointer(&corpus);
    fail(error,
         "there are no confirmed or corrected spans to learn from; name a dataset, or review "
         "some with `timeline confirm` and `timeline correct`");
    return NULL;
}

static int class_of(const Model *model, const char *label)
{
    for (unsigned c = 0; c < model->classes->len; c++)
        if (label_equal(model->classes->pdata[c], label))
            return (int)c;
    return -1;
}

static GArray *known_takes(Call *call, const Corpus *corpus, const Model *base, GError **error)
{
    g_autoptr(GArray) all = takes_of_corpus(corpus), known = takes_new();
    g_autoptr(GString) classes = g_string_new(NULL);
    for (size_t c = 0; c < base->classes->len; c++)
        g_string_append_printf(classes, "%s%s", c ? ", " : "",
                               (const char *)base->classes->pdata[c]);
    double seconds = 0;
    for (size_t i = 0; i < all->len; i++) {
        Take take = *take_at(all, i);
        const char *label = corpus->classes->pdata[take.label];
        if ((take.label = class_of(base, label)) >= 0) {
            g_array_append_val(known, take);
            seconds += take.item->seconds;
        } else if (!label_equal(label, LABEL_SILENCE)) {
            call_warn(call, "'%s' is left out, since the model knows only %s", label, classes->str);
        }
    }
    if (known->len == 0) {
        fail_usage(error, "%s: none of its classes is the model's; train without --from",
                   corpus->name);
        return NULL;
    }
    call_note(call, "adapting to %.1f s in %u clip%s, from %s", seconds, known->len,
              plural(known->len), corpus->name);
    return g_steal_pointer(&known);
}

Model *call_adapt(Call *call, GError **error)
{
    g_autoptr(Model) base = check_options(call, error)
                                ? call_listening_model(call, call_text(call, "from"), error)
                                : NULL;
    if (!base)
        return NULL;
    const char *dataset = call_operand(call, 1);
    g_autoptr(Corpus) corpus =
        dataset ? call_dataset(call, dataset, error) : reviewed_corpus(call, error);
    g_autoptr(GArray) takes = corpus ? known_takes(call, corpus, base, error) : NULL;
    progress_set_stage(call->task.progress, "adapting");
    return takes ? training_adapt(base, takes, call->invocation->seed, call_store(call),
                                  &call->task, error)
                 : NULL;
}
