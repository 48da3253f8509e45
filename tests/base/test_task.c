#include "tests/support/support.h"

#include <math.h>
#include <stdatomic.h>

enum { OUTER = 7, INNER = 9 };

typedef struct {
    atomic_int runs[OUTER][INNER], active, most_active;
} Grid;

typedef struct {
    Grid *grid;
    size_t row;
} Row;

static bool visit(G_GNUC_UNUSED Task *task, size_t item, void *data, G_GNUC_UNUSED GError **error)
{
    const Row *row = data;
    const int active = ++row->grid->active;
    if (active > row->grid->most_active)
        row->grid->most_active = active;
    g_usleep(100);
    row->grid->runs[row->row][item]++;
    row->grid->active--;
    return true;
}

static bool visit_row(Task *task, size_t item, void *grid, GError **error)
{
    return task_for(task, INNER, visit, &(Row){grid, item}, error);
}

static void test_nesting(void)
{
    for (int threads = 1; threads <= 4; threads++) {
        g_auto(TestTask) test = test_task(threads);
        Grid grid = {0};
        Task part = task_part(&test.task, 0.25);
        g_assert_true(task_for(&part, OUTER, visit_row, &grid, NULL));
        for (int i = 0; i < OUTER * INNER; i++)
            g_assert_cmpint(grid.runs[i / INNER][i % INNER], ==, 1);
        g_assert_cmpint(grid.most_active, <=, threads);
        g_assert_cmpfloat_with_epsilon(progress_fraction(test.task.progress), 0.25, 1e-9);
    }
}

/* Ends only if three items run at once. */
static bool meet(G_GNUC_UNUSED Task *task, G_GNUC_UNUSED size_t item, void *data, GError **error)
{
    atomic_int *arrived = data;
    ++*arrived;
    for (int naps = 0; *arrived < 3 && naps < 60000; naps++)
        g_usleep(1000);
    return *arrived == 3 || fail(error, "nobody came");
}

static bool call_meeting(Task *task, G_GNUC_UNUSED size_t item, void *data, GError **error)
{
    return task_for(task, 3, meet, data, error);
}

static void test_inner_loop_spreads(void)
{
    g_auto(TestTask) test = test_task(3);
    atomic_int arrived = 0;
    g_assert_true(task_for(&test.task, 1, call_meeting, &arrived, NULL));
}

static bool fail_from_five(G_GNUC_UNUSED Task *task, size_t item, void *runs, GError **error)
{
    ++*(atomic_int *)runs;
    g_usleep(item == 5 ? 2000 : 0);
    return item < 5 || fail_input(error, "item %zu", item);
}

static void test_lowest_error(void)
{
    g_auto(TestTask) test = test_task(4);
    g_autoptr(GError) error = NULL;
    atomic_int runs = 0;
    g_assert_false(task_for(&test.task, 1000, fail_from_five, &runs, &error));
    g_assert_true(error_is(error, ERROR_INPUT));
    g_assert_cmpstr(error->message, ==, "item 5");
    g_assert_cmpint(runs, <=, 5 + 4);
}

static bool cancel_from_five(Task *task, size_t item, void *runs, G_GNUC_UNUSED GError **error)
{
    ++*(atomic_int *)runs;
    if (item >= 5)
        progress_cancel(task->progress);
    return true;
}

static void test_cancel(void)
{
    g_auto(TestTask) test = test_task(4);
    g_autoptr(GError) error = NULL;
    atomic_int runs = 0;
    g_assert_false(task_for(&test.task, 1000, cancel_from_five, &runs, &error));
    g_assert_true(error_is(error, ERROR_CANCELLED));
    g_assert_cmpint(runs, <=, 5 + 4);
}

static void test_notices(void)
{
    g_auto(TestTask) test = test_task(1);
    for (int i = 0; i < 4; i++)
        progress_notice(test.task.progress, i % 2 ? NOTICE_FAILURE : NOTICE_INFO, "n%d", i % 2);
    g_assert_cmpstr(test.notices->str, ==, "n0\nn1\n");
    g_assert_cmpuint(progress_failures(test.task.progress), ==, 1);

    progress_plot(test.task.progress, 1, 0.5);
    g_autoptr(GArray) curve = progress_curve(test.task.progress, 1);
    g_assert_true(curve->len == 1 && g_array_index(curve, double, 0) == 0.5);
    g_assert_null(progress_curve(test.task.progress, 2));
    g_assert_true(isnan(progress_seconds_left(test.task.progress)));
}

static void test_shelf(void)
{
    g_autoptr(Shelf) shelf = shelf_new(g_free);
    g_assert_null(shelf_take(shelf));
    char *object = g_strdup("scratch");
    shelf_put(shelf, object);
    g_assert_true(shelf_take(shelf) == object);
    g_assert_null(shelf_take(shelf));
    shelf_put(shelf, object);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/task/nesting", test_nesting);
    g_test_add_func("/task/inner-loop-spreads", test_inner_loop_spreads);
    g_test_add_func("/task/lowest-error", test_lowest_error);
    g_test_add_func("/task/cancel", test_cancel);
    g_test_add_func("/task/notices", test_notices);
    g_test_add_func("/task/shelf", test_shelf);
    return test_run();
}
