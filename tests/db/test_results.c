/* Stored results, their comparison, and merging. */
#include "db/jobs.h"
#include "db/learned.h"
#include "db/merge.h"
#include "db/shards.h"
#include "src/experiment/compare.h"
#include "tests/db/fixture.h"

static void assert_same_source(const Source *a, const Source *b)
{
    g_assert_cmpstr(a->path, ==, b->path);
    g_assert_true(hash_equal(a->content, b->content));
    g_assert_true(a->channel == b->channel && a->track == b->track);
    g_assert_true(a->start_s == b->start_s && a->end_s == b->end_s);
}

static void assert_same_decision(const Decision *a, const Decision *b)
{
    assert_same_source(&a->clip.source, &b->clip.source);
    assert_same_source(&a->clip.under, &b->clip.under);
    assert_same_source(&a->clip.noise_source, &b->clip.noise_source);
    g_assert_true(hash_equal(clip_key(&a->clip), clip_key(&b->clip)));
    g_assert_cmpstr(a->name, ==, b->name);
    g_assert_cmpstr(a->group, ==, b->group);
    g_assert_true(a->fold == b->fold && a->truth == b->truth && a->said == b->said);
    g_assert_true(a->confidence == b->confidence && a->frames == b->frames);
    g_assert_true(a->right_frames == b->right_frames && a->quiet_frames == b->quiet_frames);
}

static void assert_stored(Workspace *workspace, int64_t id, const Result *wanted)
{
    g_autoptr(Result) got = NULL;
    assert_ok(got = result_load(workspace, id, &error));
    g_assert_cmpstr(got->protocol, ==, wanted->protocol);
    g_assert_cmpint(got->uses_test_labels, ==, wanted->uses_test_labels);
    g_assert_cmpuint(got->rows->len, ==, wanted->rows->len);
    if (wanted->sar)
        g_assert_cmpmem(got->sar, 16 * sizeof(double), wanted->sar, 16 * sizeof(double));
    for (size_t row = 0; row < wanted->rows->len; row++) {
        const ResultRow *a = result_row(got, row), *b = result_row(wanted, row);
        for (Setting s = 0; s < SETTING_COUNT; s++)
            g_assert_cmpstr(a->settings[s], ==, b->settings[s]);
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            g_assert_cmpmem(a->counts[unit], 8 * sizeof(int64_t), b->counts[unit],
                            8 * sizeof(int64_t));
        g_assert_cmpmem(a->models, 2 * sizeof(Hash), b->models, 2 * sizeof(Hash));
        assert_ok(result_load_decisions(workspace, id, got, row, &error));
        g_assert_cmpuint(a->decisions->len, ==, b->decisions->len);
        for (size_t i = 0; i < b->decisions->len; i++)
            assert_same_decision(&g_array_index(a->decisions, Decision, i),
                                 &g_array_index(b->decisions, Decision, i));
    }
}

static void test_round_trip(void)
{
    g_autoptr(Result) result = made_up_result(2, 8, 2, 1);
    result->uses_test_labels = true;
    result->sar = g_new0(double, 2 * SAR_SCALES);
    result->sar[9] = 0.25;
    Decision *odd = &g_array_index(result_row(result, 1)->decisions, Decision, 3);
    odd->name = "caf\xe9.wav";
    odd->clip = (Clip){.source = {"/a\xe9.wav", hash_of("a"), 2, 1, 0.1, 7.3},
                       .under = {.path = "/b.wav", .content = hash_of("b")},
                       .under_db = 4.5,
                       .augment = AUGMENT_EQ,
                       .noise = NOISE_RECORDED,
                       .noise_source = {.path = "/c.wav", .content = hash_of("c")},
                       .snr_db = -INFINITY,
                       .seed = UINT64_MAX - 1};
    g_autoptr(Workspace) workspace = must_open("trip.db", WORKSPACE_WRITE);
    assert_stored(workspace, must_save(workspace, result), result);

    assert_outside("trip.db",
                   "SELECT result, row, srr_db, clip_accuracy, uses_test_labels FROM scores",
                   "1|1|5.0|87.5|1\n1|2|10.0|87.5|1\n");
    assert_outside("trip.db",
                   "SELECT true_class, said_class, sum(count) FROM confusion"
                   " WHERE row = 1 AND unit = 'clip' GROUP BY 1, 2",
                   "'; DROP|'; DROP|4\nmusic|'; DROP|1\nmusic|music|3\n");
    assert_outside("trip.db",
                   "SELECT row, file, fold FROM decisions WHERE true_class != said_class",
                   "1|0.wav|1\n2|0.wav|1\n");
    assert_outside("trip.db", "SELECT count(*) FROM decisions WHERE typeof(file) = 'blob'", "1\n");
}

