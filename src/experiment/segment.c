/* The envelope and the frames' evidence are gathered into a window of a few minutes. When it is
 * full it is labelled whole, its middle is settled, and it moves on. The margins on both sides give
 * the settled part all the context that bears on it. */
#include "src/experiment/segment.h"

#include "src/experiment/outline.h"
#include "src/experiment/pauses.h"
#include "src/experiment/smoothing.h"
#include "src/experiment/votes.h"

#include <string.h>

enum {
    SEGMENT_VERSION = 1, /* raise it when timelines come out otherwise */
    MARGIN = 40 * STEPS_PER_SECOND,
    SETTLED_AT_ONCE = 200 * STEPS_PER_SECOND,
    OUTLINE_RATE = 8000, /* without a model */
    READ_SAMPLES = 16384,
};

/* A change of label costs this share where the envelope changes utterly or pauses, and halfway
 * between that and all where it changes by CLEAR_CHANGE_DB. Deep in a pause it costs nothing. */
static const float EASIEST_CHANGE = 0.3F, CLEAR_CHANGE_DB = 8;

/* Frames that reach into a pause make anything sound like speech. */
static const float TRUST_AT_PAUSE = 0.2F;

/* A quiet stretch holds sound if, for this long, the model is this sure of it. */
enum { SOUND_STEPS = 2 * STEPS_PER_SECOND };
static const float SOUND_LOG_ODDS = 1.5F, LIVELY_DB = 15;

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

/* The window while it is being labelled. */
typedef struct {
    const Segmenter *segmenter;
    const Step *steps;
    size_t count;
    float *evidence, *costs;
    bool *quiet;
    int *path;
} Window;

/* A model without a class for background sound has to call hiss something, so there the envelope
 * decides: speech and music move, and hiss does not. */
static bool step_holds_sound(const Window *window, size_t step)
{
    const int classes = window->segmenter->classes;
    const int background = smoother_background(window->segmenter->smoother);
    const float *evidence = window->evidence + step * classes;
    if (window->steps[step].level_db < SILENCE_FLOOR_DB)
        return false;
    if (background >= 0)
        return evidence[classifier_best(evidence, classes)] > evidence[background] + SOUND_LOG_ODDS;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = step - STEPS_PER_SECOND / 2; i < step + STEPS_PER_SECOND / 2; i++) {
        low = MIN(low, window->steps[i].level_db);
        high = MAX(high, window->steps[i].level_db);
    }
    return high - low > LIVELY_DB;
}

/* The first and last second are passed over, since their frames hear the sound beyond. */
static bool holds_sound(const void *data, size_t from, size_t to)
{
    size_t heard = 0;
    for (size_t step = from + STEPS_PER_SECOND; step + STEPS_PER_SECOND < to; step++) {
        heard = step_holds_sound(data, step) ? heard + 2 : heard - (heard > 0);
        if (heard >= 2 * SOUND_STEPS)
            return true;
    }
    return false;
}

/* For each step, how far the nearest one is that differs from it in being quiet, in seconds and up
 * to 1. */
static float *edge_distances(const Window *window)
{
    const float step_s = 1.0F / STEPS_PER_SECOND;
    float *distances = g_new(float, window->count);
    distances[0] = 1;
    for (size_t i = 1; i < window->count; i++)
        distances[i] =
            window->quiet[i] != window->quiet[i - 1] ? 0 : fminf(1, distances[i - 1] + step_s);
    for (size_t i = window->count - 1; i > 0; i--)
        distances[i - 1] = fminf(distances[i - 1], distances[i] + step_s);
    return distances;
}

