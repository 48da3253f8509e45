/* The commands on stored things, through the real program. */
#include "tests/db/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define EVALUATE "evaluate d --classifier lda --folds 2 --srr 2"
#define LEARNING "--frame 32 --atoms 16 --parts 1 --sparsity 2 --iterations 2"

static void assert_prints(const char *arguments, const char *part)
{
    g_autofree char *out = output_of("atomscope.db", arguments);
    assert_contains(out, part);
}

static void look_at_nothing(void)
{
    run_ok("results");
    run_refused(2, "no result 1", "show 1");
    run_refused(2, "unknown dataset", "dataset remove d");
    run_refused(1, "No such file", "workspace check");
    g_assert_cmpint(access("atomscope.db", F_OK), !=, 0);
}

static void edit_datasets(void)
{
    test_write_corpus("audio", 4, 1.1);
    test_write("audio/music/broken.wav", "no audio");
    run_refused(1, "broken.wav", "dataset add d audio");
    run_ok("dataset exclude d --state unreadable");
    assert_prints("dataset add d audio", "music,4,4,4.4,16000,0,0,0,1");
    run_refused(1, "--append", "dataset add d audio/music --label song");
    run_refused(2, "did you mean 'music/1.wav'", "dataset exclude d music/1.wv");
    assert_prints("dataset relabel d =1+1 audio/music/1.wav speech/2.wav", "'=1+1,2,");
    run_ok("dataset relabel d music --class =1+1 --match ^m");
    assert_prints("dataset relabel d speech --class =1+1", "speech,4,");
}

static void show_results(void)
{
    g_autoptr(Table) made = run_table(EVALUATE " --features sar,mfcc -o - --seed 3");
    run_ok("results name 1 v1.0");
    g_autoptr(Table) row = run_table("show v1.0.2");
    g_assert_cmpuint(table_rows(row), ==, 1);
    g_assert_cmpstr(table_text(row, 0, "features"), ==, "mfcc");
    g_autoptr(Table) confusion = run_table("show 1.2 --part confusion --unit frame");
    g_assert_cmpfloat(table_number(confusion, 1, "said_speech"), ==,
                      table_number(made, 1, "frame_recall_speech"));
    run_refused(2, "from 1 to 2", "show 1.3");
    g_autoptr(Table) clips = run_table("show 1.1 --part clips");
    g_assert_cmpuint(table_rows(clips), ==, 8);
    assert_prints("show 1 --part settings", "seed,3");
    assert_prints("show 1 --part sar", "sar_16384");
    assert_prints("show 1 --part scatter", "class,x,y\n");

    g_autoptr(Table) again = run_table("rerun v1.0");
    g_assert_cmpfloat(table_number(again, 0, "result"), ==, 2);
    g_autoptr(Table) compared = run_table("compare 1 2");
    for (size_t i = 0; i < 2; i++) {
        g_assert_cmpstr(table_text(compared, i, "differs"), ==, "nothing");
        g_assert_cmpfloat(table_number(compared, i, "frame_gain"), ==, 0);
        g_assert_cmpfloat(table_number(compared, i, "clip_p"), ==, 1);
    }
    assert_prints("compare 1 --part settings", "features,sar,mfcc");
}

static void test_leak_is_marked(void)
{
    g_autoptr(Workspace) workspace = must_open("leak.db", WORKSPACE_WRITE);
    g_autoptr(Result) honest = made_up_result(1, 40, 1, 10), leaky = made_up_result(1, 40, 1, 0);
    leaky->uses_test_labels = true;
    must_save(workspace, honest);
    must_save(workspace, leaky);
    const char *const lines[] = {"results", "show 2 --part confusion", "show 2 --part clips",
                                 "compare 1 2", "compare 1 2 --part clips"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(Table) table = run_table("-w leak.db %s", lines[i]);
        g_assert_cmpstr(table_text(table, table_rows(table) - 1, "uses_test_labels"), ==, "yes");
    }
    assert_prints("-w leak.db compare 1 2", "25.0,0.0020,yes");
    g_auto(Ran) pivoted = run_program("-w leak.db show 2 --cols srr_db");
    assert_contains(pivoted.out, "USES THE TEST LABELS");

    assert_outside("leak.db", "UPDATE result SET command = 'results remove 2'", "");
    run_refused(1, "will not run it", "-w leak.db rerun 1");
}

