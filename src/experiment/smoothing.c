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
    bool *holds;     /* [class][thing] */
    float *distance; /* [class][class], in changes */
    float farthest;
};

static float distance_between(const Smoother *smoother, int a, int b)
{
    int changes = 0;
    for (int thing = 0; thing < smoother->things; thing++)
        changes += smoother->holds[a * smoother->things + thing] !=
                   smoother->holds[b * smoother->things + thing];
    return a == b ? 0 : 1 + (changes > 1 ? SECOND_CHANGE : 0);
}

Smoother *smoother_new(const GPtrArray *classes)
{
    Smoother *smoother = g_new(Smoother, 1);
    const int count = (int)classes->len;
    *smoother = (Smoother){.classes = count, .background = -1};
    g_autoptr(GPtrArray) things = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(unsigned)); /* class, thing */
    for (unsigned c = 0; c < classes->len; c++) {
        if (label_equal(classes->pdata[c], LABEL_OTHER)) {
            smoother->background = (int)c;
            continue;
        }
        g_auto(GStrv) parts = label_parts(classes->pdata[c]);
        for (char **part = parts; *part; part++) {
            g_autofree char *key = label_key(*part);
            unsigned thing = things->len;
            if (!g_ptr_array_find_with_equal_func(things, key, g_str_equal, &thing))
                g_ptr_array_add(things, g_steal_pointer(&key));
            g_array_append_vals(pairs, (unsigned[]){c, thing}, 2);
        }
    }
    smoother->things = (int)things->len;
    smoother->holds = g_new0(bool, (size_t)count * things->len + 1);
    for (size_t i = 0; i < pairs->len; i += 2)
        smoother->holds[g_array_index(pairs, unsigned, i) * things->len +
                        g_array_index(pairs, unsigned, i + 1)] = true;
    smoother->distance = g_new(float, (size_t)count * classes->len);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            smoother->distance[a * count + b] = distance_between(smoother, a, b);
            smoother->farthest = MAX(smoother->farthest, smoother->distance[a * count + b]);
        }
    return smoother;
}

void smoother_free(Smoother *smoother)
{
    g_free(smoother->holds);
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
    for (int c = 0; c < smoother->classes; c++)
        evidence[c] = 0;
    for (int thing = 0; thing < smoother->things; thing++) {
        const bool *holds = smoother->holds + thing;
        float present = 0;
        for (int c = 0; c < smoother->classes; c++)
            present += holds[c * smoother->things] ? probabilities[c] : 0;
        present = CLAMP(present, DOUBT, 1 - DOUBT);
        const float log_odds = logf(present / (1 - present));
        for (int c = 0; c < smoother->classes; c++)
            evidence[c] += holds[c * smoother->things] ? log_odds : 0;
    }
}

/* Scores are kept relative to the best, which is 0. */
static void advance(const Smoother *smoother, const float *scores, float cost, float *next,
                    int *origins)
{
    const int classes = smoother->classes;
    for (int to = 0; to < classes; to++) {
        next[to] = scores[to];
        origins[to] = to;
    }
    for (int from = 0; from < classes; from++) {
        if (scores[from] < -cost * (smoother->farthest - 1))
            continue; /* coming from the best class is always better */
        for (int to = 0; to < classes; to++) {
            const float score = scores[from] - cost * smoother->distance[from * classes + to];
            if (score > next[to]) {
                next[to] = score;
                origins[to] = from;
            }
        }
    }
}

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
