#include "db/datasets.h"

#include "db/roster.h"

#include <string.h>

static const char *const state_names[] = {"ok", "duplicate", "silent", "unreadable", "excluded"};

/* Of one class, or of a whole dataset. */
typedef struct {
    size_t in_state[G_N_ELEMENTS(state_names)];
    double seconds;
    GHashTable *groups;
    GTree *rates;
} Tally;

static int compare_rates(const void *a, const void *b)
{
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

static Tally *tally_new(void)
{
    Tally *tally = g_new0(Tally, 1);
    tally->groups = g_hash_table_new(NULL, NULL);
    tally->rates = g_tree_new(compare_rates);
    return tally;
}

static void tally_free(void *data)
{
    Tally *tally = data;
    g_hash_table_unref(tally->groups);
    g_tree_unref(tally->rates);
    g_free(tally);
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

/* By class, and all together under `whole` if it is not NULL. Groups are as experiments see them.
 */
static GTree *tally_classes(const Roster *roster, Tally *whole)
{
    g_autoptr(Corpus) corpus = roster_corpus(roster, "");
    GTree *classes = g_tree_new_full(compare_names, NULL, NULL, tally_free);
    size_t item = 0;
    for (size_t i = 0; i < roster->members->len; i++) {
        const Member *member = roster_member(roster, i);
        Tally *tallies[] = {g_tree_lookup(classes, member->class), whole};
        if (!tallies[0])
            g_tree_insert(classes, (char *)member->class, tallies[0] = tally_new());
        for (size_t k = 0; k < (whole ? 2 : 1); k++) {
            tallies[k]->in_state[member->state]++;
            if (!member_is_used(member))
                continue;
            tallies[k]->seconds += member_seconds(member);
            g_hash_table_add(tallies[k]->groups, GINT_TO_POINTER(corpus_item(corpus, item)->group));
            g_tree_insert(tallies[k]->rates, GINT_TO_POINTER(member->facts.survey.rate), NULL);
        }
        item += member_is_used(member);
    }
    return classes;
}

static size_t tally_clips(const Tally *tally)
{
    return tally->in_state[CLIP_OK] + tally->in_state[CLIP_DUPLICATE];
}

static void put_amounts(Table *table, const Tally *tally)
{
    table_put_number(table, (double)tally_clips(tally));
    table_put_number(table, g_hash_table_size(tally->groups));
    table_put_number(table, tally->seconds);
}

GStrv dataset_names(Workspace *workspace, GError **error)
{
    return sql_names(workspace_read(workspace), DATASET_NAMES, error);
}

static void put_dataset(Table *table, const char *name, const Roster *roster)
{
    Tally *whole = tally_new();
    g_autoptr(GTree) classes = tally_classes(roster, whole);
    int in_use = 0;
    for (GTreeNode *node = g_tree_node_first(classes); node; node = g_tree_node_next(node))
        in_use += tally_clips(g_tree_node_value(node)) > 0;
    table_put_text(table, name);
    table_put_number(table, in_use);
    put_amounts(table, whole);
    table_put_number(table,
                     (double)(whole->in_state[CLIP_DUPLICATE] + whole->in_state[CLIP_SILENT] +
                              whole->in_state[CLIP_UNREADABLE]));
    tally_free(whole);
}

Table *dataset_list(Workspace *workspace, GError **error)
{
    g_autoptr(Table) table = table_new("dataset,classes:0,clips:0,groups:0,seconds:1,problems:0");
    Sql *sql = workspace_read(workspace);
    for (Query *row = sql_query(sql, DATASET_NAMES); sql_next(sql, row);) {
        g_autoptr(Roster) roster = roster_read(workspace, column_text(row, 0));
        roster_settle(roster);
        put_dataset(table, column_text(row, 0), roster);
    }
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}

Table *dataset_classes(Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(Roster) roster = roster_load(workspace, name, error);
    if (!roster)
        return NULL;
    Table *table = table_new(
        "class,clips:0,groups:0,seconds:1,rates,silent:0,duplicate:0,unreadable:0,excluded:0");
    g_autoptr(GTree) classes = tally_classes(roster, NULL);
    for (GTreeNode *node = g_tree_node_first(classes); node; node = g_tree_node_next(node)) {
        const Tally *tally = g_tree_node_value(node);
        g_autoptr(GString) rates = g_string_new(NULL);
        for (GTreeNode *rate = g_tree_node_first(tally->rates); rate; rate = g_tree_node_next(rate))
            g_string_append_printf(rates, "%s%d", rates->len ? " " : "",
                                   GPOINTER_TO_INT(g_tree_node_key(rate)));
        table_put_text(table, g_tree_node_key(node));
        put_amounts(table, tally);
        table_put_text(table, rates->str);
        const ClipState shown[] = {CLIP_SILENT, CLIP_DUPLICATE, CLIP_UNREADABLE, CLIP_EXCLUDED};
        for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
            table_put_number(table, (double)tally->in_state[shown[i]]);
    }
    return table;
}

Table *dataset_clips(Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(Roster) roster = roster_load(workspace, name, error);
    if (!roster)
        return NULL;
    Table *table =
        table_new("clip:0,file,label,group,fold,start:3,end:3,seconds:2,rate:0,state,problem,path");
    for (size_t i = 0; i < roster->members->len; i++) {
        const Member *it = roster_member(roster, i);
        const bool spanned = it->start_s > 0 || it->end_s > 0;
        g_autofree char *twin = it->twin ? g_strconcat("the same as ", it->twin, NULL) : NULL;
        table_put_number(table, (double)it->id);
        table_put_text(table, it->file);
        table_put_text(table, it->class);
        table_put_text(table, it->full_group);
        table_put_setting(table, it->fold);
        table_put_number(table, spanned ? it->start_s : NAN);
        table_put_number(table, it->end_s > 0 ? it->end_s : NAN);
        table_put_number(table, it->problem ? NAN : member_seconds(it));
        table_put_number(table, it->problem ? NAN : (double)it->facts.survey.rate);
        table_put_text(table, state_names[it->state]);
        table_put_text(table, twin ? twin : it->problem);
        table_put_text(table, it->path);
    }
    return table;
}

/* For files whose times have changed, but not their content. New content waits for a rescan, which
 * needs the old to tell where a relabelled recording has gone. */
static bool store_stamps(Workspace *workspace, const Roster *roster, const GArray *touched,
                         GError **error)
{
    if (!touched->len || !workspace->sql->writable)
        return true;
    Sql *sql = workspace_write(workspace);
    for (size_t i = 0; i < touched->len; i++) {
        const Member *it = roster_member(roster, g_array_index(touched, guint, i));
        sql_run(sql, "UPDATE clip SET size = ?, stamp = ? WHERE id = ? AND content = ?",
                as_int(it->facts.size), as_hash(it->facts.stamp), as_int(it->id),
                as_hash(it->facts.survey.content));
    }
    return sql_end(sql, error);
}

/* `as_added` is false if another channel or track is read, whose content is bound to differ. */
static bool refresh(Workspace *workspace, Roster *roster, const char *name, bool as_added,
                    Task *task, GError **error)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(guint));
    g_autofree FileCheck *checks = g_new0(FileCheck, roster->members->len);
    for (guint i = 0; i < roster->members->len; i++) {
        Member *member = roster_member(roster, i);
        if (member->state >= CLIP_UNREADABLE)
            continue;
        checks[places->len] = (FileCheck){member_source(roster, member), .facts = &member->facts};
        g_array_append_val(places, i);
    }
    if (!files_check(workspace, checks, places->len, task, error))
        return false;
    size_t missing = 0;
    for (size_t i = 0; i < places->len; i++)
        missing += checks[i].missing;
    const bool all_gone = missing && missing == places->len;

    g_autoptr(GArray) touched = g_array_new(false, false, sizeof(guint));
    for (size_t i = 0; i < places->len; i++) {
        const guint place = g_array_index(places, guint, i);
        Member *member = roster_member(roster, place);
        g_autofree char *problem = checks[i].problem;
        member->problem = roster_keep(roster, problem);
        if (problem && !as_added && !checks[i].missing)
            progress_notice(task->progress, NOTICE_FAILURE, "%s; it is left out", problem);
        else if (problem && !all_gone)
            progress_notice(task->progress, NOTICE_FAILURE,
                            "%s; it is left out, and `dataset rescan %s` repairs the dataset",
                            problem, name);
        if (!as_added)
            continue;
        if (!hash_equal(checks[i].source.content, member->facts.survey.content))
            progress_notice(task->progress, NOTICE_WARNING,
                            "%s has changed, and is used as it is now; `dataset rescan %s` "
                            "records that",
                            member->path, name);
        else if (checks[i].changed)
            g_array_append_val(touched, place);
    }
    if (all_gone)
        return fail(error,
                    "none of the files of '%s' is there, such as %s; mount their disk, or name "
                    "their new folder with `dataset rescan %s FOLDER`",
                    name, checks[0].source.path, name);
    roster_settle(roster);
    return store_stamps(workspace, roster, touched, error);
}

