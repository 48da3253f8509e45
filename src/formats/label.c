#include "src/formats/label.h"

#include "src/formats/text.h"

#include <stdlib.h>
#include <string.h>

struct Spellings {
    GHashTable *of_part;  /* a part's key → its chosen spelling */
    GHashTable *of_label; /* a label as it was added → its chosen spelling, or NULL until asked */
};

static char *fold(const char *part)
{
    if (g_str_is_ascii(part))
        return g_ascii_strdown(part, -1);
    g_autofree char *valid = text_from_bytes(part);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}

static int rank(const char *key)
{
    return g_str_equal(key, "speech") ? 0 : g_str_equal(key, "music") ? 1 : 2;
}

int label_compare(const char *a, const char *b)
{
    g_autofree char *first = fold(a);
    g_autofree char *second = fold(b);
    return rank(first) != rank(second) ? rank(first) - rank(second) : strcmp(first, second);
}

static int compare_parts(const void *a, const void *b)
{
    return label_compare(*(const char *const *)a, *(const char *const *)b);
}

char **label_parts(const char *label)
{
    char **parts = g_strsplit(label, "+", -1);
    const size_t count = g_strv_length(parts);
    bool joined = count > 1;
    for (size_t i = 0; joined && i < count; i++)
        joined = g_unichar_isalnum(g_utf8_get_char_validated(text_trim(parts[i]), -1));
    if (joined)
        qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t i = 1; joined && i < count; i++)
        joined = compare_parts(&parts[i - 1], &parts[i]) != 0;
    if (joined)
        return parts;
    g_strfreev(parts);
    parts = g_new0(char *, 2);
    parts[0] = g_strdup(label);
    return parts;
}

char *label_join(const char **parts)
{
    qsort(parts, g_strv_length((char **)parts), sizeof *parts, compare_parts);
    return g_strjoinv("+", (char **)parts);
}

char *label_key(const char *label)
{
    g_auto(GStrv) parts = label_parts(label);
    g_autofree char *joined = g_strjoinv("+", parts);
    return fold(joined);
}

bool label_holds(const char *label, const char *part)
{
    g_auto(GStrv) parts = label_parts(label);
    for (char **own = parts; *own; own++)
        if (label_equal(*own, part))
            return true;
    return false;
}

bool label_equal(const char *a, const char *b)
{
    if (g_str_equal(a, b))
        return true;
    g_autofree char *first = label_key(a);
    g_autofree char *second = label_key(b);
    return g_str_equal(first, second);
}

Spellings *spellings_new(void)
{
    Spellings *spellings = g_new(Spellings, 1);
    spellings->of_part = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    spellings->of_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    static const char *const built_in[] = {"speech", "music", "silence", "other"};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        spellings_add(spellings, built_in[i]);
    return spellings;
}

void spellings_free(Spellings *spellings)
{
    if (!spellings)
        return;
    g_hash_table_unref(spellings->of_part);
    g_hash_table_unref(spellings->of_label);
    g_free(spellings);
}

void spellings_add(Spellings *spellings, const char *label)
{
    if (g_hash_table_contains(spellings->of_label, label))
        return;
    g_hash_table_insert(spellings->of_label, g_strdup(label), NULL);
    g_auto(GStrv) parts = label_parts(label);
    for (char **part = parts; *part; part++) {
        g_autofree char *key = fold(*part);
        if (g_str_equal(key, *part) || !g_hash_table_contains(spellings->of_part, key))
            g_hash_table_insert(spellings->of_part, g_steal_pointer(&key), g_strdup(*part));
    }
}

const char *spellings_get(Spellings *spellings, const char *label)
{
    char *chosen = g_hash_table_lookup(spellings->of_label, label);
    if (chosen)
        return chosen;
    g_auto(GStrv) parts = label_parts(label);
    for (char **part = parts; *part; part++) {
        g_autofree char *key = fold(*part);
        g_free(*part);
        *part = g_strdup(g_hash_table_lookup(spellings->of_part, key));
        g_assert(*part);
    }
    chosen = g_strjoinv("+", parts);
    g_hash_table_insert(spellings->of_label, g_strdup(label), chosen);
    return chosen;
}
