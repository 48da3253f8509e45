/* The feature sets of `best`, and the built-in model. */
#include "src/base/maths.h"
#include "src/experiment/builtin.h"
#include "src/experiment/design.h"
#include "src/experiment/votes.h"
#include "tests/support/program.h"

#include <sndfile.h>
#include <string.h>

enum { RATE = 16000, SPAN = 16384 };

/* One frame's row. */
static Rows *row_of(const char *sets, int rate, const float *samples, size_t count)
{
    g_auto(TestTask) test = test_task(1);
    Settings settings = settings_default();
    settings.of[SETTING_RATE] = rate;
    FeatureSpec spec;
    g_assert_true(feature_spec_parse(sets, &settings, NULL, &spec, NULL));
    g_assert_cmpint(spec.count, ==, 1);
    g_autoptr(Analyser) analyser = analyser_new(&settings, NULL);
    g_autoptr(Frame) frame = frame_take(analyser, samples, count, &test.task);
    Rows *rows = spec.parts[0].set->new_rows(analyser);
    spec.parts[0].set->extract(frame, &settings, rows);
    g_assert_cmpuint(rows->count, ==, 1);
    return rows;
}

static double distance(const char *set, const float *a, size_t a_count, const float *b,
                       size_t b_count)
{
    g_autoptr(Rows) first = row_of(set, RATE, a, a_count), second = row_of(set, RATE, b, b_count);
    maths_kernels()->add_scaled(first->values, -1, second->values, first->columns);
    return sqrt(maths_kernels()->energy(first->values, first->columns));
}

static void assert_finite(const char *set, int rate, const float *samples, size_t count)
{
    g_autoptr(Rows) row = row_of(set, rate, samples, count);
    for (int c = 0; c < row->columns; c++)
        if (!(fabsf(row->values[c]) < 100))
            g_error("%s at %d Hz, %zu samples: column %d is %g", set, rate, count, c,
                    row->values[c]);
}

static void test_finite(const void *set)
{
    g_autofree float *noise = test_sound("noise", 1, SPAN), *odd = g_new0(float, SPAN);
    const size_t counts[] = {1, 2, 65, 700, 4097, SPAN};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        assert_finite(set, RATE, noise, counts[i]);
    assert_finite(set, (int)setting_table[SETTING_RATE].least, noise, SPAN);
    assert_finite(set, (int)setting_table[SETTING_RATE].most, noise, SPAN);
    assert_finite(set, RATE, odd, SPAN);
    odd[SPAN / 2 + 1] = 1;
    assert_finite(set, RATE, odd, SPAN);
    for (int i = 0; i < SPAN; i++)
        odd[i] = i % 2 ? 1 : -1;
    assert_finite(set, RATE, odd, SPAN);
}

/* How far apart a set puts speech and music: the yardstick for changes that should not matter. */
static double class_distance(const char *set)
{
    g_autofree float *speech = test_sound("speech", 2, SPAN), *music = test_sound("music", 2, SPAN);
    const double apart = distance(set, speech, SPAN, music, SPAN);
    g_assert_cmpfloat(apart, >, 1);
    return apart;
}

static void test_silence_inside(const void *set)
{
    enum { HALF = SPAN / 4 };
    g_autofree float *sound = test_sound("music", 3, SPAN), *gapped = g_new0(float, SPAN);
    memcpy(gapped, sound, HALF * sizeof *sound);
    memcpy(gapped + SPAN - HALF, sound + HALF, HALF * sizeof *sound);
    g_assert_cmpfloat(distance(set, sound, SPAN / 2, gapped, SPAN), <, 0.02 * class_distance(set));
}

