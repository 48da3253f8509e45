#include "src/base/task.h"

#include <math.h>
#include <pthread.h>

typedef struct Loop {
    struct Loop *parent, *next_open;
    Task item_task;
    ItemFn *run;
    void *data;
    size_t count, started, running;
    size_t failed_item;
    GError *error;
} Loop;

struct Pool {
    pthread_mutex_t lock; /* guards the pool and every open loop */
    pthread_cond_t changed;
    int threads, busy, workers;
    pthread_t *worker_ids;
    Loop *open; /* newest first */
    bool closing;
};

struct Shelf {
    pthread_mutex_t lock;
    GPtrArray *objects;
};

static bool has_items(const Loop *loop)
{
    return loop->started < loop->count && !loop->error;
}

static bool descends_from(const Loop *loop, const Loop *ancestor)
{
    while (loop && loop != ancestor)
        loop = loop->parent;
    return loop == ancestor;
}

/* The oldest loop under `ancestor` with items left: outer items are the cheapest to share. */
static Loop *find_work(const Pool *pool, const Loop *ancestor)
{
    Loop *found = NULL;
    for (Loop *loop = pool->open; loop; loop = loop->next_open)
        if (has_items(loop) && descends_from(loop, ancestor))
            found = loop;
    return found;
}

/* Called, and returns, with the lock held. */
static void run_item(Pool *pool, Loop *loop)
{
    const size_t item = loop->started++;
    loop->running++;
    pthread_mutex_unlock(&pool->lock);

    Task task = loop->item_task;
    GError *error = NULL;
    const bool done = task_check(&task, &error) && loop->run(&task, item, loop->data, &error);
    g_assert(done == !error);
    task_finish(&task);

    pthread_mutex_lock(&pool->lock);
    if (error && (!loop->error || item < loop->failed_item)) {
        g_clear_error(&loop->error);
        loop->error = g_steal_pointer(&error);
        loop->failed_item = item;
    }
    g_clear_error(&error);
    if (--loop->running == 0 && !has_items(loop))
        pthread_cond_broadcast(&pool->changed);
}

static void *work(void *data)
{
    Pool *pool = data;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Loop *loop = pool->busy < pool->threads ? find_work(pool, NULL) : NULL;
        if (loop) {
            pool->busy++;
            run_item(pool, loop);
            pool->busy--;
        } else {
            pthread_cond_wait(&pool->changed, &pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(int threads)
{
    g_assert(threads >= 1);
    Pool *pool = g_new0(Pool, 1);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->threads = threads;
    pool->worker_ids = g_new(pthread_t, threads);
    return pool;
}

void pool_free(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->workers; i++)
        pthread_join(pool->worker_ids[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool->worker_ids);
    g_free(pool);
}

int pool_threads(const Pool *pool)
{
    return pool->threads;
}

static void add_busy(Pool *pool, int change)
{
    pthread_mutex_lock(&pool->lock);
    pool->busy += change;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

Task task_begin(Pool *pool, Progress *progress)
{
    add_busy(pool, 1);
    return (Task){.pool = pool, .progress = progress, .share = 1};
}

void task_end(Task *task)
{
    add_busy(task->pool, -1);
}

Task task_part(Task *task, double fraction)
{
    const double taken = fmin(fraction, 1 - task->spent);
    task->spent += taken;
    return (Task){task->pool, task->progress, task->loop, task->share * taken, 0};
}

void task_advance(Task *task, double fraction)
{
    progress_add(task->progress, task_part(task, fraction).share);
}

void task_finish(Task *task)
{
    task_advance(task, 1);
}

bool task_check(const Task *task, GError **error)
{
    return progress_check(task->progress, error);
}

bool task_for(Task *task, size_t count, ItemFn *run, void *data, GError **error)
{
    if (count == 0) {
        task_finish(task);
        return true;
    }
    Pool *pool = task->pool;
    Loop loop = {.parent = task->loop, .run = run, .data = data, .count = count};
    loop.item_task = task_part(task, 1);
    loop.item_task.share /= (double)count;
    loop.item_task.loop = &loop;

    pthread_mutex_lock(&pool->lock);
    loop.next_open = pool->open;
    pool->open = &loop;
    if (count > 1) {
        while (pool->workers < pool->threads - 1 &&
               pthread_create(&pool->worker_ids[pool->workers], NULL, work, pool) == 0)
            pool->workers++;
        pthread_cond_broadcast(&pool->changed);
    }
    while (has_items(&loop) || loop.running > 0) {
        Loop *next = find_work(pool, &loop);
        if (next)
            run_item(pool, next);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    Loop **link = &pool->open;
    while (*link != &loop)
        link = &(*link)->next_open;
    *link = loop.next_open;
    pthread_mutex_unlock(&pool->lock);

    if (!loop.error)
        return true;
    g_propagate_error(error, loop.error);
    return false;
}

Shelf *shelf_new(GDestroyNotify destroy)
{
    Shelf *shelf = g_new(Shelf, 1);
    pthread_mutex_init(&shelf->lock, NULL);
    shelf->objects = g_ptr_array_new_with_free_func(destroy);
    return shelf;
}

void shelf_free(Shelf *shelf)
{
    g_ptr_array_unref(shelf->objects);
    pthread_mutex_destroy(&shelf->lock);
    g_free(shelf);
}

void *shelf_take(Shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    const unsigned count = shelf->objects->len;
    void *object = count ? g_ptr_array_steal_index(shelf->objects, count - 1) : NULL;
    pthread_mutex_unlock(&shelf->lock);
    return object;
}

void shelf_put(Shelf *shelf, void *object)
{
    pthread_mutex_lock(&shelf->lock);
    g_ptr_array_add(shelf->objects, object);
    pthread_mutex_unlock(&shelf->lock);
}
