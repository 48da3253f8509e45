#include "db/upkeep.h"
#include "tests/db/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLES = 1600 };

/* Each test works in a folder of its own, with audio/ added as "d". */
static Workspace *start(const char *folder)
{
    static char *top;
    top = top ? top : g_get_current_dir();
    g_assert_true(chdir(top) == 0 && mkdir(folder, 0755) == 0 && chdir(folder) == 0);
    test_write_corpus("audio", 3, 0.1);
    Workspace *workspace = must_open("w.db", WORKSPACE_WRITE);
    g_autofree char *said = must_add(workspace, "d", "audio");
    g_assert_cmpstr(said, ==, "");
    return workspace;
}

static void move(const char *from, const char *to)
{
    g_assert_cmpint(rename(from, to), ==, 0);
}

static Hash load_hash(Workspace *workspace, size_t items, const char *notice)
{
    g_auto(TestTask) work = test_task(2);
    g_autoptr(Corpus) corpus = NULL;
    assert_ok(corpus = dataset_load(workspace, "d", &work.task, &error));
    g_assert_cmpuint(corpus->items->len, ==, items);
    if (notice)
        assert_contains(work.notices->str, notice);
    else
        g_assert_cmpstr(work.notices->str, ==, "");
    return corpus_hash(corpus);
}

static void edit(Workspace *workspace, const char *relabelled, const char *excluded)
{
    const int64_t ids[] = {clip_id(workspace, "d", relabelled), clip_id(workspace, "d", excluded)};
    assert_ok(dataset_relabel(workspace, &ids[0], 1, "jingle", &error));
    assert_ok(dataset_exclude(workspace, &ids[1], 1, true, &error));
}

static void test_odd_files(void)
{
    g_autoptr(Workspace) workspace = start("odd");
    const char *const names[] = {"été 뉴스 [1].wav", "-x.wav",      "LOUD.WAV",
                                 "caf\xe9.wav",      "caf\xe8.wav", "a,\"b\"\n\033[2J.wav"};
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename("audio/music", names[i], NULL);
        write_sound(path, "music", 10 + i, SAMPLES, 16000);
    }
    test_write("audio/music/README.txt", "words");
    test_write("audio/music/broken.wav", "RIFF, but no more");
    test_write_wav("audio/speech/zeros.wav", (float[SAMPLES]){0}, SAMPLES, 16000);
    g_assert_cmpint(link("audio/speech/0.wav", "audio/speech/copy.wav"), ==, 0);
    g_autofree char *said = must_add(workspace, "d", "audio");
    assert_contains(said, "passed over 1 file that is not audio");
    assert_contains(said, "broken.wav");
    assert_contains(said, "speech/copy.wav = speech/0.wav");
    assert_contains(said, "silent and left out");
    assert_clip(workspace, "d", "music/broken.wav", "state", "unreadable");
    assert_clip(workspace, "d", "speech/zeros.wav", "state", "silent");
    assert_clip(workspace, "d", "speech/copy.wav", "state", "duplicate");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = g_build_filename("music", names[i], NULL);
        assert_clip(workspace, "d", name, "state", "ok");
    }
    load_hash(workspace, 13, "2 silent or unreadable clips");

    g_autoptr(Table) classes = dataset_classes(workspace, "d", NULL);
    g_assert_cmpstr(table_get(classes, 1, "class").text, ==, "speech");
    g_assert_cmpfloat(table_get(classes, 1, "clips").number, ==, 4);
    g_assert_cmpfloat(table_get(classes, 1, "groups").number, ==, 3);
    g_assert_cmpfloat_with_epsilon(table_get(classes, 1, "seconds").number, 0.4, 1e-9);
    g_autoptr(Table) list = dataset_list(workspace, NULL);
    g_assert_cmpfloat(table_get(list, 0, "problems").number, ==, 3);
    assert_fails(dataset_clips(workspace, "e", &error), "did you mean 'd'");
}

