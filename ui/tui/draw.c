#include "ui/tui/draw.h"

#include "ui/report/text.h"

#include <string.h>

static int available(int wanted, int room)
{
    return CLAMP(wanted, 0, MAX(room, 0));
}

Rect rect_take_top(Rect *rect, int height)
{
    const Rect strip = {rect->x, rect->y, rect->width, available(height, rect->height)};
    rect->y += strip.height;
    rect->height -= strip.height;
    return strip;
}

Rect rect_take_bottom(Rect *rect, int height)
{
    height = available(height, rect->height);
    rect->height -= height;
    return (Rect){rect->x, rect->y + rect->height, rect->width, height};
}

Rect rect_take_left(Rect *rect, int width)
{
    const Rect strip = {rect->x, rect->y, available(width, rect->width), rect->height};
    rect->x += strip.width;
    rect->width -= strip.width;
    return strip;
}

Rect rect_take_right(Rect *rect, int width)
{
    width = available(width, rect->width);
    rect->width -= width;
    return (Rect){rect->x + rect->width, rect->y, width, rect->height};
}

Rect rect_inset(Rect rect, int columns)
{
    rect_take_left(&rect, columns);
    rect_take_right(&rect, columns);
    return rect;
}

void draw_text(Cells *cells, Rect *line, Style style, const char *format, ...)
{
    if (line->height <= 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    rect_take_left(line, cells_text(cells, line->x, line->y, line->width, style, text));
}

void draw_tail(Cells *cells, Rect *line, Style style, const char *text)
{
    g_autofree char *visible = text_visible(text, cells->ascii);
    const char *start = visible;
    int width = text_width(visible);
    for (const int room = line->width - (width > line->width); width > room && *start;
         start = g_utf8_next_char(start))
        width -= text_character_width(g_utf8_get_char(start));
    draw_text(cells, line, style, "%s%s", start > visible ? "…" : "", start);
}

Rect draw_pane(Cells *cells, Rect rect, bool focused, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Rect rule = rect_take_top(&rect, 1);
    cells_fill(cells, rule, focused ? STYLE_ACCENT : STYLE_FAINT, focused ? U'═' : U'─');
    rect_take_left(&rule, 1);
    if (*title)
        draw_text(cells, &rule, focused ? STYLE_KEY : STYLE(STYLE_BOLD), " %s ", title);
    return rect;
}

Rect draw_split(Cells *cells, Rect *rect, int width)
{
    const Rect left = rect_take_left(rect, width);
    cells_fill(cells, rect_take_left(rect, 1), STYLE_FAINT, U'│');
    return left;
}

/* The end of the first line: the last space that fits, or else the last character. */
static const char *line_end(const char *text, int width)
{
    const char *space = NULL, *at = text;
    for (int used = 0; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text)
            space = at;
        used += text_character_width(g_utf8_get_char(at));
        if (used > width && at > text)
            return space ? space : at;
    }
    return at;
}

GPtrArray *draw_wrap(const Cells *cells, const char *text, int width)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph && (**paragraph || paragraph[1]); paragraph++) {
        g_autofree char *visible = text_visible(*paragraph, cells->ascii);
        const char *at = visible;
        do {
            const char *end = line_end(at, width);
            g_ptr_array_add(lines, g_strndup(at, end - at));
            at = end + strspn(end, " ");
        } while (*at);
    }
    return lines;
}

void draw_paragraph(Cells *cells, Rect *rect, Style style, const char *text)
{
    g_autoptr(GPtrArray) lines = draw_wrap(cells, text, rect->width);
    for (guint i = 0; i < lines->len && rect->height > 0; i++) {
        Rect line = rect_take_top(rect, 1);
        const bool cut = rect->height == 0 && i + 1 < lines->len;
        draw_text(cells, &line, style, "%s%s", (char *)lines->pdata[i], cut ? "…" : "");
    }
}

void draw_advice(Cells *cells, Rect rect, const char *heading, const char *lines)
{
    enum { WIDEST = 66, KEY_COLUMN = 7 };
    g_auto(GStrv) entries = g_strsplit(lines, "\n", -1);
    int width = cells_text_width(cells, heading), height = 2;
    for (char **entry = entries; *entry; entry++) {
        const char *tab = strchr(*entry, '\t');
        width = MAX(width, tab ? KEY_COLUMN + cells_text_width(cells, tab + 1)
                               : cells_text_width(cells, *entry));
    }
    width = MIN(width, MIN(WIDEST, rect.width - 2));
    for (char **entry = entries; *entry; entry++)
        height += 1 + (cells_text_width(cells, *entry) - 1) / MAX(width, 1);

    rect = (Rect){rect.x + (rect.width - width) / 2, rect.y, width, rect.height};
    rect_take_top(&rect, (rect.height - height) * 2 / 5);
    draw_paragraph(cells, &rect, STYLE(STYLE_BOLD), heading);
    rect_take_top(&rect, rect.height > height - 2);
    for (char **entry = entries; *entry; entry++) {
        char *tab = strchr(*entry, '\t');
        Rect text = rect;
        if (tab) {
            Rect key = rect_take_left(&text, KEY_COLUMN);
            draw_text(cells, &key, STYLE_KEY, "%.*s", (int)(tab - *entry), *entry);
        }
        draw_paragraph(cells, &text, STYLE(0), tab ? tab + 1 : *entry);
        rect_take_top(&rect, MAX(text.y - rect.y, 1));
    }
}
