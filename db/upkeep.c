#include "db/upkeep.h"

#include "db/learned.h"
#include "db/results.h"
#include "db/roster.h"
#include "db/schema.h"
#include "db/timelines.h"
#include "src/base/pack.h"

#include <unistd.h>

typedef struct {
    Workspace *workspace;
    Task *task;
    size_t items, faults;
} Check;

/* One item. Takes `fault`, which is NULL if the item is sound. */
static void judge(Check *check, GError *fault)
{
    check->items++;
    if (!fault)
        return;
    check->faults++;
    progress_notice(check->task->progress, NOTICE_FAILURE, "%s", fault->message);
    g_error_free(fault);
}

static void judge_sql(Check *check, Sql *sql)
{
    GError *fault = NULL;
    if (!sql_end(sql, &fault) && task_check(check->task, NULL))
        judge(check, g_steal_pointer(&fault));
    g_clear_error(&fault);
}

static void judge_part(Check *check, bool sound, const char *what, const char *which)
{
    GError *fault = NULL;
    if (!sound)
        fail(&fault, "%s: %s%s", check->workspace->path, what, which);
    judge(check, fault);
}

static void check_pages(Check *check)
{
    Sql *sql = workspace_read(check->workspace);
    for (Query *row = sql_query(sql, "PRAGMA integrity_check"); sql_next(sql, row);)
        judge_part(check, g_str_equal(column_text(row, 0), "ok"), "", column_text(row, 0));
    judge_sql(check, sql);
}

static void check_references(Check *check)
{
    Sql *sql = workspace_read(check->workspace);
    Query *row = sql_row(sql, "PRAGMA foreign_key_check");
    judge_part(check, !row, "a row has lost its owner, in the table ",
               row ? column_text(row, 0) : "");
    judge_sql(check, sql);
}

/* A user may add tables, views and indexes, but ours must be as we made them. */
static void check_schema(Check *check)
{
    g_autoptr(Sql) model = sql_open(":memory:", SQLITE_OPEN_READWRITE, "memory", NULL);
    schema_upgrade(model);
    Sql *sql = workspace_read(check->workspace);
    Query *row = sql_query(model, "SELECT name, sql FROM sqlite_schema");
    while (sql_next(model, row))
        judge_part(check,
                   sql_row(sql, "SELECT 1 FROM sqlite_schema WHERE name = ? AND sql IS ?",
                           as_text(column_text(row, 0)), as_text(column_optional(row, 1))),
                   "something has altered or removed ", column_text(row, 0));
    judge_sql(check, sql);
}

static bool is_packed_value(Query *row, int column)
{
    g_autoptr(GBytes) bytes = column_bytes(row, column);
    g_autoptr(GVariant) value = pack_parse(bytes);
    return !g_variant_is_of_type(value, G_VARIANT_TYPE_UNIT) && g_variant_is_normal_form(value);
}

static void check_values(Check *check, const char *query, const char *remark)
{
    Sql *sql = workspace_read(check->workspace);
    Query *row = sql_query(sql, query);
    while (task_check(check->task, NULL) && sql_next(sql, row))
        judge_part(check, column_int(row, 1) && is_packed_value(row, 0), remark, "");
    judge_sql(check, sql);
}

static void check_cache(Check *check)
{
    check_values(
        check, "SELECT bytes, size = length(bytes) FROM cache LEFT JOIN cache_value ON id = value",
        "the cache is damaged; `workspace prune` empties it");
}

static void check_imported(Check *check)
{
    check_values(check, "SELECT bytes, 1 FROM imported_value", "imported features are damaged");
}

static void check_named(Check *check, GStrv (*list)(Workspace *, GError **),
                        void (*load)(Workspace *, const char *, GError **))
{
    GError *fault = NULL;
    g_auto(GStrv) names = list(check->workspace, &fault);
    if (!names)
        judge(check, fault);
    for (char **name = names; name && *name; name++) {
        fault = NULL;
        load(check->workspace, *name, &fault);
        judge(check, fault);
    }
}

static void try_dictionary(Workspace *workspace, const char *name, GError **error)
{
    dictionary_free(dictionary_load(workspace, name, error));
}

static void try_model(Workspace *workspace, const char *name, GError **error)
{
    model_free(model_load(workspace, name, error));
}

static void check_dictionaries(Check *check)
{
    check_named(check, dictionary_names, try_dictionary);
}

static void check_models(Check *check)
{
    check_named(check, model_names, try_model);
}

