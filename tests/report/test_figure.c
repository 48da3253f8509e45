#include "src/base/random.h"
#include "tests/support/support.h"
#include "ui/report/figure.h"
#include "ui/report/scale.h"

#include <string.h>

static const char *const CLASSES[] = {"=1+1", "a|b <&>", "50%_x", "뉴스\x1b\xe9", NULL};

static char *drawn(const Figure *figure, int width, int height)
{
    g_autoptr(Cells) cells = cells_new(width, height, false, 0);
    figure_draw(figure, cells, (Rect){0, 0, width, height});
    return cells_to_text(cells);
}

static void assert_drawn(const Figure *figure, int width, int height, const char *expected)
{
    g_autofree char *text = drawn(figure, width, height);
    g_assert_cmpstr(text, ==, expected);
}

static void assert_ticks(Axis axis, double length, const char *expected)
{
    const Scale scale = scale_fit(&axis, EXTENT_EMPTY, 0, false);
    Ticks ticks;
    scale_ticks(&scale, (Ruler){length, 8, 2, 1}, &ticks);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (int i = 0; i < ticks.count; i++)
        g_string_append_printf(labels, "%s%s", i ? " " : "", tick_label(&ticks.ticks[i]));
    g_assert_cmpstr(labels->str, ==, expected);
}

static void test_ticks(void)
{
    assert_ticks((Axis){.from = 0, .to = 100}, 35, "0 25 50 75 100");
    assert_ticks((Axis){.from = -0.3, .to = 0.3}, 30, "-0.2 0 0.2");
    assert_ticks((Axis){.from = 0, .to = 8000}, 40, "0 2k 4k 6k 8k");
    assert_ticks((Axis){.from = 50, .to = 8000, .logarithmic = true}, 70,
                 "50 100 200 500 1k 2k 5k");
    assert_ticks((Axis){.from = 440, .to = 460, .logarithmic = true}, 20, "440 450 460");
    assert_ticks((Axis){.from = 0, .to = 90, .clock = true}, 30, "0:00 0:30 1:00 1:30");
    assert_ticks((Axis){.from = 83, .to = 84, .clock = true}, 20, "1:23.0 1:23.5 1:24.0");
    assert_ticks((Axis){.from = 3600, .to = 3600.0002}, 24, "3600.0000 3600.0001 3600.0002");
}

/* These plots are too narrow for axes, so every cell is data. */
static Panel *bare_panel(Figure *figure, double width, double height)
{
    return figure_add_panel(figure, NULL, (Axis){.to = width}, (Axis){.to = height}, 1);
}

static void test_line_is_clipped(void)
{
    g_autoptr(Figure) figure = figure_new();
    const Point points[] = {{-1e9, 0.9}, {1e9, 0.9}, {0, NAN}, {-5, 0.1},
                            {0.45, 0.1}, {0, NAN},   {7, 7}};
    panel_add_line(bare_panel(figure, 1, 1), NULL, points, NULL, G_N_ELEMENTS(points));
    assert_drawn(figure, 4, 1, "⣉⣉⠉⠉\n");
}

static void test_wave_keeps_a_click(void)
{
    enum { COUNT = 100001 };
    g_autofree float *samples = g_new0(float, COUNT);
    samples[56789] = 1;
    g_autoptr(Figure) figure = figure_new();
    panel_add_wave(bare_panel(figure, 1, 1), NULL, samples, COUNT, 0, 1);
    assert_drawn(figure, 4, 1, "⣀⣀⣇⣀\n");
}

static void test_boxes(void)
{
    const Box boxes[] = {
        {1, 2, 1, 2, 1}, {0, 3, 1, 2, 0}, {3.5F, 3.5F, 0.5F, 0.5F, 0.6F}, {9, 10, 0, 2, 1}};
    g_autoptr(Figure) figure = figure_new();
    panel_add_boxes(bare_panel(figure, 4, 2), (Axis){.to = 1}, boxes, G_N_ELEMENTS(boxes), -1);
    assert_drawn(figure, 4, 2, "░█░\n   ▓\n");
}

