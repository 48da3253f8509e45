#include "tests/fuzz/probe.h"

#include "src/formats/labels.h"
#include "src/formats/listing.h"
#include "src/formats/npy.h"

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
