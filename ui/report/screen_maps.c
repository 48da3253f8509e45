/* Shaded maps and matrices in cells. */
#include "ui/report/screen.h"

#include <stdio.h>

/* From violet to gold, ever lighter, and clear of both black and white. */
static const Colour RAMP[] = {55, 91, 127, 162, 167, 203, 209, 208, 214, 220};
enum { RAMP_STEPS = G_N_ELEMENTS(RAMP), FIRST_LIGHT_STEP = 4, BLACK = 16, WHITE = 231 };

static bool has_ramp(const Cells *cells)
{
    return cells->colours >= 256 && !cells->ascii;
}

static Colour ramp_colour(double shade)
{
    return RAMP[step_at(shade, RAMP_STEPS)];
}

void screen_put_shade(Cells *cells, int x, int y, double shade, gunichar shape)
{
    Style style = STYLE(0);
    if (cells->colours >= 256)
        style.foreground = ramp_colour(shade);
    const gunichar dense = cells->ascii ? U".:+*#"[step_at(shade, 5)] : U"░▒▓█"[step_at(shade, 4)];
    cells_put(cells, x, y, style, has_ramp(cells) ? shape : dense);
}

static double dot_shade(uint8_t dot)
{
    return (dot - 0.5) / SHADES;
}

static void put_halves(Cells *cells, int x, int y, uint8_t upper, uint8_t lower)
{
    Style style = {ramp_colour(dot_shade(upper ? upper : lower)), COLOUR_DEFAULT, 0};
    if (upper && lower)
        style.background = ramp_colour(dot_shade(lower));
    cells_put(cells, x, y, style, upper ? U'▀' : U'▄');
}

/* The chosen box takes the text's colour, and an arrow on each side points it out. */
static void point_out(const Plot *plot, Rect dots)
{
    const Rect rect = plot->rect;
    const int x = rect.x + dots.x, middle = rect.y + (dots.y + dots.height / 2) / 2;
    for (int row = dots.y / 2; 2 * row < dots.y + dots.height; row++) {
        const bool upper = 2 * row >= dots.y, lower = 2 * row + 1 < dots.y + dots.height;
        const gunichar block = upper && lower ? U'█' : upper ? U'▀' : U'▄';
        cells_fill(plot->cells, (Rect){x, rect.y + row, dots.width, 1}, STYLE(STYLE_BOLD),
                   plot->cells->ascii ? '@' : block);
    }
    if (dots.x > 0)
        cells_put(plot->cells, x - 1, middle, STYLE(STYLE_BOLD), U'▸');
    if (dots.x + dots.width < rect.width)
        cells_put(plot->cells, x + dots.width, middle, STYLE(STYLE_BOLD), U'◂');
}

void screen_boxes(const Plot *plot, const Layer *layer)
{
    const Rect rect = plot->rect;
    g_autofree uint8_t *dots = g_malloc0((size_t)2 * rect.width * rect.height + RASTER_SLACK);
    const Raster raster = {rect.width, 2 * rect.height, 1, dots};
    raster_add_boxes(plot->view, layer, &raster);
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++) {
            const uint8_t upper = dots[2 * y * rect.width + x];
            const uint8_t lower = dots[(2 * y + 1) * rect.width + x];
            if (!upper && !lower)
                continue;
            if (has_ramp(plot->cells))
                put_halves(plot->cells, rect.x + x, rect.y + y, upper, lower);
            else
                screen_put_shade(plot->cells, rect.x + x, rect.y + y, dot_shade(MAX(upper, lower)),
                                 U'█');
        }
    Rect chosen;
    if (layer->kind == LAYER_BOXES && layer->chosen >= 0 &&
        box_dots(plot->view, layer->boxes[layer->chosen], &raster, &chosen))
        point_out(plot, chosen);
}

/* The part of a matrix that shows along one side. */
typedef struct {
    int total, first, shown;
    int size; /* the cells for each place */
    int chosen;
} Side;

typedef struct {
    Cells *cells;
    const Panel *panel;
    const Layer *layer;
    Scale shades;
    int gutter, x, y; /* x and y are the first place's */
    Side across, down;
    int detail, field; /* numbers end together, in a field this wide in the middle of a place */
    bool numbered; /* columns are too narrow for names, so they have numbers, which rows explain */
} Grid;

