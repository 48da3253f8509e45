/* Each kind of layer on paper. All is cut to the plot here, in doubles, since cairo's fixed-point
 * coordinates would overflow in a deep zoom. */
#include "ui/report/page.h"

enum { BLACK = 0, WHITE = 0xffffff, GREY = 0x666666 };

static const double MARKER_RADIUS = 1.9;

static uint32_t series_colour(int series)
{
    /* Okabe and Ito's, without the yellow, which is faint on white; then three of Paul Tol's. */
    static const uint32_t COLOURS[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00,
                                       0x56b4e9, 0x444444, 0x882255, 0x999933, 0x332288};
    return COLOURS[(size_t)series % G_N_ELEMENTS(COLOURS)];
}

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
    uint32_t colour = 0;
    for (int shift = 16; shift >= 0; shift -= 8)
        colour = colour << 8 | (uint32_t)lround((1 - share) * (from >> shift & 0xff) +
                                                share * (to >> shift & 0xff));
    return colour;
}

uint32_t page_shade(double shade)
{
    /* At about even steps of CIE lightness, from 93 to 14. */
    static const uint32_t STOPS[] = {0xfde9a9, 0xfbb061, 0xea715c, 0xb63f7b, 0x6f2482, 0x24135a};
    const int last = G_N_ELEMENTS(STOPS) - 1, stop = step_at(shade, last);
    return blend(STOPS[stop], STOPS[stop + 1], shade > 0 ? MIN(shade, 1) * last - stop : 0);
}

/* Six shapes, first filled and then hollow. */
static void draw_marker(Paper *paper, int series, Point centre, double radius, double transparency)
{
    static const struct {
        double turn, size;
        int corners;
        bool crossed;
    } SHAPES[] = {{0, 1, 0, false},        {0.125, 1.3, 4, true}, {-0.25, 1.3, 3, false},
                  {0.125, 1.25, 4, false}, {0, 1.3, 4, false},    {0.25, 1.3, 3, false}};
    const size_t shape = (size_t)series % G_N_ELEMENTS(SHAPES);
    const bool crossed = SHAPES[shape].crossed, hollow = series / G_N_ELEMENTS(SHAPES) % 2;
    const double reach = radius * SHAPES[shape].size;
    if (!SHAPES[shape].corners)
        paper_circle(paper, centre, reach);
    for (int i = 0; i < SHAPES[shape].corners; i++) {
        const double turn = crossed && hollow ? 0 : SHAPES[shape].turn;
        const double angle = 2 * G_PI * (turn + (double)i / SHAPES[shape].corners);
        if (crossed)
            paper_move(paper, centre);
        paper_line(paper, (Point){centre.x + reach * cos(angle), centre.y + reach * sin(angle)});
    }
    if (!crossed)
        paper_close(paper);
    paper_ink(paper, (Ink){series_colour(series), crossed || hollow ? radius * 0.45 : 0,
                           !crossed && !hollow, false, transparency});
}

static Ink layer_ink(const Layer *layer)
{
    if (layer->kind == LAYER_LEVEL)
        return (Ink){GREY, 0.6, .dashed = true};
    if (layer->kind == LAYER_CURSOR)
        return (Ink){.colour = BLACK, .width = 0.6};
    if (layer->kind == LAYER_BARS)
        return (Ink){series_colour(layer->series), .filled = true};
    return (Ink){.colour = series_colour(layer->series), .width = 1};
}

void page_key(Paper *paper, const Layer *layer, Point left)
{
    const Point middle = {left.x + KEY_WIDTH / 2.0, left.y};
    if (layer->kind == LAYER_BARS)
        paper_rectangle(paper, (Area){left.x + 4, left.y - 2.5, KEY_WIDTH - 4, 5});
    else if (layer->kind != LAYER_SCATTER)
        paper_segment(paper, left, (Point){left.x + KEY_WIDTH, left.y});
    paper_ink(paper, layer_ink(layer));
    if (layer->kind == LAYER_LINE || layer->kind == LAYER_SCATTER)
        draw_marker(paper, layer->series, middle, MARKER_RADIUS, 0);
}

