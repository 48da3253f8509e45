#include "db/merge.h"

#include "db/roster.h"
#include "db/shards.h"
#include "db/timelines.h"

#include <unistd.h>

enum { BATCH_BYTES = 16 << 20, BATCH_ENTRIES = 4096, BATCH_TIMELINES = 64 };

/* `from` is in one reading transaction throughout. Each kind of record begins and ends its own
 * transactions on `to`. */
typedef struct {
    Workspace *from, *to;
    Task *task;
    size_t added, renamed, present;
} Merge;

/* Commits only what was read without fault. */
static bool merge_end(Merge *merge, GError **error)
{
    if (merge->from->sql->error)
        g_propagate_error(sql_error(merge->to->sql), g_error_copy(merge->from->sql->error));
    return sql_end(merge->to->sql, error) && task_check(merge->task, error);
}

/* Whether `name` is in use here and, if so, the checksum of what has it. */
typedef bool HolderFn(Merge *merge, const char *kind, const char *name, Hash *checksum);

/* The first of name, name-2, name-3, … that is free; NULL if one of them holds this content. */
static char *merged_name(Merge *merge, const char *kind, const char *name, Hash checksum,
                         HolderFn *holder)
{
    g_autofree char *tried = g_strdup(name);
    Hash held;
    for (int number = 2; holder(merge, kind, tried, &held); number++) {
        if (hash_equal(held, checksum)) {
            merge->present++;
            return NULL;
        }
        g_free(tried);
        tried = g_strdup_printf("%s-%d", name, number);
    }
    merge->added++;
    if (!g_str_equal(tried, name)) {
        merge->renamed++;
        progress_notice(merge->task->progress, NOTICE_WARNING,
                        "%s: its %s '%s' differs from the one here, and comes in as '%s'",
                        merge->from->path, kind, name, tried);
    }
    return g_steal_pointer(&tried);
}

static Hash roster_checksum(const Roster *roster)
{
    Hash hash = {0};
    for (size_t i = 0; i < roster->members->len; i++) {
        const Member *it = roster_member(roster, i);
        hash = hash_number(hash_join(hash, member_sound(it)), it->excluded);
        const char *texts[] = {it->name, it->label, it->relabel, it->group, it->fold};
        for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
            hash = hash_text(hash, texts[k] ? texts[k] : "");
    }
    return hash;
}

static bool dataset_holder(Merge *merge, G_GNUC_UNUSED const char *kind, const char *name,
                           Hash *checksum)
{
    g_autoptr(Roster) roster = roster_read(merge->to, name);
    *checksum = roster_checksum(roster);
    return roster->id;
}

static bool merge_datasets(Merge *merge, GError **error)
{
    Sql *from = merge->from->sql;
    for (Query *row = sql_query(from, DATASET_NAMES); sql_next(from, row);) {
        g_autoptr(Roster) roster = roster_read(merge->from, column_text(row, 0));
        Sql *to = workspace_write(merge->to);
        g_autofree char *name = merged_name(merge, "dataset", column_text(row, 0),
                                            roster_checksum(roster), dataset_holder);
        if (name)
            roster->id = sql_insert(to, "INSERT INTO dataset (name) VALUES (?)", as_text(name));
        for (size_t i = 0; name && i < roster->origins->len; i++) {
            roster_origin(roster, i)->id = 0;
            roster_write_origin(merge->to, roster, roster_origin(roster, i));
        }
        for (size_t i = 0; name && i < roster->members->len; i++) {
            roster_member(roster, i)->id = 0;
            roster_write_member(to, roster, i);
        }
        if (!merge_end(merge, error))
            return false;
    }
    return true;
}

/* Copies the rows of one of our tables whose first column is `old_key`, with `new_key` there. */
static void copy_owned(Merge *merge, const char *table, const char *key, Value old_key,
                       Value new_key)
{
    Sql *from = merge->from->sql;
    g_autofree char *select = g_strdup_printf("SELECT * FROM %s WHERE %s = ?", table, key);
    Query *row = sql_query(from, select, old_key);
    g_autoptr(GString) insert = g_string_new(NULL);
    g_string_printf(insert, "INSERT OR IGNORE INTO %s VALUES (?", table);
    for (int i = 1; i < sqlite3_column_count(row); i++)
        g_string_append(insert, ",?");
    g_string_append_c(insert, ')');
    while (sql_next(from, row))
        sql_copy_row(merge->to->sql, insert->str, new_key, row);
}

