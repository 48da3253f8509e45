#include "ui/tui/load.h"

#include "ui/tui/bench_private.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    void (*deliver)(View *view, void *part);
    void *part;
    GDestroyNotify free;
} Post;

struct Load {
    Bench *bench;
    View *view; /* NULL once no one waits for it */
    const void *owner;
    const LoadOps *ops;
    void *data;
    Progress *progress;
    Workspace *workspace;
    pthread_t thread;
    bool started;
    atomic_bool finished;
    GError *error;
    pthread_mutex_t lock; /* over the rest */
    GQueue posts;
    char *warning;
};

static void on_notice(void *data, NoticeKind kind, const char *text)
{
    Load *load = data;
    if (kind == NOTICE_INFO)
        return;
    pthread_mutex_lock(&load->lock);
    g_free(load->warning);
    load->warning = g_strdup(text);
    pthread_mutex_unlock(&load->lock);
}

static void *work(void *data)
{
    Load *load = data;
    Bench *bench = load->bench;
    Task task = task_begin(bench->pool, load->progress);
    if (!load->ops->run(load, &task, load->data, &load->error) && !load->error)
        fail_as(&load->error, ERROR_CANCELLED, "cancelled");
    task_end(&task);
    g_clear_pointer(&load->workspace, workspace_close);
    load->finished = true;
    bench_wake(bench);
    return NULL;
}

void loads_launch(Bench *bench)
{
    bool changing = false;
    for (guint i = 0; i < bench->loads->len; i++) {
        Load *load = bench->loads->pdata[i];
        if (!load->started && !load->finished && !(changing && load->ops->changes)) {
            const int code = pthread_create(&load->thread, NULL, work, load);
            load->started = code == 0;
            if (code) {
                fail(&load->error, "cannot start a thread: %s", g_strerror(code));
                load->finished = true;
                bench_wake(bench);
            }
        }
        changing |= load->ops->changes;
    }
}

bool loads_changing(const Bench *bench)
{
    for (guint i = 0; i < bench->loads->len; i++)
        if (((Load *)bench->loads->pdata[i])->ops->changes)
            return true;
    return false;
}

static void abandon(Load *load)
{
    load->view = NULL;
    if (load->ops->changes)
        return;
    progress_cancel(load->progress);
    if (!load->started)
        load->finished = true;
}

/* A NULL `ops` or `owner` matches any. */
static Load *find(const View *view, const LoadOps *ops, const void *owner)
{
    const GPtrArray *loads = view->bench->loads;
    for (guint i = 0; i < loads->len; i++) {
        Load *load = loads->pdata[i];
        if (load->view == view && (!ops || load->ops == ops) && (!owner || load->owner == owner))
            return load;
    }
    return NULL;
}

static void abandon_all(const View *view, const LoadOps *ops, const void *owner)
{
    for (Load *load; (load = find(view, ops, owner));)
        abandon(load);
}

void loads_start(View *view, const void *owner, const LoadOps *ops, void *data)
{
    if (!ops->changes)
        abandon_all(view, ops, owner);
    Load *load = g_new(Load, 1);
    *load = (Load){.bench = view->bench, .view = view, .owner = owner, .ops = ops, .data = data};
    load->progress = progress_new(on_notice, load);
    pthread_mutex_init(&load->lock, NULL);
    g_ptr_array_add(view->bench->loads, load);
}

void view_load(View *view, const LoadOps *ops, void *data)
{
    loads_start(view, NULL, ops, data);
}

void view_cancel_load(View *view, const LoadOps *ops)
{
    abandon_all(view, ops, NULL);
}

void loads_cancel(View *view, const void *owner)
{
    abandon_all(view, NULL, owner);
}

void loads_forget(View *view)
{
    abandon_all(view, NULL, NULL);
}

Progress *view_loading(const View *view, const LoadOps *ops)
{
    const Load *load = find(view, ops, NULL);
    return load ? load->progress : NULL;
}

Workspace *load_workspace(Load *load, GError **error)
{
    if (!load->workspace)
        load->workspace =
            workspace_open(load->bench->invocation->workspace,
                           load->ops->changes ? WORKSPACE_WRITE : WORKSPACE_READ, error);
    return load->workspace;
}

void load_post(Load *load, void (*deliver)(View *view, void *part), void *part, GDestroyNotify free)
{
    Post *post = g_new(Post, 1);
    *post = (Post){deliver, part, free};
    pthread_mutex_lock(&load->lock);
    g_queue_push_tail(&load->posts, post);
    pthread_mutex_unlock(&load->lock);
    bench_wake(load->bench);
}

static void deliver_posts(Load *load)
{
    pthread_mutex_lock(&load->lock);
    GQueue posts = load->posts;
    g_queue_init(&load->posts);
    g_autofree char *warning = g_steal_pointer(&load->warning);
    pthread_mutex_unlock(&load->lock);
    if (warning && load->view)
        bench_complain(load->bench, "%s", warning);
    for (Post *post; (post = g_queue_pop_head(&posts)); g_free(post)) {
        if (load->view)
            post->deliver(load->view, post->part);
        if (post->free)
            post->free(post->part);
    }
}

static void conclude(Load *load)
{
    Bench *bench = load->bench;
    View *view = load->view;
    if (!load->error) {
        if (view && load->ops->done)
            load->ops->done(view, load->data);
    } else if (view && !view->ready) {
        g_free(view->problem);
        view->problem = g_strdup(load->error->message);
    } else if ((view || load->ops->changes) && !error_is(load->error, ERROR_CANCELLED)) {
        bench_complain(bench, "%s", load->error->message);
    }
    if (load->ops->changes) {
        bench_outdate(bench);
        watch_poke(bench->watch);
    }
    load->ops->free(load->data);
    g_clear_error(&load->error);
    progress_free(load->progress);
    pthread_mutex_destroy(&load->lock);
    g_free(load);
}

static void collect(Bench *bench, bool waiting)
{
    for (guint i = 0; i < bench->loads->len;) {
        Load *load = bench->loads->pdata[i];
        if (waiting)
            loads_launch(bench);
        const bool ending = waiting || load->finished;
        if (ending && load->started)
            pthread_join(load->thread, NULL);
        deliver_posts(load);
        if (ending)
            conclude(g_ptr_array_steal_index(bench->loads, i));
        else
            i++;
    }
}

void loads_collect(Bench *bench)
{
    collect(bench, false);
}

void loads_finish(Bench *bench)
{
    collect(bench, true);
}

typedef struct {
    TableQuery *query;
    char *name;
    void (*done)(View *view, Table *table);
    Table *table;
} TableLoad;

static bool run_query(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    TableLoad *request = data;
    Workspace *workspace = load_workspace(load, error);
    request->table = workspace ? request->query(workspace, request->name, error) : NULL;
    return request->table;
}

static void query_done(View *view, void *data)
{
    TableLoad *request = data;
    request->done(view, g_steal_pointer(&request->table));
}

static void free_query(void *data)
{
    TableLoad *request = data;
    table_free(request->table);
    g_free(request->name);
    g_free(request);
}

void view_load_table(View *view, TableQuery *query, const char *name,
                     void (*done)(View *view, Table *table))
{
    static const LoadOps OPS = {run_query, query_done, free_query, false};
    TableLoad *request = g_new(TableLoad, 1);
    *request = (TableLoad){query, g_strdup(name), done, NULL};
    loads_start(view, (const void *)query, &OPS, request);
}
