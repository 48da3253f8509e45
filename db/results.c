#include "db/results.h"

#include "config.h"
#include "db/connection.h"
#include "db/decisions.h"

#include <inttypes.h>
#include <string.h>

/* Of all a result's confusion matrices together: 2 GB for the frames' and the clips'. */
enum { MOST_COUNTS = 1 << 27 };

static void save_counts(Sql *sql, int64_t id, const Result *result, guint row, Unit unit)
{
    const int64_t *count = result_row(result, row)->counts[unit];
    for (int fold = 0; fold < result->folds; fold++)
        for (guint truth = 0; truth < result->classes->len; truth++)
            for (guint said = 0; said < result->classes->len; said++, count++)
                if (*count)
                    sql_run(sql, "INSERT INTO result_count VALUES (?, ?, ?, ?, ?, ?, ?)",
                            as_int(id), as_int(row + 1), as_int(unit), as_int(fold), as_int(truth),
                            as_int(said), as_int(*count));
}

static void save_row(Sql *sql, int64_t id, const Result *result, guint index)
{
    const ResultRow *row = result_row(result, index);
    g_autoptr(Scores) frames = result_scores(result, index, UNIT_FRAME);
    g_autoptr(Scores) clips = result_scores(result, index, UNIT_CLIP);
    sql_run(sql, "INSERT INTO result_row VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", as_int(id),
            as_int(index + 1), as_text(row->features), as_text(row->classifier), as_text(row->snr),
            as_real(frames->accuracy), as_real(frames->accuracy_sd), as_real(clips->accuracy),
            as_real(clips->accuracy_sd), as_int(row->training_rows), as_int(row->quiet_frames),
            as_blob(row->models, sizeof(Hash) * result->folds));
    for (int setting = 0; setting < SETTING_COUNT; setting++)
        if (row->settings[setting])
            sql_run(sql, "INSERT INTO result_setting VALUES (?, ?, ?, ?)", as_int(id),
                    as_int(index + 1), as_text(setting_table[setting].column),
                    as_text(row->settings[setting]));
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        save_counts(sql, id, result, index, unit);
}

static char *distinct_features(const Result *result)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < result->rows->len; i++) {
        const char *features = result_row(result, i)->features;
        if (g_hash_table_add(seen, (void *)features))
            g_string_append_printf(text, "%s%s", i ? "," : "", features);
    }
    return g_string_free(text, false);
}

int64_t result_save(Workspace *workspace, const Result *result, ResultOrigin origin, GError **error)
{
    Sql *sql = workspace_write(workspace);
    int64_t id = sql_int(sql, "SELECT id FROM result WHERE job = ? AND data = ?",
                         as_int(origin.job), as_hash(result->data));
    if (id)
        return sql_end(sql, error) ? id : 0;
    /* A job that is resumed on changed data has other numbers, and both results stay. */
    sql_run(sql, "UPDATE result SET job = NULL WHERE job = ?", as_int(origin.job));
    g_autofree char *seed = g_strdup_printf("%" PRIu64, origin.seed);
    g_autofree char *features = distinct_features(result);
    id = sql_insert(
        sql,
        "INSERT INTO result (identity, command, directory, home, seed, version, job, dataset, data,"
        " protocol, features, uses_test_labels, repeated, folds, sar_srr_db, sar) VALUES"
        " (randomblob(16), ?, ?, ?, ?, ?, (SELECT id FROM job WHERE id = ?), ?,?,?,?,?,?,?,?,?)",
        as_text(origin.command), as_text(origin.directory), as_text(workspace->folder),
        as_text(seed), as_text(PACKAGE_VERSION), as_int(origin.job), as_text(result->dataset),
        as_hash(result->data), as_text(result->protocol), as_text(features),
        as_int(result->uses_test_labels), as_int(result->repeated), as_int(result->folds),
        as_real(result->sar_srr_db),
        as_blob(result->sar, sizeof(double) * SAR_SCALES * result->classes->len));
    for (guint i = 0; i < result->classes->len; i++)
        sql_run(sql, "INSERT INTO result_class VALUES (?, ?, ?)", as_int(id), as_int(i),
                as_text(result->classes->pdata[i]));
    for (guint i = 0; i < result->rows->len; i++)
        save_row(sql, id, result, i);
    decisions_save(sql, id, result);
    return sql_end(sql, error) ? id : 0;
}

