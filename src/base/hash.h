/* 128-bit content hashes (XXH3). Keys are built by chaining: each step hashes the key so far with
 * one more field, so that fields cannot run into each other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_of(const char *text);
Hash hash_bytes(Hash hash, const void *bytes, size_t size);
Hash hash_text(Hash hash, const char *text);
Hash hash_number(Hash hash, double number);
Hash hash_join(Hash hash, Hash other);

bool hash_equal(Hash a, Hash b);

/* For a GHashTable whose keys point at Hashes. */
unsigned hash_key_bucket(const void *key);
int hash_key_equal(const void *a, const void *b);
