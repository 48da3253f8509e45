/* `classify`, `segment` and `score` on plain files. */
#include "tests/timeline/studio.h"

#include "src/audio/stream.h"
#include "src/formats/labels.h"

/* No boundary lies near a multiple of the frames' hop, 0.512 s. */
#define SHOW "music:4.35 speech:5.1 silence:2.1 other:4.06 speech+music:5.0075"

static void test_boundaries(void)
{
    studio_prepare();
    studio_write("show.wav", SHOW, 100, 1);
    g_autoptr(Table) spans = run_table("segment show.wav " MODEL);
    assert_follows(spans, SHOW, 0.15);
    g_autofree char *one = output_of("segment - --threads 1 --labels lab " MODEL " <show.wav");
    g_autofree char *three = output_of("segment show.wav --threads 3 --labels lab " MODEL);
    g_assert_cmpstr(one, ==, three);
    g_assert_false(g_file_test("atomscope.db", G_FILE_TEST_EXISTS));
}

static void test_silence(void)
{
    studio_prepare();
    for (int quieter = 0; quieter < 2; quieter++) {
        studio_write("pauses.wav", "room:1 speech:3 room:0.5 speech:3 room:2 speech:3 room:1", 200,
                     quieter ? 0.005 : 1);
        g_autoptr(Table) spans = run_table("segment pauses.wav " MODEL);
        assert_follows(spans, "silence:1 speech:6.5 silence:2 speech:3 silence:1", 0.2);
    }
    studio_write("zeros.wav", "silence:1.5", 0, 1);
    studio_write("dot.wav", "silence:0.0000625", 0, 1);
    g_autoptr(Table) zeros = run_table("segment zeros.wav " MODEL);
    assert_follows(zeros, "silence:1.5", 1e-6);
    g_autoptr(Table) dot = run_table("segment dot.wav " MODEL);
    assert_follows(dot, "silence:0.0000625", 1e-6);
}

/* The window moves on at 200 s and 400 s: once within a span, and once within a pause that is
 * longer than the window's margins. */
static void test_long(void)
{
    studio_prepare();
    studio_write("long.wav", "silence:195 music:10 room:250 speech:5", 300, 1);
    g_autoptr(Table) spans = run_table("segment long.wav " MODEL);
    assert_follows(spans, "silence:195 music:10 silence:250 speech:5", 0.15);
}

static void test_classify(void)
{
    studio_prepare();
    studio_write("a.wav", "speech:2", 400, 1);
    studio_write("b.wav", "music:2", 400, 0.01);
    studio_write("c.wav", "silence:1", 0, 1);
    test_write("bad.wav", "no audio");
    g_autoptr(Table) labels = run_table("classify a.wav - c.wav " MODEL " <b.wav");
    g_assert_cmpstr(table_text(labels, 0, "label"), ==, "speech");
    g_assert_cmpstr(table_text(labels, 1, "label"), ==, "music");
    g_assert_cmpstr(table_text(labels, 2, "label"), ==, "silence");
    g_auto(Ran) ran = run_program("classify bad.wav a.wav " MODEL);
    g_assert_cmpint(ran.status, ==, 1);
    assert_contains(ran.err, "bad.wav");
    assert_contains(ran.out, "speech");
    g_assert_false(g_file_test("atomscope.db", G_FILE_TEST_EXISTS));
}

static void test_outputs(void)
{
    studio_prepare();
    studio_write("a/x.wav", "speech:3 silence:2 music:3", 500, 1);
    studio_write("b/x.wav", "music:3", 500, 1);
    run_ok("segment a/x.wav b/x.wav -o out/ --labels textgrid --cut cuts --only music " MODEL);
    run_ok("segment a/x.wav -o x.rttm " MODEL);
    g_autoptr(Table) same = run_table("score x.rttm out/a/x.wav.TextGrid");
    g_assert_cmpuint(table_rows(same), ==, 3);
    for (size_t row = 0; row < 3; row++)
        g_assert_cmpfloat(table_number(same, row, "f1"), ==, 100);
    g_autoptr(GPtrArray) other = labels_read("out/b/x.wav.TextGrid", NULL, NULL);
    g_assert_cmpuint(((Timeline *)other->pdata[0])->spans->len, ==, 1);

    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    const Source whole = {.path = "a/x.wav", .start_s = 5};
    const Source piece = {.path = "cuts/music/a/x.wav/00005.000-00008.000.wav"};
    g_autoptr(Stream) from = source_open(&whole, 16000, progress, NULL);
    g_autoptr(Stream) to = source_open(&piece, 16000, progress, NULL);
    g_autoptr(GArray) expected = stream_read_all(from, SIZE_MAX, NULL),
                      cut = stream_read_all(to, SIZE_MAX, NULL);
    g_assert_cmpmem(cut->data, (int)(cut->len * sizeof(float)), expected->data,
                    (int)(expected->len * sizeof(float)));
    g_assert_false(g_file_test("cuts/speech", G_FILE_TEST_EXISTS));

    run_refused(2, "-o DIR/", "segment a/x.wav b/x.wav -o both.TextGrid " MODEL);
    run_refused(2, "--cut", "segment a/x.wav -o x.wav " MODEL);
    run_refused(2, "audacity", "segment a/x.wav --labels audacty " MODEL);
}