static void test_names_and_jobs(void)
{
    g_autoptr(Workspace) workspace = must_open("names.db", WORKSPACE_WRITE);
    g_autoptr(Result) result = made_up_result(1, 4, 1, 0);
    const ResultOrigin origin = {"evaluate radio", "/", 0,
                                 job_record(workspace, "x", "/", NULL, NULL)};
    assert_ok(result_save(workspace, result, origin, &error) == 1);
    assert_ok(result_save(workspace, result, origin, &error) == 1);
    result->data = hash_of("relabelled since");
    assert_ok(result_save(workspace, result, origin, &error) == 2);

    assert_ok(result_set_name(workspace, 2, "best", &error));
    assert_ok(result_find(workspace, "best", &error) == 2);
    assert_fails(result_find(workspace, "bst", &error), "did you mean 'best'");
    assert_fails(result_set_name(workspace, 1, "best", &error), "already has");
    assert_fails(result_set_name(workspace, 1, "2.1", &error), "number");
    assert_ok(result_remove(workspace, 2, &error));
    assert_outside("names.db", "SELECT DISTINCT result FROM result_decision", "1\n");
    g_assert_cmpint(must_save(workspace, result), ==, 3);
}

static void test_damage(void)
{
    const char *const harms[] = {
        "UPDATE result SET folds = 2000000000",
        "UPDATE result SET folds = -1",
        "UPDATE result SET sar = x'00'",
        "UPDATE result_row SET models = x'00'",
        "DELETE FROM result_class",
        "DELETE FROM result_row",
        "UPDATE result_count SET said = said + 9",
        "UPDATE result_count SET count = -1",
        "UPDATE result_setting SET row = 7",
        "UPDATE result_decision SET truth = 2",
        "UPDATE result_decision SET noise = 3",
        "UPDATE result_decision SET under = 99",
        "UPDATE result_source SET path = NULL",
        "UPDATE dictionary SET bytes = zeroblob(length(bytes))",
        "UPDATE cache_value SET bytes = zeroblob(length(bytes))",
    };
    g_autoptr(Result) result = made_up_result(1, 4, 1, 0);
    g_autoptr(Dictionary) dictionary = made_up_dictionary(1);
    Workspace *workspace = must_open("sound.db", WORKSPACE_WRITE);
    must_save(workspace, result);
    assert_ok(dictionary_save(workspace, "atoms", dictionary, NULL, "learn", &error));
    assert_ok(store_put(workspace_store(workspace), hash_of("a"), g_variant_new_int32(1), &error));
    workspace_close(workspace);
    assert_sound("sound.db");
    g_autoptr(GBytes) sound = file_bytes("sound.db");
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        g_file_set_contents("harmed.db", g_bytes_get_data(sound, NULL),
                            (gssize)g_bytes_get_size(sound), NULL);
        assert_outside("harmed.db", harms[i], "");
        g_autofree char *complaints = check_complaints("harmed.db");
        assert_contains(complaints, "damaged");
    }
}

static void test_sign_flips(void)
{
    /* With equal sizes it is the sign test: 2 P(X ≤ 2) of 12 is 2 × 79/4096. */
    double differences[100];
    for (int i = 0; i < 100; i++)
        differences[i] = i < 2 ? -0.1 : i < 12 ? 0.1 : 0;
    g_assert_cmpfloat(sign_flip_p(differences, 100, 0), ==, 2 * 79.0 / 4096);
    /* 2 P(X ≤ 40) of 100 is 0.05689. */
    for (int i = 0; i < 100; i++)
        differences[i] = i < 40 ? -0.1 : 0.1;
    g_assert_cmpfloat_with_epsilon(sign_flip_p(differences, 100, 0), 0.05689, 0.003);
    g_assert_cmpfloat(sign_flip_p(differences, 0, 0), ==, 1);
}

