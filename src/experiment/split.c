#include "src/experiment/split.h"

#include "src/base/random.h"

#include <math.h>

/* How much of one class a group holds: the mean of its shares of the clips and of the time. */
typedef struct {
    int label;
    double share;
} Holding;

typedef struct {
    int index;
    GArray *holdings;
    double size;
} Group;

static void clear_group(void *group)
{
    g_array_unref(((Group *)group)->holdings);
}

static void add_holding(Group *group, int label, double share)
{
    size_t h = 0;
    while (h < group->holdings->len && g_array_index(group->holdings, Holding, h).label != label)
        h++;
    if (h == group->holdings->len)
        g_array_set_size(group->holdings, (unsigned)h + 1);
    Holding *holding = &g_array_index(group->holdings, Holding, h);
    *holding = (Holding){label, holding->share + share};
    group->size += share;
}

static GArray *survey_groups(const Corpus *corpus)
{
    g_autofree double *clips = g_new0(double, corpus->classes->len);
    g_autofree double *seconds = g_new0(double, corpus->classes->len);
    for (size_t i = 0; i < corpus->items->len; i++) {
        clips[corpus_item(corpus, i)->label]++;
        seconds[corpus_item(corpus, i)->label] += corpus_item(corpus, i)->seconds;
    }
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, clear_group);
    for (int g = 0; g < (int)corpus->groups->len; g++) {
        const Group group = {g, g_array_new(false, true, sizeof(Holding)), 0};
        g_array_append_val(groups, group);
    }
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        add_holding(&g_array_index(groups, Group, item->group), item->label,
                    (1 / clips[item->label] + item->seconds / fmax(seconds[item->label], 1e-9)) /
                        2);
    }
    return groups;
}

/* For each class, the groups that hold some of it; the caller frees the counts. */
static int *count_groups(const Corpus *corpus, const GArray *groups)
{
    int *counts = g_new0(int, corpus->classes->len);
    for (size_t g = 0; g < groups->len; g++) {
        const GArray *holdings = g_array_index(groups, Group, g).holdings;
        for (size_t h = 0; h < holdings->len; h++)
            counts[g_array_index(holdings, Holding, h).label]++;
    }
    return counts;
}

static bool check_groups(const Corpus *corpus, const GArray *groups, int needed, GError **error)
{
    g_autofree int *counts = count_groups(corpus, groups);
    size_t scarce = 0;
    for (size_t c = 0; c < corpus->classes->len; c++)
        scarce = counts[c] < counts[scarce] ? c : scarce;
    if (counts[scarce] >= needed)
        return true;
    const char *class = corpus->classes->pdata[scarce], *unit = corpus->grouped ? "group" : "file";
    if (counts[scarce] < 2)
        return fail_usage(error,
                          "%s: the class '%s' has only one %s, which cannot be on both sides of a "
                          "split; add another, or test on another dataset with --test",
                          corpus->name, class, unit);
    return fail_usage(error, "%s: the class '%s' has %d %ss, too few for %d folds; use --folds %d",
                      corpus->name, class, counts[scarce], unit, needed, counts[scarce]);
}

static void clear_fold(void *fold)
{
    g_array_unref(((Fold *)fold)->blocks);
}

static Split *split_new(const Corpus *corpus, char *description)
{
    Split *split = g_new0(Split, 1);
    split->corpus = corpus;
    split->folds = g_array_new(false, false, sizeof(Fold));
    split->description = description;
    g_array_set_clear_func(split->folds, clear_fold);
    return split;
}

void split_free(Split *split)
{
    g_array_unref(split->folds);
    g_free(split->description);
    corpus_free(split->owned);
    g_free(split);
}

static const char *split_by(const Corpus *corpus)
{
    return corpus->grouped ? "split by group" : "split by file";
}

static void add_fold(Split *split, GArray *blocks, int block_count, int tested)
{
    const Fold fold = {g_array_ref(blocks), block_count, tested};
    g_array_append_val(split->folds, fold);
}

static GArray *blocks_of_groups(const Corpus *corpus, const int *group_blocks)
{
    GArray *blocks = g_array_new(false, false, sizeof(int));
    for (size_t i = 0; i < corpus->items->len; i++)
        g_array_append_val(blocks, group_blocks[corpus_item(corpus, i)->group]);
    return blocks;
}

