#include "db/timelines.h"

#include "db/connection.h"
#include "src/base/pack.h"
#include "src/formats/label.h"

#include <unistd.h>

#define SPANS_TYPE "a(ddaydy)"

enum { MOST_UNDONE = 200 };
static const double LONGEST_SECONDS = 1e9;

void stored_timeline_free(StoredTimeline *stored)
{
    g_free(stored->model);
    timeline_free(stored->spans);
    timeline_free(stored->prediction);
    g_bytes_unref(stored->outline);
    g_free(stored);
}

void stored_timeline_take(StoredTimeline *fresh, const Segmentation *found)
{
    fresh->source.content = found->survey.content;
    fresh->seconds = found->survey.seconds;
    fresh->rate = found->survey.rate;
    fresh->prediction = found->timeline;
    fresh->outline = found->outline;
}

Timeline *timeline_reviewed(const Timeline *timeline)
{
    Timeline *reviewed = timeline_new(timeline->recording);
    for (size_t i = 0; i < timeline->spans->len; i++)
        if (timeline_span(timeline, i).state != SPAN_PREDICTED)
            timeline_overwrite(reviewed, timeline_span(timeline, i));
    return reviewed;
}

static Timeline *overlaid(const Timeline *under, const Timeline *over)
{
    Timeline *both = timeline_copy(under);
    for (size_t i = 0; i < over->spans->len; i++)
        timeline_overwrite(both, timeline_span(over, i));
    return both;
}

static void add_span(Sql *sql, Timeline *timeline, TimelineSpan span)
{
    if (span.start_s >= 0 && span.end_s > span.start_s && span.end_s < LONGEST_SECONDS &&
        span.state <= SPAN_CORRECTED && *span.label && g_utf8_validate(span.label, -1, NULL))
        timeline_overwrite(timeline, span);
    else
        sql_fail_damaged(sql, "a timeline");
}

static GBytes *spans_pack(const Timeline *timeline)
{
    GVariantBuilder builder = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SPANS_TYPE));
    for (size_t i = 0; i < timeline->spans->len; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        g_variant_builder_add(&builder, "(dd^aydy)", span.start_s, span.end_s, span.label,
                              span.confidence, (int)span.state);
    }
    return pack_serialise(g_variant_builder_end(&builder));
}

static Timeline *column_spans(Sql *sql, Query *row, int column)
{
    Timeline *timeline = timeline_new(NULL);
    g_autoptr(GBytes) bytes = column_bytes(row, column);
    g_autoptr(GVariant) packed = pack_parse(bytes);
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(SPANS_TYPE))) {
        sql_fail_damaged(sql, "a timeline");
        return timeline;
    }
    GVariantIter spans;
    g_variant_iter_init(&spans, packed);
    TimelineSpan span;
    for (unsigned char state; g_variant_iter_next(&spans, "(dd^&aydy)", &span.start_s, &span.end_s,
                                                  &span.label, &span.confidence, &state);) {
        span.state = state;
        add_span(sql, timeline, span);
    }
    return timeline;
}

static void read_spans(Sql *sql, StoredTimeline *stored)
{
    Query *row = sql_query(sql,
                           "SELECT start_s, end_s, label, confidence, state FROM timeline_span"
                           " WHERE timeline = ? ORDER BY start_s",
                           as_int(stored->id));
    while (sql_next(sql, row)) {
        SpanState state = SPAN_PREDICTED;
        while (SPAN_STATE_NAMES[state] &&
               !g_str_equal(SPAN_STATE_NAMES[state], column_text(row, 4)))
            state++;
        add_span(sql, stored->spans,
                 (TimelineSpan){column_real(row, 0), column_real(row, 1), column_text(row, 2),
                                column_real(row, 3), state});
    }
}

