#include "src/formats/manifest.h"

#include "src/formats/columns.h"
#include "src/formats/label.h"
#include "src/formats/labels.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Table *table;
    SpanColumns columns;
    int group, fold;
    const char *label;  /* of every row, or NULL */
    const char *folder; /* absolute */
    TextPlace place;
    GStringChunk *texts;
} Manifest;

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Tidies the path, unless a ".." follows a link and so leads elsewhere than it seems to. */
static char *absolute(const char *folder, const char *name)
{
    g_autofree char *tidy = g_canonicalize_filename(name, folder);
    if (!strstr(name, "../") || *name == '/')
        return g_steal_pointer(&tidy);
    g_autofree char *plain = g_build_filename(folder, name, NULL);
    return !exists(tidy) && exists(plain) ? g_steal_pointer(&plain) : g_steal_pointer(&tidy);
}

/* Takes `name`, which may be NULL. */
static char *try_name(const char *folder, char *name)
{
    g_autofree char *path = name ? absolute(folder, name) : NULL;
    g_free(name);
    return path && exists(path) ? g_steal_pointer(&path) : NULL;
}

/* Looks where ESC-50 and UrbanSound8K keep their audio, and under the other byte forms that a name
 * with accents has on disk. A file that is nowhere keeps its plain path, to be reported by it. */
static char *locate(const char *folder, const char *given, const char *fold)
{
    g_autofree char *name = g_strdelimit(g_strdup(given), "\\", '/');
    char *path = try_name(folder, g_strdup(given));
    if (!path && strchr(given, '\\'))
        path = try_name(folder, g_strdup(name));
    if (!path && !g_str_is_ascii(name)) {
        path = try_name(folder, g_convert(name, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL));
        path = path ? path : try_name(folder, g_utf8_normalize(name, -1, G_NORMALIZE_NFC));
        path = path ? path : try_name(folder, g_utf8_normalize(name, -1, G_NORMALIZE_NFD));
    }
    static const char *const homes[] = {"audio/", "../audio/"};
    for (size_t i = 0; !path && *name != '/' && i < G_N_ELEMENTS(homes); i++) {
        path = try_name(folder, g_strconcat(homes[i], name, NULL));
        if (!path && fold)
            path = try_name(folder, g_strconcat(homes[i], "fold", fold, "/", name, NULL));
    }
    return path ? path : absolute(folder, name);
}

static const char *keep(const Manifest *manifest, size_t row, int column)
{
    const char *text = csv_text(manifest->table, row, column);
    return text ? g_string_chunk_insert_const(manifest->texts, text) : NULL;
}

static const char *label_of(const Manifest *manifest, size_t row)
{
    return manifest->label ? manifest->label : keep(manifest, row, manifest->columns.label);
}

/* pandas writes fold 3 as 3.0 once the column has been through floats. */
static const char *keep_fold(const Manifest *manifest, size_t row)
{
    const char *fold = keep(manifest, row, manifest->fold);
    const size_t digits = fold ? strspn(fold, "0123456789") : 0;
    if (digits == 0 || !g_str_equal(fold + digits, ".0"))
        return fold;
    return g_string_chunk_insert_len(manifest->texts, fold, (gssize)digits);
}

static bool check_fold(const Manifest *manifest, const char *fold, GError **error)
{
    return !fold == !csv_text(manifest->table, 0, manifest->fold) ||
           fail_at(error, &manifest->place, "%s fold, unlike line %d; give every row one, or none",
                   fold ? "has a" : "has no", csv_line(manifest->table, 0));
}

static bool read_span(Manifest *manifest, size_t row, ListingEntry *entry, GError **error)
{
    const SpanColumns *columns = &manifest->columns;
    TextPlace *place = &manifest->place;
    const char *start = csv_text(manifest->table, row, columns->start);
    const char *end = csv_text(manifest->table, row, columns->end);
    const char *duration = csv_text(manifest->table, row, columns->duration);
    if (start && !text_read_time(place, "start", start, &entry->start_s, error))
        return false;
    if (end) {
        if (!text_read_time(place, "end", end, &entry->end_s, error))
            return false;
    } else if (start && duration) {
        if (!text_read_time(place, "duration", duration, &entry->end_s, error))
            return false;
        entry->end_s += entry->start_s;
    }
    return !(end || (start && duration)) || entry->end_s > entry->start_s ||
           fail_at(error, place, "the end (%g s) is not after the start (%g s)", entry->end_s,
                   entry->start_s);
}

static bool read_row(Manifest *manifest, size_t row, ListingEntry *entry, GError **error)
{
    const char *name = csv_text(manifest->table, row, manifest->columns.file);
    const TextPlace *place = &manifest->place;
    *entry = (ListingEntry){.label = label_of(manifest, row),
                            .group = keep(manifest, row, manifest->group),
                            .fold = keep_fold(manifest, row)};
    if (!name)
        return fail_at(error, place, "the file is missing");
    if (!entry->label)
        return fail_at(error, place, "'%s' has no label", name);
    if (strlen(entry->label) > LABEL_LONGEST)
        return fail_at(error, place, "the label is past the limit of %d bytes", LABEL_LONGEST);
    if (!check_fold(manifest, entry->fold, error))
        return false;
    g_autofree char *path = locate(manifest->folder, name, entry->fold);
    char *kept = g_string_chunk_insert(manifest->texts, name);
    entry->name = strchr(path, '\\') ? kept : g_strdelimit(kept, "\\", '/');
    entry->path = g_string_chunk_insert(manifest->texts, path);
    return read_span(manifest, row, entry, error);
}

