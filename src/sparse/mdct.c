#include "src/sparse/mdct.h"

#include "src/base/maths.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

/* Tables are filled by rotation in double: calling sin for each value would cost a millisecond. */
static void mdct_init(Mdct *mdct, int hop)
{
    const size_t size = (size_t)hop;
    *mdct = (Mdct){hop, cpu_floats(2 * size), cpu_floats(size), cpu_floats(size), fft_new(hop / 2)};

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
    }
    g_free(bases);
}

/* The atoms that reach [first, end), as one linked list for each frame. Links count from 1. */
typedef struct {
    int64_t first_frame[MOST_SCALES];
    size_t first_list[MOST_SCALES + 1];
    uint32_t *heads, *next;
} FrameLists;

static FrameLists list_by_frame(const Bases *bases, Book book, int64_t first, int64_t end)
{
    FrameLists lists = {0};
    for (int scale = 0; scale < bases->count; scale++) {
        const int hop = bases->scales[scale].hop;
        lists.first_frame[scale] = first / hop - 3;
        lists.first_list[scale + 1] = lists.first_list[scale] + (size_t)((end - first) / hop + 6);
    }
    lists.heads = g_new0(uint32_t, lists.first_list[bases->count]);
    lists.next = g_new(uint32_t, book.count + 1);
    for (uint32_t link = 1; link <= book.count; link++) {
        const Atom atom = book.atoms[link - 1];
        if (atom_start(atom) >= end || atom_start(atom) + atom.window <= first)
            continue;
        const int scale = windows_scale(bases->windows, atom.window);
        uint32_t *head =
            &lists.heads[lists.first_list[scale] + (size_t)(atom.frame - lists.first_frame[scale])];
        lists.next[link] = *head;
        *head = link;
    }
    return lists;
}

void bases_synthesise(const Bases *bases, Book book, float gain, float *samples, int64_t first,
                      size_t count)
{
    if (book.count == 0)
        return;
    const int64_t end = first + (int64_t)count;
    const FrameLists lists = list_by_frame(bases, book, first, end);
    const size_t longest = (size_t)bases->longest_hop;
    float *coefficients = cpu_floats(5 * longest);
    float *scratch = coefficients + longest, *edge = scratch + 2 * longest;

    for (size_t list = 0; list < lists.first_list[bases->count]; list++) {
        const uint32_t head = lists.heads[list];
        if (!head)
            continue;
        for (uint32_t link = head; link; link = lists.next[link])
            coefficients[book.atoms[link - 1].bin] += gain * book.atoms[link - 1].amplitude;

        const Atom atom = book.atoms[head - 1];
        const Mdct *mdct = &bases->scales[windows_scale(bases->windows, atom.window)];
        const int64_t start = atom_start(atom), stop = start + atom.window;
        if (start >= first && stop <= end) {
            bases->kernels->add_inverse(mdct, coefficients, samples + (start - first), scratch);
        } else {
            memset(edge, 0, (size_t)atom.window * sizeof *edge);
            bases->kernels->add_inverse(mdct, coefficients, edge, scratch);
            for (int64_t n = MAX(start, first); n < MIN(stop, end); n++)
                samples[n - first] += edge[n - start];
        }
        for (uint32_t link = head; link; link = lists.next[link])
            coefficients[book.atoms[link - 1].bin] = 0;
    }
    free(coefficients);
    g_free(lists.heads);
    g_free(lists.next);
}