static void move_dictionaries_and_models(void)
{
    run_ok("learn atoms d " LEARNING);
    run_ok("dictionary export atoms");
    run_refused(1, "--force", "dictionary import atoms atoms.npy");
    run_ok("dictionary import slow atoms.npy --rate 8000");
    assert_prints("dictionary", "slow,32,32,8000");
    run_refused(2, "workspace", "dictionary export atoms atomscope.db");
    run_ok("dictionary remove slow");

    run_ok("train mine d --features sar --classifier lda --srr 2");
    run_ok("model export mine -o mine.model");
    run_ok("model import copy mine.model");
    g_autofree char *first = output_of("atomscope.db", "model show mine");
    g_autofree char *second = output_of("atomscope.db", "model show copy");
    g_assert_cmpstr(first, ==, second);
    run_refused(1, "atoms.npy", "model import wrong atoms.npy");
}

static void play_history_elsewhere(void)
{
    const char *note = "it's $HOME\n# 50%";
    g_autofree char *quoted = g_shell_quote(note);
    run_ok("-w first.db dataset add d audio --match '[0-3].wav$'");
    run_ok("-w first.db " EVALUATE " --features sar");
    run_ok("-w first.db results note 1 %s", quoted);
    g_assert_cmpint(mkdir("elsewhere", 0755), ==, 0);
    run_ok("-w first.db history -o elsewhere/all.session");
    g_assert_cmpint(chdir("elsewhere"), ==, 0);
    run_ok("-w ../second.db run all.session");
    g_assert_cmpint(chdir(".."), ==, 0);
    const char *query = "SELECT note, frame_accuracy FROM result JOIN scores ON id = result";
    g_autofree char *first = outside_query("first.db", query);
    assert_contains(first, note);
    assert_outside("second.db", query, first);
    run_ok("-w first.db segment audio/music/0.wav -o labels/");
    g_auto(Ran) history = run_program("-w first.db history");
    assert_contains(history.out, "/labels/");
}

static void remove_and_merge(void)
{
    run_ok("dataset exclude d music/3.wav");
    run_refused(0, "have changed since result 1", "rerun 1");
    run_refused(1, "results 1, 2", "dataset remove d");
    run_ok("dataset remove d --force");
    run_refused(2, "--cap", "workspace prune --cap lots");
    g_autoptr(Table) pruned = run_table("workspace prune");
    g_assert_cmpfloat(table_number(pruned, 0, "kept"), ==, 0);
    assert_prints("show 1 --part clips", "speech/0.wav");
    run_refused(1, "missing.db", "-w all.db workspace merge missing.db atomscope.db");
    assert_prints("-w all.db results", "v1.0");
    assert_prints("-w all.db model list", "mine");
    run_ok("-w all.db workspace check");
}

static void assert_holds(const char *path, const char *part)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_contains(text, part);
}

static void test_resume_writes_only_for_its_owner(void)
{
    test_write_corpus("own", 1, 0.1);
    run_ok("-w own.db dataset add d own -o classes.csv");
    test_write("classes.csv", "older");
    run_ok("-w own.db resume 1");
    assert_holds("classes.csv", "music,1");

    g_autofree char *state = g_strdup(g_getenv("XDG_STATE_HOME"));
    g_autofree char *other_state = g_strconcat(state, "-of-another", NULL);
    test_write("classes.csv", "precious");
    g_setenv("XDG_STATE_HOME", other_state, true);
    run_refused(1, "classes.csv, and nothing shows that you started it", "-w own.db resume 1");
    assert_prints("-w own.db resume 1 -o -", "music,1");
    assert_holds("classes.csv", "precious");
    run_ok("-w own.db resume 1 --force");
    assert_holds("classes.csv", "music,1");
    g_setenv("XDG_STATE_HOME", state, true);

    assert_outside("own.db", "UPDATE job SET directory = directory || '/own'", "");
    run_refused(1, "own/classes.csv", "-w own.db resume 1");
    assert_outside("own.db", "UPDATE job SET command = 'segment music --cut pieces'", "");
    run_refused(1, "own/pieces", "-w own.db resume 1 -o spans.csv");
    g_assert_cmpint(access("own/pieces", F_OK), !=, 0);
}

/* Each step works on what those before it have left in the workspace. */
static void test_life_of_a_workspace(void)
{
    look_at_nothing();
    edit_datasets();
    show_results();
    move_dictionaries_and_models();
    play_history_elsewhere();
    remove_and_merge();
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/commands/life-of-a-workspace", test_life_of_a_workspace);
    g_test_add_func("/commands/leak-is-marked", test_leak_is_marked);
    g_test_add_func("/commands/resume-writes-only-for-its-owner",
                    test_resume_writes_only_for_its_owner);
    return test_run();
}
