/* docs/workspace.md describes the tables. To change them, append a step and never edit a released
 * one: a new workspace and an old one then end up the same. */
#include "db/schema.h"

static const char *const version_1[] = {
    "CREATE TABLE state (revision INTEGER NOT NULL, cache_bytes INTEGER NOT NULL,\n"
    "  cache_cap INTEGER NOT NULL) STRICT;"
    "INSERT INTO state VALUES (0, 0, 8 << 30);",

    /* Keys lie apart from values, so that noting a use or choosing what to drop reads no value. */
    "CREATE TABLE cache (key BLOB PRIMARY KEY, value INTEGER NOT NULL, size INTEGER NOT NULL,\n"
    "  used INTEGER NOT NULL) STRICT, WITHOUT ROWID;"
    "CREATE TABLE cache_value (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;",

    "CREATE TABLE dataset (id INTEGER PRIMARY KEY AUTOINCREMENT, name ANY NOT NULL UNIQUE) STRICT;"
    "CREATE TABLE origin (id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  dataset INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,\n"
    "  path ANY NOT NULL, home ANY NOT NULL, is_folder INTEGER NOT NULL,\n"
    "  label ANY, pattern ANY, group_by ANY, channel INTEGER NOT NULL, track INTEGER NOT NULL\n"
    ") STRICT;"
    "CREATE INDEX origin_dataset ON origin (dataset);"
    "CREATE TABLE clip (id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  origin INTEGER NOT NULL REFERENCES origin ON DELETE CASCADE, place INTEGER NOT NULL,\n"
    "  name ANY NOT NULL, path ANY NOT NULL, label ANY NOT NULL, group_name ANY, fold ANY,\n"
    "  start_s REAL NOT NULL, end_s REAL NOT NULL,\n"
    "  size INTEGER NOT NULL, stamp BLOB NOT NULL, content BLOB NOT NULL, length_s REAL NOT NULL,\n"
    "  rate INTEGER NOT NULL, codec TEXT NOT NULL, silent INTEGER NOT NULL, problem ANY,\n"
    "  relabel ANY, excluded INTEGER NOT NULL DEFAULT 0) STRICT;"
    "CREATE INDEX clip_origin ON clip (origin, place);",

    "CREATE TABLE job (id INTEGER PRIMARY KEY AUTOINCREMENT, command ANY NOT NULL,\n"
    "  directory ANY NOT NULL, home ANY NOT NULL, state TEXT NOT NULL,\n"
    "  started TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, fraction REAL, seconds_left REAL,\n"
    "  stage ANY, message ANY, cancel INTEGER NOT NULL DEFAULT 0, signature TEXT) STRICT;"
    "CREATE TABLE job_log (job INTEGER PRIMARY KEY REFERENCES job ON DELETE CASCADE,\n"
    "  log ANY NOT NULL) STRICT;"
    "CREATE TABLE history (id INTEGER PRIMARY KEY, command ANY NOT NULL, directory ANY NOT NULL,\n"
    "  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP) STRICT;"
    "CREATE TABLE shard (command ANY NOT NULL, parts INTEGER NOT NULL, part INTEGER NOT NULL,\n"
    "  PRIMARY KEY (command, parts, part)) STRICT, WITHOUT ROWID;",

    "CREATE TABLE dictionary (name ANY NOT NULL UNIQUE, checksum BLOB NOT NULL,\n"
    "  atoms INTEGER NOT NULL, frame INTEGER NOT NULL, rate INTEGER NOT NULL, classes ANY,\n"
    "  dataset ANY, command ANY, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,\n"
    "  bytes BLOB NOT NULL) STRICT;"
    "CREATE TABLE model (name ANY NOT NULL UNIQUE, checksum BLOB NOT NULL, features ANY,\n"
    "  classifier ANY, classes ANY, command ANY, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,\n"
    "  bytes BLOB NOT NULL) STRICT;"
    "CREATE TABLE imported (name ANY NOT NULL UNIQUE, checksum BLOB NOT NULL) STRICT;"
    "CREATE TABLE imported_value (content BLOB NOT NULL, key BLOB NOT NULL UNIQUE,\n"
    "  bytes BLOB NOT NULL) STRICT;"
    "CREATE INDEX imported_content ON imported_value (content);",

    "CREATE TABLE result (id INTEGER PRIMARY KEY AUTOINCREMENT, identity BLOB NOT NULL UNIQUE,\n"
    "  name ANY UNIQUE, note ANY, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,\n"
    "  command ANY NOT NULL, directory ANY NOT NULL, home ANY NOT NULL, seed TEXT NOT NULL,\n"
    "  version TEXT NOT NULL, job INTEGER UNIQUE REFERENCES job ON DELETE SET NULL,\n"
    "  dataset ANY, data BLOB NOT NULL, protocol ANY, features ANY,\n"
    "  uses_test_labels INTEGER NOT NULL, repeated INTEGER NOT NULL, folds INTEGER NOT NULL,\n"
    "  sar_srr_db REAL, sar BLOB) STRICT;"
    "CREATE TABLE result_class (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  class INTEGER NOT NULL, name ANY NOT NULL, PRIMARY KEY (result, class)\n"
    ") STRICT, WITHOUT ROWID;"
    "CREATE TABLE result_row (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  row INTEGER NOT NULL, features ANY, classifier ANY, snr ANY,\n"
    "  frame_accuracy REAL, frame_sd REAL, clip_accuracy REAL, clip_sd REAL,\n"
    "  training_rows INTEGER NOT NULL, quiet_frames INTEGER NOT NULL, models BLOB NOT NULL,\n"
    "  PRIMARY KEY (result, row)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE result_setting (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  row INTEGER NOT NULL, setting TEXT NOT NULL, typed ANY NOT NULL,\n"
    "  PRIMARY KEY (result, row, setting)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE result_count (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  row INTEGER NOT NULL, unit INTEGER NOT NULL, fold INTEGER NOT NULL,\n"
    "  truth INTEGER NOT NULL, said INTEGER NOT NULL, count INTEGER NOT NULL,\n"
    "  PRIMARY KEY (result, row, unit, fold, truth, said)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE result_source (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  source INTEGER NOT NULL, name ANY, group_name ANY, path ANY, content BLOB NOT NULL,\n"
    "  channel INTEGER NOT NULL, track INTEGER NOT NULL, start_s REAL NOT NULL,\n"
    "  end_s REAL NOT NULL, PRIMARY KEY (result, source)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE result_decision (result INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,\n"
    "  row INTEGER NOT NULL, place INTEGER NOT NULL, fold INTEGER NOT NULL,\n"
    "  truth INTEGER NOT NULL, said INTEGER NOT NULL, confidence REAL, frames INTEGER NOT NULL,\n"
    "  right_frames INTEGER NOT NULL, quiet_frames INTEGER NOT NULL, source INTEGER NOT NULL,\n"
    "  under INTEGER, under_db REAL, augment INTEGER NOT NULL, noise INTEGER NOT NULL,\n"
    "  noise_source INTEGER, snr_db REAL, seed INTEGER NOT NULL,\n"
    "  PRIMARY KEY (result, row, place)) STRICT, WITHOUT ROWID;",

    "CREATE TABLE timeline (id INTEGER PRIMARY KEY AUTOINCREMENT, path ANY NOT NULL,\n"
    "  home ANY NOT NULL, channel INTEGER NOT NULL, track INTEGER NOT NULL,\n"
    "  content BLOB NOT NULL, stamp BLOB NOT NULL, method BLOB NOT NULL, seconds REAL NOT NULL,\n"
    "  rate INTEGER NOT NULL, made INTEGER NOT NULL, replaced INTEGER NOT NULL, model ANY,\n"
    "  spans INTEGER, speech_s REAL, music_s REAL, reviewed_s REAL, least_confidence REAL,\n"
    "  UNIQUE (path, channel, track, content)) STRICT;"
    "CREATE INDEX timeline_content ON timeline (content);"
    "CREATE TABLE timeline_span (timeline INTEGER NOT NULL REFERENCES timeline ON DELETE CASCADE,\n"
    "  start_s REAL NOT NULL, end_s REAL NOT NULL, label TEXT NOT NULL, confidence REAL,\n"
    "  state TEXT NOT NULL, PRIMARY KEY (timeline, start_s)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE timeline_detail (\n"
    "  timeline INTEGER PRIMARY KEY REFERENCES timeline ON DELETE CASCADE,\n"
    "  prediction BLOB NOT NULL, outline BLOB) STRICT;"
    "CREATE TABLE timeline_undo (timeline INTEGER NOT NULL REFERENCES timeline ON DELETE CASCADE,\n"
    "  step INTEGER NOT NULL, reviewed BLOB NOT NULL, PRIMARY KEY (timeline, step)) STRICT;",

    /* For other programs. This one runs no view, since a stranger's could hold anything. */
    "CREATE VIEW scores AS SELECT r.id AS result, r.name, w.row, r.dataset, r.protocol,\n"
    "  w.features, w.classifier,\n"
    "  (SELECT CAST(typed AS REAL) FROM result_setting s\n"
    "    WHERE s.result = r.id AND s.row = w.row AND setting = 'srr_db') AS srr_db,\n"
    "  w.snr AS snr_db, w.frame_accuracy, w.frame_sd, w.clip_accuracy, w.clip_sd,\n"
    "  r.uses_test_labels, r.created, r.command\n"
    "  FROM result r JOIN result_row w ON w.result = r.id;"
    "CREATE VIEW confusion AS SELECT c.result, c.row, iif(c.unit, 'clip', 'frame') AS unit,\n"
    "  c.fold + 1 AS fold, t.name AS true_class, s.name AS said_class, c.count,\n"
    "  r.uses_test_labels\n"
    "  FROM result_count c JOIN result r ON r.id = c.result\n"
    "  JOIN result_class t ON t.result = c.result AND t.class = c.truth\n"
    "  JOIN result_class s ON s.result = c.result AND s.class = c.said;"
    "CREATE VIEW decisions AS SELECT d.result, d.row, d.fold + 1 AS fold, f.name AS file,\n"
    "  f.start_s, nullif(f.end_s, 0) AS end_s, f.group_name, t.name AS true_class,\n"
    "  s.name AS said_class, d.confidence, d.frames, d.right_frames, f.path, r.uses_test_labels\n"
    "  FROM result_decision d JOIN result r ON r.id = d.result\n"
    "  JOIN result_source f ON f.result = d.result AND f.source = d.source\n"
    "  JOIN result_class t ON t.result = d.result AND t.class = d.truth\n"
    "  LEFT JOIN result_class s ON s.result = d.result AND s.class = d.said;"
    "CREATE VIEW segments AS SELECT s.timeline, t.path, s.start_s, s.end_s, s.label,\n"
    "  s.confidence, s.state, t.model\n"
    "  FROM timeline_span s JOIN timeline t ON t.id = s.timeline WHERE NOT t.replaced;",
    NULL,
};

static const char *const *const steps[] = {version_1};

int schema_version(void)
{
    return G_N_ELEMENTS(steps);
}

void schema_upgrade(Sql *sql)
{
    const int64_t found = sql_int(sql, "PRAGMA user_version");
    if (found < 0 || found >= schema_version())
        return;
    for (int64_t step = found; step < schema_version(); step++)
        for (const char *const *script = steps[step]; *script; script++)
            sql_script(sql, *script);
    g_autofree char *marks = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             SCHEMA_APPLICATION_ID, schema_version());
    sql_script(sql, marks);
}
