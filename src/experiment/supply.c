#include "src/experiment/supply.h"

#include <math.h>

static const double SHORTEST_STRETCH_S = 3;

static GPtrArray *new_lists(size_t count)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (lists->len < count)
        g_ptr_array_add(lists, g_ptr_array_new());
    return lists;
}

static GPtrArray *supply_members(const Supply *supply, int block, int class)
{
    const size_t classes = supply->design->split->corpus->classes->len;
    return supply->members->pdata[(size_t)block * classes + (size_t) class];
}

static int supply_block(const Supply *supply, const Item *item)
{
    const Corpus *corpus = supply->design->split->corpus;
    return fold_block(supply->fold, (size_t)(item - corpus_item(corpus, 0)));
}

static bool is_tested_noise(const Supply *supply, int noise_block)
{
    const int tested = supply->fold->tested;
    return tested >= 0 && noise_block == tested % (int)supply->noises->len;
}

/* The noise groups are dealt round the blocks, but that a recording which is also in the data keeps
 * its place there. Where its group would take it across the split, it is not used. */
static void deal_noises(Supply *supply)
{
    const Corpus *corpus = supply->design->split->corpus;
    const Corpus *noise = supply->design->conditions.noise_corpus;
    g_autoptr(GHashTable) in_data = g_hash_table_new(hash_key_bucket, hash_key_equal);
    for (size_t i = 0; i < corpus->items->len; i++)
        g_hash_table_insert(in_data, (void *)&corpus_item(corpus, i)->source.content,
                            (void *)corpus_item(corpus, i));
    const int blocks = MIN(supply->fold->block_count, (int)noise->groups->len);
    Random random = random_new(supply->design->conditions.seed, "noise groups");
    g_autofree int *places = random_order(&random, noise->groups->len);
    for (size_t i = 0; i < noise->items->len; i++) {
        const Item *twin = g_hash_table_lookup(in_data, &corpus_item(noise, i)->source.content);
        if (twin)
            places[corpus_item(noise, i)->group] = supply_block(supply, twin);
    }
    supply->noises = new_lists((size_t)blocks);
    for (size_t i = 0; i < noise->items->len; i++) {
        const Item *item = corpus_item(noise, i);
        const Item *twin = g_hash_table_lookup(in_data, &item->source.content);
        const int place = places[item->group], home = twin ? supply_block(supply, twin) : place;
        if (place < 0 || home < 0 ||
            (twin && (home == supply->fold->tested) != is_tested_noise(supply, place % blocks)))
            continue;
        g_ptr_array_add(supply->noises->pdata[place % blocks], (void *)item);
    }
}

Supply supply_new(const Design *design, size_t fold, Side side)
{
    const Corpus *corpus = design->split->corpus;
    Supply supply = {.design = design, .fold = split_fold(design->split, fold), .side = side};
    supply.members = new_lists((size_t)supply.fold->block_count * corpus->classes->len);
    for (size_t i = 0; i < corpus->items->len; i++)
        if (fold_block(supply.fold, i) >= 0)
            g_ptr_array_add(
                supply_members(&supply, fold_block(supply.fold, i), corpus_item(corpus, i)->label),
                (void *)corpus_item(corpus, i));
    if (design->conditions.noise == NOISE_RECORDED)
        deal_noises(&supply);
    return supply;
}

void supply_clear(Supply *supply)
{
    g_ptr_array_unref(supply->members);
    g_clear_pointer(&supply->noises, g_ptr_array_unref);
}

static const GPtrArray *noises_from(const Supply *supply, int first_block)
{
    const int blocks = supply->noises ? (int)supply->noises->len : 0;
    for (int step = 0; step < blocks; step++) {
        const int block = (first_block + step) % blocks;
        const GPtrArray *noises = supply->noises->pdata[block];
        if (is_tested_noise(supply, block) == (supply->side == SIDE_TEST) && noises->len > 0)
            return noises;
    }
    return NULL;
}

const GPtrArray *supply_noises(const Supply *supply, const Item *item)
{
    return noises_from(supply, supply_block(supply, item));
}

bool supply_has_noise(const Supply *supply)
{
    return noises_from(supply, 0) != NULL;
}

/* Repeated splits have other blocks each time, yet often choose alike this way, and so share their
 * clips. */
const Item *supply_neighbour(const Supply *supply, const Item *item, int class, Random candidates)
{
    const Corpus *corpus = supply->design->split->corpus;
    for (;;) {
        const Item *other = corpus_item(corpus, random_below(&candidates, corpus->items->len));
        if ((class < 0 || other->label == class) &&
            supply_block(supply, other) == supply_block(supply, item))
            return other;
    }
}

const GPtrArray *supply_kin(const Supply *supply, const Item *item, int class)
{
    return supply_members(supply, supply_block(supply, item), class);
}

const Item *draw_item(const GPtrArray *items, Random *random)
{
    return items->pdata[random_below(random, items->len)];
}

Source draw_span(const Item *item, double seconds, Random *random)
{
    Source source = item->source;
    source.start_s += (item->seconds - seconds) * random_uniform(random);
    source.end_s = source.start_s + seconds;
    return source;
}

/* Augmentation draws so many second recordings that decoding each in full would cost far more than
 * the features. */
Source draw_stretch(const Item *item, const Take *take, Random *random)
{
    const double seconds = fmax(take_seconds(take), SHORTEST_STRETCH_S);
    return item->seconds > 2 * seconds ? draw_span(item, seconds, random) : item->source;
}

bool supply_mixture(const Supply *supply, Take *take, Random random)
{
    const Design *design = supply->design;
    if (take->item->label != design->mixed[0])
        return false;
    const GPtrArray *partners = supply_kin(supply, take->item, design->mixed[1]);
    if (partners->len == 0)
        return false;
    const Item *partner =
        design->split->repeated
            ? supply_neighbour(supply, take->item, design->mixed[1], random_nth(&random, 0))
            : draw_item(partners, &random);
    const bool augmented = supply->side == SIDE_TRAINING && design->conditions.augment;
    take->clip.under_db =
        random_in(&random, design->conditions.mix_db[0], design->conditions.mix_db[1]);
    take->clip.under = augmented ? draw_stretch(partner, take, &random) : partner->source;
    take->clip.seed = design->conditions.seed;
    take->label = design->mix_label;
    return true;
}
