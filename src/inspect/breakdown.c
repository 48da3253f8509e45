#include "src/inspect/breakdown.h"

#include "src/base/maths.h"
#include "src/sparse/blocks.h"

enum { LONG_STRIDE = 2048 };

/* Each partial breakdown copies the book, so they come at lengths that grow by this factor. */
static const double GROWTH = 1.15;

typedef struct {
    Tape *tape;
    BreakdownPlan plan;
    double expected;
    Breakdown *last; /* or NULL */
    Book pending;    /* what has come since; owned */
    Outline *outline;
    bool full;
} Builder;

static Book merge(Book a, Book b)
{
    Atom *atoms = g_new(Atom, a.count + b.count + 1);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const bool first = j == b.count || (i < a.count && fabsf(a.atoms[i].amplitude) >=
                                                               fabsf(b.atoms[j].amplitude));
        atoms[i + j] = first ? a.atoms[i] : b.atoms[j];
        i += first;
        j += !first;
    }
    return (Book){atoms, a.count + b.count};
}

/* Each atom takes its squared amplitude from the residual. Summing from the end, where the real
 * residual is known, keeps the small errors of the loud atoms from swamping the deep levels. */
static void trace_decay(Breakdown *breakdown)
{
    const Book book = breakdown->book;
    const double *energy = breakdown->outline->energy;
    double total = 0;
    for (size_t i = 0; i < book.count; i++) {
        total += (double)book.atoms[i].amplitude * book.atoms[i].amplitude;
        breakdown->loudest = MAX(breakdown->loudest, fabsf(book.atoms[i].amplitude));
    }
    double left = energy[VOICE_SIGNAL] > 0 ? energy[VOICE_RESIDUAL] / energy[VOICE_SIGNAL] : NAN;
    const double gain = (1 - left) / total;
    breakdown->left = g_new(float, book.count + 1);
    for (size_t i = book.count; i > 0; i--) {
        breakdown->left[i] = (float)left;
        left += gain * book.atoms[i - 1].amplitude * book.atoms[i - 1].amplitude;
    }
    breakdown->left[0] = isnan(left) ? NAN : 1;
}

/* Takes the book's atoms and the outline. */
static Breakdown *assemble(Tape *tape, Windows windows, Book book, Outline *outline)
{
    Breakdown *breakdown = g_atomic_rc_box_new(Breakdown);
    *breakdown = (Breakdown){.tape = tape_ref(tape),
                             .bases = bases_new(windows),
                             .book = book,
                             .outline = outline,
                             .length = outline->samples};
    trace_decay(breakdown);
    return breakdown;
}

static void catch_up(Builder *builder)
{
    g_autoptr(Breakdown) before = builder->last;
    builder->last = assemble(builder->tape, builder->plan.windows,
                             merge(before ? before->book : (Book){0}, builder->pending),
                             outline_copy(builder->outline));
    g_free((Atom *)builder->pending.atoms);
    builder->pending = (Book){0};
}

static bool take_book(void *data, Book book, GError **error)
{
    Builder *builder = data;
    const Book pending = builder->pending;
    builder->full = book.count + pending.count + (builder->last ? builder->last->book.count : 0) >
                    BREAKDOWN_MOST_ATOMS;
    if (builder->full)
        return fail(error, "there are too many atoms to show");
    builder->pending = merge(pending, book);
    g_free((Atom *)pending.atoms);
    return true;
}

static bool take_audio(void *data, const float *signal, const float *residual, size_t count,
                       G_GNUC_UNUSED GError **error)
{
    Builder *builder = data;
    outline_add(builder->outline, signal, residual, VOICE_RESIDUAL, count);
    const double done = (double)builder->outline->samples;
    const bool block_ends = count > PURSUIT_MOST_SAMPLES / 2; /* the other pieces are seams */
    if (!builder->plan.partial || !block_ends || done == builder->expected ||
        (builder->last && done < GROWTH * (double)builder->last->outline->samples))
        return true;
    catch_up(builder);
    builder->last->length = (size_t)fmax(done, fmin(builder->expected, 0x1p40));
    builder->plan.partial(builder->plan.data, breakdown_ref(builder->last));
    return true;
}

static bool build(Builder *builder, Task *task, GError **error)
{
    g_autoptr(Stream) stream = tape_open(builder->tape, 0, SIZE_MAX, task->progress, error);
    if (!stream)
        return false;
    builder->expected = stream->expected_samples;
    g_autoptr(Decomposer) decomposer = decomposer_new(builder->plan.windows, builder->plan.exact);
    g_autoptr(GError) failure = NULL;
    DepthTotals totals;
    const bool whole = decomposer_run(decomposer, stream, &builder->plan.depth, 1, &totals,
                                      &(BlockSink){take_book, take_audio, builder}, task, &failure);
    const size_t samples = builder->outline->samples;
    if (!whole && !(builder->full && samples)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!samples)
        return fail_input(error, "%s: there are no samples in it", builder->tape->clip.source.path);
    if (!whole)
        progress_notice(task->progress, NOTICE_WARNING,
                        "Only the first %zu s are shown: the rest would pass %d atoms. A lower SRR "
                        "takes fewer.",
                        samples / (size_t)builder->tape->rate, BREAKDOWN_MOST_ATOMS);
    catch_up(builder);
    return true;
}

Breakdown *breakdown_run(Tape *tape, BreakdownPlan plan, Task *task, GError **error)
{
    g_autoptr(Tape) held = tape_hold(tape, task->progress, error);
    if (!held)
        return NULL;
    g_autoptr(Outline) outline = outline_new(0, LONG_STRIDE);
    Builder builder = {.tape = held, .plan = plan, .outline = outline};
    if (!build(&builder, task, error))
        g_clear_pointer(&builder.last, breakdown_unref);
    g_free((Atom *)builder.pending.atoms);
    return builder.last;
}

Breakdown *breakdown_of_book(Tape *tape, Windows windows, Book book)
{
    const size_t count = tape->held->len;
    g_autoptr(Bases) bases = bases_new(windows);
    g_autofree float *sum = g_new0(float, count);
    bases_synthesise(bases, book, 1, sum, 0, count);
    Outline *outline = outline_new(0, LONG_STRIDE);
    outline_add(outline, (void *)tape->held->data, sum, VOICE_APPROXIMATION, count);
    return assemble(tape, windows, merge(book, (Book){0}), outline);
}

Breakdown *breakdown_ref(Breakdown *breakdown)
{
    return g_atomic_rc_box_acquire(breakdown);
}

static void breakdown_clear(void *data)
{
    Breakdown *breakdown = data;
    tape_unref(breakdown->tape);
    bases_free(breakdown->bases);
    g_free((Atom *)breakdown->book.atoms);
    outline_free(breakdown->outline);
    g_free(breakdown->left);
}

void breakdown_unref(Breakdown *breakdown)
{
    if (breakdown)
        g_atomic_rc_box_release_full(breakdown, breakdown_clear);
}

double breakdown_srr_db(const Breakdown *breakdown, size_t atoms)
{
    return decibels(1 / breakdown->left[atoms]);
}