/* NULL if the transaction has failed. */
static StoredTimeline *read_stored(Workspace *workspace, int64_t id, bool in_full)
{
    Sql *sql = workspace->sql;
    Query *row = sql_row(sql,
                         "SELECT path, home, content, channel, track, stamp, method, seconds, rate,"
                         " made, replaced, model FROM timeline WHERE id = ?",
                         as_int(id));
    if (!row) {
        fail_usage(sql_error(sql), "there is no timeline %" G_GINT64_FORMAT, id);
        return NULL;
    }
    g_autofree char *path = workspace_locate(workspace, column_text(row, 0), column_text(row, 1));
    Timeline *spans = timeline_new(path);
    g_autoptr(StoredTimeline) stored = g_new(StoredTimeline, 1);
    *stored = (StoredTimeline){.id = id,
                               .source = {spans->recording, column_hash(row, 2),
                                          (int)column_int(row, 3), (int)column_int(row, 4), 0, 0},
                               .stamp = column_hash(row, 5),
                               .method = column_hash(row, 6),
                               .seconds = column_real(row, 7),
                               .rate = (int)column_int(row, 8),
                               .made = column_int(row, 9),
                               .replaced = column_int(row, 10),
                               .model = g_strdup(column_optional(row, 11)),
                               .spans = spans};
    read_spans(sql, stored);
    if (in_full && (row = sql_row(sql,
                                  "SELECT prediction, outline FROM timeline_detail"
                                  " WHERE timeline = ?",
                                  as_int(id)))) {
        stored->prediction = column_spans(sql, row, 0);
        stored->outline = column_bytes(row, 1);
    }
    if (!row || !(stored->seconds > 0 && stored->seconds < LONGEST_SECONDS))
        sql_fail_damaged(sql, "a timeline");
    return sql->error ? NULL : g_steal_pointer(&stored);
}

StoredTimeline *timeline_load(Workspace *workspace, int64_t id, bool in_full, GError **error)
{
    Sql *sql = workspace_read(workspace);
    g_autoptr(StoredTimeline) stored = read_stored(workspace, id, in_full);
    return sql_end(sql, error) ? g_steal_pointer(&stored) : NULL;
}

bool timeline_recall(Workspace *workspace, const Source *source, Hash stamp, Hash method,
                     int64_t *id, GError **error)
{
    Sql *sql = workspace_read(workspace);
    *id = sql_int(sql,
                  "SELECT id FROM timeline WHERE path = ? AND stamp = ? AND method = ?"
                  " AND NOT replaced",
                  as_text(source->path), as_hash(stamp), as_hash(method));
    return sql_end(sql, error);
}

bool timeline_reserve(Workspace *workspace, char *const *paths, size_t count, int64_t *ids,
                      GError **error)
{
    Sql *sql = workspace_write(workspace);
    int64_t last = sql_int(sql, "SELECT seq FROM sqlite_sequence WHERE name = 'timeline'");
    for (size_t i = 0; i < count; i++)
        ids[i] =
            sql_int(sql, "SELECT 1 FROM timeline WHERE path = ?", as_text(paths[i])) ? 0 : ++last;
    sql_run(sql, "DELETE FROM sqlite_sequence WHERE name = 'timeline'");
    sql_run(sql, "INSERT INTO sqlite_sequence VALUES ('timeline', ?)", as_int(last));
    return sql_end(sql, error);
}

/* Writes the spans that are shown, and the sums that the list needs. */
static void write_spans(Sql *sql, int64_t id, const Timeline *prediction, const Timeline *reviewed)
{
    g_autoptr(Timeline) shown = overlaid(prediction, reviewed);
    double speech_s = 0, music_s = 0, reviewed_s = 0, least = NAN;
    sql_run(sql, "DELETE FROM timeline_span WHERE timeline = ?", as_int(id));
    for (size_t i = 0; i < shown->spans->len; i++) {
        const TimelineSpan span = timeline_span(shown, i);
        const double seconds = span.end_s - span.start_s;
        sql_run(sql, "INSERT INTO timeline_span VALUES (?, ?, ?, ?, ?, ?)", as_int(id),
                as_real(span.start_s), as_real(span.end_s), as_text(span.label),
                as_real(span.confidence), as_text(SPAN_STATE_NAMES[span.state]));
        speech_s += label_holds(span.label, "speech") ? seconds : 0;
        music_s += label_holds(span.label, "music") ? seconds : 0;
        reviewed_s += span.state == SPAN_PREDICTED ? 0 : seconds;
        least = span.state == SPAN_PREDICTED ? fmin(least, span.confidence) : least;
    }
    sql_run(sql,
            "UPDATE timeline SET spans = ?, speech_s = ?, music_s = ?, reviewed_s = ?,"
            " least_confidence = ? WHERE id = ?",
            as_int(shown->spans->len), as_real(speech_s), as_real(music_s), as_real(reviewed_s),
            as_real(least), as_int(id));
}

