#include "db/learned.h"

#include "db/connection.h"
#include "src/base/pack.h"

#define DICTIONARY_NAMES "SELECT name FROM dictionary ORDER BY name"
#define MODEL_NAMES "SELECT name FROM model ORDER BY name"

static Hash checksum_of(GBytes *bytes)
{
    return hash_bytes((Hash){0}, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static char *joined(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(text, false);
}

/* `query` yields the bytes and their checksum. */
static GBytes *load_bytes(Workspace *workspace, const char *what, const char *name,
                          const char *query, const char *names_query, GError **error)
{
    Sql *sql = workspace_read(workspace);
    Query *row = sql_row(sql, query, as_text(name));
    g_autoptr(GBytes) bytes = row ? column_bytes(row, 0) : NULL;
    if (!row)
        sql_fail_unknown(sql, what, name, names_query);
    else if (!hash_equal(checksum_of(bytes), column_hash(row, 1)))
        fail(sql_error(sql), "%s: the %s '%s' is damaged", sql->path, what, name);
    return sql_end(sql, error) ? g_steal_pointer(&bytes) : NULL;
}

static bool remove_named(Workspace *workspace, const char *what, const char *name,
                         const char *statement, const char *names_query, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (!sql_run(sql, statement, as_text(name)))
        sql_fail_unknown(sql, what, name, names_query);
    return sql_end(sql, error);
}

bool dictionary_save(Workspace *workspace, const char *name, const Dictionary *dictionary,
                     const char *dataset, const char *command, GError **error)
{
    g_autoptr(GVariant) packed = g_variant_ref_sink(dictionary_pack(dictionary));
    g_autoptr(GBytes) bytes = pack_serialise(packed);
    g_autofree char *classes = joined(dictionary->classes);
    Sql *sql = workspace_write(workspace);
    sql_run(sql,
            "REPLACE INTO dictionary (name, checksum, atoms, frame, rate, classes, dataset,"
            " command, bytes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            as_text(name), as_hash(checksum_of(bytes)), as_int((int64_t)dictionary->atoms->count),
            as_int(dictionary->atoms->columns), as_int(dictionary->rate), as_text(classes),
            as_text(dataset), as_text(command), as_bytes(bytes));
    return sql_end(sql, error);
}

Dictionary *dictionary_load(Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = load_bytes(workspace, "dictionary", name,
                                         "SELECT bytes, checksum FROM dictionary WHERE name = ?",
                                         DICTIONARY_NAMES, error);
    if (!bytes)
        return NULL;
    g_autoptr(GVariant) packed = pack_parse(bytes);
    Dictionary *dictionary = dictionary_unpack(packed);
    if (!dictionary)
        fail(error, "%s: the dictionary '%s' is damaged", workspace->path, name);
    return dictionary;
}

bool dictionary_remove(Workspace *workspace, const char *name, GError **error)
{
    return remove_named(workspace, "dictionary", name, "DELETE FROM dictionary WHERE name = ?",
                        DICTIONARY_NAMES, error);
}

GStrv dictionary_names(Workspace *workspace, GError **error)
{
    return sql_names(workspace_read(workspace), DICTIONARY_NAMES, error);
}

Table *dictionary_list(Workspace *workspace, GError **error)
{
    return sql_table(workspace_read(workspace),
                     "dictionary,atoms:0,frame:0,rate:0,classes,dataset,created,command",
                     "SELECT name, atoms, frame, rate, classes, dataset,"
                     " datetime(created, 'localtime'), command FROM dictionary ORDER BY name",
                     error);
}

bool model_save(Workspace *workspace, const char *name, const Model *model, const char *command,
                GError **error)
{
    g_autoptr(GBytes) bytes = model_to_bytes(model);
    g_autofree char *classes = joined(model->classes);
    Sql *sql = workspace_write(workspace);
    sql_run(sql,
            "REPLACE INTO model (name, checksum, features, classifier, classes, command, bytes)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            as_text(name), as_hash(checksum_of(bytes)), as_text(model->spec.name),
            as_text(model->kind), as_text(classes), as_text(command), as_bytes(bytes));
    return sql_end(sql, error);
}

Model *model_load(Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(GBytes) bytes =
        load_bytes(workspace, "model", name, "SELECT bytes, checksum FROM model WHERE name = ?",
                   MODEL_NAMES, error);
    return bytes ? model_from_bytes(bytes, name, error) : NULL;
}

bool model_remove(Workspace *workspace, const char *name, GError **error)
{
    return remove_named(workspace, "model", name, "DELETE FROM model WHERE name = ?", MODEL_NAMES,
                        error);
}

GStrv model_names(Workspace *workspace, GError **error)
{
    return sql_names(workspace_read(workspace), MODEL_NAMES, error);
}

Table *model_list(Workspace *workspace, GError **error)
{
    return sql_table(workspace_read(workspace), "model,features,classifier,classes,created,command",
                     "SELECT name, features, classifier, classes, datetime(created, 'localtime'),"
                     " command FROM model ORDER BY name",
                     error);
}

bool imported_save(Workspace *workspace, Imported set, const Hash *keys, GVariant *const *values,
                   size_t count, GError **error)
{
    Sql *sql = workspace_write(workspace);
    sql_run(sql, "REPLACE INTO imported VALUES (?, ?)", as_text(set.name), as_hash(set.content));
    sql_run(sql, "DELETE FROM imported_value WHERE content NOT IN (SELECT checksum FROM imported)");
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GBytes) bytes = pack_serialise(values[i]);
        sql_run(sql, "REPLACE INTO imported_value VALUES (?, ?, ?)", as_hash(set.content),
                as_hash(keys[i]), as_bytes(bytes));
    }
    return sql_end(sql, error);
}

static void imported_clear(void *set)
{
    g_free(((Imported *)set)->name);
}

GArray *imported_list(Workspace *workspace, GError **error)
{
    g_autoptr(GArray) sets = g_array_new(false, false, sizeof(Imported));
    g_array_set_clear_func(sets, imported_clear);
    Sql *sql = workspace_read(workspace);
    Query *row = sql_query(sql, "SELECT name, checksum FROM imported ORDER BY name");
    while (sql_next(sql, row)) {
        const Imported set = {g_strdup(column_text(row, 0)), column_hash(row, 1)};
        g_array_append_val(sets, set);
    }
    return sql_end(sql, error) ? g_steal_pointer(&sets) : NULL;
}
