/* Choosing, filtering and sorting what a sheet shows. Nothing here touches the screen. */
#include "ui/tui/sheet_private.h"

#include "src/base/progress.h"

#include <string.h>

/* Whether the column is of numbers, by its first few values; −1 if it has none. */
static int column_kind(const Table *table, size_t column)
{
    enum { ENOUGH = 64 };
    int seen = 0;
    for (size_t row = 0; row < table_rows(table) && seen < ENOUGH; row++) {
        const Cell cell = table_cell(table, row, column);
        if (!isnan(cell.number))
            return 1;
        seen += cell.text && *cell.text;
    }
    return seen ? 0 : -1;
}

static char *heading_of(const char *name)
{
    return g_strdelimit(g_strdup(name), "_", ' ');
}

static void show_named(Content *content, char *entry)
{
    SheetColumn shown = {0};
    for (size_t length = strlen(entry); length && strchr("*<?", entry[length - 1]); length--) {
        shown.optional |= entry[length - 1] == '?';
        shown.cut_start |= entry[length - 1] == '<';
        shown.elastic |= entry[length - 1] != '?';
        entry[length - 1] = 0;
    }
    g_auto(GStrv) parts = g_strsplit(entry, "=", 2);
    shown.index = table_find(content->table, parts[0]);
    const int kind = shown.index < 0 ? -1 : column_kind(content->table, (size_t)shown.index);
    if (kind < 0)
        return;
    shown.numeric = kind;
    shown.heading = parts[1] ? g_strdup(parts[1]) : heading_of(parts[0]);
    content->columns[content->count++] = shown;
}

Content *content_new(Table *table, const char *columns)
{
    Content *content = g_atomic_rc_box_new0(Content);
    g_auto(GStrv) entries = columns ? g_strsplit(columns, ",", -1) : NULL;
    const size_t most = entries ? g_strv_length(entries) : table_columns(table);
    *content = (Content){table, g_new(SheetColumn, most), 0};
    for (size_t i = 0; i < most; i++) {
        if (entries) {
            show_named(content, entries[i]);
            continue;
        }
        const bool numeric = column_kind(table, i) != 0;
        content->columns[content->count++] =
            (SheetColumn){.index = (int)i,
                          .heading = heading_of(table_column(table, i).name),
                          .numeric = numeric,
                          .elastic = !numeric};
    }
    return content;
}

Content *content_ref(Content *content)
{
    return g_atomic_rc_box_acquire(content);
}

static void content_clear(void *data)
{
    Content *content = data;
    for (int i = 0; i < content->count; i++)
        g_free(content->columns[i].heading);
    g_free(content->columns);
    table_free(content->table);
}

void content_unref(Content *content)
{
    if (content)
        g_atomic_rc_box_release_full(content, content_clear);
}

enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

typedef struct {
    int column;    /* in the table, or −1 to search them all */
    int relations; /* that satisfy a comparison */
    const char *text;
    double number; /* NAN if the text is none */
    char *folded;  /* for a search that ASCII's cases do not cover */
    bool digits;   /* it could be part of a number */
} Term;

static int column_starting(const Content *content, const char *word, size_t length)
{
    int found = -1;
    for (int i = content->count - 1; i >= 0; i--) {
        const SheetColumn *shown = &content->columns[i];
        const char *name = table_column(content->table, (size_t)shown->index).name;
        if (!g_ascii_strncasecmp(name, word, length) && !name[length])
            return shown->index;
        if (!g_ascii_strncasecmp(name, word, length) ||
            !g_ascii_strncasecmp(shown->heading, word, length))
            found = shown->index;
    }
    return found;
}

static Term parse_term(const Content *content, const char *word)
{
    const size_t length = strcspn(word, "<>=!");
    Term term = {.column = -1, .text = word, .number = NAN};
    if (length && word[length])
        term.column = column_starting(content, word, length);
    if (term.column < 0) {
        term.digits = !word[strspn(word, "0123456789.-")];
        if (!g_str_is_ascii(word) && g_utf8_validate(word, -1, NULL))
            term.folded = g_utf8_casefold(word, -1);
        return term;
    }
    for (term.text += length; *term.text && strchr("<>=!", *term.text); term.text++)
        term.relations |= *term.text == '<' ? BELOW : *term.text == '>' ? ABOVE : EQUAL;
    if (word[length] == '!')
        term.relations = BELOW | ABOVE;
    if (!*term.text) /* still being typed */
        term.relations = BELOW | EQUAL | ABOVE;
    char *end;
    const double number = g_ascii_strtod(term.text, &end);
    term.number = *end || end == term.text ? NAN : number;
    return term;
}

