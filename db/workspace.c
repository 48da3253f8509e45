#include "db/connection.h"
#include "db/schema.h"
#include "src/base/pack.h"
#include "src/base/path.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { HEADER_SIZE = 100, HEADER_VERSION = 60, HEADER_APPLICATION = 68 };
enum { MOST_JOURNAL_TRIES = 500, JOURNAL_PAUSE_US = 4000 };

static char *real_path(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return g_strdup(real);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, realpath(folder, real) ? real : "/");
}

static bool may_write(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return (access(path, W_OK) == 0 || errno == ENOENT) && access(folder, W_OK) == 0;
}

/* WAL needs memory that all its users share, which processes on several machines lack. */
static bool is_on_network(const char *path)
{
    enum { LUSTRE = 0x0bd00bd0, GPFS = 0x47504653, BEEGFS = 0x19830326 };
    static const uint32_t kinds[] = {NFS_SUPER_MAGIC,
                                     SMB_SUPER_MAGIC,
                                     CIFS_SUPER_MAGIC,
                                     SMB2_SUPER_MAGIC,
                                     AFS_FS_MAGIC,
                                     CEPH_SUPER_MAGIC,
                                     FUSE_SUPER_MAGIC,
                                     V9FS_MAGIC,
                                     LUSTRE,
                                     GPFS,
                                     BEEGFS};
    struct statfs system;
    if (statfs(path, &system) == 0)
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            if ((uint32_t)system.f_type == kinds[i])
                return true;
    return false;
}

/* A reader opens the file for writing too where it may, since only such a connection can recover
 * from a crash and clear the log away. Where it may not, and no log shows that a writer is about,
 * the file is taken as fixed: SQLite could not make the side files that it otherwise needs. */
static Sql *open_file(const char *path, WorkspaceMode mode, GError **error)
{
    const bool writable = may_write(path);
    if (mode == WORKSPACE_WRITE && !writable) {
        fail(error, "%s: it or its folder is read-only; name another workspace with -w", path);
        return NULL;
    }
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    const bool fixed = !writable && access(log, F_OK) != 0 && access(journal, F_OK) != 0;
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strconcat("file:", escaped, fixed ? "?immutable=1" : "", NULL);
    const int flags = (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) |
                      (mode == WORKSPACE_WRITE ? SQLITE_OPEN_CREATE : 0);
    Sql *sql = sql_open(uri, flags, path, error);
    if (sql)
        sql->writable = mode == WORKSPACE_WRITE;
    return sql;
}

/* With a write-ahead log, a power cut may lose the last commits but harms nothing else. */
static void tune(Sql *sql)
{
    sql_script(sql, "PRAGMA cell_size_check = ON; PRAGMA cache_size = -16384;"
                    "PRAGMA secure_delete = OFF; PRAGMA wal_autocheckpoint = 8192;"
                    "PRAGMA journal_size_limit = 67108864");
    if (!is_on_network(sql->path))
        sql_script(sql, "PRAGMA synchronous = NORMAL");
}

Sql *workspace_connect(const char *path, WorkspaceMode mode, GError **error)
{
    g_autoptr(Sql) sql = open_file(path, mode, error);
    if (sql)
        tune(sql);
    return sql && sql_end(sql, error) ? g_steal_pointer(&sql) : NULL;
}

static int32_t header_field(const uint8_t *header, size_t offset)
{
    return (int32_t)unpack_unsigned(header + offset, 4, true);
}

static void check_version(Sql *sql, int64_t version)
{
    if (version >= 0 && version <= schema_version())
        return;
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    fail(sql_error(sql), "%s: a newer atomscope wrote it (format %ld; this one reads up to %d)",
         sql->path, (long)version, schema_version());
}

/* Any statement might recover or checkpoint someone else's database, and closing a descriptor of
 * our own would drop the locks of this process. So the header is read through SQLite's. */
static void check_header(Sql *sql)
{
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    uint8_t header[HEADER_SIZE] = {0};
    sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file->pMethods->xFileSize(file, &size) == SQLITE_OK && size == 0)
        return;
    file->pMethods->xRead(file, header, sizeof header, 0);
    if (header_field(header, HEADER_APPLICATION) != SCHEMA_APPLICATION_ID)
        fail(sql_error(sql), "%s: this is not an atomscope workspace", sql->path);
    check_version(sql, header_field(header, HEADER_VERSION));
}

/* SQLite does not wait for others when it changes the journal's mode. */
static void choose_journal(Sql *sql)
{
    const char *pragma =
        is_on_network(sql->path) ? "PRAGMA journal_mode = DELETE" : "PRAGMA journal_mode = WAL";
    for (int tries = 0; !sql->error && tries < MOST_JOURNAL_TRIES; tries++) {
        if (sqlite3_exec(sql->db, pragma, NULL, NULL, NULL) != SQLITE_BUSY)
            break;
        g_usleep(JOURNAL_PAUSE_US);
    }
}

