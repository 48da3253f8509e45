#include "src/base/maths.h"
#include "src/sparse/blocks.h"
#include "tests/pursuit/textbook.h"
#include "tests/support/support.h"

#include <stdio.h>

enum { BLOCK = PURSUIT_MOST_SAMPLES, PERIOD = 4001 };
static const Windows WINDOWS = 512 | 8192;

/* Steady tones, so that the residual should be as loud at a boundary as anywhere. */
static const float *period(void)
{
    static float samples[PERIOD];
    for (int n = 0; n < PERIOD && samples[PERIOD - 1] == 0; n++)
        samples[n] =
            (float)(cos(2 * G_PI * 110 * n / PERIOD) + 0.5 * sin(2 * G_PI * 431 * n / PERIOD));
    return samples;
}

typedef struct {
    Stream stream;
    size_t at, length, fails_at;
    float gain;
} Tones;

static ssize_t read_tones(Stream *stream, float *samples, size_t count, GError **error)
{
    Tones *tones = (Tones *)stream;
    count = MIN(count, tones->length - tones->at);
    if (tones->at + count > tones->fails_at) {
        fail_input(error, "tones: unreadable");
        return -1;
    }
    for (size_t done = 0, run; done < count; done += run, tones->at += run) {
        run = MIN(count - done, PERIOD - tones->at % PERIOD);
        maths_kernels()->rescale(samples + done, tones->gain, period() + tones->at % PERIOD, 0,
                                 run);
    }
    return (ssize_t)count;
}

static Tones tones_of(size_t length)
{
    return (Tones){{read_tones, NULL, (double)length}, 0, length, SIZE_MAX, 1};
}

typedef struct {
    GArray *atoms, *signal, *residual;
    DepthTotals totals[2];
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    g_array_unref(outcome->atoms);
    g_array_unref(outcome->signal);
    g_array_unref(outcome->residual);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static bool keep_book(void *data, Book book, G_GNUC_UNUSED GError **error)
{
    g_array_append_vals(((Outcome *)data)->atoms, book.atoms, (unsigned)book.count);
    return true;
}

static bool keep_audio(void *data, const float *signal, const float *residual, size_t count,
                       G_GNUC_UNUSED GError **error)
{
    g_array_append_vals(((Outcome *)data)->signal, signal, (unsigned)count);
    g_array_append_vals(((Outcome *)data)->residual, residual, (unsigned)count);
    return true;
}

static const Depth DEPTHS[] = {{20, SIZE_MAX}, {5, SIZE_MAX}};

static Outcome decompose(Tones tones, int threads)
{
    Outcome outcome = {.atoms = g_array_new(false, false, sizeof(Atom)),
                       .signal = g_array_new(false, false, sizeof(float)),
                       .residual = g_array_new(false, false, sizeof(float))};
    g_auto(TestTask) test = test_task(threads);
    g_autoptr(Decomposer) decomposer = decomposer_new(WINDOWS, false);
    const BlockSink sink = {keep_book, keep_audio, &outcome};
    g_assert_true(decomposer_run(decomposer, &tones.stream, DEPTHS, 2, outcome.totals, &sink,
                                 &test.task, NULL));
    g_assert_cmpfloat_with_epsilon(progress_fraction(test.task.progress), 1, 1e-9);
    return outcome;
}

static double energy_in(const GArray *samples, size_t first, size_t count)
{
    return maths_kernels()->energy(&g_array_index(samples, float, first), count);
}

/* The residual delivered is the signal less the book delivered, by the formula. */
static void assert_consistent(const Outcome *outcome, size_t first, size_t count)
{
    g_autofree double *expected = g_new(double, count);
    for (size_t n = 0; n < count; n++) {
        expected[n] = period()[(first + n) % PERIOD];
        g_assert_cmpfloat(g_array_index(outcome->signal, float, first + n), ==, expected[n]);
    }
    textbook_subtract(book_of(outcome->atoms), expected, (int64_t)first, count);
    for (size_t n = 0; n < count; n++)
        g_assert_cmpfloat_with_epsilon(g_array_index(outcome->residual, float, first + n),
                                       expected[n], 1e-5);
}

static void assert_whole(const Outcome *outcome, size_t length)
{
    g_assert_cmpuint(outcome->residual->len, ==, length);
    g_assert_cmpuint(outcome->totals[0].atoms, ==, outcome->atoms->len);
    const double reached =
        decibels(energy_in(outcome->signal, 0, length) / energy_in(outcome->residual, 0, length));
    g_assert_cmpfloat_with_epsilon(outcome->totals[0].reached_db, reached, 1e-6);
    for (size_t d = 0; d < 2; d++) {
        g_assert_cmpuint(outcome->totals[d].samples, ==, length);
        g_assert_cmpfloat(outcome->totals[d].reached_db, >=, DEPTHS[d].srr_db - 0.01);
    }
}

static void test_seam(void)
{
    const size_t length = BLOCK + BLOCK / 4, reach = 50000;
    g_auto(Outcome) outcome = decompose(tones_of(length), 2);
    assert_whole(&outcome, length);
    assert_consistent(&outcome, BLOCK - reach, 2 * reach);
    for (size_t width = 64; width <= 16384; width *= 4) {
        double elsewhere = 0;
        for (size_t first = reach; first < BLOCK - reach; first += width)
            elsewhere = fmax(elsewhere, energy_in(outcome.residual, first, width));
        g_assert_cmpfloat(energy_in(outcome.residual, BLOCK - width / 2, width), <=, elsewhere);
    }
}

static void test_lengths(void)
{
    static const size_t lengths[] = {1, BLOCK - 1, BLOCK, BLOCK + 1, BLOCK + 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_auto(Outcome) outcome = decompose(tones_of(lengths[i]), 2);
        assert_whole(&outcome, lengths[i]);
        const size_t last = MIN(lengths[i], 45000);
        assert_consistent(&outcome, lengths[i] - last, last);
    }
}

static void test_nothing(void)
{
    g_auto(Outcome) empty = decompose(tones_of(0), 2);
    g_assert_cmpuint(empty.totals[0].samples, ==, 0);
    Tones zeros = tones_of(BLOCK + 5);
    zeros.gain = 0;
    g_auto(Outcome) silence = decompose(zeros, 2);
    g_assert_cmpuint(silence.residual->len, ==, BLOCK + 5);
    g_assert_true(silence.totals[0].atoms == 0 && isnan(silence.totals[0].reached_db));
}

static void test_threads(void)
{
    const size_t length = 3 * BLOCK + 777;
    g_auto(Outcome) one = decompose(tones_of(length), 1), four = decompose(tones_of(length), 4);
    g_assert_cmpmem(one.totals, sizeof one.totals, four.totals, sizeof four.totals);
    g_assert_true(four.atoms->len == one.atoms->len && four.residual->len == length);
    g_assert_cmpint(memcmp(one.atoms->data, four.atoms->data, one.atoms->len * sizeof(Atom)), ==,
                    0);
    g_assert_cmpint(memcmp(one.residual->data, four.residual->data, length * sizeof(float)), ==, 0);
}

static bool refuse(G_GNUC_UNUSED void *data, G_GNUC_UNUSED Book book, GError **error)
{
    return fail(error, "the disk is full");
}

static bool cancel(void *progress, G_GNUC_UNUSED Book book, G_GNUC_UNUSED GError **error)
{
    progress_cancel(progress);
    return true;
}

/* The stream is all but endless, so a failure that went unnoticed would show. */
static void test_failures(void)
{
    static const ErrorKind kinds[] = {ERROR_INPUT, ERROR_FAILED, ERROR_CANCELLED};
    g_autoptr(Decomposer) decomposer = decomposer_new(512, false);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_auto(TestTask) test = test_task(3);
        Tones tones = tones_of((size_t)100 * BLOCK);
        tones.fails_at = kinds[i] == ERROR_INPUT ? BLOCK + 9 : SIZE_MAX;
        const BlockSink sinks[] = {{0}, {.book = refuse}, {cancel, NULL, test.task.progress}};
        DepthTotals totals;
        g_autoptr(GError) error = NULL;
        g_assert_false(decomposer_run(decomposer, &tones.stream, &DEPTHS[1], 1, &totals, &sinks[i],
                                      &test.task, &error));
        g_assert_true(error_is(error, kinds[i]));
        g_assert_cmpuint(tones.at, <=, 7 * BLOCK);
    }
}

