/* The layout of a figure in cells, with its axes and legends. */
#include "ui/report/screen.h"

#include "ui/report/text.h"

#include <stdio.h>

enum { GAP = 2, RAMP_WIDTH = 10, LEAST_WIDTH_FOR_AXES = 16, LEAST_ROWS_FOR_NUMBERS = 5 };

/* The rows of one panel. */
typedef struct {
    int top, header, plot, footer;
} PanelRows;

void screen_text(Cells *cells, int x, int y, int width, double align, Style style, const char *text)
{
    const int spare = width - cells_text_width(cells, text);
    const int indent = spare > 0 ? (int)(spare * align) : 0;
    cells_text(cells, x + indent, y, width - indent, style, text);
}

static bool has_axes(const Panel *panel)
{
    return !panel_find(panel, LAYER_MATRIX) && !panel_find(panel, LAYER_GALLERY);
}

static int lane_count(const Panel *panel)
{
    return panel_find(panel, LAYER_LANES) ? (int)axis_categories(&panel->y) : 0;
}

/* The header's items flow like words. With no rows in `rect`, they are only measured. */
typedef struct {
    Cells *cells;
    Rect rect;
    int x, row;
} Flow;

/* Finds room for `width` columns at (*x, *y), or for as many as a row has; returns how many. */
static int flow_take(Flow *flow, int width, int *x, int *y)
{
    if (flow->x && flow->x + width > flow->rect.width) {
        flow->x = 0;
        flow->row++;
    }
    *x = flow->rect.x + flow->x;
    *y = flow->rect.y + flow->row;
    flow->x += width + GAP;
    return flow->row < flow->rect.height ? MIN(width, flow->rect.width) : 0;
}

static void flow_text(Flow *flow, Style style, const char *text)
{
    int x, y;
    const int room = text ? flow_take(flow, cells_text_width(flow->cells, text), &x, &y) : 0;
    if (room)
        cells_text(flow->cells, x, y, room, style, text);
}

static void flow_key(Flow *flow, const Layer *layer)
{
    Cells *cells = flow->cells;
    int x, y;
    const int room = flow_take(flow, 2 + cells_text_width(cells, layer->name), &x, &y);
    if (room < 3)
        return;
    if (layer->kind == LAYER_LEVEL)
        cells_put(cells, x, y, STYLE(STYLE_DIM), U'╌');
    else
        cells_put(cells, x, y, cells_series_style(cells, layer->series),
                  layer->kind == LAYER_WAVE ? U'⣿' : screen_marker(cells, layer->series));
    cells_text(cells, x + 2, y, room - 2, STYLE(0), layer->name);
}

static void flow_ramp(Flow *flow, const Layer *layer)
{
    const Scale shades = layer_shades(layer);
    const char *label = layer->colours.label;
    const int digits = MAX(fabs(shades.from), fabs(shades.to)) < 100 ? 2 : 4;
    g_autofree char *low = g_strdup_printf("%.*g ", digits, shades.from);
    g_autofree char *high =
        g_strdup_printf(" %.*g%s%s", digits, shades.to, label ? " " : "", label ? label : "");
    const int width = text_width(low) + RAMP_WIDTH + cells_text_width(flow->cells, high);
    int x, y;
    if (flow_take(flow, width, &x, &y) < width)
        return;
    x += cells_text(flow->cells, x, y, width, STYLE(0), low);
    for (int i = 0; i < RAMP_WIDTH; i++)
        screen_put_shade(flow->cells, x + i, y, (i + 0.5) / RAMP_WIDTH, U'■');
    cells_text(flow->cells, x + RAMP_WIDTH, y, width, STYLE(0), high);
}

static void flow_legend(Flow *flow, const Panel *panel)
{
    for (size_t i = 0; i < panel->layers->len; i++)
        if (panel_lists(panel, panel_layer(panel, i)))
            flow_key(flow, panel_layer(panel, i));
    if (panel_shaded(panel))
        flow_ramp(flow, panel_shaded(panel));
}

