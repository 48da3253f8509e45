#include "ui/command/result_tables.h"

#include "src/sparse/book.h"
#include "ui/command/invocation.h"

#include <inttypes.h>
#include <string.h>

Pick *pick_open(Workspace *workspace, const char *text, GError **error)
{
    g_autoptr(Pick) pick = g_new0(Pick, 1);
    const char *dot = strrchr(text, '.');
    guint64 row = 0;
    const bool has_row = dot && !result_find(workspace, text, NULL) &&
                         g_ascii_string_to_unsigned(dot + 1, 10, 0, G_MAXUINT64, &row, NULL);
    g_autofree char *name = has_row ? g_strndup(text, (size_t)(dot - text)) : g_strdup(text);
    if (!(pick->id = result_find(workspace, name, error)) ||
        !(pick->result = result_load(workspace, pick->id, error)) ||
        !(pick->record = result_record(workspace, pick->id, error)))
        return NULL;
    const guint rows = pick->result->rows->len;
    if (has_row && (row < 1 || row > rows)) {
        fail_usage(error, "%s: the rows of result %s run from 1 to %u", text, name, rows);
        return NULL;
    }
    pick->first = has_row ? row - 1 : 0;
    pick->end = has_row ? row : rows;
    return g_steal_pointer(&pick);
}

bool pick_load_decisions(Workspace *workspace, Pick *pick, GError **error)
{
    for (size_t row = pick->first; row < pick->end; row++)
        if (!result_load_decisions(workspace, pick->id, pick->result, row, error))
            return false;
    return true;
}

void pick_free(Pick *pick)
{
    if (!pick)
        return;
    result_free(pick->result);
    table_free(pick->record);
    g_free(pick);
}

static Table *titled(const Pick *pick, const char *part)
{
    Table *table = table_new("");
    table_set_title(table, "Result %" PRId64 ": %s%s", pick->id, part,
                    pick->result->uses_test_labels ? " (USES THE TEST LABELS)" : "");
    return table;
}

static void add_mark_column(const Pick *pick, Table *table)
{
    if (pick->result->uses_test_labels)
        table_add_columns(table, "uses_test_labels");
}

static void put_mark(const Pick *pick, Table *table)
{
    if (pick->result->uses_test_labels)
        table_put_text(table, "yes");
}

Table *pick_scores_table(const Pick *pick)
{
    g_autoptr(Table) all = result_table(pick->result, pick->id);
    Table *table = table_new("");
    table_set_title(table, "%s", all->title);
    for (size_t i = 0; i < table_columns(all); i++)
        table_add_column(table, table_column(all, i).decimals, "%s", table_column(all, i).name);
    table_add_columns(table, "row:0");
    for (size_t row = pick->first; row < pick->end; row++) {
        for (size_t i = 0; i < table_columns(all); i++)
            table_put(table, table_cell(all, row, i));
        table_put_number(table, (double)row + 1);
    }
    return table;
}

static void put_confusion(const Pick *pick, size_t row, Unit unit, Table *table)
{
    g_autoptr(Scores) scores = result_scores(pick->result, row, unit);
    const int classes = scores->classes;
    for (int truth = 0; truth < classes; truth++) {
        result_put_key(pick->result, row, table);
        table_put_text(table, unit == UNIT_FRAME ? "frame" : "clip");
        table_put_text(table, pick->result->classes->pdata[truth]);
        double count = 0;
        for (int said = 0; said < classes; said++) {
            table_put_number(table, scores->shares[truth * classes + said]);
            count += scores->counts[truth * classes + said];
        }
        for (int said = 0; said < classes; said++)
            table_put_number(table, scores->shares_sd[truth * classes + said]);
        table_put_number(table, scores->precision[truth]);
        table_put_number(table, scores->f1[truth]);
        table_put_number(table, count);
        put_mark(pick, table);
    }
}

