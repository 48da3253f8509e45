#include "src/experiment/design.h"

#include <math.h>
#include <string.h>

static const double AUGMENT_SNR_DB[2] = {5, 30}, AUGMENT_MIX_DB[2] = {-8, 16};
static const double AUGMENT_CUT_S[2] = {0.5, 6}, SHORTEST_STRETCH_S = 3;

/* A longer clip is cut into no more pieces than one of this length, since some codecs can reach a
 * piece only by decoding all that lies before it. */
static const double FINELY_CUT_S = 300;

/* Of the noisy copies, if there are noise recordings; and of those that are chosen for AUGMENT_MIX,
 * since two sources at once are rare in most audio. */
static const double RECORDED_SHARE = 0.6, OVERLAID_SHARE = 0.6;

static bool plan_mix(Design *design, GError **error)
{
    const GPtrArray *known = design->split->corpus->classes;
    const char *mix = design->conditions.mix, *plus = strchr(mix, '+');
    if (!plus)
        return fail_usage(error, "--mix %s: name two classes, as in speech+music", mix);
    g_autofree char *first = g_strndup(mix, (size_t)(plus - mix));
    const char *const names[2] = {first, plus + 1};
    for (int i = 0; i < 2; i++)
        if ((design->mixed[i] = names_require(known, "class", names[i], error)) < 0)
            return false;
    if (design->mixed[0] == design->mixed[1])
        return fail_usage(error, "--mix %s: name two different classes", mix);
    if (names_find(design->classes, mix) < 0)
        g_ptr_array_add(design->classes, g_strdup(mix));
    design->mix_label = names_find(design->classes, mix);
    return true;
}

static bool holds(const char *class, const char *part)
{
    g_autofree char *whole = g_strdup_printf("+%s+", class), *one = g_strdup_printf("+%s+", part);
    return strcasestr(whole, one) != NULL;
}

static bool plan_detection(Design *design, GError **error)
{
    g_autoptr(GPtrArray) all = design->classes;
    design->classes = g_ptr_array_new_with_free_func(g_free);
    const int wanted = names_require(all, "class", design->conditions.detect, error);
    if (wanted < 0)
        return false;
    const char *name = all->pdata[wanted];
    g_ptr_array_add(design->classes, g_strdup(name));
    g_ptr_array_add(design->classes, g_strconcat("non-", name, NULL));
    bool has_rest = false;
    for (size_t c = 0; c < design->split->corpus->classes->len; c++)
        has_rest |= (design->labels[c] = !holds(all->pdata[c], name));
    if (design->mix_label >= 0)
        design->mix_label = !holds(all->pdata[design->mix_label], name);
    return has_rest || fail_usage(error, "--detect %s: every class holds it", name);
}

Design *design_new(const Split *split, Conditions conditions, GError **error)
{
    const Corpus *corpus = split->corpus;
    g_autoptr(Design) design = g_new(Design, 1);
    *design = (Design){split,
                       conditions,
                       g_ptr_array_new_with_free_func(g_free),
                       g_new(int, corpus->classes->len),
                       {-1, -1},
                       -1};
    for (int c = 0; c < (int)corpus->classes->len; c++) {
        g_ptr_array_add(design->classes, g_strdup(corpus->classes->pdata[c]));
        design->labels[c] = c;
    }
    if ((conditions.mix && !plan_mix(design, error)) ||
        (conditions.detect && !plan_detection(design, error)))
        return NULL;
    const Corpus *noise = conditions.noise_corpus;
    if (noise && noise->groups->len < 2 && split_fold(split, 0)->tested >= 0) {
        fail_usage(error,
                   "--noise %s: it has only one group, and training and testing need different "
                   "noise recordings",
                   noise->name);
        return NULL;
    }
    return g_steal_pointer(&design);
}

void design_free(Design *design)
{
    g_ptr_array_unref(design->classes);
    g_free(design->labels);
    g_free(design);
}

static Random random_for_clip(const Design *design, const char *purpose, const Clip *clip)
{
    const Random random = random_new(design->conditions.seed, purpose);
    return random_for(&random, clip_key(clip));
}

