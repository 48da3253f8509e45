#include "src/formats/listing.h"

#include "src/formats/labels_format.h"
#include "src/formats/manifest.h"
#include "src/formats/scan.h"

#include <string.h>

typedef struct {
    const char *given; /* as the user named it */
    size_t prefix;     /* the length of its absolute path, with the last slash */
    GPtrArray *audio, *others;
} Folder;

static ListingEntry entry_for(Listing *listing, const Folder *folder, const char *path)
{
    const char *kept = g_string_chunk_insert(listing->texts, path);
    return (ListingEntry){.path = kept, .name = kept + folder->prefix};
}

static bool add_class_folders(Listing *listing, const Folder *folder, Progress *progress,
                              GError **error)
{
    size_t loose = 0;
    for (size_t i = 0; i < folder->audio->len; i++) {
        ListingEntry entry = entry_for(listing, folder, folder->audio->pdata[i]);
        const char *slash = strchr(entry.name, '/');
        if (!slash) {
            loose++;
            continue;
        }
        g_autofree char *bytes = g_strndup(entry.name, (size_t)(slash - entry.name));
        g_autofree char *label = text_from_bytes(bytes);
        entry.label = g_string_chunk_insert_const(listing->texts, label);
        g_array_append_val(listing->entries, entry);
    }
    if (listing->entries->len == 0)
        return fail(error,
                    "%s: its audio has no labels; put it in a folder for each class, put a label "
                    "file beside each recording, or name a manifest",
                    folder->given);
    if (loose)
        progress_notice(progress, NOTICE_WARNING,
                        "%s: audio files outside the class folders are left out (%zu)",
                        folder->given, loose);
    return true;
}

/* The paths of the files that are named as label files, without that ending. Looking here first
 * spares a large folder of clips dozens of system calls for each. */
static GHashTable *label_stems(const Folder *folder)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < folder->others->len; i++) {
        const char *path = folder->others->pdata[i], *format = labels_format_of_path(path);
        if (format)
            g_hash_table_add(
                stems, g_strndup(path, strlen(path) - strlen(labels_extension(format, NULL))));
    }
    return stems;
}

/* What lies beside one recording. */
typedef struct {
    Timeline *timeline;
    GError *fault;
} Beside;

static void beside_clear(void *data)
{
    Beside *beside = data;
    timeline_free(beside->timeline);
    g_clear_error(&beside->fault);
}

/* A Beside for each recording; NULL if cancelled. */
static GArray *read_besides(const Folder *folder, Progress *progress, GError **error)
{
    g_autoptr(GHashTable) stems = label_stems(folder);
    g_autoptr(GArray) besides = g_array_new(false, false, sizeof(Beside));
    g_array_set_clear_func(besides, beside_clear);
    for (size_t i = 0; i < folder->audio->len; i++) {
        if (!progress_check(progress, error))
            return NULL;
        const char *path = folder->audio->pdata[i];
        g_autofree char *stem = g_strndup(path, (size_t)(path_extension(path) - path));
        Beside beside = {0};
        if (g_hash_table_contains(stems, stem) || g_hash_table_contains(stems, path))
            labels_find_beside(path, &beside.timeline, NULL, &beside.fault);
        g_array_append_val(besides, beside);
    }
    return g_steal_pointer(&besides);
}

/* Label files rule if one lies at the top, or if every subfolder has some. Else they are something
 * like the word alignments in a class folder of speech. */
static bool uses_label_files(const Folder *folder, const GArray *besides, Progress *progress)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) labelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < besides->len; i++) {
        const Beside beside = g_array_index(besides, Beside, i);
        const bool has_file = beside.timeline || beside.fault;
        const char *name = (const char *)folder->audio->pdata[i] + folder->prefix;
        const char *slash = strchr(name, '/');
        if (!slash && has_file)
            return true;
        if (slash)
            g_hash_table_add(all, g_strndup(name, (size_t)(slash - name)));
        if (slash && has_file)
            g_hash_table_add(labelled, g_strndup(name, (size_t)(slash - name)));
    }
    if (g_hash_table_size(labelled) == 0)
        return false;
    if (g_hash_table_size(labelled) == g_hash_table_size(all))
        return true;
    progress_notice(progress, NOTICE_WARNING,
                    "%s: only some of its folders have label files, so the folders' names are the "
                    "classes and the label files are not used",
                    folder->given);
    return false;
}

static bool add_label_files(Listing *listing, const Folder *folder, const GArray *besides,
                            Progress *progress, GError **error)
{
    size_t unlabelled = 0;
    const char *example = NULL;
    for (size_t i = 0; i < besides->len; i++) {
        const Beside beside = g_array_index(besides, Beside, i);
        const ListingEntry entry = entry_for(listing, folder, folder->audio->pdata[i]);
        if (beside.fault) {
            progress_notice(progress, NOTICE_FAILURE, "%s", beside.fault->message);
        } else if (beside.timeline) {
            manifest_add_spans(listing, entry, beside.timeline);
            listing->passed_over -= listing->passed_over > 0;
        } else if (unlabelled++ == 0) {
            example = entry.name;
        }
    }
    if (unlabelled)
        progress_notice(progress, NOTICE_WARNING,
                        "%s: recordings without a label file, such as '%s', are left out (%zu)",
                        folder->given, example, unlabelled);
    return listing->entries->len > 0 ||
           fail(error, "%s: its label files give no labelled span", folder->given);
}

