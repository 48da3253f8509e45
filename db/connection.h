/* The inside of a Workspace, for db's own files. */
#pragma once

#include "db/cache.h"
#include "db/workspace.h"

struct Workspace {
    Sql *sql;
    char *path;   /* absolute, without links */
    char *folder; /* that holds it */
    bool absent;  /* there is no file yet, and `sql` is an empty workspace in memory */
    Cache *cache;
    int locks; /* the side file, once this connection has started a job; else −1 */
};

/* A further connection to a file that workspace_open has accepted. */
Sql *workspace_connect(const char *path, WorkspaceMode mode, GError **error);

/* These begin a transaction, for sql_end to end. Writing also raises the revision. */
Sql *workspace_read(Workspace *workspace);
Sql *workspace_write(Workspace *workspace);

/* Where `path`, stored when the workspace lay in the folder `home`, is now: in the same place
 * relative to the workspace if something is there, else where it was. The caller frees it. */
char *workspace_locate(const Workspace *workspace, const char *path, const char *home);
