/* Seeded properties of splits, designs, samples and scores. No audio is needed. */
#include "src/experiment/design.h"
#include "src/experiment/result.h"
#include "tests/support/support.h"

/* Groups of uneven size, some of two classes, and now and then a copy of an earlier recording. */
static Corpus *random_corpus(const char *name, Random *random, int groups)
{
    Corpus *corpus = corpus_new(name);
    static const char *const CLASSES[] = {"music", "other", "speech"};
    for (int group = 0, count = 0; group < groups; group++) {
        g_autofree char *group_name = g_strdup_printf("%s%d", name, group);
        for (size_t clips = 1 + random_below(random, 6); clips > 0; clips--, count++) {
            const bool copy = count > 0 && random_below(random, 60) == 0;
            g_autofree char *path = g_strdup_printf("%s/%d.wav", name, count);
            const Hash content =
                copy ? corpus_item(corpus, random_below(random, (size_t)count))->source.content
                     : hash_of(path);
            const int class = clips > 1 && random_below(random, 10) == 0 ? group + 1 : group;
            corpus_add(corpus, (Source){.path = path, .content = content}, path,
                       1 + 20 * random_uniform(random), CLASSES[class % 3], group_name, NULL);
        }
    }
    corpus_finish(corpus);
    return corpus;
}

/* The groups, by name, and the contents of every recording in the takes. */
static GHashTable *everything_heard(const GArray *takes, GHashTable *groups_by_path)
{
    GHashTable *heard = g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    for (size_t i = 0; i < takes->len; i++) {
        const Clip *clip = &take_at(takes, i)->clip;
        const Source *const sources[] = {&clip->source, &clip->under, &clip->noise_source};
        for (size_t s = 0; s < G_N_ELEMENTS(sources); s++) {
            if (!sources[s]->path)
                continue;
            const Hash group = hash_of(g_hash_table_lookup(groups_by_path, sources[s]->path));
            g_hash_table_add(heard, g_memdup2(&group, sizeof group));
            g_hash_table_add(heard, g_memdup2(&sources[s]->content, sizeof(Hash)));
        }
    }
    return heard;
}

static void note_groups(GHashTable *groups_by_path, const Corpus *corpus)
{
    for (size_t i = 0; i < corpus->items->len; i++)
        g_hash_table_insert(groups_by_path, (char *)corpus_item(corpus, i)->source.path,
                            corpus->groups->pdata[corpus_item(corpus, i)->group]);
}

static void assert_sides_apart(const Design *design, const GArray *levels,
                               GHashTable *groups_by_path)
{
    for (size_t fold = 0; fold < design->split->folds->len; fold++) {
        g_autoptr(GArray) training = design_training_takes(design, fold);
        g_autoptr(GArray) test = design_noisy_takes(design, fold, SIDE_TEST, levels);
        g_assert_cmpuint(test->len, >, 0);
        g_autoptr(GHashTable) trained = everything_heard(training, groups_by_path);
        g_autoptr(GHashTable) tested = everything_heard(test, groups_by_path);
        g_autofree void **keys = g_hash_table_get_keys_as_array(tested, NULL);
        for (void **key = keys; *key; key++)
            g_assert_false(g_hash_table_contains(trained, *key));
    }
}

static void test_nothing_crosses_the_split(void)
{
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_array_append_vals(levels, (Level[]){{"clean", INFINITY}, {"0", 0}}, 2);
    for (uint64_t seed = 0; seed < 30; seed++) {
        Random random = random_new(seed, "corpus");
        g_autoptr(Corpus) corpus = random_corpus("data", &random, 40);
        g_autoptr(Corpus) noise = random_corpus("noise", &random, 3 + (int)seed % 6);
        g_autoptr(GHashTable) groups_by_path = g_hash_table_new(g_str_hash, g_str_equal);
        note_groups(groups_by_path, corpus);
        note_groups(groups_by_path, noise);
        g_autoptr(Split) split = seed % 2 ? split_folds(corpus, 5, seed, NULL)
                                          : split_repeats(corpus, 4, 0.2, seed, NULL);
        const Conditions conditions = {.seed = seed,
                                       .noise = NOISE_RECORDED,
                                       .noise_corpus = seed % 3 ? noise : corpus,
                                       .training_levels = levels,
                                       .mix = "speech+music",
                                       .augment = AUGMENT_MIX | AUGMENT_BAND | AUGMENT_SING,
                                       .copies = 2};
        g_autoptr(Design) design = design_new(split, conditions, NULL);
        assert_sides_apart(design, levels, groups_by_path);
    }
}

