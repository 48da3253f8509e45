/* What surrounds every view: the tabs, the jobs' meter, the breadcrumb, messages and the keys. */
#include "ui/tui/bench_private.h"

#include "ui/report/text.h"
#include "ui/tui/draw.h"
#include "ui/tui/help.h"
#include "ui/tui/jobs/jobs.h"
#include "ui/tui/sheet_private.h"

#include <string.h>

enum { METER_WIDTH = 6, GAP = 2 };

static void draw_meter(const Bench *bench, Cells *cells, Rect *line)
{
    const Workload work = jobs_workload(bench);
    if (!work.count)
        return;
    g_autofree char *left = isfinite(work.seconds_left) ? text_clock(work.seconds_left) : NULL;
    g_autofree char *count = g_strdup_printf(" %zu job%s ", work.count, plural(work.count));
    Rect rect = rect_take_right(line, (int)strlen(count) + METER_WIDTH + 1 +
                                          (int)MAX(left ? strlen(left) : 0, 4));
    draw_text(cells, &rect, STYLE(STYLE_BOLD), "%s", count);
    cells_meter(cells, rect.x, rect.y, METER_WIDTH, work.fraction, STYLE_ACCENT);
    rect_take_left(&rect, METER_WIDTH + 1);
    if (left)
        draw_text(cells, &rect, STYLE(0), "%s", left);
    else
        draw_text(cells, &rect, STYLE(0), "%3.0f%%", 100 * work.fraction);
}

/* The higher `brevity` is, the more of the other tabs' names give way. */
enum { BRIEFEST = 3 };

static const char *tab_label(const Bench *bench, Tab tab, int brevity)
{
    static const char *const SHORT[TAB_COUNT] = {"Data", "Jobs", "Res", "Dict", "Atom", "Time"};
    if (tab == bench->tab || brevity == 0 || (brevity == 1 && tab != TAB_DICTIONARIES))
        return tab_names[tab];
    return brevity == BRIEFEST ? "" : SHORT[tab];
}

static int tabs_width(const Bench *bench, int brevity)
{
    int width = 1;
    for (Tab tab = 0; tab < TAB_COUNT; tab++) {
        const int length = (int)strlen(tab_label(bench, tab, brevity));
        width += length ? length + 3 : 2;
    }
    return width;
}

/* The name shows only where the meter would fit too, so that it does not come and go. */
static void draw_header(Bench *bench, Cells *cells, Rect line)
{
    static const char BRAND[] = "atomscope  ";
    enum { METER_ROOM = 20 };
    const int spare = line.width - METER_ROOM - tabs_width(bench, 0);
    draw_meter(bench, cells, &line);
    if (spare >= (int)strlen(BRAND))
        draw_text(cells, &line, STYLE(STYLE_BOLD), "%s", BRAND);
    int brevity = 0;
    while (brevity < BRIEFEST && tabs_width(bench, brevity) > line.width)
        brevity++;
    const bool airy = line.width >= tabs_width(bench, 0) + TAB_COUNT - 1;
    for (Tab tab = 0; tab < TAB_COUNT; tab++) {
        const char *label = tab_label(bench, tab, brevity);
        if (tab == bench->tab) {
            draw_text(cells, &line, STYLE_CHOSEN, "[%d %s]", tab + 1, label);
        } else {
            draw_text(cells, &line, STYLE_KEY, "%d", tab + 1);
            draw_text(cells, &line, STYLE(0), "%s%s", *label ? " " : "", label);
        }
        rect_take_left(&line, 1 + airy);
        bench->tab_ends[tab] = line.x;
    }
}

/* The oldest steps give way first. */
static void draw_trail(const GPtrArray *stack, Cells *cells, Rect *line)
{
    guint first = stack->len - 1;
    int width = cells_text_width(cells, ((View *)stack->pdata[first])->title);
    for (; first > 0; first--) {
        width += cells_text_width(cells, ((View *)stack->pdata[first - 1])->title) + 3;
        if (width + (first > 1 ? 4 : 0) > line->width)
            break;
    }
    if (first)
        draw_text(cells, line, STYLE_FAINT, "… › ");
    for (guint i = first; i < stack->len; i++) {
        const bool last = i + 1 == stack->len;
        draw_text(cells, line, STYLE(last ? STYLE_BOLD : 0), "%s",
                  ((View *)stack->pdata[i])->title);
        draw_text(cells, line, STYLE_FAINT, last ? "" : " › ");
    }
}