/* What does not fit scrolls, to keep the chosen place in the middle. */
static Side fit_side(int total, int room, int least, int most, int chosen)
{
    const int size = MIN(room, CLAMP(room / total, least, most)), shown = MIN(total, room / size);
    return (Side){total, CLAMP(chosen - shown / 2, 0, total - shown), shown, size, chosen};
}

static int widest(const Cells *cells, const char *const *names)
{
    int width = 0;
    for (; *names; names++) {
        const int columns = cells_text_width(cells, *names);
        width = MAX(width, columns);
    }
    return width;
}

static void draw_in_field(const Grid *grid, int x, int y, Style style, const char *text)
{
    const int size = grid->across.size, width = cells_text_width(grid->cells, text);
    const int field = MIN(size, MAX(grid->field, width));
    screen_text(grid->cells, x + (size - field + 1) / 2, y, field, grid->detail == 2 ? 0.5 : 1,
                style, text);
}

static void draw_place(const Grid *grid, size_t index, Rect rect)
{
    Cells *cells = grid->cells;
    const double value = grid->layer->values[index], shade = scale_at(&grid->shades, value);
    const bool empty = value == 0 || isnan(value), chosen = (ssize_t)index == grid->layer->chosen;
    const int middle = rect.y + (rect.height - 1) / 2;
    Style style = STYLE(empty ? STYLE_DIM : shade > 0.5 ? STYLE_BOLD : 0);
    if (!empty && has_ramp(cells))
        style = (Style){step_at(shade, RAMP_STEPS) < FIRST_LIGHT_STEP ? WHITE : BLACK,
                        ramp_colour(shade), 0};
    if (chosen)
        style = STYLE(STYLE_REVERSE | STYLE_BOLD);
    cells_fill(cells, rect, style, ' ');
    const MatrixLabel label = matrix_label(grid->layer, index, MAX(grid->detail, 0));
    if (empty)
        draw_in_field(grid, rect.x, middle, style, isnan(value) ? "" : "·");
    else if (grid->detail >= 0)
        draw_in_field(grid, rect.x, middle, style, label.text);
    else
        for (int i = 0; i < rect.width * rect.height && !chosen; i++)
            screen_put_shade(cells, rect.x + i % rect.width, rect.y + i / rect.width, shade, U'█');
    if (chosen && rect.width >= grid->field + 2) {
        cells_put(cells, rect.x, middle, style, '[');
        cells_put(cells, rect.x + rect.width - 1, middle, style, ']');
    }
}

static void draw_names(const Grid *grid)
{
    const Side across = grid->across, down = grid->down;
    const int digits = snprintf(NULL, 0, "%d", across.total);
    for (int i = 0; i < down.shown; i++) {
        const int row = down.first + i, y = grid->y + i * down.size + (down.size - 1) / 2;
        const Style style = STYLE(row == down.chosen ? STYLE_BOLD : 0);
        const int number = grid->numbered ? digits + 1 : 0, x = grid->x - grid->gutter;
        char text[16];
        snprintf(text, sizeof text, "%d", row + 1);
        screen_text(grid->cells, x, y, number - 1, 1, STYLE(STYLE_DIM), text);
        cells_text(grid->cells, x + number, y, grid->gutter - number - 1, style,
                   grid->panel->y.categories[row]);
        if (row == down.chosen)
            cells_put(grid->cells, grid->x - 1, y, style, U'▸');
    }
    const int stride = !grid->numbered || across.size > digits ? 1 : across.size > 1 ? 2 : 5;
    for (int i = 0; i < across.shown; i += stride) {
        const int column = across.first + i, x = grid->x + i * across.size, y = grid->y - 1;
        const Style style = STYLE(column == across.chosen ? STYLE_BOLD : 0);
        const char *name = grid->panel->x.categories[column];
        char number[16];
        snprintf(number, sizeof number, "%d", column + 1);
        if (!grid->numbered)
            screen_text(grid->cells, x + 1, y, across.size - 1, 0.5, style, name);
        else if (stride == 1)
            draw_in_field(grid, x, y, style, number);
        else if ((across.shown - i) * across.size >= digits)
            cells_text(grid->cells, x, y, digits, style, number);
    }
}