/* The timeline of this audio at this path, or else at a path where there is no longer a file. */
static int64_t find_recording(Workspace *workspace, const Source *source)
{
    Sql *sql = workspace->sql;
    const int64_t id = sql_int(
        sql, "SELECT id FROM timeline WHERE path = ? AND channel = ? AND track = ? AND content = ?",
        as_text(source->path), as_int(source->channel), as_int(source->track),
        as_hash(source->content));
    if (id || access(source->path, F_OK) != 0)
        return id;
    Query *row = sql_query(sql,
                           "SELECT id, path, home FROM timeline WHERE content = ?"
                           " ORDER BY reviewed_s DESC",
                           as_hash(source->content));
    while (sql_next(sql, row)) {
        g_autofree char *path =
            workspace_locate(workspace, column_text(row, 1), column_text(row, 2));
        if (g_str_equal(path, source->path) || access(path, F_OK) != 0)
            return column_int(row, 0);
    }
    return 0;
}

/* Of the timelines of one file, the newest is its own. */
static void retire_older(Sql *sql, const Source *source, Progress *progress)
{
#define OLDER                                                                      \
    " WHERE path = ?1 AND channel = ?2 AND track = ?3 AND NOT replaced AND made <" \
    " (SELECT max(made) FROM timeline WHERE path = ?1 AND channel = ?2 AND track = ?3)"
    const Value path = as_text(source->path), channel = as_int(source->channel),
                track = as_int(source->track);
    sql_run(sql, "DELETE FROM timeline" OLDER " AND reviewed_s = 0", path, channel, track);
    Query *row = sql_query(sql, "UPDATE timeline SET replaced = 1" OLDER " RETURNING id", path,
                           channel, track);
    while (sql_next(sql, row))
        progress_notice(progress, NOTICE_WARNING,
                        "%s: its audio has changed; the spans reviewed before stay in timeline "
                        "%" G_GINT64_FORMAT ", and are not used",
                        source->path, column_int(row, 0));
#undef OLDER
}

/* Writes all but the spans, under `id` unless that is 0. */
static int64_t write_record(Workspace *workspace, int64_t id, const StoredTimeline *stored)
{
    Sql *sql = workspace->sql;
    const Source *source = &stored->source;
    id = sql_int(sql,
                 "INSERT INTO timeline (id, path, home, channel, track, content, stamp, method,"
                 " seconds, rate, made, replaced, model) VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6,"
                 " ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT (id) DO UPDATE SET path = ?2,"
                 " home = ?3, channel = ?4, track = ?5, stamp = ?7, method = ?8, made = ?11,"
                 " replaced = ?12, model = ?13 RETURNING id",
                 as_int(id), as_text(source->path), as_text(workspace->folder),
                 as_int(source->channel), as_int(source->track), as_hash(source->content),
                 as_hash(stored->stamp), as_hash(stored->method), as_real(stored->seconds),
                 as_int(stored->rate), as_int(stored->made), as_int(stored->replaced),
                 as_text(stored->model));
    g_autoptr(GBytes) prediction = spans_pack(stored->prediction);
    sql_run(sql, "INSERT OR REPLACE INTO timeline_detail VALUES (?, ?, ?)", as_int(id),
            as_bytes(prediction), as_bytes(stored->outline));
    return id;
}

StoredTimeline *timeline_save(Workspace *workspace, const StoredTimeline *fresh, Progress *progress,
                              GError **error)
{
    Sql *sql = workspace_write(workspace);
    int64_t id = find_recording(workspace, &fresh->source);
    g_autoptr(StoredTimeline) old = id ? read_stored(workspace, id, true) : NULL;
    g_autoptr(Timeline) reviewed = old ? timeline_reviewed(old->spans) : timeline_new(NULL);
    StoredTimeline saved = *fresh;
    saved.made = g_get_real_time();
    if (old && fresh->prediction->spans->len == 0) {
        saved.prediction = old->prediction;
        saved.method = old->method;
        saved.model = old->model;
    }
    id = write_record(workspace, id ? id : fresh->id, &saved);
    write_spans(sql, id, saved.prediction, reviewed);
    retire_older(sql, &saved.source, progress);
    g_autoptr(StoredTimeline) stored = read_stored(workspace, id, false);
    return sql_end(sql, error) ? g_steal_pointer(&stored) : NULL;
}

static bool same_spans(const Timeline *a, const Timeline *b)
{
    g_autoptr(GBytes) first = spans_pack(a), second = spans_pack(b);
    return g_bytes_equal(first, second);
}