static double draw_between(Random *random, const double range[2])
{
    return range[0] + (range[1] - range[0]) * random_uniform(random);
}

static const Item *draw_item(const GPtrArray *items, Random *random)
{
    return items->pdata[random_below(random, items->len)];
}

/* A stretch of the item that is about as long as the take. Augmentation draws so many second
 * recordings that decoding each in full would cost far more than the features. */
static Source draw_stretch(const Item *item, const Take *take, Random *random)
{
    Source source = item->source;
    const double seconds = fmax(take_seconds(take), SHORTEST_STRETCH_S);
    if (item->seconds > 2 * seconds) {
        source.start_s += (item->seconds - seconds) * random_uniform(random);
        source.end_s = source.start_s + seconds;
    }
    return source;
}

static GPtrArray *new_lists(size_t count)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (lists->len < count)
        g_ptr_array_add(lists, g_ptr_array_new());
    return lists;
}

/* What one side of one fold draws its second recordings from. */
typedef struct {
    const Design *design;
    const Fold *fold;
    Side side;
    GPtrArray *members; /* [block][the corpus's class]: items */
    GPtrArray *noises;  /* [noise block]: items */
} Supply;

static GPtrArray *members_of(const Supply *supply, int block, int class)
{
    const size_t classes = supply->design->split->corpus->classes->len;
    return supply->members->pdata[(size_t)block * classes + (size_t) class];
}

static int block_of(const Supply *supply, const Item *item)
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
            places[corpus_item(noise, i)->group] = block_of(supply, twin);
    }
    supply->noises = new_lists((size_t)blocks);
    for (size_t i = 0; i < noise->items->len; i++) {
        const Item *item = corpus_item(noise, i);
        const Item *twin = g_hash_table_lookup(in_data, &item->source.content);
        const int place = places[item->group], home = twin ? block_of(supply, twin) : place;
        if (place < 0 || home < 0 ||
            (twin && (home == supply->fold->tested) != is_tested_noise(supply, place % blocks)))
            continue;
        g_ptr_array_add(supply->noises->pdata[place % blocks], (void *)item);
    }
}

static Supply supply_new(const Design *design, size_t fold, Side side)
{
    const Corpus *corpus = design->split->corpus;
    Supply supply = {.design = design, .fold = split_fold(design->split, fold), .side = side};
    supply.members = new_lists((size_t)supply.fold->block_count * corpus->classes->len);
    for (size_t i = 0; i < corpus->items->len; i++)
        if (fold_block(supply.fold, i) >= 0)
            g_ptr_array_add(
                members_of(&supply, fold_block(supply.fold, i), corpus_item(corpus, i)->label),
                (void *)corpus_item(corpus, i));
    if (design->conditions.noise == NOISE_RECORDED)
        deal_noises(&supply);
    return supply;
}

