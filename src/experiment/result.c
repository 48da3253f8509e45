#include "src/experiment/result.h"

#include "src/base/moments.h"

#include <string.h>

static void clear_row(void *data)
{
    ResultRow *row = data;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        g_free(row->counts[unit]);
    g_free(row->models);
    g_array_unref(row->decisions);
}

Result *result_new(const GPtrArray *classes, int folds)
{
    Result *result = g_new(Result, 1);
    *result = (Result){.folds = folds,
                       .classes = g_ptr_array_new(),
                       .rows = g_array_new(false, true, sizeof(ResultRow)),
                       .sar_srr_db = NAN,
                       .texts = g_string_chunk_new(1 << 16)};
    g_array_set_clear_func(result->rows, clear_row);
    for (size_t c = 0; c < classes->len; c++)
        g_ptr_array_add(result->classes, (char *)result_keep(result, classes->pdata[c]));
    return result;
}

void result_free(Result *result)
{
    if (!result)
        return;
    g_ptr_array_unref(result->classes);
    g_array_unref(result->rows);
    g_free(result->sar);
    g_string_chunk_free(result->texts);
    g_free(result);
}

const char *result_keep(Result *result, const char *text)
{
    return text ? g_string_chunk_insert_const(result->texts, text) : NULL;
}

ResultRow *result_add_row(Result *result)
{
    g_array_set_size(result->rows, result->rows->len + 1);
    ResultRow *row = result_row(result, result->rows->len - 1);
    const size_t classes = result->classes->len;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        row->counts[unit] = g_new0(int64_t, (size_t)result->folds * classes * classes);
    row->models = g_new0(Hash, result->folds);
    row->decisions = g_array_new(false, true, sizeof(Decision));
    return row;
}

static void shares_of(const double *counts, size_t classes, double *shares)
{
    for (size_t truth = 0; truth < classes; truth++) {
        double total = 0;
        for (size_t said = 0; said < classes; said++)
            total += counts[truth * classes + said];
        for (size_t cell = truth * classes; cell < (truth + 1) * classes; cell++)
            shares[cell] = total > 0 ? 100 * counts[cell] / total : NAN;
    }
}

static double balanced_accuracy(const double *shares, size_t classes)
{
    Moments recalls = {0};
    for (size_t c = 0; c < classes; c++)
        moments_add(&recalls, shares[c * classes + c]);
    return moments_mean(recalls);
}

static void add_precision(Scores *scores)
{
    const size_t classes = (size_t)scores->classes;
    for (size_t c = 0; c < classes; c++) {
        double said = 0, real = 0;
        for (size_t other = 0; other < classes; other++) {
            said += scores->counts[other * classes + c];
            real += scores->counts[c * classes + other];
        }
        const double right = scores->counts[c * classes + c];
        scores->precision[c] = said > 0 ? 100 * right / said : 0;
        scores->f1[c] = right > 0 ? 200 * right / (said + real) : 0;
    }
}

Scores *result_scores(const Result *result, size_t row, Unit unit)
{
    const size_t classes = result->classes->len, cells = classes * classes;
    Scores *scores = g_new(Scores, 1);
    *scores = (Scores){.classes = (int)classes,
                       .counts = g_new0(double, cells),
                       .shares = g_new0(double, cells),
                       .shares_sd = g_new0(double, cells),
                       .precision = g_new0(double, classes),
                       .f1 = g_new0(double, classes)};
    g_autofree Moments *cell_moments = g_new0(Moments, cells);
    g_autofree double *fold_counts = g_new0(double, cells);
    Moments accuracies = {0};
    for (size_t fold = 0; fold < (size_t)result->folds; fold++) {
        for (size_t cell = 0; cell < cells; cell++) {
            fold_counts[cell] = (double)result_row(result, row)->counts[unit][fold * cells + cell];
            scores->counts[cell] += fold_counts[cell];
        }
        shares_of(fold_counts, classes, scores->shares);
        moments_add(&accuracies, balanced_accuracy(scores->shares, classes));
        for (size_t cell = 0; cell < cells; cell++)
            moments_add(&cell_moments[cell], scores->shares[cell]);
    }
    shares_of(scores->counts, classes, scores->shares);
    for (size_t cell = 0; cell < cells; cell++) {
        scores->shares_sd[cell] = moments_sample_sd(cell_moments[cell]);
        if (result->repeated)
            scores->shares[cell] = moments_mean(cell_moments[cell]);
    }
    scores->accuracy = balanced_accuracy(scores->shares, classes);
    scores->accuracy_sd = moments_sample_sd(accuracies);
    add_precision(scores);
    return scores;
}

