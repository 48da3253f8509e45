/* The tables of `compare`. */
#include "src/experiment/compare.h"
#include "ui/command/result_tables.h"

#include <inttypes.h>

/* The chance of calling any one of a table's differences real when none is. */
static const double FALSE_ALARM = 0.05;

typedef struct {
    Pick *pick;
    size_t row;
    Table *settings;
    char *name; /* such as "14.2" */
    bool is_baseline;
} Entrant;

static void entrant_clear(void *data)
{
    Entrant *entrant = data;
    table_free(entrant->settings);
    g_free(entrant->name);
}

static Entrant *entrant_at(const GArray *entrants, size_t index)
{
    return &g_array_index(entrants, Entrant, index);
}

static const char *setting_of(const Entrant *entrant, const char *setting)
{
    for (size_t i = 0; i < table_rows(entrant->settings); i++)
        if (g_str_equal(table_cell(entrant->settings, i, 0).text, setting))
            return table_cell(entrant->settings, i, 1).text;
    return NULL;
}

/* Free the array alone. */
static GPtrArray *differing_settings(const Entrant *entrants, size_t count)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t owner = 0; owner < count; owner++)
        for (size_t i = 0; i < table_rows(entrants[owner].settings); i++) {
            const char *name = table_cell(entrants[owner].settings, i, 0).text;
            bool differs = false;
            for (size_t other = 1; other < count; other++)
                differs |=
                    g_strcmp0(setting_of(entrants, name), setting_of(&entrants[other], name)) != 0;
            if (differs && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)name);
        }
    return names;
}

/* A setting that only one side has, such as the depth beside MFCCs, is left to --part settings
 * unless nothing else differs. */
static char *differences_text(const Entrant *baseline, const Entrant *other)
{
    g_autoptr(GPtrArray) names = differing_settings((Entrant[]){*baseline, *other}, 2);
    GString *text = g_string_new(NULL);
    for (int pass = 0; pass < 2 && !text->len; pass++)
        for (size_t i = 0; i < names->len; i++) {
            const char *name = names->pdata[i];
            const char *before = setting_of(baseline, name), *after = setting_of(other, name);
            if (pass == 0 && !(before && after))
                continue;
            g_string_append_printf(text, "%s%s", text->len ? "; " : "", name);
            if (!g_str_equal(name, "data") && !g_str_equal(name, "protocol"))
                g_string_append_printf(text, " %s -> %s", before ? before : "none",
                                       after ? after : "none");
        }
    return g_string_free(text, false);
}

/* The same level of noise counts before all else. */
static const Entrant *baseline_of(const GArray *entrants, const Entrant *other)
{
    const Entrant *best = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < entrants->len; i++) {
        const Entrant *entrant = entrant_at(entrants, i);
        if (!entrant->is_baseline)
            continue;
        g_autoptr(GPtrArray) names = differing_settings((Entrant[]){*entrant, *other}, 2);
        const bool same_noise =
            g_strcmp0(setting_of(entrant, "snr_db"), setting_of(other, "snr_db")) == 0;
        const size_t distance = names->len + (same_noise ? 0 : SIZE_MAX / 2);
        if (distance < least) {
            least = distance;
            best = entrant;
        }
    }
    return best;
}

static bool is_tainted(const Entrant *entrant)
{
    return entrant->pick->result->uses_test_labels;
}

static Table *settings_table(const GArray *entrants)
{
    g_autoptr(GPtrArray) names = differing_settings(entrant_at(entrants, 0), entrants->len);
    if (is_tainted(entrant_at(entrants, 0)) &&
        !g_ptr_array_find_with_equal_func(names, "uses_test_labels", g_str_equal, NULL))
        g_ptr_array_add(names, (char *)"uses_test_labels");
    Table *table = table_new("setting");
    table_set_title(table, "The settings that differ");
    for (size_t i = 0; i < entrants->len; i++)
        table_add_column(table, DECIMALS_AS_NEEDED, "%s", entrant_at(entrants, i)->name);
    for (size_t row = 0; row < names->len; row++) {
        table_put_text(table, names->pdata[row]);
        for (size_t i = 0; i < entrants->len; i++)
            table_put_setting(table, setting_of(entrant_at(entrants, i), names->pdata[row]));
    }
    return table;
}

typedef struct {
    Table *table;
    bool marked;  /* the table has the column uses_test_labels */
    size_t tests; /* in the whole table */
    const Entrant *baseline, *other;
} Bout;

static void put_names(const Bout *bout)
{
    table_put_text(bout->table, bout->baseline->name);
    table_put_text(bout->table, bout->other->name);
}

static void put_taint(const Bout *bout)
{
    if (bout->marked)
        table_put_text(bout->table,
                       is_tainted(bout->baseline) || is_tainted(bout->other) ? "yes" : NULL);
}

