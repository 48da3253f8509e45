#include "src/experiment/learning.h"

#include "src/base/maths.h"
#include "src/sparse/ksvd.h"

enum { READ_FRAMES = 64 };
static const double PAUSE_DB = 40;
static const unsigned KEY_SETTINGS =
    (SETTINGS_LEARNING & ~SETTING_BIT(SETTING_PARTS)) | SETTING_BIT(SETTING_RATE);

typedef struct {
    const Learning *learning;
    size_t frame, parts;
    const size_t *quotas;
    GPtrArray *picked;  /* Rows, for each take */
    GPtrArray *frames;  /* Rows, for each class */
    GPtrArray *learned; /* a Dictionary of one part, for each class's each part */
} Work;

static Rows *level_frames(Rows *picked)
{
    g_autoptr(Rows) all = picked;
    const MathsKernels *maths = maths_kernels();
    const size_t length = (size_t)all->columns, count = all->count * length;
    Rows *kept = rows_new_like(all);
    if (count == 0)
        return kept;
    const double mean = maths->sum(all->values, count) / (double)count;
    maths->rescale(all->values, 1, all->values, (float)mean, count);
    const double power = maths->energy(all->values, count) / (double)count;
    if (power < 1e-30)
        return kept;
    maths->rescale(all->values, (float)(1 / sqrt(power)), all->values, 0, count);
    for (size_t row = 0; row < all->count; row++)
        if (maths->energy(rows_values(all, row), length) > (double)length / energy_ratio(PAUSE_DB))
            rows_append(kept, all, row, 1);
    return kept;
}

/* Takes evenly spaced frames from a seeded start. */
static bool pick_frames(Task *task, size_t index, Renderer *renderer, void *data, GError **error)
{
    Work *work = data;
    if (work->quotas[index] == 0)
        return true;
    const Take *take = take_at(work->learning->takes, index);
    const int rate = settings_int(work->learning->settings, SETTING_RATE);
    g_autoptr(Stream) stream = clip_open(&take->clip, rate, renderer, task->progress, error);
    if (!stream)
        return false;
    const double available = fmax(1, take->item->seconds * rate / (double)work->frame);
    const double share = fmin(1, (double)work->quotas[index] / available);
    const Random base = random_new(work->learning->seed, "learning frames");
    Random random = random_for(&base, clip_key(&take->clip));
    double owed = random_uniform(&random);
    g_autoptr(Rows) picked = rows_new((int)work->frame), block = rows_new((int)work->frame);
    rows_grow(block, READ_FRAMES);
    for (size_t frames = READ_FRAMES; frames == READ_FRAMES;) {
        const ssize_t count = stream_read(stream, block->values, READ_FRAMES * work->frame, error);
        if (count < 0)
            return false;
        frames = (size_t)count / work->frame;
        for (size_t row = 0; row < frames; row++) {
            owed += share;
            rows_append(picked, block, row, owed >= 1);
            owed -= floor(owed);
        }
    }
    work->picked->pdata[index] = work->learning->levelled ? level_frames(g_steal_pointer(&picked))
                                                          : g_steal_pointer(&picked);
    return true;
}

static bool gather_frames(Work *work, bool *complete, Task *task, GError **error)
{
    const Learning *learning = work->learning;
    const Settings *settings = learning->settings;
    const int classes = (int)learning->classes->len;
    g_autofree size_t *quotas =
        takes_quotas(learning->takes, classes, settings->of[SETTING_RATE] / (double)work->frame,
                     settings->of[SETTING_MAX_FRAMES] * (double)work->parts * classes,
                     random_new(learning->seed, "learning quotas"));
    g_autoptr(GPtrArray) picked = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    g_ptr_array_set_size(picked, (int)learning->takes->len);
    work->quotas = quotas;
    work->picked = picked;
    if (!takes_for(learning->takes, pick_frames, work, complete, task, error))
        return false;
    for (int c = 0; c < classes; c++)
        g_ptr_array_add(work->frames, rows_new((int)work->frame));
    for (size_t i = 0; i < picked->len; i++) {
        g_autoptr(Rows) rows = g_steal_pointer(&picked->pdata[i]);
        if (rows)
            rows_append(work->frames->pdata[take_at(learning->takes, i)->label], rows, 0,
                        rows->count);
    }
    for (int c = 0; c < classes; c++) {
        const size_t count = ((const Rows *)work->frames->pdata[c])->count;
        if (count < work->parts)
            return fail(error, "the class '%s' has %zu frames of sound, too few for %zu parts",
                        (const char *)learning->classes->pdata[c], count, work->parts);
    }
    return true;
}

/* The part's frames, thinned evenly if a small class has left this one more than its share. */
static Rows *frames_of_part(const Work *work, size_t index)
{
    const Rows *all = work->frames->pdata[index / work->parts];
    const size_t part = index % work->parts, first = all->count * part / work->parts;
    const size_t count = all->count * (part + 1) / work->parts - first;
    const size_t kept = MIN(count, (size_t)work->learning->settings->of[SETTING_MAX_FRAMES]);
    Rows *frames = rows_new_like(all);
    for (size_t i = 0; i < kept; i++)
        rows_append(frames, all, first + i * count / kept, 1);
    return frames;
}

