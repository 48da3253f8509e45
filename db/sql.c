#include "db/sql.h"

#include <string.h>

enum { PAUSE_US = 1000, MOST_PAUSES = 120000 };

/* SQLite's own handler backs off to 100 ms, and so starves beside a writer that seldom rests. */
static int wait_for_writer(void *data, int pauses)
{
    const Sql *sql = data;
    if (sql->impatient || pauses >= MOST_PAUSES)
        return false;
    g_usleep(PAUSE_US);
    return true;
}

static void finalize(void *query)
{
    sqlite3_finalize(query);
}

GError **sql_error(Sql *sql)
{
    return sql->error ? NULL : &sql->error;
}

void sql_fail_damaged(Sql *sql, const char *what)
{
    fail(sql_error(sql), "%s: %s is damaged", sql->path, what);
}

static bool succeeded(Sql *sql, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (code == SQLITE_BUSY)
        return fail(sql_error(sql), "%s: another program keeps it locked", sql->path);
    int number = sqlite3_system_errno(sql->db);
    if (!number && code == SQLITE_IOERR) /* a failed commit leaves it with the file alone */
        sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
    const bool from_system = number && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR);
    return fail(sql_error(sql), "%s: %s", sql->path,
                from_system ? g_strerror(number) : sqlite3_errmsg(sql->db));
}

Sql *sql_open(const char *uri, int flags, const char *path, GError **error)
{
    g_autoptr(Sql) sql = g_new0(Sql, 1);
    sql->path = g_strdup(path);
    sql->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    sql->writable = flags & SQLITE_OPEN_READWRITE;
    flags |= SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (!succeeded(sql, sqlite3_open_v2(uri, &sql->db, flags, NULL))) {
        g_propagate_error(error, g_steal_pointer(&sql->error));
        return NULL;
    }
    sqlite3_busy_handler(sql->db, wait_for_writer, sql);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    sqlite3_drop_modules(sql->db, NULL);
    return g_steal_pointer(&sql);
}

void sql_close(Sql *sql)
{
    if (!sql)
        return;
    g_hash_table_unref(sql->statements);
    sqlite3_close(sql->db);
    g_clear_error(&sql->error);
    g_free(sql->path);
    g_free(sql);
}

void sql_read(Sql *sql)
{
    sql_run(sql, "BEGIN");
}

void sql_write(Sql *sql)
{
    if (!sql->writable)
        fail(sql_error(sql), "%s: it is open for reading only", sql->path);
    sql_run(sql, "BEGIN IMMEDIATE");
}

bool sql_end(Sql *sql, GError **error)
{
    for (Query *query = NULL; (query = sqlite3_next_stmt(sql->db, query));)
        if (sqlite3_stmt_busy(query))
            sqlite3_reset(query);
    if (!sqlite3_get_autocommit(sql->db))
        sql_run(sql, "COMMIT");
    if (!sql->error)
        return true;
    if (!sqlite3_get_autocommit(sql->db))
        sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
    g_propagate_error(error, g_steal_pointer(&sql->error));
    return false;
}

static Query *prepared(Sql *sql, const char *text)
{
    if (sql->error)
        return NULL;
    Query *query = g_hash_table_lookup(sql->statements, text);
    if (query)
        sqlite3_reset(query);
    else if (succeeded(sql, sqlite3_prepare_v2(sql->db, text, -1, &query, NULL)))
        g_hash_table_insert(sql->statements, g_strdup(text), query);
    return query;
}

