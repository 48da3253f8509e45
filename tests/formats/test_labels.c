#include "src/base/random.h"
#include "tests/formats/describe.h"

static const char SHOW[] = "2-12.5 speech; 12.5-20 speech+music; 20-47.25 music";

static char *describe_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) timelines = labels_read(path, NULL, &error);
    return timelines ? describe_timeline(timelines->pdata[0]) : g_strdup(error->message);
}

static char *describe(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
    return describe_file(path);
}

/* The text written, or the refusal. */
static char *write_file(const char *path, const char *format, Timeline **timelines, size_t count)
{
    g_autoptr(GError) error = NULL;
    remove(path);
    FILE *stream = fopen(path, "w");
    labels_write(stream, format, (const Timeline **)timelines, count, &error);
    g_assert_cmpint(fclose(stream), ==, 0);
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    if (!error)
        return text;
    assert_described(text, "");
    return g_strdup(error->message);
}

static Timeline *one_span(const char *recording, const char *label)
{
    Timeline *timeline = timeline_new(recording);
    timeline_overwrite(timeline, (TimelineSpan){12.5, 47.25, label, NAN, SPAN_CONFIRMED});
    return timeline;
}

/* Every sample holds the same programme, and its content alone must tell its format. */
static void test_samples(void)
{
    g_autofree char *folder = test_source_path("tests/fuzz/seeds/labels");
    g_autoptr(GDir) samples = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(samples)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
        assert_described(describe_file(path), SHOW);
        g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
        g_autoptr(GString) windows = g_string_new(text);
        g_string_replace(windows, "\n", "\r\n", 0);
        write_wide("unnamed", windows->str, count % 2 ? "UTF-16LE" : "UTF-16BE");
        assert_described(describe_file("unnamed"), SHOW);
    }
    g_assert_cmpint(count, ==, 9);
}

