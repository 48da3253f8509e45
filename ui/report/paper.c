#include "ui/report/paper.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

// clang-format off
#define ROUTINES(X) \
    X(cairo_arc) X(cairo_close_path) X(cairo_create) X(cairo_destroy) X(cairo_fill_preserve) \
    X(cairo_font_options_create) X(cairo_font_options_destroy) \
    X(cairo_font_options_set_antialias) X(cairo_font_options_set_hint_metrics) \
    X(cairo_font_options_set_hint_style) X(cairo_get_source) X(cairo_image_surface_create) \
    X(cairo_image_surface_get_data) X(cairo_line_to) X(cairo_move_to) X(cairo_new_path) \
    X(cairo_new_sub_path) X(cairo_paint) X(cairo_pattern_set_filter) \
    X(cairo_pdf_surface_create_for_stream) X(cairo_rectangle) X(cairo_restore) X(cairo_rotate) \
    X(cairo_save) X(cairo_scale) X(cairo_select_font_face) X(cairo_set_dash) \
    X(cairo_set_font_options) X(cairo_set_font_size) X(cairo_set_line_join) \
    X(cairo_set_line_width) X(cairo_set_source_rgba) X(cairo_set_source_surface) \
    X(cairo_show_text) X(cairo_status) X(cairo_status_to_string) X(cairo_stroke) \
    X(cairo_surface_destroy) X(cairo_surface_finish) X(cairo_surface_mark_dirty) \
    X(cairo_surface_status) X(cairo_surface_write_to_png_stream) \
    X(cairo_svg_surface_create_for_stream) X(cairo_text_extents) X(cairo_translate)
// clang-format on

#define DECLARE(routine) __typeof__(routine) *(routine);
static struct {
    ROUTINES(DECLARE)
} api;

static pthread_once_t loading = PTHREAD_ONCE_INIT;
static char *load_failure;

struct Paper {
    PaperKind kind;
    cairo_surface_t *surface;
    cairo_t *cairo;
    GString *bytes;
    /* cairo would turn letters into outlines, which cannot be searched or edited. */
    GString *svg_texts;
};

/* LeakSanitizer calls this. fontconfig keeps its settings for good, by offsets that it cannot
 * follow. */
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
__attribute__((weak)) const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}
// NOLINTEND(bugprone-reserved-identifier)

static void *find(void *library, const char *name)
{
    void *routine = library ? dlsym(library, name) : NULL;
    if (!routine && !load_failure)
        load_failure = g_strdup(dlerror());
    return routine;
}

