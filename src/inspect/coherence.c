#include "src/inspect/coherence.h"

#include "src/base/blas.h"

#include <math.h>

enum { BLOCK = 128 };

typedef struct {
    const Rows *atoms;
    Twin *twins;
} Search;

static bool search_block(G_GNUC_UNUSED Task *task, size_t block, void *data,
                         G_GNUC_UNUSED GError **error)
{
    const Search *search = data;
    const Rows *atoms = search->atoms;
    const int count = (int)atoms->count, first = (int)block * BLOCK;
    const int rows = MIN(BLOCK, count - first);
    g_autofree float *products = g_new(float, (size_t)rows * atoms->count);
    blas_multiply(rows, count, atoms->columns, 1,
                  (Operand){rows_values(atoms, (size_t)first), atoms->columns, false},
                  (Operand){atoms->values, atoms->columns, true}, 0, products, count);
    for (int row = 0; row < rows; row++) {
        Twin twin = {-1, 0};
        for (int other = 0; other < count; other++) {
            const float coherence = fabsf(products[row * count + other]);
            if (other != first + row && (twin.atom < 0 || coherence > twin.coherence))
                twin = (Twin){other, coherence};
        }
        search->twins[first + row] = twin;
    }
    return true;
}

Twin *atoms_twins(const Rows *atoms, Task *task, GError **error)
{
    g_assert(atoms->count <= COHERENCE_MOST_ATOMS);
    g_autofree Twin *twins = g_new(Twin, atoms->count);
    return task_for(task, (atoms->count + BLOCK - 1) / BLOCK, search_block, &(Search){atoms, twins},
                    error)
               ? g_steal_pointer(&twins)
               : NULL;
}