static bool read_folder(Listing *listing, const char *path, const char *label, Progress *progress,
                        GError **error)
{
    g_autofree char *root = g_canonicalize_filename(path, NULL);
    g_autoptr(GPtrArray) audio = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    if (!scan_folder(root, audio, others, &listing->passed_over, progress, error))
        return false;
    if (audio->len == 0)
        return fail(error, "%s: no audio files in this folder or below it", path);
    const Folder folder = {path, strlen(root) + !g_str_has_suffix(root, "/"), audio, others};
    if (label) {
        for (size_t i = 0; i < audio->len; i++) {
            ListingEntry entry = entry_for(listing, &folder, audio->pdata[i]);
            entry.label = label;
            g_array_append_val(listing->entries, entry);
        }
        return true;
    }
    g_autoptr(GArray) besides = read_besides(&folder, progress, error);
    if (!besides)
        return false;
    return uses_label_files(&folder, besides, progress)
               ? add_label_files(listing, &folder, besides, progress, error)
               : add_class_folders(listing, &folder, progress, error);
}

static ListingEntry *entry_at(const Listing *listing, size_t index)
{
    return &g_array_index(listing->entries, ListingEntry, index);
}

static void unify_labels(Listing *listing)
{
    g_autoptr(Spellings) spellings = spellings_new();
    for (size_t i = 0; i < listing->entries->len; i++)
        spellings_add(spellings, entry_at(listing, i)->label);
    for (size_t i = 0; i < listing->entries->len; i++) {
        ListingEntry *entry = entry_at(listing, i);
        entry->label =
            g_string_chunk_insert_const(listing->texts, spellings_get(spellings, entry->label));
    }
}

static char *matched_group(const GRegex *pattern, const char *name)
{
    g_autofree char *text = text_from_bytes(name);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return NULL;
    /* Of alternatives such as (a)|(b), only one takes part. */
    for (int capture = 1; capture < g_match_info_get_match_count(match); capture++) {
        g_autofree char *group = g_match_info_fetch(match, capture);
        if (group && *group)
            return g_steal_pointer(&group);
    }
    return g_match_info_fetch(match, 0);
}

/* A bare name in a manifest may have been found in another folder. */
static char *folder_group(const ListingEntry *entry)
{
    if (strchr(entry->name, '/'))
        return g_path_get_dirname(entry->name);
    g_autofree char *folder = g_path_get_dirname(entry->path);
    return g_path_get_basename(folder);
}

/* By folder if there is no pattern. */
static bool regroup(Listing *listing, const GRegex *pattern, GError **error)
{
    for (size_t i = 0; i < listing->entries->len; i++) {
        ListingEntry *entry = entry_at(listing, i);
        g_autofree char *group =
            pattern ? matched_group(pattern, entry->name) : folder_group(entry);
        if (!group || !*group)
            return fail_usage(error, "--group-by: '%s' finds no group in '%s'",
                              g_regex_get_pattern(pattern), entry->name);
        entry->group = g_string_chunk_insert_const(listing->texts, group);
    }
    return true;
}

static bool keep_matches(Listing *listing, const char *path, const GRegex *pattern, GError **error)
{
    unsigned kept = 0;
    for (size_t i = 0; i < listing->entries->len; i++)
        if (text_matches(pattern, entry_at(listing, i)->name))
            *entry_at(listing, kept++) = *entry_at(listing, i);
    if (kept == 0)
        return fail_usage(error, "--match: '%s' matches no name in %s, such as '%s'",
                          g_regex_get_pattern(pattern), path, entry_at(listing, 0)->name);
    g_array_set_size(listing->entries, kept);
    return true;
}

static bool read_entries(Listing *listing, const char *path, const char *label, Progress *progress,
                         GError **error)
{
    if (label && (!*label || strlen(label) > LABEL_LONGEST))
        return fail_usage(error, "--label: a label has 1 to %d bytes", LABEL_LONGEST);
    if (label) {
        g_autofree char *valid = text_from_bytes(label);
        label = g_string_chunk_insert(listing->texts, valid);
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_folder(listing, path, label, progress, error);
    if (!listing_is_audio_name(path))
        return manifest_read(path, label, listing, progress, error);
    if (!label)
        return fail(error, "%s: name a folder or a manifest, or give this recording a --label",
                    path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    const char *kept = g_string_chunk_insert(listing->texts, whole);
    const ListingEntry entry = {.path = kept, .name = strrchr(kept, '/') + 1, .label = label};
    g_array_append_val(listing->entries, entry);
    return true;
}

Listing *listing_choose(const char *path, ListingRules rules, Progress *progress, GError **error)
{
    g_autoptr(GRegex) groups = NULL;
    g_autoptr(GRegex) match = NULL;
    const bool by_pattern = rules.group_by && !g_str_equal(rules.group_by, "folder");
    if ((by_pattern && !(groups = text_pattern("--group-by", rules.group_by, error))) ||
        (rules.match && !(match = text_pattern("--match", rules.match, error))))
        return NULL;
    g_autoptr(Listing) listing = g_new0(Listing, 1);
    listing->entries = g_array_new(false, false, sizeof(ListingEntry));
    listing->texts = g_string_chunk_new(65536);
    if (!read_entries(listing, path, rules.label, progress, error) ||
        (match && !keep_matches(listing, path, match, error)) ||
        (rules.group_by && !regroup(listing, groups, error)))
        return NULL;
    unify_labels(listing);
    return g_steal_pointer(&listing);
}

Listing *listing_read(const char *path, const char *group_by, Progress *progress, GError **error)
{
    return listing_choose(path, (ListingRules){.group_by = group_by}, progress, error);
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    g_array_unref(listing->entries);
    g_string_chunk_free(listing->texts);
    g_free(listing);
}
