/* One SQLite connection, and the helpers through which db's files talk to it.
 *
 * Work goes between sql_read or sql_write and sql_end. The first error sticks: later statements do
 * nothing and yield no rows, and sql_end rolls back and reports it. So the steps between need no
 * checks. Never use the Store inside a transaction, since it has a connection of its own. */
#pragma once

#include "src/base/error.h"
#include "src/base/hash.h"
#include "src/base/table.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *db;
    char *path;             /* for messages */
    GHashTable *statements; /* by their text */
    GError *error;
    bool writable;
    bool impatient; /* another writer makes a statement fail at once */
} Sql;

/* `uri` is an SQLite URI. Nothing is read yet, and nothing that the file holds will ever be run. */
Sql *sql_open(const char *uri, int flags, const char *path, GError **error);
void sql_close(Sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sql, sql_close)

void sql_read(Sql *sql);
void sql_write(Sql *sql);
bool sql_end(Sql *sql, GError **error);

/* For `fail(sql_error(sql), …)` and the like; NULL once there is an error. */
GError **sql_error(Sql *sql);
void sql_fail_damaged(Sql *sql, const char *what);

/* A parameter. Texts and hashes are copied; a blob must outlive the statement's last row. */
typedef struct {
    enum { AS_NULL, AS_INT, AS_REAL, AS_TEXT, AS_HASH, AS_BLOB } type;
    union {
        int64_t integer;
        double real;
        Hash hash;
        struct {
            const void *bytes;
            size_t size;
        };
    };
} Value;

static inline Value as_int(int64_t integer)
{
    return (Value){AS_INT, .integer = integer};
}

/* NAN is NULL. */
static inline Value as_real(double real)
{
    return (Value){AS_REAL, .real = real};
}

/* Text that is not UTF-8 becomes a blob, which other programs can read without failing. Columns for
 * users' text therefore have the type ANY. */
static inline Value as_text(const char *text)
{
    return (Value){text ? AS_TEXT : AS_NULL, .bytes = text};
}

static inline Value as_hash(Hash hash)
{
    return (Value){AS_HASH, .hash = hash};
}

static inline Value as_blob(const void *bytes, size_t size)
{
    return (Value){bytes ? AS_BLOB : AS_NULL, .bytes = bytes, .size = size};
}

static inline Value as_bytes(GBytes *bytes)
{
    return as_blob(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

typedef sqlite3_stmt Query;

/* Each of these takes one Value for each parameter of the statement. */
Query *sql_query(Sql *sql, const char *text, ...);
Query *sql_row(Sql *sql, const char *text, ...);     /* at its first row, or NULL */
int64_t sql_run(Sql *sql, const char *text, ...);    /* the count of rows changed */
int64_t sql_insert(Sql *sql, const char *text, ...); /* the new row's id */
int64_t sql_int(Sql *sql, const char *text, ...);    /* the first value, or 0 */

bool sql_next(Sql *sql, Query *query);

/* Statements without parameters, which are not kept prepared. */
void sql_script(Sql *sql, const char *text);

/* Whole transactions: every row of a query, or NULL on an error. `columns` is as for table_new. */
Table *sql_table(Sql *sql, const char *columns, const char *text, GError **error);
GStrv sql_names(Sql *sql, const char *text, GError **error);

/* Fails with the nearest of the names that the query yields. */
void sql_fail_unknown(Sql *sql, const char *what, const char *name, const char *names_query);

/* Runs `insert` on `to` with the columns of `row` as its parameters, but for `first` in place of
 * the first column. Returns the new row's id. */
int64_t sql_copy_row(Sql *to, const char *insert, Value first, Query *row);

/* What these point to lasts until the next row. */
const char *column_optional(Query *query, int column); /* or NULL */
const char *column_text(Query *query, int column);     /* "" for NULL */
const void *column_blob(Query *query, int column, size_t *size);

int64_t column_int(Query *query, int column);
double column_real(Query *query, int column); /* NAN for NULL */
Hash column_hash(Query *query, int column);   /* zero unless it is one */
GBytes *column_bytes(Query *query, int column);
