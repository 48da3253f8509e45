#include "src/features/framer.h"

#include "src/base/maths.h"

#include <string.h>

enum { BATCH_SAMPLES = 1 << 20, MOST_BATCH_FRAMES = 256 };

/* Samples at a clip's end are padding while they stay this close, as a share of the clip's swing,
 * to its outermost sample: 60 dB down, at any DC offset. */
static const float PADDING = 1e-3F;

struct Framer {
    Analyser *analyser;
    Shelf *buffers;
};

/* The stream's samples [first, end). */
typedef struct {
    float *samples;
    int64_t first, end;
    bool last;
} Buffer;

typedef struct {
    int64_t start;
    size_t count;
    Features **outputs; /* one for each request */
} Slot;

typedef struct {
    Analyser *analyser;
    const Request *requests;
    size_t request_count;
    Stream *stream;
    Framing framing;
    int64_t span, hop, short_frame; /* `short_frame` is 0 for sets on spans */
    size_t batch;
    Buffer now, ahead;
    int64_t next, covered; /* the next frame's start, and the last one's end or −1 */
    float swing;
    GArray *slots, *done; /* the frames of `now`, and those of the batch before */
    BatchFn *deliver;
    void *data;
} Run;

Framer *framer_new(const Settings *settings, const Dictionary *dictionary)
{
    Framer *framer = g_new(Framer, 1);
    *framer = (Framer){analyser_new(settings, dictionary), shelf_new(g_free)};
    return framer;
}

void framer_free(Framer *framer)
{
    analyser_free(framer->analyser);
    shelf_free(framer->buffers);
    g_free(framer);
}

Rows *framer_new_rows(const Framer *framer, const FeatureSet *set)
{
    return set->new_rows(framer->analyser);
}

/* Fills `ahead` with what later frames need of `now`, and one more batch. */
static bool read_ahead(Run *run, GError **error)
{
    const Buffer *now = &run->now;
    Buffer *ahead = &run->ahead;
    ahead->first = MAX(now->first, run->next - run->hop);
    const size_t kept = (size_t)(now->end - ahead->first);
    if (kept)
        memcpy(ahead->samples, now->samples + (ahead->first - now->first), kept * sizeof(float));
    const ssize_t count = stream_read(run->stream, ahead->samples + kept, run->batch, error);
    ahead->end = now->end + count;
    ahead->last = (size_t)count < run->batch;
    return count >= 0;
}

static void pass_over_padding(Run *run)
{
    Buffer *now = &run->now;
    const float *samples = now->samples;
    const int64_t count = now->end - now->first;
    if (count == 0 || (run->covered >= 0 && !now->last))
        return;
    const MathsKernels *maths = maths_kernels();
    maths->rescale(run->ahead.samples, 1, samples, samples[0], (size_t)count);
    run->swing = MAX(run->swing, maths->peak(run->ahead.samples, (size_t)count));
    const float limit = PADDING * run->swing;
    int64_t lead = 0, end = count;
    while (run->covered < 0 && lead < count && fabsf(samples[lead] - samples[0]) <= limit)
        lead++;
    while (now->last && end > lead && fabsf(samples[end - 1] - samples[count - 1]) <= limit)
        end--;
    run->next = MAX(run->next, now->first + lead);
    now->end = now->first + end;
}

static void add_slot(Run *run, int64_t start, int64_t count)
{
    const Slot slot = {start, (size_t)count, g_new0(Features *, run->request_count)};
    g_array_append_val(run->slots, slot);
    run->covered = start + count;
}

static void plan_frames(Run *run)
{
    const int64_t end = run->now.end;
    for (; run->next + run->span <= end; run->next += run->hop)
        add_slot(run, run->next, run->span);
    if (!run->now.last || run->next >= end)
        return;
    const int64_t slack = run->framing == FRAMING_CLIP ? run->hop / 2 : 0;
    if (run->covered < 0 || (run->short_frame && end - run->next >= run->short_frame))
        add_slot(run, run->next, end - run->next);
    else if (!run->short_frame && end - run->covered > slack)
        add_slot(run, end - run->span, run->span);
}

static void add_places(const Run *run, const Slot *slot, const Frame *frame, GArray *places)
{
    if (!run->short_frame) {
        const Place place = {slot->start, (int32_t)slot->count, frame_level_db(frame)};
        g_array_append_val(places, place);
        return;
    }
    size_t count;
    const float *samples = frame_samples(frame, &count);
    const MathsKernels *maths = maths_kernels();
    const size_t length = MIN(count, (size_t)run->short_frame);
    for (size_t at = 0; at + length <= count; at += length) {
        const double power = maths->energy(samples + at, length) / (double)length;
        const Place place = {slot->start + (int64_t)at, (int32_t)length,
                             frame_level_db(frame) + (float)decibels(power)};
        g_array_append_val(places, place);
    }
}

