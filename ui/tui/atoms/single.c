/* One atom of a book: its waveform, its spectrum and its sound. */
#include "ui/tui/atoms/entries.h"

#include "ui/tui/atoms/pictures.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"

typedef struct {
    View view;
    Atom atom;
    int rate;
    double srr_db, share; /* after it; of the signal's energy */
    float *samples;
    Figure *figure;
} Single;

static Figure *make_figure(View *view)
{
    const Single *self = (Single *)view;
    const size_t count = (size_t)self->atom.window;
    Figure *figure = figure_new();
    figure_add_samples(figure, self->samples, count, self->rate, true);
    figure_add_spectrum(figure, self->samples, count, self->rate, true);
    return figure;
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Single *self = (Single *)view;
    const Atom atom = self->atom;
    g_autofree char *text =
        g_strdup_printf("%.1f Hz at %.3f s, with %.3g%% of the energy. Window %d, frame %d, bin "
                        "%d, amplitude %.4g.",
                        atom_frequency_hz(atom, self->rate), atom_time_s(atom, self->rate),
                        100 * self->share, atom.window, atom.frame, atom.bin, atom.amplitude);
    area = rect_inset(area, 1);
    draw_paragraph(cells, &area, STYLE(0), text);
    figure_draw(self->figure, cells, area);
}

static char *status(const View *view)
{
    return g_strdup_printf("SRR %.2f dB%s", ((const Single *)view)->srr_db,
                           player_is_playing(view) ? "  playing" : "");
}

static void play(View *view, G_GNUC_UNUSED Key key)
{
    const Single *self = (Single *)view;
    player_play_samples(view, self->samples, (size_t)self->atom.window, self->rate);
}

static void clear(View *view)
{
    g_free(((Single *)view)->samples);
    figure_free(((Single *)view)->figure);
}

View *single_atom_view_new(Bench *bench, const Breakdown *breakdown, size_t rank)
{
    static const Binding BINDINGS[] = {
        {"p", "play", "hear this atom alone, at a fixed level", play, NULL},
        {"Enter", NULL, NULL, play, NULL},
        {0},
    };
    static const ViewOps OPS = {
        .about = "An atom is a cosine under a sine window. The longer the window, the narrower its "
                 "band.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .figure = make_figure,
        .clear = clear,
    };
    Single *self = view_new(bench, &OPS, sizeof *self, "atom %zu", rank);
    self->atom = breakdown->book.atoms[rank - 1];
    self->rate = breakdown->tape->rate;
    self->srr_db = breakdown_srr_db(breakdown, rank);
    self->share = pow(self->atom.amplitude, 2) / breakdown->outline->energy[VOICE_SIGNAL];
    self->samples = atom_samples(breakdown->bases, self->atom);
    self->figure = make_figure(&self->view);
    self->view.ready = true;
    return &self->view;
}
