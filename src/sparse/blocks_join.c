/* The stream's residual is the sum of the blocks' residuals, which overlap in a seam of one spill
 * on each side of a boundary. The later block mends the seam. */
#include "src/sparse/blocks_join.h"

#include "src/base/maths.h"
#include "src/sparse/blocks_seam.h"

#include <string.h>

/* A block at one depth. `head` and `tail` are its residual over the seams that it has. */
typedef struct {
    size_t atoms;
    ScaleTotals scales;
    double energy, body_energy; /* of the whole residual; between the seams, inside the signal */
    float *head, *tail;
} Cut;

struct Block {
    size_t number, count, depth_count;
    double energy;
    Cut *cuts;
    /* Only for a sink that takes them: the deepest book, and `count` samples of each. */
    Atom *atoms;
    float *samples, *residual;
};

/* The blocks joined so far, at one depth. */
typedef struct {
    float *tail;
    double energy; /* of the residual, up to the tail */
    double power;  /* the residual energy per sample that the last block was allowed */
} Joined;

struct Joiner {
    const PursuitPlan *plan;
    const MathsKernels *maths;
    const Task *task;
    Windows windows;
    size_t spill;
    const Depth *depths;
    size_t depth_count, deepest;
    BlockSink sink;

    /* These change as blocks are added. */
    DepthTotals *totals;
    Joined *joined;
    Pursuit *mender;
    GArray *mends;       /* Atom: those of the seam mended last */
    float *last_samples; /* the signal over the first half of the open seam, if there is one */
    double signal_energy;
};

static size_t find_deepest(const Depth *depths, size_t count)
{
    size_t deepest = 0;
    for (size_t d = 1; d < count; d++)
        if (depths[d].srr_db > depths[deepest].srr_db ||
            (depths[d].srr_db == depths[deepest].srr_db && depths[d].atoms > depths[deepest].atoms))
            deepest = d;
    return deepest;
}

Joiner *joiner_new(const PursuitPlan *plan, const Depth *depths, size_t depth_count,
                   DepthTotals *totals, const BlockSink *sink, const Task *task)
{
    g_assert(depth_count > 0);
    Joiner *joiner = g_new(Joiner, 1);
    *joiner = (Joiner){.plan = plan,
                       .maths = maths_kernels(),
                       .task = task,
                       .windows = pursuit_plan_bases(plan)->windows,
                       .spill = pursuit_plan_spill(plan),
                       .depths = depths,
                       .depth_count = depth_count,
                       .deepest = find_deepest(depths, depth_count),
                       .sink = sink ? *sink : (BlockSink){0},
                       .totals = memset(totals, 0, depth_count * sizeof *totals),
                       .joined = g_new0(Joined, depth_count),
                       .mends = g_array_new(false, false, sizeof(Atom))};
    return joiner;
}

void joiner_free(Joiner *joiner)
{
    for (size_t d = 0; d < joiner->depth_count; d++)
        g_free(joiner->joined[d].tail);
    g_free(joiner->joined);
    g_clear_pointer(&joiner->mender, pursuit_free);
    g_array_unref(joiner->mends);
    g_free(joiner->last_samples);
    g_free(joiner);
}

static bool has_tail(const Block *block)
{
    return block->count == PURSUIT_MOST_SAMPLES;
}

/* The samples that no other block reaches. */
typedef struct {
    size_t first, count;
} Body;

static Body block_body(const Joiner *joiner, const Block *block)
{
    const size_t first = block->number > 0 ? MIN(joiner->spill, block->count) : 0;
    return (Body){first, block->count - first - (has_tail(block) ? joiner->spill : 0)};
}

static float *copy(const float *samples, size_t count)
{
    return g_memdup2(samples, count * sizeof *samples);
}

static Book cut_block(const Joiner *joiner, Block *block, Pursuit *pursuit, size_t d)
{
    Cut *cut = &block->cuts[d];
    const Book book = pursuit_reach(pursuit, joiner->depths[d]);
    cut->atoms = book.count;
    book_add_totals(book, joiner->windows, &cut->scales);

    const float *residual = pursuit_residual(pursuit);
    const Body body = block_body(joiner, block);
    cut->energy = pursuit_residual_energy(pursuit);
    cut->body_energy = joiner->maths->energy(residual + joiner->spill + body.first, body.count);
    if (block->number > 0)
        cut->head = copy(residual, 2 * joiner->spill);
    if (has_tail(block))
        cut->tail = copy(residual + block->count, 2 * joiner->spill);
    return book;
}

/* The deepest comes last, so that its book, residual and mends are at hand for the sink. */
static size_t nth_depth(const Joiner *joiner, size_t n)
{
    return (joiner->deepest + 1 + n) % joiner->depth_count;
}

Block *block_new(const Joiner *joiner, size_t number, Pursuit *pursuit, const float *samples,
                 size_t count)
{
    Block *block = g_new(Block, 1);
    *block = (Block){.number = number,
                     .count = count,
                     .depth_count = joiner->depth_count,
                     .cuts = g_new0(Cut, joiner->depth_count)};
    pursuit_start_carefully(pursuit, samples, count, joiner->task->progress);
    block->energy = pursuit_signal_energy(pursuit);
    Book book = {0};
    for (size_t n = 0; n < joiner->depth_count; n++)
        book = cut_block(joiner, block, pursuit, nth_depth(joiner, n));
    if (joiner->sink.book)
        block->atoms = g_memdup2(book.atoms, book.count * sizeof *book.atoms);
    if (joiner->sink.audio) {
        block->samples = copy(samples, count);
        block->residual = copy(pursuit_residual(pursuit) + joiner->spill, count);
    }
    return block;
}

