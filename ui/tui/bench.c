#include "ui/tui/bench_private.h"

#include "ui/tui/views.h"

const char *const tab_names[TAB_COUNT] = {"Datasets",     "Jobs",  "Results",
                                          "Dictionaries", "Atoms", "Timeline"};

void bench_show_tab(Bench *bench, Tab tab)
{
    static View *(*const ROOTS[TAB_COUNT])(Bench *) = {
        datasets_view_new,     jobs_view_new,       results_view_new,
        dictionaries_view_new, atoms_root_view_new, timelines_view_new,
    };
    bench->tab = tab;
    if (!bench->stacks[tab]->len)
        g_ptr_array_add(bench->stacks[tab], ROOTS[tab](bench));
}

View *bench_top(const Bench *bench)
{
    const GPtrArray *stack = bench->stacks[bench->tab];
    return stack->pdata[stack->len - 1];
}

void bench_open(Bench *bench, View *view)
{
    if (view)
        g_ptr_array_add(bench->stacks[bench->tab], view);
}

bool view_has_focus(const View *view)
{
    return bench_top(view->bench) == view && !view->bench->asking;
}

void bench_show_root(Bench *bench, Tab tab)
{
    bench_show_tab(bench, tab);
    while (bench->stacks[tab]->len > 1)
        bench_close(bench_top(bench));
}

void bench_open_in(Bench *bench, Tab tab, View *view)
{
    if (view)
        bench_show_root(bench, tab);
    bench_open(bench, view);
}

/* The stack that holds the view above its root, or NULL. */
static GPtrArray *find_above_root(const View *view, guint *place)
{
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        if (g_ptr_array_find(view->bench->stacks[tab], view, place) && *place > 0)
            return view->bench->stacks[tab];
    return NULL;
}

void bench_close(View *view)
{
    guint place;
    GPtrArray *stack = find_above_root(view, &place);
    if (!stack)
        return;
    g_ptr_array_add(view->bench->closed, g_ptr_array_steal_index(stack, place));
    loads_forget(view);
    asking_forget(view);
}

View *bench_beneath(const View *view)
{
    guint place;
    const GPtrArray *stack = find_above_root(view, &place);
    return stack ? stack->pdata[place - 1] : NULL;
}

void bench_outdate(Bench *bench)
{
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        for (guint i = 0; i < bench->stacks[tab]->len; i++)
            ((View *)bench->stacks[tab]->pdata[i])->fresh = false;
}

G_GNUC_PRINTF(3, 0)
static void set_message(Bench *bench, bool complaint, const char *format, va_list arguments)
{
    char *message = g_strdup_vprintf(format, arguments);
    g_free(bench->message);
    bench->message = message;
    bench->complaint = complaint;
}

void bench_say(Bench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(bench, false, format, arguments);
    va_end(arguments);
}

void bench_complain(Bench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(bench, true, format, arguments);
    va_end(arguments);
}

const Invocation *bench_invocation(const Bench *bench)
{
    return bench->invocation;
}

const char *const *bench_names(const Bench *bench, ValueKind kind)
{
    static const char *const NONE[] = {NULL};
    char *const *names = bench->overview.names[kind == VALUE_DATA ? VALUE_DATASET : kind];
    return names ? (const char *const *)names : NONE;
}

void bench_wake(Bench *bench)
{
    display_wake(bench->display);
}

Player *bench_player(const Bench *bench)
{
    return bench->player;
}
