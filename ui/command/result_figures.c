#include "ui/command/result_figures.h"

#include <string.h>

static const char *const unit_names[UNIT_COUNT] = {"Frame", "Clip"};

/* The caller frees it. */
static char *marked(const Result *result, const char *title)
{
    return g_strconcat(result->uses_test_labels ? "USES THE TEST LABELS. " : "", title, NULL);
}

/* Free the array alone. */
static const char **terminated(const GPtrArray *names)
{
    const char **copy = g_new0(const char *, names->len + 1);
    for (size_t i = 0; i < names->len; i++)
        copy[i] = names->pdata[i];
    return copy;
}

static bool has_level(const ResultRow *row, const char *level)
{
    return g_strcmp0(row->snr, level) == 0;
}

static GPtrArray *noise_levels(const Result *result)
{
    GPtrArray *levels = g_ptr_array_new();
    for (size_t row = 0; row < result->rows->len; row++) {
        const char *level = result_row(result, row)->snr;
        if (!g_ptr_array_find_with_equal_func(levels, level, g_str_equal, NULL))
            g_ptr_array_add(levels, (char *)level);
    }
    return levels;
}

static void append_level(GString *name, const ResultRow *row)
{
    if (has_level(row, "noise"))
        g_string_append(name, ", noise alone");
    else if (!has_level(row, "clean"))
        g_string_append_printf(name, ", SNR %s dB", row->snr);
}

Figure *result_confusion_figure(const Result *result, size_t row, Unit unit, ssize_t chosen)
{
    g_autoptr(Scores) scores = result_scores(result, row, unit);
    g_autofree char *name = result_row_name(result, row);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%ss: %s", unit_names[unit], name);
    append_level(text, result_row(result, row));
    g_autofree char *title = marked(result, text->str);
    g_autofree const char **classes = terminated(result->classes);
    Figure *figure = figure_new();
    Panel *panel = figure_add_panel(figure, title, (Axis){"said", .categories = classes},
                                    (Axis){"true", .categories = classes}, 1);
    panel_add_matrix(panel, (Axis){"% of the true class", .to = 100}, scores->shares,
                     result->folds > 1 ? scores->shares_sd : NULL, chosen);
    return figure;
}

/* A row of the result as a point of a named curve. */
typedef struct {
    char *curve;
    Point point;
    double spread;
} Mark;

static void mark_clear(void *mark)
{
    g_free(((Mark *)mark)->curve);
}

static GArray *marks_new(void)
{
    GArray *marks = g_array_new(false, false, sizeof(Mark));
    g_array_set_clear_func(marks, mark_clear);
    return marks;
}

static int compare_marks(const void *a, const void *b)
{
    const double left = ((const Mark *)a)->point.x, right = ((const Mark *)b)->point.x;
    return (left > right) - (left < right);
}

/* Curves come in the order of their first rows, since sorting is stable. */
static void add_curves(Panel *panel, GArray *marks)
{
    g_array_sort(marks, compare_marks);
    g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Point *points = g_new(Point, marks->len);
    g_autofree double *spreads = g_new(double, marks->len);
    for (size_t first = 0; first < marks->len; first++) {
        char *curve = g_array_index(marks, Mark, first).curve;
        if (!g_hash_table_add(drawn, curve))
            continue;
        size_t count = 0;
        for (size_t i = first; i < marks->len; i++) {
            const Mark *mark = &g_array_index(marks, Mark, i);
            if (g_str_equal(mark->curve, curve)) {
                points[count] = mark->point;
                spreads[count++] = isnan(mark->spread) ? 0 : mark->spread;
            }
        }
        panel_add_line(panel, curve, points, spreads, count);
    }
}

Figure *result_snr_figure(const Result *result, Unit unit)
{
    g_autoptr(GPtrArray) levels = noise_levels(result);
    if (levels->len < 2)
        return NULL;
    g_autoptr(GArray) marks = marks_new();
    for (size_t row = 0; row < result->rows->len; row++) {
        g_autoptr(Scores) scores = result_scores(result, row, unit);
        guint place = 0;
        g_ptr_array_find_with_equal_func(levels, result_row(result, row)->snr, g_str_equal, &place);
        const Mark mark = {
            result_row_name(result, row), {place, scores->accuracy}, scores->accuracy_sd};
        g_array_append_val(marks, mark);
    }
    g_autofree const char **categories = terminated(levels);
    g_autofree char *title = marked(result, "Accuracy in noise");
    g_autofree char *label = g_strdup_printf("%s accuracy (%%)", unit_names[unit]);
    Figure *figure = figure_new();
    Panel *panel = figure_add_panel(figure, title, (Axis){"SNR (dB)", .categories = categories},
                                    (Axis){.label = label}, 1);
    add_curves(panel, marks);
    panel_add_level(panel, "chance", 100.0 / result->classes->len);
    return figure;
}