static void put_summary(const Bout *bout, const Comparison *comparison)
{
    Table *table = bout->table;
    g_autofree char *differs = differences_text(bout->baseline, bout->other);
    put_names(bout);
    table_put_text(table, *differs ? differs : "nothing");
    table_put_setting(table, setting_of(bout->other, "snr_db"));
    table_put_number(table, comparison->pairs->len);
    table_put_number(table, (double)comparison->groups);
    table_put_number(table, (double)comparison->fixed);
    table_put_number(table, (double)comparison->broken);
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        const double p = comparison->p[unit];
        table_put_number(table, comparison->difference[unit]);
        table_put_number(table, ceil(p * 1e4 - 1e-6) / 1e4);
        table_put_text(table, isnan(p)                                ? NULL
                              : p * (double)bout->tests < FALSE_ALARM ? "yes"
                                                                      : "no");
    }
    put_taint(bout);
}

static void put_changed_clips(const Bout *bout, const Comparison *comparison)
{
    const Result *results[] = {bout->baseline->pick->result, bout->other->pick->result};
    for (size_t i = 0; i < comparison->pairs->len; i++) {
        const ClipPair *pair = &g_array_index(comparison->pairs, ClipPair, i);
        const Decision *decision = pair->sides[0].decision;
        const char *before = decision_said(results[0], decision);
        const char *after = decision_said(results[1], pair->sides[1].decision);
        const double gain = clip_pair_gain(pair);
        if (gain == 0 && g_strcmp0(before, after) == 0)
            continue;
        put_names(bout);
        table_put_decision_clip(bout->table, decision);
        table_put_text(bout->table, results[0]->classes->pdata[decision->truth]);
        table_put_text(bout->table, before);
        table_put_text(bout->table, after);
        table_put_text(bout->table, gain > 0 ? "fixed" : gain < 0 ? "broken" : "still wrong");
        put_taint(bout);
    }
}

static Table *paired_table(Workspace *workspace, const GArray *entrants, ComparePart part,
                           uint64_t seed, GError **error)
{
    g_autoptr(Table) table = table_new(
        part == COMPARE_CLIPS
            ? "baseline,other,file,start:3,end:3,group,class,baseline_said,other_said,change"
            : "baseline,other,differs,snr_db,clips:0,groups:0,fixed:0,broken:0,frame_gain:1,"
              "frame_p:4,frame_beyond_chance,clip_gain:1,clip_p:4,clip_beyond_chance");
    Bout bout = {.table = table};
    for (size_t i = 0; i < entrants->len; i++) {
        const Entrant *it = entrant_at(entrants, i);
        bout.marked |= is_tainted(it);
        bout.tests += !it->is_baseline;
        if (!result_load_decisions(workspace, it->pick->id, it->pick->result, it->row, error))
            return NULL;
    }
    if (bout.marked)
        table_add_columns(table, "uses_test_labels");
    table_set_title(table, "%s%s",
                    part == COMPARE_CLIPS
                        ? "The clips that changed"
                        : "Gains in balanced accuracy on the shared clips, tested over groups",
                    bout.marked ? " (USES THE TEST LABELS)" : "");
    for (size_t i = 0; i < entrants->len; i++) {
        bout.other = entrant_at(entrants, i);
        if (bout.other->is_baseline)
            continue;
        bout.baseline = baseline_of(entrants, bout.other);
        g_autoptr(Comparison) comparison =
            compare_rows(bout.baseline->pick->result, bout.baseline->row, bout.other->pick->result,
                         bout.other->row, seed);
        (part == COMPARE_CLIPS ? put_changed_clips : put_summary)(&bout, comparison);
    }
    return g_steal_pointer(&table);
}

/* Within one result, the baseline is the first method at every level of noise; if that is the only
 * method, it is the first row. */
static void choose_baseline_within(GArray *entrants)
{
    const Result *result = entrant_at(entrants, 0)->pick->result;
    g_autofree char *first = result_row_name(result, entrant_at(entrants, 0)->row);
    bool all = true;
    for (size_t i = 0; i < entrants->len; i++) {
        g_autofree char *name = result_row_name(result, entrant_at(entrants, i)->row);
        all &= entrant_at(entrants, i)->is_baseline = g_str_equal(name, first);
    }
    for (size_t i = 1; all && i < entrants->len; i++)
        entrant_at(entrants, i)->is_baseline = false;
}

Table *compare_table(Workspace *workspace, const char *const *picks, size_t count, ComparePart part,
                     uint64_t seed, GError **error)
{
    g_autoptr(GPtrArray) opened = g_ptr_array_new_with_free_func((GDestroyNotify)pick_free);
    g_autoptr(GArray) entrants = g_array_new(false, false, sizeof(Entrant));
    g_array_set_clear_func(entrants, entrant_clear);
    for (size_t i = 0; i < count; i++) {
        Pick *pick = pick_open(workspace, picks[i], error);
        if (!pick)
            return NULL;
        g_ptr_array_add(opened, pick);
        for (size_t row = pick->first; row < pick->end; row++) {
            const Entrant entrant = {pick, row, pick_settings_table(pick, row, row + 1, false),
                                     g_strdup_printf("%" PRId64 ".%zu", pick->id, row + 1), i == 0};
            g_array_append_val(entrants, entrant);
        }
    }
    if (entrants->len < 2) {
        fail_usage(error, "there is only one row to compare; name a second result");
        return NULL;
    }
    if (count == 1)
        choose_baseline_within(entrants);
    return part == COMPARE_SETTINGS ? settings_table(entrants)
                                    : paired_table(workspace, entrants, part, seed, error);
}