static void test_bars_and_lanes(void)
{
    g_autoptr(Figure) bars = figure_new();
    Panel *panel = figure_add_panel(bars, NULL, (Axis){0}, (Axis){.to = 16}, 1);
    panel_add_bars(panel, NULL, (double[]){4, 12, 99, NAN}, 4);
    assert_drawn(bars, 4, 2, " ▄█\n▄██\n");

    /* The tallest bar leaves a row for its marker. */
    g_autoptr(Figure) pair = figure_new();
    panel = figure_add_panel(pair, NULL, (Axis){0}, (Axis){0}, 1);
    panel_add_bars(panel, NULL, (double[]){5}, 1);
    panel_add_bars(panel, NULL, (double[]){2}, 1);
    assert_drawn(pair, 3, 6, "●\n█\n█\n█×\n█▒\n█▒\n");

    g_autoptr(Figure) lanes = figure_new();
    panel = figure_add_panel(lanes, NULL, (Axis){.to = 8}, (Axis){.categories = CLASSES + 2}, 1);
    panel_add_lanes(panel, (LaneSpan[]){{0, 3, 1, 0, NULL}, {2, 99, 0.4, 1, NULL}}, 2, -1);
    assert_drawn(lanes, 8, 2, "▇▇▇\n  ▃▃▃▃▃▃\n");
}

static void test_matrix_follows_the_choice(void)
{
    enum { SIDE = 50 };
    g_auto(GStrv) names = g_new0(char *, SIDE + 1);
    g_autofree double *values = g_new0(double, SIDE *SIDE);
    for (int i = 0; i < SIDE; i++)
        names[i] = g_strdup_printf("class%d", i);
    values[41 * SIDE + 37] = 77;
    const Axis axis = {.categories = (const char *const *)names};
    g_autoptr(Figure) figure = figure_new();
    panel_add_matrix(figure_add_panel(figure, NULL, axis, axis, 1), (Axis){0}, values, NULL,
                     41 * SIDE + 37);
    g_autofree char *text = drawn(figure, 60, 12);
    assert_contains(text, "42 class41▸");
    assert_contains(strstr(text, "42 class41▸"), "77");
    assert_contains(text, "→");
    assert_lacks(text, "class2");
}

static double any_value(Random *random)
{
    static const double ODD[] = {0, NAN, INFINITY, -INFINITY, 1e30, -1e30, 1e-30};
    const size_t pick = random_below(random, 60);
    return pick < G_N_ELEMENTS(ODD) ? ODD[pick] : 5 * random_uniform(random) - 1;
}

static Axis any_axis(Random *random)
{
    const size_t kind = random_below(random, 8);
    Axis axis = {.label = CLASSES[random_below(random, 5)],
                 .logarithmic = kind == 0,
                 .categories = kind == 1 ? CLASSES : NULL,
                 .clock = kind == 2};
    if (random_below(random, 2)) {
        axis.from = any_value(random);
        axis.to = any_value(random);
    }
    return axis;
}

enum { KINDS = 7, ITEMS = 16 };

static void add_any_panel(Figure *figure, Random *random, size_t kind)
{
    Point points[ITEMS];
    double values[ITEMS];
    float samples[ITEMS];
    Box boxes[ITEMS];
    LaneSpan spans[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        const double a = any_value(random), b = any_value(random), c = any_value(random);
        points[i] = (Point){a, b};
        values[i] = c;
        samples[i] = (float)c;
        boxes[i] = (Box){(float)a, (float)b, (float)b, (float)c, (float)a};
        spans[i] = (LaneSpan){a, b, c, i % 6 - 1, CLASSES[i % 5]};
    }
    const size_t count = random_below(random, ITEMS + 1);
    const ssize_t chosen = (ssize_t)random_below(random, ITEMS + 4) - 2;
    Axis x = any_axis(random), y = any_axis(random);
    if (kind == 0)
        x.categories = y.categories = CLASSES;
    Panel *panel =
        figure_add_panel(figure, CLASSES[random_below(random, 5)], x, y, 1 + (double)kind);
    if (kind == 0)
        panel_add_matrix(panel, any_axis(random), values, count % 2 ? values : NULL, chosen);
    else if (kind == 1)
        panel_add_gallery(panel, samples, CLASSES, count / 4, count % 5, chosen);
    else if (kind == 2)
        panel_add_boxes(panel, any_axis(random), boxes, count, chosen);
    else if (kind == 3)
        panel_add_lanes(panel, spans, count, chosen);
    else if (kind == 4)
        panel_add_wave(panel, CLASSES[1], samples, count, points[0].x, points[0].y);
    for (size_t i = 0; i <= count % 3 && kind == 5; i++)
        panel_add_bars(panel, CLASSES[i], values, count);
    if (kind == 6) {
        panel_add_line(panel, CLASSES[2], points, values, count);
        panel_add_scatter(panel, CLASSES[3], points, count);
    }
    panel_add_level(panel, CLASSES[count % 5], any_value(random));
    panel_add_cursor(panel, any_value(random));
}