static void test_habits(void)
{
    static const char *const cases[][3] = {
        {"a.txt", "12,5\t47,25\tMusic\n3\t3\tcue\n4\t4\t\n", "12.5-47.25 music"},
        {"a.txt", "\"1\"\t\"2\"\t\"dog bark\"\n\"\\\"\t200\t4000\n", "1-2 dog bark"},
        {"a.txt", "", ""},
        {"a.lab", "# by ear\n\n 1 \t 2  dog bark \n2 3 caf\xe9\n", "1-2 dog bark; 2-3 café"},
        {"a.csv", "labels\tstart\tstop\nnoEnergy\t0\t1\nfemale\t1\t2\nmale\t2\t3\nnoise\t3\t4\n",
         "0-1 silence; 1-2 speech; 2-3 speech; 3-4 noise"},
        {"a.csv", "female\t1\t2\n", "1-2 speech"},
        {"a.csv", "0.1,0.2,s\n0.3,1,m\n", "0.1-0.3 speech; 0.3-1.3 music"},
        {"a.csv", "0;10,5;s\n5;10;s\n", "0-15 speech"},
        {"a.csv", "5\t10\tm\n", "5-15 music"},
        {"a.muspeak.csv", "5,10,dog\n", "5-15 dog"},
        {"a.csv", "Show 3\nLabel;Start;Duration\nmale;1:00;2,5\n", "60-62.5 male"},
        {"a.tsv", "a.wav\t1\t2\tdog\nb.wav\n", "1-2 dog"},
        {"a.rttm", ";; note\nNON-SPEECH a 1 1 2 <NA> music <NA> <NA>\n", "1-3 music"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_described(describe(cases[i][0], cases[i][1]), cases[i][2]);
}

#define GRID \
    "File type = \"ooTextFile\"\n\"TextGrid\"\n0 9 <exists> 1\n\"IntervalTier\" \"a\" 0 9\n"

static void test_faults(void)
{
    static const char *const cases[][3] = {
        {"a.csv", "5,10,music\n", "a.csv: line 1: with the label 'music', 10 may be an end or a"},
        {"a.csv", "labels\tstart\tstop\nmale\t1\t4\nmusic\t4\t9\nTotal\t5\t13\n",
         "line 4: 'Total' is a row of totals"},
        {"a.txt", "Good evening.\n", "a.txt: not a label file"},
        {"a.txt", "n/a\t2\tx\n3\t4\tx\n", "line 1: the start 'n/a' is not a time"},
        {"a.csv", "#DIV/0!,2,m\n3,4,s\n", "line 1: expected start, duration"},
        {"a.txt", "1\t2\tx\n\n4\t3\tx\n", "line 3: the end (3) is before the start (4)"},
        {"a.txt", "1\t2\t\n", "line 1: the label is missing"},
        {"a.csv", "1,2,\n", "line 1: the label is missing"},
        {"a.txt", "x\t2\tx\n\\\t200\t400\n3\t4\tx\n", "line 1: the start 'x' is not a time"},
        {"a.lab", "0 36000000 x\n", "the end '36000000' is not between"},
        {"a.rttm", "SPEAKER a 1 0 1\n", "line 1: expected SPEAKER"},
        {"a.csv", "start,label\n1,x\n", "no column 'end'"},
        {"a.csv", "start,end,label,confidence\n1,2,x,97\n", "line 2: the confidence '97'"},
        {"a.csv", "file,start,end,label\na,1,2,x\n,2,3,x\n", "line 3: some rows name"},
        {"a", GRID "2\n0 1 \"x\"\n", "expected a number, but the file ends"},
        {"a", GRID "1\n0 1 \"x\"\n1 2 \"y\"\n", "line 7: more tiers or intervals"},
        {"a", GRID "1\n0 1 \"x\n", "line 6: a quote is not closed"},
        {"a", GRID "99999999999\n", "line 5: '99999999999' is not a count"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_mentions(describe(cases[i][0], cases[i][1]), cases[i][2]);
    g_autoptr(GString) pile = g_string_new(NULL);
    for (int i = 0; i <= TIMELINE_MOST_AT_ONCE; i++)
        g_string_append(pile, "0 1 x\n");
    assert_mentions(describe("a.lab", pile->str), "limit of 64 spans at once");
}

static void test_written_lines(void)
{
    static const char *const cases[][2] = {
        {"a.txt", "12.500000\t47.250000\tmusic\n"},
        {"a.ina.csv", "labels\tstart\tstop\nmusic\t12.500000\t47.250000\n"},
        {"a.LAB", "12.500000 47.250000 music\n"},
        {"a.muspeak.csv", "12.500000,34.750000,m\n"},
        {"a.rttm", "SPEAKER the_show 1 12.500000 34.750000 <NA> <NA> music <NA> <NA>\n"},
        {"a.tsv", "filename\tonset\toffset\tevent_label\n"
                  "'-/the show.wav\t12.500000\t47.250000\tmusic\n"},
        {"a.csv", "file,start,end,label,confidence\n'-/the show.wav,12.500000,47.250000,music,\n"},
    };
    g_autoptr(Timeline) timeline = one_span("-/the show.wav", "music");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_described(write_file("out", labels_format_of_path(cases[i][0]), &timeline, 1),
                         cases[i][1]);
    g_assert_null(labels_format_of_path("a.json"));
}

static Timeline *random_timeline(Random *random, const char *recording, size_t kinds)
{
    static const char *const labels[] = {"speech", "music",          "speech+music", "silence",
                                         "other",  "=1+1",           "été",          "a|b,\"c\";",
                                         "50%_x",  "speech+cat+dog", "dog",          "'; DROP"};
    Timeline *timeline = timeline_new(recording);
    double now = 0;
    for (size_t count = 1 + random_below(random, 12); count > 0; count--) {
        const double start_s = now + (random_below(random, 5) ? 0 : random_uniform(random));
        now = start_s + 0.001 + 2000 * random_uniform(random);
        const double confidence =
            random_below(random, 3) ? (double)random_below(random, 1001) / 1000 : NAN;
        timeline_overwrite(timeline,
                           (TimelineSpan){start_s, now, labels[random_below(random, kinds)],
                                          confidence, (SpanState)random_below(random, 3)});
    }
    return timeline;
}

static void assert_same_standing(const Timeline *a, const Timeline *b)
{
    g_assert_cmpstr(a->recording, ==, b->recording);
    for (size_t i = 0; i < a->spans->len; i++) {
        const TimelineSpan first = timeline_span(a, i), second = timeline_span(b, i);
        g_assert_cmpint(first.state, ==, second.state);
        g_assert_true(first.confidence == second.confidence ||
                      (isnan(first.confidence) && isnan(second.confidence)));
    }
}

static void test_round_trips(void)
{
    static const struct {
        const char *name;
        size_t kinds, recordings;
    } formats[] = {{"csv", 12, 2}, {"dcase", 12, 2}, {"rttm", 11, 2},     {"audacity", 12, 1},
                   {"ina", 12, 1}, {"lab", 12, 1},   {"textgrid", 12, 1}, {"muspeak", 5, 1}};
    Random random = random_new(1, "round trips");
    for (size_t trial = 0; trial < 100 * G_N_ELEMENTS(formats); trial++) {
        const size_t f = trial % G_N_ELEMENTS(formats);
        g_autoptr(Timeline) first = random_timeline(&random, "a/été, 1.wav", formats[f].kinds);
        g_autoptr(Timeline) second = random_timeline(&random, "b/été, 1.wav", formats[f].kinds);
        Timeline *both[] = {first, second};
        g_autofree char *path = g_strconcat("out", labels_extension(formats[f].name, NULL), NULL);
        g_free(write_file(path, formats[f].name, both, formats[f].recordings));
        g_autoptr(GPtrArray) read = labels_read(path, NULL, NULL);
        g_assert_cmpuint(read->len, ==, formats[f].recordings);
        for (size_t i = 0; i < formats[f].recordings; i++) {
            g_autofree char *wanted = describe_timeline(both[i]);
            assert_described(describe_timeline(labels_pick(read, both[i]->recording)), wanted);
            if (f == 0)
                assert_same_standing(both[i], read->pdata[i]);
        }
    }
}

static void test_refuses_to_lose(void)
{
    static const char *const cases[][2] = {{"rttm", "dog bark"},
                                           {"audacity", "a\n0\t1\tb"},
                                           {"ina", "male"},
                                           {"muspeak", "dog"},
                                           {"lab", "a\tb"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Timeline) timeline = one_span("a.wav", cases[i][1]);
        assert_mentions(write_file("out", cases[i][0], &timeline, 1), "cannot hold");
    }
    g_autoptr(Timeline) timeline = one_span("a.wav", "music");
    assert_mentions(write_file("out", "textgrid", (Timeline *[]){timeline, timeline}, 2),
                    "holds one recording, not 2");
    assert_mentions(write_file("out", "rtmm", &timeline, 1), "did you mean 'rttm'?");
}

static void test_pick(void)
{
    test_write("p.csv", "file,start,end,label\nx/a.wav,0,1,m\ny/a.wav,0,1,m\nmy_b,0,1,m\n"
                        "c.wav,0,1,m\nc.mp3,0,1,m\n");
    g_autoptr(GPtrArray) all = labels_read("p.csv", NULL, NULL);
    g_assert_true(labels_pick(all, "/radio/y/a.wav") == all->pdata[1]);
    g_assert_true(labels_pick(all, "my b.flac") == all->pdata[2]);
    g_assert_true(labels_pick(all, "c.mp3") == all->pdata[4]);
    g_assert_null(labels_pick(all, "a.wav"));
    g_assert_null(labels_pick(all, "abc.wav"));
}

static char *describe_beside(const char *recording)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline = NULL;
    g_autofree char *path = NULL;
    if (!labels_find_beside(recording, &timeline, &path, &error))
        return g_strdup(error->message);
    g_autofree char *spans = timeline ? describe_timeline(timeline) : NULL;
    return timeline ? g_strconcat(path, ": ", spans, NULL) : NULL;
}

static void test_beside(void)
{
    assert_described(describe_beside("b/show.1.wav"), NULL);
    test_write("b/show.1.lab", "1 2 music\n");
    assert_described(describe_beside("b/show.1.wav"), "b/show.1.lab: 1-2 music");
    test_write("b/show.1.wav.csv", "1,1,m\n");
    assert_described(describe_beside("b/show.1.wav"), "b/show.1.lab: 1-2 music");
    test_write("b/show.1.wav.csv", "1,2,m\n");
    assert_mentions(describe_beside("b/show.1.wav"), "label the same recording differently");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/labels/samples", test_samples);
    g_test_add_func("/labels/habits", test_habits);
    g_test_add_func("/labels/faults", test_faults);
    g_test_add_func("/labels/written-lines", test_written_lines);
    g_test_add_func("/labels/round-trips", test_round_trips);
    g_test_add_func("/labels/refuses-to-lose", test_refuses_to_lose);
    g_test_add_func("/labels/pick", test_pick);
    g_test_add_func("/labels/beside", test_beside);
    return test_run();
}