static bool is_cut(const char *label, const char *times)
{
    g_autofree char *path = g_strdup_printf("pieces/%s/again.wav/%s.wav", label, times);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void test_cut_again(void)
{
    studio_write("again.wav", "speech:4", 700, 1);
    test_write("first.lab", "0 1 speech\n1 2 music\n2 3 speech\n3 4 jingle\n");
    test_write("second.lab", "0 3 other\n");
    run_ok("timeline import again.wav first.lab -w again.db");
    run_ok("timeline export --cut pieces -w again.db");
    test_write("pieces/speech/again.wav/00002.000-00003.000.wav", "edited by the user");
    test_write("pieces/speech/again.wav/00005.000-00006.000.wav", "never ours");
    run_ok("timeline import again.wav second.lab -w again.db");
    g_auto(Ran) ran = run_program("timeline export --cut pieces --only other -w again.db");
    g_assert_cmpint(ran.status, ==, 0);
    g_assert_true(is_cut("other", "00000.000-00003.000"));
    g_assert_false(is_cut("speech", "00000.000-00001.000"));
    g_assert_false(g_file_test("pieces/music/again.wav", G_FILE_TEST_EXISTS));
    g_assert_true(is_cut("jingle", "00003.000-00004.000"));
    g_assert_true(is_cut("speech", "00002.000-00003.000"));
    g_assert_true(is_cut("speech", "00005.000-00006.000"));
    assert_contains(ran.err, "00003.000.wav: no longer a span, but kept");

    run_ok("timeline correct 1 all music -w again.db");
    run_ok("timeline export --cut pieces -w again.db");
    g_assert_false(is_cut("jingle", "00003.000-00004.000"));
    g_assert_false(is_cut("other", "00000.000-00003.000"));
}

static void test_score(void)
{
    test_write("truth.txt", "0\t10\tspeech\n5\t20\tmusic\n");
    test_write("guess.lab", "0 8 speech\n8 20 music\n");
    g_autoptr(Table) plain = run_table("score truth.txt guess.lab");
    g_assert_cmpfloat(table_number(plain, 0, "recall"), ==, 80);
    g_assert_cmpfloat(table_number(plain, 1, "recall"), ==, 80);
    g_autoptr(Table) lenient = run_table("score truth.txt - --collar 3 <guess.lab");
    g_assert_cmpfloat(table_number(lenient, 0, "f1"), ==, 100);

    run_refused(2, "holds no audio", "score truth.txt builtin");

    studio_prepare();
    studio_write("marked/new.wav", "speech:3 music:3", 600, 1);
    test_write("marked/new.txt", "0\t3\tspeech\n3\t6\tmusic\n");
    test_write("mixed.csv",
               "file,label,start,end\nmarked/new.wav,speech,0,3\nmarked/new.wav,music,3,6\n"
               "corpus/music/0.wav,speech,0,2\n");
    g_autofree char *unheard = output_of("score marked ./small.model -w s.db --format csv");
    g_auto(Ran) ran = run_program("score mixed.csv ./small.model -w s.db --format csv");
    assert_contains(ran.err, "left out 1 of the 2");
    g_assert_cmpstr(ran.out, ==, unheard);
    assert_contains(unheard, ",3.00,");
    run_refused(1, "trained on all", "score corpus small -w training.db");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/segment/boundaries", test_boundaries);
    g_test_add_func("/segment/silence", test_silence);
    g_test_add_func("/segment/long", test_long);
    g_test_add_func("/segment/classify", test_classify);
    g_test_add_func("/segment/outputs", test_outputs);
    g_test_add_func("/segment/cut-again", test_cut_again);
    g_test_add_func("/segment/score", test_score);
    return test_run();
}
