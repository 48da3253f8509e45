/* A hidden ledger for each recording lists the pieces that were written, each with its file's
 * stamp. That is the proof that a piece is ours to remove. */
#include "ui/command/timeline_cuts.h"

#include "db/files.h"
#include "src/audio/writer.h"
#include "src/base/staged.h"
#include "src/experiment/smoothing.h"
#include "src/formats/label.h"
#include "ui/command/timeline_operands.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

enum { CUT_SAMPLES = 16384 };

/* A piece is known by "LABEL/START-END.wav". */
typedef struct {
    const char *folder, *name;
    char *ledger;       /* its path; NULL for audio that cannot be cut again, such as a pipe's */
    GHashTable *pieces; /* a piece → its stamp, as text */
} Cuts;

static void cuts_clear(Cuts *cuts)
{
    g_free(cuts->ledger);
    g_hash_table_unref(cuts->pieces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cuts, cuts_clear)

static char *hash_digits(Hash hash)
{
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

static char *piece_of(TimelineSpan span)
{
    g_autofree char *label = g_uri_escape_string(span.label, "+ ", true);
    char start[G_ASCII_DTOSTR_BUF_SIZE], end[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf("%s%s/%s-%s.wav", *label == '.' ? "%2E" : "", label + (*label == '.'),
                           g_ascii_formatd(start, sizeof start, "%09.3f", span.start_s),
                           g_ascii_formatd(end, sizeof end, "%09.3f", span.end_s));
}

static char *piece_path(const Cuts *cuts, const char *piece)
{
    g_auto(GStrv) parts = g_strsplit(piece, "/", 2);
    return g_build_filename(cuts->folder, parts[0], cuts->name, parts[1], NULL);
}

static char *stamp_digits(const char *path)
{
    Hash stamp;
    return file_stamp(&(Source){.path = path}, &stamp) ? hash_digits(stamp) : NULL;
}

static void read_ledger(Cuts *cuts, const char *recording)
{
    if (!file_stamp(&(Source){.path = recording}, &(Hash){0}))
        return;
    g_autofree char *resolved = path_resolve(recording), *text = NULL;
    g_autofree char *file = hash_digits(hash_text(hash_of(resolved), cuts->name));
    cuts->ledger = g_build_filename(cuts->folder, ".atomscope", file, NULL);
    if (!g_file_test(cuts->ledger, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(cuts->ledger, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);
        if (fields[0] && fields[1] &&
            g_regex_match_simple("^[^./][^/]*/[0-9.]+-[0-9.]+\\.wav$", fields[1], G_REGEX_RAW, 0))
            g_hash_table_insert(cuts->pieces, g_strdup(fields[1]), g_strdup(fields[0]));
    }
}

static bool write_ledger(const Cuts *cuts, GError **error)
{
    g_autoptr(Staged) file =
        path_make_parent(cuts->ledger, error) ? staged_open(cuts->ledger, error) : NULL;
    if (!file)
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, cuts->pieces);
    for (void *piece, *stamp; g_hash_table_iter_next(&each, &piece, &stamp);)
        fprintf(staged_stream(file), "%s %s\n", (char *)stamp, (char *)piece);
    return staged_commit(file, error);
}

static void remove_stale(Cuts *cuts, const Timeline *timeline, Progress *progress)
{
    g_autoptr(GHashTable) spans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < timeline->spans->len; i++)
        g_hash_table_add(spans, piece_of(timeline_span(timeline, i)));
    GHashTableIter each;
    g_hash_table_iter_init(&each, cuts->pieces);
    for (void *piece, *stamp; g_hash_table_iter_next(&each, &piece, &stamp);) {
        if (g_hash_table_contains(spans, piece))
            continue;
        g_autofree char *path = piece_path(cuts, piece), *now = stamp_digits(path);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_strcmp0(now, stamp) == 0 && g_unlink(path) == 0)
            g_rmdir(parent); /* which fails unless it is empty */
        else if (now)
            progress_notice(progress, NOTICE_WARNING,
                            "%s: no longer a span, but kept, since it has changed or cannot be "
                            "removed",
                            path);
        g_hash_table_iter_remove(&each);
    }
}

static bool is_wanted(const char *const *only, const char *label)
{
    for (const char *const *each = only; *each; each++)
        if (label_equal(*each, label))
            return true;
    return !*only && !label_equal(label, LABEL_SILENCE);
}

/* `writer` is NULL to pass the samples over. */
static bool copy_samples(Stream *stream, int64_t count, AudioWriter *writer, GError **error)
{
    float samples[CUT_SAMPLES];
    for (ssize_t got = 1; count > 0 && got > 0; count -= got) {
        got = stream_read(stream, samples, (size_t)MIN(count, CUT_SAMPLES), error);
        if (got < 0 || (writer && !audio_writer_add(writer, samples, (size_t)got, error)))
            return false;
    }
    return true;
}

static bool write_piece(const char *path, Stream *stream, int64_t count, int rate, GError **error)
{
    g_autoptr(AudioWriter) writer =
        path_make_parent(path, error) ? audio_writer_open(path, rate, error) : NULL;
    return writer && copy_samples(stream, count, writer, error) &&
           audio_writer_commit(writer, error);
}

static bool write_pieces(Cuts *cuts, const StoredTimeline *stored, const char *const *only,
                         Progress *progress, GError **error)
{
    g_autoptr(Stream) stream = source_open(&stored->source, stored->rate, progress, error);
    int64_t at = 0;
    for (size_t i = 0; stream && i < stored->spans->spans->len; i++) {
        const TimelineSpan span = timeline_span(stored->spans, i);
        if (!is_wanted(only, span.label))
            continue;
        const int64_t start = llround(span.start_s * stored->rate);
        const int64_t end = llround(span.end_s * stored->rate);
        g_autofree char *piece = piece_of(span), *path = piece_path(cuts, piece);
        if (!copy_samples(stream, start - at, NULL, error) ||
            !write_piece(path, stream, end - start, stored->rate, error))
            return false;
        char *stamp = stamp_digits(path);
        if (stamp)
            g_hash_table_insert(cuts->pieces, g_steal_pointer(&piece), stamp);
        at = end;
    }
    return stream;
}

bool timeline_cut(const StoredTimeline *stored, const char *folder, const char *name,
                  const char *const *only, Task *task, GError **error)
{
    g_auto(Cuts) cuts = {folder, name, NULL,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    read_ledger(&cuts, stored->source.path);
    const bool whole = write_pieces(&cuts, stored, only, task->progress, error);
    const bool listed = cuts.ledger && g_hash_table_size(cuts.pieces) > 0;
    if (whole)
        remove_stale(&cuts, stored->spans, task->progress);
    return (!listed || write_ledger(&cuts, whole ? error : NULL)) && whole;
}
