/* The Jobs tab, and the view of one job. They are one view, with or without the list. */
#include "ui/tui/jobs/jobs.h"

#include "ui/tui/bench_private.h"
#include "ui/tui/draw.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

#include <inttypes.h>

typedef struct {
    View view;
    Sheet *sheet;
    unsigned beat; /* at which the sheet was filled */
    bool single;
    Job *job; /* that a single view follows, or NULL for the record `id` */
    int64_t id;
    int64_t log_id;
    char *log;
    long log_back;
    int page;
} JobsView;

/* A request about one record. */
typedef struct {
    int64_t id;
    char *log;
} Request;

static const Table *table_of(const View *view)
{
    return sheet_table(((const JobsView *)view)->sheet);
}

static ssize_t row_of(const View *view)
{
    const JobsView *self = (const JobsView *)view;
    if (!self->single)
        return sheet_row(self->sheet);
    for (size_t row = 0; row < table_rows(table_of(view)); row++)
        if ((int64_t)table_cell(table_of(view), row, 0).number == self->id)
            return (ssize_t)row;
    return -1;
}

static Cell field(const View *view, const char *column)
{
    const ssize_t row = row_of(view);
    return row < 0 ? (Cell){NULL, NAN} : table_get(table_of(view), (size_t)row, column);
}

static int64_t id_of(const View *view)
{
    const double id = field(view, "id").number;
    return isnan(id) ? 0 : (int64_t)id;
}

static Job *own_job(const View *view)
{
    const JobsView *self = (const JobsView *)view;
    return self->job ? self->job : id_of(view) ? jobs_own(view->bench, id_of(view)) : NULL;
}

static void free_request(void *data)
{
    g_free(((Request *)data)->log);
    g_free(data);
}

static void request(View *view, const LoadOps *ops)
{
    view_load(view, ops, g_memdup2(&(Request){id_of(view), NULL}, sizeof(Request)));
}

static bool read_log(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Request *wanted = data;
    Workspace *workspace = load_workspace(load, error);
    wanted->log = workspace ? job_log(workspace, wanted->id, error) : NULL;
    return wanted->log;
}

static void log_read(View *view, void *data)
{
    JobsView *self = (JobsView *)view;
    g_free(self->log);
    self->log = g_steal_pointer(&((Request *)data)->log);
    self->log_id = ((Request *)data)->id;
}

static void load_log(View *view)
{
    static const LoadOps OPS = {read_log, log_read, free_request, false};
    if (id_of(view) > 0 && !own_job(view))
        request(view, &OPS);
}

static void fill(JobsView *self)
{
    Bench *bench = self->view.bench;
    if (self->job)
        self->id = jobs_id(bench, self->job);
    const bool on_top = sheet_row(self->sheet) == 0;
    self->beat = bench->beat;
    sheet_set_table(self->sheet, jobs_table(bench));
    if (on_top)
        sheet_go_to(self->sheet, 0);
}

static void refresh(View *view)
{
    fill((JobsView *)view);
    load_log(view);
}

static void draw(View *view, Cells *cells, Rect area)
{
    JobsView *self = (JobsView *)view;
    if (self->beat != view->bench->beat)
        fill(self);
    const Table *table = table_of(view);
    if (!self->single && !table_rows(table)) {
        draw_advice(cells, area, "No jobs yet",
                    "Imports and experiments run here, in the background.\n\n"
                    "n\tstart an experiment\n1\tgo to the datasets");
        return;
    }
    const ssize_t row = row_of(view);
    if (!self->single) {
        const int rows = (int)MIN(table_rows(table), 1000) + 1;
        sheet_draw(self->sheet, cells, rect_take_top(&area, MIN(rows, MAX(area.height / 2, 6))));
        area = draw_pane(cells, area, false, "%s", "");
    }
    if (self->job && !job_has_ended(self->job)) {
        Rect foot = rect_inset(rect_take_bottom(&area, 1), 1);
        draw_text(cells, &foot, STYLE_FAINT,
                  "The outcome opens here. If you move on, it waits in Jobs.");
    }
    self->page = area.height / 2;
    if (row >= 0)
        self->log_back =
            job_draw(view->bench, table, (size_t)row,
                     self->log_id == id_of(view) ? self->log : NULL, self->log_back, cells, area);
}

static bool is_active(const View *view)
{
    const Job *job = ((const JobsView *)view)->job;
    if (job)
        return !job_has_ended(job);
    return row_of(view) >= 0 && job_row_is_active(table_of(view), (size_t)row_of(view));
}

static bool can_watch(const View *view)
{
    return view_has_row(view) && is_active(view);
}

static bool has_outcome(const View *view)
{
    const Job *job = own_job(view);
    return !isnan(field(view, "result").number) || (job && run_has_outcome(job));
}