static bool note_memory(void *data, G_GNUC_UNUSED const float *signal,
                        G_GNUC_UNUSED const float *residual, size_t count,
                        G_GNUC_UNUSED GError **error)
{
    g_autofree char *text = NULL;
    if (count > BLOCK / 2 && g_file_get_contents("/proc/self/statm", &text, NULL, NULL)) {
        const double pages = g_ascii_strtod(strchr(text, ' '), NULL);
        const double megabytes = pages * (double)sysconf(_SC_PAGESIZE) / 1e6;
        g_array_append_val(data, megabytes);
    }
    return true;
}

/* Keeping even the samples of each block would take 4 MB a block. */
static void check_memory(void)
{
    enum { BLOCKS = 10, SETTLED = 2 };
    g_auto(TestTask) test = test_task(1);
    g_autoptr(Decomposer) decomposer = decomposer_new(8192, false);
    g_autoptr(GArray) resident = g_array_new(false, false, sizeof(double));
    Tones tones = tones_of(BLOCKS * BLOCK);
    DepthTotals totals;
    g_assert_true(decomposer_run(decomposer, &tones.stream, &DEPTHS[1], 1, &totals,
                                 &(BlockSink){NULL, note_memory, resident}, &test.task, NULL));
    g_assert_cmpuint(resident->len, >=, BLOCKS);
    const double growth =
        g_array_index(resident, double, BLOCKS - 1) - g_array_index(resident, double, SETTLED);
    g_assert_cmpfloat(growth, <, 3 * (BLOCKS - 1 - SETTLED));
}

/* AddressSanitizer keeps freed memory resident, so the check gets a process where it keeps none. */
static void test_memory(void)
{
    if (!g_file_test("/proc/self/statm", G_FILE_TEST_EXISTS)) {
        g_test_skip("this system has no /proc");
    } else if (g_test_subprocess()) {
        check_memory();
    } else {
        g_setenv("ASAN_OPTIONS", "quarantine_size_mb=0", true);
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    period();
    test_add_per_isa("/blocks/seam", test_seam);
    g_test_add_func("/blocks/lengths", test_lengths);
    g_test_add_func("/blocks/nothing", test_nothing);
    g_test_add_func("/blocks/threads", test_threads);
    g_test_add_func("/blocks/failures", test_failures);
    g_test_add_func("/blocks/memory", test_memory);
    return test_run();
}
