#include "ui/report/tables.h"

#include <string.h>

enum { MOST_PLACES = 10 * 1000 * 1000 };

static int nth(const GArray *numbers, size_t index)
{
    return g_array_index(numbers, int, index);
}

static bool holds(const GArray *numbers, int number)
{
    for (guint i = 0; i < numbers->len; i++)
        if (nth(numbers, i) == number)
            return true;
    return false;
}

static GArray *numbers_new(void)
{
    return g_array_new(false, false, sizeof(int));
}

static bool find_columns(const Table *table, const char *list, GArray *found, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        const int column = table_find(table, g_strstrip(*name));
        if (column < 0) {
            g_autofree const char **choices = g_new0(const char *, table_columns(table) + 1);
            for (size_t i = 0; i < table_columns(table); i++)
                choices[i] = table_column(table, i).name;
            return fail_unknown(error, "column", *name, choices);
        }
        g_array_append_val(found, column);
    }
    return true;
}

/* Rows that agree in `columns` form a group. Returns each row's group, numbered in order of
 * appearance, and leaves each group's first row in `firsts`. */
static int *group_rows(const Table *table, const GArray *columns, GArray *firsts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    int *groups = g_new(int, table_rows(table));
    g_array_set_size(firsts, 0);
    for (int row = 0; row < (int)table_rows(table); row++) {
        g_string_truncate(key, 0);
        for (guint i = 0; i < columns->len; i++) {
            CellBuffer buffer;
            const char *text = table_format(table, row, nth(columns, i), &buffer);
            g_string_append_printf(key, "%zu:%s", strlen(text), text);
        }
        groups[row] = GPOINTER_TO_INT(g_hash_table_lookup(seen, key->str)) - 1;
        if (groups[row] < 0) {
            groups[row] = (int)firsts->len;
            g_array_append_val(firsts, row);
            g_hash_table_insert(seen, g_strdup(key->str), GUINT_TO_POINTER(firsts->len));
        }
    }
    return groups;
}

/* Whether two rows that fall in one place differ in `column`. */
static bool differs_in_place(const Table *table, const GArray *down, const GArray *across,
                             int column)
{
    g_autoptr(GArray) place = numbers_new();
    g_autoptr(GArray) firsts = numbers_new();
    g_array_append_vals(place, down->data, down->len);
    g_array_append_vals(place, across->data, across->len);
    g_free(group_rows(table, place, firsts));
    const guint places = firsts->len;
    g_array_append_val(place, column);
    g_free(group_rows(table, place, firsts));
    return firsts->len > places;
}

static void add_value_column(Table *pivot, const Table *table, const GArray *across, int row,
                             Column value, bool named)
{
    g_autoptr(GString) name = g_string_new(named ? value.name : "");
    for (guint i = 0; i < across->len; i++) {
        CellBuffer buffer;
        const char *text = table_format(table, row, nth(across, i), &buffer);
        g_string_append_printf(name, "%s%s", name->len && *text ? " " : "", text);
    }
    table_add_column(pivot, value.decimals, "%s", name->len ? name->str : value.name);
}

static Table *spread_out(const Table *table, const GArray *down, const GArray *across,
                         const GArray *values, GError **error)
{
    g_autoptr(GArray) rows = numbers_new();
    g_autoptr(GArray) columns = numbers_new();
    g_autofree int *row_of = group_rows(table, down, rows);
    g_autofree int *column_of = group_rows(table, across, columns);
    if ((double)rows->len * columns->len * values->len > MOST_PLACES) {
        fail_usage(error, "a pivot of %u rows by %u columns is too large", rows->len, columns->len);
        return NULL;
    }
    Table *pivot = table_new("");
    if (table->title && values->len == 1) /* which no heading names */
        table_set_title(pivot, "%s; %s", table->title, table_column(table, nth(values, 0)).name);
    else if (table->title)
        table_set_title(pivot, "%s", table->title);
    for (guint i = 0; i < down->len; i++) {
        const Column column = table_column(table, nth(down, i));
        table_add_column(pivot, column.decimals, "%s", column.name);
    }
    for (guint i = 0; i < columns->len; i++)
        for (guint v = 0; v < values->len; v++)
            add_value_column(pivot, table, across, nth(columns, i),
                             table_column(table, nth(values, v)), values->len > 1);

    /* One more than the row of `table` that fills each place. */
    g_autofree size_t *sources = g_new0(size_t, (size_t)rows->len * columns->len + 1);
    for (size_t row = 0; row < table_rows(table); row++)
        sources[(size_t)row_of[row] * columns->len + column_of[row]] = row + 1;
    const size_t *source = sources;
    for (guint row = 0; row < rows->len; row++) {
        for (guint i = 0; i < down->len; i++)
            table_put(pivot, table_cell(table, nth(rows, row), nth(down, i)));
        for (guint i = 0; i < columns->len; i++, source++)
            for (guint v = 0; v < values->len; v++)
                table_put(pivot, *source ? table_cell(table, *source - 1, nth(values, v))
                                         : (Cell){NULL, NAN});
    }
    return pivot;
}

Table *table_pivot(const Table *table, const char *rows, const char *columns, const char *values,
                   const char *const *settings, GError **error)
{
    g_autoptr(GArray) down = numbers_new();
    g_autoptr(GArray) across = numbers_new();
    g_autoptr(GArray) shown = numbers_new();
    if (!find_columns(table, rows, down, error) || !find_columns(table, columns, across, error) ||
        !find_columns(table, values, shown, error))
        return NULL;
    for (; settings && *settings; settings++) {
        const int column = table_find(table, *settings);
        if (column >= 0 && !holds(shown, column) && differs_in_place(table, down, across, column))
            g_array_append_val(down, column);
    }
    for (guint i = 0; i < shown->len; i++)
        if (differs_in_place(table, down, across, nth(shown, i))) {
            fail_usage(error, "several values of %s fall in one place: name more rows or columns",
                       table_column(table, nth(shown, i)).name);
            return NULL;
        }
    return spread_out(table, down, across, shown, error);
}
