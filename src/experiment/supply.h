/* The second recordings that one side of one fold may draw on, for mixtures and for noise. They
 * come from a take's own block, so nothing crosses the split. */
#pragma once

#include "src/experiment/design.h"

typedef struct {
    const Design *design;
    const Fold *fold;
    Side side;
    GPtrArray *members; /* [block][the corpus's class]: items */
    GPtrArray *noises;  /* [noise block]: items */
} Supply;

Supply supply_new(const Design *design, size_t fold, Side side);
void supply_clear(Supply *supply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supply, supply_clear)

/* The items of one of the corpus's classes in the item's block. There may be none. */
const GPtrArray *supply_kin(const Supply *supply, const Item *item, int class);

/* The noise recordings of the item's block, or else of the next on its side; NULL for none. */
const GPtrArray *supply_noises(const Supply *supply, const Item *item);

bool supply_has_noise(const Supply *supply);

/* The first of a sequence of candidates that lies in the item's block, and is of `class` unless
 * that is −1. There must be one. */
const Item *supply_neighbour(const Supply *supply, const Item *item, int class, Random candidates);

/* Makes the take one of the design's mixtures. False if it is of another class or has no partner.
 */
bool supply_mixture(const Supply *supply, Take *take, Random random);

const Item *draw_item(const GPtrArray *items, Random *random);

/* `seconds` of an item that is longer, from a random start. */
Source draw_span(const Item *item, double seconds, Random *random);

/* A stretch of the item that is about as long as the take. */
Source draw_stretch(const Item *item, const Take *take, Random *random);