static void test_rate_gives_the_class_away(void)
{
    g_autoptr(Workspace) workspace = start("rates");
    write_sound("mixed/music/a.wav", "music", 0, SAMPLES, 44100);
    write_sound("mixed/music/b.wav", "music", 1, SAMPLES, 44100);
    write_sound("mixed/speech/a.wav", "speech", 0, SAMPLES, 8000);
    g_autofree char *said = must_add(workspace, "mixed", "mixed");
    assert_contains(said, "sample rate alone separates classes (music: 44100 Hz; speech: 8000 Hz)");
    assert_lacks(said, "codec");
    write_sound("mixed/speech/b.wav", "speech", 1, SAMPLES, 44100);
    g_autofree char *later = must_rescan(workspace, "mixed", NULL);
    assert_lacks(later, "separates");
}

static void test_adding_again(void)
{
    g_autoptr(Workspace) workspace = start("again");
    g_auto(TestTask) work = test_task(1);
    edit(workspace, "music/0.wav", "music/1.wav");
    g_autofree char *said = must_add(workspace, "d", "./audio/");
    assert_contains(said, "0 new, 0 changed, 0 moved, 0 gone");
    test_write_corpus("other", 2, 0.1);
    move("audio/music/0.wav", "other/music/0.wav");
    move("audio/music/1.wav", "other/music/1.wav");
    const DatasetOrigin other = {.path = "other"};
    assert_fails(dataset_add(workspace, "d", &other, 1, ADD_SAME, &work.task, &error), "--force");
    assert_ok(dataset_add(workspace, "d", &other, 1, ADD_REPLACE, &work.task, &error));
    load_hash(workspace, 3, NULL);
    assert_clip(workspace, "d", "music/0.wav", "label", "jingle");
    assert_outside("w.db", "SELECT count(*) FROM origin", "1\n");

    test_write("junk/music/a.wav", "no audio");
    assert_fails(dataset_add(workspace, "junk", &(DatasetOrigin){.path = "junk"}, 1, ADD_SAME,
                             &work.task, &error),
                 "no clip of 'junk' can be read");
    assert_fails(dataset_add(workspace, "junk", &(DatasetOrigin){.path = "w.db"}, 1, ADD_SAME,
                             &work.task, &error),
                 "this is the workspace");
    assert_outside("w.db", "SELECT name FROM dataset", "d\n");
}

static void test_several_origins(void)
{
    g_autoptr(Workspace) workspace = start("several");
    g_auto(TestTask) work = test_task(1);
    const char *const files[] = {"x/talk/ann-1.wav", "x/talk/ann-2.wav", "y/talk/ann-1.wav",
                                 "y/talk/skip.wav",  "loose/bo-1.wav",   "loose/bo-2.wav"};
    for (int i = 0; i < (int)G_N_ELEMENTS(files); i++)
        write_sound(files[i], "speech", 20 + i, SAMPLES, 16000);
    const DatasetOrigin origins[] = {
        {"x/talk", "Speech", .group_by = "^([a-z]+)-"},
        {"y/talk", "speech", "^ann", .group_by = "^([a-z]+)-"},
        {"loose/bo-1.wav", "speech", .group_by = "^([a-z]+)-"},
        {"loose/bo-2.wav", "speech", .group_by = "^([a-z]+)-"},
    };
    for (int run = 0; run < 2; run++) {
        g_free(must_add(workspace, "d", "audio"));
        assert_ok(dataset_add(workspace, "d", origins, 4, ADD_APPEND, &work.task, &error));
        g_autoptr(Table) classes = dataset_classes(workspace, "d", NULL);
        g_assert_cmpuint(table_rows(classes), ==, 2);
        g_assert_cmpfloat(table_get(classes, 1, "clips").number, ==, 3 + 5);
        g_assert_cmpfloat(table_get(classes, 1, "groups").number, ==, 3 + 3);
    }
}

