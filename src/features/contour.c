#include "src/features/contour.h"

#include "src/features/sound.h"

#include <math.h>

/* Noise is seldom stronger than the first; a clear voice is stronger than the second. */
static const float UNVOICED = 0.1F, VOICED = 0.35F;

static const float LEAP = 1.5F; /* semitones in one step: more is another source, or an error */

static float voicing(Pitch pitch)
{
    return CLAMP((pitch.strength - UNVOICED) / (VOICED - UNVOICED), 0, 1);
}

/* How surely a step carries on the voice of the one before. */
static float link_at(const Pitch *contour, int step)
{
    const bool joined = step > 0 && fabsf(contour[step].note - contour[step - 1].note) < LEAP;
    return joined ? MIN(voicing(contour[step]), voicing(contour[step - 1])) : 0;
}

/* The number of the rising `tops` that lie under `value`. */
static int class_of(float value, const float *tops, int count)
{
    int class = 0;
    while (class < count && value > tops[class])
        class ++;
    return class;
}

/* One step's worth is added to the whole, so that a stray step or two decide nothing. */
static float *add_shares(const float *sums, int count, float whole, float *out)
{
    for (int i = 0; i < count; i++)
        *out++ = sqrtf(sums[i] / (whole + 1));
    return out;
}

static float *add_strength(const Pitch *contour, int count, float *out)
{
    g_autofree float *strengths = g_new(float, count);
    float linked = 0, loud = 0, power = 0, breaks = 0;
    for (int step = 0; step < count; step++) {
        const float link = link_at(contour, step), weight = expf(contour[step].level);
        strengths[step] = contour[step].strength;
        linked += link;
        loud += weight * link;
        power += weight;
        breaks += step > 2 ? fabsf(link - link_at(contour, step - 2)) : 0;
    }
    sort_floats(strengths, count);
    *out++ = sqrtf(strengths[count / 5]);
    *out++ = sqrtf(strengths[count / 2]);
    *out++ = sqrtf(strengths[count - 1 - count / 8]);
    *out++ = sqrtf(linked / (float)count);
    *out++ = sqrtf(loud / power);
    *out++ = sqrtf(breaks / (float)count);
    *out++ = sqrtf(breaks / (linked + 1));
    return out;
}

static float *add_register(const Pitch *contour, int count, float *out)
{
    static const float TOPS[] = {-8, 0, 8, 15};
    float sums[G_N_ELEMENTS(TOPS) + 1] = {0}, whole = 0, sum = 0, squares = 0;
    for (int step = 0; step < count; step++) {
        const float weight = link_at(contour, step), note = contour[step].note;
        sums[class_of(note, TOPS, G_N_ELEMENTS(TOPS))] += weight;
        whole += weight;
        sum += weight * note;
        squares += weight * note * note;
    }
    const float mean = sum / (whole + 0.01F);
    *out++ = mean / 12;
    *out++ = log1pf(fmaxf(0, squares / (whole + 0.01F) - mean * mean));
    return add_shares(sums, G_N_ELEMENTS(sums), whole, out);
}

/* The sizes of the intervals between pitches `lag` steps apart. */
static float *add_moves(const Pitch *contour, int count, int lag, const float tops[4], float *out)
{
    float sums[5] = {0}, whole = 0;
    for (int step = lag; step < count; step++) {
        const float weight = voicing(contour[step]) * voicing(contour[step - lag]);
        sums[class_of(fabsf(contour[step].note - contour[step - lag].note), tops, 4)] += weight;
        whole += weight;
    }
    return add_shares(sums, 4, whole, out);
}

/* Over the unbroken runs of a voice: their length, their slope, and how much of their movement is
 * to and fro. */
static float *add_runs(const Pitch *contour, int count, float *out)
{
    static const float TOPS[] = {4, 10, 24};
    float lengths[G_N_ELEMENTS(TOPS) + 1] = {0};
    float whole = 0, rise = 0, net = 0, path = 0, bends = 0;
    for (int first = 0, last = 0; first < count; first = ++last) {
        float weight = 0, move = 0;
        for (; last + 1 < count && link_at(contour, last + 1) > 0; last++) {
            const float link = link_at(contour, last + 1), before = move;
            move = contour[last + 1].note - contour[last].note;
            weight += link;
            path += link * fabsf(move);
            bends += last > first ? link * fabsf(move - before) : 0;
        }
        const float slope =
            (contour[last].note - contour[first].note) / (float)MAX(1, last - first);
        lengths[class_of((float)(last - first), TOPS, G_N_ELEMENTS(TOPS))] += weight;
        whole += weight;
        rise += weight * slope;
        net += weight * fabsf(slope);
    }
    *out++ = rise / (path + 1);
    *out++ = net / (path + 0.3F);
    *out++ = sqrtf(path / (whole + 1));
    *out++ = sqrtf(bends / (whole + 1));
    return add_shares(lengths, G_N_ELEMENTS(lengths), whole, out);
}

void contour_describe(const Pitch *contour, int count, float *out)
{
    static const struct {
        int lag;
        float tops[4]; /* in semitones */
    } MOVES[] = {
        {2, {0.07F, 0.2F, 0.6F, 1.7F}}, {6, {0.1F, 0.4F, 1.2F, 4}}, {16, {0.15F, 0.6F, 2, 6}}};
    const float *end = out + CONTOUR_COLUMNS;
    out = add_strength(contour, count, out);
    out = add_register(contour, count, out);
    for (size_t i = 0; i < G_N_ELEMENTS(MOVES); i++)
        out = add_moves(contour, count, MOVES[i].lag, MOVES[i].tops, out);
    out = add_runs(contour, count, out);
    g_assert(out == end);
}
