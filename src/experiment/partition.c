#include "src/experiment/partition.h"

struct Partition {
    size_t *parents;
    GHashTable *holders; /* a key → the first item that had it */
};

Partition *partition_new(size_t items)
{
    Partition *partition = g_new(Partition, 1);
    *partition = (Partition){g_new(size_t, items),
                             g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL)};
    for (size_t item = 0; item < items; item++)
        partition->parents[item] = item;
    return partition;
}

void partition_free(Partition *partition)
{
    g_free(partition->parents);
    g_hash_table_unref(partition->holders);
    g_free(partition);
}

size_t partition_first(Partition *partition, size_t item)
{
    size_t *parents = partition->parents;
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

void partition_add_key(Partition *partition, size_t item, Hash key)
{
    void *holder;
    if (!g_hash_table_lookup_extended(partition->holders, &key, NULL, &holder)) {
        g_hash_table_insert(partition->holders, g_memdup2(&key, sizeof key),
                            GSIZE_TO_POINTER(item));
        return;
    }
    const size_t a = partition_first(partition, GPOINTER_TO_SIZE(holder)),
                 b = partition_first(partition, item);
    partition->parents[MAX(a, b)] = MIN(a, b);
}
