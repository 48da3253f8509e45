#include "db/cache.h"

#include "db/connection.h"
#include "src/base/pack.h"

#include <pthread.h>

enum {
    USES_PER_WRITE = 32768,
    LARGEST_VALUE = 900000000, /* SQLite's rows end at 10^9 bytes */
};

typedef struct {
    Hash key;
    int64_t time;
} Use;

struct Cache {
    Store store;
    pthread_mutex_t lock;
    char *path;
    WorkspaceMode mode;
    bool exists;
    Sql *sql;
    GArray *uses; /* Use: hits that the file does not know of yet */
};

static void drop(Sql *sql, Hash key)
{
    Query *old = sql_row(sql, "SELECT value, size FROM cache WHERE key = ?", as_hash(key));
    if (!old)
        return;
    const int64_t value = column_int(old, 0), size = column_int(old, 1);
    sql_run(sql, "DELETE FROM cache WHERE key = ?", as_hash(key));
    sql_run(sql, "DELETE FROM cache_value WHERE id = ?", as_int(value));
    sql_run(sql, "UPDATE state SET cache_bytes = cache_bytes - ?", as_int(size));
}

void cache_trim(Sql *sql, int64_t most_bytes)
{
    int64_t bytes = sql_int(sql, "SELECT sum(size) FROM cache");
    sql_run(sql, "UPDATE state SET cache_bytes = ?", as_int(bytes));
    Query *oldest = sql_query(sql, "SELECT key, size FROM cache ORDER BY used");
    while (bytes > most_bytes && sql_next(sql, oldest)) {
        bytes -= CLAMP(column_int(oldest, 1), 0, LARGEST_VALUE);
        drop(sql, column_hash(oldest, 0));
    }
}

static bool lacks_room(Sql *sql, size_t size)
{
    return sql_int(sql, "SELECT cache_bytes + ? > cache_cap FROM state", as_int((int64_t)size));
}

void cache_add(Sql *sql, Hash key, const void *bytes, size_t size, int64_t used)
{
    drop(sql, key);
    if (lacks_room(sql, size)) {
        const int64_t cap = sql_int(sql, "SELECT cache_cap FROM state");
        if ((int64_t)size > cap)
            return;
        /* A tenth goes at once, since finding the oldest means sorting all the keys. */
        cache_trim(sql, cap - MAX(cap / 10, (int64_t)size));
    }
    const int64_t value =
        sql_insert(sql, "INSERT INTO cache_value (bytes) VALUES (?)", as_blob(bytes, size));
    sql_run(sql, "INSERT INTO cache VALUES (?, ?, ?, ?)", as_hash(key), as_int(value),
            as_int((int64_t)size), as_int(used));
    sql_run(sql, "UPDATE state SET cache_bytes = cache_bytes + ?", as_int((int64_t)size));
}

static void write_uses(Cache *cache)
{
    for (size_t i = 0; i < cache->uses->len; i++) {
        const Use use = g_array_index(cache->uses, Use, i);
        sql_run(cache->sql, "UPDATE cache SET used = ? WHERE key = ?", as_int(use.time),
                as_hash(use.key));
    }
    g_array_set_size(cache->uses, 0);
}

/* A failure costs only the order in which entries are dropped. */
static void commit_uses(Cache *cache)
{
    sql_write(cache->sql);
    write_uses(cache);
    sql_end(cache->sql, NULL);
}

static bool connected(Cache *cache, GError **error)
{
    if (!cache->sql && cache->exists)
        cache->sql = workspace_connect(cache->path, cache->mode, error);
    return cache->sql;
}

/* `bytes` is NULL to ask only whether the key is there. */
static bool look_up(Cache *cache, Hash key, GBytes **bytes)
{
    pthread_mutex_lock(&cache->lock);
    Query *row = NULL;
    if (connected(cache, NULL)) {
        row = sql_row(cache->sql,
                      bytes ? "SELECT bytes FROM cache JOIN cache_value ON id = value"
                              " WHERE key = ?1"
                              " UNION ALL SELECT bytes FROM imported_value WHERE key = ?1"
                            : "SELECT 1 FROM cache WHERE key = ?1"
                              " UNION ALL SELECT 1 FROM imported_value WHERE key = ?1",
                      as_hash(key));
        if (row && bytes)
            *bytes = column_bytes(row, 0);
        sql_end(cache->sql, NULL);
    }
    if (row && cache->mode == WORKSPACE_WRITE) {
        const Use use = {key, g_get_real_time()};
        g_array_append_val(cache->uses, use);
        if (cache->uses->len == USES_PER_WRITE)
            commit_uses(cache);
    }
    pthread_mutex_unlock(&cache->lock);
    return row;
}

static bool has(Store *store, Hash key)
{
    return look_up((Cache *)store, key, NULL);
}

static GVariant *get(Store *store, Hash key)
{
    g_autoptr(GBytes) bytes = NULL;
    return look_up((Cache *)store, key, &bytes) ? pack_parse(bytes) : NULL;
}

bool cache_put_all(Cache *cache, const CacheEntry *entries, size_t count, GError **error)
{
    if (cache->mode != WORKSPACE_WRITE || count == 0)
        return true;
    pthread_mutex_lock(&cache->lock);
    bool ok = connected(cache, error);
    if (ok) {
        sql_write(cache->sql);
        for (size_t i = 0; i < count; i++) {
            size_t size;
            const void *bytes = g_bytes_get_data(entries[i].bytes, &size);
            if (cache->uses->len && lacks_room(cache->sql, size))
                write_uses(cache);
            cache_add(cache->sql, entries[i].key, bytes, size, g_get_real_time());
        }
        ok = sql_end(cache->sql, error);
    }
    pthread_mutex_unlock(&cache->lock);
    return ok;
}

static bool put(Store *store, Hash key, GVariant *value, GError **error)
{
    Cache *cache = (Cache *)store;
    if (cache->mode != WORKSPACE_WRITE || g_variant_get_size(value) > LARGEST_VALUE)
        return true;
    g_autoptr(GBytes) bytes = pack_serialise(value);
    return cache_put_all(cache, &(CacheEntry){key, bytes}, 1, error);
}

Cache *cache_new(const char *path, WorkspaceMode mode, bool exists)
{
    /* GLib makes a lock with its first array value, by an atomic that ThreadSanitizer cannot see.
     * Making one here puts that before any worker's use of it. */
    g_variant_unref(pack_bytes("", 0));
    Cache *cache = g_new0(Cache, 1);
    cache->store = (Store){has, get, put};
    pthread_mutex_init(&cache->lock, NULL);
    cache->path = g_strdup(path);
    cache->mode = mode;
    cache->exists = exists;
    cache->uses = g_array_new(false, false, sizeof(Use));
    return cache;
}

void cache_found_file(Cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cache->exists = true;
    pthread_mutex_unlock(&cache->lock);
}

void cache_free(Cache *cache)
{
    if (!cache)
        return;
    if (cache->uses->len)
        commit_uses(cache);
    sql_close(cache->sql);
    pthread_mutex_destroy(&cache->lock);
    g_array_unref(cache->uses);
    g_free(cache->path);
    g_free(cache);
}

Store *cache_store(Cache *cache)
{
    return &cache->store;
}
