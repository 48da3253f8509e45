#include "db/dataset_remarks.h"

/* The balanced accuracy from which a trait counts as giving a class away. */
static const double TELLING = 0.95;

static void remark_on_state(const Roster *roster, ClipState state, const char *of_one,
                            const char *of_many, Progress *progress)
{
    const Member *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < roster->members->len; i++)
        if (roster_member(roster, i)->state == state && count++ == 0)
            first = roster_member(roster, i);
    if (first)
        progress_notice(progress, NOTICE_WARNING, "%zu %s%s%s%s%s", count,
                        count == 1 ? of_one : of_many, count == 1 ? ": " : ", such as ",
                        first->file, first->twin ? " = " : "", first->twin ? first->twin : "");
}

typedef char *TraitFn(const Survey *survey);

static char *rate_of(const Survey *survey)
{
    return g_strdup_printf("%d Hz", survey->rate);
}

static char *codec_of(const Survey *survey)
{
    return g_strdup(survey->codec);
}

static GHashTable *counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static double count_of(GHashTable *counts, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

static void count_one(GHashTable *counts, const char *key)
{
    g_hash_table_insert(counts, g_strdup(key), GUINT_TO_POINTER((guint)count_of(counts, key) + 1));
}

/* Scores the best rule that sees the trait alone: say the class wherever a value is commoner
 * inside it than outside. Appends those values to `telling`. */
static double best_accuracy(GHashTable *in_class, GHashTable *in_all, double class_size,
                            double rest_size, GString *telling)
{
    double lead = 0;
    GHashTableIter values;
    g_hash_table_iter_init(&values, in_class);
    for (void *value; g_hash_table_iter_next(&values, &value, NULL);) {
        const double inside = count_of(in_class, value);
        const double gain = inside / class_size - (count_of(in_all, value) - inside) / rest_size;
        if (gain > 0) {
            lead += gain;
            g_string_append_printf(telling, "%s%s", telling->len ? ", " : "", (char *)value);
        }
    }
    return (1 + lead) / 2;
}

static void remark_on_trait(const Roster *roster, const char *what, TraitFn *trait,
                            Progress *progress)
{
    g_autoptr(GHashTable) in_all = counts_new(), sizes = counts_new();
    g_autoptr(GHashTable) by_class =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    double total = 0;
    for (size_t i = 0; i < roster->members->len; i++) {
        const Member *member = roster_member(roster, i);
        if (!member_is_used(member))
            continue;
        if (!g_hash_table_contains(by_class, member->class)) {
            g_hash_table_insert(by_class, (char *)member->class, counts_new());
            g_ptr_array_add(classes, (char *)member->class);
        }
        g_autofree char *value = trait(&member->facts.survey);
        count_one(g_hash_table_lookup(by_class, member->class), value);
        count_one(in_all, value);
        count_one(sizes, member->class);
        total++;
    }
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < classes->len && classes->len > 1; i++) {
        const char *class = classes->pdata[i];
        const double size = count_of(sizes, class);
        g_autoptr(GString) telling = g_string_new(NULL);
        if (best_accuracy(g_hash_table_lookup(by_class, class), in_all, size, total - size,
                          telling) >= TELLING)
            g_string_append_printf(found, "%s%s: %s", found->len ? "; " : "", class, telling->str);
    }
    if (found->len)
        progress_notice(progress, NOTICE_WARNING,
                        "the %s alone separates classes (%s), and a classifier may learn that "
                        "instead of the sound",
                        what, found->str);
}

void roster_remark(const Roster *roster, Progress *progress)
{
    remark_on_state(roster, CLIP_SILENT, "clip is silent and left out of experiments",
                    "clips are silent and left out of experiments", progress);
    remark_on_state(roster, CLIP_DUPLICATE, "clip is a duplicate and joins its twin's group",
                    "clips are duplicates and join their twins' groups", progress);
    remark_on_trait(roster, "sample rate", rate_of, progress);
    remark_on_trait(roster, "codec", codec_of, progress);
}