bool timeline_merge(Workspace *to, Workspace *from, int64_t id, Progress *progress)
{
    g_autoptr(StoredTimeline) theirs = read_stored(from, id, true);
    if (!theirs)
        return false;
    int64_t here = find_recording(to, &theirs->source);
    g_autoptr(StoredTimeline) ours = here ? read_stored(to, here, true) : NULL;
    g_autoptr(Timeline) their_review = timeline_reviewed(theirs->spans);
    g_autoptr(Timeline) our_review = ours ? timeline_reviewed(ours->spans) : timeline_new(NULL);
    g_autoptr(Timeline) reviewed = overlaid(their_review, our_review);
    const bool newer = !ours || ours->prediction->spans->len == 0 ||
                       (theirs->made > ours->made && theirs->prediction->spans->len);
    const StoredTimeline *winner = newer ? theirs : ours;
    const bool changes =
        !ours || !hash_equal(winner->method, ours->method) || !same_spans(reviewed, our_review);
    if (newer)
        here = write_record(to, here, theirs);
    if (changes)
        write_spans(to->sql, here, winner->prediction, reviewed);
    retire_older(to->sql, &theirs->source, progress);
    return changes && sql_int(to->sql, "SELECT 1 FROM timeline WHERE id = ?", as_int(here));
}

bool timeline_review(Workspace *workspace, int64_t id, ReviewFn *change, const void *data,
                     GError **error)
{
    Sql *sql = workspace_write(workspace);
    g_autoptr(StoredTimeline) stored = read_stored(workspace, id, true);
    if (!stored)
        return sql_end(sql, error);
    g_autoptr(Timeline) before = timeline_reviewed(stored->spans), after = timeline_copy(before);
    change(data, stored, after);
    if (!same_spans(before, after)) {
        g_autoptr(GBytes) packed = spans_pack(before);
        const int64_t step =
            1 + sql_int(sql, "SELECT max(step) FROM timeline_undo WHERE timeline = ?", as_int(id));
        sql_run(sql, "INSERT INTO timeline_undo VALUES (?, ?, ?)", as_int(id), as_int(step),
                as_bytes(packed));
        sql_run(sql, "DELETE FROM timeline_undo WHERE timeline = ? AND step <= ?", as_int(id),
                as_int(step - MOST_UNDONE));
        write_spans(sql, id, stored->prediction, after);
    }
    return sql_end(sql, error);
}

bool timeline_undo(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_write(workspace);
    g_autoptr(StoredTimeline) stored = read_stored(workspace, id, true);
    Query *row = sql_row(
        sql, "SELECT step, reviewed FROM timeline_undo WHERE timeline = ? ORDER BY step DESC",
        as_int(id));
    if (stored && row) {
        g_autoptr(Timeline) before = column_spans(sql, row, 1);
        sql_run(sql, "DELETE FROM timeline_undo WHERE timeline = ? AND step = ?", as_int(id),
                as_int(column_int(row, 0)));
        write_spans(sql, id, stored->prediction, before);
    } else {
        fail(sql_error(sql), "there is nothing to undo in timeline %" G_GINT64_FORMAT, id);
    }
    return sql_end(sql, error);
}

bool timeline_remove(Workspace *workspace, int64_t id, GError **error)
{
    Sql *sql = workspace_write(workspace);
    sql_run(sql, "DELETE FROM timeline WHERE id = ?", as_int(id));
    return sql_end(sql, error);
}

Table *timeline_list(Workspace *workspace, GError **error)
{
    g_autoptr(Table) table =
        table_new("timeline:0,file,seconds:1,spans:0,speech_percent:1,"
                  "music_percent:1,reviewed_percent:1,least_confidence:2,model,"
                  "state");
    Sql *sql = workspace_read(workspace);
    Query *row = sql_query(sql, "SELECT id, path, home, model, replaced, seconds, spans,"
                                " 100 * speech_s / seconds, 100 * music_s / seconds,"
                                " 100 * reviewed_s / seconds, least_confidence"
                                " FROM timeline ORDER BY path, channel, track, made");
    while (sql_next(sql, row)) {
        g_autofree char *path =
            workspace_locate(workspace, column_text(row, 1), column_text(row, 2));
        table_put_number(table, column_real(row, 0));
        table_put_text(table, path);
        for (int column = 5; column < sqlite3_column_count(row); column++)
            table_put_number(table, column_real(row, column));
        table_put_text(table, column_optional(row, 3));
        table_put_text(table, column_int(row, 4) ? "replaced" : NULL);
    }
    return sql_end(sql, error) ? g_steal_pointer(&table) : NULL;
}