static void empty_slots(const Run *run, GArray *slots)
{
    for (size_t s = 0; s < slots->len; s++) {
        Features **outputs = g_array_index(slots, Slot, s).outputs;
        for (size_t r = 0; r < run->request_count; r++)
            features_free(outputs[r]);
        g_free(outputs);
    }
    g_array_set_size(slots, 0);
}

static bool deliver_done(Run *run, GError **error)
{
    const Slot *slots = (const Slot *)(void *)run->done->data;
    for (size_t s = 1; s < run->done->len; s++)
        for (size_t r = 0; r < run->request_count; r++)
            features_append(slots[0].outputs[r], slots[s].outputs[r], 0,
                            slots[s].outputs[r]->rows->count);
    const bool delivered = run->done->len == 0 || run->deliver(run->data, slots[0].outputs, error);
    empty_slots(run, run->done);
    return delivered;
}

/* Item 0 does all that must go in order, while other threads analyse this batch: it delivers the
 * batch before, and decodes the next. */
static bool work(Task *task, size_t item, void *data, GError **error)
{
    Run *run = data;
    if (item == 0)
        return deliver_done(run, error) && (run->now.last || read_ahead(run, error));
    const Slot *slot = &g_array_index(run->slots, Slot, item - 1);
    const float *samples = run->now.samples + (slot->start - run->now.first);
    g_autoptr(Frame) frame = frame_take(run->analyser, samples, slot->count, task);
    for (size_t r = 0; r < run->request_count; r++) {
        const Request request = run->requests[r];
        Features *output = slot->outputs[r] = features_new(request.set->new_rows(run->analyser));
        request.set->extract(frame, request.settings, output->rows);
        add_places(run, slot, frame, output->places);
        g_assert(output->places->len == output->rows->count);
    }
    return task_check(task, error); /* a cancelled analysis gives rows that must not be kept */
}

static bool run_batches(Run *run, Task *task, GError **error)
{
    if (!read_ahead(run, error))
        return false;
    const double share = (double)run->batch / fmax(1, run->stream->expected_samples);
    const double left = 1 - task->spent;
    while (!run->now.last) {
        const Buffer used = run->now;
        run->now = run->ahead;
        run->ahead = used;
        if (run->framing == FRAMING_CLIP)
            pass_over_padding(run);
        plan_frames(run);
        const bool blind = run->stream->expected_samples == 0 && !run->now.last;
        Task part = task_part(task, blind ? 0 : left * share);
        if (!task_for(&part, run->slots->len + 1, work, run, error))
            return false;
        GArray *emptied = run->done;
        run->done = run->slots;
        run->slots = emptied;
    }
    return deliver_done(run, error);
}

bool framer_run(Framer *framer, const Request *requests, size_t count, Stream *stream,
                Framing framing, BatchFn *deliver, void *data, Task *task, GError **error)
{
    const Settings *settings = analyser_settings(framer->analyser);
    const int64_t span = settings_int(settings, SETTING_SPAN);
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    g_autoptr(GArray) done = g_array_new(false, false, sizeof(Slot));
    Run run = {.analyser = framer->analyser,
               .requests = requests,
               .request_count = count,
               .stream = stream,
               .framing = framing,
               .span = span,
               .hop = span / 2,
               .batch = (size_t)MAX(4 * span, MIN(BATCH_SAMPLES, MOST_BATCH_FRAMES * span)),
               .covered = -1,
               .slots = slots,
               .done = done,
               .deliver = deliver,
               .data = data};
    if (requests[0].set->short_frames) {
        run.short_frame = settings_int(settings, SETTING_FRAME);
        run.span = run.hop = span - span % run.short_frame;
    }
    const size_t capacity = run.batch + 2 * (size_t)span;
    float *memory = shelf_take(framer->buffers);
    if (!memory)
        memory = g_new(float, 2 * capacity);
    run.now.samples = memory;
    run.ahead.samples = memory + capacity;
    const bool finished = run_batches(&run, task, error);
    empty_slots(&run, slots);
    empty_slots(&run, done);
    shelf_put(framer->buffers, memory);
    return finished;
}
