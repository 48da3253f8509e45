#include "src/experiment/corpus.h"

#include "src/experiment/partition.h"

#include <string.h>

/* An item's names, until corpus_finish numbers them. */
typedef struct {
    const char *label, *group, *fold;
} Names;

Corpus *corpus_new(const char *name)
{
    Corpus *corpus = g_new(Corpus, 1);
    *corpus = (Corpus){.name = g_strdup(name),
                       .items = g_array_new(false, false, sizeof(Item)),
                       .classes = g_ptr_array_new(),
                       .groups = g_ptr_array_new(),
                       .texts = g_string_chunk_new(1 << 16),
                       .pending = g_array_new(false, false, sizeof(Names))};
    return corpus;
}

void corpus_free(Corpus *corpus)
{
    if (!corpus)
        return;
    g_free(corpus->name);
    g_array_unref(corpus->items);
    g_ptr_array_unref(corpus->classes);
    g_ptr_array_unref(corpus->groups);
    g_string_chunk_free(corpus->texts);
    g_array_unref(corpus->pending);
    g_free(corpus);
}

static const char *intern(Corpus *corpus, const char *text)
{
    return text ? g_string_chunk_insert_const(corpus->texts, text) : NULL;
}

void corpus_add(Corpus *corpus, Source source, const char *name, double seconds, const char *label,
                const char *group, const char *fold)
{
    source.path = intern(corpus, source.path);
    const Item item = {.source = source, .name = intern(corpus, name), .seconds = seconds};
    const Names names = {intern(corpus, label), intern(corpus, group), intern(corpus, fold)};
    g_array_append_val(corpus->items, item);
    g_array_append_val(corpus->pending, names);
    corpus->grouped |= group != NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* So that fold 10 comes after fold 9. */
static int compare_folds(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Fills `sorted` with the distinct texts, which are interned, and maps each to its place. */
static GHashTable *number_texts(const GPtrArray *texts, GCompareFunc order, GPtrArray *sorted)
{
    GHashTable *places = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < texts->len; i++)
        if (g_hash_table_add(places, texts->pdata[i]))
            g_ptr_array_add(sorted, texts->pdata[i]);
    g_ptr_array_sort(sorted, order);
    for (size_t i = 0; i < sorted->len; i++)
        g_hash_table_insert(places, sorted->pdata[i], GSIZE_TO_POINTER(i));
    return places;
}

static void number_labels_and_folds(Corpus *corpus)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new(), folds = g_ptr_array_new();
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Names names = g_array_index(corpus->pending, Names, i);
        g_ptr_array_add(labels, (char *)names.label);
        if (names.fold)
            g_ptr_array_add(folds, (char *)names.fold);
    }
    g_autoptr(GPtrArray) fold_names = g_ptr_array_new();
    g_autoptr(GHashTable) label_places = number_texts(labels, compare_names, corpus->classes);
    g_autoptr(GHashTable) fold_places = number_texts(folds, compare_folds, fold_names);
    corpus->folds = folds->len == labels->len && fold_names->len > 1 ? (int)fold_names->len : 0;
    for (size_t i = 0; i < corpus->items->len; i++) {
        Item *item = &g_array_index(corpus->items, Item, i);
        item->label = GPOINTER_TO_INT(g_hash_table_lookup(label_places, labels->pdata[i]));
        item->fold =
            corpus->folds ? GPOINTER_TO_INT(g_hash_table_lookup(fold_places, folds->pdata[i])) : -1;
    }
}

Hash span_hash(const Source *source)
{
    return hash_number(hash_number(source->content, source->start_s), source->end_s);
}

/* Items are of one group if they have its name, or the same audio. Spans of one recording are the
 * same audio unless they were given groups. */
static void number_groups(Corpus *corpus)
{
    const size_t count = corpus->items->len;
    g_autoptr(Partition) partition = partition_new(count);
    for (size_t i = 0; i < count; i++) {
        const Source *source = &corpus_item(corpus, i)->source;
        const char *group = g_array_index(corpus->pending, Names, i).group;
        partition_add_key(partition, i, group ? hash_of(group) : source->content);
        partition_add_key(partition, i, span_hash(source));
    }
    for (size_t i = 0; i < count; i++) {
        Item *item = &g_array_index(corpus->items, Item, i);
        const size_t root = partition_first(partition, i);
        const char *group = g_array_index(corpus->pending, Names, i).group;
        item->group = root == i ? (int)corpus->groups->len : corpus_item(corpus, root)->group;
        if (root == i)
            g_ptr_array_add(corpus->groups, (char *)(group ? group : item->name));
    }
}

void corpus_finish(Corpus *corpus)
{
    number_labels_and_folds(corpus);
    number_groups(corpus);
    g_array_set_size(corpus->pending, 0);
}

Hash corpus_hash(const Corpus *corpus)
{
    Hash hash = hash_of("corpus");
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        hash = hash_text(hash_join(hash, span_hash(&item->source)),
                         corpus->classes->pdata[item->label]);
        hash = hash_number(hash_number(hash, item->group), item->fold);
    }
    return hash;
}

int names_find(const GPtrArray *names, const char *name)
{
    for (size_t i = 0; i < names->len; i++)
        if (g_str_equal(names->pdata[i], name))
            return (int)i;
    for (size_t i = 0; i < names->len; i++)
        if (g_ascii_strcasecmp(names->pdata[i], name) == 0)
            return (int)i;
    return -1;
}

int names_require(const GPtrArray *names, const char *what, const char *name, GError **error)
{
    const int place = names_find(names, name);
    if (place < 0) {
        g_autofree const char **choices = g_new0(const char *, names->len + 1);
        for (size_t i = 0; i < names->len; i++)
            choices[i] = names->pdata[i];
        fail_unknown(error, what, name, choices);
    }
    return place;
}
