/* Aligned text, fitted to a screen. */
#include "ui/report/tables.h"

#include "ui/report/text.h"

#include <string.h>

enum {
    GAP = 2,
    MOST_HEADER_LINES = 4,
    LAST_TEXT_WIDTH = 12, /* a last column of text may run off the line after this much */
};

typedef struct {
    int width, values_width;
    bool right, has_results; /* results are numbers that are no settings */
    char *name;
    GPtrArray *header; /* its lines */
} Field;

typedef struct {
    const Table *table;
    bool ascii;
    FILE *stream;
    Field *fields;
    size_t count, keys; /* the first `keys` columns stand in every block */
    GString *line, *scratch;
} Layout;

static const char *visible_cell(const Layout *layout, size_t row, size_t column)
{
    CellBuffer buffer;
    text_append_visible(g_string_truncate(layout->scratch, 0),
                        table_format(layout->table, row, column, &buffer), layout->ascii);
    return layout->scratch->str;
}

/* Breaks after underscores and spaces, into lines of `limit` columns where the words allow. */
static void wrap_header(Field *field, int limit)
{
    g_ptr_array_set_size(field->header, 0);
    field->width = field->values_width;
    for (const char *rest = field->name; *rest;) {
        const bool last = field->header->len + 1 == MOST_HEADER_LINES;
        size_t length = 0;
        while (rest[length]) {
            size_t longer = length + strcspn(rest + length, "_ ");
            longer += rest[longer] != 0;
            if (length && !last && g_utf8_strlen(rest, (gssize)longer) > limit)
                break;
            length = longer;
        }
        char *line = g_strchomp(g_strndup(rest, length));
        field->width = MAX(field->width, text_width(line));
        g_ptr_array_add(field->header, line);
        rest += length;
    }
}

static void measure(Layout *layout, size_t column)
{
    Field *field = &layout->fields[column];
    const bool fixed = table_column(layout->table, column).decimals != DECIMALS_AS_NEEDED;
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < table_rows(layout->table); row++) {
        const Cell cell = table_cell(layout->table, row, column);
        const bool result = !cell.text && !isnan(cell.number);
        field->has_results |= result;
        if (result && fixed && fabs(cell.number) < 1e15) {
            if (cell.number >= low && cell.number <= high)
                continue; /* no wider than those two, and formatting is most of the cost */
            low = MIN(low, cell.number);
            high = MAX(high, cell.number);
        }
        const int width = text_width(visible_cell(layout, row, column));
        field->values_width = MAX(field->values_width, width);
    }
    field->right = table_column_is_numeric(layout->table, column);
    field->name = text_visible(table_column(layout->table, column).name, layout->ascii);
    field->header = g_ptr_array_new_with_free_func(g_free);
    wrap_header(field, G_MAXINT);
}

/* The room that columns need, with a gap after each. */
static gint64 room(const Layout *layout, size_t first, size_t end)
{
    gint64 sum = 0;
    for (size_t i = first; i < end; i++) {
        const Field *field = &layout->fields[i];
        const bool runs_on = i + 1 == layout->count && !field->right;
        sum += GAP + (runs_on ? MIN(field->width, LAST_TEXT_WIDTH) : field->width);
    }
    return sum;
}

/* Narrows the headers step by step, so that they take no more lines than they must. */
static void wrap_headers(Layout *layout, int width)
{
    for (int limit = 24; limit > 0 && room(layout, 0, layout->count) > width + GAP; limit -= 2)
        for (size_t i = 0; i < layout->count; i++) {
            Field *field = &layout->fields[i];
            wrap_header(field, MAX(limit, field->values_width));
            wrap_header(field, field->width);
        }
}

static void pad(GString *line, int columns)
{
    for (int i = 0; i < columns; i++)
        g_string_append_c(line, ' ');
}

static void append_field(const Layout *layout, const Field *field, const char *text)
{
    const int spare = field->width - text_width(text);
    pad(layout->line, field->right ? spare : 0);
    g_string_append(layout->line, text);
    pad(layout->line, GAP + (field->right ? 0 : spare));
}

static void end_line(const Layout *layout)
{
    size_t length = layout->line->len;
    while (length && layout->line->str[length - 1] == ' ')
        length--;
    g_string_append_c(g_string_truncate(layout->line, length), '\n');
    fputs(layout->line->str, layout->stream);
    g_string_truncate(layout->line, 0);
}

static void write_block(const Layout *layout, size_t first, size_t end)
{
    g_autofree size_t *shown = g_new(size_t, layout->keys + end - first);
    size_t count = 0;
    guint lines = 0;
    for (size_t i = 0; i < end; i++)
        if (i < layout->keys || i >= first) {
            shown[count++] = i;
            lines = MAX(lines, layout->fields[i].header->len);
        }
    for (guint left = lines; left > 0; left--) {
        for (size_t i = 0; i < count; i++) {
            const Field *field = &layout->fields[shown[i]];
            const GPtrArray *header = field->header;
            append_field(layout, field,
                         left <= header->len ? header->pdata[header->len - left] : "");
        }
        end_line(layout);
    }
    for (size_t row = 0; row < table_rows(layout->table); row++) {
        for (size_t i = 0; i < count; i++)
            append_field(layout, &layout->fields[shown[i]], visible_cell(layout, row, shown[i]));
        end_line(layout);
    }
}

/* Where a block that starts at `first` ends. It takes one column at least. */
static size_t block_end(const Layout *layout, size_t first, gint64 space)
{
    size_t end = first;
    for (gint64 used = 0; end < layout->count; end++) {
        used += room(layout, end, end + 1);
        if (used > space && end > first)
            break;
    }
    return end;
}

static void write_blocks(Layout *layout, int width)
{
    layout->keys = 1;
    while (layout->keys < layout->count && !layout->fields[layout->keys].has_results)
        layout->keys++;
    gint64 space = width + GAP - room(layout, 0, layout->keys);
    /* Repeating keys that fill the screen, such as long paths, would be worse than long lines. */
    if (!width || space < width / 4)
        space = G_MAXINT64;
    size_t first = layout->keys;
    do {
        const size_t end = block_end(layout, first, space);
        fputs(first > layout->keys ? "\n" : "", layout->stream);
        write_block(layout, first, end);
        first = end;
    } while (first < layout->count);
}

void table_write_fitted(const Table *table, int width, bool ascii, FILE *stream)
{
    const size_t count = table_columns(table);
    g_autofree Field *fields = g_new0(Field, count);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Layout layout = {table, ascii, stream, fields, count, 0, line, scratch};
    if (table->title) {
        text_append_visible(line, table->title, ascii);
        end_line(&layout);
    }
    for (size_t i = 0; i < count; i++)
        measure(&layout, i);
    if (width)
        wrap_headers(&layout, width);
    if (count)
        write_blocks(&layout, width);
    for (size_t i = 0; i < count; i++) {
        g_free(fields[i].name);
        g_ptr_array_unref(fields[i].header);
    }
}
