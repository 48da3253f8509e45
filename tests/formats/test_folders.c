#include "tests/formats/describe.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

static void touch(const char *const *paths)
{
    for (; *paths; paths++)
        test_write(*paths, "");
}

static void test_clutter(void)
{
    touch((const char *[]){"c/Music/b.WAV", "c/Music/deep/er/a.flac", "c/Music/.DS_Store",
                           "c/Music/._b.wav", "c/Music/cover.jpg", "c/music/c.mp3",
                           "c/speech/b.WAV", "c/speech/README.txt", "c/.git/x.wav", "c/loose.wav",
                           "outside/o.ogg", NULL});
    g_assert_cmpint(symlink("..", "c/speech/loop"), ==, 0);
    g_assert_cmpint(symlink("../..", "c/speech/above"), ==, 0);
    g_assert_cmpint(symlink("../speech", "c/Music/across"), ==, 0);
    g_assert_cmpint(symlink("../outside", "c/linked"), ==, 0);
    g_assert_cmpint(mkfifo("c/speech/pipe.wav", 0600), ==, 0);
    g_auto(TestTask) task = test_task(1);
    assert_described(describe_listing("c/", NULL, &task),
                     "Music/b.WAV music; Music/deep/er/a.flac music; linked/o.ogg linked; "
                     "music/c.mp3 music; speech/b.WAV speech");
    assert_contains(task.notices->str, "outside the class folders are left out (1)");
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    size_t passed_over = 0;
    g_assert_true(listing_find_audio("c", paths, &passed_over, task.task.progress, NULL));
    g_assert_cmpuint(paths->len, ==, 6);
    g_assert_cmpuint(passed_over, ==, 9);

    progress_cancel(task.task.progress);
    assert_described(describe_listing("c", NULL, &task), "cancelled");
}

static void test_odd_names(void)
{
    touch((const char *[]){"n/\xe9t\xe9/\xe9.wav", "n/a/été 뉴스 [1].wav", "n/a/-x.wav",
                           "n/a/,\"\n\033[2J.wav", NULL});
    g_auto(TestTask) task = test_task(1);
    assert_described(describe_listing("n", "/(.)", &task),
                     "a/,\"\n\033[2J.wav a ,; a/-x.wav a -; a/été 뉴스 [1].wav a é; "
                     "\xe9t\xe9/\xe9.wav été é");
}

static void test_groups(void)
{
    touch((const char *[]){"g/a/p1/s7-1.wav", "g/b/p1/s8-1.wav", NULL});
    g_auto(TestTask) task = test_task(1);
    assert_described(describe_listing("g", "folder", &task),
                     "a/p1/s7-1.wav a a/p1; b/p1/s8-1.wav b b/p1");
    assert_described(describe_listing("g", "s[0-9]", &task),
                     "a/p1/s7-1.wav a s7; b/p1/s8-1.wav b s8");
    assert_described(describe_listing("g", "s(7)|s(8)", &task),
                     "a/p1/s7-1.wav a 7; b/p1/s8-1.wav b 8");
    assert_mentions(describe_listing("g", "s7", &task), "finds no group in 'b/p1/s8-1.wav'");
    assert_mentions(describe_listing("g", "(", &task), "--group-by: ");
    assert_mentions(describe_listing("g/a/p1", NULL, &task), "its audio has no labels");
    test_write("empty/notes.txt", "");
    assert_mentions(describe_listing("empty", NULL, &task), "no audio files");
}

static char *choose(const char *path, ListingRules rules)
{
    g_auto(TestTask) task = test_task(1);
    return describe_choice(path, rules, &task);
}

static void test_one_label_and_matches(void)
{
    touch((const char *[]){"o/a-1.wav", "o/x/b-1.wav", "o/x/jingle.wav", NULL});
    test_write("o/m.csv", "file\na-1.wav\n");
    assert_described(choose("o", (ListingRules){"(.)-", "Speech", "-"}),
                     "a-1.wav speech a; x/b-1.wav speech b");
    assert_described(choose("o/m.csv", (ListingRules){.label = "dog"}), "a-1.wav dog");
    assert_described(choose("o/x/b-1.wav", (ListingRules){.label = "dog"}), "b-1.wav dog");
    assert_mentions(choose("o/x/b-1.wav", (ListingRules){0}), "--label");
    assert_mentions(choose("o", (ListingRules){.match = "z"}), "'z' matches no name in o");
}

static void test_opens_no_other_file(void)
{
    touch((const char *[]){"w/a/show.wav", "w/a/show.db", "w/a/atomscope.db", NULL});
    const int watch = inotify_init1(IN_NONBLOCK);
    g_assert_cmpint(inotify_add_watch(watch, "w/a/show.db", IN_OPEN), >=, 0);
    g_assert_cmpint(inotify_add_watch(watch, "w/a/atomscope.db", IN_OPEN), >=, 0);
    g_auto(TestTask) task = test_task(1);
    assert_described(describe_listing("w", NULL, &task), "a/show.wav a");
    char events[256];
    g_assert_cmpint(read(watch, events, sizeof events), <, 0);
    fclose(fopen("w/a/show.db", "r"));
    g_assert_cmpint(read(watch, events, sizeof events), >, 0);
    close(watch);
}

static void test_label_files(void)
{
    touch((const char *[]){"r/a.mp3", "r/b.wav", "r/c.wav", "r/d.wav", "r/1999/e.wav", NULL});
    test_write("r/a.txt", "0\t4\tSpeech\n3\t9\tmusic\n");
    test_write("r/b.wav.CSV", "1,2,m\n");
    test_write("r/b.txt", "Good evening, and welcome.\n");
    test_write("r/c.lab", "5 4 music\n");
    test_write("r/1999/e.tsv", "x.wav\t0\t1\tcat\ne.wav\t0\t2\tdog\n");
    g_auto(TestTask) task = test_task(1);
    assert_described(describe_listing("r", NULL, &task),
                     "1999/e.wav dog 1999/e.wav 0-2; a.mp3 speech a.mp3 0-3; "
                     "a.mp3 speech+music a.mp3 3-4; a.mp3 music a.mp3 4-9; b.wav music b.wav 1-3");
    assert_contains(task.notices->str, "c.lab: line 1: the end (4) is before the start (5)");
    assert_contains(task.notices->str, "such as 'd.wav', are left out (1)");
    g_assert_cmpuint(progress_failures(task.task.progress), ==, 1);
}

static void test_transcripts_are_no_labels(void)
{
    touch((const char *[]){"t/male/SA1.WAV", "t/female/SA1.WAV", NULL});
    test_write("t/male/SA1.TXT", "0 46797 A sentence that was read.\n");
    test_write("t/female/SA1.TXT", "0 51200 A sentence that was read.\n");
    g_auto(TestTask) task = test_task(1);
    const char *by_folder = "female/SA1.WAV female; male/SA1.WAV male";
    assert_described(describe_listing("t", NULL, &task), by_folder);
    test_write("t/male/SA1.lab", "0 0.2 sh\n");
    assert_described(describe_listing("t", NULL, &task), by_folder);
    assert_contains(task.notices->str, "the label files are not used");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/folders/clutter", test_clutter);
    g_test_add_func("/folders/odd-names", test_odd_names);
    g_test_add_func("/folders/groups", test_groups);
    g_test_add_func("/folders/one-label-and-matches", test_one_label_and_matches);
    g_test_add_func("/folders/opens-no-other-file", test_opens_no_other_file);
    g_test_add_func("/folders/label-files", test_label_files);
    g_test_add_func("/folders/transcripts", test_transcripts_are_no_labels);
    return test_run();
}
