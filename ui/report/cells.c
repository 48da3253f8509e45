#include "ui/report/cells.h"

#include "ui/report/text.h"

#include <math.h>

enum { CUBE_START = 16, GREYS_START = 232 };

Cells *cells_new(int width, int height, bool ascii, int colours)
{
    Cells *cells = g_new(Cells, 1);
    *cells = (Cells){MAX(width, 0), MAX(height, 0), ascii, colours, NULL};
    const size_t count = (size_t)cells->width * cells->height;
    cells->cells = g_new(ScreenCell, count);
    for (size_t i = 0; i < count; i++)
        cells->cells[i] = (ScreenCell){{' '}, STYLE(0)};
    return cells;
}

void cells_free(Cells *cells)
{
    if (cells)
        g_free(cells->cells);
    g_free(cells);
}

uint32_t cells_colour_rgb(Colour colour)
{
    if (colour >= GREYS_START)
        return (8 + 10 * (colour - GREYS_START)) * 0x010101;
    if (colour < CUBE_START)
        return (colour & 1) * 0xcd0000 + (colour >> 1 & 1) * 0xcd00 + (colour >> 2 & 1) * 0xcd;
    uint32_t rgb = 0;
    for (int place = 36; place; place /= 6) {
        const int level = (colour - CUBE_START) / place % 6;
        rgb = rgb << 8 | (level ? 55 + 40 * level : 0);
    }
    return rgb;
}

/* Of eight colours, the one with the same hue. Greys would vanish on some theme, so they go. */
static Colour supported(const Cells *cells, Colour colour)
{
    if (colour < cells->colours)
        return colour;
    if (!cells->colours)
        return COLOUR_DEFAULT;
    const uint32_t rgb = cells_colour_rgb(colour);
    const uint32_t red = rgb >> 16, green = rgb >> 8 & 0xff, blue = rgb & 0xff;
    const uint32_t strong = MAX(red, MAX(green, blue)) * 6 / 10;
    const int basic = (red > strong) + 2 * (green > strong) + 4 * (blue > strong);
    return (Colour)(basic == 0 || basic == 7 ? COLOUR_DEFAULT : basic);
}

static ScreenCell *cell_at(const Cells *cells, int x, int y)
{
    const bool inside = x >= 0 && x < cells->width && y >= 0 && y < cells->height;
    return inside ? &cells->cells[(size_t)y * cells->width + x] : NULL;
}

static void blank(ScreenCell *cell)
{
    *cell = (ScreenCell){{' '}, cell->style};
}

/* Overwriting one half of a wide character blanks the other. */
static ScreenCell *store(Cells *cells, int x, int y, Style style, gunichar character)
{
    ScreenCell *cell = cell_at(cells, x, y);
    if (!cell)
        return NULL;
    if (!cell->characters[0] && x > 0)
        blank(cell - 1);
    if (x + 1 < cells->width && !cell[1].characters[0])
        blank(cell + 1);
    style.foreground = supported(cells, style.foreground);
    style.background = supported(cells, style.background);
    *cell = (ScreenCell){{character}, style};
    return cell;
}

void cells_put(Cells *cells, int x, int y, Style style, gunichar character)
{
    if (cells->ascii && character > '~')
        character = (gunichar)text_ascii_symbol(character);
    store(cells, x, y, style, character < ' ' ? '?' : character);
}

static ScreenCell *store_wide(Cells *cells, int x, int y, Style style, gunichar character)
{
    ScreenCell *right = store(cells, x + 1, y, style, ' ');
    ScreenCell *left = store(cells, x, y, style, right ? character : ' ');
    if (!left || !right)
        return NULL;
    right->characters[0] = 0;
    return left;
}

static void add_mark(ScreenCell *cell, gunichar mark)
{
    if (cell && !cell->characters[2])
        cell->characters[cell->characters[1] ? 2 : 1] = mark;
}

int cells_text_width(const Cells *cells, const char *text)
{
    g_autofree char *visible = text_visible(text ? text : "", cells->ascii);
    return text_width(visible);
}

int cells_text(Cells *cells, int x, int y, int width, Style style, const char *text)
{
    if (width <= 0 || !text)
        return 0;
    g_autofree char *visible = text_visible(text, cells->ascii);
    const bool cut = text_width(visible) > width;
    ScreenCell *last = NULL;
    int used = 0;
    for (const char *at = visible; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const int columns = text_character_width(character);
        if (used + columns > width - cut)
            break;
        if (columns)
            last = (columns == 2 ? store_wide : store)(cells, x + used, y, style, character);
        else
            add_mark(last, character);
        used += columns;
    }
    if (cut)
        cells_put(cells, x + used, y, style, U'…');
    return used + cut;
}

static Rect clipped(const Cells *cells, Rect rect)
{
    const int x = MAX(rect.x, 0), y = MAX(rect.y, 0);
    return (Rect){x, y, MIN(rect.x + rect.width, cells->width) - x,
                  MIN(rect.y + rect.height, cells->height) - y};
}

void cells_fill(Cells *cells, Rect rect, Style style, gunichar character)
{
    rect = clipped(cells, rect);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            cells_put(cells, x, y, style, character);
}

void cells_add_flags(Cells *cells, Rect rect, StyleFlags flags)
{
    rect = clipped(cells, rect);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            cell_at(cells, x, y)->style.flags |= (uint8_t)flags;
}

void cells_meter(Cells *cells, int x, int y, int width, double fraction, Style style)
{
    const int full = fraction > 0 ? (int)lround(MIN(fraction, 1) * width) : 0;
    for (int i = 0; i < width; i++)
        cells_put(cells, x + i, y, style, i < full ? U'█' : U'░');
}

Style cells_series_style(const Cells *cells, int series)
{
    /* Okabe and Ito's hues, at a lightness that stands out from both black and white. */
    static const Colour RICH[] = {32, 166, 36, 169, 136, 98, 74, 244, 131, 64};
    static const Colour BASIC[] = {6, 1, 2, 5, 3, 4};
    Style style = STYLE(0);
    if (cells->colours >= 256)
        style.foreground = RICH[(size_t)series % G_N_ELEMENTS(RICH)];
    else if (cells->colours)
        style.foreground = BASIC[(size_t)series % G_N_ELEMENTS(BASIC)];
    return style;
}

char *cells_to_text(const Cells *cells)
{
    GString *text = g_string_new(NULL);
    for (int y = 0; y < cells->height; y++) {
        for (int x = 0; x < cells->width; x++)
            for (const gunichar *character = cell_at(cells, x, y)->characters; *character;
                 character++)
                g_string_append_unichar(text, *character);
        while (text->len && text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
