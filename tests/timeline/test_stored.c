/* Stored timelines, their corrections, and learning from those. */
#include "tests/timeline/studio.h"

#include <glib/gstdio.h>

#define SHOW "speech:3 silence:2 music:4"

static void prepare(const char *folder)
{
    studio_prepare();
    g_autofree char *path = g_build_filename(folder, "show.wav", NULL);
    g_remove("atomscope.db");
    studio_write(path, SHOW, 500, 1);
    run_ok("segment %s " MODEL, folder);
}

static void assert_stored(const char *timeline, const char *script)
{
    g_autoptr(Table) spans = run_table("timeline show %s", timeline);
    assert_follows(spans, script, 0.2);
}

static void assert_says(const char *arguments, const char *notice)
{
    g_auto(Ran) ran = run_program("%s", arguments);
    g_assert_cmpint(ran.status, ==, 0);
    assert_contains(ran.err, notice);
}

static void test_only_new(void)
{
    prepare("new");
    run_ok("classify new " MODEL);
    studio_write("new/more/song.wav", "music:3", 510, 1);
    assert_says("segment new " MODEL, "again: 1 of 2");
    assert_says("classify new " MODEL, "again: 1 of 2");
    g_autoptr(Table) folders = run_table("timeline totals --by folder");
    g_assert_cmpstr(table_text(folders, 3, "folder"), ==, "new/more");
    g_assert_cmpfloat(table_number(folders, 3, "percent"), ==, 100);
    g_autoptr(Table) all = run_table("timeline totals --by all");
    g_assert_cmpstr(table_text(all, 1, "label"), ==, "music");
    g_assert_cmpfloat_with_epsilon(table_number(all, 1, "percent"), 100 * 7 / 12.0, 0.5);
}

static void test_corrections_survive(void)
{
    const char *const corrected = "speech:3 silence:2 music:1 speech+music:1.5 music:1.5";
    prepare("kept");
    run_ok("timeline correct kept/show.wav 0:06-7.5 Music+Speech");
    run_ok("timeline confirm 1 1");
    run_ok("segment kept --smoothing 5 " MODEL);
    g_assert_cmpint(g_rename("kept/show.wav", "kept/moved.wav"), ==, 0);
    g_autoptr(Table) spans = run_table("segment kept " MODEL);
    assert_follows(spans, corrected, 0.2);
    g_assert_cmpstr(table_text(spans, 0, "state"), ==, "confirmed");
    g_assert_cmpstr(table_text(spans, 3, "state"), ==, "corrected");
    g_autoptr(Table) own = run_table("score 1 1");
    g_assert_cmpfloat_with_epsilon(table_number(own, 0, "recall"), 100 * 3 / 4.5, 2);

    assert_says("timeline correct 1 1-2 speach", "'speach' is new");
    run_ok("timeline undo 1");
    run_ok("timeline reset 1 all");
    assert_stored("1", SHOW);
    run_ok("timeline undo 1");
    assert_stored("kept", corrected);
    run_refused(1, "--force", "timeline remove 1");
    run_refused(2, "past the recording's end", "timeline confirm 1 8-12");
    run_refused(2, "is no span", "timeline confirm 1 soon");

    studio_write("kept/moved.wav", "music:3", 520, 1);
    assert_says("segment kept " MODEL, "its audio has changed");
    assert_stored("kept/moved.wav", "music:3");
    assert_stored("1", corrected);
    run_refused(1, "no confirmed or corrected spans", "train m --from ./small.model");
    run_ok("workspace check");
}

static void test_import_and_merge(void)
{
    prepare("ours");
    test_write("theirs.lab", "0 1 other\n1 2 jingle\n");
    run_ok("timeline import ours/show.wav theirs.lab -w theirs.db");
    run_ok("timeline correct 1 0-1 music");
    for (int again = 0; again < 2; again++) {
        run_ok("workspace merge theirs.db");
        assert_stored("1", "music:1 jingle:1 speech:1 silence:2 music:4");
    }
    run_ok("timeline export -o all.csv");
    run_ok("timeline import ours/show.wav all.csv -w copy.db");
    g_autofree char *original = output_of("timeline export --labels csv");
    g_autofree char *copy = output_of("timeline export --labels csv -w copy.db");
    g_assert_cmpstr(copy, ==, original);
}

/* The model has never heard a whistle. */
static void test_adapt(void)
{
    prepare("taught");
    studio_write("taught/whistle.wav", "whistle:12", 530, 1);
    studio_write("more-whistle.wav", "whistle:3", 777, 1);
    g_autofree char *before = output_of("segment taught " MODEL);
    assert_lacks(before, "other");
    run_ok("timeline correct taught/whistle.wav 4-12 other");
    assert_says("train ours --from ./small.model", "8.0 s in 1 clip");
    g_autoptr(Table) whistle = run_table("segment more-whistle.wav --model ours");
    assert_follows(whistle, "other:3", 0.01);
    g_autoptr(Table) show = run_table("segment taught/show.wav --model ours");
    assert_follows(show, SHOW, 0.2);
    run_ok("train again corpus --from ours");
    run_refused(2, "--features", "train m --from ours --features sar");
    run_refused(2, "DATASET is missing", "train m");
    run_refused(2, "built-in", "train builtin --from ours");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/stored/only-new", test_only_new);
    g_test_add_func("/stored/corrections-survive", test_corrections_survive);
    g_test_add_func("/stored/import-and-merge", test_import_and_merge);
    g_test_add_func("/stored/adapt", test_adapt);
    return test_run();
}