/* Arrows say where a matrix that scrolls goes on. */
static void draw_arrows(const Grid *grid)
{
    const Side across = grid->across, down = grid->down;
    const Style style = STYLE(STYLE_BOLD);
    if (across.first)
        cells_put(grid->cells, grid->x - 1, grid->y - 1, style, U'←');
    if (across.first + across.shown < across.total)
        cells_put(grid->cells, grid->x + across.shown * across.size, grid->y - 1, style, U'→');
    if (down.first)
        cells_put(grid->cells, grid->x - 1, grid->y, style, U'↑');
    if (down.first + down.shown < down.total)
        cells_put(grid->cells, grid->x - 1, grid->y + down.shown * down.size - 1, style, U'↓');
}

static void lay_out(Grid *grid, Rect rect, int corner_width)
{
    const Axis *x = &grid->panel->x, *y = &grid->panel->y;
    const int columns = (int)grid->layer->length, rows = (int)grid->layer->count / columns;
    const int chosen = (int)grid->layer->chosen;
    const int x_names = widest(grid->cells, x->categories),
              names = widest(grid->cells, y->categories);
    const int brief = matrix_label_width(grid->layer, 0) + 1;
    const int full = matrix_label_width(grid->layer, 2) + 3;
    const bool roomy = rect.width - corner_width > columns * MAX(full, x_names + 1);
    grid->gutter = MIN(MAX(names, roomy ? corner_width : 0) + 1, rect.width / 3);
    grid->numbered = (rect.width - grid->gutter) / columns <= MIN(x_names, 4) &&
                     g_strv_equal(x->categories, y->categories);
    if (grid->numbered)
        grid->gutter = MIN(names + 2 + snprintf(NULL, 0, "%d", columns), rect.width / 3);
    const int least = chosen < 0 || rect.width - grid->gutter >= 2 * columns ? 1 : brief,
              most = MAX(MAX(full, 9), MIN(x_names + 2, 16));
    grid->across = fit_side(columns, rect.width - grid->gutter, MIN(least, most), most,
                            chosen < 0 ? -1 : chosen % columns);
    if (grid->across.shown < columns) /* leaves a column for the arrow */
        grid->across =
            fit_side(columns, rect.width - grid->gutter - 1, least, most, grid->across.chosen);
    grid->down = fit_side(rows, rect.height - 1, 1, 3, chosen < 0 ? -1 : chosen / columns);
    if (grid->down.size == 2 || grid->across.size < 6)
        grid->down.size = 1; /* a number cannot stand in the middle of two rows */
    grid->detail = matrix_detail(grid->layer, grid->across.size - 1);
    /* In ASCII, ± takes two columns. */
    grid->field = grid->detail < 0 ? 1
                                   : matrix_label_width(grid->layer, grid->detail) +
                                         (grid->detail == 2 && grid->cells->ascii);
    grid->x = rect.x + grid->gutter;
    grid->y = rect.y + 1;
}

void screen_matrix(const Plot *plot, const Layer *layer)
{
    const Panel *panel = plot->view->panel;
    const Rect rect = plot->rect;
    Grid grid = {plot->cells, panel, layer, .shades = layer_shades(layer)};
    g_autofree char *corner = panel->x.label && panel->y.label
                                  ? g_strdup_printf("%s \\ %s", panel->y.label, panel->x.label)
                                  : NULL;
    const int corner_width = cells_text_width(plot->cells, corner);
    const bool tiny = rect.width < 15 || rect.height < 2;
    if (!tiny)
        lay_out(&grid, rect, corner_width);
    /* With no place to scroll to, a matrix that does not fit is shown whole, as a map. */
    if (tiny || (layer->chosen < 0 && (size_t)grid.across.shown * grid.down.shown < layer->count)) {
        const int top = !tiny && corner, height = rect.height - top;
        const Rect square = {rect.x, rect.y + top, MIN(rect.width, 3 * height), height};
        cells_text(plot->cells, rect.x, rect.y, top * rect.width, STYLE(STYLE_DIM), corner);
        screen_boxes(&(Plot){plot->cells, plot->view, square}, layer);
        return;
    }
    if (corner_width < grid.gutter)
        cells_text(plot->cells, rect.x, rect.y, corner_width, STYLE(STYLE_DIM), corner);
    draw_names(&grid);
    draw_arrows(&grid);
    for (int y = 0; y < grid.down.shown; y++)
        for (int x = 0; x < grid.across.shown; x++)
            draw_place(&grid, (grid.down.first + y) * layer->length + grid.across.first + x,
                       (Rect){grid.x + x * grid.across.size, grid.y + y * grid.down.size,
                              grid.across.size, grid.down.size});
}