/* The noise is the data's own recordings, in fewer groups that cut across the data's. */
static void test_noise_that_is_also_data(void)
{
    Random random = random_new(0, "corpus");
    g_autoptr(Corpus) corpus = random_corpus("data", &random, 40), noise = corpus_new("noise");
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        const char group[] = {(char)('a' + item->source.content.low % 13), 0};
        corpus_add(noise, item->source, item->name, item->seconds, "noise", group, NULL);
    }
    corpus_finish(noise);
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_array_append_vals(levels, (Level[]){{"clean", INFINITY}, {"0", 0}}, 2);
    g_autoptr(GHashTable) groups_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    note_groups(groups_by_path, corpus);
    g_autoptr(Split) split = split_folds(corpus, 3, 0, NULL);
    const Conditions conditions = {
        .noise = NOISE_RECORDED, .noise_corpus = noise, .training_levels = levels};
    g_autoptr(Design) design = design_new(split, conditions, NULL);
    g_assert_true(design && design_check_noise(design, SIDE_TEST, levels, NULL));
    assert_sides_apart(design, levels, groups_by_path);
}

/* The noise recordings all lie in one fold of the data, so the others could not be tested. */
static void test_noise_on_one_side(void)
{
    Random random = random_new(0, "corpus");
    g_autoptr(Corpus) corpus = random_corpus("data", &random, 40), noise = corpus_new("noise");
    g_autoptr(Split) split = split_folds(corpus, 5, 0, NULL);
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        if (fold_block(split_fold(split, 0), i) == 0)
            corpus_add(noise, item->source, item->name, item->seconds, "noise", NULL, NULL);
    }
    corpus_finish(noise);
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_array_append_vals(levels, &(Level){"clean", INFINITY}, 1);
    g_autoptr(Design) design =
        design_new(split, (Conditions){.noise = NOISE_RECORDED, .noise_corpus = noise}, NULL);
    g_assert_true(design_check_noise(design, SIDE_TEST, levels, NULL));
    g_array_append_vals(levels, &(Level){"0", 0}, 1);
    g_autoptr(GError) error = NULL;
    g_assert_false(design_check_noise(design, SIDE_TEST, levels, &error));
    assert_contains(error->message, "none for testing");
    g_clear_error(&error);
    design->conditions.augment = AUGMENT_NOISE;
    g_assert_null(design_new(split, design->conditions, &error));
    assert_contains(error->message, "none for training");
}

static void test_songs(void)
{
    Random random = random_new(1, "corpus");
    g_autoptr(Corpus) corpus = random_corpus("data", &random, 90);
    g_autoptr(Split) split = split_folds(corpus, 5, 0, NULL);
    g_autoptr(Design) design =
        design_new(split, (Conditions){.augment = AUGMENT_SING, .copies = 2}, NULL);
    g_autoptr(GArray) takes = design_training_takes(design, 0);
    double spoken = 0, sung = 0, accompanied = 0;
    for (size_t i = 0; i < takes->len; i++) {
        const Take *take = take_at(takes, i);
        const bool speech = g_str_equal(corpus->classes->pdata[take->item->label], "speech");
        if (!take->clip.sung) {
            g_assert_true(clip_is_plain(&take->clip));
            spoken += speech ? take_seconds(take) : 0;
            continue;
        }
        g_assert_true(speech);
        g_assert_cmpstr(design->classes->pdata[take->label], ==, "music");
        sung += take_seconds(take);
        accompanied += take->clip.under.path ? take_seconds(take) : 0;
    }
    g_assert_cmpfloat_with_epsilon(sung / spoken, 2 * 0.3, 0.08);
    g_assert_cmpfloat_with_epsilon(accompanied / sung, 0.65, 0.15);
    g_autoptr(GArray) tested = design_clean_takes(design, 0, SIDE_TEST);
    for (size_t i = 0; i < tested->len; i++)
        g_assert_false(take_at(tested, i)->clip.sung);
}

static void test_nothing_to_sing(void)
{
    g_autoptr(Corpus) corpus = corpus_new("pets");
    corpus_add(corpus, (Source){.path = "a", .content = hash_of("a")}, "a", 9, "dog", NULL, NULL);
    corpus_add(corpus, (Source){.path = "b", .content = hash_of("b")}, "b", 9, "speech", NULL,
               NULL);
    corpus_finish(corpus);
    g_autoptr(Split) split = split_none(corpus);
    g_autoptr(GError) error = NULL;
    g_assert_null(design_new(split, (Conditions){.augment = AUGMENT_SING, .copies = 9}, &error));
    assert_contains(error->message, "needs the classes speech and music");
    g_autoptr(Design) design =
        design_new(split, (Conditions){.augment = AUGMENT_EVERY, .copies = 9}, NULL);
    g_autoptr(GArray) takes = design_training_takes(design, 0);
    g_assert_cmpuint(takes->len, >, 18);
    for (size_t i = 0; i < takes->len; i++)
        g_assert_false(take_at(takes, i)->clip.sung);
}

