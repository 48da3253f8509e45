#include "tests/db/fixture.h"

#include "db/upkeep.h"
#include "src/base/random.h"

#include <sqlite3.h>

Workspace *must_open(const char *path, WorkspaceMode mode)
{
    Workspace *workspace = NULL;
    assert_ok(workspace = workspace_open(path, mode, &error));
    return workspace;
}

void write_sound(const char *path, const char *kind, int seed, size_t count, int rate)
{
    g_autofree float *samples = test_sound(kind, (uint64_t)seed, count);
    test_write_wav(path, samples, count, rate);
}

char *output_of(const char *workspace, const char *line)
{
    g_auto(Ran) ran = run_program("-w %s --format csv %s", workspace, line);
    if (ran.status != 0)
        g_error("%s: %s", line, ran.err);
    return g_steal_pointer(&ran.out);
}

char *must_add(Workspace *workspace, const char *name, const char *path)
{
    g_auto(TestTask) work = test_task(2);
    assert_ok(dataset_add(workspace, name, &(DatasetOrigin){.path = path}, 1, ADD_SAME, &work.task,
                          &error));
    return g_strdup(work.notices->str);
}

char *must_rescan(Workspace *workspace, const char *name, const char *root)
{
    g_auto(TestTask) work = test_task(2);
    assert_ok(dataset_rescan(workspace, name, root, false, &work.task, &error));
    return g_strdup(work.notices->str);
}

char *clip_field(Workspace *workspace, const char *name, const char *file, const char *column)
{
    g_autoptr(Table) clips = NULL;
    assert_ok(clips = dataset_clips(workspace, name, &error));
    CellBuffer buffer;
    for (size_t row = 0; row < table_rows(clips); row++)
        if (g_str_equal(table_get(clips, row, "file").text, file))
            return g_strdup(table_format(clips, row, table_find(clips, column), &buffer));
    return NULL;
}

int64_t clip_id(Workspace *workspace, const char *name, const char *file)
{
    g_autofree char *id = clip_field(workspace, name, file, "clip");
    g_assert_nonnull(id);
    return g_ascii_strtoll(id, NULL, 10);
}

static void add_decision(Result *result, ResultRow *row, int clip, int per_group, bool wrong)
{
    g_autofree char *path = g_strdup_printf("/audio/%d.wav", clip);
    g_autofree char *group = g_strdup_printf("group %d", clip / per_group);
    const int truth = clip % 2, said = truth ^ wrong, fold = clip / 2 % 2;
    const Decision decision = {
        .clip = {.source = {.path = result_keep(result, path), .content = hash_of(path)}},
        .name = result_keep(result, path + 7),
        .group = result_keep(result, group),
        .fold = fold,
        .truth = truth,
        .said = said,
        .confidence = 0.75F,
        .frames = 4,
        .right_frames = wrong ? 1 : 3,
    };
    g_array_append_val(row->decisions, decision);
    int64_t *const frames = row->counts[UNIT_FRAME] + 4 * fold + 2 * truth;
    frames[said] += 3;
    frames[!said] += 1;
    row->counts[UNIT_CLIP][4 * fold + 2 * truth + said]++;
}

Result *made_up_result(int rows, int clips, int per_group, int wrong)
{
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    g_ptr_array_add(classes, (char *)"music");
    g_ptr_array_add(classes, (char *)"'; DROP");
    Result *result = result_new(classes, 2);
    result->dataset = "radio";
    result->protocol = "2 folds by group";
    result->data = hash_of("data");
    for (int index = 0; index < rows; index++) {
        g_autofree char *depth = g_strdup_printf("%d", 5 * (index + 1));
        ResultRow *row = result_add_row(result);
        row->features = "sar";
        row->classifier = "lda";
        row->snr = "clean";
        row->settings[SETTING_SRR] = result_keep(result, depth);
        row->models[1] = hash_of(depth);
        for (int clip = 0; clip < clips; clip++)
            add_decision(result, row, clip, per_group, clip < wrong);
    }
    return result;
}

int64_t must_save(Workspace *workspace, const Result *result)
{
    int64_t id = 0;
    const ResultOrigin origin = {"evaluate radio", "/", UINT64_MAX, 0};
    assert_ok(id = result_save(workspace, result, origin, &error));
    return id;
}

Dictionary *made_up_dictionary(int seed)
{
    enum { ATOMS = 12, FRAME = 32 };
    g_autoptr(Rows) atoms = rows_new(FRAME);
    rows_grow(atoms, ATOMS);
    Random random = random_new((uint64_t)seed, "atoms");
    random_gaussian(&random, atoms->values, ATOMS * FRAME);
    return dictionary_of_atoms(atoms, 8000, "atoms", NULL);
}

static int append_row(void *text, int count, char **values, G_GNUC_UNUSED char **names)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%c", values[i] ? values[i] : "",
                               i + 1 < count ? '|' : '\n');
    return 0;
}

char *outside_query(const char *path, const char *script)
{
    sqlite3 *db;
    g_assert_cmpint(sqlite3_open(path, &db), ==, SQLITE_OK);
    GString *text = g_string_new(NULL);
    if (sqlite3_exec(db, script, append_row, text, NULL) != SQLITE_OK)
        g_error("%s: %s", script, sqlite3_errmsg(db));
    sqlite3_close(db);
    return g_string_free(text, false);
}

char *check_complaints(const char *path)
{
    g_autoptr(Workspace) workspace = must_open(path, WORKSPACE_READ);
    g_auto(TestTask) work = test_task(1);
    g_autoptr(Table) table = NULL;
    assert_ok(table = workspace_check(workspace, &work.task, &error));
    return g_strdup(work.notices->str);
}

void assert_sound(const char *path)
{
    g_autofree char *complaints = check_complaints(path);
    g_assert_cmpstr(complaints, ==, "");
}

GBytes *file_bytes(const char *path)
{
    char *bytes;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}
