/* Stored objects are GVariants, whose reader is safe on any bytes. These add the arrays that it
 * lacks. A *_pack function returns a floating reference; an *_unpack function takes any value,
 * or NULL, and returns NULL unless it is consistent. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

GVariant *pack_floats(const float *values, size_t count); /* type "au": the bit patterns */
GVariant *pack_ints(const int32_t *values, size_t count); /* type "ai" */
GVariant *pack_bytes(const void *bytes, size_t size);     /* type "ay" */

/* These point into `packed`. */
const float *unpack_floats(GVariant *packed, size_t *count);
const int32_t *unpack_ints(GVariant *packed, size_t *count);

/* An unsigned number of up to 8 bytes, as other programs' headers hold them. */
static inline uint64_t unpack_unsigned(const unsigned char *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* A value with its type, as little-endian bytes, and back. */
GBytes *pack_serialise(GVariant *value);
GVariant *pack_parse(GBytes *bytes);
