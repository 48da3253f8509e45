/* What earlier releases stored must read back whole. Each folder of tests/fixtures has a workspace,
 * a model file, the session that made them, and what some commands then printed. */
#include "tests/support/program.h"

#include <string.h>

static const char MUSIC[] = "/usr/share/games/fillets-ng/music/menu.ogg";

static char *fixture_file(const char *version, const char *name, size_t *size)
{
    g_autofree char *folder = test_source_path("tests/fixtures");
    g_autofree char *path = g_build_filename(folder, version, name, NULL);
    char *contents = NULL;
    g_assert_true(g_file_get_contents(path, &contents, size, NULL));
    return contents;
}

static void copy_fixture(const char *version, const char *name, const char *to)
{
    size_t size;
    g_autofree char *contents = fixture_file(version, name, &size);
    g_assert_true(g_file_set_contents(to, contents, (gssize)size, NULL));
}

static void assert_transcript(const char *version)
{
    g_autofree char *transcript = fixture_file(version, "transcript.txt", NULL);
    g_auto(GStrv) entries = g_strsplit(transcript, "$ ", -1);
    g_assert_cmpuint(g_strv_length(entries), >, 5);
    for (char **entry = entries + 1; *entry; entry++) {
        const char *end = strchr(*entry, '\n');
        g_auto(Ran) ran =
            run_program("--format csv -w %s.db %.*s", version, (int)(end - *entry), *entry);
        g_assert_cmpstr(ran.out, ==, end + 1);
    }
}

static void test_version(const void *version)
{
    g_autofree char *workspace = g_strconcat(version, ".db", NULL);
    copy_fixture(version, "workspace.sqlite", workspace);
    copy_fixture(version, "file.model", "file.model");
    assert_transcript(version);
    run_ok("-w %s model import copy file.model", workspace); /* a write, which upgrades it */
    assert_transcript(version);
    if (!g_file_test(MUSIC, G_FILE_TEST_EXISTS)) {
        g_test_skip("the demo's recordings are not installed");
        return;
    }
    run_ok("-w %s workspace check", workspace);
    const char *const models[] = {"file.model", "papers"};
    for (size_t m = 0; m < G_N_ELEMENTS(models); m++) {
        g_autoptr(Table) said =
            run_table("-w %s classify %s --model %s", workspace, MUSIC, models[m]);
        g_assert_cmpstr(table_text(said, 0, "label"), ==, "music");
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/versions/1", "version-1", test_version);
    return test_run();
}