static bool read_rows(Manifest *manifest, GArray *entries, Progress *progress, GError **error)
{
    const Table *table = manifest->table;
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t repeats = 0;
    int first_repeat = 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!progress_check(progress, error))
            return false;
        manifest->place.line = csv_line(table, row);
        ListingEntry entry;
        if (!read_row(manifest, row, &entry, error))
            return false;
        g_autofree char *clip = g_strdup_printf("%a %a %s", entry.start_s, entry.end_s, entry.path);
        void *found;
        if (!g_hash_table_lookup_extended(rows, clip, NULL, &found)) {
            g_hash_table_insert(rows, g_steal_pointer(&clip), GSIZE_TO_POINTER(row));
            g_array_append_val(entries, entry);
            continue;
        }
        const size_t earlier = GPOINTER_TO_SIZE(found);
        const char *label = label_of(manifest, earlier);
        if (!label_equal(label, entry.label))
            return fail_at(error, &manifest->place,
                           "'%s' is '%s' here but '%s' on line %d; for both, write one row with "
                           "'%s+%s'",
                           entry.name, entry.label, label, csv_line(table, earlier), label,
                           entry.label);
        if (repeats++ == 0)
            first_repeat = manifest->place.line;
    }
    if (repeats)
        progress_notice(progress, NOTICE_WARNING,
                        "%s: line %d repeats an earlier row; such rows are left out (%zu in all)",
                        manifest->place.path, first_repeat, repeats);
    return true;
}

void manifest_add_spans(Listing *listing, ListingEntry entry, const Timeline *timeline)
{
    entry.group = entry.group ? entry.group : entry.name;
    for (size_t i = 0; i < timeline->spans->len; i++) {
        const TimelineSpan span = timeline_span(timeline, i);
        entry.label = g_string_chunk_insert_const(listing->texts, span.label);
        entry.start_s = span.start_s;
        entry.end_s = span.end_s;
        g_array_append_val(listing->entries, entry);
    }
}

/* Each recording's first row, which gives all its events their group and fold. */
static GHashTable *first_rows(Manifest *manifest, GError **error)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = table_rows(manifest->table); row-- > 0;) {
        const char *name = csv_text(manifest->table, row, manifest->columns.file);
        manifest->place.line = csv_line(manifest->table, row);
        if (!check_fold(manifest, keep_fold(manifest, row), error))
            return NULL;
        if (name)
            g_hash_table_insert(firsts, (char *)name, GSIZE_TO_POINTER(row));
    }
    return g_steal_pointer(&firsts);
}

/* DCASE's events overlap, so they are read as timelines, which join their labels. */
static bool read_events(Manifest *manifest, Listing *listing, GError **error)
{
    const char *path = manifest->place.path;
    g_autoptr(GHashTable) firsts = first_rows(manifest, error);
    g_autoptr(GPtrArray) timelines = firsts ? labels_read(path, "dcase", error) : NULL;
    if (!timelines)
        return false;
    for (size_t i = 0; i < timelines->len; i++) {
        const Timeline *timeline = timelines->pdata[i];
        if (!timeline->recording)
            return fail(error, "%s: its rows name no file", path);
        const size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(firsts, timeline->recording));
        g_autofree char *found = locate(manifest->folder, timeline->recording, NULL);
        const ListingEntry entry = {.path = g_string_chunk_insert(manifest->texts, found),
                                    .name =
                                        g_string_chunk_insert(manifest->texts, timeline->recording),
                                    .group = keep(manifest, row, manifest->group),
                                    .fold = keep_fold(manifest, row)};
        manifest_add_spans(listing, entry, timeline);
    }
    return listing->entries->len > 0 || fail(error, "%s: no labelled span", path);
}

bool manifest_read(const char *path, const char *label, Listing *listing, Progress *progress,
                   GError **error)
{
    g_autoptr(Table) table = csv_read(path, FILE_COLUMN_NAMES, error);
    if (!table)
        return false;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    Manifest manifest = {.table = table,
                         .label = label,
                         .folder = folder,
                         .place = {.path = path},
                         .texts = listing->texts};
    static const char *const group[] = {"group", "src_file", "fsid", NULL};
    static const char *const fold[] = {"fold", NULL};
    if (!columns_find(table, path, !label, &manifest.columns, error) ||
        !csv_column(table, path, group, &manifest.group, error) ||
        !csv_column(table, path, fold, &manifest.fold, error))
        return false;
    /* UrbanSound8K's times tell where each slice was cut from its source. */
    if (csv_column_is(table, manifest.columns.file, "slice_file_name"))
        manifest.columns.start = manifest.columns.end = -1;
    if (table_rows(table) == 0)
        return fail(error, "%s: no rows below the header", path);
    if (!label && manifest.columns.start >= 0 &&
        csv_column_is(table, manifest.columns.label, "event_label"))
        return read_events(&manifest, listing, error);
    return read_rows(&manifest, listing->entries, progress, error);
}