static void draw_error_bars(const Frame *frame, const Layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        Point ends[2];
        if (!layer_error_bar(frame->view, layer, i, &ends[0], &ends[1]))
            continue;
        paper_segment(frame->paper, frame_point(frame, ends[0]), frame_point(frame, ends[1]));
        for (int end = 0; end < 2; end++) {
            const Point at = frame_point(frame, ends[end]);
            if (ends[end].y > 1e-6 && ends[end].y < 1 - 1e-6) /* a bar that was cut has no cap */
                paper_segment(frame->paper, (Point){at.x - 1.5, at.y}, (Point){at.x + 1.5, at.y});
        }
    }
    paper_ink(frame->paper, (Ink){.colour = series_colour(layer->series), .width = 0.6});
}

static void draw_line(const Frame *frame, const Layer *layer)
{
    const double unseen = 0.15; /* points; shorter steps are merged */
    Point pen = {NAN, NAN};
    for (size_t i = 1; i < layer->count; i++) {
        Point a = view_place(frame->view, layer->points[i - 1]);
        Point b = view_place(frame->view, layer->points[i]);
        if (!clip_segment(&a, &b))
            continue;
        a = frame_point(frame, a);
        b = frame_point(frame, b);
        if (!(hypot(a.x - pen.x, a.y - pen.y) < unseen))
            paper_move(frame->paper, pen = a);
        if (hypot(b.x - pen.x, b.y - pen.y) >= unseen)
            paper_line(frame->paper, pen = b);
    }
    paper_ink(frame->paper, layer_ink(layer));
    draw_error_bars(frame, layer);
    double last = NAN;
    for (size_t i = 0; i < layer->count; i++) {
        const Point place = view_place(frame->view, layer->points[i]);
        if (line_has_marker(frame->view, layer, place, (int)frame->area.width / 7, &last))
            draw_marker(frame->paper, layer->series, frame_point(frame, place), MARKER_RADIUS, 0);
    }
}

/* The series take turns, so that the last does not hide the rest. */
static void draw_scatters(const Frame *frame)
{
    enum { TURNS = 64 };
    const Panel *panel = frame->view->panel;
    for (size_t turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < panel->layers->len; i++) {
            const Layer *layer = panel_layer(panel, i);
            for (size_t n = turn; n < layer->count && layer->kind == LAYER_SCATTER; n += TURNS) {
                const Point place = view_place(frame->view, layer->points[n]);
                if (is_in_plot(place))
                    draw_marker(frame->paper, layer->series, frame_point(frame, place),
                                layer->count > 200 ? 1.1 : MARKER_RADIUS, 0.3);
            }
        }
}

/* What the plot shows of the rectangle between two corners, given as values. */
static bool visible_area(const Frame *frame, Point one, Point other, Area *area)
{
    const Point a = view_place(frame->view, one), b = view_place(frame->view, other);
    const Point low = {fmax(MIN(a.x, b.x), 0), fmax(MIN(a.y, b.y), 0)};
    const Point high = {fmin(MAX(a.x, b.x), 1), fmin(MAX(a.y, b.y), 1)};
    const Point corner = frame_point(frame, (Point){low.x, high.y});
    *area = (Area){corner.x, corner.y, (high.x - low.x) * frame->area.width,
                   (high.y - low.y) * frame->area.height};
    return !isnan(a.x + a.y + b.x + b.y) && low.x <= high.x && low.y <= high.y;
}

static void draw_bars(const Frame *frame, const Layer *layer)
{
    const double width = 0.8 / panel_count(frame->view->panel, LAYER_BARS);
    const double offset = width * bars_rank(frame->view->panel, layer) - 0.4;
    for (size_t i = 0; i < layer->count; i++) {
        const double left = (double)i + offset;
        Area bar;
        if (visible_area(frame, (Point){left + 0.04 * width, 0},
                         (Point){left + 0.96 * width, layer->values[i]}, &bar))
            paper_rectangle(frame->paper, bar);
    }
    paper_ink(frame->paper, layer_ink(layer));
}

