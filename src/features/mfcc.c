/* The cepstral baselines. */
#include "src/features/cepstra.h"
#include "src/features/families.h"

enum { SHORT_BANDS = 20, DELTA_REACH = 4 };

typedef enum { MEAN, DEVIATION, DELTA_DEVIATION, STATISTICS } Statistic;

/* librosa's delta: the slope of the line through the nine windows round window t, or through the
 * nearest nine. */
static void delta_at(const Rows *cepstra, size_t t, float delta[CEPSTRA])
{
    const float scale = 3.0F / (DELTA_REACH * (DELTA_REACH + 1) * (2 * DELTA_REACH + 1));
    if (cepstra->count > 2 * DELTA_REACH)
        t = CLAMP(t, DELTA_REACH, cepstra->count - 1 - DELTA_REACH);
    for (int c = 0; c < CEPSTRA; c++)
        delta[c] = 0;
    for (size_t step = 1; step <= DELTA_REACH; step++) {
        const float *later = rows_values(cepstra, MIN(t + step, cepstra->count - 1));
        const float *earlier = rows_values(cepstra, t - MIN(t, step));
        for (int c = 0; c < CEPSTRA; c++)
            delta[c] += scale * (float)step * (later[c] - earlier[c]);
    }
}

/* Appends the statistics from `first` on, as many as the row holds. */
static void add_statistics(Frame *frame, Statistic first, Rows *rows)
{
    const int count = MIN(rows->columns / CEPSTRA, STATISTICS - (int)first);
    const Rows *cepstra = frame_cepstra(frame);
    double sum[CEPSTRA] = {0}, squares[CEPSTRA] = {0};
    double delta_sum[CEPSTRA] = {0}, delta_squares[CEPSTRA] = {0};
    for (size_t t = 0; t < cepstra->count; t++) {
        float deltas[CEPSTRA];
        delta_at(cepstra, t, deltas);
        for (int c = 0; c < CEPSTRA; c++) {
            const double value = rows_values(cepstra, t)[c], delta = deltas[c];
            delta_sum[c] += delta;
            sum[c] += value;
            squares[c] += value * value;
            delta_squares[c] += delta * delta;
        }
    }
    const double windows = (double)cepstra->count;
    float *row = rows_add(rows);
    for (int c = 0; c < CEPSTRA; c++) {
        const double mean = sum[c] / windows, delta_mean = delta_sum[c] / windows;
        const double values[STATISTICS] = {
            [MEAN] = mean,
            [DEVIATION] = sqrt(fmax(0, squares[c] / windows - mean * mean)),
            [DELTA_DEVIATION] = sqrt(fmax(0, delta_squares[c] / windows - delta_mean * delta_mean)),
        };
        for (int s = 0; s < count; s++)
            row[s * CEPSTRA + c] = (float)values[(int)first + s];
    }
}

static Rows *new_single_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(CEPSTRA);
}

static Rows *new_stats_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(STATISTICS * CEPSTRA);
}

static void extract_from_mean(Frame *frame, const Settings *settings G_GNUC_UNUSED, Rows *rows)
{
    add_statistics(frame, MEAN, rows);
}

static void extract_deltas(Frame *frame, const Settings *settings G_GNUC_UNUSED, Rows *rows)
{
    add_statistics(frame, DELTA_DEVIATION, rows);
}

static void *make_short_plan(const Analyser *analyser)
{
    const Settings *settings = analyser_settings(analyser);
    const int length = settings_int(settings, SETTING_FRAME);
    return cepstrum_plan_new(settings_int(settings, SETTING_RATE), length, length, SHORT_BANDS);
}

static void extract_short(Frame *frame, const Settings *settings, Rows *rows)
{
    const CepstrumPlan *plan =
        analyser_plan(frame_analyser(frame), make_short_plan, (GDestroyNotify)cepstrum_plan_free);
    size_t count;
    const float *samples = frame_samples(frame, &count);
    cepstra_compute(plan, samples, MAX(count, (size_t)settings_int(settings, SETTING_FRAME)), rows);
}

const FeatureSet mfcc_set = {
    .name = "mfcc",
    .summary = "the mean of 13 MFCCs",
    .version = 1,
    .new_rows = new_single_rows,
    .extract = extract_from_mean,
};

const FeatureSet dmfcc_set = {
    .name = "dmfcc",
    .summary = "the deviation of the MFCCs' deltas",
    .version = 1,
    .new_rows = new_single_rows,
    .extract = extract_deltas,
};

const FeatureSet mfcc_stats_set = {
    .name = "mfcc-stats",
    .summary = "the MFCCs' mean, deviation and delta deviation: the strong baseline",
    .version = 1,
    .new_rows = new_stats_rows,
    .extract = extract_from_mean,
};

const FeatureSet mfcc_short_set = {
    .name = "mfcc-short",
    .summary = "the MFCCs of each short frame",
    .version = 1,
    .settings = SETTING_BIT(SETTING_FRAME),
    .short_frames = true,
    .new_rows = new_single_rows,
    .extract = extract_short,
};
