#include "src/formats/csv.h"

#include <csv.h>
#include <string.h>

enum { MOST_TITLE_LINES = 100 };

typedef struct {
    struct csv_parser parser;
    GPtrArray *fields; /* of the row being read */
    bool row_ended;
} Splitter;

static void splitter_start(Splitter *splitter, char delimiter)
{
    *splitter = (Splitter){.fields = g_ptr_array_new_with_free_func(g_free)};
    csv_init(&splitter->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    csv_set_blk_size(&splitter->parser, 4096);
}

static void splitter_clear(Splitter *splitter)
{
    csv_free(&splitter->parser);
    g_clear_pointer(&splitter->fields, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

/* Apostrophes are skipped so that text which already looks guarded is guarded once more. */
bool csv_needs_guard(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r\n", *text);
}

static void on_field(void *bytes, size_t size, void *data)
{
    Splitter *splitter = data;
    char *field = text_trim(g_strndup(size ? bytes : "", size));
    if (*field == '\'' && csv_needs_guard(field))
        memmove(field, field + 1, strlen(field));
    g_ptr_array_add(splitter->fields, field);
}

static void on_row(G_GNUC_UNUSED int terminator, void *data)
{
    ((Splitter *)data)->row_ended = true;
}

static bool feed_line(Splitter *splitter, const char *line, size_t length)
{
    return csv_parse(&splitter->parser, line, length, on_field, on_row, splitter) == length &&
           csv_parse(&splitter->parser, "\n", 1, on_field, on_row, splitter) == 1;
}

char **csv_split(const char *line, size_t length, char delimiter)
{
    g_auto(Splitter) splitter;
    splitter_start(&splitter, delimiter);
    if (!feed_line(&splitter, line, length) || !splitter.row_ended)
        return NULL;
    g_ptr_array_add(splitter.fields, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&splitter.fields), false);
}

static const char *skip_punctuation(const char *name)
{
    while (g_ascii_ispunct(*name) || g_ascii_isspace(*name))
        name++;
    return name;
}

static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return false;
        if (!*a)
            return true;
    }
}

static bool holds_key(char *const *names, const char *const *keys)
{
    for (; *names; names++)
        for (const char *const *key = keys; *key; key++)
            if (same_name(*names, *key))
                return true;
    return false;
}

typedef struct {
    char **names;
    char delimiter;
    int line;
    const char *rest; /* the text below it */
} Header;

/* Each line is tried alone, so that a stray quote in a title does no harm. A key that stands alone
 * on its line may be a title too, and so gives way to a later row of several names. */
static Header find_header(const char *text, const char *const *keys)
{
    Header header = {0};
    unsigned most = 0;
    for (int line = 1; *text && line <= MOST_TITLE_LINES + 1 && most < 2; line++) {
        const size_t length = strcspn(text, "\n");
        const char *rest = text + length + (text[length] != '\0');
        for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
            g_auto(GStrv) names = csv_split(text, length, *delimiter);
            unsigned count = 0;
            for (char **name = names; name && *name; name++)
                count += **name != '\0';
            if (count > most && holds_key(names, keys)) {
                most = count;
                g_strfreev(header.names);
                header = (Header){g_steal_pointer(&names), *delimiter, line, rest};
            }
        }
        text = rest;
    }
    return header;
}

bool csv_has_header(const char *text, const char *const *keys)
{
    g_auto(GStrv) names = find_header(text, keys).names;
    return names != NULL;
}