static void supply_clear(Supply *supply)
{
    g_ptr_array_unref(supply->members);
    g_clear_pointer(&supply->noises, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supply, supply_clear)

/* The recordings of the item's own block, or else of the next on its side; NULL if there are none.
 */
static const GPtrArray *noises_for(const Supply *supply, const Item *item)
{
    const int blocks = supply->noises ? (int)supply->noises->len : 0;
    for (int step = 0; step < blocks; step++) {
        const int block = (block_of(supply, item) + step) % blocks;
        const GPtrArray *noises = supply->noises->pdata[block];
        if (is_tested_noise(supply, block) == (supply->side == SIDE_TEST) && noises->len > 0)
            return noises;
    }
    return NULL;
}

/* The first of a sequence of candidates that lies in the item's block, and is of `class` unless
 * that is −1. There must be one. Repeated splits have other blocks each time, yet often choose
 * alike this way, and so share their clips. */
static const Item *draw_neighbour(const Supply *supply, const Item *item, int class,
                                  Random candidates)
{
    const Corpus *corpus = supply->design->split->corpus;
    for (;;) {
        const Item *other = corpus_item(corpus, random_below(&candidates, corpus->items->len));
        if ((class < 0 || other->label == class) &&
            block_of(supply, other) == block_of(supply, item))
            return other;
    }
}

static void add_noisy(const Supply *supply, Take take, const GArray *levels, GArray *takes)
{
    const Conditions *conditions = &supply->design->conditions;
    const Clip clean = take.clip;
    for (size_t l = 0; l < (levels ? levels->len : 1); l++) {
        const double snr_db = levels ? g_array_index(levels, Level, l).snr_db : INFINITY;
        take.clip = clean;
        if (snr_db < INFINITY) {
            take.clip.noise = conditions->noise;
            take.clip.snr_db = snr_db;
            take.clip.seed = conditions->seed;
        }
        if (snr_db == -INFINITY) {
            /* Even its length would tell of the class, so noise alone has another clip's. */
            const Random random = random_for_clip(supply->design, "noise alone", &clean);
            take.clip = (Clip){.source = draw_neighbour(supply, take.item, -1, random)->source,
                               .noise = conditions->noise,
                               .snr_db = snr_db,
                               .seed = random.key};
        }
        if (take.clip.noise == NOISE_RECORDED && supply->noises) {
            const GPtrArray *noises = noises_for(supply, take.item);
            if (!noises)
                continue;
            Random random = random_for_clip(supply->design, "noise recording", &clean);
            take.clip.noise_source = draw_item(noises, &random)->source;
        }
        g_array_append_val(takes, take);
    }
}

static bool make_mixture(const Supply *supply, Take *take, Random random)
{
    const Design *design = supply->design;
    if (take->item->label != design->mixed[0])
        return false;
    const GPtrArray *partners = members_of(supply, block_of(supply, take->item), design->mixed[1]);
    if (partners->len == 0)
        return false;
    const Item *partner =
        design->split->repeated
            ? draw_neighbour(supply, take->item, design->mixed[1], random_nth(&random, 0))
            : draw_item(partners, &random);
    const bool augmented = supply->side == SIDE_TRAINING && design->conditions.augment;
    take->clip.under_db = draw_between(&random, design->conditions.mix_db);
    take->clip.under = augmented ? draw_stretch(partner, take, &random) : partner->source;
    take->clip.seed = design->conditions.seed;
    take->label = design->mix_label;
    return true;
}

/* Cuts the take's whole item into consecutive pieces, with lengths within `seconds`. A rest that is
 * shorter is dropped, unless it is all there is. */
static GArray *cut_take(const Take *take, const double seconds[2], Random random)
{
    GArray *pieces = takes_new();
    const double whole = take->item->seconds;
    for (double at = 0; whole - at >= seconds[0];) {
        Take piece = *take;
        piece.clip.source.start_s += at;
        at = fmin(at + draw_between(&random, seconds), whole);
        piece.clip.source.end_s = take->clip.source.start_s + at;
        g_array_append_val(pieces, piece);
    }
    if (pieces->len == 0)
        g_array_append_val(pieces, *take);
    return pieces;
}

static void add_faint_noise(const Supply *supply, Take *take, Random *random)
{
    const GPtrArray *noises = noises_for(supply, take->item);
    take->clip.noise = random_below(random, 2) ? NOISE_WHITE : NOISE_PINK;
    take->clip.snr_db = draw_between(random, AUGMENT_SNR_DB);
    if (noises && random_uniform(random) < RECORDED_SHARE) {
        take->clip.noise = NOISE_RECORDED;
        take->clip.noise_source = draw_stretch(draw_item(noises, random), take, random);
    }
}

/* Each alteration that was asked for has an even chance. A mixture also gets a new partner. */
static void alter(const Supply *supply, Take *take, Random random)
{
    const unsigned asked = supply->design->conditions.augment;
    unsigned chosen = 0;
    while (!chosen)
        chosen = asked & (unsigned)random_below(&random, 2 * AUGMENT_CUT);
    if (take->clip.under.path) {
        make_mixture(supply, take, random_nth(&random, AUGMENT_MIX));
    } else if (chosen & AUGMENT_MIX && random_uniform(&random) < OVERLAID_SHARE) {
        const GPtrArray *kin = members_of(supply, block_of(supply, take->item), take->item->label);
        take->clip.under = draw_stretch(draw_item(kin, &random), take, &random);
        take->clip.under_db = draw_between(&random, AUGMENT_MIX_DB);
    }
    take->clip.seed = random.key;
    take->clip.augment = chosen & AUGMENT_ALL;
    if (chosen & AUGMENT_NOISE)
        add_faint_noise(supply, take, &random);
}

static void add_copies(const Supply *supply, const Take *clean, GArray *takes)
{
    const Conditions *conditions = &supply->design->conditions;
    const double stretch =
        conditions->augment & AUGMENT_CUT ? fmax(1, clean->item->seconds / FINELY_CUT_S) : INFINITY;
    const double seconds[2] = {stretch * AUGMENT_CUT_S[0], stretch * AUGMENT_CUT_S[1]};
    const Clip plain = {.source = clean->clip.source};
    const Random base =
        random_for_clip(supply->design, clean->clip.under.path ? "augment mix" : "augment", &plain);
    for (size_t copy = 0; conditions->augment && copy < (size_t)conditions->copies; copy++) {
        const Random random = random_nth(&base, copy);
        g_autoptr(GArray) pieces = cut_take(clean, seconds, random);
        for (size_t i = 0; i < pieces->len; i++)
            alter(supply, &g_array_index(pieces, Take, i), random_nth(&random, i));
        g_array_append_vals(takes, pieces->data, pieces->len);
    }
}

static void add_excerpts(const Supply *supply, const Take *take, const GArray *levels,
                         GArray *takes)
{
    const Design *design = supply->design;
    g_autoptr(GArray) pieces = cut_take(take, design->conditions.excerpt_s,
                                        random_for_clip(design, "excerpts", &take->clip));
    for (size_t i = 0; i < pieces->len; i++)
        add_noisy(supply, *take_at(pieces, i), levels, takes);
}

static GArray *make_takes(const Design *design, size_t fold, Side side, const GArray *levels,
                          bool augmented)
{
    g_auto(Supply) supply = supply_new(design, fold, side);
    const Corpus *corpus = design->split->corpus;
    GArray *takes = takes_new();
    for (size_t i = 0; i < corpus->items->len; i++) {
        const int block = fold_block(supply.fold, i);
        if (block < 0 || (block == supply.fold->tested) != (side == SIDE_TEST))
            continue;
        const Item *item = corpus_item(corpus, i);
        Take take = {{.source = item->source}, item, design->labels[item->label]};
        const Random random = random_for_clip(design, "mix", &take.clip);
        for (int mixed = 0; mixed < 2 && (!mixed || make_mixture(&supply, &take, random));
             mixed++) {
            if (side == SIDE_TEST && design->conditions.excerpt_s[0] > 0)
                add_excerpts(&supply, &take, levels, takes);
            else
                add_noisy(&supply, take, levels, takes);
            if (augmented)
                add_copies(&supply, &take, takes);
        }
    }
    return takes;
}

GArray *design_clean_takes(const Design *design, size_t fold, Side side)
{
    return make_takes(design, fold, side, NULL, false);
}

GArray *design_noisy_takes(const Design *design, size_t fold, Side side, const GArray *levels)
{
    return make_takes(design, fold, side, levels, false);
}

GArray *design_training_takes(const Design *design, size_t fold)
{
    return make_takes(design, fold, SIDE_TRAINING, design->conditions.training_levels, true);
}

char *design_describe(const Design *design)
{
    const Conditions *conditions = &design->conditions;
    GString *text = g_string_new(design->split->description);
    bool noisy = false;
    for (size_t l = 0; conditions->training_levels && l < conditions->training_levels->len; l++)
        noisy |= g_array_index(conditions->training_levels, Level, l).snr_db < INFINITY;
    if (noisy)
        g_string_append(text, ", trained with noise");
    if (conditions->augment && conditions->copies)
        g_string_append(text, ", augmented");
    if (conditions->excerpt_s[0] > 0)
        g_string_append_printf(text, ", tested on excerpts of %g to %g s", conditions->excerpt_s[0],
                               conditions->excerpt_s[1]);
    return g_string_free(text, false);
}