Table *pick_confusion_table(const Pick *pick, Unit unit)
{
    const GPtrArray *classes = pick->result->classes;
    Table *table = titled(pick, "confusion, in percent of the true class");
    result_add_key_columns(pick->result, table);
    table_add_columns(table, "unit,class");
    for (size_t c = 0; c < classes->len; c++)
        table_add_column(table, 1, "said_%s", (const char *)classes->pdata[c]);
    for (size_t c = 0; c < classes->len; c++)
        table_add_column(table, 1, "sd_%s", (const char *)classes->pdata[c]);
    table_add_columns(table, "precision:1,f1:1,count:0");
    add_mark_column(pick, table);
    for (size_t row = pick->first; row < pick->end; row++)
        for (Unit shown = 0; shown < UNIT_COUNT; shown++)
            if (unit == UNIT_COUNT || unit == shown)
                put_confusion(pick, row, shown, table);
    return table;
}

void table_put_decision_clip(Table *table, const Decision *decision)
{
    const Source *source = &decision->clip.source;
    table_put_text(table, decision->name);
    table_put_number(table, source->start_s > 0 || source->end_s > 0 ? source->start_s : NAN);
    table_put_number(table, source->end_s > 0 ? source->end_s : NAN);
    table_put_text(table, decision->group);
}

const char *decision_said(const Result *result, const Decision *decision)
{
    return decision->said < 0 ? NULL : result->classes->pdata[decision->said];
}

/* Sure mistakes come first, and sure successes last. */
static int compare_wrongness(const void *a, const void *b)
{
    const Decision *sides[] = {*(const Decision *const *)a, *(const Decision *const *)b};
    double rightness[2];
    for (int i = 0; i < 2; i++)
        rightness[i] =
            (1 + fmaxf(sides[i]->confidence, 0)) * (sides[i]->said == sides[i]->truth ? 1.0 : -1.0);
    return (rightness[0] > rightness[1]) - (rightness[0] < rightness[1]);
}

Table *pick_clips_table(const Pick *pick, bool only_wrong)
{
    const Result *result = pick->result;
    Table *table = titled(pick, "clips, the most wrong first");
    g_autoptr(Table) key = table_new("");
    result_add_key_columns(result, key);
    result_add_key_columns(result, table);
    table_add_columns(table, "file,start:3,end:3,group,fold:0,class,said,confidence:3,frames:0,"
                             "right_frames:0,quiet_frames:0");
    add_mark_column(pick, table);
    for (size_t row = pick->first; row < pick->end; row++) {
        const GArray *decisions = result_row(result, row)->decisions;
        g_autoptr(GPtrArray) order = g_ptr_array_sized_new(decisions->len);
        for (size_t i = 0; i < decisions->len; i++)
            g_ptr_array_add(order, &g_array_index(decisions, Decision, i));
        g_ptr_array_sort(order, compare_wrongness);
        table_clear_rows(key);
        result_put_key(result, row, key);
        for (size_t i = 0; i < order->len; i++) {
            const Decision *it = order->pdata[i];
            if (only_wrong && it->said == it->truth)
                break;
            for (size_t column = 0; column < table_columns(key); column++)
                table_put(table, table_cell(key, 0, column));
            table_put_decision_clip(table, it);
            table_put_number(table, it->fold + 1);
            table_put_text(table, result->classes->pdata[it->truth]);
            table_put_text(table, decision_said(result, it));
            table_put_number(table, it->confidence);
            table_put_number(table, it->frames);
            table_put_number(table, it->right_frames);
            table_put_number(table, it->quiet_frames);
            put_mark(pick, table);
        }
    }
    return table;
}

static void put_setting(Table *table, const char *setting, const char *value)
{
    if (!value)
        return;
    table_put_text(table, setting);
    table_put_text(table, value);
}

/* The distinct values that the rows have in the text field at `offset`. */
static void put_row_setting(Table *table, const char *setting, const Result *result, size_t first,
                            size_t end, size_t offset)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t row = first; row < end; row++) {
        const char *value = G_STRUCT_MEMBER(const char *, result_row(result, row), offset);
        if (value && g_hash_table_add(seen, (char *)value))
            g_string_append_printf(values, "%s%s", values->len ? "," : "", value);
    }
    put_setting(table, setting, values->len ? values->str : NULL);
}

