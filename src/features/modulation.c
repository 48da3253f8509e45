/* How the levels of frequency bands move within a frame. Speech swings deeply at the rate of its
 * syllables, and its bands move apart; music moves less, rises faster than it falls, and repeats.
 * Levels are logarithms, so a fixed filter drops out of their changes. */
#include "src/base/maths.h"
#include "src/features/families.h"
#include "src/features/sound.h"

#include <string.h>

enum { WINDOW = 512, HOP = 160, GROUPS = 4, GROUP_BANDS = 4, BANDS = GROUPS * GROUP_BANDS };

/* The groups after the first make up the telephone's band, and nothing above it is heard. */
static const double EDGES_HZ[BANDS + 1] = {50,  110,  170,  235,  300,  400,  500,  600, 720,
                                           870, 1050, 1260, 1500, 1840, 2260, 2770, 3400};
enum { FIRST_CORE = GROUP_BANDS, CORE_BANDS = BANDS - FIRST_CORE };

/* 50 dB under the frame, which hides what codecs and resamplers do to empty bands. */
static const float FLOOR = 1e-5F;

static const int REACHES[] = {1, 2, 4, 8, 16}; /* of the changes, in steps */
enum { FAST = 2, MIDDLE = 4, SLOW = 8, SHAPES = 8 };

enum {
    ENVELOPE_COLUMNS = 5 + G_N_ELEMENTS(REACHES) + 2,
    COLUMNS = (GROUPS + 1) * ENVELOPE_COLUMNS + 2 * GROUPS + 2 * GROUPS - 3 + 2 * SHAPES + 3,
};

typedef struct {
    const MathsKernels *maths;
    int steps;
    float *bands;  /* [BANDS][steps]: powers at first, then their logarithms */
    float *groups; /* [GROUPS + 1][steps] likewise; the last is the telephone's band */
    float *curve, *sums, *changes, *others; /* scratch, of steps + 1 each */
    float *out;
} Levels;

static float *band_at(const Levels *levels, int band)
{
    return levels->bands + (size_t)band * levels->steps;
}

static float *group_at(const Levels *levels, int group)
{
    return levels->groups + (size_t)group * levels->steps;
}

static void measure_bands(Levels *levels, const Stft *stft, Sound sound)
{
    int edges[BANDS + 1];
    for (int b = 0; b <= BANDS; b++)
        edges[b] = stft_bin(stft, EDGES_HZ[b]);
    g_autoptr(Floats) powers = stft_powers(stft, sound, edges[BANDS]);
    for (int b = 0; b < BANDS; b++) {
        float *band = band_at(levels, b);
        for (int bin = edges[b]; bin < edges[b + 1]; bin++)
            for (int t = 0; t < levels->steps; t++)
                band[t] += powers[(size_t)t * edges[BANDS] + bin];
        levels->maths->rescale(band, 2.0F / WINDOW, band, -FLOOR * WINDOW / 2 / GROUP_BANDS,
                               levels->steps);
        levels->maths->add_scaled(group_at(levels, b / GROUP_BANDS), 1, band, levels->steps);
        if (b >= FIRST_CORE)
            levels->maths->add_scaled(group_at(levels, GROUPS), 1, band, levels->steps);
    }
    levels->maths->log(levels->bands, FLOOR / BANDS, (size_t)BANDS * levels->steps);
}

/* The mean of `reach` steps less that of the `reach` before, at each place. Returns their count. */
static int find_changes(const Levels *levels, const float *curve, int reach, float *changes)
{
    float *sums = levels->sums;
    reach = MIN(reach, levels->steps / 2);
    changes[0] = sums[0] = 0;
    if (reach == 0)
        return 1;
    for (int t = 0; t < levels->steps; t++)
        sums[t + 1] = sums[t] + (curve[t] - curve[0]);
    const int count = levels->steps + 1 - 2 * reach;
    levels->maths->rescale(changes, 1 / (float)reach, sums, 0, count);
    levels->maths->add_scaled(changes, -2 / (float)reach, sums + reach, count);
    levels->maths->add_scaled(changes, 1 / (float)reach, sums + 2 * (size_t)reach, count);
    return count;
}

static float mean_square_change(const Levels *levels, const float *curve, int reach)
{
    const int count = find_changes(levels, curve, reach, levels->changes);
    return levels->maths->dot(levels->changes, levels->changes, count) / (float)count;
}

static float log_size(float mean_square)
{
    return logf(mean_square + 3e-3F);
}

/* From −1, where the curve falls in steps and rises slowly, to 1 for the reverse. */
static float abruptness(const Levels *levels, const float *curve, int reach)
{
    const int count = find_changes(levels, curve, reach, levels->changes);
    float signed_sum = 0, sum = 1e-2F;
    for (int t = 0; t < count; t++) {
        signed_sum += levels->changes[t] * fabsf(levels->changes[t]);
        sum += levels->changes[t] * levels->changes[t];
    }
    return signed_sum / sum;
}