static bool compares(const Table *table, size_t row, const Term *term)
{
    const Cell cell = table_cell(table, row, (size_t)term->column);
    CellBuffer buffer;
    const char *text = table_format(table, row, (size_t)term->column, &buffer);
    int order = g_ascii_strcasecmp(text, term->text);
    if (!isnan(term->number) && isnan(cell.number) && order)
        return term->relations == (BELOW | ABOVE);
    if (!isnan(term->number) && order)
        order = (cell.number > term->number) - (cell.number < term->number);
    return term->relations & (order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL);
}

static bool contains(const char *text, const Term *term)
{
    if (strcasestr(text, term->text))
        return true;
    if (!term->folded || g_str_is_ascii(text) || !g_utf8_validate(text, -1, NULL))
        return false;
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, term->folded);
}

static bool satisfies(const Content *content, size_t row, const Term *term)
{
    if (term->column >= 0)
        return compares(content->table, row, term);
    for (int i = 0; i < content->count; i++) {
        const size_t column = (size_t)content->columns[i].index;
        CellBuffer buffer;
        if ((term->digits || table_cell(content->table, row, column).text) &&
            contains(table_format(content->table, row, column, &buffer), term))
            return true;
    }
    return false;
}

static bool stopped(const Progress *progress)
{
    return progress && progress_cancelled(progress);
}

static void keep_matching(const Content *content, GArray *order, const char *word,
                          const Progress *progress)
{
    const Term term = parse_term(content, word);
    uint32_t *rows = (void *)order->data;
    guint kept = 0;
    for (guint i = 0; i < order->len && !stopped(progress); i++)
        if (satisfies(content, rows[i], &term))
            rows[kept++] = rows[i];
    g_array_set_size(order, kept);
    g_free(term.folded);
}

typedef struct {
    const Table *table;
    size_t column;
    int sign;
    const Progress *progress;
} Sorting;

/* Numbers come before texts, and blanks last, in both directions. */
static int compare_rows(const void *first, const void *second, void *data)
{
    const Sorting *sorting = data;
    if (stopped(sorting->progress))
        return 0;
    const Cell a = table_cell(sorting->table, *(const uint32_t *)first, sorting->column);
    const Cell b = table_cell(sorting->table, *(const uint32_t *)second, sorting->column);
    const int kind_a = isnan(a.number) ? 1 + !a.text : 0,
              kind_b = isnan(b.number) ? 1 + !b.text : 0;
    if (kind_a != kind_b || kind_a == 2)
        return kind_a - kind_b;
    return sorting->sign *
           (kind_a ? strverscmp(a.text, b.text) : (a.number > b.number) - (a.number < b.number));
}

GArray *content_arrange(const Content *content, const char *filter, const char *sort,
                        bool descending, const Progress *progress)
{
    const guint count = (guint)table_rows(content->table);
    g_autoptr(GArray) order = g_array_sized_new(false, false, sizeof(uint32_t), count);
    g_array_set_size(order, count);
    for (guint i = 0; i < count; i++)
        g_array_index(order, uint32_t, i) = i;

    g_auto(GStrv) words = NULL;
    if (!strpbrk(filter, "'\"") || !g_shell_parse_argv(filter, NULL, &words, NULL))
        words = g_strsplit(filter, " ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            keep_matching(content, order, *word, progress);

    const int column = sort ? table_find(content->table, sort) : -1;
    if (column >= 0 && !stopped(progress))
        g_array_sort_with_data(
            order, compare_rows,
            &(Sorting){content->table, (size_t)column, descending ? -1 : 1, progress});
    return stopped(progress) ? NULL : g_steal_pointer(&order);
}

Table *table_new_like(const Table *table)
{
    Table *copy = table_new("");
    if (table->title)
        table_set_title(copy, "%s", table->title);
    for (size_t i = 0; i < table_columns(table); i++)
        table_add_column(copy, table_column(table, i).decimals, "%s", table_column(table, i).name);
    return copy;
}

void table_put_row(Table *table, const Table *from, size_t row)
{
    for (size_t i = 0; i < table_columns(from); i++)
        table_put(table, table_cell(from, row, i));
}

Table *table_select(const Table *table, const GArray *order)
{
    Table *copy = table_new_like(table);
    for (size_t place = 0; place < (order ? order->len : table_rows(table)); place++)
        table_put_row(copy, table, order ? g_array_index(order, uint32_t, place) : place);
    return copy;
}
