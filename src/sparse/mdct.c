#include "src/sparse/mdct.h"

#include "src/base/maths.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

/* Tables are filled by rotation in double: calling sin for each value would cost a millisecond. */
static void mdct_init(Mdct *mdct, int hop)
{
    const size_t size = (size_t)hop;
    *mdct = (Mdct){hop,
                   cpu_floats(2 * size),
                   cpu_floats(size),
                   cpu_floats(size),
                   fft_new(hop / 2),
                   hop <= LONGEST_BATCHED_HOP ? fft_new_batch(hop / 2, MDCT_BATCH) : NULL};

    double complex point = sqrt(2.0 / hop) * cexp(I * G_PI / (4 * hop));
    double complex step = cexp(I * G_PI / (2 * hop));
    for (int u = 0; u < hop; u++, point *= step)
        mdct->window[u] = mdct->window[2 * hop - 1 - u] = (float)cimag(point);

    point = cexp(I * G_PI / (8 * hop));
    step = cexp(I * G_PI / hop);
    for (int i = 0; i < hop; i += 2, point *= step) {
        mdct->cosines[i] = mdct->cosines[i + 1] = (float)creal(point);
        mdct->sines[i] = (float)cimag(point);
        mdct->sines[i + 1] = -mdct->sines[i];
    }
}

Bases *bases_new(Windows windows)
{
    g_assert(windows && windows % SMALLEST_WINDOW == 0 && windows < 2 * LARGEST_WINDOW);
    Bases *bases = g_new0(Bases, 1);
    bases->windows = windows;
    bases->count = windows_count(windows);
    for (int scale = 0; scale < bases->count; scale++)
        mdct_init(&bases->scales[scale], windows_at(windows, scale) / 2);
    bases->longest_hop = bases->scales[bases->count - 1].hop;
    bases->kernels = CPU_PICK(mdct_baseline, mdct_avx2, mdct_avx512);
    return bases;
}

void bases_free(Bases *bases)
{
    for (int scale = 0; scale < bases->count; scale++) {
        free(bases->scales[scale].window);
        free(bases->scales[scale].cosines);
        free(bases->scales[scale].sines);
        fft_free(bases->scales[scale].fft);
        fft_free(bases->scales[scale].batch);
    }
    g_free(bases);
}

/* The atoms that reach samples [first, end), sorted by scale and frame. */
typedef struct {
    int32_t bin;
    float amplitude;
} Term;

typedef struct {
    int64_t first, end, first_frame[MOST_SCALES];
    size_t first_list[MOST_SCALES + 1];
    int scales[32];   /* by log2 of the window */
    uint32_t *bounds; /* list i holds terms [bounds[i], bounds[i + 1]) */
    Term *terms;
    Windows windows; /* those that the book uses */
} FrameLists;

/* One list past the last holds the atoms that lie outside. */
static inline size_t list_of(const FrameLists *lists, size_t outside, Atom atom)
{
    if (atom_start(atom) >= lists->end || atom_start(atom) + atom.window <= lists->first)
        return outside;
    const int scale = lists->scales[__builtin_ctz((unsigned)atom.window)];
    return lists->first_list[scale] + (size_t)(atom.frame - lists->first_frame[scale]);
}

static FrameLists list_by_frame(const Bases *bases, Book book, int64_t first, int64_t end)
{
    FrameLists lists = {.first = first, .end = end};
    for (int scale = 0; scale < bases->count; scale++) {
        const int hop = bases->scales[scale].hop;
        lists.scales[__builtin_ctz(2 * (unsigned)hop)] = scale;
        lists.first_frame[scale] = first / hop - 3;
        lists.first_list[scale + 1] = lists.first_list[scale] + (size_t)((end - first) / hop + 6);
    }
    const size_t outside = lists.first_list[bases->count];
    lists.bounds = g_new0(uint32_t, outside + 1);
    lists.terms = g_new(Term, book.count);
    for (size_t i = 0; i < book.count; i++) {
        lists.bounds[list_of(&lists, outside, book.atoms[i])]++;
        lists.windows |= (Windows)book.atoms[i].window;
    }
    for (size_t list = 0; list < outside; list++)
        lists.bounds[list + 1] += lists.bounds[list];
    for (size_t i = 0; i < book.count; i++)
        lists.terms[--lists.bounds[list_of(&lists, outside, book.atoms[i])]] =
            (Term){book.atoms[i].bin, book.atoms[i].amplitude};
    return lists;
}

void bases_synthesise(const Bases *bases, Book book, float gain, float *samples, int64_t first,
                      size_t count)
{
    if (book.count == 0)
        return;
    const int64_t end = first + (int64_t)count;
    const FrameLists lists = list_by_frame(bases, book, first, end);
    const size_t longest = (size_t)windows_at(lists.windows, windows_count(lists.windows) - 1) / 2;
    float *coefficients = cpu_floats(5 * longest);
    float *scratch = coefficients + longest, *edge = scratch + 2 * longest;

    int scale = 0;
    for (size_t list = 0; list < lists.first_list[bases->count]; list++) {
        scale += list == lists.first_list[scale + 1];
        const Term *terms = lists.terms + lists.bounds[list];
        const uint32_t term_count = lists.bounds[list + 1] - lists.bounds[list];
        if (term_count == 0)
            continue;
        for (uint32_t i = 0; i < term_count; i++)
            coefficients[terms[i].bin] += gain * terms[i].amplitude;

        const Mdct *mdct = &bases->scales[scale];
        const int64_t frame = lists.first_frame[scale] + (int64_t)(list - lists.first_list[scale]);
        const Atom atom = {.window = 2 * mdct->hop, .frame = (int32_t)frame};
        const int64_t start = atom_start(atom), stop = start + atom.window;
        if (start >= first && stop <= end) {
            bases->kernels->add_inverse(mdct, coefficients, samples + (start - first), scratch);
        } else {
            memset(edge, 0, (size_t)atom.window * sizeof *edge);
            bases->kernels->add_inverse(mdct, coefficients, edge, scratch);
            for (int64_t n = MAX(start, first); n < MIN(stop, end); n++)
                samples[n - first] += edge[n - start];
        }
        for (uint32_t i = 0; i < term_count; i++)
            coefficients[terms[i].bin] = 0;
    }
    free(coefficients);
    g_free(lists.bounds);
    g_free(lists.terms);
}