Corpus *dataset_load(Workspace *workspace, const char *name, Task *task, GError **error)
{
    return dataset_load_channel(workspace, name, 0, 0, task, error);
}

Corpus *dataset_load_channel(Workspace *workspace, const char *name, int channel, int track,
                             Task *task, GError **error)
{
    g_autoptr(Roster) roster = roster_load(workspace, name, error);
    for (size_t i = 0; roster && i < roster->origins->len; i++) {
        DatasetOrigin *given = &roster_origin(roster, i)->given;
        given->channel = channel ? channel : given->channel;
        given->track = track ? track : given->track;
    }
    if (!roster || !refresh(workspace, roster, name, !channel && !track, task, error))
        return NULL;
    g_autoptr(Corpus) corpus = roster_corpus(roster, name);
    if (!corpus->items->len) {
        fail(error, "every clip of '%s' is silent, unreadable or excluded", name);
        return NULL;
    }
    size_t faulty = 0;
    for (size_t i = 0; i < roster->members->len; i++) {
        const ClipState state = roster_member(roster, i)->state;
        faulty += state == CLIP_SILENT || state == CLIP_UNREADABLE;
    }
    if (faulty)
        progress_notice(task->progress, NOTICE_INFO, "%s: left out %zu silent or unreadable clip%s",
                        name, faulty, plural(faulty));
    return g_steal_pointer(&corpus);
}