static void draw_breadcrumb(const Bench *bench, Cells *cells, Rect line)
{
    const View *view = bench_top(bench);
    g_autofree char *status = view->ready && view->ops->status ? view->ops->status(view) : NULL;
    const int status_width = status ? cells_text_width(cells, status) + GAP : 0;
    g_autofree char *place = view->ready && view->sheet ? sheet_status(view->sheet) : NULL;
    if (place && *place) {
        Rect corner = rect_take_right(&line, MIN(cells_text_width(cells, place), line.width / 2));
        draw_text(cells, &corner, *sheet_filter(view->sheet) ? STYLE_WARNING : STYLE_FAINT, "%s",
                  place);
        rect_take_right(&line, 1);
    }
    Rect trail = line;
    trail.width = MAX(line.width - status_width, line.width / 3);
    draw_trail(bench->stacks[bench->tab], cells, &trail);
    rect_take_left(&line, trail.x - line.x + GAP);
    if (status)
        draw_text(cells, &line, STYLE(0), "%s", status);
}

static void draw_hint(Cells *cells, Rect *line, const char *keys, const char *label)
{
    g_autofree char *shown = help_keys(keys, cells->ascii, true);
    if (cells_text_width(cells, shown) + cells_text_width(cells, label) + 1 > line->width) {
        line->width = 0;
        return;
    }
    draw_text(cells, line, STYLE_KEY, "%s", shown);
    draw_text(cells, line, STYLE(0), " %s", label);
    rect_take_left(line, cells->width < 100 ? 2 : 3);
}

static void draw_keys(const View *view, Cells *cells, Rect line)
{
    Rect corner = rect_take_right(&line, (int)strlen("? help"));
    draw_hint(cells, &corner, "?", "help");
    rect_take_right(&line, 2);
    const Binding *tables[BINDING_TABLES];
    bench_bindings(view, tables);
    for (int i = 0; i < BINDING_TABLES; i++)
        for (const Binding *binding = tables[i]; binding && binding->keys; binding++)
            if (binding->label && help_in_force(view, binding))
                draw_hint(cells, &line, binding->keys, binding->label);
}

static void draw_message(const Bench *bench, Cells *cells, Rect area)
{
    g_autoptr(GPtrArray) lines = draw_wrap(cells, bench->message, area.width - 4);
    Rect box = rect_take_bottom(&area, MIN((int)lines->len + 1, area.height - 2));
    cells_fill(cells, box, STYLE(0), ' ');
    box = draw_pane(cells, box, false, "%s", "");
    Rect mark = rect_take_left(&box, 3);
    draw_text(cells, &mark, bench->complaint ? STYLE_BAD : STYLE_KEY,
              bench->complaint ? " !" : " »");
    rect_take_right(&box, 1);
    draw_paragraph(cells, &box, bench->complaint ? STYLE_BAD : STYLE(STYLE_BOLD), bench->message);
}

static void draw_waiting(const View *view, Cells *cells, Rect area)
{
    Progress *progress = view_loading(view, NULL);
    if (view->problem && !progress) {
        draw_advice(cells, area, "This cannot be shown", view->problem);
        return;
    }
    g_autofree char *stage = progress ? progress_stage(progress) : NULL;
    area = rect_inset(area, 1);
    rect_take_top(&area, 1);
    draw_paragraph(cells, &area, STYLE_FAINT, stage && *stage ? stage : "Loading…");
    if (progress && progress_fraction(progress) > 0)
        cells_meter(cells, area.x, area.y, MIN(area.width, 40), progress_fraction(progress),
                    STYLE_ACCENT);
}

void bench_draw(Bench *bench)
{
    Cells *cells = display_blank(bench->display);
    Rect area = {0, 0, cells->width, cells->height};
    View *view = bench_top(bench);
    int cursor = -1;
    if (cells->width < LEAST_WIDTH || cells->height < LEAST_HEIGHT) {
        g_autofree char *text =
            g_strdup_printf("This window is %d×%d. Make it at least %d×%d, or quit with Q.",
                            cells->width, cells->height, LEAST_WIDTH, LEAST_HEIGHT);
        draw_paragraph(cells, &area, STYLE(STYLE_BOLD), text);
    } else {
        const Rect header = rect_take_top(&area, 1), trail = rect_take_top(&area, 1);
        const Rect bottom = rect_take_bottom(&area, 1);
        if (view->ready)
            view->ops->draw(view, cells, area);
        else
            draw_waiting(view, cells, area);
        draw_header(bench, cells, rect_inset(header, 1));
        draw_breadcrumb(bench, cells, rect_inset(trail, 1));
        if (bench->message)
            draw_message(bench, cells, area);
        if (!bench->asking)
            draw_keys(view, cells, rect_inset(bottom, 1));
        area.height++;
    }
    if (bench->asking)
        cursor = asking_draw(bench, cells, area);
    display_show(bench->display, cells, cursor, cells->height - 1);
}
