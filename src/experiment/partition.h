/* Items that share a key, or are linked by a chain of shared keys, form one set. */
#pragma once

#include "src/base/hash.h"

#include <glib.h>

typedef struct Partition Partition;

Partition *partition_new(size_t items);
void partition_free(Partition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partition, partition_free)

void partition_add_key(Partition *partition, size_t item, Hash key);

/* The lowest item of the set that holds this one. */
size_t partition_first(Partition *partition, size_t item);