/* Also turns the envelope's powers into logarithms. */
static void add_envelope(Levels *levels, float *envelope)
{
    const int steps = levels->steps;
    const float mean = logf((float)levels->maths->sum(envelope, steps) / (float)steps);
    levels->maths->log(envelope, FLOOR, steps);
    float *sorted = memcpy(levels->curve, envelope, steps * sizeof *envelope);
    sort_floats(sorted, steps);
    *levels->out++ = mean;
    const float places[] = {0.05F, 0.25F, 0.6F};
    const float top = sorted[steps - 1 - steps / 10];
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        *levels->out++ = logf(0.1F + top - sorted[(int)(places[i] * (float)(steps - 1))]);
    *levels->out++ = logf(0.1F + sorted[steps - 1] - top);
    for (size_t i = 0; i < G_N_ELEMENTS(REACHES); i++)
        *levels->out++ = log_size(mean_square_change(levels, envelope, REACHES[i]));
    *levels->out++ = abruptness(levels, envelope, FAST);
    *levels->out++ = abruptness(levels, envelope, SLOW);
}

/* How much a group's bands move against the group as a whole. */
static void add_detail(Levels *levels, int group)
{
    float fast = 0, slow = 0;
    for (int b = group * GROUP_BANDS; b < (group + 1) * GROUP_BANDS; b++) {
        memcpy(levels->curve, band_at(levels, b), levels->steps * sizeof(float));
        levels->maths->add_scaled(levels->curve, -1, group_at(levels, group), levels->steps);
        fast += mean_square_change(levels, levels->curve, FAST) / GROUP_BANDS;
        slow += mean_square_change(levels, levels->curve, SLOW) / GROUP_BANDS;
    }
    *levels->out++ = log_size(fast);
    *levels->out++ = log_size(slow);
}

static float likeness(const Levels *levels, const float *a, const float *b, int count)
{
    const MathsKernels *maths = levels->maths;
    return maths->dot(a, b, count) /
           sqrtf((maths->dot(a, a, count) + 0.1F) * (maths->dot(b, b, count) + 0.1F));
}

static void add_agreement(Levels *levels, int first, int second)
{
    const int count = find_changes(levels, group_at(levels, first), MIDDLE, levels->changes);
    find_changes(levels, group_at(levels, second), MIDDLE, levels->others);
    *levels->out++ = likeness(levels, levels->changes, levels->others, count);
}

/* The movement of one cosine's weight in the spectrum of the telephone's band. */
static void add_shape(Levels *levels, int order)
{
    memset(levels->curve, 0, levels->steps * sizeof(float));
    for (int b = 0; b < CORE_BANDS; b++)
        levels->maths->add_scaled(levels->curve,
                                  cosf((float)(G_PI * order * (b + 0.5) / CORE_BANDS)) / 4,
                                  band_at(levels, FIRST_CORE + b), levels->steps);
    *levels->out++ = log_size(mean_square_change(levels, levels->curve, FAST));
    *levels->out++ = log_size(mean_square_change(levels, levels->curve, SLOW));
}

/* How closely the changes of all bands recur, at the best lag of a flutter, a roll and a beat. */
static void add_repetition(Levels *levels)
{
    static const int LAGS[] = {5, 12, 25, 60};
    enum { LONGEST_LAG = 60 };
    float products[LONGEST_LAG] = {0}, energy = 0.1F;
    int count = 0;
    for (int b = 0; b < BANDS; b++) {
        count = find_changes(levels, band_at(levels, b), FAST, levels->changes);
        energy += levels->maths->dot(levels->changes, levels->changes, count);
        for (int lag = LAGS[0]; lag < MIN(LONGEST_LAG, count); lag++)
            products[lag] +=
                levels->maths->dot(levels->changes, levels->changes + lag, count - lag);
    }
    for (size_t range = 0; range + 1 < G_N_ELEMENTS(LAGS); range++) {
        float best = 0;
        for (int lag = LAGS[range]; lag < LAGS[range + 1]; lag++)
            best = MAX(best, products[lag]);
        *levels->out++ = sqrtf(best / energy);
    }
}

static void *make_stft(const Analyser *analyser)
{
    const Stft stft =
        stft_new(settings_int(analyser_settings(analyser), SETTING_RATE), WINDOW, HOP);
    return g_memdup2(&stft, sizeof stft);
}

static void free_stft(void *stft)
{
    stft_clear(stft);
    g_free(stft);
}

static Rows *new_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(COLUMNS);
}

static void extract(Frame *frame, const Settings *settings G_GNUC_UNUSED, Rows *rows)
{
    const Stft *stft = analyser_plan(frame_analyser(frame), make_stft, free_stft);
    g_auto(Sound) sound = sound_of_frame(frame);
    const size_t steps = stft_steps(stft, sound), room = steps + 1;
    g_autoptr(Floats) bands = cpu_floats(BANDS * steps), groups = cpu_floats((GROUPS + 1) * steps);
    g_autoptr(Floats) scratch = cpu_floats(4 * room);
    float *row = rows_add(rows);
    Levels levels = {maths_kernels(),    (int)steps,         bands, groups, scratch, scratch + room,
                     scratch + 2 * room, scratch + 3 * room, row};
    measure_bands(&levels, stft, sound);
    for (int group = 0; group <= GROUPS; group++)
        add_envelope(&levels, group_at(&levels, group));
    for (int group = 0; group < GROUPS; group++)
        add_detail(&levels, group);
    for (int gap = 1; gap <= 2; gap++)
        for (int group = gap; group < GROUPS; group++)
            add_agreement(&levels, group - gap, group);
    for (int order = 1; order <= SHAPES; order++)
        add_shape(&levels, order);
    add_repetition(&levels);
    g_assert(levels.out == row + COLUMNS);
}

const FeatureSet modulation_set = {
    .name = "modulation",
    .summary = "how the levels of frequency bands swing, agree and repeat",
    .version = 2,
    .new_rows = new_rows,
    .extract = extract,
};
