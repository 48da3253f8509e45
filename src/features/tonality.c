/* How long the partials of a frame last. A spectrum's ripple is each bin's power against that of
 * its neighbours, so it shows partials whatever their level and the channel: a faint chord in a
 * pause counts as much as a loud vowel. Notes keep their ripple for a long time, while a speaking
 * voice glides. */
#include "src/base/maths.h"
#include "src/features/contour.h"
#include "src/features/families.h"
#include "src/features/sound.h"

#include <string.h>

enum { BANDS = 4, SHORT_WINDOW = 1024, LONG_WINDOW = 4096, OVERLAP = 4, NEIGHBOURS = 10 };
static const double EDGES_HZ[BANDS + 1] = {60, 450, 1000, 2000, 3500};

static const float FLOOR = 1e-4F;  /* of the mean power of a bin */
static const float TROUGHS = 0.4F; /* keeps the depth of troughs, which is chance, from counting */
static const float FLATNESS = 0.02F; /* a mean square of ripple that is as good as none */

static const int SHORT_LAGS[] = {2, 4, 8, 16}, LONG_LAGS[] = {3, 7}; /* in steps */

static const double LOWEST_PITCH_HZ = 62, HIGHEST_PITCH_HZ = 900;

enum {
    COLUMNS = (G_N_ELEMENTS(SHORT_LAGS) + G_N_ELEMENTS(LONG_LAGS)) * (BANDS + 4) + 2 * 3 * BANDS +
              BANDS + CONTOUR_COLUMNS,
};

typedef struct {
    Stft brief, lengthy;
} Plan;

typedef struct {
    const MathsKernels *maths;
    int steps, bins, edges[BANDS + 1];
    float *values;   /* [steps][bins], with a mean of 0 in each band */
    float *energies; /* [steps][BANDS] */
    float *levels;   /* [steps]: the logarithm of the power */
    float *scratch;  /* [steps + bins] */
} Ripple;

