#include "src/formats/scan.h"

#include "src/base/path.h"
#include "src/formats/listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    GPtrArray *audio, *others;
    size_t passed_over;
    GQueue folders;   /* still to be read; links wait at the tail, so that real names win */
    GHashTable *seen; /* real paths */
    char *root;       /* real path */
} Scan;

bool listing_is_manifest_name(const char *name)
{
    return path_has_extension(name, ".csv") || path_has_extension(name, ".tsv");
}

bool listing_is_audio_name(const char *name)
{
    static const char *const extensions[] = {
        "3gp", "aac",  "ac3",  "aif", "aifc", "aiff", "amr",  "ape",  "au",   "avi",  "bwf",
        "caf", "flac", "flv",  "m4a", "m4b",  "m4v",  "mka",  "mkv",  "mov",  "mp2",  "mp3",
        "mp4", "mpc",  "mpeg", "mpg", "nist", "oga",  "ogg",  "ogv",  "opus", "rf64", "snd",
        "sph", "spx",  "tta",  "voc", "w64",  "wav",  "wave", "webm", "wma",  "wmv",  "wv"};
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;
    const char *dot = strrchr(base, '.');
    for (size_t i = 0; dot && *base != '.' && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return false;
}

/* False for a folder that was read already, and for one above the root. */
static bool first_visit(Scan *scan, const char *folder)
{
    char *real = realpath(folder, NULL);
    if (!real)
        return true; /* opening it will say why */
    g_autofree char *prefix = g_build_filename(real, "/", NULL);
    free(real);
    if (!scan->root)
        scan->root = g_strdup(prefix);
    else if (g_str_has_prefix(scan->root, prefix))
        return false;
    return g_hash_table_add(scan->seen, g_steal_pointer(&prefix));
}

static void take_entry(Scan *scan, const char *folder, const struct dirent *entry)
{
    if (entry->d_name[0] == '.' || g_str_equal(entry->d_name, "__MACOSX")) {
        scan->passed_over += !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
        return;
    }
    g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
    struct stat status;
    unsigned type = entry->d_type;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0)
        type = IFTODT(status.st_mode);
    const bool link = type == DT_LNK;
    if (link) /* a dangling link counts as a file, so that missing audio is reported */
        type = stat(path, &status) == 0 ? IFTODT(status.st_mode) : DT_REG;
    if (type == DT_DIR) {
        (link ? g_queue_push_tail : g_queue_push_head)(&scan->folders, g_steal_pointer(&path));
    } else if (type == DT_REG && listing_is_audio_name(entry->d_name)) {
        g_ptr_array_add(scan->audio, g_steal_pointer(&path));
    } else {
        scan->passed_over++;
        if (type == DT_REG && scan->others)
            g_ptr_array_add(scan->others, g_steal_pointer(&path));
    }
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* In sorted order, so that the same one of two links to a folder is followed on every disk. */
static bool read_folder(Scan *scan, const char *folder, GError **error)
{
    if (!first_visit(scan, folder)) {
        scan->passed_over++;
        return true;
    }
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0)
        return fail_errno(error, folder);
    for (int i = 0; i < count; i++) {
        take_entry(scan, folder, entries[i]);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool scan_folder(const char *folder, GPtrArray *audio, GPtrArray *others, size_t *passed_over,
                 Progress *progress, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Scan scan = {.audio = audio, .others = others, .folders = G_QUEUE_INIT, .seen = seen};
    const size_t first = audio->len;
    bool ok = read_folder(&scan, folder, error);
    while (ok && scan.folders.length) {
        g_autofree char *next = g_queue_pop_head(&scan.folders);
        g_autoptr(GError) fault = NULL;
        if (!progress_check(progress, error))
            ok = false;
        else if (audio->len - first + scan.passed_over > LISTING_MOST_FILES)
            ok = fail(error, "%s: past the limit of %d files", folder, LISTING_MOST_FILES);
        else if (!read_folder(&scan, next, &fault))
            progress_notice(progress, NOTICE_FAILURE, "%s", fault->message);
    }
    g_queue_clear_full(&scan.folders, g_free);
    g_free(scan.root);
    if (audio->len > first)
        qsort(audio->pdata + first, audio->len - first, sizeof *audio->pdata, compare_paths);
    if (passed_over)
        *passed_over += scan.passed_over;
    return ok;
}

void listing_note_passed_over(const char *folder, size_t count, Progress *progress)
{
    if (count)
        progress_notice(progress, NOTICE_INFO, "%s: passed over %zu %s not audio", folder, count,
                        count == 1 ? "file that is" : "files that are");
}

bool listing_find_audio(const char *folder, GPtrArray *paths, size_t *passed_over,
                        Progress *progress, GError **error)
{
    return scan_folder(folder, paths, NULL, passed_over, progress, error);
}