void block_free(Block *block)
{
    if (!block)
        return;
    for (size_t d = 0; d < block->depth_count; d++) {
        g_free(block->cuts[d].head);
        g_free(block->cuts[d].tail);
    }
    g_free(block->cuts);
    g_free(block->atoms);
    g_free(block->samples);
    g_free(block->residual);
    g_free(block);
}

static Book mends(const Joiner *joiner)
{
    return (Book){(const Atom *)(void *)joiner->mends->data, joiner->mends->len};
}

/* Adds the open tail to the cut's head. The sum may hold what the two held apart, and whatever the
 * block has to spare under its `target` energy. */
static void close_seam(Joiner *joiner, const Block *block, size_t d, double target)
{
    Cut *cut = &block->cuts[d];
    Joined *joined = &joiner->joined[d];
    const size_t size = 2 * joiner->spill;
    const Seam seam = {.residual = cut->head,
                       .count = joiner->spill + block_body(joiner, block).first,
                       .most_energy = joiner->maths->energy(joined->tail, size) +
                                      joiner->maths->energy(cut->head, size) +
                                      fmax(target - cut->energy, 0),
                       .fair_power = fmax(joined->power, target / (double)block->count),
                       .most_atoms = joiner->depths[d].atoms - cut->atoms};
    joiner->maths->add_scaled(cut->head, 1, joined->tail, size);
    if (!joiner->mender)
        joiner->mender = pursuit_new(joiner->plan);
    seam_mend(seam, joiner->plan, joiner->mender, joiner->task->progress, joiner->mends);
    joiner->totals[d].atoms += joiner->mends->len;
    book_add_totals(mends(joiner), joiner->windows, &cut->scales);
    joined->energy += joiner->maths->energy(cut->head, seam.count);
}

static void add_cut(Joiner *joiner, const Block *block, size_t d)
{
    Cut *cut = &block->cuts[d];
    Joined *joined = &joiner->joined[d];
    const double target = block->energy * energy_ratio(-joiner->depths[d].srr_db);
    if (block->number > 0)
        close_seam(joiner, block, d, target);
    joined->energy += cut->body_energy;
    joined->power = target / (double)block->count;
    g_free(joined->tail);
    joined->tail = g_steal_pointer(&cut->tail);

    DepthTotals *totals = &joiner->totals[d];
    totals->samples += block->count;
    totals->atoms += cut->atoms;
    for (int scale = 0; scale < MOST_SCALES; scale++) {
        totals->scales.atoms[scale] += cut->scales.atoms[scale];
        totals->scales.amplitude[scale] += cut->scales.amplitude[scale];
    }
}

/* Makes the frames of `atoms` count from the start of the stream. */
static bool deliver_atoms(const Joiner *joiner, const Block *block, Atom *atoms, size_t count,
                          GError **error)
{
    for (size_t i = 0; i < count; i++)
        atoms[i].frame += (int32_t)block->number * (2 * PURSUIT_MOST_SAMPLES / atoms[i].window);
    return count == 0 || joiner->sink.book(joiner->sink.data, (Book){atoms, count}, error);
}

static bool deliver_book(const Joiner *joiner, const Block *block, GError **error)
{
    return deliver_atoms(joiner, block, (Atom *)(void *)joiner->mends->data, joiner->mends->len,
                         error) &&
           deliver_atoms(joiner, block, block->atoms, block->cuts[joiner->deepest].atoms, error);
}

static bool deliver_samples(const Joiner *joiner, const float *signal, const float *residual,
                            size_t count, GError **error)
{
    return count == 0 || joiner->sink.audio(joiner->sink.data, signal, residual, count, error);
}

static bool deliver_audio(Joiner *joiner, const Block *block, GError **error)
{
    const float *head = block->cuts[joiner->deepest].head;
    const Body body = block_body(joiner, block);
    g_autofree float *last_samples = joiner->last_samples;
    joiner->last_samples =
        has_tail(block) ? copy(block->samples + block->count - joiner->spill, joiner->spill) : NULL;
    if (block->number > 0 &&
        !(deliver_samples(joiner, last_samples, head, joiner->spill, error) &&
          deliver_samples(joiner, block->samples, head + joiner->spill, body.first, error)))
        return false;
    return deliver_samples(joiner, block->samples + body.first, block->residual + body.first,
                           body.count, error);
}

bool joiner_add(Joiner *joiner, const Block *block, GError **error)
{
    for (size_t n = 0; n < joiner->depth_count; n++)
        add_cut(joiner, block, nth_depth(joiner, n));
    joiner->signal_energy += block->energy;
    return task_check(joiner->task, error) &&
           (!joiner->sink.book || deliver_book(joiner, block, error)) &&
           (!joiner->sink.audio || deliver_audio(joiner, block, error));
}

/* A stream that ends with a whole block leaves its last seam open. */
bool joiner_finish(const Joiner *joiner, GError **error)
{
    for (size_t d = 0; d < joiner->depth_count; d++) {
        const Joined *joined = &joiner->joined[d];
        const double rest = joined->tail ? joiner->maths->energy(joined->tail, joiner->spill) : 0;
        joiner->totals[d].reached_db =
            joiner->signal_energy > 0 ? decibels(joiner->signal_energy / (joined->energy + rest))
                                      : NAN;
    }
    return !joiner->last_samples ||
           deliver_samples(joiner, joiner->last_samples, joiner->joined[joiner->deepest].tail,
                           joiner->spill, error);
}
