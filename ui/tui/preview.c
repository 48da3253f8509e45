#include "ui/tui/preview.h"

#include "src/audio/stream.h"
#include "src/formats/listing.h"
#include "ui/report/text.h"

#include <string.h>

enum { MOST_CLASSES_SHOWN = 60 };

static char *preview_recording(const char *path, Progress *progress)
{
    g_autoptr(GError) error = NULL;
    Survey survey;
    if (!source_survey(&(Source){.path = path}, &survey, progress, &error))
        return g_strdup(error->message);
    g_autofree char *length = survey.seconds < 60 ? g_strdup_printf("%.1f s", survey.seconds)
                                                  : text_clock(survey.seconds);
    return g_strdup_printf("%s%s\n%d Hz, %d channel%s, %s", length, survey.silent ? ", silent" : "",
                           survey.rate, survey.channels, plural((size_t)survey.channels),
                           survey.codec);
}

static char *preview_folder(const char *path, Progress *progress)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    size_t others = 0;
    if (!listing_find_audio(path, paths, &others, progress, &error))
        return g_strdup(error->message);
    return g_strdup_printf("%u recording%s in and under this folder", paths->len,
                           plural(paths->len));
}

static char *preview_dataset(const char *path, Progress *progress)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Listing) listing = listing_read(path, NULL, progress, &error);
    if (!listing)
        return g_strconcat("Not a dataset as it stands:\n", error->message, NULL);
    g_autoptr(GTree) classes = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < listing->entries->len; i++) {
        const ListingEntry *entry = &g_array_index(listing->entries, ListingEntry, i);
        const int count = GPOINTER_TO_INT(g_tree_lookup(classes, entry->label));
        g_tree_insert(classes, (void *)entry->label, GINT_TO_POINTER(count + 1));
        if (entry->group)
            g_hash_table_add(groups, (void *)entry->group);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u clip%s in %d class%s", listing->entries->len,
                    plural(listing->entries->len), g_tree_nnodes(classes),
                    g_tree_nnodes(classes) == 1 ? "" : "es");
    if (g_hash_table_size(groups))
        g_string_append_printf(text, ", %u group%s", g_hash_table_size(groups),
                               plural(g_hash_table_size(groups)));
    g_autofree char *manifest = g_build_filename(path, "manifest.csv", NULL);
    if (g_file_test(manifest, G_FILE_TEST_IS_REGULAR))
        g_string_append(
            text, ". To use the groups or folds of the manifest.csv inside, add that instead.");
    GTreeNode *node = g_tree_node_first(classes);
    for (int i = 0; node && i < MOST_CLASSES_SHOWN; node = g_tree_node_next(node), i++)
        g_string_append_printf(text, "\n%6d  %s", GPOINTER_TO_INT(g_tree_node_value(node)),
                               (const char *)g_tree_node_key(node));
    if (listing->passed_over)
        g_string_append_printf(text, "\n%6zu  other files, passed over", listing->passed_over);
    return g_string_free(text, false);
}

char *preview_of(const char *path, bool as_dataset, Progress *progress)
{
    const bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!folder && listing_is_audio_name(path))
        return preview_recording(path, progress);
    return as_dataset ? preview_dataset(path, progress) : preview_folder(path, progress);
}