static bool named_holder(Merge *merge, const char *table, const char *name, Hash *checksum)
{
    g_autofree char *select = g_strdup_printf("SELECT checksum FROM %s WHERE name = ?", table);
    Query *row = sql_row(merge->to->sql, select, as_text(name));
    if (row)
        *checksum = column_hash(row, 0);
    return row;
}

/* For a table whose first column is `name`, and which has a `checksum`. */
static bool merge_named(Merge *merge, const char *table, const char *values, GError **error)
{
    g_autofree char *select = g_strdup_printf("SELECT name, checksum FROM %s", table);
    for (Query *row = sql_query(merge->from->sql, select); sql_next(merge->from->sql, row);) {
        workspace_write(merge->to);
        const Hash checksum = column_hash(row, 1);
        g_autofree char *name =
            merged_name(merge, table, column_text(row, 0), checksum, named_holder);
        if (name)
            copy_owned(merge, table, "name", as_text(column_text(row, 0)), as_text(name));
        if (values)
            copy_owned(merge, values, "content", as_hash(checksum), as_hash(checksum));
        if (!merge_end(merge, error))
            return false;
    }
    return true;
}

static bool merge_dictionaries(Merge *merge, GError **error)
{
    return merge_named(merge, "dictionary", NULL, error);
}

static bool merge_models(Merge *merge, GError **error)
{
    return merge_named(merge, "model", NULL, error);
}

static bool merge_imported(Merge *merge, GError **error)
{
    return merge_named(merge, "imported", "imported_value", error);
}

static bool result_holder(Merge *merge, G_GNUC_UNUSED const char *kind, const char *name,
                          Hash *identity)
{
    Query *row =
        sql_row(merge->to->sql, "SELECT identity FROM result WHERE name = ?", as_text(name));
    if (row)
        *identity = column_hash(row, 0);
    return row;
}

/* Its paths are found from the other workspace's place, and stored for this one's. */
static void relocate_result(Merge *merge, int64_t old_id, int64_t id, const char *directory,
                            const char *home)
{
    Sql *from = merge->from->sql, *to = merge->to->sql;
    g_autofree char *located = workspace_locate(merge->from, directory, home);
    sql_run(to, "UPDATE result SET directory = ?, home = ? WHERE id = ?", as_text(located),
            as_text(merge->to->folder), as_int(id));
    Query *row =
        sql_query(from, "SELECT source, path FROM result_source WHERE result = ?", as_int(old_id));
    while (!g_str_equal(home, merge->from->folder) && sql_next(from, row)) {
        g_autofree char *path = workspace_locate(merge->from, column_text(row, 1), home);
        sql_run(to, "UPDATE result_source SET path = ? WHERE result = ? AND source = ?",
                as_text(path), as_int(id), as_int(column_int(row, 0)));
    }
}

#define RESULT_COLUMNS                                                                       \
    "name, identity, directory, home, note, created, command, seed, version, dataset, data," \
    " protocol, features, uses_test_labels, repeated, folds, sar_srr_db, sar"

