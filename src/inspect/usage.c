#include "src/inspect/usage.h"

#include "src/base/maths.h"
#include "src/sparse/omp.h"

#include <stdlib.h>

static const double GATE_DB = -40;

typedef struct {
    Usage *usage;
    const Dictionary *dictionary;
    const Coder *coder;
    const size_t *clips; /* [class] */
} Census;

static GArray *sample_clips(const Corpus *corpus)
{
    const size_t classes = corpus->classes->len;
    const size_t quota = corpus->items->len <= USAGE_MOST_CLIPS
                             ? USAGE_MOST_CLIPS
                             : MAX(USAGE_MOST_CLIPS / classes, 1);
    g_autofree size_t *totals = g_new0(size_t, classes);
    g_autofree size_t *passed = g_new0(size_t, classes);
    for (size_t i = 0; i < corpus->items->len; i++)
        totals[corpus_item(corpus, i)->label]++;
    GArray *clips = g_array_new(false, false, sizeof(UserClip));
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        if (passed[item->label]++ * quota % totals[item->label] < quota)
            g_array_append_vals(clips, &(UserClip){item, 0, g_array_new(false, false, sizeof(Use))},
                                1);
    }
    return clips;
}

static void tally(UserClip *clip, const Rows *codes, const float *samples, size_t length)
{
    g_autofree double *energies = g_new(double, codes->count + 1);
    double loudest = 0;
    for (size_t t = 0; t < codes->count; t++) {
        energies[t] = maths_kernels()->energy(samples + t * length, length);
        loudest = fmax(loudest, energies[t]);
    }
    g_autofree Use *uses = g_new0(Use, (size_t)codes->columns);
    for (size_t t = 0; t < codes->count; t++) {
        if (energies[t] <= loudest * energy_ratio(GATE_DB))
            continue;
        clip->frames++;
        for (int i = 0; i < codes->width; i++) {
            const int atom = rows_indices(codes, t)[i];
            const float size = fabsf(rows_values(codes, t)[i]);
            uses[atom].frames += size > 0;
            if (size > uses[atom].best_size)
                uses[atom] = (Use){atom, uses[atom].frames, (int)t, size};
        }
    }
    for (int atom = 0; atom < codes->columns; atom++)
        if (uses[atom].frames)
            g_array_append_val(clip->uses, uses[atom]);
}

static bool count_clip(Task *task, size_t index, void *data, GError **error)
{
    const Census *census = data;
    UserClip *clip = &g_array_index(census->usage->clips, UserClip, index);
    g_autoptr(GError) fault = NULL;
    g_autoptr(Stream) stream =
        source_open(&clip->item->source, census->dictionary->rate, task->progress, &fault);
    const size_t sharers = census->usage->corpus->classes->len * census->clips[clip->item->label];
    g_autoptr(GArray) samples =
        stream ? stream_read_all(stream, USAGE_MOST_SAMPLES / MAX(sharers, 4), &fault) : NULL;
    if (!samples) {
        if (!task_check(task, error))
            return false;
        progress_notice(task->progress, NOTICE_FAILURE, "%s", fault->message);
        return true;
    }
    const size_t length = (size_t)census->dictionary->atoms->columns;
    g_autoptr(Rows) codes = coder_new_codes(census->coder);
    if (!coder_encode(census->coder, (void *)samples->data, samples->len / length, codes, NULL,
                      task, error))
        return false;
    tally(clip, codes, (void *)samples->data, length);
    return true;
}

static void sum_rates(Usage *usage)
{
    const size_t classes = usage->corpus->classes->len;
    g_autofree double *frames = g_new0(double, classes);
    usage->rates = g_new0(double, (size_t)usage->atoms *classes);
    const UserClip *clips = (void *)usage->clips->data;
    for (guint c = 0; c < usage->clips->len; c++) {
        frames[clips[c].item->label] += clips[c].frames;
        usage->frames += (size_t)clips[c].frames;
    }
    for (guint c = 0; c < usage->clips->len; c++)
        for (guint u = 0; u < clips[c].uses->len; u++) {
            const Use use = g_array_index(clips[c].uses, Use, u);
            const int label = clips[c].item->label;
            usage->rates[use.atom * classes + label] += use.frames / frames[label];
        }
}

Usage *usage_measure(const Dictionary *dictionary, int sparsity, Corpus *corpus, Task *task,
                     GError **error)
{
    Usage *usage = g_atomic_rc_box_new(Usage);
    *usage = (Usage){corpus, sample_clips(corpus), .atoms = (int)dictionary->atoms->count};
    g_autoptr(Coder) coder = coder_new(dictionary->atoms, sparsity);
    g_autofree size_t *clips = g_new0(size_t, corpus->classes->len);
    for (guint c = 0; c < usage->clips->len; c++)
        clips[g_array_index(usage->clips, UserClip, c).item->label]++;
    Census census = {usage, dictionary, coder, clips};
    if (task_for(task, usage->clips->len, count_clip, &census, error))
        sum_rates(usage);
    else
        g_clear_pointer(&usage, usage_unref);
    return usage;
}

Usage *usage_ref(Usage *usage)
{
    return g_atomic_rc_box_acquire(usage);
}

static void usage_clear(void *data)
{
    Usage *usage = data;
    for (guint c = 0; c < usage->clips->len; c++)
        g_array_unref(g_array_index(usage->clips, UserClip, c).uses);
    g_array_unref(usage->clips);
    corpus_free(usage->corpus);
    g_free(usage->rates);
}

void usage_unref(Usage *usage)
{
    if (usage)
        g_atomic_rc_box_release_full(usage, usage_clear);
}

Preference usage_preference(const Usage *usage, int atom)
{
    const int classes = (int)usage->corpus->classes->len;
    const double *rates = usage->rates + (size_t)atom * classes;
    double sum = 0;
    int favourite = 0;
    for (int class = 0; class < classes; class ++) {
        sum += rates[class];
        favourite = rates[class] > rates[favourite] ? class : favourite;
    }
    return sum > 0 ? (Preference){sum / classes, favourite, rates[favourite] / sum}
                   : (Preference){0, -1, NAN};
}

static int compare_atom(const void *atom, const void *use)
{
    return *(const int *)atom - ((const Use *)use)->atom;
}

const Use *user_clip_use(const UserClip *clip, int atom)
{
    const GArray *uses = clip->uses;
    return uses->len ? bsearch(&atom, uses->data, uses->len, sizeof(Use), compare_atom) : NULL;
}
