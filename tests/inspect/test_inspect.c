/* What the screens show of books, codes and dictionaries, against plain sums. */
#include "src/base/maths.h"
#include "src/base/random.h"
#include "src/inspect/code_steps.h"
#include "src/inspect/coherence.h"
#include "src/inspect/selection.h"
#include "src/inspect/usage.h"
#include "tests/support/program.h"

enum { RATE = 16000 };

static Breakdown *break_down(Tape *tape, BreakdownPlan plan)
{
    g_auto(TestTask) test = test_task(2);
    Breakdown *breakdown = breakdown_run(tape, plan, &test.task, NULL);
    g_assert_nonnull(breakdown);
    return breakdown;
}

static GArray *hear(Passage passage, Voice voice)
{
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(Stream) stream = passage_open(passage, voice, progress, NULL);
    return stream_read_all(stream, SIZE_MAX, NULL);
}

static double energy_of(const GArray *samples)
{
    return maths_kernels()->energy((void *)samples->data, samples->len);
}

static Outline *outline_of(Passage passage)
{
    g_auto(TestTask) test = test_task(1);
    return passage_outline(passage, 100, &test.task, NULL);
}

static void check_outline(Passage passage)
{
    g_autoptr(Outline) outline = outline_of(passage);
    for (Voice voice = 0; voice < VOICE_COUNT; voice++) {
        g_autoptr(GArray) samples = hear(passage, voice);
        g_assert_cmpuint(outline->samples, ==, samples->len);
        for (size_t first = 0, bin = 0; first < samples->len; first += outline->stride, bin++) {
            float low = INFINITY, high = -INFINITY;
            for (size_t i = first; i < MIN(first + outline->stride, samples->len); i++) {
                low = fminf(low, g_array_index(samples, float, i));
                high = fmaxf(high, g_array_index(samples, float, i));
            }
            const float *ends = &g_array_index(outline->values[voice], float, 2 * bin);
            g_assert_cmpfloat_with_epsilon(ends[0], low, 1e-4);
            g_assert_cmpfloat_with_epsilon(ends[1], high, 1e-4);
        }
    }
}

static void test_steps(void)
{
    enum { COUNT = 3 * RATE };
    g_autofree float *samples = test_sound("speech", 1, COUNT);
    g_autoptr(Tape) tape = tape_of_samples(samples, COUNT, RATE);
    g_autoptr(Breakdown) breakdown =
        break_down(tape, (BreakdownPlan){.windows = DEFAULT_WINDOWS, .depth = {30, SIZE_MAX}});
    g_autoptr(Selection) all = selection_new(breakdown, &(Sieve){0});
    const size_t last = all->book.count;
    const size_t steps[] = {last, last - 1, last * 2 / 3, 7, last / 4, 0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(GArray) residual = hear((Passage){all, steps[i], 0, COUNT}, VOICE_RESIDUAL);
        g_assert_cmpfloat_with_epsilon(breakdown_srr_db(breakdown, steps[i]),
                                       decibels(energy_of(tape->held) / energy_of(residual)), 0.1);
        check_outline((Passage){all, steps[i], 1234, 20001});
    }
}

static void note_partial(void *data, Breakdown *breakdown)
{
    size_t *seen = data;
    g_assert_cmpuint(breakdown->outline->samples, >, *seen);
    g_assert_cmpuint(breakdown->outline->samples, <, breakdown->length);
    *seen = breakdown->outline->samples;
    breakdown_unref(breakdown);
}