/* Each unbroken stretch is one outline: along the maxima, and back along the minima. */
static void draw_wave(const Frame *frame, const Layer *layer)
{
    const int columns = (int)(frame->area.width * PAPER_DPI / 72);
    g_autofree Point *lows = g_new(Point, columns);
    int count = 0;
    for (int i = 0; i <= columns; i++) {
        double low, high;
        if (i < columns && wave_column(frame->view, layer, i, columns, &low, &high)) {
            const double x = (i + 0.5) / columns;
            (count ? paper_line : paper_move)(frame->paper, frame_point(frame, (Point){x, high}));
            lows[count++] = frame_point(frame, (Point){x, low});
        } else {
            while (count)
                paper_line(frame->paper, lows[--count]);
        }
    }
    paper_ink(frame->paper, (Ink){series_colour(layer->series), 0.4, .filled = true});
}

static void draw_rule(const Frame *frame, const Layer *layer)
{
    const bool level = layer->kind == LAYER_LEVEL;
    const double at = scale_at(level ? &frame->view->y : &frame->view->x, layer->from);
    if (!is_on_scale(at))
        return;
    paper_segment(frame->paper, frame_point(frame, level ? (Point){0, at} : (Point){at, 0}),
                  frame_point(frame, level ? (Point){1, at} : (Point){at, 1}));
    paper_ink(frame->paper, layer_ink(layer));
}

static void ring(Paper *paper, Area area, double gap)
{
    paper_rectangle(
        paper, (Area){area.x - gap, area.y - gap, area.width + 2 * gap, area.height + 2 * gap});
    paper_ink(paper, (Ink){.colour = BLACK, .width = 0.8});
}

/* As an image, which keeps the file small however many boxes there are. */
static void draw_boxes(const Frame *frame, const Layer *layer)
{
    const int width = (int)(frame->area.width * PAPER_DPI / 72);
    const int height = (int)(frame->area.height * PAPER_DPI / 72);
    g_autofree uint8_t *dots = g_malloc0((size_t)width * height + RASTER_SLACK);
    g_autofree uint32_t *pixels = g_new(uint32_t, (size_t)width * height);
    uint32_t colours[SHADES + 1] = {0};
    raster_add_boxes(frame->view, layer, &(Raster){width, height, 3, dots});
    for (int i = 0; i < SHADES; i++)
        colours[i + 1] = 0xff000000 | page_shade((i + 0.5) / SHADES);
    for (int i = 0; i < width * height; i++)
        pixels[i] = colours[dots[i]];
    paper_image(frame->paper, frame->area, pixels, width, height);
    if (layer->chosen < 0)
        return;
    const Box box = layer->boxes[layer->chosen];
    Area area;
    if (visible_area(frame, (Point){box.left, box.bottom}, (Point){box.right, box.top}, &area))
        ring(frame->paper, area, 1.5);
}

static void draw_centred(Paper *paper, Area area, uint32_t colour, const char *text)
{
    if (area.height >= FONT_SIZE && paper_text_width(paper, false, text) < area.width)
        paper_text(paper, (Point){area.x + area.width / 2, area.y + area.height / 2},
                   (Lettering){.align = 0.5, .room = area.width, .colour = colour}, text);
}

static bool place_area(const Frame *frame, const Layer *matrix, size_t index, Area *area)
{
    const size_t row = index / matrix->length;
    const double x = (double)(index % matrix->length), y = (double)row;
    return visible_area(frame, (Point){x - 0.5, y - 0.5}, (Point){x + 0.5, y + 0.5}, area);
}

