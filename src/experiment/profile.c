#include "src/experiment/profile.h"

#include "src/sparse/blocks.h"

#include <math.h>
#include <string.h>

enum { PROFILE_VERSION = 1 };

/* One clip at one depth. All are doubles, so that the store can keep them as an array. */
typedef struct {
    double samples, atoms;
    double sar[MOST_SCALES];
} Measure;

typedef struct {
    const ProfileRequest *request;
    Store *store;
    Decomposer *decomposer;
    Hash key;
    Measure *measures; /* [take][depth] */
} Work;

static bool measure_take(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    const Work *work = data;
    const ProfileRequest *request = work->request;
    const Clip *clip = &take_at(request->takes, index)->clip;
    Measure *measures = work->measures + index * request->depths;
    const size_t size = request->depths * sizeof *measures;
    const Hash key = hash_join(work->key, clip_key(clip));
    g_autoptr(GVariant) stored = store_get(work->store, key);
    if (stored && g_variant_get_size(stored) == size) {
        memcpy(measures, g_variant_get_data(stored), size);
        return true;
    }
    g_autofree Depth *depths = g_new(Depth, request->depths);
    g_autofree DepthTotals *totals = g_new(DepthTotals, request->depths);
    for (size_t d = 0; d < request->depths; d++)
        depths[d] = (Depth){request->srr_db[d], SIZE_MAX};
    g_autoptr(Stream) stream = clip_open(clip, request->rate, renderer, task->progress, error);
    if (!stream || !decomposer_run(work->decomposer, stream, depths, request->depths, totals, NULL,
                                   task, error))
        return false;
    for (size_t d = 0; d < request->depths; d++) {
        measures[d] = (Measure){(double)totals[d].samples, (double)totals[d].atoms, {0}};
        scale_totals_sar(&totals[d].scales, measures[d].sar);
    }
    return store_put(work->store, key,
                     g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, measures,
                                               size / sizeof(double), sizeof(double)),
                     error);
}

Profile *profile_takes(const ProfileRequest *request, Store *store, Task *task, GError **error)
{
    const size_t depths = request->depths, count = (size_t)request->classes * depths;
    g_autoptr(Decomposer) decomposer = decomposer_new(request->windows, false);
    g_autofree Measure *measures = g_new0(Measure, request->takes->len * depths);
    const double named[] = {PROFILE_VERSION, request->rate, request->windows};
    const Hash key = hash_bytes(hash_bytes(hash_of("profile"), named, sizeof named),
                                request->srr_db, depths * sizeof(double));
    Work work = {request, store, decomposer, key, measures};
    if (!takes_for(request->takes, measure_take, &work, NULL, task, error))
        return NULL;

    Profile *profiles = g_new0(Profile, count);
    g_autofree double *seconds = g_new0(double, count);
    for (size_t i = 0; i < request->takes->len * depths; i++) {
        const size_t at = (size_t)take_at(request->takes, i / depths)->label * depths + i % depths;
        if (measures[i].atoms == 0)
            continue;
        profiles[at].clips++;
        profiles[at].atoms_per_second += measures[i].atoms;
        seconds[at] += measures[i].samples / request->rate;
        for (int scale = 0; scale < MOST_SCALES; scale++)
            profiles[at].sar[scale] += measures[i].sar[scale];
    }
    for (size_t at = 0; at < count; at++) {
        const double clips = profiles[at].clips ? (double)profiles[at].clips : NAN;
        profiles[at].atoms_per_second /= profiles[at].clips ? seconds[at] : NAN;
        for (int scale = 0; scale < MOST_SCALES; scale++)
            profiles[at].sar[scale] /= clips;
    }
    return profiles;
}
