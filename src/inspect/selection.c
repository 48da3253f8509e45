#include "src/inspect/selection.h"

#include "src/audio/mix.h"

#include <pthread.h>
#include <string.h>

/* Synthesis passes over the whole book for each piece, so pieces are long. */
enum { PIECE = 1 << 20 };

/* The first `atoms`, summed over the whole of a held tape. */
typedef struct Sum {
    pthread_mutex_t lock;
    float *samples;
    size_t atoms;
} Sum;

static void sift(Selection *selection, const Sieve *sieve)
{
    const Book whole = selection->breakdown->book;
    const int rate = selection->breakdown->tape->rate;
    Atom *atoms = g_new(Atom, whole.count + 1);
    selection->ranks = g_new(uint32_t, whole.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        atoms[count] = whole.atoms[i];
        selection->ranks[count] = (uint32_t)i + 1;
        count += sieve_passes(sieve, whole.atoms[i], i + 1, rate);
    }
    selection->book = (Book){atoms, count};
}

Selection *selection_new(Breakdown *breakdown, const Sieve *sieve)
{
    Selection *selection = g_atomic_rc_box_new(Selection);
    *selection = (Selection){breakdown_ref(breakdown), breakdown->book, NULL, g_new0(Sum, 1)};
    pthread_mutex_init(&selection->sum->lock, NULL);
    if (sieve->narrows)
        sift(selection, sieve);
    return selection;
}

Selection *selection_ref(Selection *selection)
{
    return g_atomic_rc_box_acquire(selection);
}

static void selection_clear(void *data)
{
    Selection *selection = data;
    if (selection->ranks)
        g_free((Atom *)selection->book.atoms);
    g_free(selection->ranks);
    breakdown_unref(selection->breakdown);
    pthread_mutex_destroy(&selection->sum->lock);
    g_free(selection->sum->samples);
    g_free(selection->sum);
}

void selection_unref(Selection *selection)
{
    if (selection)
        g_atomic_rc_box_release_full(selection, selection_clear);
}

size_t selection_within(const Selection *selection, size_t rank)
{
    size_t low = 0, high = selection->book.count;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (selection_rank(selection, middle) <= rank)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static Passage within_audio(Passage passage)
{
    const size_t samples = passage.selection->breakdown->outline->samples;
    passage.first = MIN(passage.first, samples);
    passage.count = MIN(passage.count, samples - passage.first);
    return passage;
}

typedef struct {
    Stream stream;
    Passage rest; /* what is not yet in `piece` */
    float *piece;
    size_t filled, taken;
} Synthesis;

static ssize_t synthesis_read(Stream *stream, float *samples, size_t count,
                              G_GNUC_UNUSED GError **error)
{
    Synthesis *self = (Synthesis *)stream;
    size_t done = 0;
    while (done < count && (self->taken < self->filled || self->rest.count)) {
        if (self->taken == self->filled) {
            self->taken = 0;
            self->filled = MIN(self->rest.count, PIECE);
            memset(self->piece, 0, self->filled * sizeof *self->piece);
            bases_synthesise(self->rest.selection->breakdown->bases, passage_book(self->rest), 1,
                             self->piece, (int64_t)self->rest.first, self->filled);
            self->rest.first += self->filled;
            self->rest.count -= self->filled;
        }
        const size_t run = MIN(count - done, self->filled - self->taken);
        memcpy(samples + done, self->piece + self->taken, run * sizeof *samples);
        self->taken += run;
        done += run;
    }
    return (ssize_t)done;
}

static void synthesis_free(Stream *stream)
{
    Synthesis *self = (Synthesis *)stream;
    selection_unref(self->rest.selection);
    g_free(self->piece);
    g_free(self);
}

static Stream *synthesis_new(Passage passage)
{
    Synthesis *self = g_new(Synthesis, 1);
    *self = (Synthesis){.stream = {synthesis_read, synthesis_free, (double)passage.count},
                        .rest = passage,
                        .piece = g_new(float, MIN(passage.count, PIECE))};
    selection_ref(passage.selection);
    return &self->stream;
}

Stream *passage_open(Passage passage, Voice voice, Progress *progress, GError **error)
{
    passage = within_audio(passage);
    if (voice == VOICE_APPROXIMATION)
        return synthesis_new(passage);
    Stream *signal = tape_open(passage.selection->breakdown->tape, passage.first, passage.count,
                               progress, error);
    return signal && voice == VOICE_RESIDUAL ? mix_sum(signal, synthesis_new(passage), -1) : signal;
}

/* Going back by more than half starts afresh, which is quicker and sheds rounding errors. */
static void move_sum(const Selection *selection, size_t atoms)
{
    Sum *sum = selection->sum;
    const size_t samples = selection->breakdown->outline->samples;
    if (!sum->samples || atoms < sum->atoms / 2 || atoms == 0) {
        g_free(sum->samples);
        sum->samples = g_new0(float, samples);
        sum->atoms = 0;
    }
    const size_t low = MIN(atoms, sum->atoms), high = MAX(atoms, sum->atoms);
    bases_synthesise(selection->breakdown->bases, (Book){selection->book.atoms + low, high - low},
                     atoms > sum->atoms ? 1 : -1, sum->samples, 0, samples);
    sum->atoms = atoms;
}

static bool outline_streams(Passage passage, Outline *outline, Task *task, GError **error)
{
    g_autoptr(Stream) signal = passage_open(passage, VOICE_SIGNAL, task->progress, error);
    g_autoptr(Stream) atoms = synthesis_new(passage);
    return signal && outline_read(outline, signal, atoms, task, error);
}

Outline *passage_outline(Passage passage, size_t bins, Task *task, GError **error)
{
    passage = within_audio(passage);
    const Selection *selection = passage.selection;
    const Breakdown *breakdown = selection->breakdown;
    const GArray *held = breakdown->tape->held;
    const size_t stride = MAX(passage.count / bins, 1);
    if (!held && passage.atoms == breakdown->book.count && stride >= breakdown->outline->stride / 4)
        return outline_copy(breakdown->outline);
    g_autoptr(Outline) outline = outline_new(passage.first, stride);
    if (!held)
        return outline_streams(passage, outline, task, error) ? g_steal_pointer(&outline) : NULL;
    pthread_mutex_lock(&selection->sum->lock);
    move_sum(selection, passage.atoms);
    outline_add(outline, &g_array_index(held, float, passage.first),
                selection->sum->samples + passage.first, VOICE_APPROXIMATION, passage.count);
    pthread_mutex_unlock(&selection->sum->lock);
    return g_steal_pointer(&outline);
}

ssize_t passage_find(Passage passage, int64_t sample)
{
    ssize_t found = -1;
    int64_t nearest = INT64_MAX;
    for (size_t i = 0; i < passage.atoms && nearest > 0; i++) {
        const Atom atom = passage.selection->book.atoms[i];
        const int64_t centre = atom_start(atom) + atom.window / 2;
        const int64_t distance = ABS(sample - centre) - atom.window / 4;
        if (distance < nearest) {
            nearest = distance;
            found = (ssize_t)i;
        }
    }
    return found;
}
