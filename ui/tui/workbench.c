/* The workbench's loop, and the keys that work everywhere. */
#include "ui/tui/workbench.h"

#include "ui/tui/bench_private.h"
#include "ui/tui/line.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet_private.h"
#include "ui/tui/views.h"

enum {
    FRAME_MS = 40,
    BEAT_MS = 250,
    WHEEL_ROWS = 3,
    TYPE_AHEAD_US = 500000,
    HELD_POLL_US = 2000,
    KEYS_BEFORE_DRAWING_US = 20000
};

static void quit_now(View *view)
{
    view->bench->quitting = true;
}

void bench_quit(View *view, G_GNUC_UNUSED Key key)
{
    size_t active = 0;
    for (guint i = 0; i < view->bench->runs->len; i++)
        active += run_is_at_work(&g_array_index(view->bench->runs, Run, i));
    if (active)
        view_confirm(view, quit_now,
                     "%zu %s still running. What is done so far is kept, and r in Jobs resumes "
                     "the rest. Stop and quit?",
                     active, active == 1 ? "job is" : "jobs are");
    else
        quit_now(view);
}

static bool is_root(const View *view)
{
    return !bench_beneath(view);
}

static bool is_above_root(const View *view)
{
    return !is_root(view);
}

static void back(View *view, G_GNUC_UNUSED Key key)
{
    bench_close(view);
}

static void choose_tab(View *view, Key key)
{
    Bench *bench = view->bench;
    const Tab tab = key - '1';
    if (tab == bench->tab)
        bench_show_root(bench, tab);
    else
        bench_show_tab(bench, tab);
}

static void help(View *view, G_GNUC_UNUSED Key key)
{
    if (view_is_help(view))
        bench_close(view);
    else
        bench_open(view->bench, help_view_new(view));
}

static void prompt(View *view, G_GNUC_UNUSED Key key)
{
    bench_prompt(view->bench, "");
}

static bool can_start(const View *view)
{
    return !view_is_menu(view) && !view_is_form(view);
}

static void new_experiment(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, experiments_view_new(view->bench, NULL));
}

static const Binding EVERYWHERE[] = {
    {"Esc", "back", "go back", back, is_above_root},
    {"q", NULL, "close this view", back, is_above_root},
    {"e", "export", "export the table or the figure to a file", view_export, view_can_export},
    {"n", "new", "start an experiment, from a form", new_experiment, can_start},
    {":", "command", "type any command; Tab completes, Up recalls", prompt, NULL},
    {"q", "quit", "quit", bench_quit, is_root},
    {"1 2 3 4 5 6", NULL, "go to a tab; once more, to its start", choose_tab, NULL},
    {"?", NULL, "this help", help, NULL},
    {"Q ^C", NULL, "quit from anywhere", bench_quit, NULL},
    {0},
};

void bench_bindings(const View *view, const Binding *tables[BINDING_TABLES])
{
    tables[0] = view->ready ? view->ops->bindings : NULL;
    tables[1] = view->ready && view->sheet ? sheet_bindings : NULL;
    tables[2] = EVERYWHERE;
}

static bool try_key(View *view, Key key)
{
    const Binding *tables[BINDING_TABLES];
    bench_bindings(view, tables);
    for (int i = 0; i < BINDING_TABLES; i++) {
        const Binding *binding = binding_find(tables[i], view, key);
        if (binding) {
            binding->run(view, key);
            return true;
        }
    }
    return false;
}

static void click(Bench *bench, int x, int y)
{
    View *view = bench_top(bench);
    Tab tab = 0;
    while (tab < TAB_COUNT && x >= bench->tab_ends[tab])
        tab++;
    if (y == 0 && tab < TAB_COUNT)
        choose_tab(view, '1' + (Key)tab);
    else if (view->ready && view->sheet && sheet_click(view->sheet, x, y))
        try_key(view, K_ENTER);
}

static void handle(Bench *bench, Event event)
{
    g_clear_pointer(&bench->message, g_free);
    if (bench->asking) {
        if (event.kind == EVENT_KEY)
            asking_key(bench, event.key);
    } else if (event.kind == EVENT_CLICK) {
        click(bench, event.x, event.y);
    } else {
        for (int i = 0; i < (event.kind == EVENT_WHEEL ? WHEEL_ROWS : 1); i++)
            if (!try_key(bench_top(bench), event.key))
                try_key(bench_top(bench), key_alias(event.key));
    }
}

/* A key typed ahead of a view that is about to be ready is meant for that view, so it waits a
 * moment. Keys that work anywhere do not, but for n, which many views make their own. */
static bool must_wait(Bench *bench, Event event)
{
    View *view = bench_top(bench);
    const gint64 now = g_get_monotonic_time();
    if (view->ready || bench->asking || event.kind != EVENT_KEY ||
        (event.key != 'n' && binding_find(EVERYWHERE, view, event.key))) {
        bench->held_since = 0;
        return false;
    }
    if (!bench->held_since)
        bench->held_since = now;
    return now - bench->held_since < TYPE_AHEAD_US;
}

