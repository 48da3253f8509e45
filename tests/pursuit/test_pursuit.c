#include "src/base/maths.h"
#include "src/sparse/pursuit.h"
#include "tests/pursuit/signals.h"
#include "tests/pursuit/textbook.h"
#include "tests/support/support.h"

static const double DEPTHS_DB[] = {1, 5, 10, 15, 20, 30, 40};

static Depth at_db(double srr_db)
{
    return (Depth){srr_db, SIZE_MAX};
}

static GArray *keep(Book book)
{
    return g_array_append_vals(g_array_new(false, false, sizeof(Atom)), book.atoms,
                               (unsigned)book.count);
}

static void assert_prefix(Book part, Book whole)
{
    g_assert_cmpuint(part.count, <=, whole.count);
    g_assert_cmpint(memcmp(part.atoms, whole.atoms, part.count * sizeof(Atom)), ==, 0);
}

/* The textbook is slow, so its books are made once for all the instruction sets. */
typedef struct {
    SignalKind kind;
    Windows windows;
    size_t count;
    double srr_db;
    float *signal;
    GArray *atoms;
} Case;

static Case cases[] = {
    {.kind = SIGNAL_NOISE, .windows = 2048 - 64, .count = 2000, .srr_db = 40},
    {.kind = SIGNAL_TONES, .windows = DEFAULT_WINDOWS, .count = 20000, .srr_db = 30},
    {.kind = SIGNAL_CLICKS, .windows = DEFAULT_WINDOWS, .count = 9000, .srr_db = 40},
    {.kind = SIGNAL_CHIRP, .windows = DEFAULT_WINDOWS, .count = 12000, .srr_db = 30},
    {.kind = SIGNAL_BURSTS, .windows = DEFAULT_WINDOWS, .count = 16384, .srr_db = 40},
    {.kind = SIGNAL_EDGES, .windows = DEFAULT_WINDOWS, .count = 8000, .srr_db = 30},
    {.kind = SIGNAL_BURSTS, .windows = 64 | 8192, .count = 8000, .srr_db = 20},
    {.kind = SIGNAL_NOISE, .windows = 128 | 256 | 1024, .count = 100000, .srr_db = 1},
};

static const Case *solved(size_t number)
{
    Case *c = &cases[number];
    if (!c->atoms) {
        Random random = random_new(number, "case");
        c->signal = signal_new(c->kind, c->count, &random);
        c->atoms = textbook_pursuit(c->windows, c->signal, c->count, c->srr_db);
    }
    return c;
}

static void test_counts(void)
{
    for (size_t number = 0; number < G_N_ELEMENTS(cases); number++) {
        const Case *c = solved(number);
        g_autoptr(PursuitPlan) plan = pursuit_plan_new(c->windows, false);
        g_autoptr(Pursuit) pursuit = pursuit_new(plan);
        pursuit_start_carefully(pursuit, c->signal, c->count, NULL);
        for (size_t d = 0; d < G_N_ELEMENTS(DEPTHS_DB) && DEPTHS_DB[d] <= c->srr_db; d++) {
            const size_t plain =
                textbook_count(book_of(c->atoms), c->signal, c->count, DEPTHS_DB[d]);
            const size_t tuned = pursuit_reach(pursuit, at_db(DEPTHS_DB[d])).count;
            g_assert_cmpuint(tuned, <=, plain + MAX(2, plain / 50));
        }
    }
}

/* Rounding breaks near ties either way, so only the start of a book is compared atom by atom. */
static void test_exact(void)
{
    enum { ATOMS = 100 };
    for (size_t number = 0; number < G_N_ELEMENTS(cases); number++) {
        const Case *c = solved(number);
        g_autoptr(PursuitPlan) plan = pursuit_plan_new(c->windows, true);
        g_autoptr(Pursuit) pursuit = pursuit_new(plan);
        pursuit_start(pursuit, c->signal, c->count, NULL);
        const Book book = pursuit_reach(pursuit, (Depth){c->srr_db, ATOMS});
        g_assert_cmpuint(book.count, ==, MIN(ATOMS, c->atoms->len));
        for (size_t i = 0; i < book.count; i++) {
            const Atom got = book.atoms[i], wanted = g_array_index(c->atoms, Atom, i);
            g_assert_true(got.window == wanted.window && got.frame == wanted.frame &&
                          got.bin == wanted.bin);
            g_assert_cmpfloat_with_epsilon(got.amplitude / wanted.amplitude, 1, 1e-4);
        }
    }
}

static void assert_true_book(Pursuit *pursuit, const float *signal, size_t count, double srr_db)
{
    const Book book = pursuit_reach(pursuit, at_db(srr_db));
    g_assert_cmpfloat(textbook_srr_db(book, signal, count), >=, srr_db - 0.01);
    const double spilled = pursuit_residual_energy(pursuit);
    g_assert_cmpfloat(decibels(pursuit_signal_energy(pursuit) / spilled), >=, srr_db - 1e-6);
}