/* The file is at another rate, so that entering it in the middle has to keep the samples' phase. */
static void test_long(void)
{
    enum { FILE_RATE = 11025, SECONDS = TAPE_MOST_HELD / RATE + 2, COUNT = FILE_RATE * SECONDS };
    g_autofree float *samples = g_new(float, COUNT);
    for (int i = 0; i < COUNT; i++)
        samples[i] = (float)((0.1 + 0.5 * i / COUNT) * sin(1.3 * i));
    test_write_wav("long.wav", samples, COUNT, FILE_RATE);
    g_autoptr(Tape) tape = tape_of_clip(&(Clip){.source.path = "long.wav"}, RATE);
    size_t seen = 0;
    g_autoptr(Breakdown) breakdown =
        break_down(tape, (BreakdownPlan){4096, {20, SIZE_MAX}, false, note_partial, &seen});
    g_assert_null(breakdown->tape->held);
    g_assert_cmpuint(seen, >, 0);
    g_assert_cmpuint(breakdown->length, ==, (size_t)SECONDS * RATE);
    g_assert_cmpfloat(atom_time_s(breakdown->book.atoms[0], RATE), >, SECONDS * 0.9);

    g_autoptr(Selection) all = selection_new(breakdown, &(Sieve){0});
    const Passage late = {all, all->book.count, 250 * RATE + 77, RATE};
    g_autoptr(GArray) signal = hear(late, VOICE_SIGNAL), residual = hear(late, VOICE_RESIDUAL);
    g_assert_cmpfloat(decibels(energy_of(signal) / energy_of(residual)), >, 18);
    check_outline(late);
}

static void test_sieve(void)
{
    const Atom atom = {.window = 1024, .frame = 62, .bin = 31, .amplitude = -2}; /* 2 s, 492 Hz */
    static const char *const PASSING[] = {"",      "window=1k", "s>=1024 t=1..0:03", "hz<0.5k",
                                          "a>1.5", "rank<=7  ", "FREQ=400..500",     "#=7"};
    static const char *const FAILING[] = {"window>1024", "time<2", "hz>500",
                                          "amp<2",       "rank<7", "w=1024 r>7"};
    static const char *const WRONG[] = {"loud>1", "hz", "hz>", "hz>x", ">3", "hz>1..2", "hz=nan"};
    Sieve sieve;
    for (size_t i = 0; i < G_N_ELEMENTS(PASSING); i++)
        g_assert_true(sieve_parse(PASSING[i], &sieve, NULL) && sieve_passes(&sieve, atom, 7, RATE));
    for (size_t i = 0; i < G_N_ELEMENTS(FAILING); i++)
        g_assert_true(sieve_parse(FAILING[i], &sieve, NULL) &&
                      !sieve_passes(&sieve, atom, 7, RATE));
    for (size_t i = 0; i < G_N_ELEMENTS(WRONG); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(sieve_parse(WRONG[i], &sieve, &error));
        assert_contains(error->message, WRONG[i]);
    }
}

enum { LENGTH = 32, ATOMS = 150 };

static Dictionary *random_dictionary(void)
{
    Random random = random_new(3, "atoms");
    g_autoptr(Rows) atoms = rows_new(LENGTH);
    rows_grow(atoms, ATOMS);
    random_gaussian(&random, atoms->values, (size_t)ATOMS * LENGTH);
    return dictionary_of_atoms(atoms, RATE, "random", NULL);
}

/* A least-squares fit leaves a residual at right angles to all its atoms. */
static void test_code_steps(void)
{
    g_autoptr(Dictionary) dictionary = random_dictionary();
    g_autofree float *frame = test_sound("noise", 5, LENGTH);
    g_auto(TestTask) test = test_task(1);
    g_autoptr(CodeSteps) steps = code_steps_new(dictionary->atoms, 6, frame, &test.task, NULL);
    g_assert_cmpuint(steps->count, ==, 6);
    const MathsKernels *maths = maths_kernels();
    for (size_t step = 1; step <= steps->count; step++) {
        const float *residual = rows_values(steps->residuals, step);
        g_autofree float *rest = g_memdup2(frame, LENGTH * sizeof *frame);
        for (size_t i = 0; i < step; i++) {
            const float *atom = rows_values(dictionary->atoms, (size_t)steps->atoms[i]);
            g_assert_cmpfloat_with_epsilon(maths->dot(atom, residual, LENGTH), 0, 1e-5);
            maths->add_scaled(rest, -rows_values(steps->coefficients, step)[i], atom, LENGTH);
        }
        for (int i = 0; i < LENGTH; i++)
            g_assert_cmpfloat_with_epsilon(rest[i], residual[i], 1e-5);
        g_assert_cmpfloat(code_steps_srr_db(steps, step), >, code_steps_srr_db(steps, step - 1));
    }
}

