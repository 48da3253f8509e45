/* One job, drawn. */
#include "ui/tui/jobs/jobs.h"

#include "ui/tui/draw.h"
#include "ui/tui/watch.h"

#include <string.h>

enum { MOST_CURVES = 64, LOG_BYTES = 20000 };

static Figure *curves_of(Progress *progress)
{
    Figure *figure = NULL;
    Panel *panel = NULL;
    for (int series = 0; series < MOST_CURVES; series++) {
        g_autoptr(GArray) curve = progress_curve(progress, series);
        if (!curve)
            break;
        if (!curve->len)
            continue;
        if (!figure) {
            figure = figure_new();
            panel = figure_add_panel(figure, NULL, (Axis){.label = "pass"},
                                     (Axis){.label = "relative residual"}, 1);
        }
        g_autofree Point *points = g_new(Point, curve->len);
        for (guint i = 0; i < curve->len; i++)
            points[i] = (Point){i + 1, g_array_index(curve, double, i)};
        g_autofree char *name = progress_curve_name(progress, series);
        panel_add_line(panel, name, points, NULL, curve->len);
    }
    return figure;
}

static void draw_state(const Table *jobs, size_t row, Cells *cells, Rect *area)
{
    Rect line = rect_take_top(area, 1);
    const double percent = table_get(jobs, row, "progress").number;
    const char *left = table_get(jobs, row, "left").text,
               *stage = table_get(jobs, row, "stage").text;
    draw_text(cells, &line, jobs_row_style(jobs, row), "%s  ", table_get(jobs, row, "state").text);
    if (line.height && !jobs_row_is(jobs, row, JOB_DONE) && !isnan(percent)) {
        const Rect meter = rect_take_left(&line, MIN(line.width / 3, 40));
        cells_meter(cells, meter.x, meter.y, meter.width, percent / 100, STYLE_ACCENT);
        draw_text(cells, &line, STYLE(0), " %3.0f%%  ", percent);
    }
    if (left)
        draw_text(cells, &line, STYLE(0), "%s left  ", left);
    if (stage)
        draw_text(cells, &line, STYLE_FAINT, "%s", stage);
    const char *message = table_get(jobs, row, "message").text;
    if (message && !jobs_row_is(jobs, row, JOB_CANCELLED))
        draw_paragraph(cells, area, STYLE_BAD, message);
}

static long draw_log(const char *log, long back, Cells *cells, Rect area)
{
    const size_t length = strlen(log);
    const char *tail = length > LOG_BYTES ? strchr(log + length - LOG_BYTES, '\n') : NULL;
    area = rect_inset(draw_pane(cells, area, false, tail ? "Log, its end" : "Log"), 1);
    g_autoptr(GPtrArray) lines = draw_wrap(cells, tail ? tail + 1 : log, area.width);
    const long hidden = MAX((long)lines->len - area.height, 0);
    back = CLAMP(back, 0, hidden);
    for (long i = hidden - back; i < (long)lines->len && area.height > 0; i++) {
        Rect line = rect_take_top(&area, 1);
        draw_text(cells, &line, STYLE(0), "%s", (char *)lines->pdata[i]);
    }
    return back;
}

long job_draw(const Bench *bench, const Table *jobs, size_t row, const char *log, long back,
              Cells *cells, Rect area)
{
    Job *job = jobs_own(bench, (int64_t)table_cell(jobs, row, 0).number);
    Rect head = rect_inset(area, 1);
    Rect command = rect_take_top(&head, area.height > 12 ? 4 : area.height > 6 ? 2 : 1);
    draw_paragraph(cells, &command, STYLE(0), table_get(jobs, row, "command").text);
    head.y -= command.height;
    head.height += command.height;
    draw_state(jobs, row, cells, &head);
    rect_take_top(&area, head.y - area.y);

    g_autofree char *notices = job ? job_notices(job) : g_strdup(log ? log : "");
    g_autoptr(Figure) curves = job ? curves_of(job_progress(job)) : NULL;
    if (curves && area.height >= 6) {
        const Rect pane =
            rect_take_top(&area, *notices ? MAX(area.height * 2 / 3, 6) : area.height);
        figure_draw(curves, cells, rect_inset(draw_pane(cells, pane, false, "Learning curves"), 1));
    }
    return *notices && area.height > 1 ? draw_log(notices, back, cells, area) : 0;
}
