/* The envelope and the frames' evidence are gathered into a window of a few minutes. When it is
 * full it is labelled whole, its middle is settled, and it moves on. The margins on both sides give
 * the settled part all the context that bears on it. */
#include "src/experiment/segment.h"

#include "src/experiment/outline.h"
#include "src/experiment/pauses.h"
#include "src/experiment/votes.h"

#include <string.h>

enum {
    SEGMENT_VERSION = 2, /* raise it when timelines come out otherwise */
    MARGIN = 40 * STEPS_PER_SECOND,
    SETTLED_AT_ONCE = 200 * STEPS_PER_SECOND,
    OUTLINE_RATE = 8000, /* without a model */
    READ_SAMPLES = 16384,
};

/* Context makes a frame's vote surer, but smears a change over seconds. So the frame also votes
 * without it, and that vote has this weight. */
static const float OWN_SHARE = 0.75F;

struct Segmenter {
    const Model *model;
    SegmentSettings settings;
    Smoother *smoother;
    int rate, classes;
};

typedef struct {
    Stream stream; /* passes on `from`, and listens in */
    Stream *from;
    const Segmenter *segmenter;
    Task *task;
    Outliner *outliner;
    Envelope *envelope;
    int step_samples;
    GArray *steps;    /* Step: the window */
    Rows *votes;      /* for each step: the weighted evidence, and then the weight */
    int64_t first;    /* the window's place in the recording, in steps */
    size_t settled;   /* steps of the window that the timeline has */
    float earlier_db; /* the loudest level before the window */
    Timeline *timeline;
} Run;

Segmenter *segmenter_new(const Model *model, SegmentSettings settings)
{
    g_assert(model->extractor);
    Segmenter *segmenter = g_new(Segmenter, 1);
    *segmenter =
        (Segmenter){model, settings, smoother_new(model->classes),
                    settings_int(&model->spec.settings, SETTING_RATE), (int)model->classes->len};
    return segmenter;
}

void segmenter_free(Segmenter *segmenter)
{
    smoother_free(segmenter->smoother);
    g_free(segmenter);
}

Hash segmenter_key(const Segmenter *segmenter)
{
    const Hash key = hash_number(model_hash(segmenter->model), SEGMENT_VERSION);
    return hash_number(hash_number(key, segmenter->settings.smoothing),
                       segmenter->settings.pause_s);
}

void segmentation_clear(Segmentation *found)
{
    g_clear_pointer(&found->outline, g_bytes_unref);
    g_clear_pointer(&found->timeline, timeline_free);
}

static ssize_t listen_in(Stream *stream, float *samples, size_t count, GError **error)
{
    Run *run = (Run *)stream;
    const ssize_t got = stream_read(run->from, samples, count, error);
    if (got > 0)
        outliner_add(run->outliner, samples, (size_t)got);
    if (got > 0 && run->envelope)
        envelope_add(run->envelope, samples, (size_t)got);
    return got;
}

static void append_span(Timeline *timeline, TimelineSpan span)
{
    const size_t count = timeline->spans->len;
    const TimelineSpan last = count ? timeline_span(timeline, count - 1) : (TimelineSpan){0};
    if (count && g_str_equal(last.label, span.label)) {
        const double share = (last.end_s - last.start_s) / (span.end_s - last.start_s);
        span.confidence += share * (last.confidence - span.confidence);
        span.start_s = last.start_s;
    }
    span.confidence = round(span.confidence * 1e4) / 1e4;
    timeline_overwrite(timeline, span);
}

/* Labels the window's first `count` steps, and settles those before `until`. */
static void settle(Run *run, size_t count, size_t until)
{
    const Segmenter *segmenter = run->segmenter;
    const int classes = segmenter->classes;
    g_autofree float *evidence = g_new0(float, count *classes);
    for (size_t step = 0; step < MIN(count, run->votes->count); step++) {
        const float *vote = rows_values(run->votes, step);
        for (int c = 0; c < classes && vote[classes] > 0; c++)
            evidence[step * classes + c] = vote[c] / vote[classes];
    }
    const Heard heard = {&g_array_index(run->steps, Step, 0), evidence, count, run->earlier_db};
    g_autoptr(GArray) stretches = stretches_find(segmenter->smoother, segmenter->settings, heard);
    const double step_s = (double)run->step_samples / segmenter->rate;
    for (size_t i = 0; i < stretches->len; i++) {
        const Stretch stretch = g_array_index(stretches, Stretch, i);
        const size_t from = MAX(stretch.from, run->settled), to = MIN(stretch.to, until);
        if (from < to)
            append_span(run->timeline,
                        (TimelineSpan){(double)(run->first + (int64_t)from) * step_s,
                                       (double)(run->first + (int64_t)to) * step_s,
                                       stretch.class < 0
                                           ? LABEL_SILENCE
                                           : segmenter->model->classes->pdata[stretch.class],
                                       stretch.confidence, SPAN_PREDICTED});
    }
    run->settled = until;
}

static void move_on(Run *run)
{
    const size_t until = run->settled + SETTLED_AT_ONCE, dropped = until - MARGIN;
    settle(run, until + MARGIN, until);
    for (size_t step = 0; step < dropped; step++)
        run->earlier_db = fmaxf(run->earlier_db, g_array_index(run->steps, Step, step).level_db);
    g_array_remove_range(run->steps, 0, (unsigned)dropped);
    Rows *kept = rows_new_like(run->votes);
    rows_append(kept, run->votes, dropped, run->votes->count - dropped);
    rows_free(run->votes);
    run->votes = kept;
    run->first += (int64_t)dropped;
    run->settled -= dropped;
}

