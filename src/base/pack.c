#include "src/base/pack.h"

GVariant *pack_floats(const float *values, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, values, count, sizeof *values);
}

GVariant *pack_ints(const int32_t *values, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_INT32, values, count, sizeof *values);
}

GVariant *pack_bytes(const void *bytes, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1);
}

const float *unpack_floats(GVariant *packed, size_t *count)
{
    return g_variant_get_fixed_array(packed, count, sizeof(float));
}

const int32_t *unpack_ints(GVariant *packed, size_t *count)
{
    return g_variant_get_fixed_array(packed, count, sizeof(int32_t));
}

static GVariant *in_other_order(GVariant *value)
{
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(value) : g_variant_byteswap(value);
}

GBytes *pack_serialise(GVariant *value)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(value));
    g_autoptr(GVariant) stored = in_other_order(boxed);
    return g_variant_get_data_as_bytes(stored);
}

GVariant *pack_parse(GBytes *bytes)
{
    g_autoptr(GVariant) stored =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, false));
    g_autoptr(GVariant) boxed = in_other_order(stored);
    return g_variant_get_variant(boxed);
}