void scores_free(Scores *scores)
{
    g_free(scores->counts);
    g_free(scores->shares);
    g_free(scores->shares_sd);
    g_free(scores->precision);
    g_free(scores->f1);
    g_free(scores);
}

unsigned result_varied(const Result *result)
{
    unsigned varied = 0;
    for (Setting s = 0; s < SETTING_COUNT; s++) {
        const char *first = NULL;
        for (size_t row = 0; row < result->rows->len; row++) {
            const char *typed = result_row(result, row)->settings[s];
            if (typed && first && !g_str_equal(typed, first))
                varied |= SETTING_BIT(s);
            first = first ? first : typed;
        }
    }
    return varied;
}

char *result_row_name(const Result *result, size_t row)
{
    const ResultRow *shown = result_row(result, row);
    GString *name = g_string_new(shown->features);
    g_string_append_printf(name, " %s", shown->classifier);
    const unsigned varied = result_varied(result);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (varied & SETTING_BIT(s) && shown->settings[s])
            g_string_append_printf(name, " %s %s", setting_table[s].option, shown->settings[s]);
    return g_string_free(name, false);
}

static unsigned key_settings(const Result *result)
{
    return result_varied(result) | SETTING_BIT(SETTING_SRR);
}

void result_add_key_columns(const Result *result, Table *table)
{
    table_add_columns(table, "features,classifier");
    const unsigned shown = key_settings(result);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (shown & SETTING_BIT(s))
            table_add_columns(table, setting_table[s].column);
    table_add_columns(table, "snr_db");
}

void result_put_key(const Result *result, size_t row, Table *table)
{
    const ResultRow *put = result_row(result, row);
    table_put_text(table, put->features);
    table_put_text(table, put->classifier);
    const unsigned shown = key_settings(result);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (shown & SETTING_BIT(s))
            table_put_setting(table, put->settings[s]);
    table_put_setting(table, put->snr);
}

static void put_scores(const Result *result, size_t row, Table *table)
{
    g_autoptr(Scores) frames = result_scores(result, row, UNIT_FRAME);
    g_autoptr(Scores) clips = result_scores(result, row, UNIT_CLIP);
    const Scores *const scores[UNIT_COUNT] = {frames, clips};
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        table_put_number(table, scores[unit]->accuracy);
        table_put_number(table, scores[unit]->accuracy_sd);
    }
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (int c = 0; c < frames->classes; c++)
            table_put_number(table, scores[unit]->shares[c * frames->classes + c]);
}

static void add_score_columns(const GPtrArray *classes, Table *table)
{
    table_add_columns(table, "frame_accuracy:1,frame_sd:1,clip_accuracy:1,clip_sd:1");
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (size_t c = 0; c < classes->len; c++)
            table_add_column(table, 1, "%s_recall_%s", unit == UNIT_FRAME ? "frame" : "clip",
                             (const char *)classes->pdata[c]);
    table_add_columns(table, "training_rows:0,quiet_frames:0");
}

Table *result_possible_columns(const GPtrArray *classes)
{
    Table *table = table_new("features,classifier,snr_db,uses_test_labels,result");
    for (Setting s = 0; s < SETTING_COUNT; s++)
        table_add_columns(table, setting_table[s].column);
    add_score_columns(classes, table);
    return table;
}

Table *result_table(const Result *result, int64_t id)
{
    Table *table = table_new("");
    table_set_title(table, "Result %" G_GINT64_FORMAT ": %s, %s%s", id, result->dataset,
                    result->protocol, result->uses_test_labels ? " (USES THE TEST LABELS)" : "");
    result_add_key_columns(result, table);
    add_score_columns(result->classes, table);
    if (result->uses_test_labels)
        table_add_columns(table, "uses_test_labels");
    table_add_columns(table, "result:0");
    for (size_t row = 0; row < result->rows->len; row++) {
        result_put_key(result, row, table);
        put_scores(result, row, table);
        table_put_number(table, (double)result_row(result, row)->training_rows);
        table_put_number(table, (double)result_row(result, row)->quiet_frames);
        if (result->uses_test_labels)
            table_put_text(table, "yes");
        table_put_number(table, (double)id);
    }
    return table;
}
