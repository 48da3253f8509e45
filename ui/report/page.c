/* The layout of a figure on paper, with its axes and legends. */
#include "ui/report/page.h"

#include "src/base/path.h"
#include "src/base/staged.h"

#include <string.h>

/* In points. The widths are a two-column journal's column and page. */
enum {
    COLUMN_WIDTH = 252,
    PAGE_WIDTH = 516,
    EDGE = 4,
    LINE = 10,
    TICK = 3,
    PAD = 2,
    LONGEST_NAME = 80,
    TALLEST_PLOT = 130,
    TALLEST_WAVE = 60,
    LOWEST_PLOT = 30,
    BAR_WIDTH = 6,
    BAR_ROOM = 44, /* for the colour bar with its numbers and label */
};

enum { MOST_TITLE_LINES = 4 };

static const Ink AXIS_INK = {.colour = 0x333333, .width = 0.5};

/* A figure is laid out twice: on scrap, to learn its height, and then on its sheet. */
typedef struct {
    Paper *paper;
    double width, y;
    double heaviest; /* of the panels' weights */
    bool scrap;
} Page;

static bool kind_of_path(const char *path, PaperKind *kind)
{
    static const char *const EXTENSIONS[] = {
        [PAPER_PNG] = ".png", [PAPER_SVG] = ".svg", [PAPER_PDF] = ".pdf"};
    for (size_t i = 0; i < G_N_ELEMENTS(EXTENSIONS); i++)
        if (path_has_extension(path, EXTENSIONS[i])) {
            *kind = (PaperKind)i;
            return true;
        }
    return false;
}

bool figure_is_image_path(const char *path)
{
    PaperKind kind;
    return kind_of_path(path, &kind);
}

/* With a true minus sign; the caller frees it. */
static char *typeset(const Tick *tick)
{
    const char *label = tick_label(tick);
    const bool negative = label[0] == '-' && g_ascii_isdigit(label[1]);
    return g_strconcat(negative ? "−" : "", label + negative, NULL);
}

static double label_width(Paper *paper, const Tick *tick)
{
    g_autofree char *label = typeset(tick);
    return fmin(paper_text_width(paper, false, label), LONGEST_NAME);
}

static double widest_label(Paper *paper, const Ticks *ticks)
{
    double width = 0;
    for (int i = 0; i < ticks->count; i++)
        width = fmax(width, label_width(paper, &ticks->ticks[i]));
    return width;
}

static void draw_label(Paper *paper, Point place, double align, bool upwards, const Tick *tick)
{
    g_autofree char *label = typeset(tick);
    paper_text(paper, place, (Lettering){align, LONGEST_NAME, .upwards = upwards}, label);
}

static void find_upright_ticks(const Scale *scale, double height, Ticks *ticks)
{
    scale_ticks(scale, (Ruler){height, height < 60 ? 10 : 16, FONT_SIZE, 0}, ticks);
}

/* Ticks on a left (`side` −1) or right (+1) edge. Returns how far their labels reach. */
static double draw_upright_ticks(Paper *paper, const Scale *scale, Area edge, int side)
{
    Ticks ticks;
    find_upright_ticks(scale, edge.height, &ticks);
    for (int i = 0; i < ticks.count; i++) {
        const double y = edge.y + (1 - ticks.ticks[i].at) * edge.height;
        paper_segment(paper, (Point){edge.x, y}, (Point){edge.x + side * TICK, y});
        paper_ink(paper, AXIS_INK);
        draw_label(paper, (Point){edge.x + side * (TICK + PAD), y}, side < 0, false,
                   &ticks.ticks[i]);
    }
    return TICK + 2 * PAD + widest_label(paper, &ticks);
}

static void draw_upright_label(Paper *paper, double x, Area area, const char *label)
{
    paper_text(paper, (Point){x, area.y + area.height / 2},
               (Lettering){0.5, area.height + 2 * LINE, .upwards = true}, label);
}

static bool labels_collide(const Frame *frame, const Ticks *ticks)
{
    double free_from = -INFINITY;
    for (int i = 0; i < ticks->count; i++) {
        const double x = frame->area.x + ticks->ticks[i].at * frame->area.width;
        const double width = label_width(frame->paper, &ticks->ticks[i]);
        if (x - width / 2 < free_from)
            return true;
        free_from = x + width / 2 + PAD;
    }
    return false;
}