static void test_twins(void)
{
    g_autoptr(Dictionary) dictionary = random_dictionary();
    const Rows *atoms = dictionary->atoms;
    g_auto(TestTask) test = test_task(2);
    g_autofree Twin *twins = atoms_twins(atoms, &test.task, NULL);
    for (size_t a = 0; a < ATOMS; a++) {
        Twin best = {-1, 0};
        for (size_t b = 0; b < ATOMS; b++) {
            const float product =
                fabsf(maths_kernels()->dot(rows_values(atoms, a), rows_values(atoms, b), LENGTH));
            if (a != b && product > best.coherence)
                best = (Twin){(int)b, product};
        }
        g_assert_cmpint(twins[a].atom, ==, best.atom);
        g_assert_cmpfloat_with_epsilon(twins[a].coherence, best.coherence, 1e-5);
    }
}

/* Clip a is four frames of atom 9, the third the loudest, and one of silence. Clip b is one frame
 * of atom 9 and three of atom 140. */
static void test_usage(void)
{
    static const struct {
        const char *name;
        int atoms[5];
        float gains[5];
    } CLIPS[] = {{"a", {9, 9, 9, 9, 9}, {0.2F, 0.2F, -0.5F, 0.2F, 0}},
                 {"b", {9, 140, 140, 140, 0}, {0.3F, 0.3F, 0.3F, 0.3F, 0}}};
    g_autoptr(Dictionary) dictionary = random_dictionary();
    Corpus *corpus = corpus_new("planted");
    for (size_t c = 0; c < G_N_ELEMENTS(CLIPS); c++) {
        float samples[5 * LENGTH] = {0};
        for (size_t t = 0; t < 5; t++)
            maths_kernels()->add_scaled(samples + t * LENGTH, CLIPS[c].gains[t],
                                        rows_values(dictionary->atoms, CLIPS[c].atoms[t]), LENGTH);
        const char *name = CLIPS[c].name;
        test_write_wav(name, samples, G_N_ELEMENTS(samples), RATE);
        corpus_add(corpus, (Source){.path = name, .content = hash_of(name)}, name, 1, name, NULL,
                   NULL);
    }
    corpus_finish(corpus);
    g_auto(TestTask) test = test_task(2);
    Usage *usage = usage_measure(dictionary, 1, corpus, &test.task, NULL);
    const Preference shared = usage_preference(usage, 9);
    g_assert_cmpfloat_with_epsilon(shared.rate, (1 + 0.25) / 2, 1e-9);
    g_assert_cmpfloat_with_epsilon(shared.share, 1 / 1.25, 1e-9);
    g_assert_cmpint(shared.favourite, ==, 0);
    g_assert_cmpint(usage_preference(usage, 140).favourite, ==, 1);
    g_assert_cmpint(usage_preference(usage, 0).favourite, ==, -1);
    const UserClip *first = &g_array_index(usage->clips, UserClip, 0);
    g_assert_cmpint(user_clip_use(first, 9)->best_frame, ==, 2);
    g_assert_null(user_clip_use(first, 140));
    usage_unref(usage);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/inspect/steps", test_steps);
    g_test_add_func("/inspect/long", test_long);
    g_test_add_func("/inspect/sieve", test_sieve);
    g_test_add_func("/inspect/code-steps", test_code_steps);
    g_test_add_func("/inspect/twins", test_twins);
    g_test_add_func("/inspect/usage", test_usage);
    return test_run();
}