static bool is_in_rows(const char *option)
{
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (g_str_equal(setting_table[s].option, option))
            return true;
    return g_strv_contains((const char *const[]){"features", "classifier", "snr", NULL}, option);
}

/* The options that were typed and that no row records, such as the kind of noise. */
static void put_other_options(Table *table, const char *line)
{
    g_autoptr(Invocation) invocation = invocation_parse_line(line, NULL, NULL);
    if (!invocation || !invocation->command)
        return;
    g_autoptr(GArray) options = command_options(invocation->command);
    for (size_t i = 0; i < options->len; i++) {
        const Option option = g_array_index(options, Option, i);
        if (invocation_has(invocation, option.name) && !is_in_rows(option.name))
            put_setting(table, option.name,
                        option.kind ? invocation_text(invocation, option.name) : "yes");
    }
}

static const char *recorded(const Pick *pick, const char *column)
{
    return table_get(pick->record, 0, column).text;
}

Table *pick_settings_table(const Pick *pick, size_t first, size_t end, bool whole)
{
    static const char *const of_record[] = {"name", "note", "created", "command", "directory"};
    const Result *result = pick->result;
    Table *table = titled(pick, "settings");
    table_add_columns(table, "setting,value");
    for (size_t i = 0; whole && i < G_N_ELEMENTS(of_record); i++)
        put_setting(table, of_record[i], recorded(pick, of_record[i]));
    g_autofree char *data =
        g_strdup_printf("%016" PRIx64 "-%016" PRIx64, result->data.high, result->data.low);
    put_setting(table, "dataset", result->dataset);
    put_setting(table, "data", data);
    put_setting(table, "protocol", result->protocol);
    put_setting(table, "uses_test_labels", result->uses_test_labels ? "yes" : "no");
    put_row_setting(table, "features", result, first, end, offsetof(ResultRow, features));
    put_row_setting(table, "classifier", result, first, end, offsetof(ResultRow, classifier));
    put_row_setting(table, "snr_db", result, first, end, offsetof(ResultRow, snr));
    for (Setting s = 0; s < SETTING_COUNT; s++)
        put_row_setting(table, setting_table[s].column, result, first, end,
                        offsetof(ResultRow, settings) + s * sizeof(char *));
    put_other_options(table, recorded(pick, "command"));
    put_setting(table, "seed", recorded(pick, "seed"));
    put_setting(table, "version", recorded(pick, "version"));
    return table;
}

Table *pick_sar_table(const Pick *pick)
{
    const Result *result = pick->result;
    if (!result->sar)
        return NULL;
    Table *table = titled(pick, "SAR centroids of the clean frames");
    table_add_columns(table, "class,srr_db");
    for (int scale = 0; scale < SAR_SCALES; scale++)
        table_add_column(table, 3, "sar_%d", windows_at(DEFAULT_WINDOWS, scale));
    add_mark_column(pick, table);
    for (size_t c = 0; c < result->classes->len; c++) {
        table_put_text(table, result->classes->pdata[c]);
        table_put_number(table, result->sar_srr_db);
        for (int scale = 0; scale < SAR_SCALES; scale++)
            table_put_number(table, result->sar[c * SAR_SCALES + scale]);
        put_mark(pick, table);
    }
    return table;
}

Table *pick_scatter_table(const Pick *pick, const Rows *scatter)
{
    Table *table = titled(pick, "test frames on their discriminant axes");
    table_add_columns(table, "class,x:4,y:4");
    add_mark_column(pick, table);
    for (size_t row = 0; row < scatter->count; row++) {
        const float *values = rows_values(scatter, row);
        table_put_text(table, pick->result->classes->pdata[(size_t)values[2]]);
        table_put_number(table, values[0]);
        table_put_number(table, values[1]);
        put_mark(pick, table);
    }
    return table;
}