static void weigh(Window *window, const Run *run)
{
    const int classes = window->segmenter->classes;
    for (size_t step = 0; step < MIN(window->count, run->votes->count); step++) {
        const float *vote = rows_values(run->votes, step);
        for (int c = 0; c < classes && vote[classes] > 0; c++)
            window->evidence[step * classes + c] = vote[c] / vote[classes];
    }
    pauses_find(window->steps, window->count, run->earlier_db, holds_sound, window, window->quiet);
    g_autofree float *distances = edge_distances(window);
    const float cost = (float)window->segmenter->settings.smoothing * STEPS_PER_SECOND;
    for (size_t step = 0; step < window->count; step++) {
        const bool quiet = window->quiet[step];
        const float steadiness = CLEAR_CHANGE_DB / (CLEAR_CHANGE_DB + window->costs[step]);
        const float trust = quiet ? 0 : TRUST_AT_PAUSE + (1 - TRUST_AT_PAUSE) * distances[step];
        window->costs[step] = cost * (quiet ? EASIEST_CHANGE * (1 - distances[step])
                                            : EASIEST_CHANGE + (1 - EASIEST_CHANGE) * steadiness);
        for (int c = 0; c < classes; c++)
            window->evidence[step * classes + c] *= trust;
    }
}

/* Where steps from `from` on stop being all quiet, or all loud and of one class. */
static size_t stretch_end(const Window *window, size_t from)
{
    size_t to = from + 1;
    while (to < window->count && window->quiet[to] == window->quiet[from] &&
           (window->quiet[from] || window->path[to] == window->path[from]))
        to++;
    return to;
}

static void bridge_pauses(Window *window)
{
    const double longest = window->segmenter->settings.pause_s * STEPS_PER_SECOND;
    for (size_t from = 0, to; from < window->count; from = to) {
        to = stretch_end(window, from);
        /* The steps in which the sound ends and starts again are part of the pause. */
        if (!window->quiet[from] || from == 0 || to == window->count ||
            (double)(to - from + 2) >= longest || window->path[from - 1] != window->path[to])
            continue;
        for (size_t step = from; step < to; step++) {
            window->quiet[step] = false;
            window->path[step] = window->path[to];
        }
    }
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
    const Step *steps = &g_array_index(run->steps, Step, 0);
    g_autofree float *evidence = g_new0(float, count * segmenter->classes);
    g_autofree float *costs = envelope_changes(steps, count);
    g_autofree bool *quiet = g_new(bool, count);
    Window window = {segmenter, steps, count, evidence, costs, quiet, NULL};
    weigh(&window, run);
    const Trellis trellis = {evidence, costs, count};
    g_autofree int *path = window.path = smoother_path(segmenter->smoother, trellis);
    bridge_pauses(&window);
    const double step_s = (double)run->step_samples / segmenter->rate;
    for (size_t from = 0, to; from < until; from = to) {
        to = stretch_end(&window, from);
        if (to <= run->settled)
            continue;
        TimelineSpan span = {(double)(run->first + (int64_t)MAX(from, run->settled)) * step_s,
                             (double)(run->first + (int64_t)MIN(to, until)) * step_s, LABEL_SILENCE,
                             1, SPAN_PREDICTED};
        if (!quiet[from]) {
            span.label = segmenter->model->classes->pdata[path[from]];
            span.confidence = smoother_confidence(segmenter->smoother, trellis, path, from, to,
                                                  2 * STEPS_PER_SECOND);
        }
        append_span(run->timeline, span);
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

static bool take_features(void *data, const Features *batch, GError **error)
{
    Run *run = data;
    const Segmenter *segmenter = run->segmenter;
    g_autoptr(Votes) votes = votes_of_features(segmenter->model, batch, run->task, error);
    g_autofree float *evidence = g_new(float, segmenter->classes);
    for (size_t row = 0; votes && row < votes->places->len; row++) {
        const Place place = features_place(batch, row);
        smoother_evidence(segmenter->smoother, rows_values(votes->probabilities, row), evidence);
        add_vote(run, place, evidence);
        while (place.start / run->step_samples - run->first >
               (int64_t)run->settled + SETTLED_AT_ONCE + MARGIN)
            move_on(run);
    }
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
