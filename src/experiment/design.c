#include "src/experiment/design.h"

#include "src/experiment/copies.h"

#include <math.h>
#include <string.h>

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

/* Among every kind of augmentation, singing is simply left out where it cannot apply. */
static bool plan_singing(Design *design, GError **error)
{
    const Corpus *corpus = design->split->corpus;
    const int speech = names_find(corpus->classes, "speech");
    design->music = names_find(corpus->classes, "music");
    design->speech = design->music < 0 ? -1 : speech;
    return design->speech >= 0 || design->conditions.augment == AUGMENT_EVERY ||
           fail_usage(error, "--augment sing: %s needs the classes speech and music", corpus->name);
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
                       .mix_label = -1,
                       .speech = -1,
                       .music = -1};
    for (int c = 0; c < (int)corpus->classes->len; c++) {
        g_ptr_array_add(design->classes, g_strdup(corpus->classes->pdata[c]));
        design->labels[c] = c;
    }
    if ((conditions.mix && !plan_mix(design, error)) ||
        (conditions.augment & AUGMENT_SING && !plan_singing(design, error)) ||
        (conditions.detect && !plan_detection(design, error)) ||
        !design_check_noise(design, SIDE_TRAINING, conditions.training_levels, error))
        return NULL;
    return g_steal_pointer(&design);
}

bool levels_have_noise(const GArray *levels)
{
    bool noisy = false;
    for (size_t l = 0; levels && l < levels->len; l++)
        noisy |= g_array_index(levels, Level, l).snr_db < INFINITY;
    return noisy;
}

bool design_check_noise(const Design *design, Side side, const GArray *levels, GError **error)
{
    const Corpus *noise = design->conditions.noise_corpus;
    const bool needed = levels_have_noise(levels) ||
                        (side == SIDE_TRAINING && design->conditions.augment & AUGMENT_NOISE);
    for (size_t fold = 0; noise && needed && fold < design->split->folds->len; fold++) {
        g_auto(Supply) supply = supply_new(design, fold, side);
        if (!supply_has_noise(&supply))
            return fail_usage(error,
                              "--noise %s: training and testing need different noise recordings, "
                              "and %s leaves none for %s",
                              noise->name,
                              noise->groups->len < 2 ? "having only one group"
                                                     : "the split of the data",
                              side == SIDE_TEST ? "testing" : "training");
    }
    return true;
}

void design_free(Design *design)
{
    g_ptr_array_unref(design->classes);
    g_free(design->labels);
    g_free(design);
}

Random design_random(const Design *design, const char *purpose, const Clip *clip)
{
    const Random random = random_new(design->conditions.seed, purpose);
    return random_for(&random, clip_key(clip));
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
            const Random random = design_random(supply->design, "noise alone", &clean);
            take.clip = (Clip){.source = supply_neighbour(supply, take.item, -1, random)->source,
                               .noise = conditions->noise,
                               .snr_db = snr_db,
                               .seed = random.key};
        }
        if (take.clip.noise == NOISE_RECORDED && supply->noises) {
            const GPtrArray *noises = supply_noises(supply, take.item);
            Random random = design_random(supply->design, "noise recording", &clean);
            take.clip.noise_source = draw_item(noises, &random)->source;
        }
        g_array_append_val(takes, take);
    }
}

static void add_excerpts(const Supply *supply, const Take *take, const GArray *levels,
                         GArray *takes)
{
    const Design *design = supply->design;
    g_autoptr(GArray) pieces = take_cut(take, design->conditions.excerpt_s,
                                        design_random(design, "excerpts", &take->clip));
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
        const Random random = design_random(design, "mix", &take.clip);
        for (int mixed = 0; mixed < 2 && (!mixed || supply_mixture(&supply, &take, random));
             mixed++) {
            if (side == SIDE_TEST && design->conditions.excerpt_s[0] > 0)
                add_excerpts(&supply, &take, levels, takes);
            else
                add_noisy(&supply, take, levels, takes);
            if (augmented)
                copies_add(&supply, &take, takes);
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
    if (levels_have_noise(conditions->training_levels))
        g_string_append(text, ", trained with noise");
    if (conditions->augment && conditions->copies)
        g_string_append(text, ", augmented");
    if (conditions->excerpt_s[0] > 0)
        g_string_append_printf(text, ", tested on excerpts of %g to %g s", conditions->excerpt_s[0],
                               conditions->excerpt_s[1]);
    return g_string_free(text, false);
}
