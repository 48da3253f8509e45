/* The workbench's state, for the files of the framework. Views use bench.h. */
#pragma once

#include "ui/jobs/queue.h"
#include "ui/tui/bench.h"
#include "ui/tui/display.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/watch.h"

enum { LEAST_WIDTH = 60, LEAST_HEIGHT = 15 };

/* A command that this workbench has started. */
typedef struct {
    Job *job;
    char *line;
    int64_t after; /* the latest record of a job when it started */
    bool quiet, ended;
} Run;

typedef struct Asking Asking;

struct Bench {
    const Invocation *invocation;
    Pool *pool;
    Display *display;
    Player *player;
    bool quitting;
    Event held; /* a key that waits for its view to be ready */
    gint64 held_since;

    Tab tab;
    GPtrArray *stacks[TAB_COUNT]; /* View */
    GPtrArray *closed;            /* View, to be freed before the next wait */
    int tab_ends[TAB_COUNT];      /* in the header, for clicks */

    GPtrArray *loads; /* Load, oldest first */
    Asking *asking;   /* or NULL */
    char *message;    /* or NULL */
    bool complaint;

    Queue *queue;
    GArray *runs; /* Run */
    Watch *watch;
    Overview overview;
    unsigned beat; /* counts the moments at which jobs may have looked different */
};

/* bench.c */
extern const char *const tab_names[TAB_COUNT];
void bench_outdate(Bench *bench); /* every view is to be refreshed */
void bench_show_root(Bench *bench, Tab tab);
View *bench_beneath(const View *view);

/* workbench.c. The tables of keys that are in force, in the order of trial. */
enum { BINDING_TABLES = 3 };
void bench_bindings(const View *view, const Binding *tables[BINDING_TABLES]);
void bench_quit(View *view, Key key);

/* chrome.c */
void bench_draw(Bench *bench);

/* load.c. Loads with different owners do not cancel each other. */
void loads_start(View *view, const void *owner, const LoadOps *ops, void *data);
void loads_cancel(View *view, const void *owner);
void loads_forget(View *view);
void loads_launch(Bench *bench); /* after drawing, so that new threads never delay a key's answer */
void loads_collect(Bench *bench);
bool loads_changing(const Bench *bench);
void loads_finish(Bench *bench); /* waits for them all */

/* question.c. asking_draw returns the cursor's column, or −1. */
void bench_prompt(Bench *bench, const char *initial);
void asking_key(Bench *bench, Key key);
int asking_draw(Bench *bench, Cells *cells, Rect area);
void asking_drop(Bench *bench);
void asking_forget(const View *view);

/* runs.c */
void runs_collect(Bench *bench);
bool run_is_at_work(const Run *run); /* it has not ended, and is no mere errand of a view */
bool job_has_ended(const Job *job);
bool run_has_outcome(const Job *job);
void run_show_outcome(Bench *bench, const Job *job);
void bench_grant(Bench *bench, const Wish *wish);

/* export.c */
bool view_can_export(const View *view);
void view_export(View *view, Key key);

/* Views that only the framework opens. */
View *help_view_new(View *subject);
View *text_view_new(Bench *bench, const char *title, const char *text);
View *output_view_new(Bench *bench, const Job *job);
const Figure *output_view_figure(const View *view); /* NULL for any other view; the job owns it */
View *form_view_on(Bench *bench, const Command *command, const char *dataset); /* or NULL */
bool view_is_help(const View *view);

/* Either `job` or `id` may be 0. */
View *job_view_new(Bench *bench, Job *job, int64_t id);
bool view_follows_job(const View *view, const Job *job);

/* Whether the view is a step towards starting a command: a form, a menu or a file browser. */
bool view_is_form(const View *view);
bool view_is_menu(const View *view);
bool view_is_browser(const View *view);
void form_refuse(View *view, const char *error);