/* Returns the rows that the whole header needs. */
static int draw_header(Cells *cells, const Panel *panel, Rect rect, bool with_label)
{
    Flow flow = {cells, rect, 0, 0};
    flow_text(&flow, STYLE(STYLE_BOLD), panel->title);
    if (with_label && has_axes(panel) && panel->y.label) {
        g_autofree char *label = g_strconcat(cells->ascii ? "" : "↑ ", panel->y.label, NULL);
        flow_text(&flow, STYLE(STYLE_DIM), label);
    }
    /* The legend starts a row of its own if it needs one more anyway. */
    const Rect nowhere = {.width = rect.width};
    Flow after = {cells, nowhere, flow.x, 0}, alone = {cells, nowhere, 0, 1};
    flow_legend(&after, panel);
    flow_legend(&alone, panel);
    if (after.row == alone.row && (!rect.height || flow.row + alone.row < rect.height))
        flow = (Flow){cells, rect, 0, flow.row + 1};
    flow_legend(&flow, panel);
    return flow.x ? flow.row + 1 : 0;
}

static int header_rows(Cells *cells, const Panel *panel, int width, bool with_label)
{
    return draw_header(cells, panel, (Rect){0, 0, width, 0}, with_label);
}

/* A lone wave needs only its name, which can stand beside it. */
static int fit_header(Cells *cells, const Panel *panel, int width, int share)
{
    const bool lone_wave = panel_count(panel, LAYER_WAVE) == 1 && !panel->y.label &&
                           cells_text_width(cells, panel->title) <= width / 5 &&
                           panel->layers->len == 1U + panel_count(panel, LAYER_CURSOR);
    if (share < (lone_wave ? LEAST_ROWS_FOR_NUMBERS : 3))
        return 0;
    const int whole = header_rows(cells, panel, width, true);
    const int brief = header_rows(cells, panel, width, false);
    return whole <= share / 3 ? whole : MIN(brief, share / 2);
}

/* Shares out the height: first the x axes, then a row for each panel or lane, the rest by weight.
 */
static void share_rows(Cells *cells, const PanelView *views, size_t count, Rect rect,
                       PanelRows *rows)
{
    int runs = 0, spare = rect.height;
    double weights = 0;
    for (size_t i = 0; i < count; i++) {
        const Panel *panel = views[i].panel;
        const int lanes = lane_count(panel);
        rows[i].plot = MIN(spare, MAX(lanes, 1));
        spare -= rows[i].plot;
        runs += !views[i].shares_x;
        weights += panel->weight;
    }
    const int each = rect.width < LEAST_WIDTH_FOR_AXES ? 0 : spare / MAX(runs, 1);
    for (size_t i = 0; i < count; i++)
        if (!views[i].shares_x && has_axes(views[i].panel)) {
            rows[i].footer = (each >= 3) + (each >= 7) + (each >= 12 && views[i].panel->x.label);
            spare -= rows[i].footer;
        }
    /* The heaviest panel takes what rounding leaves, so that equal weights get equal heights. */
    size_t heaviest = 0;
    int left_over = spare;
    for (size_t i = 0; i < count; i++) {
        heaviest = views[i].panel->weight > views[heaviest].panel->weight ? i : heaviest;
        left_over -= (int)(spare * views[i].panel->weight / weights);
    }
    for (size_t i = 0, top = 0; i < count; i++) {
        const Panel *panel = views[i].panel;
        const int share = (int)(spare * panel->weight / weights) + (i == heaviest ? left_over : 0);
        rows[i].header = fit_header(cells, panel, rect.width, share);
        rows[i].plot += share - rows[i].header;
        rows[i].top = rect.y + (int)top;
        top += rows[i].header + rows[i].plot + rows[i].footer;
    }
}

/* A panel too low for a header has its name beside it, in place of numbers. */
static const char *side_name(const Panel *panel, PanelRows rows)
{
    if (rows.header || panel->y.categories || rows.plot > LEAST_ROWS_FOR_NUMBERS)
        return NULL;
    return panel->title || !panel->layers->len ? panel->title : panel_layer(panel, 0)->name;
}