static char *curve_name(const ResultRow *row, unsigned settings)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s %s", row->features, row->classifier);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (settings & SETTING_BIT(s) && row->settings[s])
            g_string_append_printf(name, " %s %s", setting_table[s].option, row->settings[s]);
    append_level(name, row);
    return g_string_free(name, false);
}

static double typed_number(const char *typed)
{
    char *end = NULL;
    const double number = typed ? g_ascii_strtod(typed, &end) : NAN;
    return end != typed && isfinite(number) ? number : NAN;
}

/* A row to which the setting does not apply, such as MFCCs in a sweep of depth, is a flat line. */
Figure *result_sweep_figure(const Result *result, Unit unit)
{
    const unsigned varied = result_varied(result);
    if (!varied)
        return NULL;
    const Setting swept = (Setting)g_bit_nth_lsf(varied, -1);
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < result->rows->len; row++) {
        least = fmin(least, typed_number(result_row(result, row)->settings[swept]));
        most = fmax(most, typed_number(result_row(result, row)->settings[swept]));
    }
    if (least >= most)
        return NULL;
    g_autoptr(GArray) marks = marks_new();
    for (size_t index = 0; index < result->rows->len; index++) {
        const ResultRow *row = result_row(result, index);
        if (has_level(row, "noise"))
            continue;
        g_autoptr(Scores) scores = result_scores(result, index, unit);
        const double x = typed_number(row->settings[swept]);
        g_autofree char *name = curve_name(row, varied & ~(isnan(x) ? 0 : SETTING_BIT(swept)));
        for (int end = 0; end < (isnan(x) ? 2 : 1); end++) {
            const Point point = {isnan(x) ? (end ? most : least) : x, 100 - scores->accuracy};
            const Mark mark = {g_strdup(name), point, scores->accuracy_sd};
            g_array_append_val(marks, mark);
        }
    }
    const bool depth = swept == SETTING_SRR;
    g_autofree char *text =
        g_strconcat("Error against ", depth ? "depth" : setting_table[swept].option, NULL);
    g_autofree char *title = marked(result, text);
    g_autofree char *label = g_strdup_printf("%s error (%%)", unit_names[unit]);
    const Axis x = {depth ? "SRR (dB)" : setting_table[swept].column,
                    .logarithmic = !depth && least > 0 && most >= 16 * least};
    Figure *figure = figure_new();
    add_curves(figure_add_panel(figure, title, x, (Axis){.label = label}, 1), marks);
    return figure;
}

Figure *sar_figure(const GPtrArray *classes, Windows windows, const double *sar, double srr_db)
{
    enum { MOST_AS_BARS = 4 };
    const size_t scales = (size_t)windows_count(windows);
    g_auto(GStrv) sizes = g_new0(char *, scales + 1);
    for (size_t scale = 0; scale < scales; scale++) {
        const int window = windows_at(windows, (int)scale);
        sizes[scale] =
            window < 1024 ? g_strdup_printf("%d", window) : g_strdup_printf("%dk", window / 1024);
    }
    g_autofree char *title = g_strdup_printf("SAR centroids, %g dB", srr_db);
    const Axis x = {"window (samples)", .categories = (const char *const *)sizes};
    Figure *figure = figure_new();
    if (classes->len <= MOST_AS_BARS) {
        Panel *panel = figure_add_panel(figure, title, x, (Axis){.label = "SAR"}, 1);
        for (size_t c = 0; c < classes->len; c++)
            panel_add_bars(panel, classes->pdata[c], sar + c * scales, scales);
        return figure;
    }
    g_autofree const char **names = terminated(classes);
    Panel *panel = figure_add_panel(figure, title, x, (Axis){.categories = names}, 1);
    panel_add_matrix(panel, (Axis){.label = "SAR"}, sar, NULL, -1);
    return figure;
}

Figure *result_sar_figure(const Result *result)
{
    return result->sar
               ? sar_figure(result->classes, DEFAULT_WINDOWS, result->sar, result->sar_srr_db)
               : NULL;
}

Figure *result_figure(const Result *result)
{
    Figure *figure = result_snr_figure(result, UNIT_CLIP);
    if (!figure)
        figure = result_sweep_figure(result, UNIT_FRAME);
    return figure ? figure : result_confusion_figure(result, 0, UNIT_CLIP, -1);
}

Figure *result_scatter_figure(const Result *result, const Rows *scatter)
{
    g_autofree char *title = marked(result, "Test frames");
    Figure *figure = figure_new();
    Panel *panel = figure_add_panel(figure, title, (Axis){.label = "first axis"},
                                    (Axis){.label = "second axis"}, 1);
    g_autofree Point *points = g_new(Point, scatter->count);
    for (size_t c = 0; c < result->classes->len; c++) {
        size_t count = 0;
        for (size_t row = 0; row < scatter->count; row++) {
            const float *values = rows_values(scatter, row);
            if (values[2] == (float)c)
                points[count++] = (Point){values[0], values[1]};
        }
        panel_add_scatter(panel, result->classes->pdata[c], points, count);
    }
    return figure;
}