static void load(void)
{
    void *library = dlopen("libcairo.so.2", RTLD_LAZY | RTLD_LOCAL);
#define FIND(routine) api.routine = find(library, #routine);
    ROUTINES(FIND)
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned length)
{
    g_string_append_len(bytes, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

static void set_colour(const Paper *paper, uint32_t colour, double transparency)
{
    api.cairo_set_source_rgba(paper->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                              (colour & 0xff) / 255.0, 1 - transparency);
}

/* Without hinting, a text has the same width on every kind of sheet. */
static void prepare(const Paper *paper)
{
    cairo_font_options_t *options = api.cairo_font_options_create();
    api.cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    api.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    api.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    api.cairo_set_font_options(paper->cairo, options);
    api.cairo_font_options_destroy(options);
    api.cairo_set_font_size(paper->cairo, FONT_SIZE);
    api.cairo_set_line_join(paper->cairo, CAIRO_LINE_JOIN_ROUND);
    set_colour(paper, 0xffffff, 0);
    api.cairo_paint(paper->cairo);
}

Paper *paper_new(PaperKind kind, double width, double height, GError **error)
{
    pthread_once(&loading, load);
    if (load_failure) {
        fail(error, "%s; install cairo (libcairo2 in Debian)", load_failure);
        return NULL;
    }
    const double zoom = kind == PAPER_PNG ? PAPER_DPI / 72.0 : 1;
    Paper *paper = g_new(Paper, 1);
    *paper = (Paper){.kind = kind, .bytes = g_string_new(NULL), .svg_texts = g_string_new(NULL)};
    if (kind == PAPER_PNG)
        paper->surface = api.cairo_image_surface_create(
            CAIRO_FORMAT_RGB24, (int)lround(width * zoom), (int)lround(height * zoom));
    else if (kind == PAPER_SVG)
        paper->surface =
            api.cairo_svg_surface_create_for_stream(collect, paper->bytes, width, height);
    else
        paper->surface =
            api.cairo_pdf_surface_create_for_stream(collect, paper->bytes, width, height);
    paper->cairo = api.cairo_create(paper->surface);
    api.cairo_scale(paper->cairo, zoom, zoom);
    prepare(paper);
    return paper;
}

void paper_free(Paper *paper)
{
    if (!paper)
        return;
    api.cairo_destroy(paper->cairo);
    api.cairo_surface_destroy(paper->surface);
    g_string_free(paper->bytes, true);
    g_string_free(paper->svg_texts, true);
    g_free(paper);
}

bool paper_write(Paper *paper, FILE *stream, GError **error)
{
    cairo_status_t status = api.cairo_status(paper->cairo);
    if (!status && paper->kind == PAPER_PNG)
        status = api.cairo_surface_write_to_png_stream(paper->surface, collect, paper->bytes);
    api.cairo_surface_finish(paper->surface);
    status = status ? status : api.cairo_surface_status(paper->surface);
    if (status)
        return fail(error, "%s", api.cairo_status_to_string(status));
    GString *bytes = paper->bytes;
    if (paper->kind == PAPER_SVG)
        g_string_insert(bytes, g_strrstr(bytes->str, "</svg>") - bytes->str, paper->svg_texts->str);
    fwrite(bytes->str, 1, bytes->len, stream);
    return true;
}

void paper_move(Paper *paper, Point to)
{
    api.cairo_move_to(paper->cairo, to.x, to.y);
}

void paper_line(Paper *paper, Point to)
{
    api.cairo_line_to(paper->cairo, to.x, to.y);
}

void paper_close(Paper *paper)
{
    api.cairo_close_path(paper->cairo);
}

void paper_segment(Paper *paper, Point from, Point to)
{
    paper_move(paper, from);
    paper_line(paper, to);
}

void paper_rectangle(Paper *paper, Area area)
{
    api.cairo_rectangle(paper->cairo, area.x, area.y, area.width, area.height);
}

void paper_circle(Paper *paper, Point centre, double radius)
{
    api.cairo_new_sub_path(paper->cairo);
    api.cairo_arc(paper->cairo, centre.x, centre.y, radius, 0, 2 * G_PI);
}

void paper_ink(Paper *paper, Ink ink)
{
    static const double DASHES[] = {3, 2};
    set_colour(paper, ink.colour, ink.transparency);
    if (ink.filled)
        api.cairo_fill_preserve(paper->cairo);
    if (ink.width > 0) {
        api.cairo_set_line_width(paper->cairo, ink.width);
        api.cairo_set_dash(paper->cairo, DASHES, ink.dashed ? 2 : 0, 0);
        api.cairo_stroke(paper->cairo);
    }
    api.cairo_new_path(paper->cairo);
}

void paper_image(Paper *paper, Area area, const uint32_t *pixels, int width, int height)
{
    cairo_surface_t *image = api.cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    unsigned char *data = api.cairo_image_surface_get_data(image);
    if (data) /* else the image's fault passes to the sheet below */
        memcpy(data, pixels, sizeof *pixels * width * height);
    api.cairo_surface_mark_dirty(image);
    api.cairo_save(paper->cairo);
    api.cairo_translate(paper->cairo, area.x, area.y);
    api.cairo_scale(paper->cairo, area.width / width, area.height / height);
    api.cairo_set_source_surface(paper->cairo, image, 0, 0);
    api.cairo_pattern_set_filter(api.cairo_get_source(paper->cairo), CAIRO_FILTER_NEAREST);
    api.cairo_paint(paper->cairo);
    api.cairo_restore(paper->cairo);
    api.cairo_surface_destroy(image);
}

double paper_text_width(Paper *paper, bool bold, const char *text)
{
    cairo_text_extents_t extents;
    api.cairo_select_font_face(paper->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                               bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    api.cairo_text_extents(paper->cairo, text ? text : "", &extents);
    return extents.x_advance;
}

static char *cut_to_fit(Paper *paper, Lettering lettering, const char *text)
{
    enum { MOST_CHARACTERS = 400 }; /* more than any sheet has room for */
    const glong length = g_utf8_strlen(text, -1);
    for (glong kept = MIN(length, MOST_CHARACTERS);; kept--) {
        const int bytes = (int)(g_utf8_offset_to_pointer(text, kept) - text);
        char *cut = g_strdup_printf("%.*s%s", bytes, text, kept < length ? "…" : "");
        if (!kept || paper_text_width(paper, lettering.bold, cut) <= lettering.room + 0.01)
            return cut;
        g_free(cut);
    }
}

void paper_text(Paper *paper, Point place, Lettering lettering, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *cut = cut_to_fit(paper, lettering, text);
    const double baseline = 0.36 * FONT_SIZE;
    if (paper->kind == PAPER_SVG) {
        static const char *const ANCHORS[] = {"start", "middle", "end"};
        g_autofree char *escaped = g_markup_escape_text(cut, -1);
        g_string_append_printf(
            paper->svg_texts,
            "<text transform=\"translate(%.2f %.2f)%s\" y=\"%.2f\" font-family=\"sans-serif\" "
            "font-size=\"%d\"%s text-anchor=\"%s\" fill=\"#%06x\">%s</text>\n",
            place.x, place.y, lettering.upwards ? " rotate(-90)" : "", baseline, FONT_SIZE,
            lettering.bold ? " font-weight=\"bold\"" : "", ANCHORS[(int)(2 * lettering.align)],
            lettering.colour, escaped);
        return;
    }
    const double width = paper_text_width(paper, lettering.bold, cut);
    api.cairo_save(paper->cairo);
    api.cairo_translate(paper->cairo, place.x, place.y);
    api.cairo_rotate(paper->cairo, lettering.upwards ? -G_PI / 2 : 0);
    api.cairo_move_to(paper->cairo, -lettering.align * width, baseline);
    set_colour(paper, lettering.colour, 0);
    api.cairo_show_text(paper->cairo, cut);
    api.cairo_new_path(paper->cairo);
    api.cairo_restore(paper->cairo);
}