static void draw_matrix(const Frame *frame, const Layer *layer)
{
    const Scale shades = layer_shades(layer);
    const int detail =
        matrix_detail(layer, frame->area.width / (double)layer->length / DIGIT_WIDTH);
    Area area;
    for (size_t i = 0; i < layer->count; i++) {
        const double value = layer->values[i], shade = scale_at(&shades, value);
        if (isnan(value) || !place_area(frame, layer, i, &area))
            continue;
        if (value != 0) {
            paper_rectangle(frame->paper, area);
            paper_ink(frame->paper, (Ink){page_shade(shade), .filled = true});
        }
        if (detail >= 0) {
            const MatrixLabel label = matrix_label(layer, i, detail);
            draw_centred(frame->paper, area,
                         value == 0    ? 0x999999
                         : shade > 0.5 ? WHITE
                                       : BLACK,
                         value == 0 ? "0" : label.text);
        }
    }
    if (layer->chosen >= 0 && place_area(frame, layer, layer->chosen, &area))
        ring(frame->paper, area, 0);
}

static void draw_lanes(const Frame *frame, const Layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        const LaneSpan span = layer->spans[i];
        const uint32_t colour = series_colour(span.lane);
        Area area;
        if (!visible_area(frame, (Point){span.from, span.lane - 0.4},
                          (Point){span.to, span.lane + 0.4}, &area))
            continue;
        area.width = MAX(area.width, 0.3);
        paper_rectangle(frame->paper, area);
        paper_ink(frame->paper, (Ink){blend(colour, WHITE, 0.85), .filled = true});
        paper_rectangle(frame->paper, (Area){area.x, area.y + area.height, area.width,
                                             -span.confidence * area.height});
        paper_ink(frame->paper, (Ink){blend(colour, WHITE, span.label ? 0.4 : 0), .filled = true});
        draw_centred(frame->paper, area, BLACK, span.label);
        if ((ssize_t)i == layer->chosen)
            ring(frame->paper, area, 0);
    }
}

static void draw_gallery(const Frame *frame, const Layer *layer)
{
    const size_t columns = (size_t)(frame->area.width / TILE_WIDTH);
    const double pitch = frame->area.width / (double)columns;
    for (size_t i = 0; i < layer->count; i++) {
        const size_t row = i / columns;
        const Area tile = {frame->area.x + (double)(i % columns) * pitch + 3,
                           frame->area.y + (double)row * TILE_HEIGHT, pitch - 6, TILE_HEIGHT - 13};
        PanelView view = {0};
        Layer wave;
        gallery_curve(layer, i, &view, &wave);
        draw_wave(&(Frame){frame->paper, &view, tile}, &wave);
        paper_text(frame->paper, (Point){tile.x + tile.width / 2, tile.y + tile.height + 5.5},
                   (Lettering){.align = 0.5, .room = pitch - 2, .colour = GREY},
                   layer->captions ? layer->captions[i] : NULL);
        if ((ssize_t)i == layer->chosen)
            ring(frame->paper, tile, 1.5);
    }
}

void page_layers(const Frame *frame)
{
    static void (*const DRAW[LAYER_KINDS])(const Frame *, const Layer *) = {
        [LAYER_BOXES] = draw_boxes, [LAYER_MATRIX] = draw_matrix, [LAYER_GALLERY] = draw_gallery,
        [LAYER_LANES] = draw_lanes, [LAYER_BARS] = draw_bars,     [LAYER_WAVE] = draw_wave,
        [LAYER_LEVEL] = draw_rule,  [LAYER_LINE] = draw_line,     [LAYER_CURSOR] = draw_rule,
    };
    const Panel *panel = frame->view->panel;
    for (LayerKind kind = 0; kind < LAYER_KINDS; kind++)
        for (size_t i = 0; i < panel->layers->len && DRAW[kind]; i++)
            if (panel_layer(panel, i)->kind == kind)
                DRAW[kind](frame, panel_layer(panel, i));
    draw_scatters(frame);
}
