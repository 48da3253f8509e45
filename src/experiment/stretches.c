#include "src/experiment/stretches.h"

#include "src/classify/classifier.h"
#include "src/experiment/pauses.h"

#include <math.h>

enum {
    /* A boundary may move this far, judged on this much to each side, and leaves so many steps. */
    MOST_MOVED = STEPS_PER_SECOND * 4 / 5,
    JUDGED_ON = STEPS_PER_SECOND * 12 / 5,
    LEAST_LEFT = STEPS_PER_SECOND / 10,
    LEAST_AVERAGED = 2 * STEPS_PER_SECOND, /* a shorter stretch is less certain */
    SOUND_STEPS = 2 * STEPS_PER_SECOND,
};

/* A quiet stretch holds sound if, for SOUND_STEPS, the model is this sure of it. */
static const float SOUND_LOG_ODDS = 1.5F, LIVELY_DB = 15;

/* Frames that reach into a pause make anything sound like speech. */
static const float TRUST_AT_PAUSE = 0.2F;

/* How much the envelope counts against the model, in placing a boundary. */
static const float ENVELOPE_WEIGHT = 15;

typedef struct {
    const Smoother *smoother;
    int classes;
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
    const int background = smoother_background(window->smoother);
    const float *evidence = window->evidence + step * window->classes;
    if (window->steps[step].level_db < SILENCE_FLOOR_DB)
        return false;
    if (background >= 0)
        return evidence[classifier_best(evidence, window->classes)] >
               evidence[background] + SOUND_LOG_ODDS;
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

/* For each step, the seconds to the nearest start or end of a pause, up to 1. */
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

/* A pause gives no evidence, and the longer it is, the less a change within it costs. */
static void weigh(const Window *window, double smoothing)
{
    g_autofree float *distances = edge_distances(window);
    for (size_t step = 0; step < window->count; step++) {
        const bool quiet = window->quiet[step];
        const float trust = quiet ? 0 : TRUST_AT_PAUSE + (1 - TRUST_AT_PAUSE) * distances[step];
        window->costs[step] =
            (float)smoothing * STEPS_PER_SECOND * (quiet ? (1 - distances[step]) / 2 : 1);
        for (int c = 0; c < window->classes; c++)
            window->evidence[step * window->classes + c] *= trust;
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

static void bridge_pauses(const Window *window, double pause_s)
{
    for (size_t from = 0, to; from < window->count; from = to) {
        to = stretch_end(window, from);
        /* The steps in which the sound ends and starts again are part of the pause. */
        if (!window->quiet[from] || from == 0 || to == window->count ||
            (double)(to - from + 2) >= pause_s * STEPS_PER_SECOND ||
            window->path[from - 1] != window->path[to])
            continue;
        for (size_t step = from; step < to; step++) {
            window->quiet[step] = false;
            window->path[step] = window->path[to];
        }
    }
}

/* A frame is judged to hold whatever sounds in any part of it, so the model alone starts each thing
 * too early and ends it too late. */
static void place_boundary(const Window *window, Stretch *before, Stretch *after)
{
    const size_t at = after->from;
    const size_t first = at - MIN(at, JUDGED_ON), end = MIN(window->count, at + JUDGED_ON);
    const size_t earliest = MIN(at, MAX(before->from + LEAST_LEFT, at - MIN(at, MOST_MOVED)));
    g_autofree float *gains = envelope_splits(window->steps + first, end - first);
    float lead = 0, best = -INFINITY;
    for (size_t step = earliest;
         step <= at || (step <= at + MOST_MOVED && step + LEAST_LEFT <= after->to); step++) {
        const float score = lead + ENVELOPE_WEIGHT * gains[step - first];
        if (score > best) {
            best = score;
            before->to = after->from = step;
        }
        const float *evidence = window->evidence + step * window->classes;
        lead += evidence[before->class] - evidence[after->class];
    }
}

GArray *stretches_find(const Smoother *smoother, SegmentSettings settings, Heard heard)
{
    g_autofree float *costs = g_new(float, heard.count);
    g_autofree bool *quiet = g_new(bool, heard.count);
    Window window = {smoother,       smoother_classes(smoother),
                     heard.steps,    heard.count,
                     heard.evidence, costs,
                     quiet,          NULL};
    pauses_find(heard.steps, heard.count, heard.earlier_db, holds_sound, &window, quiet);
    weigh(&window, settings.smoothing);
    const Trellis trellis = {heard.evidence, costs, heard.count};
    g_autofree int *path = window.path = smoother_path(smoother, trellis);
    bridge_pauses(&window, settings.pause_s);

    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    for (size_t from = 0, to; from < heard.count; from = to) {
        to = stretch_end(&window, from);
        Stretch stretch = {from, to, quiet[from] ? -1 : path[from], 1};
        if (!quiet[from])
            stretch.confidence =
                smoother_confidence(smoother, trellis, path, from, to, LEAST_AVERAGED);
        if (from && !quiet[from] && !quiet[from - 1])
            place_boundary(&window, &g_array_index(stretches, Stretch, stretches->len - 1),
                           &stretch);
        g_array_append_val(stretches, stretch);
    }
    return stretches;
}