static void fail_no_result(Sql *sql, int64_t id)
{
    fail_usage(sql_error(sql), "there is no result %" PRId64 "; `results` lists them", id);
}

static void fail_damaged(Sql *sql, int64_t id)
{
    fail(sql_error(sql), "%s: result %" PRId64 " is damaged", sql->path, id);
}

static Result *load_head(Sql *sql, int64_t id)
{
    g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func(g_free);
    Query *it =
        sql_query(sql, "SELECT name FROM result_class WHERE result = ? ORDER BY class", as_int(id));
    while (sql_next(sql, it))
        g_ptr_array_add(classes, g_strdup(column_text(it, 0)));
    it = sql_row(sql,
                 "SELECT folds, (SELECT count(*) FROM result_row WHERE result = id), dataset,"
                 " protocol, data, uses_test_labels, repeated, sar_srr_db, sar,"
                 " (SELECT min(length(models)) FROM result_row WHERE result = id)"
                 " FROM result WHERE id = ?",
                 as_int(id));
    if (!it) {
        fail_no_result(sql, id);
        return NULL;
    }
    const double folds = (double)column_int(it, 0);
    const double counts = folds * (double)column_int(it, 1) * classes->len * classes->len;
    size_t sar_size;
    const void *sar = column_blob(it, 8, &sar_size);
    if (counts < 1 || counts > MOST_COUNTS || column_real(it, 9) != folds * sizeof(Hash) ||
        (sar && sar_size != sizeof(double) * SAR_SCALES * classes->len)) {
        fail_damaged(sql, id);
        return NULL;
    }
    Result *result = result_new(classes, (int)folds);
    result->dataset = result_keep(result, column_text(it, 2));
    result->protocol = result_keep(result, column_text(it, 3));
    result->data = column_hash(it, 4);
    result->uses_test_labels = column_int(it, 5);
    result->repeated = column_int(it, 6);
    result->sar_srr_db = column_real(it, 7);
    result->sar = g_memdup2(sar, sar_size);
    return result;
}

static void load_rows(Sql *sql, int64_t id, Result *result)
{
    Query *it = sql_query(sql,
                          "SELECT features, classifier, snr, training_rows, quiet_frames, models"
                          " FROM result_row WHERE result = ? ORDER BY row",
                          as_int(id));
    while (sql_next(sql, it)) {
        ResultRow *row = result_add_row(result);
        row->features = result_keep(result, column_text(it, 0));
        row->classifier = result_keep(result, column_text(it, 1));
        row->snr = result_keep(result, column_text(it, 2));
        row->training_rows = column_int(it, 3);
        row->quiet_frames = column_int(it, 4);
        size_t size;
        const void *models = column_blob(it, 5, &size);
        if (size == sizeof(Hash) * result->folds)
            memcpy(row->models, models, size);
        else
            fail_damaged(sql, id);
    }
}

static void load_settings(Sql *sql, int64_t id, Result *result)
{
    Query *it = sql_query(
        sql, "SELECT row - 1, setting, typed FROM result_setting WHERE result = ?", as_int(id));
    while (sql_next(sql, it)) {
        const uint64_t row = (uint64_t)column_int(it, 0);
        if (row >= result->rows->len)
            fail_damaged(sql, id);
        for (int setting = 0; setting < SETTING_COUNT && !sql->error; setting++)
            if (g_str_equal(setting_table[setting].column, column_text(it, 1)))
                result_row(result, row)->settings[setting] =
                    result_keep(result, column_text(it, 2));
    }
}

static void load_counts(Sql *sql, int64_t id, Result *result)
{
    const uint64_t classes = result->classes->len;
    const uint64_t ends[] = {result->rows->len, UNIT_COUNT, result->folds,
                             classes,           classes,    UINT64_C(1) << 36};
    Query *it = sql_query(
        sql, "SELECT row - 1, unit, fold, truth, said, count FROM result_count WHERE result = ?",
        as_int(id));
    while (sql_next(sql, it)) {
        uint64_t at[G_N_ELEMENTS(ends)];
        for (int i = 0; i < (int)G_N_ELEMENTS(ends); i++)
            if ((at[i] = (uint64_t)column_int(it, i)) >= ends[i])
                fail_damaged(sql, id);
        if (!sql->error)
            result_row(result, at[0])->counts[at[1]][(at[2] * classes + at[3]) * classes + at[4]] =
                (int64_t)at[5];
    }
}