static int bind_value(Query *query, int place, Value value)
{
    switch (value.type) {
    case AS_INT:
        return sqlite3_bind_int64(query, place, value.integer);
    case AS_REAL:
        return sqlite3_bind_double(query, place, value.real);
    case AS_TEXT:
        if (g_utf8_validate(value.bytes, -1, NULL))
            return sqlite3_bind_text(query, place, value.bytes, -1, SQLITE_TRANSIENT);
        return sqlite3_bind_blob64(query, place, value.bytes, strlen(value.bytes),
                                   SQLITE_TRANSIENT);
    case AS_HASH:
        return sqlite3_bind_blob(query, place, &value.hash, sizeof(Hash), SQLITE_TRANSIENT);
    case AS_BLOB:
        return sqlite3_bind_blob64(query, place, value.bytes, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(query, place);
    }
}

static Query *bound(Sql *sql, const char *text, va_list values)
{
    Query *query = prepared(sql, text);
    const int count = sqlite3_bind_parameter_count(query);
    for (int place = 1; place <= count; place++)
        succeeded(sql, bind_value(query, place, va_arg(values, Value)));
    return query;
}

bool sql_next(Sql *sql, Query *query)
{
    if (sql->error)
        return false;
    const int code = sqlite3_step(query);
    if (code != SQLITE_ROW && !succeeded(sql, code))
        sqlite3_reset(query);
    return code == SQLITE_ROW;
}

Query *sql_query(Sql *sql, const char *text, ...)
{
    va_list values;
    va_start(values, text);
    Query *query = bound(sql, text, values);
    va_end(values);
    return query;
}

Query *sql_row(Sql *sql, const char *text, ...)
{
    va_list values;
    va_start(values, text);
    Query *query = bound(sql, text, values);
    va_end(values);
    return sql_next(sql, query) ? query : NULL;
}

int64_t sql_run(Sql *sql, const char *text, ...)
{
    va_list values;
    va_start(values, text);
    sql_next(sql, bound(sql, text, values));
    va_end(values);
    return sql->error ? 0 : sqlite3_changes64(sql->db);
}

int64_t sql_insert(Sql *sql, const char *text, ...)
{
    va_list values;
    va_start(values, text);
    sql_next(sql, bound(sql, text, values));
    va_end(values);
    return sql->error ? 0 : sqlite3_last_insert_rowid(sql->db);
}

int64_t sql_int(Sql *sql, const char *text, ...)
{
    va_list values;
    va_start(values, text);
    Query *query = bound(sql, text, values);
    va_end(values);
    const int64_t value = sql_next(sql, query) ? column_int(query, 0) : 0;
    sqlite3_reset(query);
    return value;
}

int64_t sql_copy_row(Sql *to, const char *insert, Value first, Query *row)
{
    Query *query = prepared(to, insert);
    if (query)
        succeeded(to, bind_value(query, 1, first));
    for (int i = 1; i < sqlite3_bind_parameter_count(query); i++)
        succeeded(to, sqlite3_bind_value(query, i + 1, sqlite3_column_value(row, i)));
    sql_next(to, query);
    return to->error ? 0 : sqlite3_last_insert_rowid(to->db);
}

void sql_script(Sql *sql, const char *text)
{
    if (!sql->error)
        succeeded(sql, sqlite3_exec(sql->db, text, NULL, NULL, NULL));
}

Table *sql_table(Sql *sql, const char *columns, const char *text, GError **error)
{
    g_autoptr(Table) table = table_new(columns);
    for (Query *query = sql_query(sql, text); sql_next(sql, query);)
        for (int i = 0; i < (int)table_columns(table); i++) {
            const int type = sqlite3_column_type(query, i);
            if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
                table_put_number(table, column_real(query, i));
            else
                table_put_text(table, column_optional(query, i));
        }
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}

static GStrv first_column(Sql *sql, const char *text)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (Query *query = sql_query(sql, text); sql_next(sql, query);)
        g_strv_builder_add(names, column_text(query, 0));
    return g_strv_builder_end(names);
}

GStrv sql_names(Sql *sql, const char *text, GError **error)
{
    g_auto(GStrv) names = first_column(sql, text);
    return sql_end(sql, error) ? g_steal_pointer(&names) : NULL;
}

void sql_fail_unknown(Sql *sql, const char *what, const char *name, const char *names_query)
{
    g_auto(GStrv) names = first_column(sql, names_query);
    fail_unknown(sql_error(sql), what, name, (const char *const *)names);
}

const char *column_optional(Query *query, int column)
{
    return (const char *)sqlite3_column_text(query, column);
}

const char *column_text(Query *query, int column)
{
    const char *text = column_optional(query, column);
    return text ? text : "";
}

const void *column_blob(Query *query, int column, size_t *size)
{
    const void *bytes = sqlite3_column_blob(query, column);
    *size = bytes ? (size_t)sqlite3_column_bytes(query, column) : 0;
    return bytes;
}

int64_t column_int(Query *query, int column)
{
    return sqlite3_column_int64(query, column);
}

double column_real(Query *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NAN
                                                             : sqlite3_column_double(query, column);
}

Hash column_hash(Query *query, int column)
{
    Hash hash = {0};
    size_t size;
    const void *bytes = column_blob(query, column, &size);
    if (size == sizeof hash)
        memcpy(&hash, bytes, size);
    return hash;
}

GBytes *column_bytes(Query *query, int column)
{
    size_t size;
    const void *bytes = column_blob(query, column, &size);
    return g_bytes_new(bytes, size);
}
