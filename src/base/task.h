/* Parallel loops under one thread budget, with progress and cancellation.
 *
 * A Task is handed down through long work. It carries the pool, and the share of the progress bar
 * that this piece of the work owns. Loops nest: a thread with nothing left in its own loop helps
 * with the loops that its items have started, so one long file spreads as well as many short ones.
 */
#pragma once

#include "src/base/progress.h"

typedef struct Pool Pool;

/* Workers start at the first loop that can use them. */
Pool *pool_new(int threads);
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)
int pool_threads(const Pool *pool);

typedef struct {
    Pool *pool;
    Progress *progress;
    struct Loop *loop; /* the loop of which this task is an item */
    double share;      /* of the whole progress bar */
    double spent;      /* the fraction of `share` reported or handed on */
} Task;

/* Counts the calling thread against the pool's budget until task_end. The thread itself never
 * waits: workers stand back for it. */
Task task_begin(Pool *pool, Progress *progress);
void task_end(Task *task);

/* A task that owns `fraction` of this one's share. Either a loop or task_finish uses it up. */
Task task_part(Task *task, double fraction);
void task_advance(Task *task, double fraction);
void task_finish(Task *task);

/* False, with ERROR_CANCELLED, once the work should stop. */
bool task_check(const Task *task, GError **error);

/* Runs items 0 … count−1 and spreads the rest of the task's share over them. Stops early when an
 * item fails or the work is cancelled; of several errors, that of the lowest item is kept. Item 0
 * runs on the calling thread. */
typedef bool ItemFn(Task *task, size_t item, void *data, GError **error);
bool task_for(Task *task, size_t count, ItemFn *run, void *data, GError **error);

/* Scratch objects that the items of loops borrow, so that no more exist than run at once. */
typedef struct Shelf Shelf;
Shelf *shelf_new(GDestroyNotify destroy);
void shelf_free(Shelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_free)
void *shelf_take(Shelf *shelf); /* NULL when empty: make one, and put it back after use */
void shelf_put(Shelf *shelf, void *object);