Result *result_load(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_read(workspace);
    g_autoptr(Result) result = load_head(sql, id);
    if (result) {
        load_rows(sql, id, result);
        load_settings(sql, id, result);
        load_counts(sql, id, result);
    }
    return sql_end(sql, error) ? g_steal_pointer(&result) : NULL;
}

Table *result_record(Workspace *workspace, int64_t id, GError **error)
{
    g_autoptr(Table) table = table_new("name,note,created,command,seed,version,directory");
    Sql *sql = workspace_read(workspace);
    Query *it = sql_row(sql,
                        "SELECT name, note, datetime(created, 'localtime'), ifnull(command, ''),"
                        " seed, version, directory, home FROM result WHERE id = ?",
                        as_int(id));
    if (it) {
        for (int column = 0; column < 6; column++)
            table_put_text(table, column_optional(it, column));
        g_autofree char *directory =
            workspace_locate(workspace, column_text(it, 6), column_text(it, 7));
        table_put_text(table, directory);
    } else
        fail_no_result(sql, id);
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}

int64_t result_find(Workspace *workspace, const char *name_or_id, GError **error)
{
    Sql *sql = workspace_read(workspace);
    int64_t id = 0;
    if (g_ascii_string_to_signed(name_or_id, 10, 0, INT64_MAX, &id, NULL)) {
        if (!sql_row(sql, "SELECT 1 FROM result WHERE id = ?", as_int(id)))
            fail_no_result(sql, id);
    } else if (!(id = sql_int(sql,
                              "SELECT id FROM result WHERE name = ?1 OR ?1 = 'last'"
                              " ORDER BY name IS ?1 DESC, id DESC",
                              as_text(name_or_id))))
        sql_fail_unknown(sql, "result", name_or_id,
                         "SELECT ifnull(name, id) FROM result ORDER BY id DESC");
    return sql_end(sql, error) ? id : 0;
}

Table *result_list(Workspace *workspace, GError **error)
{
    return sql_table(
        workspace_read(workspace),
        "result:0,name,created,dataset,features,protocol,rows:0,frame_accuracy:1,clip_accuracy:1,"
        "uses_test_labels,note,command",
        "SELECT id, name, datetime(created, 'localtime'), dataset, r.features, protocol,"
        " (SELECT max(row) FROM result_row WHERE result = id), frame_accuracy, clip_accuracy,"
        " iif(uses_test_labels, 'yes', NULL), note, command"
        " FROM result r LEFT JOIN result_row w ON w.result = id AND w.row = 1 ORDER BY id",
        error);
}

bool result_set_name(Workspace *workspace, int64_t id, const char *name, GError **error)
{
    if (name && *name && !name[strspn(name, "+-0123456789.")])
        return fail_usage(error, "the name '%s' would be taken for a result's number", name);
    Sql *sql = workspace_write(workspace);
    const int64_t other = sql_int(sql, "SELECT id FROM result WHERE name = ?", as_text(name));
    if (other && other != id)
        fail(sql_error(sql), "result %" PRId64 " already has the name '%s'", other, name);
    if (!sql_run(sql, "UPDATE result SET name = nullif(?, '') WHERE id = ?", as_text(name),
                 as_int(id)))
        fail_no_result(sql, id);
    return sql_end(sql, error);
}

bool result_set_note(Workspace *workspace, int64_t id, const char *note, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (!sql_run(sql, "UPDATE result SET note = nullif(?, '') WHERE id = ?", as_text(note),
                 as_int(id)))
        fail_no_result(sql, id);
    return sql_end(sql, error);
}

bool result_remove(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_write(workspace);
    if (!sql_run(sql, "DELETE FROM result WHERE id = ?", as_int(id)))
        fail_no_result(sql, id);
    return sql_end(sql, error);
}
