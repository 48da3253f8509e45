/* Each worker reads a block, decomposes it as if the signal were zero around it, and waits for its
 * turn to join it to the stream. The stream's residual is the sum of the blocks' residuals, which
 * overlap in a seam of one spill on each side of a boundary. The later block mends the seam. */
#include "src/sparse/blocks.h"

#include "src/base/maths.h"
#include "src/sparse/blocks_seam.h"

#include <pthread.h>
#include <string.h>

/* Beyond this, frame numbers overflow. */
static const size_t MOST_BLOCKS = INT32_MAX / (PURSUIT_MOST_SAMPLES / (SMALLEST_WINDOW / 2));

struct Decomposer {
    PursuitPlan *plan;
    Shelf *pursuits;
};

/* A block at one depth. `head` and `tail` are its residual over the seams that it has. */
typedef struct {
    size_t atoms;
    ScaleTotals scales;
    double energy, body_energy; /* of the whole residual; between the seams, inside the signal */
    float *head, *tail;
} Cut;

typedef struct {
    Pursuit *pursuit;
    float *samples;
    size_t number, count;
    Cut *cuts;
    Book book; /* the deepest */
} Block;

/* The blocks joined so far, at one depth. */
typedef struct {
    float *tail;
    double energy; /* of the residual, up to the tail */
    double power;  /* the residual energy per sample that the last block was allowed */
} Joined;

