#include "src/base/staged.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct Staged {
    char *path;
    char *target, *temporary; /* NULL when written directly */
    FILE *stream;
};

static FILE *open_beside(Staged *staged, const struct stat *existing)
{
    if (existing && access(staged->path, W_OK) != 0)
        return NULL;
    /* A symbolic link keeps pointing at the file. */
    staged->target = existing ? realpath(staged->path, NULL) : g_strdup(staged->path);
    if (!staged->target)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(staged->target);
    g_autofree char *name = g_build_filename(folder, ".atomscope-XXXXXX", NULL);
    const int file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0666);
    if (file < 0)
        return NULL;
    if (existing)
        fchmod(file, existing->st_mode & 0777);
    staged->temporary = g_steal_pointer(&name);
    return fdopen(file, "w+");
}

Staged *staged_open(const char *path, GError **error)
{
    g_autoptr(Staged) staged = g_new0(Staged, 1);
    const bool standard = g_str_equal(path, "-");
    staged->path = g_strdup(standard ? "standard output" : path);
    struct stat status;
    if (standard)
        staged->stream = stdout;
    else if (stat(path, &status) != 0)
        staged->stream = open_beside(staged, NULL);
    else if (S_ISREG(status.st_mode) && !g_str_has_prefix(path, "/dev/std"))
        staged->stream = open_beside(staged, &status);
    else
        staged->stream = fopen(path, "ae");
    if (!staged->stream) {
        fail_errno(error, path);
        return NULL;
    }
    return g_steal_pointer(&staged);
}

FILE *staged_stream(const Staged *staged)
{
    return staged->stream;
}

const char *staged_path(const Staged *staged)
{
    return staged->path;
}

bool staged_commit(Staged *staged, GError **error)
{
    errno = 0;
    if (fflush(staged->stream) != 0 || ferror(staged->stream))
        return fail(error, "%s: %s", staged->path, errno ? g_strerror(errno) : "a write failed");
    if (staged->temporary &&
        (fsync(fileno(staged->stream)) != 0 || rename(staged->temporary, staged->target) != 0))
        return fail_errno(error, staged->path);
    g_clear_pointer(&staged->temporary, g_free);
    return true;
}

void staged_free(Staged *staged)
{
    if (staged->stream && staged->stream != stdout)
        fclose(staged->stream);
    if (staged->temporary)
        unlink(staged->temporary);
    g_free(staged->temporary);
    g_free(staged->target);
    g_free(staged->path);
    g_free(staged);
}