static void copy_result(Merge *merge, Query *row)
{
    static const char *const parts[] = {"result_class", "result_row",    "result_setting",
                                        "result_count", "result_source", "result_decision"};
    const int64_t old_id = column_int(row, sqlite3_column_count(row) - 1);
    g_autofree char *name = NULL;
    if (column_optional(row, 0))
        name =
            merged_name(merge, "result", column_text(row, 0), column_hash(row, 1), result_holder);
    else
        merge->added++;
    const int64_t id = sql_copy_row(merge->to->sql,
                                    "INSERT INTO result (" RESULT_COLUMNS ")"
                                    " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                                    as_text(name), row);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        copy_owned(merge, parts[i], "result", as_int(old_id), as_int(id));
    relocate_result(merge, old_id, id, column_text(row, 2), column_text(row, 3));
}

static bool merge_results(Merge *merge, GError **error)
{
    Sql *from = merge->from->sql;
    Query *row = sql_query(from, "SELECT " RESULT_COLUMNS ", id FROM result ORDER BY id");
    while (sql_next(from, row)) {
        Sql *to = workspace_write(merge->to);
        if (sql_int(to, "SELECT id FROM result WHERE identity = ?", as_hash(column_hash(row, 1))))
            merge->present++;
        else
            copy_result(merge, row);
        if (!merge_end(merge, error))
            return false;
    }
    return true;
}

static bool merge_timelines(Merge *merge, GError **error)
{
    Sql *from = merge->from->sql;
    Query *row = sql_query(from, "SELECT id FROM timeline ORDER BY path");
    for (bool more = true; more;) {
        workspace_write(merge->to);
        for (int i = 0; i < BATCH_TIMELINES && (more = sql_next(from, row)); i++) {
            const bool added =
                timeline_merge(merge->to, merge->from, column_int(row, 0), merge->task->progress);
            merge->added += added;
            merge->present += !added;
        }
        if (!merge_end(merge, error))
            return false;
    }
    return true;
}

/* Surveys of files are cache entries too. */
static bool merge_cache(Merge *merge, GError **error)
{
    Sql *from = merge->from->sql, *to = merge->to->sql;
    Query *row = sql_query(from, "SELECT key, value FROM cache ORDER BY value");
    const int64_t now = g_get_real_time(), before = sql_int(to, "SELECT count(*) FROM cache");
    for (bool more = true; more;) {
        sql_write(to);
        size_t bytes = 0;
        for (int i = 0; i < BATCH_ENTRIES && bytes < BATCH_BYTES; i++) {
            if (!(more = sql_next(from, row)))
                break;
            const Hash key = column_hash(row, 0);
            if (sql_int(to, "SELECT 1 FROM cache WHERE key = ?", as_hash(key))) {
                merge->present++;
                continue;
            }
            Query *value = sql_row(from, "SELECT bytes FROM cache_value WHERE id = ?",
                                   as_int(column_int(row, 1)));
            size_t size = 0;
            const void *blob = value ? column_blob(value, 0, &size) : NULL;
            if (blob)
                cache_add(to, key, blob, size, now);
            merge->added += blob != NULL;
            bytes += size;
        }
        if (!merge_end(merge, error))
            return false;
    }
    const int64_t after = sql_int(to, "SELECT count(*) FROM cache");
    if (after < before + (int64_t)merge->added)
        progress_notice(merge->task->progress, NOTICE_WARNING,
                        "the cache reached its cap and dropped entries; raise it with "
                        "`workspace prune --cap SIZE`, and merge again");
    return merge_end(merge, error);
}

static bool merge_shards(Merge *merge, GError **error)
{
    Sql *from = merge->from->sql;
    workspace_write(merge->to);
    for (Query *row = sql_query(from, "SELECT command, part, parts FROM shard");
         sql_next(from, row);) {
        const bool added =
            shard_insert(merge->to, column_text(row, 0), column_int(row, 1), column_int(row, 2));
        merge->added += added;
        merge->present += !added;
    }
    return merge_end(merge, error);
}

/* A new kind of record needs one row here. Shards stay last, so that a merge which is cut off does
 * not count them as done. */
static const struct {
    const char *name;
    bool (*run)(Merge *merge, GError **error);
} kinds[] = {
    {"datasets", merge_datasets},   {"dictionaries", merge_dictionaries},
    {"models", merge_models},       {"imported features", merge_imported},
    {"results", merge_results},     {"timelines", merge_timelines},
    {"cache entries", merge_cache}, {"shards", merge_shards},
};

Table *merge_table_new(void)
{
    return table_new("workspace,kind,added:0,renamed:0,present:0");
}

bool workspace_merge(Workspace *workspace, const char *path, Table *table, Task *task,
                     GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (access(path, R_OK) != 0)
        fail_errno(&fault, path);
    g_autoptr(Workspace) from = fault ? NULL : workspace_open(path, WORKSPACE_READ, &fault);
    if (!from)
        return fail_input(error, "%s", fault->message);
    if (g_str_equal(from->path, workspace->path))
        return true;
    workspace_read(from);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Merge merge = {.from = from, .to = workspace, .task = task};
        progress_set_stage(task->progress, "merging %s", kinds[i].name);
        if (!kinds[i].run(&merge, error))
            return false;
        task_advance(task, 1.0 / G_N_ELEMENTS(kinds));
        if (!merge.added && !merge.present)
            continue;
        table_put_text(table, path);
        table_put_text(table, kinds[i].name);
        table_put_number(table, (double)merge.added);
        table_put_number(table, (double)merge.renamed);
        table_put_number(table, (double)merge.present);
    }
    return sql_end(from->sql, error);
}