typedef struct {
    Decomposer *decomposer;
    const MathsKernels *maths;
    Windows windows;
    size_t spill;
    const Depth *depths;
    size_t depth_count, deepest;
    BlockSink sink;
    Task *task;

    pthread_mutex_t reading; /* guards this group */
    Stream *stream;
    double expected_samples;
    Block first; /* read ahead, until a worker takes it */
    size_t blocks_read;
    bool ended;

    pthread_mutex_t lock; /* guards this group */
    pthread_cond_t turned;
    size_t turn;
    bool failed;

    /* These belong to the block whose turn it is. */
    DepthTotals *totals;
    Joined *joined;
    Pursuit *mender;
    GArray *mends;       /* Atom: those of the seam mended last */
    float *last_samples; /* the signal over the first half of the open seam, if there is one */
    double signal_energy;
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

static void block_clear(const Run *run, Block *block)
{
    if (!block->pursuit)
        return;
    shelf_put(run->decomposer->pursuits, block->pursuit);
    for (size_t d = 0; d < run->depth_count; d++) {
        g_free(block->cuts[d].head);
        g_free(block->cuts[d].tail);
    }
    g_free(block->cuts);
    *block = (Block){0};
}

/* Reads straight into a pursuit. At the end of the stream the block stays empty. */
static bool read_block(Run *run, Block *block, GError **error)
{
    if (run->ended)
        return true;
    run->ended = true;
    if (run->blocks_read == MOST_BLOCKS)
        return fail_input(error, "the audio is longer than %zu samples",
                          MOST_BLOCKS * PURSUIT_MOST_SAMPLES);
    block->pursuit = shelf_take(run->decomposer->pursuits);
    if (!block->pursuit)
        block->pursuit = pursuit_new(run->decomposer->plan);
    block->cuts = g_new0(Cut, run->depth_count);
    block->samples = pursuit_input(block->pursuit);
    const ssize_t count = stream_read(run->stream, block->samples, PURSUIT_MOST_SAMPLES, error);
    if (count < 0)
        return false;
    block->number = run->blocks_read++;
    block->count = (size_t)count;
    run->ended = count < PURSUIT_MOST_SAMPLES;
    return true;
}

static bool has_tail(const Block *block)
{
    return block->count == PURSUIT_MOST_SAMPLES;
}

/* The samples that no other block reaches. */
typedef struct {
    size_t first, count;
} Body;

static Body block_body(const Run *run, const Block *block)
{
    const size_t first = block->number > 0 ? MIN(run->spill, block->count) : 0;
    return (Body){first, block->count - first - (has_tail(block) ? run->spill : 0)};
}

static float *copy(const float *samples, size_t count)
{
    return g_memdup2(samples, count * sizeof *samples);
}

static void cut_block(const Run *run, Block *block, size_t d)
{
    Cut *cut = &block->cuts[d];
    block->book = pursuit_reach(block->pursuit, run->depths[d]);
    cut->atoms = block->book.count;
    book_add_totals(block->book, run->windows, &cut->scales);

    const float *residual = pursuit_residual(block->pursuit);
    const Body body = block_body(run, block);
    cut->energy = pursuit_residual_energy(block->pursuit);
    cut->body_energy = run->maths->energy(residual + run->spill + body.first, body.count);
    if (block->number > 0)
        cut->head = copy(residual, 2 * run->spill);
    if (has_tail(block))
        cut->tail = copy(residual + block->count, 2 * run->spill);
}

/* The deepest comes last, so that its book, residual and mends are at hand for the sink. */
static size_t nth_depth(const Run *run, size_t n)
{
    return (run->deepest + 1 + n) % run->depth_count;
}

static Book mends(const Run *run)
{
    return (Book){(const Atom *)(void *)run->mends->data, run->mends->len};
}

/* Adds the open tail to the cut's head. The sum may hold what the two held apart, and whatever the
 * block has to spare under its `target` energy. */
static void close_seam(Run *run, const Block *block, size_t d, double target)
{
    Cut *cut = &block->cuts[d];
    Joined *joined = &run->joined[d];
    const size_t size = 2 * run->spill;
    const Seam seam = {.residual = cut->head,
                       .count = run->spill + block_body(run, block).first,
                       .most_energy = run->maths->energy(joined->tail, size) +
                                      run->maths->energy(cut->head, size) +
                                      fmax(target - cut->energy, 0),
                       .fair_power = fmax(joined->power, target / (double)block->count),
                       .most_atoms = run->depths[d].atoms - cut->atoms};
    run->maths->add_scaled(cut->head, 1, joined->tail, size);
    if (!run->mender)
        run->mender = pursuit_new(run->decomposer->plan);
    seam_mend(seam, run->decomposer->plan, run->mender, run->task->progress, run->mends);
    cut->atoms += run->mends->len;
    book_add_totals(mends(run), run->windows, &cut->scales);
    joined->energy += run->maths->energy(cut->head, seam.count);
}

static void add_cut(Run *run, const Block *block, size_t d)
{
    Cut *cut = &block->cuts[d];
    Joined *joined = &run->joined[d];
    const double target =
        pursuit_signal_energy(block->pursuit) * energy_ratio(-run->depths[d].srr_db);
    if (block->number > 0)
        close_seam(run, block, d, target);
    joined->energy += cut->body_energy;
    joined->power = target / (double)block->count;
    g_free(joined->tail);
    joined->tail = g_steal_pointer(&cut->tail);

    DepthTotals *totals = &run->totals[d];
    totals->samples += block->count;
    totals->atoms += cut->atoms;
    for (int scale = 0; scale < MOST_SCALES; scale++) {
        totals->scales.atoms[scale] += cut->scales.atoms[scale];
        totals->scales.amplitude[scale] += cut->scales.amplitude[scale];
    }
}

static bool deliver_book(const Run *run, const Block *block, Book book, GError **error)
{
    if (!run->sink.book || book.count == 0)
        return true;
    if (block->number == 0)
        return run->sink.book(run->sink.data, book, error);
    g_autofree Atom *atoms = g_memdup2(book.atoms, book.count * sizeof *atoms);
    for (size_t i = 0; i < book.count; i++)
        atoms[i].frame += (int32_t)block->number * (2 * PURSUIT_MOST_SAMPLES / atoms[i].window);
    return run->sink.book(run->sink.data, (Book){atoms, book.count}, error);
}

static bool deliver_audio(const Run *run, const float *signal, const float *residual, size_t count,
                          GError **error)
{
    return !run->sink.audio || count == 0 ||
           run->sink.audio(run->sink.data, signal, residual, count, error);
}

static bool deliver(const Run *run, const Block *block, GError **error)
{
    const Cut *cut = &block->cuts[run->deepest];
    if (!task_check(run->task, error) || !deliver_book(run, block, mends(run), error) ||
        !deliver_book(run, block, block->book, error))
        return false;
    const Body body = block_body(run, block);
    if (block->number > 0 &&
        !(deliver_audio(run, run->last_samples, cut->head, run->spill, error) &&
          deliver_audio(run, block->samples, cut->head + run->spill, body.first, error)))
        return false;
    const float *residual = pursuit_residual(block->pursuit) + run->spill;
    return deliver_audio(run, block->samples + body.first, residual + body.first, body.count,
                         error);
}

static bool join_block(Run *run, const Block *block, GError **error)
{
    for (size_t n = 0; n < run->depth_count; n++)
        add_cut(run, block, nth_depth(run, n));
    run->signal_energy += pursuit_signal_energy(block->pursuit);
    if (!deliver(run, block, error))
        return false;
    g_clear_pointer(&run->last_samples, g_free);
    if (has_tail(block))
        run->last_samples = copy(block->samples + block->count - run->spill, run->spill);
    if (run->expected_samples > 0)
        task_advance(run->task, (double)block->count / run->expected_samples);
    return true;
}

/* False once another block has failed. */
static bool await_turn(Run *run, const Block *block)
{
    pthread_mutex_lock(&run->lock);
    while (run->turn != block->number && !run->failed)
        pthread_cond_wait(&run->turned, &run->lock);
    const bool failed = run->failed;
    pthread_mutex_unlock(&run->lock);
    return !failed;
}

static void pass_turn(Run *run, bool failed)
{
    pthread_mutex_lock(&run->lock);
    run->turn++;
    run->failed |= failed;
    pthread_cond_broadcast(&run->turned);
    pthread_mutex_unlock(&run->lock);
}

static bool next_block(Run *run, Block *block, GError **error)
{
    pthread_mutex_lock(&run->reading);
    *block = run->first;
    run->first = (Block){0};
    const bool read = block->pursuit || read_block(run, block, error);
    pthread_mutex_unlock(&run->reading);
    return read;
}

/* Waiting cannot deadlock: every earlier block is in the hands of a running worker. */
static bool work(Task *task, G_GNUC_UNUSED size_t item, void *data, GError **error)
{
    Run *run = data;
    bool fine = true, more = true;
    while (fine && more) {
        Block block;
        fine = next_block(run, &block, error);
        more = block.count > 0;
        if (more) {
            pursuit_start_carefully(block.pursuit, block.samples, block.count, task->progress);
            for (size_t n = 0; n < run->depth_count; n++)
                cut_block(run, &block, nth_depth(run, n));
            more = await_turn(run, &block);
        }
        if (more) {
            fine = join_block(run, &block, error);
            pass_turn(run, !fine);
        }
        block_clear(run, &block);
    }
    return fine;
}

/* A stream that ends with a whole block leaves its last seam open. */
static bool finish(const Run *run, GError **error)
{
    for (size_t d = 0; d < run->depth_count; d++) {
        const Joined *joined = &run->joined[d];
        const double rest = joined->tail ? run->maths->energy(joined->tail, run->spill) : 0;
        run->totals[d].reached_db =
            run->signal_energy > 0 ? decibels(run->signal_energy / (joined->energy + rest)) : NAN;
    }
    return !run->last_samples ||
           deliver_audio(run, run->last_samples, run->joined[run->deepest].tail, run->spill, error);
}

static size_t find_deepest(const Depth *depths, size_t count)
{
    size_t deepest = 0;
    for (size_t d = 1; d < count; d++)
        if (depths[d].srr_db > depths[deepest].srr_db ||
            (depths[d].srr_db == depths[deepest].srr_db && depths[d].atoms > depths[deepest].atoms))
            deepest = d;
    return deepest;
}

bool decomposer_run(Decomposer *decomposer, Stream *stream, const Depth *depths, size_t depth_count,
                    DepthTotals *totals, const BlockSink *sink, Task *task, GError **error)
{
    g_assert(depth_count > 0);
    memset(totals, 0, depth_count * sizeof *totals);
    Run run = {.decomposer = decomposer,
               .maths = maths_kernels(),
               .windows = pursuit_plan_bases(decomposer->plan)->windows,
               .spill = pursuit_plan_spill(decomposer->plan),
               .depths = depths,
               .depth_count = depth_count,
               .deepest = find_deepest(depths, depth_count),
               .sink = sink ? *sink : (BlockSink){0},
               .task = task,
               .reading = PTHREAD_MUTEX_INITIALIZER,
               .stream = stream,
               .expected_samples = stream->expected_samples,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .turned = PTHREAD_COND_INITIALIZER,
               .totals = totals,
               .joined = g_new0(Joined, depth_count),
               .mends = g_array_new(false, false, sizeof(Atom))};

    /* Reading the first block here tells whether other threads are worth starting. */
    Task workers = task_part(task, 0);
    const bool done =
        read_block(&run, &run.first, error) &&
        task_for(&workers, run.ended ? 1 : (size_t)pool_threads(task->pool), work, &run, error) &&
        finish(&run, error);
    if (done)
        task_finish(task);

    block_clear(&run, &run.first);
    for (size_t d = 0; d < depth_count; d++)
        g_free(run.joined[d].tail);
    g_free(run.joined);
    g_clear_pointer(&run.mender, pursuit_free);
    g_array_unref(run.mends);
    g_free(run.last_samples);
    pthread_cond_destroy(&run.turned);
    pthread_mutex_destroy(&run.lock);
    pthread_mutex_destroy(&run.reading);
    return done;
}