static Event next_event(Bench *bench)
{
    const Event event = bench->held.kind ? bench->held : display_event(bench->display);
    bench->held = event.kind && must_wait(bench, event) ? event : (Event){0};
    if (!bench->held.kind)
        return event;
    g_usleep(HELD_POLL_US); /* keys behind it would otherwise end each wait at once */
    return (Event){0};
}

/* A burst of keys, as from a paste, is drawn once. Returns whether more may be waiting. */
static bool handle_events(Bench *bench)
{
    const gint64 until = g_get_monotonic_time() + KEYS_BEFORE_DRAWING_US;
    const View *top = bench_top(bench);
    for (Event event; !bench->quitting && (event = next_event(bench)).kind;) {
        handle(bench, event);
        if (bench_top(bench) != top || g_get_monotonic_time() > until)
            return true;
    }
    return bench->held.kind != EVENT_NONE;
}

static void catch_up(Bench *bench)
{
    const News news = watch_take(bench->watch, &bench->overview);
    bench->beat += news != NEWS_NONE;
    if (news == NEWS_CHANGED)
        bench_outdate(bench);
    runs_collect(bench);
    loads_collect(bench);
    g_ptr_array_set_size(bench->closed, 0);

    View *view = bench_top(bench);
    if (!view->fresh && !view_loading(view, NULL)) {
        view->fresh = true;
        if (view->ops->refresh)
            view->ops->refresh(view);
    }
}

static bool is_caught_up(Bench *bench)
{
    for (guint i = 0; i < bench->runs->len; i++) {
        const Run *run = &g_array_index(bench->runs, Run, i);
        if (run->quiet && !run->ended)
            return false;
    }
    const View *view = bench_top(bench);
    return view->fresh && !view_loading(view, NULL) && !loads_changing(bench) &&
           watch_is_current(bench->watch);
}

/* Milliseconds until `*last` is `period_ms` ago; at 0, the next period starts. */
static int countdown(gint64 *last, int period_ms)
{
    const gint64 now = g_get_monotonic_time();
    const gint64 left = period_ms - (now - *last) / 1000;
    if (left <= 0)
        *last = now;
    return (int)MAX(left, 0);
}

static void loop(Bench *bench)
{
    gint64 last_frame = 0, last_beat = 0;
    for (bool more = true; !bench->quitting; more = handle_events(bench)) {
        catch_up(bench);
        View *view = bench_top(bench);
        int timeout_ms = -1;
        if (queue_active(bench->queue) || view_loading(view, NULL)) {
            const int left = countdown(&last_beat, BEAT_MS);
            bench->beat += !left;
            timeout_ms = left ? left : BEAT_MS;
        }
        if (view->ready && view->animating) {
            const gint64 before = last_frame ? last_frame : g_get_monotonic_time();
            const int left = countdown(&last_frame, FRAME_MS);
            if (!left && view->ops->tick)
                view->ops->tick(view, (double)MAX(last_frame - before, 0) / G_USEC_PER_SEC);
            timeout_ms = left ? left : FRAME_MS;
        } else {
            last_frame = 0;
        }
        bench_draw(bench);
        loads_launch(bench);
        display_set_final(bench->display, is_caught_up(bench));
        if (!display_wait(bench->display, more ? 0 : timeout_ms))
            return;
    }
}

static void wake(void *bench)
{
    bench_wake(bench);
}

/* The terminal comes back first, as the rest may have to wait for work to stop. */
static void finish(Bench *bench)
{
    for (guint i = 0; i < bench->runs->len; i++)
        if (run_is_at_work(&g_array_index(bench->runs, Run, i)))
            job_cancel(g_array_index(bench->runs, Run, i).job);
    asking_drop(bench);
    player_free(g_steal_pointer(&bench->player));
    display_close(bench->display);
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        g_ptr_array_set_size(bench->stacks[tab], 0);
    g_ptr_array_unref(bench->closed);
    loads_finish(bench);
    watch_free(bench->watch);
    queue_free(bench->queue);
    line_close();

    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        g_ptr_array_unref(bench->stacks[tab]);
    for (guint i = 0; i < bench->runs->len; i++)
        g_free(g_array_index(bench->runs, Run, i).line);
    g_array_unref(bench->runs);
    g_ptr_array_unref(bench->loads);
    overview_clear(&bench->overview);
    g_free(bench->message);
    display_free(bench->display);
}

bool workbench_run(const Invocation *invocation, Pool *pool, const Wish *wish, GError **error)
{
    Invocation defaults = *invocation;
    defaults.workspace_named = true;
    Bench bench = {.invocation = &defaults, .pool = pool, .display = display_open(error)};
    if (!bench.display)
        return false;
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        bench.stacks[tab] = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    bench.closed = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    bench.loads = g_ptr_array_new();
    bench.runs = g_array_new(false, false, sizeof(Run));
    bench.queue = queue_new(pool, wake, &bench);
    bench.watch = watch_new(invocation->workspace, wake, &bench);
    bench.player = player_new(&bench);
    line_open();

    bench_show_tab(&bench, TAB_DATASETS);
    if (wish)
        bench_grant(&bench, wish);
    loop(&bench);
    finish(&bench);
    return true;
}
