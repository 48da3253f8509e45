/* Where work that can be computed again is kept. The workspace implements it. Every function may be
 * called from any thread, and a value may vanish at any time. */
#pragma once

#include "src/base/error.h"
#include "src/base/hash.h"

typedef struct Store Store;
struct Store {
    bool (*has)(Store *store, Hash key);
    GVariant *(*get)(Store *store, Hash key); /* a new reference, or NULL */
    /* Commits at once. Does not take the caller's reference. */
    bool (*put)(Store *store, Hash key, GVariant *value, GError **error);
};

/* These take a NULL store, which keeps nothing. store_put consumes a floating reference. */
static inline bool store_has(Store *store, Hash key)
{
    return store && store->has(store, key);
}

static inline GVariant *store_get(Store *store, Hash key)
{
    return store ? store->get(store, key) : NULL;
}

static inline bool store_put(Store *store, Hash key, GVariant *value, GError **error)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(value);
    return !store || store->put(store, key, held, error);
}
