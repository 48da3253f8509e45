/* The workspace: one SQLite file. A Workspace is one connection, and belongs to one thread at a
 * time; open another for each thread. */
#pragma once

#include "src/base/store.h"

typedef struct Workspace Workspace;

typedef enum {
    WORKSPACE_READ,  /* a file that does not exist reads as empty, and is not created */
    WORKSPACE_WRITE, /* creates the file */
} WorkspaceMode;

Workspace *workspace_open(const char *path, WorkspaceMode mode, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* The cache, with imported features too. Unlike the rest, it may be used from any thread. In a
 * workspace opened for reading it keeps nothing new. */
Store *workspace_store(Workspace *workspace);

/* Changes whenever another connection has committed anything but cache entries and progress. */
int64_t workspace_revision(Workspace *workspace);
