/* A view is one screenful of the workbench: some state, a table of operations and a table of keys.
 *
 * To write one, put a View first in your own struct, make it with view_new, and hand it to
 * bench_open. Then
 *   - fetch what it shows in the background (load.h), and set `ready` when that has come;
 *   - draw it into cells (draw.h, ui/report/figure.h), with a Sheet (sheet.h) for any list;
 *   - list its keys as Bindings, which also make the bottom line and the help.
 *
 * Everything here runs on the screen's thread, which must never wait for a file, the database or
 * long work. The screen is drawn again after every key, load and tick, so no one asks for that. */
#pragma once

#include "src/base/table.h"
#include "ui/report/figure.h"
#include "ui/tui/keys.h"

typedef struct Bench Bench;
typedef struct Sheet Sheet;
typedef struct View View;

/* A key goes to the first binding that names it and applies: the view's, then its sheet's, then the
 * workbench's (? : n e q Q Esc 1…6). If none does, its alias (keys.h) is tried. */
typedef struct {
    const char *keys;  /* as keys_include takes them, such as ", ."; NULL ends a table */
    const char *label; /* a word or two for the bottom line, which fills in order; may be NULL */
    const char *help;  /* a phrase for `?`, or NULL for further keys of the binding above */
    void (*run)(View *view, Key key);
    bool (*applies)(const View *view); /* NULL for always */
} Binding;

/* Only `draw` is needed. Until the view is ready, only `refresh` and `clear` are called. */
typedef struct {
    const char *about; /* the paragraph that opens its help */
    const Binding *bindings;

    /* `area` is blank, and at least 60 × 12. */
    void (*draw)(View *view, Cells *cells, Rect area);

    /* Follows the breadcrumb, and takes room from it if need be. The caller frees it. */
    char *(*status)(const View *view);

    /* Start a load here. It is called when the view first shows, and when it shows and the
     * workspace has changed, but never while one of its loads is running. */
    void (*refresh)(View *view);

    /* About 25 times a second while `animating` is set and the view shows. */
    void (*tick)(View *view, double elapsed_s);

    /* What `e` exports; the caller frees them, and either may return NULL. Without `table`, the
     * sheet's rows are exported as they are filtered and sorted. */
    Table *(*table)(View *view);
    Figure *(*figure)(View *view);

    /* Frees what the view holds, but not its struct. Its loads have been cancelled. */
    void (*clear)(View *view);
} ViewOps;

struct View {
    const ViewOps *ops;
    Bench *bench;
    char *title;  /* its part of the breadcrumb */
    Sheet *sheet; /* the list that has the focus and gets the common keys, or NULL; not owned */
    bool ready;   /* until set, the workbench shows its loads' progress, or why they failed */
    bool animating;

    /* The workbench's own. */
    bool fresh;
    char *problem;
};

/* Zeroed, but for the View at its start. */
void *view_new(Bench *bench, const ViewOps *ops, size_t size, const char *title_format, ...)
    G_GNUC_PRINTF(4, 5);
void view_set_title(View *view, const char *format, ...) G_GNUC_PRINTF(2, 3);
void view_free(View *view);

/* The first binding of the table (which may be NULL) for this key that applies, or NULL. */
const Binding *binding_find(const Binding *bindings, const View *view, Key key);

/* For Binding.applies: the view's sheet has a row under its cursor. */
bool view_has_row(const View *view);
