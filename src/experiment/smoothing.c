#include "src/experiment/smoothing.h"

#include "src/classify/classifier.h"
#include "src/formats/label.h"

#include <math.h>

/* No frame is trusted further than this, since its errors come in runs. */
static const float DOUBT = 0.02F;

/* A frame across a cut from speech to music holds both. Changing two things at once costs less
 * than one after the other, so that such frames do not make a span of their own. */
static const float SECOND_CHANGE = 0.25F;

struct Smoother {
    int classes, things, background;
    GPtrArray *holdings;   /* for each class, a GArray of its things */
    GPtrArray *neighbours; /* for each class, a GArray of the classes at a distance of 1 */
    float *distance;       /* [class][class], in changes */
};

static GPtrArray *new_lists(int count)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(lists, g_array_new(false, false, sizeof(unsigned)));
    return lists;
}

static float distance_between(const GArray *a, const GArray *b)
{
    unsigned changes = a->len + b->len;
    for (unsigned i = 0; i < a->len; i++)
        for (unsigned j = 0; j < b->len; j++)
            changes -= g_array_index(a, unsigned, i) == g_array_index(b, unsigned, j) ? 2 : 0;
    return a == b ? 0 : 1 + (changes > 1 ? SECOND_CHANGE : 0);
}

static void find_things(Smoother *smoother, const GPtrArray *classes)
{
    g_autoptr(GPtrArray) things = g_ptr_array_new_with_free_func(g_free);
    for (int c = 0; c < smoother->classes; c++) {
        if (label_equal(classes->pdata[c], LABEL_OTHER)) {
            smoother->background = c;
            continue;
        }
        g_auto(GStrv) parts = label_parts(classes->pdata[c]);
        for (char **part = parts; *part; part++) {
            g_autofree char *key = label_key(*part);
            unsigned thing = things->len;
            if (!g_ptr_array_find_with_equal_func(things, key, g_str_equal, &thing))
                g_ptr_array_add(things, g_steal_pointer(&key));
            g_array_append_val(smoother->holdings->pdata[c], thing);
        }
    }
    smoother->things = (int)things->len;
}

Smoother *smoother_new(const GPtrArray *classes)
{
    const int count = (int)classes->len;
    Smoother *smoother = g_new(Smoother, 1);
    *smoother = (Smoother){.classes = count,
                           .background = -1,
                           .holdings = new_lists(count),
                           .neighbours = new_lists(count),
                           .distance = g_new(float, (size_t)count * classes->len)};
    find_things(smoother, classes);
    for (unsigned a = 0; a < classes->len; a++)
        for (unsigned b = 0; b < classes->len; b++) {
            const float distance = smoother->distance[a * classes->len + b] =
                distance_between(smoother->holdings->pdata[a], smoother->holdings->pdata[b]);
            if (distance == 1)
                g_array_append_val(smoother->neighbours->pdata[a], b);
        }
    return smoother;
}

void smoother_free(Smoother *smoother)
{
    g_ptr_array_unref(smoother->holdings);
    g_ptr_array_unref(smoother->neighbours);
    g_free(smoother->distance);
    g_free(smoother);
}

int smoother_classes(const Smoother *smoother)
{
    return smoother->classes;
}

int smoother_background(const Smoother *smoother)
{
    return smoother->background;
}

void smoother_evidence(const Smoother *smoother, const float *probabilities, float *evidence)
{
    g_autofree float *presence = g_new0(float, smoother->things + 1);
    for (int c = 0; c < smoother->classes; c++) {
        const GArray *things = smoother->holdings->pdata[c];
        for (unsigned i = 0; i < things->len; i++)
            presence[g_array_index(things, unsigned, i)] += probabilities[c];
    }
    for (int c = 0; c < smoother->classes; c++) {
        const GArray *things = smoother->holdings->pdata[c];
        evidence[c] = 0;
        for (unsigned i = 0; i < things->len; i++) {
            const float present =
                CLAMP(presence[g_array_index(things, unsigned, i)], DOUBT, 1 - DOUBT);
            evidence[c] += logf(present / (1 - present));
        }
    }
}

/* Any class but a neighbour is reached best from the best class. */
static void advance(const Smoother *smoother, const float *scores, float cost, float *next,
                    int *origins)
{
    const int classes = smoother->classes, best = classifier_best(scores, classes);
    for (int to = 0; to < classes; to++) {
        next[to] = scores[to];
        origins[to] = to;
    }
    for (int from = 0; from < classes; from++) {
        const GArray *neighbours = smoother->neighbours->pdata[from];
        for (int i = 0; i < (from == best ? classes : (int)neighbours->len); i++) {
            const int to = from == best ? i : (int)g_array_index(neighbours, unsigned, i);
            const float score = scores[from] - cost * smoother->distance[from * classes + to];
            if (score > next[to]) {
                next[to] = score;
                origins[to] = from;
            }
        }
    }
}

/* Scores are kept relative to the best, which is 0. */
int *smoother_path(const Smoother *smoother, Trellis trellis)
{
    const int classes = smoother->classes;
    g_autofree int *origins = g_new(int, trellis.count *classes);
    g_autofree float *scores = g_new0(float, classes), *next = g_new0(float, classes);
    for (size_t step = 0; step < trellis.count; step++) {
        advance(smoother, scores, trellis.costs[step], next, origins + step * classes);
        for (int c = 0; c < classes; c++)
            next[c] += trellis.evidence[step * classes + c];
        const float best = next[classifier_best(next, classes)];
        for (int c = 0; c < classes; c++)
            scores[c] = next[c] - best;
    }
    int *path = g_new(int, trellis.count);
    int class = classifier_best(scores, classes);
    for (size_t step = trellis.count; step-- > 0; class = origins[step * classes + class])
        path[step] = class;
    return path;
}

static double stretch_score(const Smoother *smoother, Trellis trellis, const int *path, size_t from,
                            size_t to, int class)
{
    const float *distance = smoother->distance + class * smoother->classes;
    double score = 0;
    for (size_t step = from; step < to; step++)
        score += trellis.evidence[step * smoother->classes + class];
    if (from > 0)
        score -= trellis.costs[from] * distance[path[from - 1]];
    if (to < trellis.count)
        score -= trellis.costs[to] * distance[path[to]];
    return score;
}

double smoother_confidence(const Smoother *smoother, Trellis trellis, const int *path, size_t from,
                           size_t to, size_t least_steps)
{
    const double own = stretch_score(smoother, trellis, path, from, to, path[from]);
    double odds = 0;
    for (int c = 0; c < smoother->classes; c++)
        odds += exp((stretch_score(smoother, trellis, path, from, to, c) - own) /
                    (double)MAX(to - from, least_steps));
    return 1 / odds;
}