static void test_comparison_respects_groups(void)
{
    g_autoptr(Result) poor = made_up_result(1, 40, 1, 10), good = made_up_result(1, 44, 1, 0);
    g_autoptr(Comparison) by_clip = compare_rows(poor, 0, good, 0, 0);
    g_assert_cmpuint(by_clip->pairs->len, ==, 40);
    g_assert_true(by_clip->fixed == 10 && by_clip->broken == 0);
    g_assert_cmpfloat_with_epsilon(by_clip->difference[UNIT_CLIP], 25, 1e-9);
    g_assert_cmpfloat_with_epsilon(by_clip->difference[UNIT_FRAME], 12.5, 1e-9);
    g_assert_cmpfloat(by_clip->p[UNIT_CLIP], ==, 2.0 / 1024);

    g_autoptr(Result) grouped = made_up_result(1, 40, 5, 0);
    g_autoptr(Comparison) by_group = compare_rows(poor, 0, grouped, 0, 0);
    g_assert_cmpuint(by_group->groups, ==, 8);
    g_assert_cmpfloat(by_group->p[UNIT_CLIP], ==, 2.0 / 4);

    /* Repeats of a clip are no further evidence. */
    GArray *decisions = result_row(poor, 0)->decisions;
    g_autoptr(GArray) again = g_array_copy(decisions);
    g_array_append_vals(decisions, again->data, again->len);
    g_autoptr(Comparison) repeated = compare_rows(poor, 0, good, 0, 0);
    g_assert_cmpfloat(repeated->p[UNIT_CLIP], ==, 2.0 / 1024);
}

static void fill_shard(const char *path, int part, const Result *result)
{
    g_autoptr(Workspace) workspace = must_open(path, WORKSPACE_WRITE);
    g_autoptr(Dictionary) common = made_up_dictionary(0), own = made_up_dictionary(part);
    g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_new_int32(part));
    const Hash key = hash_of(path), imported_key = hash_text(key, "imported");
    g_free(must_add(workspace, "d", "audio"));
    assert_ok(dictionary_save(workspace, "common", common, NULL, "learn", &error));
    assert_ok(dictionary_save(workspace, "own", own, NULL, "learn", &error));
    assert_ok(imported_save(workspace, (Imported){(char *)"mine", key}, &imported_key, &value, 1,
                            &error));
    assert_ok(result_set_name(workspace, must_save(workspace, result), "best", &error));
    assert_ok(store_put(workspace_store(workspace), key, value, &error));
    assert_ok(shard_record(workspace, "features d", part, 6, &error));
}

static void test_merge(void)
{
    test_write_corpus("audio", 2, 0.1);
    g_autoptr(Result) first = made_up_result(1, 4, 1, 0), second = made_up_result(2, 8, 1, 3);
    fill_shard("1.db", 1, first);
    fill_shard("3.db", 3, second);
    g_autoptr(GBytes) before = file_bytes("3.db");
    g_autoptr(Workspace) workspace = must_open("all.db", WORKSPACE_WRITE);
    g_auto(TestTask) work = test_task(1);
    for (int run = 0; run < 2; run++) {
        g_autoptr(Table) table = merge_table_new();
        assert_ok(workspace_merge(workspace, "1.db", table, &work.task, &error));
        assert_ok(workspace_merge(workspace, "3.db", table, &work.task, &error));
        assert_ok(workspace_merge(workspace, "all.db", table, &work.task, &error));
        assert_fails(workspace_merge(workspace, "2.db", table, &work.task, &error), "2.db");
        for (size_t row = 0; run == 1 && row < table_rows(table); row++)
            g_assert_cmpfloat(table_get(table, row, "added").number, ==, 0);
    }
    assert_outside("all.db",
                   "SELECT name FROM dataset; SELECT name FROM dictionary ORDER BY 1;"
                   "SELECT name FROM result; SELECT name FROM imported; SELECT count(*) FROM cache",
                   "d\ncommon\nown\nown-2\nbest\nbest-2\nmine\nmine-2\n6\n");
    assert_contains(work.notices->str, "comes in as 'own-2'");
    assert_stored(workspace, 1, first);
    assert_stored(workspace, 2, second);
    g_autoptr(Dictionary) wanted = made_up_dictionary(3);
    g_autoptr(Dictionary) got = dictionary_load(workspace, "own-2", NULL);
    g_assert_true(hash_equal(dictionary_hash(got), dictionary_hash(wanted)));
    g_assert_true(store_has(workspace_store(workspace), hash_text(hash_of("3.db"), "imported")));
    g_autoptr(Table) shards = shard_list(workspace, NULL);
    g_assert_cmpstr(table_get(shards, 0, "missing").text, ==, "2, 4-6");
    g_autoptr(GBytes) after = file_bytes("3.db");
    g_assert_true(g_bytes_equal(before, after));
    assert_sound("all.db");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/results/round-trip", test_round_trip);
    g_test_add_func("/results/names-and-jobs", test_names_and_jobs);
    g_test_add_func("/results/damage", test_damage);
    g_test_add_func("/compare/sign-flips", test_sign_flips);
    g_test_add_func("/compare/respects-groups", test_comparison_respects_groups);
    g_test_add_func("/merge/shards", test_merge);
    return test_run();
}