/* An empty workspace in memory, or an upgraded copy of `older`, which then stays as it is. */
static Sql *open_stand_in(const char *path, Sql *older, GError **error)
{
    g_autoptr(Sql) sql = sql_open(older ? "" : ":memory:", SQLITE_OPEN_READWRITE, path, error);
    if (!sql)
        return NULL;
    if (older) {
        sqlite3_backup *copy = sqlite3_backup_init(sql->db, "main", older->db, "main");
        if (sqlite3_backup_step(copy, -1) != SQLITE_DONE)
            fail(sql_error(sql), "%s: there is no room for a copy in today's format", path);
        sqlite3_backup_finish(copy);
    }
    sql_write(sql);
    schema_upgrade(sql);
    sql->writable = false;
    return sql_end(sql, error) ? g_steal_pointer(&sql) : NULL;
}

static Sql *open_checked(const char *path, WorkspaceMode mode, bool *absent, GError **error)
{
    *absent = mode == WORKSPACE_READ && access(path, F_OK) != 0 && errno == ENOENT;
    if (*absent)
        return open_stand_in(path, NULL, error);
    g_autoptr(Sql) sql = open_file(path, mode, error);
    if (!sql)
        return NULL;
    check_header(sql);
    const int64_t version = sql_int(sql, "PRAGMA user_version");
    check_version(sql, version);
    tune(sql);
    if (mode == WORKSPACE_WRITE) {
        /* The tables come before the log, so that the header itself holds the application id. */
        if (version < schema_version()) {
            sql_write(sql);
            schema_upgrade(sql);
            if (!sql_end(sql, error))
                return NULL;
        }
        choose_journal(sql);
    }
    if (!sql_end(sql, error))
        return NULL;
    if (mode == WORKSPACE_WRITE || version == schema_version())
        return g_steal_pointer(&sql);
    *absent = version == 0;
    return open_stand_in(path, *absent ? NULL : sql, error);
}

Workspace *workspace_open(const char *path, WorkspaceMode mode, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(error, "%s: a workspace is a plain file, and this is not", path);
        return NULL;
    }
    const bool has_folder = g_file_test(parent, G_FILE_TEST_IS_DIR);
    if (mode == WORKSPACE_WRITE && !has_folder) {
        fail(error, "%s: its folder does not exist", path);
        return NULL;
    }
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->locks = -1;
    workspace->path = has_folder ? real_path(path) : g_canonicalize_filename(path, NULL);
    workspace->folder = g_path_get_dirname(workspace->path);
    workspace->sql = open_checked(workspace->path, mode, &workspace->absent, error);
    if (!workspace->sql)
        return NULL;
    workspace->cache = cache_new(workspace->path, mode, !workspace->absent);
    return g_steal_pointer(&workspace);
}

void workspace_close(Workspace *workspace)
{
    if (!workspace)
        return;
    if (workspace->locks >= 0)
        close(workspace->locks);
    cache_free(workspace->cache);
    sql_close(workspace->sql);
    g_free(workspace->path);
    g_free(workspace->folder);
    g_free(workspace);
}

Store *workspace_store(Workspace *workspace)
{
    return cache_store(workspace->cache);
}

Sql *workspace_read(Workspace *workspace)
{
    if (workspace->absent && access(workspace->path, F_OK) == 0) {
        bool absent;
        g_autoptr(Sql) found = open_checked(workspace->path, WORKSPACE_READ, &absent, NULL);
        if (found && !absent) {
            sql_close(workspace->sql);
            workspace->sql = g_steal_pointer(&found);
            workspace->absent = false;
            cache_found_file(workspace->cache);
        }
    }
    sql_read(workspace->sql);
    return workspace->sql;
}

Sql *workspace_write(Workspace *workspace)
{
    sql_write(workspace->sql);
    sql_run(workspace->sql, "UPDATE state SET revision = revision + 1");
    return workspace->sql;
}

int64_t workspace_revision(Workspace *workspace)
{
    Sql *sql = workspace_read(workspace);
    const int64_t revision = sql_int(sql, "SELECT revision FROM state");
    sql_end(sql, NULL);
    return revision;
}

/* Swaps the part in which the old and new folders differ. */
char *workspace_locate(const Workspace *workspace, const char *path, const char *home)
{
    if (g_str_equal(home, workspace->folder))
        return g_strdup(path);
    g_autofree char *from = g_strdup(home), *to = g_strdup(workspace->folder);
    while (!path_is_within(path, from)) {
        g_autofree char *old_from = from, *old_to = to;
        from = g_path_get_dirname(old_from);
        to = g_path_get_dirname(old_to);
    }
    g_autofree char *moved =
        g_build_filename(to, path + (strlen(from) > 1 ? strlen(from) : 0), NULL);
    return access(moved, F_OK) == 0 ? g_steal_pointer(&moved) : g_strdup(path);
}
