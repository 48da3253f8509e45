/* Filtering, sorting and wrapping, without a terminal. */
#include "tests/support/support.h"
#include "ui/tui/draw.h"
#include "ui/tui/sheet_private.h"

static void assert_order(const char *filter, const char *sort, bool descending, const char *wanted)
{
    static const struct {
        const char *file, *label;
        double seconds;
    } CLIPS[] = {
        {"take10.wav", "speech", 2.5}, {"take9.wav", "sea waves", NAN},  {"ÉTÉ.wav", "music", 10},
        {"a=b.wav", "Speech", 0.25},   {"\xff.wav", "speech+music", 10},
    };
    Table *table = table_new("file,label,seconds:2,hidden");
    for (size_t i = 0; i < G_N_ELEMENTS(CLIPS); i++) {
        table_put_text(table, CLIPS[i].file);
        table_put_text(table, CLIPS[i].label);
        table_put_number(table, CLIPS[i].seconds);
        table_put_text(table, "secret");
    }
    Content *content = content_new(table, "file<,label*,seconds=length?");
    g_autoptr(GArray) order = content_arrange(content, filter, sort, descending, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < order->len; i++)
        g_string_append_printf(found, "%u", g_array_index(order, uint32_t, i));
    g_assert_cmpstr(found->str, ==, wanted);
    content_unref(content);
}

static void test_filter(void)
{
    static const char *const CASES[][2] = {
        {"", "01234"},
        {"SPEECH", "034"},
        {"speech take", "0"},
        {"été", "2"},
        {"label=speech", "03"},
        {"lab!=speech", "124"},
        {"seconds>2.5", "24"},
        {"length>=2.5", "024"},
        {"seconds<1", "3"},
        {"seconds=10", "24"},
        {"seconds!=10", "013"},
        {"label='sea waves'", "1"},
        {"a=b", "3"},
        {"2.50", "0"},
        {"secret", ""},
        {"label=", "01234"},
        {"'", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_order(CASES[i][0], NULL, false, CASES[i][1]);
}

static void test_sort(void)
{
    assert_order("", "seconds", false, "30241");
    assert_order("", "seconds", true, "24031");
    assert_order("take", "file", false, "10");
}

static void test_wrap(void)
{
    g_autoptr(Cells) cells = cells_new(0, 0, false, 0);
    g_autoptr(GPtrArray) lines = draw_wrap(cells, "one two three\n\n뉴스뉴스뉴스\033\n", 7);
    g_ptr_array_add(lines, NULL);
    g_autofree char *joined = g_strjoinv("|", (char **)lines->pdata);
    g_assert_cmpstr(joined, ==, "one two|three||뉴스뉴|스뉴스\\|x1b");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/screen/filter", test_filter);
    g_test_add_func("/screen/sort", test_sort);
    g_test_add_func("/screen/wrap", test_wrap);
    return test_run();
}
