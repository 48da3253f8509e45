#include "src/features/frame.h"

#include "src/base/maths.h"
#include "src/features/cepstra.h"
#include "src/sparse/omp.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CEPSTRUM_WINDOW = 512, CEPSTRUM_HOP = 256, CEPSTRUM_BANDS = 40 };

typedef struct {
    PlanFn *make;
    GDestroyNotify destroy;
    void *object;
} Plan;

struct Analyser {
    Settings settings;
    const Dictionary *dictionary;
    const MathsKernels *maths;
    Shelf *frames;
    pthread_mutex_t lock; /* guards `plans` */
    GArray *plans;
};

struct Frame {
    Analyser *analyser;
    Task task;
    float *samples;
    size_t count;
    float level_db;
    Pursuit *pursuit, *spare;
    Rows *cepstra, *codes;
    bool has_book, has_cepstra, has_codes;
};

static void frame_free(void *data)
{
    Frame *frame = data;
    g_clear_pointer(&frame->pursuit, pursuit_free);
    g_clear_pointer(&frame->spare, pursuit_free);
    rows_free(frame->cepstra);
    rows_free(frame->codes);
    free(frame->samples);
    g_free(frame);
}

Analyser *analyser_new(const Settings *settings, const Dictionary *dictionary)
{
    Analyser *analyser = g_new(Analyser, 1);
    *analyser = (Analyser){.settings = *settings,
                           .dictionary = dictionary,
                           .maths = maths_kernels(),
                           .frames = shelf_new(frame_free),
                           .plans = g_array_new(false, false, sizeof(Plan))};
    pthread_mutex_init(&analyser->lock, NULL);
    return analyser;
}

void analyser_free(Analyser *analyser)
{
    shelf_free(analyser->frames);
    for (size_t i = 0; i < analyser->plans->len; i++) {
        const Plan plan = g_array_index(analyser->plans, Plan, i);
        plan.destroy(plan.object);
    }
    g_array_unref(analyser->plans);
    pthread_mutex_destroy(&analyser->lock);
    g_free(analyser);
}

const Settings *analyser_settings(const Analyser *analyser)
{
    return &analyser->settings;
}

const Dictionary *analyser_dictionary(const Analyser *analyser)
{
    return analyser->dictionary;
}

const void *analyser_plan(Analyser *analyser, PlanFn *make, GDestroyNotify destroy)
{
    pthread_mutex_lock(&analyser->lock);
    GArray *plans = analyser->plans;
    size_t i = 0;
    while (i < plans->len && g_array_index(plans, Plan, i).make != make)
        i++;
    if (i == plans->len) {
        const Plan plan = {make, destroy, make(analyser)};
        g_array_append_val(plans, plan);
    }
    const void *object = g_array_index(plans, Plan, i).object;
    pthread_mutex_unlock(&analyser->lock);
    return object;
}

Frame *frame_take(Analyser *analyser, const float *samples, size_t count, Task *task)
{
    const size_t span = (size_t)settings_int(&analyser->settings, SETTING_SPAN);
    g_assert(count >= 1 && count <= span);
    Frame *frame = shelf_take(analyser->frames);
    if (!frame) {
        frame = g_new0(Frame, 1);
        frame->analyser = analyser;
        frame->samples = cpu_floats(span);
    }
    frame->task = task_part(task, 0);
    frame->count = count;
    frame->has_book = frame->has_cepstra = frame->has_codes = false;

    const MathsKernels *maths = analyser->maths;
    const double mean = maths->sum(samples, count) / (double)count;
    maths->rescale(frame->samples, 1, samples, (float)mean, count);
    const double rms = sqrt(maths->energy(frame->samples, count) / (double)count);
    const bool silent = rms <= 1e-6 * fabs(mean) + 1e-15; /* what rounding leaves of pure DC */
    maths->rescale(frame->samples, silent ? 0 : (float)(1 / rms), frame->samples, 0, count);
    memset(frame->samples + count, 0, (span - count) * sizeof *samples);
    frame->level_db = silent ? -INFINITY : (float)decibels(rms * rms);
    return frame;
}

void frame_release(Frame *frame)
{
    shelf_put(frame->analyser->frames, frame);
}

Analyser *frame_analyser(const Frame *frame)
{
    return frame->analyser;
}

const float *frame_samples(const Frame *frame, size_t *count)
{
    *count = frame->count;
    return frame->samples;
}

float frame_level_db(const Frame *frame)
{
    return frame->level_db;
}

static void *make_pursuit_plan(const Analyser *analyser G_GNUC_UNUSED)
{
    return pursuit_plan_new(DEFAULT_WINDOWS, false);
}

static Pursuit *ready_pursuit(Frame *frame, Pursuit **pursuit)
{
    if (!*pursuit)
        *pursuit = pursuit_new(
            analyser_plan(frame->analyser, make_pursuit_plan, (GDestroyNotify)pursuit_plan_free));
    return *pursuit;
}

Book frame_book(Frame *frame, Depth depth)
{
    Pursuit *pursuit = ready_pursuit(frame, &frame->pursuit);
    if (!frame->has_book)
        pursuit_start(pursuit, frame->samples, frame->count, frame->task.progress);
    frame->has_book = true;
    return pursuit_estimate(pursuit, depth);
}

Pursuit *frame_spare_pursuit(Frame *frame)
{
    return ready_pursuit(frame, &frame->spare);
}

static void *make_cepstrum_plan(const Analyser *analyser)
{
    return cepstrum_plan_new(settings_int(&analyser->settings, SETTING_RATE), CEPSTRUM_WINDOW,
                             CEPSTRUM_HOP, CEPSTRUM_BANDS);
}

const Rows *frame_cepstra(Frame *frame)
{
    if (!frame->cepstra)
        frame->cepstra = rows_new(CEPSTRA);
    if (!frame->has_cepstra) {
        frame->cepstra->count = 0;
        cepstra_compute(
            analyser_plan(frame->analyser, make_cepstrum_plan, (GDestroyNotify)cepstrum_plan_free),
            frame->samples, MAX(frame->count, CEPSTRUM_WINDOW), frame->cepstra);
    }
    frame->has_cepstra = true;
    return frame->cepstra;
}

static size_t short_count(const Frame *frame)
{
    return MAX(1, frame->count / (size_t)settings_int(&frame->analyser->settings, SETTING_FRAME));
}

static void *make_coder(const Analyser *analyser)
{
    return coder_new(analyser->dictionary->atoms,
                     settings_int(&analyser->settings, SETTING_SPARSITY));
}

const Rows *frame_codes(Frame *frame)
{
    if (frame->has_codes)
        return frame->codes;
    const Coder *coder = analyser_plan(frame->analyser, make_coder, (GDestroyNotify)coder_free);
    if (!frame->codes)
        frame->codes = coder_new_codes(coder);
    const size_t count = short_count(frame);
    frame->codes->count = 0;
    if (!coder_encode(coder, frame->samples, count, frame->codes, NULL, &frame->task, NULL)) {
        frame->codes->count = 0;
        rows_grow(frame->codes, count);
    }
    frame->has_codes = true;
    return frame->codes;
}