static void test_folds_test_each_clip_once(void)
{
    Random random = random_new(0, "corpus");
    g_autoptr(Corpus) corpus = random_corpus("data", &random, 90);
    g_autoptr(Split) split = split_folds(corpus, 5, 0, NULL),
                     other = split_folds(corpus, 5, 1, NULL);
    double clips[5][3] = {0}, totals[3] = {0};
    bool differs = false;
    for (size_t i = 0; i < corpus->items->len; i++) {
        int tested = 0;
        for (size_t fold = 0; fold < 5; fold++)
            tested += fold_block(split_fold(split, fold), i) == split_fold(split, fold)->tested;
        g_assert_cmpint(tested, ==, 1);
        clips[fold_block(split_fold(split, 0), i)][corpus_item(corpus, i)->label]++;
        totals[corpus_item(corpus, i)->label]++;
        differs |= fold_block(split_fold(split, 0), i) != fold_block(split_fold(other, 0), i);
    }
    g_assert_true(differs);
    for (int cell = 0; cell < 15; cell++)
        g_assert_cmpfloat_with_epsilon(clips[cell / 3][cell % 3] / totals[cell % 3], 0.2, 0.06);
}

static void test_samples_are_balanced(void)
{
    g_autoptr(Corpus) corpus = corpus_new("data");
    static const struct {
        const char *label, *group;
        double seconds;
    } CLIPS[] = {{"a", "long", 9000},
                 {"a", "long", 3000},
                 {"a", "short", 1000},
                 {"b", "b", 5000},
                 {"c", "c", 100}};
    for (size_t i = 0; i < G_N_ELEMENTS(CLIPS); i++)
        corpus_add(corpus, (Source){.path = "", .content = {i, 0}}, "", CLIPS[i].seconds,
                   CLIPS[i].label, CLIPS[i].group, NULL);
    corpus_finish(corpus);
    g_autoptr(GArray) takes = takes_of_corpus(corpus);
    g_autofree size_t *quotas = takes_quotas(takes, 3, 1, 1700, random_new(0, "quotas"));
    const size_t expected[] = {300, 100, 400, 800, SIZE_MAX};
    g_assert_cmpmem(quotas, sizeof expected, expected, sizeof expected);
}

static void test_scores(void)
{
    const GPtrArray classes = {(void *[]){(char *)"a", (char *)"b", (char *)"never"}, 3};
    g_autoptr(Result) result = result_new(&classes, 2);
    const int64_t counts[] = {90, 10, 0, 1, 1, 0, 2, 0, 0, 50, 50, 0, 0, 6, 0, 0, 2, 0};
    memcpy(result_add_row(result)->counts[UNIT_CLIP], counts, sizeof counts);
    g_autoptr(Scores) pooled = result_scores(result, 0, UNIT_CLIP);
    g_assert_cmpfloat_with_epsilon(pooled->accuracy, (70 + 87.5 + 0) / 3, 1e-9);
    g_assert_cmpfloat_with_epsilon(pooled->accuracy_sd, (150.0 - 140) / 3 / G_SQRT2, 1e-9);
    g_assert_cmpfloat_with_epsilon(pooled->precision[0], 100 * 140.0 / 143, 1e-9);
    g_assert_cmpfloat_with_epsilon(pooled->f1[1], 200 * 7.0 / (69 + 8), 1e-9);
    g_assert_cmpfloat(pooled->f1[2], ==, 0);
    result->repeated = true;
    g_autoptr(Scores) means = result_scores(result, 0, UNIT_CLIP);
    g_assert_cmpfloat_with_epsilon(means->shares[4], 75, 1e-9);
    g_assert_cmpfloat_with_epsilon(means->shares_sd[4], 50 / G_SQRT2, 1e-9);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/splits/nothing-crosses", test_nothing_crosses_the_split);
    g_test_add_func("/splits/noise-that-is-data", test_noise_that_is_also_data);
    g_test_add_func("/splits/noise-on-one-side", test_noise_on_one_side);
    g_test_add_func("/splits/songs", test_songs);
    g_test_add_func("/splits/nothing-to-sing", test_nothing_to_sing);
    g_test_add_func("/splits/each-clip-once", test_folds_test_each_clip_once);
    g_test_add_func("/splits/balanced-samples", test_samples_are_balanced);
    g_test_add_func("/splits/scores", test_scores);
    return test_run();
}
