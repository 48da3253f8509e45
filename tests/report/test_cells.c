#include "src/base/random.h"
#include "tests/support/support.h"
#include "ui/report/cells.h"
#include "ui/report/text.h"

#include <math.h>

static void assert_taken(char *text, const char *expected)
{
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

static void test_visible(void)
{
    assert_taken(text_visible("a\tb\n\x1b[2J\xe9\xc2\x9b\xe2\x80", false),
                 "a\\tb\\n\\x1b[2J\\xe9\\u009b\\xe2\\x80");
    assert_taken(text_visible("été 뉴 › ±1", true), "ete \\ub274 > +-1");
    g_assert_cmpint(text_width("e\u0301뉴a"), ==, 4);
    assert_taken(text_clock(41.2), "0:41");
    assert_taken(text_clock(3723), "1:02:03");
    assert_taken(text_clock(NAN), "0:00");
}

static void test_any_bytes(void)
{
    Random random = random_new(1, "bytes");
    for (int trial = 0; trial < 5000; trial++) {
        char bytes[8] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)random_below(&random, 256);
        g_autofree char *visible = text_visible(bytes, false);
        g_autofree char *ascii = text_visible(bytes, true);
        g_assert_true(g_utf8_validate(visible, -1, NULL) && g_str_is_ascii(ascii));
        for (const char *at = visible; *at; at = g_utf8_next_char(at))
            g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
        assert_taken(text_visible(visible, false), visible);
    }
}

static void test_wide_characters(void)
{
    g_autoptr(Cells) cells = cells_new(6, 4, false, 256);
    g_assert_cmpint(cells_text(cells, 0, 0, 4, STYLE(0), "뉴스뉴"), ==, 3);
    cells_text(cells, -1, 1, 20, STYLE(0), "뉴스뉴스");
    cells_text(cells, 0, 2, 6, STYLE(0), "뉴스뉴");
    cells_text(cells, 1, 2, 2, STYLE(0), "가");
    g_assert_cmpint(cells_text(cells, 0, 3, 2, STYLE(0), "e\u0301x"), ==, 2);
    assert_taken(cells_to_text(cells), "뉴…\n 스뉴\n 가 뉴\ne\u0301x\n");
}

static void test_poor_terminals(void)
{
    g_autoptr(Cells) plain = cells_new(8, 2, true, 0);
    cells_meter(plain, 0, 0, 8, 0.25, (Style){33, 1, STYLE_BOLD});
    cells_fill(plain, (Rect){-3, 1, 6, 9}, STYLE(0), U'─');
    assert_taken(cells_to_text(plain), "##......\n---\n");
    g_assert_cmpint(plain->cells[0].style.foreground, ==, COLOUR_DEFAULT);
    g_assert_cmpint(plain->cells[0].style.background, ==, COLOUR_DEFAULT);

    g_autoptr(Cells) basic = cells_new(1, 1, false, 8);
    cells_put(basic, 0, 0, (Style){196, 244, 0}, 'x');
    g_assert_cmpint(basic->cells[0].style.foreground, ==, 1);
    g_assert_cmpint(basic->cells[0].style.background, ==, COLOUR_DEFAULT);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/text/visible", test_visible);
    g_test_add_func("/text/any-bytes", test_any_bytes);
    g_test_add_func("/cells/wide-characters", test_wide_characters);
    g_test_add_func("/cells/poor-terminals", test_poor_terminals);
    return test_run();
}