static void test_blind_above_telephone(const void *set)
{
    g_autofree float *sound = test_sound("music", 4, SPAN), *whistled = g_new(float, SPAN);
    const double rms = sqrt(maths_kernels()->energy(sound, SPAN) / SPAN);
    for (int i = 0; i < SPAN; i++)
        whistled[i] =
            sound[i] + (float)(0.1 * rms * sin(G_PI * i / SPAN) * sin(2 * G_PI * 6000 * i / RATE));
    g_assert_cmpfloat(distance(set, sound, SPAN, whistled, SPAN), <, 0.05 * class_distance(set));
}

/* The second view exists to find what the first cannot: a note far under loud bursts. */
typedef struct {
    double hz;
    GString *found;
} Search;

static void look_for_note(void *data, const char *name, const float *samples G_GNUC_UNUSED,
                          size_t count G_GNUC_UNUSED, Book book)
{
    const Search *search = data;
    for (size_t i = 0; i < MIN(book.count, 8); i++)
        if (book.atoms[i].window >= 2048 &&
            fabs(atom_frequency_hz(book.atoms[i], RATE) - search->hz) < 8) {
            g_string_append(search->found, name);
            return;
        }
}

static void test_faint_note(void)
{
    g_auto(TestTask) test = test_task(1);
    g_autoptr(GString) found = g_string_new(NULL);
    Search search = {880, found};
    g_autofree float *samples = test_sound("noise", 5, SPAN);
    const double rms = sqrt(maths_kernels()->energy(samples, SPAN) / SPAN);
    for (int i = 0; i < SPAN; i++)
        samples[i] = (i % 8192 < 2048 ? samples[i] : 0) +
                     (float)(0.01 * rms * sin(2 * G_PI * search.hz * i / RATE));
    const Settings settings = settings_default();
    FeatureSpec spec;
    g_assert_true(feature_spec_parse("atoms", &settings, NULL, &spec, NULL));
    g_autoptr(Analyser) analyser = analyser_new(&settings, NULL);
    g_autoptr(Frame) frame = frame_take(analyser, samples, SPAN, &test.task);
    spec.parts[0].set->own_books(frame, look_for_note, &search);
    g_assert_cmpstr(found->str, ==, "levelled");
}

static void test_builtin_is_best(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = model_builtin(&error);
    g_assert_no_error(error);
    const char *const classes[] = {"music", "other", "speech", "speech+music"};
    g_assert_cmpuint(model->classes->len, ==, G_N_ELEMENTS(classes));
    for (size_t c = 0; c < G_N_ELEMENTS(classes); c++)
        g_assert_cmpstr(model->classes->pdata[c], ==, classes[c]);
    const Settings settings = settings_default();
    FeatureSpec best;
    g_assert_true(feature_spec_parse("best", &settings, NULL, &best, NULL));
    g_assert_true(hash_equal(feature_spec_hash(&best), feature_spec_hash(&model->spec)));
    g_autoptr(GBytes) bytes = model_to_bytes(model);
    g_assert_cmpuint(g_bytes_get_size(bytes), <, 2000000);
}

typedef struct {
    const char *label, *path;
} Recording;

/* The model has heard the music, but not this line. */
static const Recording RECORDINGS[] = {
    {"speech", "/usr/share/games/fillets-ng/sound/start/cs/1st-v-navod1.ogg"},
    {"music", "/usr/share/games/fillets-ng/music/rybky04.ogg"},
};

typedef struct {
    int rate, channels, encoding;
    float gain, offset;
    float second_gain; /* of the second channel, against the others */
} Form;

static const Form FORMS[] = {
    {22050, 1, SF_FORMAT_PCM_16, 1, 0, 1},       {44100, 2, SF_FORMAT_PCM_24, 1, 0, 1},
    {96000, 6, SF_FORMAT_FLOAT, 1, 0, 1},        {44100, 1, SF_FORMAT_PCM_16, 0.01F, 0, 1},
    {22050, 1, SF_FORMAT_PCM_16, 0.5F, 0.4F, 1}, {22050, 2, SF_FORMAT_PCM_16, 1, 0, -1},
    {8000, 1, SF_FORMAT_ULAW, 1, 0, 1},
};