static void open_outcome(View *view, G_GNUC_UNUSED Key key)
{
    const double result = field(view, "result").number;
    if (isnan(result))
        run_show_outcome(view->bench, own_job(view));
    else
        bench_open_in(view->bench, TAB_RESULTS, result_view_new(view->bench, (int64_t)result));
}

static bool has_output(const View *view)
{
    const Job *job = own_job(view);
    return job && job_has_ended(job) && job_outputs(job)->len;
}

static void open_output(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, output_view_new(view->bench, own_job(view)));
}

static void open_job(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, job_view_new(view->bench, own_job(view), id_of(view)));
}

static bool ask_to_cancel(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Workspace *workspace = load_workspace(load, error);
    return workspace && job_request_cancel(workspace, ((Request *)data)->id, error);
}

static void cancel(View *view, G_GNUC_UNUSED Key key)
{
    static const LoadOps OPS = {ask_to_cancel, NULL, free_request, true};
    Job *job = own_job(view);
    if (job && !job_has_ended(job))
        job_cancel(job);
    else if (id_of(view) > 0)
        request(view, &OPS);
    bench_say(view->bench, "Cancelling. What is done so far is kept.");
}

static bool can_resume(const View *view)
{
    return id_of(view) > 0 && !is_active(view) &&
           !jobs_row_is(table_of(view), (size_t)row_of(view), JOB_DONE);
}

static void resume(View *view, G_GNUC_UNUSED Key key)
{
    g_autofree char *id = g_strdup_printf("%" PRId64, id_of(view));
    bench_close(view);
    bench_run_words(view->bench, (const char *[]){"resume", id, NULL});
}

static bool has_command(const View *view)
{
    return field(view, "command").text;
}

static void edit(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, form_view_new(view->bench, field(view, "command").text));
}

static bool is_single(const View *view)
{
    return ((const JobsView *)view)->single;
}

static void scroll_log(View *view, Key key)
{
    JobsView *self = (JobsView *)view;
    self->log_back -= key_rows(key, self->page);
}

static void clear(View *view)
{
    sheet_free(((JobsView *)view)->sheet);
    g_free(((JobsView *)view)->log);
}

static const Binding BINDINGS[] = {
    {"Enter", "result", "open what the job made", open_outcome, has_outcome},
    {"Enter", "watch", "or, until there is any, watch the job", open_job, can_watch},
    {"Enter", NULL, NULL, open_job, view_has_row},
    {"x", "cancel", "cancel the job; its work so far is kept", cancel, is_active},
    {"r", "resume", "resume a cancelled, failed or interrupted job", resume, can_resume},
    {"i", "log", "the job and its log, on the whole screen", open_job, view_has_row},
    {"o", "output", "the tables that the command yielded", open_output, has_output},
    {"R", "edit", "the job's command in a form, to change it and run it", edit, has_command},
    {"Up Down PgUp PgDn", NULL, "on one job's screen: scroll its log", scroll_log, is_single},
    {0},
};

static const ViewOps OPS = {
    .about = "Two jobs run at once and the rest wait their turn. Jobs of other processes on this "
             "workspace show here too. A job commits as it goes, so one that is resumed redoes "
             "nothing that it had finished.",
    .bindings = BINDINGS,
    .draw = draw,
    .refresh = refresh,
    .clear = clear,
};

static Style style_row(G_GNUC_UNUSED const View *view, const Table *table, size_t row)
{
    return jobs_row_style(table, row);
}

static bool paint_progress(G_GNUC_UNUSED const View *view, const Table *table, size_t row,
                           const char *column, Cells *cells, Rect rect)
{
    if (!g_str_equal(column, "progress"))
        return false;
    const double percent = table_get(table, row, column).number;
    if (!jobs_row_is(table, row, JOB_DONE))
        cells_meter(cells, rect.x, rect.y, rect.width, percent / 100, STYLE_ACCENT);
    return true;
}

static JobsView *make(Bench *bench, const char *title)
{
    JobsView *self = view_new(bench, &OPS, sizeof *self, "%s", title);
    self->sheet = sheet_new(
        &self->view, (SheetOptions){.columns = "id,state,progress,left,command*,result?,started?",
                                    .style = style_row,
                                    .paint = paint_progress,
                                    .moved = load_log});
    self->view.ready = true;
    return self;
}

View *jobs_view_new(Bench *bench)
{
    JobsView *self = make(bench, "Jobs");
    self->view.sheet = self->sheet;
    return &self->view;
}

View *job_view_new(Bench *bench, Job *job, int64_t id)
{
    JobsView *self = make(bench, "progress");
    if (id > 0)
        view_set_title(&self->view, "job %" PRId64, id);
    self->single = true;
    self->job = job;
    self->id = id;
    return &self->view;
}

bool view_follows_job(const View *view, const Job *job)
{
    return view->ops == &OPS && ((const JobsView *)view)->job == job;
}
