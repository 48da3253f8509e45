/* What the workbench does for its views. Each of its six tabs has a stack of them, whose root is
 * made when the tab is first shown. All this is for the screen's thread, unless it says otherwise.
 */
#pragma once

#include "ui/command/call.h"
#include "ui/tui/view.h"

typedef enum {
    TAB_DATASETS,
    TAB_JOBS,
    TAB_RESULTS,
    TAB_DICTIONARIES,
    TAB_ATOMS,
    TAB_TIMELINE,
    TAB_COUNT
} Tab;

/* Both take the view; NULL does nothing. The first puts it on the present tab's stack, so that Esc
 * leads back. The second goes to `tab`, and puts it straight above that tab's root. */
void bench_open(Bench *bench, View *view);
void bench_open_in(Bench *bench, Tab tab, View *view);

/* A root stays. The view is freed later, so a binding may close its own. */
void bench_close(View *view);

void bench_show_tab(Bench *bench, Tab tab);
View *bench_top(const Bench *bench); /* the view that shows */

/* It shows, and no question is open. Only then may a load's `done` open another view. */
bool view_has_focus(const View *view);

/* A message above the bottom line, until the next key. */
void bench_say(Bench *bench, const char *format, ...) G_GNUC_PRINTF(2, 3);
void bench_complain(Bench *bench, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs a line as if it were typed at the prompt, and shows what it yields. Quote users' text with
 * word_quote. */
void bench_run(Bench *bench, const char *line);

/* Like bench_run, for NULL-terminated words, which need no quoting. The second shows only the
 * command's last notice, or its error. */
void bench_run_words(Bench *bench, const char *const *words);
void bench_run_quietly(Bench *bench, const char *const *words);

/* The workspace's path, the directory, and the defaults of commands. */
const Invocation *bench_invocation(const Bench *bench);

/* The names that the workspace had a moment ago, of datasets, dictionaries, models, features or
 * results; NULL-terminated, and good until the caller returns. */
const char *const *bench_names(const Bench *bench, ValueKind kind);

/* From any thread: has the screen drawn again. */
void bench_wake(Bench *bench);
