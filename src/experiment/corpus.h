/* A labelled dataset in memory. Build it with corpus_add, then corpus_finish. */
#pragma once

#include "src/audio/stream.h"

typedef struct {
    Source source;
    const char *name;
    double seconds;
    int label; /* into `classes` */
    int group; /* from 0 */
    int fold;  /* from 0, or −1 if the dataset has no folds of its own */
} Item;

typedef struct {
    char *name;
    GArray *items;      /* Item */
    GPtrArray *classes; /* names, sorted */
    GPtrArray *groups;  /* names; groups that share a recording's content are one */
    int folds;
    bool grouped; /* false if each file is its own group */
    GStringChunk *texts;
    GArray *pending;
} Corpus;

Corpus *corpus_new(const char *name);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* Copies the texts, the source's path too. `group` and `fold` may be NULL. */
void corpus_add(Corpus *corpus, Source source, const char *name, double seconds, const char *label,
                const char *group, const char *fold);
void corpus_finish(Corpus *corpus);

static inline const Item *corpus_item(const Corpus *corpus, size_t index)
{
    return &g_array_index(corpus->items, Item, index);
}

/* Of a source's content, start and end. */
Hash span_hash(const Source *source);

/* Of the items' content, spans, labels, groups and folds. */
Hash corpus_hash(const Corpus *corpus);

/* The place of `name` in an array of names, or −1. */
int names_find(const GPtrArray *names, const char *name);

/* The same, with a usage error that names the nearest. */
int names_require(const GPtrArray *names, const char *what, const char *name, GError **error);
