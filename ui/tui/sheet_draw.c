/* Fitting a sheet's columns to the screen, and drawing them. */
#include "ui/tui/sheet_private.h"

#include "ui/report/text.h"
#include "ui/tui/draw.h"

#include <string.h>

enum { GUTTER = 2, GAP = 2, LEAST_ELASTIC = 18, SAMPLED_ROWS = 200, WIDEST = 400 };

static int width_of(const char *text, bool ascii)
{
    g_autofree char *visible = text_visible(text, ascii);
    return MIN(text_width(visible), WIDEST);
}

static void measure_row(const Content *content, SheetColumn *shown, size_t row, bool ascii)
{
    CellBuffer buffer;
    const char *text = table_format(content->table, row, (size_t)shown->index, &buffer);
    shown->natural = MAX(shown->natural, width_of(text, ascii));
}

/* A sample gives the widths at first, and they grow with the rows that come into sight. */
static void measure_sample(const Content *content, bool ascii)
{
    const size_t rows = table_rows(content->table);
    const size_t sampled = MIN(rows, (size_t)MAX(SAMPLED_ROWS * 10 / MAX(content->count, 10), 1));
    for (int i = 0; i < content->count; i++) {
        SheetColumn *shown = &content->columns[i];
        if (shown->natural)
            continue;
        shown->natural = MAX(width_of(shown->heading, ascii), 1);
        for (size_t n = 1; n <= sampled; n++)
            measure_row(content, shown, n * rows / sampled - 1, ascii);
    }
}

int sheet_natural_width(const Sheet *sheet)
{
    measure_sample(sheet->content, !text_is_utf8());
    int width = GUTTER;
    for (int i = 0; i < sheet->content->count; i++)
        width += sheet->content->columns[i].natural + GAP;
    return width;
}

/* Optional columns give way until those that can be cut short have two fifths of the room each.
 * Returns the gap between columns. */
static int fit(const Content *content, int room)
{
    int spare = room + GAP, kept = content->count, wanted = 0;
    for (int i = 0; i < content->count; i++) {
        SheetColumn *shown = &content->columns[i];
        shown->width = shown->elastic ? MIN(shown->natural, LEAST_ELASTIC) : shown->natural;
        spare -= shown->width + GAP;
        if (!shown->optional)
            wanted += MAX(MIN(shown->natural, room * 2 / 5) - shown->width, 0);
    }
    for (int i = content->count - 1; i >= 0 && spare < wanted; i--) {
        if (content->columns[i].optional) {
            spare += content->columns[i].width + GAP;
            content->columns[i].width = 0;
            kept--;
        }
    }
    for (bool growing = true; growing && spare > 0;) {
        growing = false;
        for (int i = 0; i < content->count && spare > 0; i++) {
            SheetColumn *shown = &content->columns[i];
            if (shown->width && shown->width < shown->natural) {
                shown->width++;
                spare--;
                growing = true;
            }
        }
    }
    return spare < 0 && spare + kept - 1 >= 0 ? 1 : GAP;
}

/* The first column stays, and the others scroll. Returns whether some are cut off on the right. */
static bool place_columns(const Sheet *sheet, Rect rect, int gap)
{
    int x = rect.x;
    bool cut = false;
    for (int i = 0; i < sheet->content->count; i++) {
        SheetColumn *shown = &sheet->content->columns[i];
        const bool wanted = shown->width && (i == 0 || i >= sheet->first_column);
        cut |= wanted && i > 0 && i > sheet->first_column && x + shown->width > rect.x + rect.width;
        shown->x = wanted && !cut ? x : -1;
        if (shown->x >= 0) {
            shown->width = MAX(MIN(shown->width, rect.x + rect.width - x), 1);
            x += shown->width + gap;
        }
    }
    return cut;
}

static bool scroll_sideways(Sheet *sheet, Rect rect)
{
    const Content *content = sheet->content;
    const int gap = fit(content, rect.width);
    while (sheet->column > 0 && !content->columns[sheet->column].width)
        sheet->column--;
    const int before = sheet->first_column;
    sheet->first_column = 1;
    if (!place_columns(sheet, rect, gap))
        return false;
    sheet->first_column = MAX(MIN(before, sheet->column), 1);
    bool cut = place_columns(sheet, rect, gap);
    while (content->columns[sheet->column].x < 0 && sheet->first_column < sheet->column) {
        sheet->first_column++;
        cut = place_columns(sheet, rect, gap);
    }
    return cut;
}

static void draw_cell(Cells *cells, const SheetColumn *shown, int y, Style style, const char *text)
{
    Rect rect = {shown->x, y, shown->width, 1};
    if (shown->numeric)
        rect_take_left(&rect, shown->width - cells_text_width(cells, text));
    if (shown->cut_start)
        draw_tail(cells, &rect, style, text);
    else
        cells_text(cells, rect.x, y, rect.width, style, text);
}

