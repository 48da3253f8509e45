#include "src/base/hash.h"

#include <string.h>
#include <xxhash.h>

static Hash digest(const void *bytes, size_t size)
{
    const XXH128_hash_t value = XXH3_128bits(bytes, size);
    return (Hash){value.low64, value.high64};
}

Hash hash_of(const char *text)
{
    return digest(text, strlen(text));
}

Hash hash_join(Hash hash, Hash other)
{
    const Hash pair[2] = {hash, other};
    return digest(pair, sizeof pair);
}

Hash hash_bytes(Hash hash, const void *bytes, size_t size)
{
    return hash_join(hash, digest(bytes, size));
}

Hash hash_text(Hash hash, const char *text)
{
    return hash_join(hash, hash_of(text));
}

Hash hash_number(Hash hash, double number)
{
    const double plain = number == 0 ? 0 : number; /* -0 is 0 */
    return hash_bytes(hash, &plain, sizeof plain);
}

bool hash_equal(Hash a, Hash b)
{
    return a.low == b.low && a.high == b.high;
}

unsigned hash_key_bucket(const void *key)
{
    return (unsigned)((const Hash *)key)->low;
}

int hash_key_equal(const void *a, const void *b)
{
    return hash_equal(*(const Hash *)a, *(const Hash *)b);
}
