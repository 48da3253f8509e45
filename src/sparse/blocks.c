/* Each worker reads a block, decomposes it, and leaves it to be joined in its turn. So a worker
 * that finishes early goes on to the next block, and does not wait for a slower one. */
#include "src/sparse/blocks.h"

#include "src/sparse/blocks_join.h"

#include <pthread.h>

/* Beyond this, frame numbers overflow. */
static const size_t MOST_BLOCKS = INT32_MAX / (PURSUIT_MOST_SAMPLES / (SMALLEST_WINDOW / 2));

struct Decomposer {
    PursuitPlan *plan;
    Shelf *pursuits;
};

/* Samples that have been read, straight into the pursuit that will decompose them. */
typedef struct {
    Pursuit *pursuit;
    const float *samples;
    size_t number, count;
} Input;

typedef struct {
    Decomposer *decomposer;
    Joiner *joiner;
    double share; /* of the task that a block amounts to */
    Task *task;   /* advanced by the worker that is joining */

    pthread_mutex_t reading; /* guards this group */
    Stream *stream;
    Input first; /* read ahead, until a worker takes it */
    size_t blocks_read;
    bool ended;

    pthread_mutex_t lock; /* guards this group */
    pthread_cond_t turned;
    Block **waiting; /* by number, modulo `places`; NULL until decomposed */
    size_t places, turn;
    bool joining, failed;
} Run;

Decomposer *decomposer_new(Windows windows, bool exact)
{
    Decomposer *decomposer = g_new(Decomposer, 1);
    decomposer->plan = pursuit_plan_new(windows, exact);
    decomposer->pursuits = shelf_new((GDestroyNotify)pursuit_free);
    return decomposer;
}

void decomposer_free(Decomposer *decomposer)
{
    shelf_free(decomposer->pursuits);
    pursuit_plan_free(decomposer->plan);
    g_free(decomposer);
}

static void input_release(const Run *run, const Input *input)
{
    if (input->pursuit)
        shelf_put(run->decomposer->pursuits, input->pursuit);
}

/* At the end of the stream the input stays empty. */
static bool read_input(Run *run, Input *input, GError **error)
{
    if (run->ended)
        return true;
    run->ended = true;
    if (run->blocks_read == MOST_BLOCKS)
        return fail_input(error, "the audio is longer than %zu samples",
                          MOST_BLOCKS * PURSUIT_MOST_SAMPLES);
    input->pursuit = shelf_take(run->decomposer->pursuits);
    if (!input->pursuit)
        input->pursuit = pursuit_new(run->decomposer->plan);
    float *samples = pursuit_input(input->pursuit);
    const ssize_t count = stream_read(run->stream, samples, PURSUIT_MOST_SAMPLES, error);
    if (count < 0)
        return false;
    *input = (Input){input->pursuit, samples, run->blocks_read++, (size_t)count};
    run->ended = count < PURSUIT_MOST_SAMPLES;
    return true;
}

/* Leaves the block waiting, and joins those whose turn has come unless another worker is at it.
 * Waiting for a place cannot deadlock: every earlier block is in the hands of a running worker.
 * False once any block has failed, but only that one's worker has an error. */
static bool hand_in(Run *run, size_t number, Block *block, GError **error)
{
    pthread_mutex_lock(&run->lock);
    while (number >= run->turn + run->places && !run->failed)
        pthread_cond_wait(&run->turned, &run->lock);
    if (run->failed)
        block_free(block);
    else
        run->waiting[number % run->places] = block;
    while (!run->joining && !run->failed && run->waiting[run->turn % run->places]) {
        Block *next = g_steal_pointer(&run->waiting[run->turn++ % run->places]);
        run->joining = true;
        pthread_mutex_unlock(&run->lock);
        const bool joined = joiner_add(run->joiner, next, error);
        task_advance(run->task, run->share);
        block_free(next);
        pthread_mutex_lock(&run->lock);
        run->joining = false;
        run->failed = !joined;
        pthread_cond_broadcast(&run->turned);
    }
    const bool failed = run->failed;
    pthread_mutex_unlock(&run->lock);
    return !failed;
}

static bool next_input(Run *run, Input *input, GError **error)
{
    pthread_mutex_lock(&run->reading);
    *input = run->first;
    run->first = (Input){0};
    const bool read = input->pursuit || read_input(run, input, error);
    pthread_mutex_unlock(&run->reading);
    return read;
}

static bool work(G_GNUC_UNUSED Task *task, G_GNUC_UNUSED size_t item, void *data, GError **error)
{
    Run *run = data;
    for (bool more = true; more;) {
        Input in;
        Block *block = next_input(run, &in, error) && in.count
                           ? block_new(run->joiner, in.number, in.pursuit, in.samples, in.count)
                           : NULL;
        input_release(run, &in);
        more = block && hand_in(run, in.number, block, error);
    }
    return !*error;
}

bool decomposer_run(Decomposer *decomposer, Stream *stream, const Depth *depths, size_t depth_count,
                    DepthTotals *totals, const BlockSink *sink, Task *task, GError **error)
{
    const size_t threads = (size_t)pool_threads(task->pool), places = 2 * threads;
    g_autoptr(Joiner) joiner =
        joiner_new(decomposer->plan, depths, depth_count, totals, sink, task);
    Run run = {
        .decomposer = decomposer,
        .joiner = joiner,
        .share = stream->expected_samples > 0 ? PURSUIT_MOST_SAMPLES / stream->expected_samples : 0,
        .task = task,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .stream = stream,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turned = PTHREAD_COND_INITIALIZER,
        .waiting = g_new0(Block *, places),
        .places = places};

    /* Reading the first block here tells whether other threads are worth starting. */
    Task workers = task_part(task, 0);
    const bool done = read_input(&run, &run.first, error) &&
                      task_for(&workers, run.ended ? 1 : threads, work, &run, error) &&
                      joiner_finish(joiner, error);
    if (done)
        task_finish(task);

    input_release(&run, &run.first);
    for (size_t place = 0; place < places; place++)
        block_free(run.waiting[place]);
    g_free(run.waiting);
    pthread_cond_destroy(&run.turned);
    pthread_mutex_destroy(&run.lock);
    pthread_mutex_destroy(&run.reading);
    return done;
}
