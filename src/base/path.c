#include "src/base/path.h"

#include <glib.h>
#include <string.h>

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool path_has_extension(const char *path, const char *extension)
{
    return g_ascii_strcasecmp(path_extension(path), extension) == 0;
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return length <= 1 ||
           (strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/'));
}

char *path_anchored(const char *typed, const char *directory)
{
    if (g_str_equal(typed, "-"))
        return g_strdup(typed);
    g_autofree char *from = g_canonicalize_filename(directory, NULL);
    g_autofree char *whole = g_canonicalize_filename(typed, from);
    return g_build_filename(whole, g_str_has_suffix(typed, "/") ? "/" : NULL, NULL);
}

char *path_of_state(const char *name)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    return state && *state
               ? g_build_filename(state, "atomscope", name, NULL)
               : g_build_filename(g_get_home_dir(), ".local/state/atomscope", name, NULL);
}
