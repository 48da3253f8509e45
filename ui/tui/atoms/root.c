/* The start of the Atoms tab. */
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/views.h"

static void draw(G_GNUC_UNUSED View *view, Cells *cells, Rect area)
{
    draw_advice(cells, area, "See and hear a recording, atom by atom",
                "Enter\tchoose a recording\n"
                "n\tthe same from a form, with depth, windows and model\n"
                "1\topen a clip of a dataset\n"
                "3\tfollow a result down to what its classifier saw");
}

static void chosen(Bench *bench, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    bench_open(bench,
               atoms_view_new(bench, &(AtomsRequest){.clip.source.path = path, .title = name}));
}

static void browse(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, audio_browser_new(view->bench, chosen));
}

static void open_form(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, form_view_new(view->bench, "inspect"));
}

View *atoms_root_view_new(Bench *bench)
{
    static const Binding BINDINGS[] = {
        {"Enter", "choose a recording", "browse for a recording", browse, NULL},
        {"n", "form", "fill in the options of `inspect`", open_form, NULL},
        {0},
    };
    static const ViewOps OPS = {
        .about = "Matching pursuit writes audio as a sum of atoms: windowed cosines of eight "
                 "lengths. Any recording can be opened here, and nothing is stored.",
        .bindings = BINDINGS,
        .draw = draw,
    };
    View *view = view_new(bench, &OPS, sizeof *view, "Atoms");
    view->ready = true;
    return view;
}
