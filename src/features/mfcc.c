/* The cepstral baselines. */
#include "src/features/cepstra.h"
#include "src/features/families.h"

enum { SHORT_BANDS = 20 };

typedef enum { MEAN, DEVIATION, DELTA_DEVIATION, STATISTICS } Statistic;

/* Appends the statistics from `first` on, as many as the row holds. A delta is the difference
 * between neighbouring windows. */
static void add_statistics(Frame *frame, Statistic first, Rows *rows)
{
    const Rows *cepstra = frame_cepstra(frame);
    double sum[CEPSTRA] = {0}, squares[CEPSTRA] = {0}, delta_squares[CEPSTRA] = {0};
    for (size_t t = 0; t < cepstra->count; t++) {
        const float *now = rows_values(cepstra, t), *before = rows_values(cepstra, t ? t - 1 : 0);
        for (int c = 0; c < CEPSTRA; c++) {
            const double value = now[c], delta = value - before[c];
            sum[c] += value;
            squares[c] += value * value;
            delta_squares[c] += delta * delta;
        }
    }
    const double windows = (double)cepstra->count, steps = MAX(1, windows - 1);
    const float *earliest = rows_values(cepstra, 0);
    const float *latest = rows_values(cepstra, cepstra->count - 1);
    float *row = rows_add(rows);
    for (int c = 0; c < CEPSTRA; c++) {
        const double mean = sum[c] / windows, delta_mean = (latest[c] - earliest[c]) / steps;
        const double values[STATISTICS] = {
            [MEAN] = mean,
            [DEVIATION] = sqrt(fmax(0, squares[c] / windows - mean * mean)),
            [DELTA_DEVIATION] = sqrt(fmax(0, delta_squares[c] / steps - delta_mean * delta_mean)),
        };
        for (int s = 0; s < rows->columns / CEPSTRA; s++)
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
