/* Shards, under GNU parallel, against a single run. */
#include "tests/timeline/studio.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

static const int SECONDS[] = {6, 1, 2, 3, 1, 2, 3};

static void prepare(void)
{
    studio_prepare();
    for (size_t i = 0; i < G_N_ELEMENTS(SECONDS); i++) {
        g_autofree char *path = g_strdup_printf("radio/%zu.wav", i);
        g_autofree char *script = g_strdup_printf("%s:%d", i % 2 ? "music" : "speech", SECONDS[i]);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            studio_write(path, script, i, 1);
    }
}

static void run_parallel(const char *workspace, const char *arguments)
{
    g_autofree char *script = test_source_path("scripts/shard-parallel"),
                    *here = g_get_current_dir();
    g_autofree char *line =
        g_strdup_printf("env HOME='%s' ATOMSCOPE='%s' ATOMSCOPE_WORKSPACE=%s '%s' %s", here,
                        test_program(), workspace, script, arguments);
    g_autofree char *out = NULL, *err = NULL;
    int status;
    g_assert_true(g_spawn_command_line_sync(line, &out, &err, &status, NULL));
    if (status)
        g_error("%s: %s", line, err);
    assert_lacks(err, "missing");
}

static void test_balance(void)
{
    prepare();
    size_t files = 0;
    for (int part = 1; part <= 3; part++) {
        g_autoptr(Table) labels =
            run_table("classify radio --shard %d/3 -w balance.db " MODEL, part);
        int seconds = 0;
        for (size_t row = 0; row < table_rows(labels); row++, files++)
            seconds += SECONDS[table_text(labels, row, "file")[sizeof "radio"] - '0'];
        g_assert_cmpint(seconds, ==, 6);
    }
    g_assert_cmpuint(files, ==, G_N_ELEMENTS(SECONDS));
    g_auto(Ran) merged = run_program("classify radio -w balance.db " MODEL);
    g_autofree char *single = output_of("classify radio -w balance-single.db " MODEL);
    assert_contains(merged.err, "again: 7 of 7");
    g_assert_cmpstr(merged.out, ==, single);
    run_ok("segment radio/0.wav --shard 2/2 -w empty.db " MODEL);
    run_refused(2, "I from 1 to N", "segment radio --shard 0/3 -w empty.db " MODEL);
}

/* The shard's second label file is a pipe that no one reads, so it is held there, with two
 * timelines stored and one to go. */
static void kill_shard_midway(void)
{
    g_mkdir_with_parents("held/radio", 0777);
    g_mkdir("parts", 0777);
    g_assert_cmpint(mkfifo("held/radio/5.wav.csv", 0600), ==, 0);
    const char *const words[] = {test_program(),
                                 "segment",
                                 "radio",
                                 "--shard=2/3",
                                 "--model=./small.model",
                                 "-w",
                                 "parts/shard-2.db",
                                 "--threads=1",
                                 "-q",
                                 "-o",
                                 "held/",
                                 NULL};
    GPid shard;
    g_assert_true(g_spawn_async(NULL, (char **)words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &shard, NULL));
    for (size_t stored = 0; stored < 2;) {
        g_assert_cmpint(waitpid(shard, NULL, WNOHANG), ==, 0);
        g_autoptr(Table) list = run_table("timeline list -w parts/shard-2.db");
        stored = table_rows(list);
    }
    kill(shard, SIGKILL);
    waitpid(shard, NULL, 0);
}

static void test_killed(void)
{
    prepare();
    g_autofree char *single = output_of("segment radio -w single.db --labels csv " MODEL);
    g_autoptr(Table) numbered = run_table("timeline list -w single.db");
    for (size_t row = 0; row < table_rows(numbered); row++)
        g_assert_cmpfloat(table_number(numbered, row, "timeline"), ==, (double)row + 1);
    kill_shard_midway();
    run_ok("segment radio --shard 1/3 -w parts/shard-1.db " MODEL);
    g_auto(Ran) early =
        run_program("workspace merge parts/shard-1.db parts/shard-2.db -w merged.db");
    assert_contains(early.err, "shards missing: 2-3 of 3");
    run_parallel("merged.db", "3 parts segment radio " MODEL);
    g_autoptr(Table) again = run_table("workspace merge parts/shard-2.db -w merged.db");
    for (size_t row = 0; row < table_rows(again); row++)
        g_assert_cmpfloat(table_number(again, row, "added"), ==, 0);
    g_autofree char *merged = output_of("timeline export --labels csv -w merged.db");
    g_assert_cmpstr(merged, ==, single);
    g_auto(Ran) after = run_program("segment radio -w merged.db " MODEL);
    assert_contains(after.err, "again: 7 of 7");
}

static double cache_entries(const char *workspace)
{
    g_autoptr(Table) usage = run_table("workspace prune --cap 1G -w %s", workspace);
    return table_number(usage, 0, "kept");
}

static void test_features(void)
{
    prepare();
    run_parallel("features.db", "2 rows features radio --features sar");
    const double entries = cache_entries("features.db");
    g_autofree char *merged =
        output_of("features radio --features sar --format csv -w features.db");
    g_autofree char *single = output_of("features radio --features sar --format csv");
    g_assert_cmpstr(merged, ==, single);
    g_assert_cmpfloat(cache_entries("features.db"), ==, entries);
}

/* Each recording is surveyed by one shard alone, so no cache entry comes twice in the merge. */
static void test_manifest(void)
{
    prepare();
    g_autoptr(GString) manifest = g_string_new("file,label,group,start,end\n");
    for (size_t i = 0; i < G_N_ELEMENTS(SECONDS); i++)
        g_string_append_printf(manifest,
                               "radio/%zu.wav,c%zu,g%zu,0,0.5\nradio/%zu.wav,c0,g%zu,0.5,1\n", i,
                               i % 2, i, i, i);
    test_write("list.csv", manifest->str);
    run_ok("features list.csv --features sar -w whole.db -o whole.csv");
    g_autofree char *whole = NULL;
    g_assert_true(g_file_get_contents("whole.csv", &whole, NULL, NULL));
    size_t rows = 0;
    for (int part = 1; part <= 2; part++) {
        g_autofree char *line = g_strdup_printf(
            "features list.csv --features sar --shard %d/2 -w list-%d.db -o - --format csv", part,
            part);
        g_autofree char *share = output_of(line);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(share), "\n", -1);
        for (char **row = lines + 1; *row; row++, rows++)
            assert_contains(whole, *row);
    }
    g_auto(GStrv) all = g_strsplit(g_strchomp(whole), "\n", -1);
    g_assert_cmpuint(rows, >, 0);
    g_assert_cmpuint(rows, ==, g_strv_length(all) - 1);
    g_autoptr(Table) merged = run_table("workspace merge list-1.db list-2.db -w list.db");
    for (size_t row = 0; row < table_rows(merged); row++)
        g_assert_cmpfloat(table_number(merged, row, "present"), ==, 0);
    const double entries = cache_entries("list.db");
    run_ok("features list.csv --features sar -w list.db");
    g_assert_cmpfloat(cache_entries("list.db"), ==, entries);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/shards/balance", test_balance);
    g_test_add_func("/shards/killed", test_killed);
    g_test_add_func("/shards/features", test_features);
    g_test_add_func("/shards/manifest", test_manifest);
    return test_run();
}
