#include "src/base/table.h"

#include <stdio.h>
#include <string.h>

Table *table_new(const char *columns)
{
    Table *table = g_new0(Table, 1);
    table->columns = g_array_new(false, false, sizeof(Column));
    table->cells = g_array_new(false, false, sizeof(Cell));
    table->texts = g_string_chunk_new(4096);
    table_add_columns(table, columns);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}

void table_add_columns(Table *table, const char *columns)
{
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    for (char **name = names; *name; name++) {
        const int length = (int)strcspn(*name, ":");
        const int decimals = (*name)[length] ? (*name)[length + 1] - '0' : DECIMALS_AS_NEEDED;
        table_add_column(table, decimals, "%.*s", length, *name);
    }
}

G_GNUC_PRINTF(2, 0) static const char *keep(Table *table, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert(table->texts, text);
}

void table_add_column(Table *table, int decimals, const char *format, ...)
{
    g_assert(table->cells->len == 0);
    va_list arguments;
    va_start(arguments, format);
    const Column column = {keep(table, format, arguments), decimals};
    va_end(arguments);
    g_array_append_val(table->columns, column);
}

void table_set_title(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table->title = keep(table, format, arguments);
    va_end(arguments);
}

void table_put(Table *table, Cell cell)
{
    if (cell.text)
        cell.text = g_string_chunk_insert(table->texts, cell.text);
    g_array_append_val(table->cells, cell);
}

void table_put_text(Table *table, const char *text)
{
    table_put(table, (Cell){text, NAN});
}

void table_put_number(Table *table, double number)
{
    table_put(table, (Cell){NULL, number});
}

void table_put_setting(Table *table, const char *typed)
{
    char *end = NULL;
    const double number = typed ? g_ascii_strtod(typed, &end) : NAN;
    table_put(table,
              (Cell){typed, end && end != typed && !*end && isfinite(number) ? number : NAN});
}

void table_clear_rows(Table *table)
{
    g_array_set_size(table->cells, 0);
}

int table_find(const Table *table, const char *column)
{
    for (size_t i = 0; i < table_columns(table); i++)
        if (g_str_equal(table_column(table, i).name, column))
            return (int)i;
    return -1;
}

Cell table_get(const Table *table, size_t row, const char *column)
{
    const int at = table_find(table, column);
    return at < 0 ? (Cell){NULL, NAN} : table_cell(table, row, (size_t)at);
}

/* The program never sets LC_NUMERIC, so printf writes a point. */
const char *table_format(const Table *table, size_t row, size_t column, CellBuffer *buffer)
{
    const Cell cell = table_cell(table, row, column);
    if (cell.text || isnan(cell.number))
        return cell.text ? cell.text : "";
    const int decimals = table_column(table, column).decimals;
    const bool whole = cell.number == trunc(cell.number) && fabs(cell.number) < 1e15;
    if ((decimals == DECIMALS_AS_NEEDED && !whole) || fabs(cell.number) >= 1e15)
        snprintf(buffer->text, sizeof buffer->text, "%.9g", cell.number);
    else
        snprintf(buffer->text, sizeof buffer->text, "%.*f", MAX(decimals, 0), cell.number);
    const bool negative_zero = *buffer->text == '-' && !buffer->text[strspn(buffer->text, "-0.")];
    return buffer->text + negative_zero;
}