static void find_y_ticks(const PanelView *view, PanelRows rows, Ticks *ticks)
{
    const double spacing = rows.plot > 24   ? 4
                           : rows.plot > 12 ? 2.5
                           : rows.plot > 7  ? 2
                           : rows.plot > 4  ? 1.4
                                            : 1;
    ticks->count = 0;
    if (!side_name(view->panel, rows) && (rows.plot > 2 || view->panel->y.categories))
        scale_ticks(&view->y, (Ruler){rows.plot, spacing, 1, 0}, ticks);
}

static int gutter_width(const Cells *cells, const PanelView *view, PanelRows rows)
{
    Ticks ticks;
    find_y_ticks(view, rows, &ticks);
    int width = cells_text_width(cells, side_name(view->panel, rows));
    for (int i = 0; i < ticks.count; i++) {
        const int label = cells_text_width(cells, tick_label(&ticks.ticks[i]));
        width = MAX(width, label);
    }
    return width ? width + 2 : 1;
}

static void draw_y_axis(const Plot *plot, PanelRows rows, int gutter)
{
    const Rect rect = plot->rect;
    Ticks ticks;
    find_y_ticks(plot->view, rows, &ticks);
    cells_fill(plot->cells, (Rect){rect.x - 1, rect.y, 1, rect.height}, STYLE(STYLE_DIM), U'│');
    screen_text(plot->cells, rect.x - gutter, rect.y + (rect.height - 1) / 2, gutter - 2, 1,
                STYLE(0), side_name(plot->view->panel, rows));
    for (int i = 0; i < ticks.count; i++) {
        const int y = plot_row(plot, ticks.ticks[i].at);
        cells_put(plot->cells, rect.x - 1, y, STYLE(STYLE_DIM), U'┤');
        screen_text(plot->cells, rect.x - gutter, y, gutter - 2, 1, STYLE(0),
                    tick_label(&ticks.ticks[i]));
    }
}

/* Names are cut short while some letters remain; numbers are thinned out instead. Returns the
 * columns that a label may take. */
static int find_x_ticks(const Plot *plot, Ticks *ticks)
{
    const Scale *scale = &plot->view->x;
    const char *const *names = scale->axis->categories;
    const int width = plot->rect.width;
    const int slot = (int)MIN(width, width / fabs(scale->to - scale->from));
    const bool cut = names && *names && slot > 5 && !g_ascii_isdigit(**names);
    const Ruler ruler = {width, MIN(8, width / 7.0), names ? 1 : GAP, cut ? 0 : 1};
    scale_ticks(scale, ruler, ticks);
    return cut ? slot - 1 : width;
}

static void draw_x_axis(const Plot *plot, PanelRows rows, int gutter)
{
    Cells *cells = plot->cells;
    const Rect rect = plot->rect;
    const int line = rect.y + rect.height, labels = line + (rows.footer > 1);
    const char *name = plot->view->panel->x.label;
    int end = rect.x + rect.width, free_from = rect.x - gutter;
    Ticks ticks;
    const int most = find_x_ticks(plot, &ticks);
    if (rows.footer > 1) {
        cells_fill(cells, (Rect){rect.x, line, rect.width, 1}, STYLE(STYLE_DIM), U'─');
        cells_put(cells, rect.x - 1, line, STYLE(STYLE_DIM), U'└');
    }
    for (int i = 0; i < ticks.count; i++) {
        const Tick *tick = &ticks.ticks[plot->view->x.gain > 0 ? i : ticks.count - 1 - i];
        const int full = cells_text_width(cells, tick_label(tick)), width = MIN(most, full);
        const int column = plot_column(plot, tick->at);
        const int x = MIN(MAX(column - width / 2, free_from), end - width);
        if (rows.footer > 1)
            cells_put(cells, column, line, STYLE(STYLE_DIM), U'┬');
        if (x >= free_from && x <= column)
            free_from = x + 1 + cells_text(cells, x, labels, width, STYLE(0), tick_label(tick));
    }
    if (rows.footer == 3) {
        screen_text(cells, rect.x, labels + 1, rect.width, 0.5, STYLE(STYLE_DIM), name);
    } else if (rows.footer == 2 && name && cells_text_width(cells, name) < rect.width / 2) {
        g_autofree char *padded = g_strdup_printf(" %s", name);
        screen_text(cells, rect.x, line, rect.width, 1, STYLE(STYLE_DIM), padded);
    }
}

