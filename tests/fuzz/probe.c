#include "tests/fuzz/probe.h"

#include "src/base/pack.h"
#include "src/experiment/votes.h"
#include "src/formats/labels.h"
#include "src/formats/listing.h"
#include "src/formats/npy.h"
#include "src/formats/text.h"
#include "ui/command/invocation.h"
#include "ui/command/session.h"

#include <stdlib.h>
#include <string.h>

static void put_file(const char *path, const void *bytes, size_t size)
{
    remove(path); /* some file systems flush a file that is truncated and written again */
    FILE *stream = fopen(path, "wb");
    g_assert_nonnull(stream);
    g_assert_cmpuint(fwrite(bytes, 1, size, stream), ==, size);
    g_assert_cmpint(fclose(stream), ==, 0);
}

static bool accepted(const void *result, const GError *error, const char *path)
{
    g_assert_true(!result != !error);
    g_assert_true(result || g_str_has_prefix(error->message, path));
    return result != NULL;
}

static void check_timeline(const Timeline *timeline)
{
    double last_end_s = 0;
    for (size_t i = 0; i < timeline->spans->len; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        g_assert_true(last_end_s <= span.start_s && span.start_s < span.end_s);
        g_assert_true(*span.label && g_utf8_validate(span.label, -1, NULL));
        g_assert_false(span.confidence < 0 || span.confidence > 1);
        last_end_s = span.end_s;
    }
}

bool probe_labels(const void *bytes, size_t size)
{
    static const char *const paths[] = {"input.txt", "input.csv", "input.lab", "input.rttm",
                                        "input.TextGrid"};
    const char *path = paths[size % G_N_ELEMENTS(paths)];
    put_file(path, bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) timelines = labels_read(path, NULL, &error);
    if (!accepted(timelines, error, path))
        return false;
    g_assert_cmpuint(timelines->len, >, 0);
    for (size_t i = 0; i < timelines->len; i++)
        check_timeline(timelines->pdata[i]);
    labels_pick(timelines, "radio/show.wav");

    g_autofree const char **formats = labels_format_names();
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    const bool written = labels_write(stream, formats[size % g_strv_length((char **)formats)],
                                      (const Timeline **)timelines->pdata, timelines->len, &error);
    fclose(stream);
    free(text);
    g_assert_true(written ? !error : error && length == 0);
    return true;
}

bool probe_manifest(const void *bytes, size_t size)
{
    put_file("input.csv", bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(Listing) listing =
        listing_read("input.csv", size % 2 ? "folder" : NULL, progress, &error);
    if (!accepted(listing, error, "input.csv"))
        return false;
    g_assert_cmpuint(listing->entries->len, >, 0);
    for (size_t i = 0; i < listing->entries->len; i++) {
        const ListingEntry entry = g_array_index(listing->entries, ListingEntry, i);
        g_assert_true(g_path_is_absolute(entry.path) && *entry.name);
        g_assert_true(*entry.label && g_utf8_validate(entry.label, -1, NULL));
        g_assert_true(entry.start_s >= 0 && (entry.end_s == 0 || entry.end_s > entry.start_s));
    }
    return true;
}

bool probe_npy(const void *bytes, size_t size)
{
    put_file("input.npy", bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Rows) rows = npy_read("input.npy", &error);
    if (!accepted(rows, error, "input.npy"))
        return false;
    const size_t count = rows->count * (size_t)rows->columns;
    g_assert_cmpuint(count, <, size);
    for (size_t i = 0; i < count; i++)
        g_assert_true(isfinite(rows->values[i]));
    return true;
}

static void try_model(const Model *model)
{
    float samples[600];
    Random random = random_new(0, "probe");
    random_gaussian(&random, samples, G_N_ELEMENTS(samples));
    g_autoptr(Stream) stream = stream_of_samples(samples, G_N_ELEMENTS(samples));
    g_autoptr(Pool) pool = pool_new(1);
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    Task task = task_begin(pool, progress);
    g_autoptr(Votes) votes = votes_of_stream(model, stream, FRAMING_CLIP, &task, NULL);
    task_end(&task);
    if (!votes)
        return;
    const Verdict verdict = votes_verdict(votes, model);
    g_assert_true(verdict.label >= 0 && verdict.label < (int)model->classes->len);
    g_assert_true(verdict.confidence >= 0 && verdict.confidence <= 1.001);
}

/* The checksum would stop every mutant, so the packed model behind the header is tried too. */
bool probe_model(const void *bytes, size_t size)
{
    enum { HEADER_BYTES = 40 };
    g_autoptr(GBytes) file = g_bytes_new(bytes, size);
    model_free(model_from_bytes(file, "input", NULL));
    const size_t skipped = MIN(size, HEADER_BYTES);
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(file, skipped, size - skipped);
    g_autoptr(GVariant) packed = pack_parse(body);
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = model_unpack(packed, "input", &error);
    if (!accepted(model, error, "input"))
        return false;
    table_free(model_table(model));
    if (model->extractor)
        try_model(model);
    return true;
}

bool probe_session(const void *bytes, size_t size)
{
    g_autofree char *raw = g_strndup(size ? bytes : "", size), *text = text_from_bytes(raw);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) lines = session_parse(text, (const char *const[]){NULL}, "input", &error);
    if (!accepted(lines, error, "input"))
        return false;
    for (size_t i = 0; i < lines->len; i++) {
        GStrv words = g_array_index(lines, SessionLine, i).words;
        g_autoptr(Invocation) parsed = invocation_parse((const char *const *)words, NULL, &error);
        if (!accepted(parsed, error, ""))
            return false;
        if (!parsed->command || parsed->help || parsed->version)
            continue;
        g_autofree char *line = invocation_line(parsed);
        g_autoptr(Invocation) again = invocation_parse_line(line, NULL, &error);
        g_assert_no_error(error);
        g_autofree char *same = invocation_line(again);
        g_assert_cmpstr(line, ==, same);
    }
    return true;
}