/* A frame speaks most for its middle, so the evidence glides from one frame's to the next. */
static void add_vote(Run *run, Place place, const float *evidence)
{
    const int classes = run->segmenter->classes;
    const int64_t size = run->step_samples, start = place.start - run->first * size;
    const size_t first = (size_t)(start / size),
                 end = (size_t)((start + place.length - 1) / size) + 1;
    if (end > run->votes->count)
        rows_grow(run->votes, end - run->votes->count);
    for (size_t step = first; step < end && place.level_db > -INFINITY; step++) {
        const float weight = (float)MIN(step + 1 - first, end - step);
        float *vote = rows_values(run->votes, step);
        for (int c = 0; c < classes; c++)
            vote[c] += weight * evidence[c];
        vote[classes] += weight;
    }
}

/* `alone` may be `votes`. */
static void take_votes(Run *run, const Votes *votes, const Votes *alone)
{
    const Segmenter *segmenter = run->segmenter;
    g_autofree float *evidence = g_new(float, segmenter->classes);
    g_autofree float *own = g_new(float, segmenter->classes);
    for (size_t row = 0; row < votes->places->len; row++) {
        const Place place = g_array_index(votes->places, Place, row);
        smoother_evidence(segmenter->smoother, rows_values(votes->probabilities, row), evidence);
        smoother_evidence(segmenter->smoother, rows_values(alone->probabilities, row), own);
        for (int c = 0; c < segmenter->classes; c++)
            evidence[c] += OWN_SHARE * (own[c] - evidence[c]);
        add_vote(run, place, evidence);
        while (place.start / run->step_samples - run->first >
               (int64_t)run->settled + SETTLED_AT_ONCE + MARGIN)
            move_on(run);
    }
}

static bool take_features(void *data, const Features *batch, GError **error)
{
    Run *run = data;
    const Model *model = run->segmenter->model;
    g_autoptr(Votes) votes = votes_of_features(model, batch, run->task, error);
    g_autoptr(Votes) own = NULL;
    if (votes && settings_int(&model->spec.settings, SETTING_CONTEXT) > 0) {
        g_autoptr(Rows) alone = rows_without_context(batch->rows);
        if (!(own = votes_of_features(model, &(Features){alone, batch->places}, run->task, error)))
            return false;
    }
    if (votes)
        take_votes(run, votes, own ? own : votes);
    return votes;
}

static bool label_stream(Run *run, GError **error)
{
    const Segmenter *segmenter = run->segmenter;
    g_autoptr(GArray) steps = run->steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(Envelope) envelope = run->envelope = envelope_new(run->step_samples, steps);
    run->votes = rows_new(segmenter->classes + 1);
    const bool done = extractor_stream(segmenter->model->extractor, &run->stream, FRAMING_TIMELINE,
                                       take_features, run, run->task, error);
    envelope_finish(envelope);
    if (done && steps->len)
        settle(run, steps->len, steps->len);
    rows_free(run->votes);
    return done;
}

static bool drain(Stream *stream, GError **error)
{
    g_autofree float *samples = g_new(float, READ_SAMPLES);
    ssize_t got;
    while ((got = stream_read(stream, samples, READ_SAMPLES, error)) > 0)
        continue;
    return got == 0;
}

/* Resampling and the last, shorter step leave the end a little off the recording's own. */
static void fit_end(Timeline *timeline, double seconds)
{
    timeline_overwrite(timeline, (TimelineSpan){.start_s = seconds, .end_s = seconds + 1});
    const size_t count = timeline->spans->len;
    TimelineSpan last = count ? timeline_span(timeline, count - 1)
                              : (TimelineSpan){.label = LABEL_SILENCE, .confidence = 1};
    last.end_s = seconds;
    timeline_overwrite(timeline, last);
}

bool segment_source(const Segmenter *segmenter, const Source *source, Segmentation *found,
                    Task *task, GError **error)
{
    const int rate = segmenter ? segmenter->rate : OUTLINE_RATE;
    *found = (Segmentation){.timeline = timeline_new(source->path)};
    g_autoptr(Stream) stream =
        source_open_surveyed(source, rate, &found->survey, task->progress, error);
    if (!stream)
        return false;
    g_autoptr(Outliner) outliner = outliner_new(rate / STEPS_PER_SECOND);
    Run run = {.stream = {.read = listen_in, .expected_samples = stream->expected_samples},
               .from = stream,
               .segmenter = segmenter,
               .task = task,
               .outliner = outliner,
               .step_samples = rate / STEPS_PER_SECOND,
               .earlier_db = NAN,
               .timeline = found->timeline};
    if (!(segmenter ? label_stream(&run, error) : drain(&run.stream, error)))
        return false;
    if (found->survey.seconds == 0)
        return fail_input(error, "%s: there are no samples in it", source->path);
    if (segmenter)
        fit_end(found->timeline, found->survey.seconds);
    found->outline = outliner_finish(outliner);
    return true;
}

bool classify_source(const Model *model, const Source *source, const char **label,
                     double *confidence, Task *task, GError **error)
{
    const int rate = settings_int(&model->spec.settings, SETTING_RATE);
    g_autoptr(Stream) stream = source_open(source, rate, task->progress, error);
    g_autoptr(Votes) votes =
        stream ? votes_of_stream(model, stream, FRAMING_CLIP, task, error) : NULL;
    if (!votes)
        return false;
    bool audible = false;
    for (size_t i = 0; i < votes->places->len; i++)
        audible |= g_array_index(votes->places, Place, i).level_db >= SILENCE_FLOOR_DB;
    const Verdict verdict = audible ? votes_verdict(votes, model) : (Verdict){-1, 1};
    *label = audible ? model->classes->pdata[verdict.label] : LABEL_SILENCE;
    *confidence = verdict.confidence;
    return true;
}