static void write_form(const Recording *recording, Form form, const char *path, Progress *progress)
{
    const Source source = {.path = recording->path, .end_s = 3};
    g_autoptr(Stream) stream = source_open(&source, form.rate, progress, NULL);
    g_autoptr(GArray) mono = stream_read_all(stream, SIZE_MAX, NULL);
    g_autofree float *frames = g_new(float, (size_t)mono->len *form.channels);
    for (size_t i = 0; i < mono->len; i++)
        for (int c = 0; c < form.channels; c++)
            frames[i * form.channels + c] = form.offset + 0.7F * form.gain *
                                                              (c == 1 ? form.second_gain : 1) *
                                                              g_array_index(mono, float, i);
    SF_INFO info = {.samplerate = form.rate,
                    .channels = form.channels,
                    .format = SF_FORMAT_WAV | form.encoding};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    g_assert_cmpint(sf_writef_float(file, frames, mono->len), ==, mono->len);
    sf_close(file);
}

static void assert_called(const Model *model, Clip clip, const char *label, Task *task)
{
    g_autoptr(Stream) stream = clip_open(&clip, RATE, NULL, task->progress, NULL);
    g_autoptr(Votes) votes = votes_of_stream(model, stream, FRAMING_CLIP, task, NULL);
    const Verdict verdict = votes_verdict(votes, model);
    g_test_message("confidence %.2f", verdict.confidence);
    g_assert_cmpint(verdict.label, >=, 0);
    g_assert_cmpstr(model->classes->pdata[verdict.label], ==, label);
}

/* In any form of file, and with hum. */
static void test_same_label(const void *data)
{
    const Recording *recording = data;
    if (!g_file_test(recording->path, G_FILE_TEST_EXISTS)) {
        g_test_skip("needs fillets-ng-data and fillets-ng-data-cs");
        return;
    }
    g_auto(TestTask) test = test_task(1);
    g_autoptr(Model) model = model_builtin(NULL);
    Clip clip = {.source = {.path = "form.wav"}};
    for (size_t f = 0; f < G_N_ELEMENTS(FORMS); f++) {
        write_form(recording, FORMS[f], clip.source.path, test.task.progress);
        assert_called(model, clip, recording->label, &test.task);
    }
    for (clip.augment = AUGMENT_HUM; clip.seed < 4; clip.seed++)
        assert_called(model, clip, recording->label, &test.task);
}

/* Each copy covers its clip once, in pieces that are altered in different ways. */
static void test_cut_copies(void)
{
    g_autoptr(Corpus) corpus = corpus_new("long");
    const Source sources[] = {{"a.wav", hash_of("a"), .start_s = 100, .end_s = 160},
                              {"b.wav", hash_of("b"), .end_s = 36000}};
    corpus_add(corpus, sources[0], "a", 60, "music", NULL, NULL);
    corpus_add(corpus, sources[1], "b", 36000, "speech", NULL, NULL);
    corpus_finish(corpus);
    g_autoptr(Split) split = split_none(corpus);
    const Conditions conditions = {.augment = AUGMENT_CUT | AUGMENT_EQ, .copies = 1};
    g_autoptr(Design) design = design_new(split, conditions, NULL);
    g_autoptr(GArray) takes = design_training_takes(design, 0);
    g_assert_cmpuint(takes->len, <, 200);
    double at = 100;
    size_t piece = 1, equalised = 0;
    for (; take_at(takes, piece)->item == take_at(takes, 0)->item; piece++) {
        const Take *take = take_at(takes, piece);
        g_assert_cmpfloat_with_epsilon(take->clip.source.start_s, at, 1e-9);
        g_assert_true(take_seconds(take) >= 0.5 && take_seconds(take) <= 6);
        at = take->clip.source.end_s;
        equalised += take->clip.augment == AUGMENT_EQ;
    }
    g_assert_true(at > 159.5 && at <= 160);
    g_assert_true(equalised > 0 && equalised < piece - 1);
}