static void fail_no_clip(Sql *sql, int64_t clip)
{
    fail_usage(sql_error(sql), "there is no clip %ld", (long)clip);
}

bool dataset_clip_source(Workspace *workspace, int64_t clip, Source *source, GError **error)
{
    Sql *sql = workspace_read(workspace);
    Query *it = sql_row(sql,
                        "SELECT c.path, home, content, channel, track, start_s, end_s, stamp"
                        " FROM clip c JOIN origin o ON o.id = c.origin WHERE c.id = ?",
                        as_int(clip));
    if (it)
        *source = (Source){workspace_locate(workspace, column_text(it, 0), column_text(it, 1)),
                           column_hash(it, 2),
                           (int)column_int(it, 3),
                           (int)column_int(it, 4),
                           column_real(it, 5),
                           column_real(it, 6)};
    else
        fail_no_clip(sql, clip);
    if (it && !file_is_unchanged(source, &(FileFacts){.stamp = column_hash(it, 7)}))
        source->content = (Hash){0};
    return sql_end(sql, error);
}

static bool edit_clips(Workspace *workspace, const char *statement, Value value,
                       const int64_t *clips, size_t count, GError **error)
{
    Sql *sql = workspace_write(workspace);
    for (size_t i = 0; i < count; i++)
        if (!sql_run(sql, statement, value, as_int(clips[i])))
            fail_no_clip(sql, clips[i]);
    return sql_end(sql, error);
}

bool dataset_relabel(Workspace *workspace, const int64_t *clips, size_t count, const char *label,
                     GError **error)
{
    if (label && !*label)
        return fail_usage(error, "a class needs a name");
    return edit_clips(workspace, "UPDATE clip SET relabel = nullif(?, label) WHERE id = ?",
                      as_text(label), clips, count, error);
}

bool dataset_exclude(Workspace *workspace, const int64_t *clips, size_t count, bool excluded,
                     GError **error)
{
    return edit_clips(workspace, "UPDATE clip SET excluded = ? WHERE id = ?", as_int(excluded),
                      clips, count, error);
}

bool dataset_remove(Workspace *workspace, const char *name, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (!sql_run(sql, "DELETE FROM dataset WHERE name = ?", as_text(name)))
        sql_fail_unknown(sql, "dataset", name, DATASET_NAMES);
    return sql_end(sql, error);
}
