#include "src/classify/splits.h"

#include <stdlib.h>

typedef struct {
    int label; /* of its first row */
    uint64_t rank;
    int number;
} Group;

static int compare_groups(const void *a, const void *b)
{
    const Group *first = a, *second = b;
    if (first->label != second->label)
        return first->label - second->label;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* Lists the groups, and writes each row's place in that list. */
static GArray *list_groups(const Examples *examples, Random random, int *numbers)
{
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < examples->rows->count; row++) {
        void *key = GINT_TO_POINTER(examples->groups[row]), *place;
        if (!g_hash_table_lookup_extended(places, key, NULL, &place)) {
            const Group group = {examples->labels[row], random_at(random.key, groups->len),
                                 (int)groups->len};
            g_array_append_val(groups, group);
            place = GINT_TO_POINTER(group.number);
            g_hash_table_insert(places, key, place);
        }
        numbers[row] = GPOINTER_TO_INT(place);
    }
    return groups;
}

/* Deals each class's groups round the folds. Returns how many classes have rows held out. */
static int split_by_group(const Examples *examples, Random random, uint8_t *folds)
{
    const size_t count = examples->rows->count;
    g_autofree int *numbers = g_new(int, count);
    g_autoptr(GArray) groups = list_groups(examples, random, numbers);
    g_array_sort(groups, compare_groups);
    g_autofree uint8_t *group_folds = g_new(uint8_t, groups->len);
    for (unsigned i = 0; i < groups->len; i++)
        group_folds[g_array_index(groups, Group, i).number] = (uint8_t)(i % INNER_FOLDS);

    g_autofree unsigned *class_folds = g_new0(unsigned, examples->classes);
    for (size_t row = 0; row < count; row++)
        class_folds[examples->labels[row]] |= 1U << group_folds[numbers[row]];
    for (size_t row = 0; row < count; row++)
        if (__builtin_popcount(class_folds[examples->labels[row]]) == 1)
            group_folds[numbers[row]] = NEVER_HELD_OUT;

    g_autofree bool *held_out = g_new0(bool, examples->classes);
    int classes = 0;
    for (size_t row = 0; row < count; row++) {
        folds[row] = group_folds[numbers[row]];
        if (folds[row] != NEVER_HELD_OUT && !held_out[examples->labels[row]]) {
            held_out[examples->labels[row]] = true;
            classes++;
        }
    }
    return classes;
}

/* Consecutive rows stay together, since neighbours are nearly copies of each other. */
static void split_in_order(const Examples *examples, uint8_t *folds)
{
    g_autofree size_t *totals = g_new0(size_t, examples->classes);
    g_autofree size_t *seen = g_new0(size_t, examples->classes);
    for (size_t row = 0; row < examples->rows->count; row++)
        totals[examples->labels[row]]++;
    for (size_t row = 0; row < examples->rows->count; row++) {
        const int label = examples->labels[row];
        folds[row] = (uint8_t)(totals[label] < 2 ? NEVER_HELD_OUT
                                                 : seen[label]++ * INNER_FOLDS / totals[label]);
    }
}

uint8_t *inner_folds(const Examples *examples, Random random, bool *by_group)
{
    uint8_t *folds = g_new(uint8_t, examples->rows->count);
    *by_group = split_by_group(examples, random, folds) >= 2;
    if (!*by_group)
        split_in_order(examples, folds);
    return folds;
}