/* Every class must be on the training side of every fold. */
static Split *checked(Split *unchecked, GError **error)
{
    g_autoptr(Split) split = unchecked;
    const Corpus *corpus = split->corpus;
    for (size_t f = 0; f < split->folds->len; f++) {
        const Fold *fold = split_fold(split, f);
        g_autofree bool *trained = g_new0(bool, corpus->classes->len);
        for (size_t i = 0; i < corpus->items->len; i++)
            if (fold_block(fold, i) >= 0 && fold_block(fold, i) != fold->tested)
                trained[corpus_item(corpus, i)->label] = true;
        for (size_t c = 0; c < corpus->classes->len; c++) {
            if (!trained[c]) {
                fail_usage(error,
                           "%s: fold %zu leaves nothing of the class '%s' to train on; choose "
                           "another split with --folds or --test",
                           corpus->name, f + 1, (const char *)corpus->classes->pdata[c]);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&split);
}

/* Sizes count only to within a factor of two, which leaves the seed something to choose. */
static int larger_first(const void *a, const void *b, void *groups)
{
    const int x = ilogb(g_array_index((GArray *)groups, Group, *(const int *)a).size);
    const int y = ilogb(g_array_index((GArray *)groups, Group, *(const int *)b).size);
    return (x < y) - (x > y);
}

/* The block that has least of the group's classes; `filled` is [block][class]. */
static int emptiest_block(const Group *group, const double *filled, int blocks, size_t classes)
{
    int best = 0;
    double least = INFINITY;
    for (int block = 0; block < blocks; block++) {
        double crowding = 0;
        for (size_t h = 0; h < group->holdings->len; h++) {
            const Holding holding = g_array_index(group->holdings, Holding, h);
            crowding += holding.share * filled[(size_t)block * classes + (size_t)holding.label];
        }
        if (crowding < least) {
            least = crowding;
            best = block;
        }
    }
    return best;
}

Split *split_folds(const Corpus *corpus, int folds, uint64_t seed, GError **error)
{
    g_autoptr(GArray) groups = survey_groups(corpus);
    if (!check_groups(corpus, groups, folds, error))
        return NULL;
    Random random = random_new(seed, "folds");
    g_autofree int *order = random_order(&random, groups->len);
    g_qsort_with_data(order, (int)groups->len, sizeof *order, larger_first, groups);
    const size_t classes = corpus->classes->len;
    g_autofree double *filled = g_new0(double, (size_t)folds *classes);
    g_autofree int *group_blocks = g_new(int, groups->len);
    for (size_t g = 0; g < groups->len; g++) {
        const Group *group = &g_array_index(groups, Group, order[g]);
        const int block = group_blocks[group->index] =
            emptiest_block(group, filled, folds, classes);
        for (size_t h = 0; h < group->holdings->len; h++) {
            const Holding holding = g_array_index(group->holdings, Holding, h);
            filled[(size_t)block * classes + (size_t)holding.label] += holding.share;
        }
    }
    Split *split = split_new(corpus, g_strdup_printf("%d folds, %s", folds, split_by(corpus)));
    g_autoptr(GArray) blocks = blocks_of_groups(corpus, group_blocks);
    for (int fold = 0; fold < folds; fold++)
        add_fold(split, blocks, folds, fold);
    return checked(split, error);
}

Split *split_own_folds(const Corpus *corpus, Progress *progress, GError **error)
{
    Split *split =
        split_new(corpus, g_strdup_printf("its own %d folds, %s", corpus->folds, split_by(corpus)));
    for (int fold = 0; fold < corpus->folds; fold++) {
        g_autofree bool *tested = g_new0(bool, corpus->groups->len);
        for (size_t i = 0; i < corpus->items->len; i++)
            tested[corpus_item(corpus, i)->group] |= corpus_item(corpus, i)->fold == fold;
        g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(int));
        for (size_t i = 0; i < corpus->items->len; i++) {
            const Item *item = corpus_item(corpus, i);
            const int block = item->fold != fold && tested[item->group] ? -1 : item->fold;
            g_array_append_val(blocks, block);
            if (block < 0)
                progress_notice(progress, NOTICE_WARNING,
                                "%s: some groups lie in several of the manifest's folds; while one "
                                "is tested, none of its clips is trained on",
                                corpus->name);
        }
        add_fold(split, blocks, corpus->folds, fold);
    }
    return checked(split, error);
}

/* Takes groups in random order for as long as that brings their classes nearer to the share, and
 * leaves each class at least one group on either side. */
static void draw_test_side(const Corpus *corpus, const GArray *groups, double share, Random random,
                           int *tested)
{
    g_autofree int *order = random_order(&random, groups->len);
    g_autofree int *left = count_groups(corpus, groups);
    g_autofree double *taken = g_new0(double, corpus->classes->len);
    for (size_t g = 0; g < groups->len; g++) {
        const GArray *holdings = g_array_index(groups, Group, order[g]).holdings;
        bool spare = true, needed = false;
        double gain = 0;
        for (size_t h = 0; h < holdings->len; h++) {
            const Holding holding = g_array_index(holdings, Holding, h);
            const double missing = share - taken[holding.label];
            spare &= left[holding.label] > 1;
            needed |= taken[holding.label] == 0;
            gain += fabs(missing) - fabs(missing - holding.share);
        }
        tested[order[g]] = spare && (needed || gain > 0);
        for (size_t h = 0; tested[order[g]] && h < holdings->len; h++) {
            const Holding holding = g_array_index(holdings, Holding, h);
            taken[holding.label] += holding.share;
            left[holding.label]--;
        }
    }
}

Split *split_repeats(const Corpus *corpus, int repeats, double test_share, uint64_t seed,
                     GError **error)
{
    g_autoptr(GArray) groups = survey_groups(corpus);
    if (!check_groups(corpus, groups, 2, error))
        return NULL;
    Split *split = split_new(corpus, g_strdup_printf("%d repeats testing on %g%%, %s", repeats,
                                                     100 * test_share, split_by(corpus)));
    split->repeated = true;
    const Random random = random_new(seed, "repeats");
    g_autofree int *tested = g_new(int, groups->len);
    for (size_t repeat = 0; repeat < (size_t)repeats; repeat++) {
        draw_test_side(corpus, groups, test_share, random_nth(&random, repeat), tested);
        g_autoptr(GArray) blocks = blocks_of_groups(corpus, tested);
        add_fold(split, blocks, 2, 1);
    }
    return checked(split, error);
}

static void copy_item(Corpus *to, const Corpus *from, const Item *item, const char *label,
                      GArray *blocks, int block)
{
    corpus_add(to, item->source, item->name, item->seconds, label,
               from->grouped ? from->groups->pdata[item->group] : NULL, NULL);
    g_array_append_val(blocks, block);
}

Split *split_against(const Corpus *training, const Corpus *test, Progress *progress, GError **error)
{
    g_autoptr(Corpus) both = corpus_new(training->name);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) heard = g_hash_table_new(hash_key_bucket, hash_key_equal);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < training->items->len; i++) {
        const Item *item = corpus_item(training, i);
        copy_item(both, training, item, training->classes->pdata[item->label], blocks, 0);
        g_hash_table_add(heard, (void *)&item->source.content);
        if (training->grouped && test->grouped)
            g_hash_table_add(groups, training->groups->pdata[item->group]);
    }
    size_t shared = 0;
    for (size_t i = 0; i < test->items->len; i++) {
        const Item *item = corpus_item(test, i);
        const char *class = test->classes->pdata[item->label];
        const int label = names_find(training->classes, class);
        if (label < 0)
            progress_notice(progress, NOTICE_WARNING,
                            "%s: the class '%s' is left out, since %s does not have it", test->name,
                            class, training->name);
        else if (g_hash_table_contains(heard, &item->source.content) ||
                 g_hash_table_contains(groups, test->groups->pdata[item->group]))
            shared++;
        else
            copy_item(both, test, item, training->classes->pdata[label], blocks, 1);
    }
    if (blocks->len == training->items->len) {
        fail_usage(error, "--test %s: no clip is left to test, since %s", test->name,
                   shared ? "their recordings or groups are all in the training data"
                          : "none is of a class that is trained");
        return NULL;
    }
    if (shared)
        progress_notice(
            progress, NOTICE_WARNING,
            "%s: left out %zu test clip%s whose recording or group is in the training data",
            test->name, shared, plural(shared));
    corpus_finish(both);
    Split *split = split_new(both, g_strdup_printf("tested on %s", test->name));
    split->owned = g_steal_pointer(&both);
    add_fold(split, blocks, 2, 1);
    return split;
}

Split *split_none(const Corpus *corpus)
{
    Split *split = split_new(corpus, g_strdup("no split"));
    g_autoptr(GArray) blocks = g_array_new(false, true, sizeof(int));
    add_fold(split, g_array_set_size(blocks, corpus->items->len), 1, -1);
    return split;
}