/* Returns the height that it takes. Names that do not fit side by side stand upright. */
static double draw_x_axis(const Frame *frame)
{
    const Scale *scale = &frame->view->x;
    const Area area = frame->area;
    const double bottom = area.y + area.height;
    Ticks ticks;
    scale_ticks(scale,
                scale->axis->categories ? (Ruler){area.width, 0, FONT_SIZE, 0}
                                        : (Ruler){area.width, 24, 8, DIGIT_WIDTH},
                &ticks);
    const double widest = widest_label(frame->paper, &ticks);
    const bool upwards = scale->axis->categories && labels_collide(frame, &ticks);
    for (int i = 0; i < ticks.count; i++) {
        const double x = area.x + ticks.ticks[i].at * area.width;
        const Point place = {x, bottom + TICK + (upwards ? PAD : LINE / 2.0)};
        paper_segment(frame->paper, (Point){x, bottom}, (Point){x, bottom + TICK});
        paper_ink(frame->paper, AXIS_INK);
        if (!frame->view->shares_x)
            draw_label(frame->paper, place, upwards ? 1 : 0.5, upwards, &ticks.ticks[i]);
    }
    if (frame->view->shares_x)
        return TICK;
    const double height = TICK + (upwards ? widest + 2 * PAD : LINE);
    paper_text(frame->paper, (Point){area.x + area.width / 2, bottom + height + LINE / 2.0},
               (Lettering){.align = 0.5, .room = area.width}, scale->axis->label);
    return height + (scale->axis->label ? LINE : 0);
}

static void draw_colour_bar(const Frame *frame, const Layer *layer)
{
    enum { STEPS = 64 };
    const Scale shades = layer_shades(layer);
    Area bar = frame->area;
    bar.x += bar.width + 2 * TICK;
    bar.width = BAR_WIDTH;
    for (int i = 0; i < STEPS; i++) { /* each covers the last, which leaves no seams */
        paper_rectangle(frame->paper,
                        (Area){bar.x, bar.y, bar.width, bar.height * (STEPS - i) / STEPS});
        paper_ink(frame->paper, (Ink){page_shade((i + 0.5) / STEPS), .filled = true});
    }
    paper_rectangle(frame->paper, bar);
    paper_ink(frame->paper, AXIS_INK);
    bar.x += BAR_WIDTH;
    const double reach = draw_upright_ticks(frame->paper, &shades, bar, 1);
    draw_upright_label(frame->paper, bar.x + reach + LINE / 2.0, bar, layer->colours.label);
}

/* A long title breaks at its spaces. */
static void draw_title(Page *page, const char *title, double left)
{
    const Lettering lettering = {.room = page->width - EDGE - left, .bold = true};
    for (int lines = 1; title && *title; lines++) {
        g_autofree char *line = g_strdup(title);
        for (char *space; lines < MOST_TITLE_LINES &&
                          paper_text_width(page->paper, true, line) > lettering.room &&
                          (space = strrchr(line, ' '));)
            *space = 0;
        paper_text(page->paper, (Point){left, page->y + LINE / 2.0}, lettering, line);
        page->y += LINE;
        title += strlen(line);
        title += *title == ' ';
    }
}

/* Above the plot, where it can hide no data. */
static void draw_legend(Page *page, const Panel *panel, double left)
{
    const double right = page->width - EDGE;
    double x = left;
    for (size_t i = 0; i < panel->layers->len; i++) {
        const Layer *layer = panel_layer(panel, i);
        if (!panel_lists(panel, layer))
            continue;
        const double width = KEY_WIDTH + TICK + paper_text_width(page->paper, false, layer->name);
        if (x > left && x + width > right) {
            x = left;
            page->y += LINE;
        }
        const Point name = {x + KEY_WIDTH + TICK, page->y + LINE / 2.0};
        page_key(page->paper, layer, (Point){x, name.y});
        paper_text(page->paper, name, (Lettering){.room = right - name.x}, layer->name);
        x += width + 8;
    }
    page->y += x > left ? LINE : 0;
}

static double plot_height(const Page *page, const Panel *panel, double width)
{
    const Layer *matrix = panel_find(panel, LAYER_MATRIX),
                *gallery = panel_find(panel, LAYER_GALLERY);
    const double rows = (double)axis_categories(&panel->y);
    if (gallery)
        return TILE_HEIGHT * ceil((double)gallery->count / floor(width / TILE_WIDTH));
    if (matrix)
        return MIN(rows * CLAMP(width / (double)matrix->length, FONT_SIZE + 1, 36),
                   1.2 * PAGE_WIDTH);
    const double least = MAX(LOWEST_PLOT, MIN(rows * 1.4 * LINE, PAGE_WIDTH));
    const double tallest = panel_find(panel, LAYER_LANES)  ? least
                           : panel_find(panel, LAYER_WAVE) ? TALLEST_WAVE
                                                           : TALLEST_PLOT;
    return MAX(least, MIN(tallest, TALLEST_PLOT * panel->weight / page->heaviest));
}

