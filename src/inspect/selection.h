/* The atoms of a breakdown that pass a sieve, and the sound of the first so many of them.
 * A Selection counts its references, and may be used from any thread. */
#pragma once

#include "src/inspect/breakdown.h"
#include "src/inspect/sieve.h"

typedef struct {
    Breakdown *breakdown;
    Book book;
    uint32_t *ranks; /* NULL if there was nothing to sift */
    struct Sum *sum;
} Selection;

Selection *selection_new(Breakdown *breakdown, const Sieve *sieve);
Selection *selection_ref(Selection *selection);
void selection_unref(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_unref)

/* The rank, in the whole book, of the last of the first `atoms`; 0 for none. */
static inline size_t selection_rank(const Selection *selection, size_t atoms)
{
    return selection->ranks && atoms ? selection->ranks[atoms - 1] : atoms;
}

/* How many of its atoms are of this rank or an earlier one. */
size_t selection_within(const Selection *selection, size_t rank);

/* The first `atoms` of a selection, over samples [first, first + count). */
typedef struct {
    Selection *selection;
    size_t atoms, first, count;
} Passage;

static inline Book passage_book(Passage passage)
{
    return (Book){passage.selection->book.atoms, passage.atoms};
}

/* The stream holds its own reference. It ends where the decomposition does. */
Stream *passage_open(Passage passage, Voice voice, Progress *progress, GError **error);

/* In about `bins` steps. For a held tape, only the atoms that differ from the last call's are
 * synthesised. */
Outline *passage_outline(Passage passage, size_t bins, Task *task, GError **error);

/* The earliest atom whose middle half holds `sample`, else the nearest; −1 without atoms. */
ssize_t passage_find(Passage passage, int64_t sample);
