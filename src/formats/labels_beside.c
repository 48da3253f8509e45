/* Matches recordings with their labels, by name. */
#include "src/formats/labels_format.h"

#include <string.h>

/* Without what differs between the names that formats give one recording. */
static char *comparable(const char *name)
{
    char *text = g_strdelimit(g_strdelimit(text_from_bytes(name), "\\", '/'), " \t\n", '_');
    if (listing_is_audio_name(text))
        text[path_extension(text) - text] = '\0';
    return text;
}

/* How many names at the ends of two paths are the same. */
static size_t common_names(const char *a, const char *b)
{
    size_t i = strlen(a), j = strlen(b), names = 0;
    for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
        names += a[i - 1] == '/';
    return names + ((i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/'));
}

const Timeline *labels_pick(const GPtrArray *timelines, const char *path)
{
    g_autofree char *wanted = comparable(path);
    const Timeline *best = NULL;
    size_t best_rank = 0;
    for (size_t i = 0; i < timelines->len; i++) {
        const Timeline *timeline = timelines->pdata[i];
        if (!timeline->recording)
            return timeline;
        g_autofree char *name = comparable(timeline->recording);
        const size_t names = common_names(name, wanted);
        const size_t rank = 2 * names + (names && g_str_equal(path_extension(timeline->recording),
                                                              path_extension(path)));
        if (rank >= best_rank)
            best = rank > best_rank ? timeline : NULL; /* a tie names neither */
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

typedef struct {
    const char *recording;
    Timeline *timeline;
    char *path;
} Search;

static bool consider(Search *search, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *text = text_file_read(path, error);
    if (!text)
        return false;
    const LabelFormat *format = labels_recognise(path, text);
    /* TIMIT's transcripts, in .txt, have the shape of a .lab line. */
    if (!format || (format == &LAB_LABELS && !path_has_extension(path, ".lab")))
        return true;
    g_autoptr(GPtrArray) timelines = labels_parse(path, text, NULL, error);
    if (!timelines)
        return false;
    /* The file's own name outweighs the name inside it, since recordings get renamed. */
    const Timeline *found =
        timelines->len == 1 ? timelines->pdata[0] : labels_pick(timelines, search->recording);
    if (!found)
        return fail(error, "%s: none of its %u recordings is %s", path, timelines->len,
                    search->recording);
    if (search->timeline)
        return labels_first_difference(search->timeline, found) < 0 ||
               fail(error, "%s and %s label the same recording differently; move one away",
                    search->path, path);
    search->timeline = timeline_copy(found);
    search->path = g_strdup(path);
    return true;
}

static bool consider_endings(Search *search, int stem, const char *extension, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(extension, -1);
    g_autofree char *upper = g_ascii_strup(extension, -1);
    const char *const endings[] = {lower, upper, g_str_equal(lower, extension) ? NULL : extension};
    for (size_t i = 0; i < G_N_ELEMENTS(endings) && endings[i]; i++) {
        g_autofree char *path = g_strdup_printf("%.*s%s", stem, search->recording, endings[i]);
        if (!consider(search, path, error))
            return false;
    }
    return true;
}

bool labels_find_beside(const char *recording, Timeline **timeline, char **path, GError **error)
{
    Search search = {.recording = recording};
    const int stem = (int)(path_extension(recording) - recording), whole = (int)strlen(recording);
    bool ok = true;
    for (const LabelFormat *const *format = LABEL_FORMATS; ok && *format; format++)
        ok = consider_endings(&search, stem, (*format)->extension, error) &&
             (stem == whole || consider_endings(&search, whole, (*format)->extension, error));
    *timeline = ok ? g_steal_pointer(&search.timeline) : NULL;
    if (path)
        *path = ok ? g_steal_pointer(&search.path) : NULL;
    timeline_free(search.timeline);
    g_free(search.path);
    return ok;
}
