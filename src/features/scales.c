/* How a frame's book is spread over the eight scales (Moussallam, Fillon, Richard and Daudet). */
#include "src/features/families.h"

enum { SCALES = 8 };

static ScaleTotals totals_at_depth(Frame *frame, const Settings *settings)
{
    ScaleTotals totals = {0};
    const Book book = frame_book(frame, (Depth){settings->of[SETTING_SRR], SIZE_MAX});
    book_add_totals(book, DEFAULT_WINDOWS, &totals);
    return totals;
}

static Rows *new_sar_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(SCALES - 1);
}

static void extract_sar(Frame *frame, const Settings *settings, Rows *rows)
{
    const ScaleTotals totals = totals_at_depth(frame, settings);
    double sar[MOST_SCALES];
    scale_totals_sar(&totals, sar);
    float *row = rows_add(rows);
    for (int scale = 0; scale < rows->columns; scale++)
        row[scale] = (float)sar[scale];
}

static Rows *new_scc_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(SCALES);
}

static void extract_scc(Frame *frame, const Settings *settings, Rows *rows)
{
    const ScaleTotals totals = totals_at_depth(frame, settings);
    float *row = rows_add(rows);
    for (int scale = 0; scale < SCALES; scale++)
        row[scale] = (float)totals.atoms[scale];
}

const FeatureSet sar_set = {
    .name = "sar",
    .summary = "each scale's share of the summed amplitudes; the eighth is implied",
    .version = 1,
    .settings = SETTING_BIT(SETTING_SRR),
    .uses_book = true,
    .new_rows = new_sar_rows,
    .extract = extract_sar,
};

const FeatureSet scc_set = {
    .name = "scc",
    .summary = "atoms at each scale",
    .version = 1,
    .settings = SETTING_BIT(SETTING_SRR),
    .uses_book = true,
    .new_rows = new_scc_rows,
    .extract = extract_scc,
};
