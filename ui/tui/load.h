/* Work that a view has done on a thread of its own, so that keys never wait.
 *
 * Put the request and room for the answer in one struct, and pass it to view_load. `run` sees only
 * that struct, never the view, which may close meanwhile: share anything large by reference count.
 * `done` then moves the answer into the view, and `free` frees whatever is left. */
#pragma once

#include "db/workspace.h"
#include "src/base/task.h"
#include "ui/tui/view.h"

typedef struct Load Load;

typedef struct {
    /* On the load's thread. The task is cancelled when the view closes or loads the same again. */
    bool (*run)(Load *load, Task *task, void *data, GError **error);

    /* On the screen's thread, if `run` succeeded and was not cancelled; may be NULL. An error shows
     * as a message, or in place of a view that is not ready. The task's warnings show too. */
    void (*done)(View *view, void *data);

    /* Always, and last, on the screen's thread. */
    void (*free)(void *data);

    /* It changes the workspace or writes a file. Such loads run one by one in the order asked, and
     * nothing cancels them, not even quitting. Views are refreshed after each. */
    bool changes;
} LoadOps;

/* Takes `data`. Unless it `changes`, it cancels the view's earlier load with the same `ops`. */
void view_load(View *view, const LoadOps *ops, void *data);
void view_cancel_load(View *view, const LoadOps *ops);

/* The progress of the view's load with these `ops` (NULL for any), or NULL if there is none. The
 * screen is drawn a few times a second while the view that shows has a load. */
Progress *view_loading(const View *view, const LoadOps *ops);

/* For `run`: the load's own connection, opened at first use, for writing if the load `changes`.
 * It is closed when `run` returns. */
Workspace *load_workspace(Load *load, GError **error);

/* For `run`, to fill a view in as the work goes on. `deliver` gets `part` on the screen's thread,
 * in order and before `done`, unless the load has been cancelled; `free` (or NULL) always does. */
void load_post(Load *load, void (*deliver)(View *view, void *part), void *part,
               GDestroyNotify free);

/* The commonest load: `query` makes a table, and `done` takes it. `name` may be NULL. */
typedef Table *TableQuery(Workspace *workspace, const char *name, GError **error);
void view_load_table(View *view, TableQuery *query, const char *name,
                     void (*done)(View *view, Table *table));
