/* The formats for other programs: CSV, JSON, Markdown and LaTeX. */
#include "ui/report/tables.h"

#include "src/base/path.h"
#include "src/formats/csv.h"
#include "ui/report/text.h"

#include <jansson.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *const NAMES[] = {"table", "csv", "json", "markdown", "latex", NULL};
static const char *const EXTENSIONS[] = {".txt", ".csv", ".json", ".md", ".tex", NULL};

bool table_format_named(const char *name, TableFormat *format, GError **error)
{
    for (int i = 0; NAMES[i]; i++)
        if (g_str_equal(name, NAMES[i])) {
            *format = (TableFormat)i;
            return true;
        }
    return fail_unknown(error, "format", name, NAMES);
}

bool table_format_of_path(const char *path, TableFormat *format)
{
    for (int i = 0; EXTENSIONS[i]; i++)
        if (path_has_extension(path, EXTENSIONS[i])) {
            *format = (TableFormat)i;
            return true;
        }
    return false;
}

bool table_column_is_numeric(const Table *table, size_t column)
{
    for (size_t row = 0; row < table_rows(table); row++)
        if (!isnan(table_cell(table, row, column).number))
            return true;
    return false;
}

/* Such as "-15", "-5,-10" or "-5:5". */
static bool is_number_list(const char *text)
{
    for (char *end;; text = end + 1) {
        if (!isfinite(g_ascii_strtod(text, &end)) || end == text)
            return false;
        if (*end != ',' && *end != ':')
            return !*end;
    }
}

static void write_csv_text(const char *text, bool terminal, GString *scratch, FILE *stream)
{
    if (csv_needs_guard(text) && (g_str_equal(text, "-") || is_number_list(text)) &&
        !strpbrk(text, "\t\r\n")) {
        fprintf(stream, strchr(text, ',') ? "\"%s\"" : "%s", text);
        return;
    }
    g_autofree char *safe = terminal ? text_visible(text, false) : text_valid(text);
    csv_append_text(g_string_truncate(scratch, 0), safe);
    fputs(scratch->str, stream);
}

static void write_csv_header(const Table *table, FILE *stream)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t column = 0; column < table_columns(table); column++) {
        write_csv_text(table_column(table, column).name, isatty(fileno(stream)), scratch, stream);
        fputc(column + 1 < table_columns(table) ? ',' : '\n', stream);
    }
}

void table_write_csv_rows(const Table *table, FILE *stream)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    const bool terminal = isatty(fileno(stream));
    const size_t rows = table_rows(table), columns = table_columns(table);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            CellBuffer buffer;
            const char *text = table_format(table, row, column, &buffer);
            if (!*text && columns == 1)
                fputs("\"\"", stream); /* readers skip an empty line */
            else if (table_cell(table, row, column).text)
                write_csv_text(text, terminal, scratch, stream);
            else
                fputs(text, stream);
            fputc(column + 1 < columns ? ',' : '\n', stream);
        }
}

static void write_json_text(const char *text, FILE *stream)
{
    g_autofree char *valid = text_valid(text);
    json_t *string = json_string_nocheck(valid);
    json_dumpf(string, stream, JSON_ENCODE_ANY);
    json_decref(string);
}

/* jansson has one precision for a whole document, so it writes the strings alone. */
static void write_json(const Table *table, FILE *stream)
{
    fputc('[', stream);
    for (size_t row = 0; row < table_rows(table); row++) {
        fputs(row ? ",\n  {" : "\n  {", stream);
        for (size_t column = 0; column < table_columns(table); column++) {
            const Cell cell = table_cell(table, row, column);
            CellBuffer buffer;
            fputs(column ? ", " : "", stream);
            write_json_text(table_column(table, column).name, stream);
            fputs(": ", stream);
            if (isfinite(cell.number) && cell.text)
                fprintf(stream, "%.15g", cell.number); /* JSON refuses "+5" and ".5" */
            else if (isfinite(cell.number))
                fputs(table_format(table, row, column, &buffer), stream);
            else if (cell.text)
                write_json_text(cell.text, stream);
            else
                fputs("null", stream);
        }
        fputc('}', stream);
    }
    fputs(table_rows(table) ? "\n]\n" : "]\n", stream);
}

/* Markdown and LaTeX differ in their escapes and in what stands between cells. */
typedef struct {
    void (*escape)(const char *visible, bool number, FILE *stream);
    const char *start, *between, *end;
} Markup;

