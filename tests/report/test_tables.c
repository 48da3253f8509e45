#include "src/formats/csv.h"
#include "tests/support/support.h"
#include "ui/report/tables.h"
#include "ui/report/text.h"

#include <jansson.h>
#include <string.h>

/* A `width` asks for fitted text, whatever the format. */
static char *written(const Table *table, TableFormat format, int width)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (width)
        table_write_fitted(table, width, false, stream);
    else
        table_write(table, format, stream);
    fclose(stream);
    return text;
}

static void assert_written(const Table *table, TableFormat format, const char *expected)
{
    g_autofree char *text = written(table, format, 0);
    g_assert_cmpstr(text, ==, expected);
}

static Table *awkward_table(void)
{
    static const char *const LABELS[] = {"=1+1", "a|b", "50%_x", "뉴스\x1b[1m"};
    static const char *const SETTINGS[] = {"clean", "-15", "+5", NULL};
    static const double VALUES[] = {99.24, -3, NAN, 100};
    Table *table = table_new("label,snr_db,value:1");
    table_set_title(table, "R&D");
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        table_put_text(table, LABELS[i]);
        table_put_setting(table, SETTINGS[i]);
        table_put_number(table, VALUES[i]);
    }
    return table;
}

static void test_formats(void)
{
    g_autoptr(Table) table = awkward_table();
    assert_written(table, FORMAT_TABLE,
                   "R&D\n"
                   "label        snr_db  value\n"
                   "=1+1          clean   99.2\n"
                   "a|b             -15   -3.0\n"
                   "50%_x            +5\n"
                   "뉴스\\x1b[1m          100.0\n");
    assert_written(table, FORMAT_CSV,
                   "label,snr_db,value\n'=1+1,clean,99.2\na|b,-15,-3.0\n50%_x,+5,\n"
                   "뉴스\x1b[1m,,100.0\n");
    assert_written(table, FORMAT_MARKDOWN,
                   "Table: R\\&D\n\n| label | snr_db | value |\n|---|---:|---:|\n"
                   "| =1+1 | clean | 99.2 |\n| a\\|b | -15 | -3.0 |\n| 50%\\_x | +5 |  |\n"
                   "| 뉴스\\\\x1b\\[1m |  | 100.0 |\n");
    g_autofree char *latex = written(table, FORMAT_LATEX, 0);
    assert_contains(latex, "\\caption{R\\&D}\n\\begin{tabular}{lrr}\n\\toprule\nlabel & snr\\_db");
    assert_contains(latex, "a\\textbar{}b & $-$15 & $-$3.0 \\\\\n50\\%\\_x & +5 &  \\\\\n");
    assert_contains(latex, "\\bottomrule\n\\end{tabular}\n\\end{table}\n");
}

