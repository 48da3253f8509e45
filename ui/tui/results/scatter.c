/* A row's test frames on their discriminant axes. */
#include "ui/tui/results/results.h"

#include "src/experiment/scatter.h"
#include "ui/command/result_figures.h"
#include "ui/tui/draw.h"

typedef struct {
    int64_t id;
    size_t row;
    Rows *points;
} Projection;

typedef struct {
    View view;
    Stored *stored;
    Rows *points;
    Figure *figure;
} Scatter;

static bool project(Load *load, Task *task, void *data, GError **error)
{
    Projection *work = data;
    progress_set_stage(task->progress, "Finding the discriminant axes…");
    g_autoptr(Result) result = result_with_decisions(load, work->id, work->row, error);
    if (result)
        work->points = result_scatter(result, work->row,
                                      workspace_store(load_workspace(load, error)), task, error);
    return work->points;
}

static Figure *make_figure(View *view)
{
    const Scatter *self = (Scatter *)view;
    return result_scatter_figure(self->stored->result, self->points);
}

static void projected(View *view, void *data)
{
    Scatter *self = (Scatter *)view;
    self->points = g_steal_pointer(&((Projection *)data)->points);
    self->figure = make_figure(view);
    view->ready = true;
}

static void free_projection(void *data)
{
    rows_free(((Projection *)data)->points);
    g_free(data);
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Scatter *self = (Scatter *)view;
    draw_leak_mark(self->stored->result, cells, &area);
    figure_draw(self->figure, cells, rect_inset(area, 1));
}

static char *status(const View *view)
{
    return g_strdup_printf("%zu frames", ((const Scatter *)view)->points->count);
}

static Table *make_table(View *view)
{
    const Scatter *self = (Scatter *)view;
    Table *table = table_new("x,y,class");
    for (size_t i = 0; i < self->points->count; i++) {
        const float *point = rows_values(self->points, i);
        table_put_number(table, point[0]);
        table_put_number(table, point[1]);
        table_put_text(table, self->stored->result->classes->pdata[(int)point[2]]);
    }
    return with_leak_mark(table, self->stored->result);
}

static void clear(View *view)
{
    Scatter *self = (Scatter *)view;
    stored_unref(self->stored);
    rows_free(self->points);
    figure_free(self->figure);
}

View *scatter_view_new(Bench *bench, Stored *stored, size_t row)
{
    static const LoadOps LOAD = {project, projected, free_projection, false};
    static const ViewOps OPS = {
        .about = "A sample of the test frames, on the two axes that best part their classes. The "
                 "axes are for looking only: no score depends on them.",
        .draw = draw,
        .status = status,
        .table = make_table,
        .figure = make_figure,
        .clear = clear,
    };
    g_autofree char *name = result_cell_name(stored->result, row);
    Scatter *self = view_new(bench, &OPS, sizeof *self, "scatter of %s", name);
    self->stored = stored_ref(stored);
    view_load(&self->view, &LOAD,
              g_memdup2(&(Projection){stored->id, row, NULL}, sizeof(Projection)));
    return &self->view;
}