static void check_results(Check *check)
{
    GError *fault = NULL;
    g_autoptr(Table) list = result_list(check->workspace, &fault);
    if (!list)
        judge(check, fault);
    for (size_t i = 0; list && i < table_rows(list) && task_check(check->task, NULL); i++) {
        fault = NULL;
        const int64_t id = (int64_t)table_get(list, i, "result").number;
        g_autoptr(Result) result = result_load(check->workspace, id, &fault);
        for (size_t row = 0; result && row < result->rows->len && !fault; row++) {
            result_load_decisions(check->workspace, id, result, row, &fault);
            g_array_set_size(result_row(result, row)->decisions, 0);
        }
        if (error_is(fault, ERROR_USAGE)) /* someone has just removed it */
            g_clear_error(&fault);
        judge(check, fault);
    }
}

static void check_timelines(Check *check)
{
    GError *fault = NULL;
    g_autoptr(Table) list = timeline_list(check->workspace, &fault);
    if (!list)
        judge(check, fault);
    for (size_t i = 0; list && i < table_rows(list) && task_check(check->task, NULL); i++) {
        fault = NULL;
        const int64_t id = (int64_t)table_get(list, i, "timeline").number;
        G_GNUC_UNUSED g_autoptr(StoredTimeline) stored =
            timeline_load(check->workspace, id, true, &fault);
        if (error_is(fault, ERROR_USAGE))
            g_clear_error(&fault);
        judge(check, fault);
    }
}

static void check_audio(Check *check)
{
    Sql *sql = workspace_read(check->workspace);
    for (Query *row = sql_query(sql, DATASET_NAMES); sql_next(sql, row);) {
        g_autoptr(Roster) roster = roster_read(check->workspace, column_text(row, 0));
        size_t stale = 0;
        for (size_t i = 0; i < roster->members->len; i++) {
            const Member *member = roster_member(roster, i);
            const Source source = member_source(roster, member);
            if (member->problem || member->excluded)
                continue;
            check->items++;
            stale += !file_is_unchanged(&source, &member->facts);
        }
        check->faults += stale;
        if (stale)
            progress_notice(check->task->progress, NOTICE_WARNING,
                            "%zu %s gone or touched; run `dataset rescan %s`", stale,
                            stale == 1 ? "clip's file is" : "clips' files are",
                            column_text(row, 0));
    }
    judge_sql(check, sql);
}

static int is_cancelled(void *task)
{
    return !task_check(task, NULL);
}

Table *workspace_check(Workspace *workspace, Task *task, GError **error)
{
    static const struct {
        const char *name;
        void (*run)(Check *check);
    } checks[] = {
        {"integrity", check_pages},
        {"schema", check_schema},
        {"references", check_references},
        {"cache", check_cache},
        {"imported features", check_imported},
        {"dictionaries", check_dictionaries},
        {"models", check_models},
        {"results", check_results},
        {"timelines", check_timelines},
        {"audio files", check_audio},
    };
    enum { STEPS_BETWEEN_LOOKS = 10000 };
    if (workspace->absent && access(workspace->path, F_OK) != 0) {
        fail_errno(error, workspace->path);
        return NULL;
    }
    g_autoptr(Table) table = table_new("check,items:0,faults:0");
    sqlite3_progress_handler(workspace->sql->db, STEPS_BETWEEN_LOOKS, is_cancelled, task);
    for (size_t i = 0; i < G_N_ELEMENTS(checks) && task_check(task, NULL); i++) {
        Check check = {.workspace = workspace, .task = task};
        progress_set_stage(task->progress, "checking %s", checks[i].name);
        checks[i].run(&check);
        table_put_text(table, checks[i].name);
        table_put_number(table, (double)check.items);
        table_put_number(table, (double)check.faults);
        task_advance(task, 1.0 / G_N_ELEMENTS(checks));
    }
    sqlite3_progress_handler(workspace->sql->db, 0, NULL, NULL);
    return task_check(task, error) ? g_steal_pointer(&table) : NULL;
}

bool workspace_usage(Workspace *workspace, Usage *usage, GError **error)
{
    Sql *sql = workspace_read(workspace);
    usage->entries = sql_int(sql, "SELECT count(*) FROM cache");
    usage->bytes = sql_int(sql, "SELECT cache_bytes FROM state");
    usage->cap = sql_int(sql, "SELECT cache_cap FROM state");
    usage->file_bytes = sql_int(sql, "PRAGMA page_count") * sql_int(sql, "PRAGMA page_size");
    return sql_end(sql, error);
}

bool workspace_prune(Workspace *workspace, int64_t most_bytes, bool keep_as_cap, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (keep_as_cap)
        sql_run(sql, "UPDATE state SET cache_cap = ?", as_int(most_bytes));
    if (most_bytes == 0)
        sql_script(sql, "DELETE FROM cache; DELETE FROM cache_value");
    cache_trim(sql, most_bytes);
    if (!sql_end(sql, error))
        return false;
    if (sql_int(sql, "PRAGMA freelist_count") > 0)
        sql_script(sql, "VACUUM; PRAGMA wal_checkpoint");
    return sql_end(sql, error);
}
