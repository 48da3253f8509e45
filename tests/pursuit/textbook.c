#include "tests/pursuit/textbook.h"

#include "src/base/maths.h"
#include "src/sparse/mdct.h"

#include <stdlib.h>

/* The formula's angles are all multiples of π/4L, so one table of cosines serves every hop. */
enum { TURN = 4 * LARGEST_WINDOW };

static const double *cosines(void)
{
    static double table[TURN];
    if (table[0] == 0)
        for (int i = 0; i < TURN; i++)
            table[i] = cos(2 * G_PI * i / TURN);
    return table;
}

/* The atom over those of its samples u in [from, to) that lie inside a signal. */
typedef struct {
    const double *cosine;
    unsigned unit, hop, odd_bin;
    int from, to;
    int64_t offset; /* from u to a place in the signal */
    double norm;
} Wave;

static Wave wave_within(Atom atom, int64_t first, size_t count)
{
    const int64_t offset = atom_start(atom) - first;
    return (Wave){cosines(),
                  LARGEST_WINDOW / (unsigned)atom.window,
                  (unsigned)atom.window / 2,
                  2 * (unsigned)atom.bin + 1,
                  (int)CLAMP(-offset, 0, atom.window),
                  (int)CLAMP((int64_t)count - offset, 0, atom.window),
                  offset,
                  sqrt(4.0 / atom.window)};
}

static inline double wave_at(Wave w, unsigned u)
{
    return w.norm * w.cosine[(w.unit * (2 * u + 1) - TURN / 4) % TURN] *
           w.cosine[w.unit * (2 * u + w.hop + 1) * w.odd_bin % TURN];
}

double textbook_product(Atom atom, const float *signal, size_t count)
{
    const Wave wave = wave_within(atom, 0, count);
    double sum = 0;
    for (int u = wave.from; u < wave.to; u++)
        sum += signal[wave.offset + u] * wave_at(wave, (unsigned)u);
    return sum;
}

void textbook_subtract(Book book, double *samples, int64_t first, size_t count)
{
    for (size_t i = 0; i < book.count; i++) {
        const Wave wave = wave_within(book.atoms[i], first, count);
        const double amplitude = book.atoms[i].amplitude;
        for (int u = wave.from; u < wave.to; u++)
            samples[wave.offset + u] -= amplitude * wave_at(wave, (unsigned)u);
    }
}

static double energy_of(const float *signal, size_t count)
{
    double energy = 0;
    for (size_t n = 0; n < count; n++)
        energy += (double)signal[n] * signal[n];
    return energy;
}

double textbook_srr_db(Book book, const float *signal, size_t count)
{
    g_autofree double *residual = g_new(double, count);
    for (size_t n = 0; n < count; n++)
        residual[n] = signal[n];
    textbook_subtract(book, residual, 0, count);
    double left = 0;
    for (size_t n = 0; n < count; n++)
        left += residual[n] * residual[n];
    return decibels(energy_of(signal, count) / left);
}

size_t textbook_count(Book book, const float *signal, size_t count, double srr_db)
{
    double excess = energy_of(signal, count) * (1 - energy_ratio(-srr_db));
    size_t atoms = 0;
    for (; excess > 0 && atoms < book.count; atoms++)
        excess -= (double)book.atoms[atoms].amplitude * book.atoms[atoms].amplitude;
    return atoms;
}

/* The residual starts `margin` samples before the signal. Each frame remembers its peak. */
typedef struct {
    const Bases *bases;
    int margin, length;
    float *residual, *scratch, *coefficients, *peaks; /* the last two: [scale][length] */
} Textbook;

static void transform(const Textbook *t, int from, int to)
{
    const MathsKernels *maths = maths_kernels();
    for (int scale = 0; scale < t->bases->count; scale++) {
        const Mdct *mdct = &t->bases->scales[scale];
        const int hop = mdct->hop, last = MIN((to + hop / 2 - 1) / hop, t->length / hop - 2);
        for (int frame = MAX((from - hop / 2) / hop, 1); frame <= last; frame++) {
            float *row = t->coefficients + scale * t->length + frame * hop;
            t->bases->kernels->forward(mdct, t->residual + frame * hop - hop / 2, row, t->scratch);
            t->peaks[scale * t->length + frame] = maths->peak(row, (size_t)hop);
        }
    }
}

static Atom largest(const Textbook *t)
{
    int scale = 0, frame = 0, bin = 0;
    for (int s = 0; s < t->bases->count; s++)
        for (int f = 0, end = t->length / t->bases->scales[s].hop; f < end; f++)
            if (t->peaks[s * t->length + f] > t->peaks[scale * t->length + frame]) {
                scale = s;
                frame = f;
            }
    const int hop = t->bases->scales[scale].hop;
    const float *row = t->coefficients + scale * t->length + frame * hop;
    while (fabsf(row[bin]) != t->peaks[scale * t->length + frame])
        bin++;
    return (Atom){2 * hop, frame - t->margin / hop, bin, row[bin]};
}

GArray *textbook_pursuit(Windows windows, const float *signal, size_t count, double srr_db)
{
    g_autoptr(Bases) bases = bases_new(windows);
    const int hop = bases->longest_hop, length = ((int)count / hop + 9) * hop;
    Textbook t = {.bases = bases, .margin = 4 * hop, .length = length};
    t.residual = cpu_floats((size_t)length);
    t.scratch = cpu_floats(2 * (size_t)hop);
    t.coefficients = cpu_floats((size_t)bases->count * (size_t)length);
    t.peaks = cpu_floats((size_t)bases->count * (size_t)length);
    memcpy(t.residual + t.margin, signal, count * sizeof *signal);
    transform(&t, t.margin, t.margin + (int)count);

    GArray *atoms = g_array_new(false, false, sizeof(Atom));
    for (double excess = energy_of(signal, count) * (1 - energy_ratio(-srr_db)); excess > 0;) {
        const Atom atom = largest(&t);
        const Wave wave = wave_within(atom, -t.margin, (size_t)length);
        for (int u = wave.from; u < wave.to; u++)
            t.residual[wave.offset + u] -= (float)(atom.amplitude * wave_at(wave, (unsigned)u));
        transform(&t, (int)wave.offset, (int)wave.offset + atom.window);
        g_array_append_val(atoms, atom);
        excess -= (double)atom.amplitude * atom.amplitude;
    }

    free(t.coefficients);
    free(t.peaks);
    free(t.residual);
    free(t.scratch);
    return atoms;
}
