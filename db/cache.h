/* The Store behind workspace_store. It has its own connection, which threads take in turn. */
#pragma once

#include "db/sql.h"
#include "db/workspace.h"

typedef struct Cache Cache;

/* Connects at its first use, once it knows that the file exists. */
Cache *cache_new(const char *path, WorkspaceMode mode, bool exists);
void cache_found_file(Cache *cache);
void cache_free(Cache *cache);
Store *cache_store(Cache *cache);

typedef struct {
    Hash key;
    GBytes *bytes; /* from pack_serialise */
} CacheEntry;

/* As the store's `put`, with one commit for all. */
bool cache_put_all(Cache *cache, const CacheEntry *entries, size_t count, GError **error);

/* These work within the caller's transaction. Adding keeps to the cap. */
void cache_add(Sql *sql, Hash key, const void *bytes, size_t size, int64_t used);
void cache_trim(Sql *sql, int64_t most_bytes);
