#include "db/shards.h"

#include "db/connection.h"

bool shard_insert(Workspace *workspace, const char *command, int64_t part, int64_t parts)
{
    return sql_run(workspace->sql, "INSERT OR IGNORE INTO shard VALUES (?, ?, ?)", as_text(command),
                   as_int(parts), as_int(part));
}

bool shard_record(Workspace *workspace, const char *command, int part, int parts, GError **error)
{
    Sql *sql = workspace_write(workspace);
    shard_insert(workspace, command, part, parts);
    return sql_end(sql, error);
}

static void append_gap(GString *missing, int64_t first, int64_t last)
{
    if (first <= last)
        g_string_append_printf(missing, "%s%ld", missing->len ? ", " : "", (long)first);
    if (first < last)
        g_string_append_printf(missing, "-%ld", (long)last);
}

Table *shard_list(Workspace *workspace, GError **error)
{
    g_autoptr(Table) table = table_new("command,shards:0,missing");
    Sql *sql = workspace_read(workspace);
    Query *job = sql_query(sql, "SELECT DISTINCT command, parts FROM shard WHERE parts < 1e9");
    while (sql_next(sql, job)) {
        g_autoptr(GString) missing = g_string_new(NULL);
        int64_t next = 1;
        Query *done = sql_query(sql,
                                "SELECT part FROM shard WHERE command = ? AND parts = ?"
                                " AND part BETWEEN 1 AND parts ORDER BY part",
                                as_text(column_text(job, 0)), as_int(column_int(job, 1)));
        for (; sql_next(sql, done); next = column_int(done, 0) + 1)
            append_gap(missing, next, column_int(done, 0) - 1);
        append_gap(missing, next, column_int(job, 1));
        table_put_text(table, column_text(job, 0));
        table_put_number(table, column_real(job, 1));
        table_put_text(table, missing->len ? missing->str : NULL);
    }
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}