static void test_json(void)
{
    g_autoptr(Table) table = awkward_table();
    table_put_text(table, "caf\xe9");
    table_put_setting(table, ".5");
    table_put_number(table, INFINITY);
    g_autofree char *text = written(table, FORMAT_JSON, 0);
    json_t *found = json_loads(text, 0, NULL);
    json_t *expected =
        json_pack("[{sssssf}{sssisf}{sssisn}{sssnsf}{sssfsn}]", "label", "=1+1", "snr_db", "clean",
                  "value", 99.2, "label", "a|b", "snr_db", -15, "value", -3.0, "label", "50%_x",
                  "snr_db", 5, "value", "label", "뉴스\x1b[1m", "snr_db", "value", 100.0, "label",
                  "caf\\xe9", "snr_db", 0.5, "value");
    g_assert_true(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
    table_clear_rows(table);
    assert_written(table, FORMAT_JSON, "[]\n");
}

static void test_csv_reads_back(void)
{
    static const char *const TEXTS[] = {"-x.wav", "'=x", "a,\"b\"\nc", "x;=1", "-5,-10", "-", "@a"};
    g_autoptr(Table) table = table_new("file,n");
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        table_put_text(table, TEXTS[i]);
        table_put_number(table, -1);
    }
    g_autofree char *text = written(table, FORMAT_CSV, 0);
    assert_contains(text, "\n'-x.wav,-1\n");
    assert_contains(text, "\n\"-5,-10\",-1\n-,-1\n");
    test_write("table.csv", text);
    g_autoptr(Table) read = csv_read("table.csv", (const char *[]){"file", NULL}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        g_assert_cmpstr(table_get(read, i, "file").text, ==, TEXTS[i]);

    g_autoptr(Table) names = table_new("file");
    table_put_text(names, "\xe9.wav");
    table_put_text(names, "\xe8.wav");
    table_put_text(names, NULL);
    assert_written(names, FORMAT_CSV, "file\n\\xe9.wav\n\\xe8.wav\n\"\"\n");
}

static void test_fitted(void)
{
    enum { CLASSES = 24 };
    g_autoptr(Table) table = table_new("features,snr_db");
    for (int i = 0; i < CLASSES; i++)
        table_add_column(table, 1, "clip_recall_class%d", i);
    table_put_text(table, "mfcc-stats");
    table_put_setting(table, "-15");
    for (int i = 0; i < CLASSES; i++)
        table_put_number(table, 70.5 + i);
    for (int width = 30; width < 600; width += 7) {
        g_autofree char *text = written(table, FORMAT_TABLE, width);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_assert_cmpint(text_width(*line), <=, width);
            g_assert_cmpint(!strstr(*line, ".5"), ==, !g_str_has_prefix(*line, "mfcc-stats "));
        }
        for (int i = 0; i < CLASSES; i++) {
            g_autofree char *value = g_strdup_printf(" %.1f", 70.5 + i);
            assert_contains(text, value);
        }
    }
    g_autoptr(Table) small = table_new("id,frame_accuracy:1,clip_accuracy:1");
    table_put_number(small, 7);
    table_put_number(small, 90);
    table_put_number(small, 95);
    g_autofree char *text = written(small, FORMAT_TABLE, 24);
    g_assert_cmpstr(text, ==,
                    "      frame_     clip_\nid  accuracy  accuracy\n 7      90.0      95.0\n");
}

static void test_pivot(void)
{
    static const char *const ROWS[][5] = {{"sar", "lda", "5", "clean", "90"},
                                          {"sar", "lda", "5", "-5", "70"},
                                          {"sar", "svm", "5", "clean", "95"},
                                          {"mfcc", "svm", "9", "-5", "60"}};
    static const char *const SETTINGS[] = {"features", "srr_db", "classifier", "absent", NULL};
    g_autoptr(Table) table = table_new("features,classifier,srr_db,snr_db,accuracy");
    for (size_t row = 0; row < G_N_ELEMENTS(ROWS); row++)
        for (int column = 0; column < 5; column++)
            table_put_setting(table, ROWS[row][column]);
    table_set_title(table, "Result 1");
    g_autoptr(Table) pivot = table_pivot(table, "features", "snr_db", "accuracy", SETTINGS, NULL);
    g_assert_cmpstr(pivot->title, ==, "Result 1; accuracy");
    assert_written(pivot, FORMAT_CSV,
                   "features,classifier,clean,-5\nsar,lda,90,70\nsar,svm,95,\nmfcc,svm,,60\n");
    g_autoptr(Table) two =
        table_pivot(table, "features,classifier", "snr_db", "accuracy,srr_db", NULL, NULL);
    g_assert_cmpfloat(table_get(two, 2, "srr_db -5").number, ==, 9);

    g_autoptr(GError) error = NULL;
    g_assert_null(table_pivot(table, "features", "snr_db", "accuracy", NULL, &error));
    assert_contains(error->message, "several values of accuracy");
    g_clear_error(&error);
    g_assert_null(table_pivot(table, "feature", "snr_db", "accuracy", SETTINGS, &error));
    assert_contains(error->message, "features");
    g_assert_true(error_is(error, ERROR_USAGE));
}

static void test_names(void)
{
    TableFormat format = FORMAT_TABLE;
    g_assert_true(table_format_of_path("a.b/T.TEX", &format));
    g_assert_cmpint(format, ==, FORMAT_LATEX);
    g_assert_false(table_format_of_path("a.csv/b", &format));
    g_assert_true(table_format_named("json", &format, NULL));
    g_assert_cmpint(format, ==, FORMAT_JSON);
    g_assert_false(table_format_named("xml", &format, NULL));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/tables/formats", test_formats);
    g_test_add_func("/tables/json", test_json);
    g_test_add_func("/tables/csv-reads-back", test_csv_reads_back);
    g_test_add_func("/tables/fitted", test_fitted);
    g_test_add_func("/tables/pivot", test_pivot);
    g_test_add_func("/tables/names", test_names);
    return test_run();
}