static void ripple_clear(Ripple *ripple)
{
    free(ripple->values);
    free(ripple->energies);
    free(ripple->levels);
    free(ripple->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ripple, ripple_clear)

static float *ripple_at(const Ripple *ripple, int step, int band)
{
    return ripple->values + (size_t)step * ripple->bins + ripple->edges[band];
}

static int band_width(const Ripple *ripple, int band)
{
    return ripple->edges[band + 1] - ripple->edges[band];
}

static void flatten(const Ripple *ripple, int step)
{
    const MathsKernels *maths = ripple->maths;
    const int bins = ripple->bins;
    float *powers = ripple->values + (size_t)step * bins, *around = ripple->scratch;
    ripple->levels[step] = logf(FLOOR + (float)maths->sum(powers, bins) / (float)bins);
    maths->rescale(powers, 1, powers, -FLOOR, bins);
    memset(around, 0, bins * sizeof *around);
    const float share = 1.0F / (2 * NEIGHBOURS + 1);
    for (int shift = 0; shift <= NEIGHBOURS && shift < bins; shift++) {
        maths->add_scaled(around, share, powers + shift, bins - shift);
        if (shift)
            maths->add_scaled(around + shift, share, powers, bins - shift);
    }
    maths->add_scaled(powers, TROUGHS, around, bins);
    maths->log(powers, FLOOR, bins);
    maths->log(around, FLOOR * share, bins);
    maths->add_scaled(powers, -1, around, bins);
    for (int band = 0; band < BANDS; band++) {
        float *values = ripple_at(ripple, step, band);
        const int width = band_width(ripple, band);
        maths->rescale(values, 1, values, (float)maths->sum(values, width) / (float)MAX(1, width),
                       width);
        ripple->energies[step * BANDS + band] =
            maths->dot(values, values, width) + FLATNESS * (float)(width + 1);
    }
}

static Ripple ripple_new(const Stft *stft, Sound sound)
{
    Ripple ripple = {.maths = maths_kernels(), .steps = stft_steps(stft, sound)};
    for (int band = 0; band <= BANDS; band++)
        ripple.edges[band] = stft_bin(stft, EDGES_HZ[band]);
    ripple.bins = MIN(ripple.edges[BANDS] + NEIGHBOURS, stft->window / 2 + 1);
    ripple.values = stft_powers(stft, sound, ripple.bins);
    ripple.energies = cpu_floats((size_t)ripple.steps * BANDS);
    ripple.levels = cpu_floats(ripple.steps);
    ripple.scratch = cpu_floats(ripple.steps + ripple.bins);
    for (int step = 0; step < ripple.steps; step++)
        flatten(&ripple, step);
    return ripple;
}

/* The correlation of a band at two steps, the second moved up by `shift` bins. */
static float likeness(const Ripple *ripple, int first, int second, int band, int shift)
{
    const int width = MAX(0, band_width(ripple, band) - abs(shift));
    return ripple->maths->dot(ripple_at(ripple, first, band) + MAX(0, -shift),
                              ripple_at(ripple, second, band) + MAX(0, shift), width) /
           sqrtf(ripple->energies[first * BANDS + band] * ripple->energies[second * BANDS + band]);
}

/* Spreads out the small correlations, where faint music differs from none. */
static float stretch(float correlation)
{
    return asinhf(10 * correlation);
}

/* The likeness of steps `lag` apart: in each band; then over all of them, in quiet steps, in loud
 * ones, at its lowest and at its highest. */
static float *add_persistence(const Ripple *ripple, int lag, float *out)
{
    lag = MIN(lag, ripple->steps * 2 / 3);
    const int count = ripple->steps - lag;
    float bands[BANDS] = {0}, sums[2] = {0}, weights[2] = {0}, *overall = ripple->scratch;
    for (int step = 0; step < count; step++) {
        overall[step] = 0;
        for (int band = 0; band < BANDS; band++) {
            const float value = likeness(ripple, step, step + lag, band, 0);
            bands[band] += value / (float)count;
            overall[step] += value / BANDS;
        }
        const float loudness = expf((ripple->levels[step] + ripple->levels[step + lag]) / 3);
        for (int loud = 0; loud < 2; loud++) {
            const float weight = loud ? loudness : 1 / loudness;
            sums[loud] += weight * overall[step];
            weights[loud] += weight;
        }
    }
    sort_floats(overall, count);
    for (int band = 0; band < BANDS; band++)
        *out++ = stretch(bands[band]);
    *out++ = stretch(sums[0] / weights[0]);
    *out++ = stretch(sums[1] / weights[1]);
    *out++ = stretch(overall[count / 6]);
    *out++ = stretch(overall[count - 1 - count / 8]);
    return out;
}

/* For each band: the ripple's depth, and the depth and peakedness of its mean over the frame. */
static float *add_depth(const Ripple *ripple, float *out)
{
    const float steps = (float)ripple->steps;
    for (int band = 0; band < BANDS; band++) {
        const int width = band_width(ripple, band);
        float *mean = memset(ripple->scratch, 0, width * sizeof *mean), energy = 0, cubes = 0;
        for (int step = 0; step < ripple->steps; step++) {
            ripple->maths->add_scaled(mean, 1 / steps, ripple_at(ripple, step, band), width);
            energy += ripple->energies[step * BANDS + band] / steps;
        }
        for (int bin = 0; bin < width; bin++)
            cubes += mean[bin] * mean[bin] * mean[bin];
        const float size = (float)(width + 1);
        const float lasting = ripple->maths->dot(mean, mean, width) / size + FLATNESS / 10;
        *out++ = logf(energy / size);
        *out++ = logf(lasting);
        *out++ = asinhf(cubes / size / (lasting * sqrtf(lasting)));
    }
    return out;
}

/* How much better the ripple matches a moment later if it is moved in frequency. */
static float *add_glides(const Ripple *ripple, float *out)
{
    const int lag = MIN(SHORT_LAGS[0], ripple->steps - 1), count = ripple->steps - lag;
    for (int band = 0; band < BANDS; band++) {
        float gain = 0;
        for (int step = 0; step < count; step++) {
            const float still = likeness(ripple, step, step + lag, band, 0);
            float best = still;
            for (int shift = 1; shift <= band + 1; shift++)
                best = fmaxf(best, fmaxf(likeness(ripple, step, step + lag, band, shift),
                                         likeness(ripple, step, step + lag, band, -shift)));
            gain += (best - still) * fmaxf(best, 0);
        }
        *out++ = sqrtf(gain / (float)count);
    }
    return out;
}

/* The peak of the cepstrum of the ripple's lower bands. `in` is a window that is zero elsewhere. */
static Pitch find_pitch(const Ripple *ripple, const Stft *stft, int step, float *in,
                        float *cepstrum)
{
    const double rate = stft->bin_hz * SHORT_WINDOW;
    const size_t first = (size_t)(rate / HIGHEST_PITCH_HZ) + 1;
    const size_t end = MIN((size_t)(rate / LOWEST_PITCH_HZ), SHORT_WINDOW / 2);
    const int width = ripple->edges[BANDS - 1] - ripple->edges[0];
    memcpy(in + ripple->edges[0], ripple_at(ripple, step, 0), width * sizeof *in);
    fft_run_real(stft->fft, in, cepstrum);
    size_t peak = first;
    float top = cepstrum[2 * first];
    for (size_t period = first; period < end; period++)
        if (cepstrum[2 * period] > top) {
            top = cepstrum[2 * period];
            peak = period;
        }
    const float below = cepstrum[2 * peak - 2], above = cepstrum[2 * peak + 2];
    const float offset = (above - below) / (2 * fmaxf(2 * top - below - above, 1e-6F));
    const float energy = ripple->maths->dot(in, in, ripple->edges[BANDS - 1]) + 1;
    return (Pitch){
        12 * log2f((float)rate / CONTOUR_BASE_HZ / ((float)peak + CLAMP(offset, -0.5F, 0.5F))),
        top > 0 ? 2 * top * top / (energy * (float)(width + 1)) : 0, ripple->levels[step]};
}

static float *add_pitch(const Ripple *ripple, const Stft *stft, float *out)
{
    g_autoptr(Floats) in = cpu_floats(SHORT_WINDOW), cepstrum = cpu_floats(SHORT_WINDOW + 2);
    g_autofree Pitch *contour = g_new(Pitch, ripple->steps);
    for (int step = 0; step < ripple->steps; step++)
        contour[step] = find_pitch(ripple, stft, step, in, cepstrum);
    contour_describe(contour, ripple->steps, out);
    return out + CONTOUR_COLUMNS;
}

static void *make_plan(const Analyser *analyser)
{
    const int rate = settings_int(analyser_settings(analyser), SETTING_RATE);
    const Plan plan = {stft_new(rate, SHORT_WINDOW, SHORT_WINDOW / OVERLAP),
                       stft_new(rate, LONG_WINDOW, LONG_WINDOW / OVERLAP)};
    return g_memdup2(&plan, sizeof plan);
}

static void free_plan(void *data)
{
    Plan *plan = data;
    stft_clear(&plan->brief);
    stft_clear(&plan->lengthy);
    g_free(plan);
}

static Rows *new_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(COLUMNS);
}

static void extract(Frame *frame, const Settings *settings G_GNUC_UNUSED, Rows *rows)
{
    const Plan *plan = analyser_plan(frame_analyser(frame), make_plan, free_plan);
    g_auto(Sound) sound = sound_of_frame(frame);
    g_auto(Ripple) brief = ripple_new(&plan->brief, sound);
    g_auto(Ripple) lengthy = ripple_new(&plan->lengthy, sound);
    float *row = rows_add(rows), *out = row;
    for (size_t i = 0; i < G_N_ELEMENTS(SHORT_LAGS); i++)
        out = add_persistence(&brief, SHORT_LAGS[i], out);
    for (size_t i = 0; i < G_N_ELEMENTS(LONG_LAGS); i++)
        out = add_persistence(&lengthy, LONG_LAGS[i], out);
    out = add_depth(&lengthy, add_depth(&brief, out));
    out = add_pitch(&brief, &plan->brief, add_glides(&brief, out));
    g_assert(out == row + COLUMNS);
}

const FeatureSet tonality_set = {
    .name = "tonality",
    .summary = "how long partials last, and how they and the pitch glide",
    .version = 2,
    .new_rows = new_rows,
    .extract = extract,
};