static void test_any_figure_stays_inside(void)
{
    enum { BORDER = 3 };
    Random random = random_new(1, "figures");
    for (int trial = 0; trial < 1000; trial++) {
        g_autoptr(Figure) figure = figure_new();
        for (int i = 0; i <= trial % 3; i++)
            add_any_panel(figure, &random, random_below(&random, KINDS));
        const int width = (int)random_below(&random, trial % 2 ? 90 : 20);
        const int height = (int)random_below(&random, trial % 5 ? 24 : 4);
        const bool ascii = trial % 4 == 0;
        g_autoptr(Cells) cells =
            cells_new(width + 2 * BORDER, height + 2 * BORDER, ascii, trial % 7 ? 256 : 0);
        figure_draw(figure, cells, (Rect){BORDER, BORDER, width, height});
        for (int i = 0; i < cells->width * cells->height; i++) {
            const int x = i % cells->width - BORDER, y = i / cells->width - BORDER;
            if (x < 0 || x >= width || y < 0 || y >= height)
                g_assert_cmpuint(cells->cells[i].characters[0], ==, ' ');
            if (ascii)
                g_assert_cmpuint(cells->cells[i].characters[0], <, 0x7f);
        }
    }
}

static char *exported(const Figure *figure, const char *path)
{
    g_autoptr(GError) error = NULL;
    char *bytes = NULL;
    figure_export(figure, path, &error);
    g_assert_no_error(error);
    g_assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
    return bytes;
}

static void collect_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                         void *texts, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(texts, text, (gssize)length);
}

static void test_export(void)
{
    g_autoptr(Figure) figure = figure_new();
    Panel *panel = figure_add_panel(figure, "Title", (Axis){.categories = CLASSES}, (Axis){0}, 1);
    panel_add_bars(panel, "speech", (double[]){1, 2, 3, 4}, 4);
    g_autofree char *png = exported(figure, "a.PNG");
    g_assert_cmpmem(png, 4, "\x89PNG", 4);
    g_assert_cmpint((guchar)png[18] << 8 | (guchar)png[19], ==, 1050); /* 3.5 inches */
    g_autofree char *pdf = exported(figure, "a.pdf");
    g_assert_cmpmem(pdf, 4, "%PDF", 4);

    g_autofree char *svg = exported(figure, "a.svg");
    g_autoptr(GString) texts = g_string_new(NULL);
    const GMarkupParser parser = {.text = collect_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, texts, NULL);
    g_assert_true(g_markup_parse_context_parse(context, svg, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    assert_contains(texts->str, "=1+1\na|b <&>\n50%_x\n뉴스\\x1b\\xe9\n");

    g_autoptr(GError) error = NULL;
    g_assert_false(figure_export(figure, "absent/a.png", &error));
    assert_contains(error->message, "absent/a.png");
    g_assert_false(figure_is_image_path("a.csv"));
}

static void test_any_figure_exports(void)
{
    Random random = random_new(1, "exports");
    for (size_t trial = 0; trial < 4 * KINDS; trial++) {
        g_autoptr(Figure) figure = figure_new();
        add_any_panel(figure, &random, trial % KINDS);
        g_autofree char *svg = exported(figure, "any.svg");
        assert_lacks(svg, "nan ");
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/figure/ticks", test_ticks);
    g_test_add_func("/figure/line-is-clipped", test_line_is_clipped);
    g_test_add_func("/figure/wave-keeps-a-click", test_wave_keeps_a_click);
    g_test_add_func("/figure/boxes", test_boxes);
    g_test_add_func("/figure/bars-and-lanes", test_bars_and_lanes);
    g_test_add_func("/figure/matrix-follows-the-choice", test_matrix_follows_the_choice);
    g_test_add_func("/figure/any-stays-inside", test_any_figure_stays_inside);
    g_test_add_func("/figure/export", test_export);
    g_test_add_func("/figure/any-exports", test_any_figure_exports);
    return test_run();
}