static Hash settings_key(const Learning *learning, const char *what)
{
    Hash hash = hash_number(hash_number(hash_of(what), LEARNING_VERSION), learning->levelled);
    hash = hash_bytes(hash, &learning->seed, sizeof learning->seed);
    return settings_hash(hash, learning->settings, KEY_SETTINGS);
}

static Dictionary *stored_dictionary(Store *store, Hash key)
{
    g_autoptr(GVariant) packed = store_get(store, key);
    return dictionary_unpack(packed);
}

static bool learn_part(Task *task, size_t index, void *data, GError **error)
{
    const Work *work = data;
    const Learning *learning = work->learning;
    g_autoptr(Rows) frames = frames_of_part(work, index);
    const Hash key = hash_bytes(settings_key(learning, "dictionary part"), frames->values,
                                frames->count * work->frame * sizeof(float));
    if ((work->learned->pdata[index] = stored_dictionary(learning->store, key)))
        return true;
    const Random random = random_new(learning->seed, "K-SVD");
    const KsvdSettings settings = {
        .atoms = settings_int(learning->settings, SETTING_ATOMS),
        .sparsity = settings_int(learning->settings, SETTING_SPARSITY),
        .iterations = settings_int(learning->settings, SETTING_ITERATIONS),
        .random = random_for(&random, key),
        .curve_series = (int)index,
        .textbook = learning->levelled,
    };
    progress_name_curve(task->progress, settings.curve_series, work->parts > 1 ? "%s %zu" : "%s",
                        (const char *)learning->classes->pdata[index / work->parts],
                        index % work->parts + 1);
    g_auto(Learned) learned = {0};
    if (!ksvd_learn(frames, settings, &learned, task, error))
        return false;
    Dictionary *part = work->learned->pdata[index] =
        dictionary_new((int)work->frame, settings_int(learning->settings, SETTING_RATE));
    dictionary_add(part, "", learned.atoms,
                   (DictionaryPart){.frames = (int)frames->count,
                                    .replaced = learned.replaced,
                                    .relative_residual = learned.relative_residual,
                                    .curve = g_array_ref(learned.curve)});
    return store_put(learning->store, key, dictionary_pack(part), error);
}

static Dictionary *join_parts(const Work *work)
{
    Dictionary *dictionary =
        dictionary_new((int)work->frame, settings_int(work->learning->settings, SETTING_RATE));
    for (size_t i = 0; i < work->learned->len; i++) {
        const Dictionary *learned = work->learned->pdata[i];
        DictionaryPart part = g_array_index(learned->parts, DictionaryPart, 0);
        part.curve = g_array_ref(part.curve);
        dictionary_add(dictionary, work->learning->classes->pdata[i / work->parts], learned->atoms,
                       part);
    }
    return dictionary;
}

static Hash learning_key(const Learning *learning)
{
    Hash key = settings_key(learning, "dictionary");
    key = hash_number(key, learning->settings->of[SETTING_PARTS]);
    for (size_t c = 0; c < learning->classes->len; c++)
        key = hash_text(key, learning->classes->pdata[c]);
    return takes_hash(key, learning->takes);
}

static bool check_size(const Settings *settings, size_t parts, GError **error)
{
    const int atoms = settings_int(settings, SETTING_ATOMS);
    const int frame = settings_int(settings, SETTING_FRAME);
    if ((double)parts * atoms > DICTIONARY_MOST_ATOMS)
        return fail_usage(error,
                          "%zu parts of %d atoms are more than a dictionary's limit of %d atoms",
                          parts, atoms, DICTIONARY_MOST_ATOMS);
    return (double)parts * atoms * frame <= DICTIONARY_MOST_LEARNED_VALUES ||
           fail_usage(error,
                      "%zu atoms of %d samples are more than the %d values that can be learned; "
                      "lower --atoms, --parts or --frame",
                      parts * (size_t)atoms, frame, DICTIONARY_MOST_LEARNED_VALUES);
}

Dictionary *learning_run(const Learning *learning, bool *complete, Task *task, GError **error)
{
    const size_t parts = (size_t)settings_int(learning->settings, SETTING_PARTS);
    const size_t count = parts * learning->classes->len;
    if (!check_size(learning->settings, count, error))
        return NULL;
    const Hash key = learning_key(learning);
    g_autoptr(Dictionary) dictionary = stored_dictionary(learning->store, key);
    if (dictionary)
        return g_steal_pointer(&dictionary);

    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    g_autoptr(GPtrArray) learned = g_ptr_array_new_with_free_func((GDestroyNotify)dictionary_free);
    g_ptr_array_set_size(learned, (int)count);
    Work work = {.learning = learning,
                 .frame = (size_t)settings_int(learning->settings, SETTING_FRAME),
                 .parts = parts,
                 .frames = frames,
                 .learned = learned};
    bool whole = true;
    Task reading = task_part(task, 0.3);
    if (!gather_frames(&work, &whole, &reading, error) ||
        !task_for(task, count, learn_part, &work, error))
        return NULL;
    dictionary = join_parts(&work);
    *complete &= whole;
    if (whole && !store_put(learning->store, key, dictionary_pack(dictionary), error))
        return NULL;
    return g_steal_pointer(&dictionary);
}