static void draw_layers(const Plot *plot)
{
    const Panel *panel = plot->view->panel;
    for (size_t i = 0; i < panel->layers->len; i++) {
        const Layer *layer = panel_layer(panel, i);
        if (layer->kind == LAYER_BOXES)
            screen_boxes(plot, layer);
        else if (layer->kind == LAYER_LANES)
            screen_lanes(plot, layer);
    }
    screen_curves(plot);
    for (size_t i = 0; i < panel->layers->len; i++) {
        const double at = scale_at(&plot->view->x, panel_layer(panel, i)->from);
        const Rect line = {plot_column(plot, at), plot->rect.y, 1, plot->rect.height};
        if (panel_layer(panel, i)->kind == LAYER_CURSOR && is_on_scale(at))
            cells_fill(plot->cells, line, STYLE(STYLE_BOLD), U'│');
    }
}

static void draw_panel(Cells *cells, const PanelView *view, Rect rect, PanelRows rows, int gutter)
{
    const Panel *panel = view->panel;
    const int lanes = lane_count(panel);
    const int uneven = lanes && rows.plot > lanes ? rows.plot % lanes : 0;
    const Rect area = {rect.x + gutter, rows.top + rows.header + uneven, rect.width - gutter,
                       rows.plot - uneven};
    const Plot plot = {cells, view, area};
    const bool with_label = header_rows(cells, panel, rect.width, true) <= rows.header;
    draw_header(cells, panel, (Rect){rect.x, rows.top, rect.width, rows.header}, with_label);
    if (panel_find(panel, LAYER_MATRIX)) {
        screen_matrix(&plot, panel_find(panel, LAYER_MATRIX));
    } else if (panel_find(panel, LAYER_GALLERY)) {
        int columns, lines;
        figure_gallery_grid((Rect){0, 0, rect.width, rows.header + rows.plot}, &columns, &lines);
        screen_gallery(&plot, panel_find(panel, LAYER_GALLERY), columns, lines);
    } else {
        if (gutter)
            draw_y_axis(&plot, rows, gutter);
        if (rows.footer)
            draw_x_axis(&plot, rows, gutter);
        draw_layers(&plot);
    }
}

/* Of several series, each bar has its marker above it, for which the tallest needs a row. */
static void leave_headroom(PanelView *view, PanelRows rows)
{
    const Panel *panel = view->panel;
    if (panel_count(panel, LAYER_BARS) > 1 && rows.plot > LEAST_ROWS_FOR_NUMBERS)
        view->y = scale_fit(&panel->y, panel->y_extent, 1.0 / (rows.plot - 1), true);
}

void figure_draw(const Figure *figure, Cells *cells, Rect rect)
{
    const size_t count = figure->panels->len;
    if (!count || rect.width <= 0 || rect.height <= 0)
        return;
    g_autofree PanelView *views = figure_views(figure);
    g_autofree PanelRows *rows = g_new0(PanelRows, count);
    cells_fill(cells, rect, STYLE(0), ' ');
    share_rows(cells, views, count, rect, rows);
    for (size_t i = 0; i < count; i++)
        leave_headroom(&views[i], rows[i]);
    for (size_t first = 0, end; first < count; first = end) {
        end = views_run_end(views, first);
        int gutter = 0;
        if (has_axes(views[first].panel) && rect.width >= LEAST_WIDTH_FOR_AXES)
            for (size_t i = first; i < end; i++) {
                const int wanted = gutter_width(cells, &views[i], rows[i]);
                gutter = MAX(gutter, MIN(wanted, rect.width * 2 / 5));
            }
        for (size_t i = first; i < end; i++)
            if (rows[i].plot)
                draw_panel(cells, &views[i], rect, rows[i], gutter);
    }
}