static void test_excerpts(void)
{
    test_write_corpus("whole", 2, 3.2);
    run_ok("evaluate whole --features dmfcc --classifier lda --folds 2 --excerpts 1:1");
    g_autoptr(Table) clips = run_table("show last --part clips");
    g_assert_cmpuint(table_rows(clips), ==, 4 * 3);
    run_refused(2, "--excerpts", "evaluate whole --excerpts 0:5");
}

static void run_session(const char *name, const char *arguments, const char *wanted)
{
    g_autofree char *relative = g_strdup_printf("sessions/%s.session", name);
    g_autofree char *path = test_source_path(relative);
    g_auto(Ran) ran = run_program("run '%s' %s -w sessions.db", path, arguments);
    g_assert_cmpstr(ran.status ? ran.err : "", ==, "");
    assert_contains(ran.out, wanted);
}

static void test_sessions(void)
{
    static const char *const SOUNDS[][2] = {
        {"audio/speech-music/m.wav", "music"},
        {"audio/speech-music/s.wav", "speech"},
        {"audio/varied/other/o.wav", "noise"},
        {"audio/varied/other/p.wav", "noise"},
        {"audio/esc10/r.wav", "noise"},
        {"game/music/m.wav", "music"},
        {"game/sound/a/cs/x-m-y.wav", "speech"},
        {"phone/moh/m.wav", "music"},
        {"phone/sounds/en/a.wav", "speech"},
        {"models/t.wav", "music"},
        {"share/tuxpaint/stamps/animals/birds/b_desc_fr.ogg", "speech"},
        {"share/tuxpaint/stamps/animals/birds/b.ogg", "noise"},
        {"share/games/hedgewars/Data/Sounds/voices/Pirate/Revenge.ogg", "speech"},
        {"share/games/lincity-ng/sounds/Mill1.wav", "noise"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SOUNDS); i++)
        test_write_sound(SOUNDS[i][0], SOUNDS[i][1], 10 + i, 1.1);
    test_write("audio/speech-music/manifest.csv", "file,label\nm.wav,music\ns.wav,speech\n");
    test_write("audio/varied/manifest.csv", "file,label\nother/o.wav,other\nother/p.wav,other\n");
    test_write("audio/esc10/manifest.csv", "file,label\nr.wav,rain\n");
    test_write("models/game-music.csv", "file,label\nt.wav,music\n");
    run_session("builtin", "fillets=game asterisk=phone share=share game=unheard copies=1",
                "speech+music");
    run_session("accuracy-left-out", "copies=1", "precision");
    test_write_corpus("pairs", 2, 0.6);
    run_session("accuracy", "corpus=pairs folds=2 levels=clean,0", "mfcc-stats");
}

static void add_case(const char *name, const char *variant, const void *data, GTestDataFunc test)
{
    g_autofree char *path = g_strdup_printf("/best/%s/%s", name, variant);
    g_test_add_data_func(path, data, test);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    static const char *const SETS[] = {"atoms", "tonality", "modulation"};
    for (size_t s = 0; s < G_N_ELEMENTS(SETS); s++) {
        add_case("finite", SETS[s], SETS[s], test_finite);
        add_case("silence-inside", SETS[s], SETS[s], test_silence_inside);
        add_case("blind-above-telephone", SETS[s], SETS[s], test_blind_above_telephone);
    }
    g_test_add_func("/best/faint-note", test_faint_note);
    g_test_add_func("/best/cut-copies", test_cut_copies);
    g_test_add_func("/best/excerpts", test_excerpts);
    g_test_add_func("/best/sessions", test_sessions);
    g_test_add_func("/best/builtin-is-best", test_builtin_is_best);
    for (size_t r = 0; r < G_N_ELEMENTS(RECORDINGS); r++)
        add_case("same-label", RECORDINGS[r].label, &RECORDINGS[r], test_same_label);
    return test_run();
}