/* Every kind of signal meets every level and length, with windows and depths drawn at random. */
static void test_truth(void)
{
    static const float levels[] = {1, 1e-30F, 1e30F, 1e-4F, 32768};
    static const size_t lengths[] = {1, 2, 63, 700, 1500, 2049, 5000};
    Random random = random_new((uint64_t)cpu_isa(), "truth");
    for (size_t trial = 0; trial < SIGNAL_KINDS * G_N_ELEMENTS(lengths); trial++) {
        const size_t count = lengths[trial % G_N_ELEMENTS(lengths)];
        const size_t scales = trial % 10 ? 8 : MOST_SCALES;
        const Windows drawn = (Windows)(1 + random_below(&random, (1U << scales) - 1));
        /* Long windows alone would need tens of thousands of atoms for a short signal. */
        const Windows windows = SMALLEST_WINDOW * (drawn % 32 ? drawn : drawn | 16);
        g_autofree float *signal = signal_new((SignalKind)(trial % SIGNAL_KINDS), count, &random);
        maths_kernels()->rescale(signal, levels[trial % G_N_ELEMENTS(levels)], signal, 0, count);

        g_autoptr(PursuitPlan) plan = pursuit_plan_new(windows, false);
        g_autoptr(Pursuit) pursuit = pursuit_new(plan);
        (trial % 4 ? pursuit_start : pursuit_start_carefully)(pursuit, signal, count, NULL);
        assert_true_book(pursuit, signal, count, trial % 5 ? 1 + 39 * random_uniform(&random) : 40);
        assert_true_book(pursuit, signal, count, 1 + 9 * random_uniform(&random));
    }
}

/* Neither the depths asked before nor an earlier signal leave a trace. The long noise is swept,
 * and the last signal starts in the memory that the one before it has left. */
static void test_prefix(void)
{
    static const struct {
        SignalKind kind;
        size_t count;
    } signals[] = {
        {SIGNAL_NOISE, 60000}, {SIGNAL_CHIRP, 3000}, {SIGNAL_NOISE, 16384}, {SIGNAL_BURSTS, 16384}};
    Random random = random_new(3, "prefix");
    g_autoptr(PursuitPlan) plan = pursuit_plan_new(DEFAULT_WINDOWS, false);
    g_autoptr(Pursuit) reused = pursuit_new(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        const size_t count = signals[i].count;
        g_autofree float *signal = signal_new(signals[i].kind, count, &random);
        g_autoptr(Pursuit) fresh = pursuit_new(plan);
        pursuit_start_carefully(fresh, signal, count, NULL);
        const Book deep = pursuit_reach(fresh, at_db(25));

        pursuit_start_carefully(reused, signal, count, NULL);
        g_autoptr(GArray) shallow = keep(pursuit_reach(reused, at_db(5)));
        assert_prefix(book_of(shallow), deep);
        for (int srr_db = 6; srr_db < 20; srr_db++)
            assert_prefix(pursuit_estimate(reused, at_db(srr_db)), deep);
        assert_prefix(pursuit_reach(reused, at_db(20)), deep);
        assert_prefix(deep, pursuit_reach(reused, at_db(25)));
        g_assert_cmpuint(pursuit_reach(reused, at_db(5)).count, ==, shallow->len);
        g_assert_cmpuint(pursuit_reach(reused, (Depth){INFINITY, 77}).count, ==, 77);
    }
}

static void test_estimate(void)
{
    Random random = random_new(4, "estimate");
    g_autoptr(PursuitPlan) plan = pursuit_plan_new(DEFAULT_WINDOWS, false);
    g_autoptr(Pursuit) pursuit = pursuit_new(plan);
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++) {
        const size_t count = 16384;
        g_autofree float *signal = signal_new(kind, count, &random);
        pursuit_start(pursuit, signal, count, NULL);
        const size_t estimated = pursuit_estimate(pursuit, at_db(15)).count;
        pursuit_reach(pursuit, (Depth){INFINITY, estimated});
        const double left = pursuit_residual_energy(pursuit);
        g_assert_cmpfloat(decibels(pursuit_signal_energy(pursuit) / left), >=, 15 - 0.1);
    }
}

static void test_table_1(void)
{
    enum { SECONDS = 20, RATE = 16000 };
    static const double atoms_per_second[] = {324, 1969, 4145, 6302, 8419};
    Random random = random_new(5, "white");
    g_autofree float *noise = signal_new(SIGNAL_NOISE, SECONDS * RATE, &random);
    g_autoptr(PursuitPlan) plan = pursuit_plan_new(DEFAULT_WINDOWS, false);
    g_autoptr(Pursuit) pursuit = pursuit_new(plan);
    pursuit_start_carefully(pursuit, noise, SECONDS * RATE, NULL);
    for (size_t d = 0; d < G_N_ELEMENTS(atoms_per_second); d++) {
        const double atoms = (double)pursuit_reach(pursuit, at_db(DEPTHS_DB[d])).count;
        g_assert_cmpfloat_with_epsilon(atoms / SECONDS / atoms_per_second[d], 1, 0.03);
    }
}

static void test_ends(void)
{
    float signal[100] = {0};
    g_autoptr(PursuitPlan) plan = pursuit_plan_new(64 | 128, false);
    g_autoptr(Pursuit) pursuit = pursuit_new(plan);
    pursuit_start(pursuit, signal, 100, NULL);
    g_assert_cmpuint(pursuit_reach(pursuit, at_db(20)).count, ==, 0);

    signal[50] = 1;
    pursuit_start(pursuit, signal, 100, NULL);
    g_assert_cmpuint(pursuit_reach(pursuit, at_db(0)).count, ==, 0);
    const Book all = pursuit_reach(pursuit, at_db(INFINITY));
    g_assert_cmpfloat(textbook_srr_db(all, signal, 100), >, 115);

    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    progress_cancel(progress);
    pursuit_start(pursuit, signal, 100, progress);
    g_assert_cmpuint(pursuit_reach(pursuit, at_db(20)).count, ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/pursuit/exact", test_exact);
    test_add_per_isa("/pursuit/truth", test_truth);
    test_add_per_isa("/pursuit/prefix", test_prefix);
    test_add_per_isa("/pursuit/estimate", test_estimate);
    test_add_per_isa("/pursuit/table-1", test_table_1);
    test_add_per_isa("/pursuit/ends", test_ends);
    test_add_per_isa("/pursuit/counts", test_counts);
    return test_run();
}
