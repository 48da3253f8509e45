#include "ui/command/timeline_operands.h"

#include "src/formats/text.h"

#include <stdlib.h>
#include <string.h>

/* Tables show times to a hundredth of a second, so a time this near a boundary means it. */
static const double NEAR_S = 0.0051;

const char *path_below(const char *path, const char *directory)
{
    const size_t length = strlen(directory);
    return length > 1 && strncmp(path, directory, length) == 0 && path[length] == '/'
               ? path + length + 1
               : path;
}

void timeline_list_shorten(Table *list, const char *directory)
{
    for (size_t at = (size_t)table_find(list, "file"); at < list->cells->len;
         at += table_columns(list)) {
        Cell *file = &g_array_index(list->cells, Cell, at);
        file->text = path_below(file->text, directory);
    }
}

char *path_resolve(const char *path)
{
    const bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *name = is_folder ? NULL : g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    return real ? g_build_filename(real, name, NULL) : g_canonicalize_filename(path, NULL);
}

void stored_timeline_name(StoredTimeline *stored, const char *name)
{
    stored->spans->recording = g_string_chunk_insert(stored->spans->texts, name);
}

bool path_make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0 || fail_errno(error, parent);
}

static bool is_named(const Table *list, size_t row, int64_t id, const char *path)
{
    const char *own = table_get(list, row, "file").text;
    if (id)
        return (int64_t)table_get(list, row, "timeline").number == id;
    return (!path || g_str_equal(own, path) || path_below(own, path) != own) &&
           !table_get(list, row, "state").text;
}

GArray *call_timeline_ids(Call *call, size_t first, size_t count, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(Table) list = workspace ? timeline_list(workspace, error) : NULL;
    if (!list)
        return NULL;
    g_autofree bool *chosen = g_new0(bool, table_rows(list) + 1);
    for (size_t i = 0; i < MAX(count, 1); i++) {
        const char *word = count ? call_operand(call, first + i) : NULL;
        gint64 id = 0;
        g_autofree char *path = word && !g_ascii_string_to_signed(word, 10, 1, INT64_MAX, &id, NULL)
                                    ? path_resolve(call_path(call, word))
                                    : NULL;
        bool found = !word;
        for (size_t row = 0; row < table_rows(list); row++)
            if (is_named(list, row, id, g_strcmp0(path, "/") ? path : NULL))
                found = chosen[row] = true;
        if (!found) {
            fail_usage(
                error,
                "no timeline is stored for '%s' in %s; `segment` stores one when it is given "
                "a folder or -w, and `timeline list` shows them",
                word, call->invocation->workspace);
            return NULL;
        }
    }
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (size_t row = 0; row < table_rows(list); row++)
        if (chosen[row])
            g_array_append_vals(ids, &(int64_t){(int64_t)table_get(list, row, "timeline").number},
                                1);
    return ids;
}

int64_t call_timeline_id(Call *call, size_t operand, GError **error)
{
    g_autoptr(GArray) ids = call_timeline_ids(call, operand, 1, error);
    if (ids && ids->len > 1)
        fail_usage(error, "'%s' has %u timelines; name one by its number in `timeline list`",
                   call_operand(call, operand), ids->len);
    return ids && ids->len == 1 ? g_array_index(ids, int64_t, 0) : 0;
}

StoredTimeline *call_timeline(Call *call, int64_t id, bool in_full, GError **error)
{
    Workspace *workspace = id ? call_workspace(call, WORKSPACE_READ, error) : NULL;
    StoredTimeline *stored = workspace ? timeline_load(workspace, id, in_full, error) : NULL;
    g_autofree char *here = path_resolve(call->invocation->directory);
    if (stored)
        stored_timeline_name(stored, path_below(stored->source.path, here));
    return stored;
}

static double snapped(const StoredTimeline *stored, double time_s)
{
    const size_t index = timeline_find(stored->spans, time_s - NEAR_S);
    if (fabs(time_s - stored->seconds) < NEAR_S)
        return stored->seconds;
    const double end_s =
        index < stored->spans->spans->len ? timeline_span(stored->spans, index).end_s : NAN;
    return time_s > 0 && fabs(end_s - time_s) < NEAR_S ? end_s : time_s;
}

bool stretch_parse(const char *typed, const StoredTimeline *stored, double *start_s, double *end_s,
                   GError **error)
{
    *start_s = 0;
    *end_s = stored->seconds;
    if (g_str_equal(typed, "all"))
        return true;
    g_auto(GStrv) ends = g_strsplit(typed, "-", 2);
    if (!*ends || !text_time(ends[0], start_s) || (ends[1] && !text_time(ends[1], end_s)))
        return fail_usage(error,
                          "'%s' is no span: give START-END, such as 12.5-47 or 1:05-2:10, "
                          "one time within a span, or all",
                          typed);
    *start_s = snapped(stored, *start_s);
    *end_s = snapped(stored, *end_s);
    if (*start_s >= stored->seconds || *end_s > stored->seconds)
        return fail_usage(error, "'%s' goes past the recording's end, at %.2f s", typed,
                          stored->seconds);
    if (ends[1])
        return *end_s > *start_s || fail_usage(error, "'%s' does not end after it starts", typed);
    const size_t index = timeline_find(stored->spans, *start_s);
    if (index == stored->spans->spans->len ||
        timeline_span(stored->spans, index).start_s > *start_s)
        return fail_usage(error, "there is no span at %s; give START-END", typed);
    *start_s = timeline_span(stored->spans, index).start_s;
    *end_s = timeline_span(stored->spans, index).end_s;
    return true;
}