static void escape_markdown(const char *text, bool number, FILE *stream)
{
    for (const char *at = text; *at; at++) {
        const bool in_word =
            *at == '_' && at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (!number && !in_word && strchr("\\`*_[]<>|&~$", *at))
            fputc('\\', stream);
        fputc(*at, stream);
    }
}

static void escape_latex(const char *text, bool number, FILE *stream)
{
    /* After the \\ that ends a row, [ and * would be read as its arguments. */
    static const char *const SPELLED[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['|'] = "\\textbar{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['['] = "{[}",
        ['*'] = "{*}",
        ['`'] = "{`}",
    };
    for (const char *at = text; *at; at++) {
        const guchar byte = (guchar)*at;
        if (byte == '-' && number && at == text)
            fputs("$-$", stream);
        else if (byte == '-' && at[1] == '-')
            fputs("-{}", stream);
        else if (byte < G_N_ELEMENTS(SPELLED) && SPELLED[byte])
            fputs(SPELLED[byte], stream);
        else if (strchr("&%$#_{}", byte))
            fprintf(stream, "\\%c", byte);
        else
            fputc(byte, stream);
    }
}

static void write_escaped(const Markup *markup, const char *text, bool number, FILE *stream)
{
    g_autofree char *visible = text_visible(text, false);
    markup->escape(visible, number, stream);
}

static void write_markup_header(const Table *table, const Markup *markup, FILE *stream)
{
    for (size_t column = 0; column < table_columns(table); column++) {
        const char *name = table_column(table, column).name;
        fputs(column ? markup->between : markup->start, stream);
        write_escaped(markup, name, is_number_list(name), stream);
    }
    fputs(markup->end, stream);
}

static void write_markup_rows(const Table *table, const Markup *markup, FILE *stream)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table_columns(table); column++) {
            CellBuffer buffer;
            fputs(column ? markup->between : markup->start, stream);
            write_escaped(markup, table_format(table, row, column, &buffer),
                          !isnan(table_cell(table, row, column).number), stream);
        }
        fputs(markup->end, stream);
    }
}

static void write_markdown(const Table *table, FILE *stream)
{
    static const Markup MARKDOWN = {escape_markdown, "| ", " | ", " |\n"};
    if (table->title) {
        fputs("Table: ", stream);
        write_escaped(&MARKDOWN, table->title, false, stream);
        fputs("\n\n", stream);
    }
    write_markup_header(table, &MARKDOWN, stream);
    for (size_t column = 0; column < table_columns(table); column++)
        fputs(table_column_is_numeric(table, column) ? "|---:" : "|---", stream);
    fputs("|\n", stream);
    write_markup_rows(table, &MARKDOWN, stream);
}

static void write_latex(const Table *table, FILE *stream)
{
    static const Markup LATEX = {escape_latex, "", " & ", " \\\\\n"};
    if (table->title) {
        fputs("\\begin{table}\n\\centering\n\\caption{", stream);
        write_escaped(&LATEX, table->title, false, stream);
        fputs("}\n", stream);
    }
    fputs("\\begin{tabular}{", stream);
    for (size_t column = 0; column < table_columns(table); column++)
        fputc(table_column_is_numeric(table, column) ? 'r' : 'l', stream);
    fputs("}\n\\toprule\n", stream);
    write_markup_header(table, &LATEX, stream);
    fputs("\\midrule\n", stream);
    write_markup_rows(table, &LATEX, stream);
    fputs("\\bottomrule\n\\end{tabular}\n", stream);
    if (table->title)
        fputs("\\end{table}\n", stream);
}

static void write_text(const Table *table, FILE *stream)
{
    struct winsize size = {0};
    const bool terminal = !ioctl(fileno(stream), TIOCGWINSZ, &size);
    table_write_fitted(table, size.ws_col, terminal && !text_is_utf8(), stream);
}

static void write_csv(const Table *table, FILE *stream)
{
    write_csv_header(table, stream);
    table_write_csv_rows(table, stream);
}

void table_write(const Table *table, TableFormat format, FILE *stream)
{
    static void (*const WRITERS[])(const Table *, FILE *) = {
        [FORMAT_TABLE] = write_text,  [FORMAT_CSV] = write_csv,
        [FORMAT_JSON] = write_json,   [FORMAT_MARKDOWN] = write_markdown,
        [FORMAT_LATEX] = write_latex,
    };
    flockfile(stream);
    WRITERS[format](table, stream);
    funlockfile(stream);
}
