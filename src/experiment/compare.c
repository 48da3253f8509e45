#include "src/experiment/compare.h"

#include "src/base/random.h"
#include "src/experiment/corpus.h"
#include "src/experiment/partition.h"

enum { MOST_EXACT = 20, MOST_DRAWS = 100000, FEWEST_DRAWS = 2000, FLIPS_AFFORDED = 50000000 };

double sign_flip_p(const double *differences, size_t count, uint64_t seed)
{
    g_autofree double *values = g_new(double, count);
    size_t n = 0;
    double observed = 0, scale = 0;
    for (size_t i = 0; i < count; i++)
        scale += fabs(differences[i]);
    const double rounding = 1e-12 * scale;
    for (size_t i = 0; i < count; i++)
        if (fabs(differences[i]) > rounding)
            observed += values[n++] = differences[i];

    const bool exact = n <= MOST_EXACT;
    const size_t draws =
        exact ? (size_t)1 << n : CLAMP(FLIPS_AFFORDED / n, FEWEST_DRAWS, MOST_DRAWS);
    Random random = random_new(seed, "sign flips");
    size_t as_far = 0;
    for (size_t draw = 0; draw < draws; draw++) {
        uint64_t signs = draw;
        double sum = 0;
        for (size_t i = 0; i < n; i++, signs >>= 1) {
            if (!exact && i % 64 == 0)
                signs = random_at(random.key, random.counter++);
            sum += values[i] * (1 - 2 * (double)(signs & 1));
        }
        as_far += fabs(sum) >= fabs(observed) - rounding;
    }
    /* The signs that were observed count as one more draw, so that p is never 0. */
    return (double)(as_far + !exact) / (double)(draws + !exact);
}

/* Noise is no part of a clip's identity, so that two levels can be compared. */
static Hash identity(const Result *result, const Decision *decision)
{
    return hash_text(span_hash(&decision->clip.source), result->classes->pdata[decision->truth]);
}

static void add_side(GArray *pairs, GHashTable *places, int side, const Result *result, size_t row)
{
    const GArray *decisions = result_row(result, row)->decisions;
    for (size_t i = 0; i < decisions->len; i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);
        const Hash key = identity(result, decision);
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, &key));
        if (!place) {
            place = g_array_set_size(pairs, pairs->len + 1)->len;
            g_hash_table_insert(places, g_memdup2(&key, sizeof key), GSIZE_TO_POINTER(place));
        }
        Outcome *outcome = &g_array_index(pairs, ClipPair, place - 1).sides[side];
        const bool right = decision->said == decision->truth;
        if (!outcome->decision || !right)
            outcome->decision = decision;
        outcome->tests++;
        outcome->right += right;
        outcome->frames += decision->frames;
        outcome->right_frames += decision->right_frames;
    }
}

static const ClipPair *pair_at(const Comparison *comparison, size_t index)
{
    return &g_array_index(comparison->pairs, ClipPair, index);
}

/* Each pair's group, named by one of its pairs. Clips that either side groups are one group. */
static size_t *group_pairs(Comparison *comparison)
{
    const size_t count = comparison->pairs->len;
    g_autoptr(Partition) partition = partition_new(count);
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            const Decision *decision = pair_at(comparison, i)->sides[side].decision;
            const char *group = decision->group ? decision->group : decision->name;
            partition_add_key(partition, i, hash_number(hash_of(group), side));
        }
    }
    size_t *groups = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = partition_first(partition, i);
        comparison->groups += groups[i] == i;
    }
    return groups;
}

static double tested(const Outcome *outcome, Unit unit)
{
    return unit == UNIT_CLIP ? 1 : outcome->frames / outcome->tests;
}

static double right(const Outcome *outcome, Unit unit)
{
    return (unit == UNIT_CLIP ? outcome->right : outcome->right_frames) / outcome->tests;
}

double clip_pair_gain(const ClipPair *pair)
{
    return right(&pair->sides[1], UNIT_CLIP) - right(&pair->sides[0], UNIT_CLIP);
}

/* Adds each group's part of one side's balanced accuracy to `parts`. */
static void add_parts(const Comparison *comparison, size_t classes, const size_t *groups, int side,
                      Unit unit, double *parts)
{
    g_autofree double *totals = g_new0(double, classes);
    for (size_t i = 0; i < comparison->pairs->len; i++) {
        const ClipPair *pair = pair_at(comparison, i);
        totals[pair->sides[0].decision->truth] += tested(&pair->sides[side], unit);
    }
    double present = 0;
    for (size_t c = 0; c < classes; c++)
        present += totals[c] > 0;
    for (size_t i = 0; i < comparison->pairs->len; i++) {
        const ClipPair *pair = pair_at(comparison, i);
        const double total = totals[pair->sides[0].decision->truth];
        if (total > 0)
            parts[groups[i]] += 100 * right(&pair->sides[side], unit) / total / present;
    }
}

Comparison *compare_rows(const Result *first, size_t first_row, const Result *second,
                         size_t second_row, uint64_t seed)
{
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(ClipPair));
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    add_side(all, places, 0, first, first_row);
    add_side(all, places, 1, second, second_row);

    Comparison *comparison = g_new0(Comparison, 1);
    comparison->pairs = g_array_new(false, false, sizeof(ClipPair));
    for (size_t i = 0; i < all->len; i++) {
        const ClipPair *pair = &g_array_index(all, ClipPair, i);
        if (!pair->sides[0].decision || !pair->sides[1].decision)
            continue;
        g_array_append_vals(comparison->pairs, pair, 1);
        comparison->fixed += clip_pair_gain(pair) > 0;
        comparison->broken += clip_pair_gain(pair) < 0;
    }
    const size_t count = comparison->pairs->len;
    g_autofree size_t *groups = group_pairs(comparison);
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        g_autofree double *before = g_new0(double, count), *parts = g_new0(double, count);
        add_parts(comparison, first->classes->len, groups, 0, unit, before);
        add_parts(comparison, first->classes->len, groups, 1, unit, parts);
        comparison->difference[unit] = count ? 0 : NAN;
        for (size_t i = 0; i < count; i++)
            comparison->difference[unit] += parts[i] -= before[i];
        comparison->p[unit] = count ? sign_flip_p(parts, count, seed) : NAN;
    }
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    g_array_unref(comparison->pairs);
    g_free(comparison);
}