/* Passes over empty rows, and the header where it comes again in files that were joined. */
static bool put_row(Table *table, const GPtrArray *row, const TextPlace *place, GError **error)
{
    const size_t columns = table_columns(table) - 1;
    char *const *fields = (char *const *)row->pdata;
    size_t count = row->len, as_header = 0;
    while (count && !*fields[count - 1])
        count--;
    if (count > columns)
        return fail_at(error, place,
                       "%zu values, but the header has %zu; put quotes round a value that holds "
                       "the separator",
                       count, columns);
    while (as_header < count &&
           g_ascii_strcasecmp(fields[as_header], table_column(table, as_header).name) == 0)
        as_header++;
    if (count == 0 || (count > 1 && as_header == count))
        return true;
    if (table_rows(table) == CSV_MOST_ROWS || table->cells->len + columns > CSV_MOST_CELLS)
        return fail_at(error, place, "past the limit of %d rows or %d cells", CSV_MOST_ROWS,
                       CSV_MOST_CELLS);
    for (size_t i = 0; i < columns; i++)
        table_put_text(table, i < count && *fields[i] ? fields[i] : NULL);
    table_put_number(table, place->line);
    return true;
}

static bool put_rows(Table *table, const char *path, const Header *header, GError **error)
{
    g_auto(Splitter) splitter;
    splitter_start(&splitter, header->delimiter);
    TextPlace place = {.path = path};
    const char *row_start = NULL; /* set while a quoted value runs on over line ends */
    int line = header->line;
    for (const char *text = header->rest; *text; text += *text == '\n') {
        const size_t length = strcspn(text, "\n");
        line++;
        if (!row_start && strspn(text, " \t") < length) {
            row_start = text;
            place.line = line;
        }
        if (row_start && !feed_line(&splitter, text, length))
            return fail_at(error, &place,
                           "a quote is out of place or not closed; write a \"b\" as "
                           "\"a \"\"b\"\"\"");
        text += length;
        if (row_start && text - row_start > TEXT_LONGEST_LINE)
            break;
        if (splitter.row_ended) {
            if (!put_row(table, splitter.fields, &place, error))
                return false;
            g_ptr_array_set_size(splitter.fields, 0);
            splitter.row_ended = false;
            row_start = NULL;
        }
    }
    return !row_start || fail_at(error, &place, "a quote is not closed");
}

Table *csv_parse_table(const char *path, const char *text, const char *const *keys, GError **error)
{
    const Header header = find_header(text, keys);
    g_auto(GStrv) names = header.names;
    if (!names) {
        fail(error,
             "%s: no header row with a column '%s' (columns are separated by commas, semicolons "
             "or tabs)",
             path, keys[0]);
        return NULL;
    }
    if (g_strv_length(names) > CSV_MOST_COLUMNS) {
        fail(error, "%s: line %d: past the limit of %d columns", path, header.line,
             CSV_MOST_COLUMNS);
        return NULL;
    }
    g_autoptr(Table) table = table_new("");
    for (char **name = names; *name; name++) {
        g_autofree char *lower = g_utf8_strdown(*name, -1);
        table_add_column(table, DECIMALS_AS_NEEDED, "%s", lower);
    }
    table_add_column(table, 0, "#line");
    return put_rows(table, path, &header, error) ? g_steal_pointer(&table) : NULL;
}

Table *csv_read(const char *path, const char *const *keys, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    return text ? csv_parse_table(path, text, keys, error) : NULL;
}

bool csv_column_is(const Table *table, int column, const char *name)
{
    return column >= 0 && same_name(table_column(table, (size_t)column).name, name);
}

bool csv_column(const Table *table, const char *path, const char *const *names, int *column,
                GError **error)
{
    for (*column = -1; *names && *column < 0; names++)
        for (size_t i = 0; i + 1 < table_columns(table); i++) {
            if (!csv_column_is(table, (int)i, *names))
                continue;
            if (*column >= 0)
                return fail(error, "%s: columns %d and %zu are both named '%s'", path, *column + 1,
                            i + 1, *names);
            *column = (int)i;
        }
    return true;
}

void csv_append_text(GString *out, const char *text)
{
    const bool quoted = strpbrk(text, ",;\t\"\r\n") != NULL;
    g_string_append(out, quoted ? "\"" : "");
    g_string_append(out, csv_needs_guard(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, quoted ? "\"" : "");
}