static void draw_headings(const Sheet *sheet, Cells *cells, int y, bool focused)
{
    const Content *content = sheet->content;
    for (int i = 0; i < content->count; i++) {
        const SheetColumn *shown = &content->columns[i];
        if (shown->x < 0)
            continue;
        const bool picked = focused && i == sheet->column;
        Style style = picked ? STYLE_KEY : STYLE(STYLE_BOLD);
        style.flags |= picked ? STYLE_UNDERLINE : 0;
        draw_cell(cells, shown, y, style, shown->heading);
        if (!g_strcmp0(sheet->sort, table_column(content->table, (size_t)shown->index).name))
            cells_put(cells,
                      shown->x + (shown->numeric
                                      ? shown->width
                                      : MIN(cells_text_width(cells, shown->heading), shown->width)),
                      y, STYLE_KEY, sheet->descending ? U'▾' : U'▴');
    }
}

static void draw_row(const Sheet *sheet, Cells *cells, Rect line, size_t place, bool focused)
{
    const Content *content = sheet->content;
    const SheetOptions *options = &sheet->options;
    const size_t row = g_array_index(sheet->order, uint32_t, place);
    const bool current = place == sheet->cursor && (focused || !options->still),
               barred = current && focused && !options->cells;
    Style style = options->style ? options->style(sheet->view, content->table, row) : STYLE(0);
    if (sheet->marks[row])
        style = STYLE_KEY;
    if (barred)
        style = STYLE(style.flags & STYLE_BOLD);
    if (current)
        cells_put(cells, line.x, line.y, barred ? style : STYLE_KEY, U'▸');
    if (sheet->marks[row])
        cells_put(cells, line.x + 1, line.y, style, U'•');
    for (int i = 0; i < content->count; i++) {
        const SheetColumn *shown = &content->columns[i];
        if (shown->x < 0)
            continue;
        const Rect rect = {shown->x, line.y, shown->width, 1};
        const size_t column = (size_t)shown->index;
        CellBuffer buffer;
        if (!options->paint ||
            !options->paint(sheet->view, content->table, row,
                            table_column(content->table, column).name, cells, rect))
            draw_cell(cells, shown, line.y, style,
                      table_format(content->table, row, column, &buffer));
        if (current && focused && options->cells && i == sheet->column)
            cells_add_flags(cells, (Rect){rect.x - 1, rect.y, rect.width + 2, 1}, STYLE_REVERSE);
    }
    /* Reversed, a painted meter would read the wrong way round. */
    for (int x = line.x; barred && x < line.x + line.width; x++) {
        const gunichar character = cells->cells[line.y * cells->width + x].characters[0];
        if (character < U'▀' || character > U'▓')
            cells_add_flags(cells, (Rect){x, line.y, 1, 1}, STYLE_REVERSE);
    }
}

static void draw_scrollbar(const Sheet *sheet, Cells *cells, Rect bar)
{
    const size_t count = sheet->order->len, height = (size_t)bar.height;
    if (count <= height || !count)
        return;
    const size_t length = MAX(height * height / count, 1);
    const size_t start = sheet->top * (height - length) / (count - height);
    cells_fill(cells, (Rect){bar.x, bar.y + (int)start, 1, (int)length}, STYLE_FAINT, U'┃');
}

void sheet_draw(Sheet *sheet, Cells *cells, Rect rect)
{
    const Content *content = sheet->content;
    rect.width = MIN(rect.width, cells->width - rect.x);
    rect.height = MIN(rect.height, cells->height - rect.y);
    sheet->rect = rect;
    if (rect.height < 2 || rect.width <= GUTTER + 2 || !content->count)
        return;
    const int headings = rect_take_top(&rect, 1).y;
    const Rect bar = rect_take_right(&rect, 1);
    const size_t count = sheet->order->len, page = (size_t)rect.height;
    sheet->top = MIN(sheet->top, MIN(sheet->cursor, count > page ? count - page : 0));
    sheet->top = MAX(sheet->top, sheet->cursor >= page ? sheet->cursor + 1 - page : 0);
    const size_t end = MIN(sheet->top + page, count);

    measure_sample(content, cells->ascii);
    const int first = MAX(MIN(sheet->first_column, sheet->column), 1);
    for (int i = 0; i < MIN(content->count, first + rect.width / 2); i = i ? i + 1 : first)
        for (size_t place = sheet->top; place < end; place++)
            measure_row(content, &content->columns[i], g_array_index(sheet->order, uint32_t, place),
                        cells->ascii);
    Rect columns = rect;
    rect_take_left(&columns, GUTTER);
    if (scroll_sideways(sheet, columns))
        cells_put(cells, bar.x, headings, STYLE_KEY, U'›');
    if (sheet->first_column > 1)
        cells_put(cells, rect.x, headings, STYLE_KEY, U'‹');

    const bool focused = sheet->view->sheet == sheet;
    draw_headings(sheet, cells, headings, focused);
    for (size_t place = sheet->top; place < end; place++)
        draw_row(sheet, cells, rect_take_top(&rect, 1), place, focused);
    draw_scrollbar(sheet, cells, bar);
    if (!count && *sheet->filter)
        draw_paragraph(cells, &columns, STYLE_FAINT, "No row passes the filter. Esc clears it.");
}