static void test_changed_file(void)
{
    g_autoptr(Workspace) workspace = start("changed");
    const Hash before = load_hash(workspace, 6, NULL);
    assert_ok(workspace_prune(workspace, 0, false, &error));
    g_assert_true(hash_equal(load_hash(workspace, 6, NULL), before));
    assert_outside("w.db", "SELECT count(*) FROM cache", "0\n");

    write_sound("next.wav", "music", 99, SAMPLES, 16000);
    struct stat old;
    stat("audio/music/0.wav", &old);
    move("next.wav", "audio/music/0.wav");
    /* Only the time of the change tells the two apart, once the file system's clock has ticked. */
    for (struct stat now = old;
         now.st_ctim.tv_sec == old.st_ctim.tv_sec && now.st_ctim.tv_nsec == old.st_ctim.tv_nsec;) {
        g_assert_cmpint(utimensat(AT_FDCWD, "audio/music/0.wav",
                                  (struct timespec[]){old.st_atim, old.st_mtim}, 0),
                        ==, 0);
        stat("audio/music/0.wav", &now);
    }
    g_autofree char *complaints = check_complaints("w.db");
    assert_contains(complaints, "dataset rescan d");
    const Hash after = load_hash(workspace, 6, "music/0.wav has changed");
    g_assert_false(hash_equal(after, before));
    g_autofree char *said = must_rescan(workspace, "d", NULL);
    assert_contains(said, "1 changed");
    g_assert_true(hash_equal(load_hash(workspace, 6, NULL), after));
    assert_outside("w.db", "SELECT count(*) FROM cache", "1\n");
}

static void test_rescan(void)
{
    g_autoptr(Workspace) workspace = start("rescan");
    edit(workspace, "music/0.wav", "speech/0.wav");
    move("audio/music/0.wav", "audio/music/renamed.wav");
    write_sound("audio/music/0.wav", "music", 50, SAMPLES, 16000);
    write_sound("audio/speech/0.wav", "speech", 51, 2 * SAMPLES, 16000);
    unlink("audio/speech/2.wav");
    load_hash(workspace, 4, "`dataset rescan d` repairs");
    g_autofree char *said = must_rescan(workspace, "d", NULL);
    assert_contains(said, "1 new, 1 changed, 1 moved, 1 gone");
    assert_clip(workspace, "d", "music/renamed.wav", "label", "jingle");
    assert_clip(workspace, "d", "speech/0.wav", "state", "excluded");
    assert_clip(workspace, "d", "speech/2.wav", "state", NULL);

    move("audio/music/renamed.wav", "away.wav");
    g_free(must_rescan(workspace, "d", NULL));
    assert_clip(workspace, "d", "music/renamed.wav", "state", "unreadable");
    move("away.wav", "audio/speech/back.wav");
    g_free(must_rescan(workspace, "d", NULL));
    assert_clip(workspace, "d", "speech/back.wav", "label", "jingle");
    assert_sound("w.db");
}

static void test_manifest_file_moved(void)
{
    g_autoptr(Workspace) workspace = start("manifest");
    test_write("audio/list.csv", "file,label,start,end\nmusic/0.wav,music,0,0.05\n"
                                 "music/0.wav,music,0.05,0.1\nspeech/0.wav,speech,,\n"
                                 "speech/1.wav,speech,7,8\n");
    g_autofree char *said = must_add(workspace, "m", "audio/list.csv");
    assert_contains(said, "starts at 7 s, but the recording ends at 0.1 s");
    assert_lacks(said, "duplicate");
    move("audio/music/0.wav", "audio/elsewhere.wav");
    g_autofree char *later = must_rescan(workspace, "m", NULL);
    assert_contains(later, "2 moved");
    g_autofree char *path = clip_field(workspace, "m", "music/0.wav", "path");
    assert_contains(path, "audio/elsewhere.wav");
}

