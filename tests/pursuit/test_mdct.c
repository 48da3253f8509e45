#include "src/base/maths.h"
#include "src/sparse/plane.h"
#include "tests/pursuit/signals.h"
#include "tests/pursuit/textbook.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const Windows ALL_WINDOWS = 2 * LARGEST_WINDOW - SMALLEST_WINDOW;

/* Half of the bins drawn lie at an end of the spectrum. */
static Atom random_atom(Random *random, int window, int frame)
{
    const int hop = window / 2, inset = (int)random_below(random, 1 + (size_t)hop / 16);
    const int bins[] = {inset, hop - 1 - inset, (int)random_below(random, (size_t)hop)};
    const size_t pick = random_below(random, 4);
    return (Atom){window, frame, bins[MIN(pick, 2)], 1};
}

static void test_formula(void)
{
    const float one[] = {0, 0, 0, 0, 0, 1};
    const double hop = 64, u = 5 + hop / 2, bin = 9;
    g_assert_cmpfloat_with_epsilon(textbook_product((Atom){128, 0, 9, 1}, one, 6),
                                   sqrt(2 / hop) * sin(G_PI * (u + 0.5) / (2 * hop)) *
                                       cos(G_PI / hop * (u + (hop + 1) / 2) * (bin + 0.5)),
                                   1e-12);
}

static void test_forward(void)
{
    Random random = random_new(1, "forward");
    g_autoptr(Bases) bases = bases_new(ALL_WINDOWS);
    const size_t count = 2 * LARGEST_WINDOW;
    g_autofree float *signal = signal_new(SIGNAL_NOISE, count, &random);
    float *row = cpu_floats(LARGEST_WINDOW), *scratch = cpu_floats(LARGEST_WINDOW);
    for (int scale = 0; scale < bases->count; scale++) {
        const Mdct *mdct = &bases->scales[scale];
        bases->kernels->forward(mdct, signal + mdct->hop / 2, row, scratch);
        for (int i = 0; i < MIN(mdct->hop, 40); i++) {
            const Atom atom = random_atom(&random, 2 * mdct->hop, 1);
            g_assert_cmpfloat_with_epsilon(row[atom.bin], textbook_product(atom, signal, count),
                                           3e-6);
        }
    }
    free(row);
    free(scratch);
}

/* Atoms lie inside the span, across both its ends and beyond them; some are taken twice. */
static void test_synthesise(void)
{
    enum { ATOMS = 120, FIRST = -1001, COUNT = 30003 };
    Random random = random_new(2, "synthesise");
    g_autoptr(Bases) bases = bases_new(ALL_WINDOWS);
    Atom atoms[ATOMS];
    for (int i = 0; i < ATOMS; i++) {
        const int window = SMALLEST_WINDOW << i % MOST_SCALES;
        const int frame = (int)random_below(&random, 2 * COUNT / (size_t)window + 6) - 3;
        atoms[i] = i % 7 == 6 ? atoms[i - 1] : random_atom(&random, window, frame);
        atoms[i].amplitude = (float)random_uniform(&random) - 0.5F;
    }
    g_autofree float *made = g_new0(float, COUNT);
    g_autofree double *expected = g_new0(double, COUNT);
    bases_synthesise(bases, (Book){atoms, ATOMS}, -2, made, FIRST, COUNT);
    textbook_subtract((Book){atoms, ATOMS}, expected, FIRST, COUNT);
    for (int n = 0; n < COUNT; n++)
        g_assert_cmpfloat_with_epsilon(made[n], 2 * expected[n], 5e-7);
}

static void assert_under_ceilings(const Layer *layer)
{
    const MathsKernels *maths = maths_kernels();
    for (int frame = 0; frame < layer->frames; frame++)
        for (int band = 0; band < layer->hop >> layer->band_bits; band++)
            g_assert_cmpfloat(maths->peak(layer_row(layer, frame) + (band << layer->band_bits),
                                          1U << layer->band_bits),
                              <=, layer_ceilings(layer, frame >> layer->slice_bits)[band]);
}

static double layer_energy(const Layer *layer)
{
    const MathsKernels *maths = maths_kernels();
    double energy = 0;
    for (int frame = 0; frame < layer->frames; frame++)
        energy += maths->energy(layer_row(layer, frame), (size_t)layer->hop);
    return energy;
}

/* Taking an atom out of its own transform must leave next to nothing, at every ratio of scales. */
static void test_remove(void)
{
    enum { TILE = LARGEST_WINDOW, SPILL = 3 * TILE };
    Random random = random_new(3, "remove");
    for (int bits = 1; bits < MOST_SCALES; bits++) {
        const int shorter = bits % 2 && bits < 9 ? 4 * SMALLEST_WINDOW : SMALLEST_WINDOW;
        const int longer = shorter << bits, tile = MAX(longer, 16384);
        g_autoptr(Bases) bases = bases_new((Windows)(shorter | longer));
        Overlap overlaps[MOST_SCALES];
        overlap_init(&overlaps[bits], 1 << bits);
        Plane plane;
        plane_init(&plane, bases, overlaps, tile);
        float *memory = cpu_floats(plane_floats(&plane, (size_t)tile)),
              *samples = cpu_floats(2 * SPILL + TILE);
        for (int trial = 0; trial < 12; trial++) {
            const int scale = trial % 2, window = scale ? longer : shorter;
            const Atom atom =
                random_atom(&random, window, (int)random_below(&random, (size_t)(tile / window)));
            const Book book = {&atom, 1};
            plane_start(&plane, memory, samples + SPILL, (size_t)tile);
            bases_synthesise(bases, book, 1, samples, -SPILL, 2 * SPILL + TILE);
            plane_refresh(&plane, samples + SPILL);
            memset(samples + SPILL + atom_start(atom), 0, (size_t)window * sizeof *samples);

            const Layer *other = &plane.layers[!scale];
            g_assert_cmpfloat_with_epsilon(layer_energy(other), 1, 1e-5);
            const int frame = atom.frame + 2 * tile / window;
            plane.kernels->remove(&plane, scale, frame, atom.bin, 1);
            g_assert_cmpfloat(decibels(layer_energy(other)), <,
                              overlaps[bits].reach < REACH ? -26 : -34);
            plane.kernels->remove(&plane, scale, frame, atom.bin, 5);
            assert_under_ceilings(other);
        }
        free(memory);
        free(samples);
        plane_clear(&plane);
        overlap_clear(&overlaps[bits]);
    }
}

static void test_totals(void)
{
    const Atom atoms[] = {{128, 0, 0, -3}, {4096, 1, 2, 0.5F}, {4096, 1, 3, -0.5F}};
    ScaleTotals totals = {0};
    double sar[MOST_SCALES];
    scale_totals_sar(&totals, sar);
    g_assert_cmpfloat(sar[0], ==, 0);
    book_add_totals((Book){atoms, 3}, 128 | 512 | 4096, &totals);
    scale_totals_sar(&totals, sar);
    g_assert_true(totals.atoms[0] == 1 && totals.atoms[1] == 0 && totals.atoms[2] == 2);
    g_assert_true(sar[0] == 0.75 && sar[1] == 0 && sar[2] == 0.25);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/mdct/formula", test_formula);
    test_add_per_isa("/mdct/forward", test_forward);
    test_add_per_isa("/mdct/synthesise", test_synthesise);
    test_add_per_isa("/plane/remove", test_remove);
    g_test_add_func("/book/totals", test_totals);
    return test_run();
}
