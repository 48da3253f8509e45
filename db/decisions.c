/* Every row of a result tests the same recordings, so each is stored once, as a numbered source. */
#include "db/decisions.h"

#include "db/connection.h"
#include "db/results.h"

typedef struct {
    Source source;
    const char *name, *group;
} NamedSource;

typedef struct {
    Sql *sql;
    int64_t result;
    GHashTable *numbers; /* Hash to the source's number, from 1 */
} Saver;

static Value saved_source(Saver *saver, const Source *source, const char *name, const char *group)
{
    const double span[] = {source->start_s, source->end_s, source->channel, source->track};
    Hash key = hash_bytes(source->content, span, sizeof span);
    const char *texts[] = {source->path, name, group};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        key = hash_text(key, texts[i] ? texts[i] : "");
    int64_t number = GPOINTER_TO_UINT(g_hash_table_lookup(saver->numbers, &key));
    if (number)
        return as_int(number);
    number = g_hash_table_size(saver->numbers) + 1;
    g_hash_table_insert(saver->numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(number));
    sql_run(saver->sql, "INSERT INTO result_source VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            as_int(saver->result), as_int(number), as_text(name), as_text(group),
            as_text(source->path), as_hash(source->content), as_int(source->channel),
            as_int(source->track), as_real(source->start_s), as_real(source->end_s));
    return as_int(number);
}

static Value saved_extra(Saver *saver, const Source *source)
{
    return source->path ? saved_source(saver, source, NULL, NULL) : as_text(NULL);
}

void decisions_save(Sql *sql, int64_t id, const Result *result)
{
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(hash_key_bucket, hash_key_equal, g_free, NULL);
    Saver saver = {sql, id, numbers};
    for (guint row = 0; row < result->rows->len; row++) {
        const GArray *decisions = result_row(result, row)->decisions;
        for (guint i = 0; i < decisions->len && !sql->error; i++) {
            const Decision *it = &g_array_index(decisions, Decision, i);
            const Clip *clip = &it->clip;
            const Value source = saved_source(&saver, &clip->source, it->name, it->group);
            const Value under = saved_extra(&saver, &clip->under);
            const Value noise = saved_extra(&saver, &clip->noise_source);
            sql_run(sql, "INSERT INTO result_decision VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                    as_int(id), as_int(row + 1), as_int(i), as_int(it->fold), as_int(it->truth),
                    as_int(it->said), as_real(it->confidence), as_int(it->frames),
                    as_int(it->right_frames), as_int(it->quiet_frames), source, under,
                    as_real(clip->under_db), as_int(clip->augment), as_int(clip->noise), noise,
                    as_real(clip->snr_db), as_int((int64_t)clip->seed));
        }
    }
}

/* Place 0 is no source. */
static GArray *load_sources(Workspace *workspace, int64_t id, Result *result)
{
    Sql *sql = workspace->sql;
    GArray *sources = g_array_new(false, true, sizeof(NamedSource));
    g_array_set_size(sources, 1);
    Query *row = sql_row(sql, "SELECT home FROM result WHERE id = ?", as_int(id));
    if (!row)
        fail(sql_error(sql), "result %ld has been removed", (long)id);
    g_autofree char *home = g_strdup(row ? column_text(row, 0) : "");
    row = sql_query(sql,
                    "SELECT name, group_name, path, content, channel, track, start_s, end_s"
                    " FROM result_source WHERE result = ? ORDER BY source",
                    as_int(id));
    while (sql_next(sql, row)) {
        g_autofree char *path = workspace_locate(workspace, column_text(row, 2), home);
        const NamedSource named = {
            {*column_text(row, 2) ? result_keep(result, path) : NULL, column_hash(row, 3),
             (int)column_int(row, 4), (int)column_int(row, 5), column_real(row, 6),
             column_real(row, 7)},
            result_keep(result, column_text(row, 0)),
            result_keep(result, column_optional(row, 1)),
        };
        g_array_append_val(sources, named);
    }
    return sources;
}

static int ranged(Sql *sql, Query *row, int column, int64_t least, int64_t end)
{
    const int64_t value = column_int(row, column);
    if (value >= least && value < end)
        return (int)value;
    sql_fail_damaged(sql, "a result's list of decisions");
    return 0;
}

bool result_load_decisions(Workspace *workspace, int64_t id, Result *result, size_t row,
                           GError **error)
{
    GArray *decisions = result_row(result, row)->decisions;
    if (decisions->len)
        return true;
    Sql *sql = workspace_read(workspace);
    g_autoptr(GArray) named = load_sources(workspace, id, result);
    const NamedSource *sources = &g_array_index(named, NamedSource, 0);
    Query *it = sql_query(sql,
                          "SELECT source, under, under_db, augment, noise, noise_source, snr_db,"
                          " seed, fold, truth, said, confidence, frames, right_frames, quiet_frames"
                          " FROM result_decision WHERE result = ? AND row = ? ORDER BY place",
                          as_int(id), as_int((int64_t)row + 1));
    while (sql_next(sql, it)) {
        const NamedSource *source = &sources[ranged(sql, it, 0, 1, named->len)];
        const Decision decision = {
            .clip = {.source = source->source,
                     .under = sources[ranged(sql, it, 1, 0, named->len)].source,
                     .under_db = column_real(it, 2),
                     .augment = (unsigned)ranged(sql, it, 3, 0, AUGMENT_ALL + 1),
                     .noise = (NoiseKind)ranged(sql, it, 4, 0, NOISE_RECORDED + 1),
                     .noise_source = sources[ranged(sql, it, 5, 0, named->len)].source,
                     .snr_db = column_real(it, 6),
                     .seed = (uint64_t)column_int(it, 7)},
            .name = source->name,
            .group = source->group,
            .fold = ranged(sql, it, 8, 0, result->folds),
            .truth = ranged(sql, it, 9, 0, result->classes->len),
            .said = ranged(sql, it, 10, -1, result->classes->len),
            .confidence = (float)column_real(it, 11),
            .frames = ranged(sql, it, 12, 0, INT_MAX),
            .right_frames = ranged(sql, it, 13, 0, INT_MAX),
            .quiet_frames = ranged(sql, it, 14, 0, INT_MAX),
        };
        if (!decision.clip.source.path ||
            (decision.clip.noise == NOISE_RECORDED && !decision.clip.noise_source.path))
            sql_fail_damaged(sql, "a result's list of recordings");
        g_array_append_val(decisions, decision);
    }
    if (sql->error)
        g_array_set_size(decisions, 0);
    return sql_end(sql, error);
}