static void test_disk_not_mounted(void)
{
    g_autoptr(Workspace) workspace = start("unmounted");
    g_auto(TestTask) work = test_task(1);
    edit(workspace, "music/0.wav", "speech/0.wav");
    const Hash before = load_hash(workspace, 5, NULL);
    g_autofree char *stored = outside_query("w.db", "SELECT id, path, problem FROM clip");

    move("audio", "disk");
    assert_fails(dataset_rescan(workspace, "d", NULL, false, &work.task, &error), "mounted");
    assert_fails(dataset_load(workspace, "d", &work.task, &error), "mount their disk");
    mkdir("audio", 0755);
    assert_fails(dataset_rescan(workspace, "d", NULL, false, &work.task, &error), "mounted");
    move("disk/music", "audio/music");
    assert_fails(dataset_rescan(workspace, "d", NULL, false, &work.task, &error),
                 "'speech' is gone");
    assert_outside("w.db", "SELECT id, path, problem FROM clip", stored);

    move("audio/music", "disk/music");
    g_autofree char *said = must_rescan(workspace, "d", "disk");
    assert_contains(said, "6 moved");
    g_assert_true(hash_equal(load_hash(workspace, 5, NULL), before));
    move("disk/speech", "speech");
    assert_ok(dataset_rescan(workspace, "d", NULL, true, &work.task, &error));
    load_hash(workspace, 3, NULL);
}

static void test_workspace_moved(void)
{
    Workspace *first = start("moved");
    const Hash before = load_hash(first, 6, NULL);
    workspace_close(first);
    g_mkdir_with_parents("deep/er", 0755);
    const char *const moves[][4] = {{"w.db", "deep/er/w.db"},
                                    {"deep/er/w.db", "deep/w.db", "audio", "deep/audio"}};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        for (size_t k = 0; k < 4 && moves[i][k]; k += 2)
            move(moves[i][k], moves[i][k + 1]);
        g_autoptr(Workspace) workspace = must_open(moves[i][1], WORKSPACE_WRITE);
        g_assert_true(hash_equal(load_hash(workspace, 6, NULL), before));
    }
    g_autoptr(Workspace) workspace = must_open("deep/w.db", WORKSPACE_WRITE);
    g_autofree char *said = must_add(workspace, "d", "deep/audio");
    assert_contains(said, "0 new, 0 changed, 0 moved, 0 gone");
}

static void cancel_at_notice(void *progress, G_GNUC_UNUSED NoticeKind kind,
                             G_GNUC_UNUSED const char *text)
{
    progress_cancel(*(Progress **)progress);
}

/* The third file is cut short, and its warning cancels the work. */
static void test_cancel_keeps_surveys(void)
{
    workspace_close(start("cancel"));
    g_assert_cmpint(truncate("audio/music/2.wav", 2000), ==, 0);
    g_autoptr(Workspace) workspace = must_open("fresh.db", WORKSPACE_WRITE);
    g_autoptr(Pool) pool = pool_new(1);
    g_autoptr(Progress) progress = progress_new(cancel_at_notice, (void *)&progress);
    Task task = task_begin(pool, progress);
    assert_fails(
        dataset_add(workspace, "d", &(DatasetOrigin){.path = "audio"}, 1, ADD_SAME, &task, &error),
        "cancelled");
    task_end(&task);
    assert_outside("fresh.db",
                   "SELECT count(*) BETWEEN 2 AND 3 FROM cache; SELECT count(*) FROM dataset",
                   "1\n0\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/datasets/odd-files", test_odd_files);
    g_test_add_func("/datasets/rate-gives-the-class-away", test_rate_gives_the_class_away);
    g_test_add_func("/datasets/adding-again", test_adding_again);
    g_test_add_func("/datasets/several-origins", test_several_origins);
    g_test_add_func("/datasets/changed-file", test_changed_file);
    g_test_add_func("/datasets/rescan", test_rescan);
    g_test_add_func("/datasets/manifest-file-moved", test_manifest_file_moved);
    g_test_add_func("/datasets/disk-not-mounted", test_disk_not_mounted);
    g_test_add_func("/datasets/workspace-moved", test_workspace_moved);
    g_test_add_func("/datasets/cancel-keeps-surveys", test_cancel_keeps_surveys);
    return test_run();
}