static void draw_panel(Page *page, const PanelView *view, double left, double right)
{
    const Panel *panel = view->panel;
    const double width = page->width - left - right;
    const bool short_title =
        paper_text_width(page->paper, true, panel->title) < page->width - EDGE - left;
    draw_title(page, panel->title, short_title ? left : EDGE);
    draw_legend(page, panel, left);
    const Area area = {left, page->y + TICK, width, plot_height(page, panel, width)};
    const Frame frame = {page->paper, view, area};
    page->y = area.y + area.height + TICK;
    if (!page->scrap)
        page_layers(&frame);
    if (panel_find(panel, LAYER_GALLERY))
        return;
    if (panel_shaded(panel)) {
        draw_colour_bar(&frame, panel_shaded(panel));
        paper_rectangle(page->paper, area);
    } else {
        paper_segment(page->paper, frame_point(&frame, (Point){0, 1}),
                      frame_point(&frame, (Point){0, 0}));
        paper_line(page->paper, frame_point(&frame, (Point){1, 0}));
    }
    paper_ink(page->paper, AXIS_INK);
    draw_upright_ticks(page->paper, &view->y, area, -1);
    draw_upright_label(page->paper, EDGE + FONT_SIZE / 2.0, area, panel->y.label);
    page->y += draw_x_axis(&frame);
}

/* Panels that share an x axis get the same margins. */
static void draw_run(Page *page, const PanelView *views, size_t count)
{
    double left = EDGE, right = EDGE;
    for (size_t i = 0; i < count && !panel_find(views[i].panel, LAYER_GALLERY); i++) {
        const Panel *panel = views[i].panel;
        Ticks ticks;
        find_upright_ticks(&views[i].y, plot_height(page, panel, page->width), &ticks);
        left = fmax(left, EDGE + (panel->y.label ? LINE : 0) + widest_label(page->paper, &ticks) +
                              TICK + 3 * PAD);
        right = MAX(right, EDGE + (panel_shaded(panel) ? BAR_ROOM : LINE));
    }
    for (size_t i = 0; i < count; i++)
        draw_panel(page, &views[i], left, right);
}

static void draw_page(Page *page, const Figure *figure)
{
    g_autofree PanelView *views = figure_views(figure);
    page->y = EDGE;
    for (size_t first = 0; first < figure->panels->len; first = views_run_end(views, first))
        draw_run(page, views + first, views_run_end(views, first) - first);
}

/* One column, unless names or numbers would be squeezed. */
static double wanted_width(const Panel *panel)
{
    const Layer *gallery = panel_find(panel, LAYER_GALLERY);
    const double each = panel_find(panel, LAYER_MATRIX) ? 24 : FONT_SIZE;
    const double width = gallery
                             ? (gallery->count > 40) * PAGE_WIDTH
                             : LONGEST_NAME + BAR_ROOM + each * (double)axis_categories(&panel->x);
    return CLAMP(width, COLUMN_WIDTH, PAGE_WIDTH);
}

static bool write_image(const Figure *figure, PaperKind kind, FILE *stream, GError **error)
{
    g_autoptr(Paper) scrap = paper_new(PAPER_PNG, 1, 1, error);
    if (!scrap)
        return false;
    Page page = {.paper = scrap, .width = COLUMN_WIDTH, .scrap = true};
    for (size_t i = 0; i < figure->panels->len; i++) {
        const Panel *panel = figure->panels->pdata[i];
        page.heaviest = MAX(page.heaviest, panel->weight);
        page.width = fmax(page.width, wanted_width(panel));
    }
    draw_page(&page, figure);
    g_autoptr(Paper) sheet = paper_new(kind, page.width, ceil(page.y), error);
    page.paper = sheet;
    page.scrap = false;
    draw_page(&page, figure);
    return paper_write(sheet, stream, error);
}

bool figure_export(const Figure *figure, const char *path, GError **error)
{
    PaperKind kind;
    if (!kind_of_path(path, &kind))
        return fail_usage(error, "%s: a figure's name must end in .png, .svg or .pdf", path);
    g_autoptr(Staged) staged = staged_open(path, error);
    if (!staged)
        return false;
    if (write_image(figure, kind, staged_stream(staged), error))
        return staged_commit(staged, error);
    g_prefix_error(error, "%s: ", path);
    return false;
}
