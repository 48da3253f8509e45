/* A test clip as a result's classifier saw it: its frames, their votes, and the chosen frame's
 * book or codes. */
#include "ui/tui/atoms/evidence.h"

#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"

typedef struct {
    View view;
    Heard heard;
    Look look;
    size_t book;   /* which of a frame's books to show */
    bool entering; /* Enter was pressed before the frame had come */
    double playing_from_s;
} Frames;

static bool is_current(const Frames *self)
{
    return self->look.ballot && self->look.book == self->book &&
           (ssize_t)self->look.row == sheet_row(self->view.sheet);
}

static void open_code(View *view, G_GNUC_UNUSED Key key)
{
    const Frames *self = (Frames *)view;
    const Ballot *ballot = self->look.ballot;
    g_autofree char *title =
        g_strdup_printf("codes from %.2f s", (double)ballot->start / self->heard.tape->rate);
    const CodeRequest request = {
        self->heard.codebook, ballot->tape,
        (size_t)(place_at(&self->heard, self->look.row).start - ballot->start), -1,
        self->heard.provenance.uses_test_labels};
    bench_open(view->bench, code_view_new(view->bench, title, request));
}

static char *frame_name(const Look *look)
{
    const char *name = exhibit_of(look).name;
    return g_strdup_printf("frame %zu%s%s", look->row + 1, name ? ", " : "", name ? name : "");
}

static void open_frame(View *view, Key key)
{
    Frames *self = (Frames *)view;
    self->entering = !is_current(self);
    if (self->entering)
        return;
    const Exhibit exhibit = exhibit_of(&self->look);
    g_autofree char *title = frame_name(&self->look);
    /* The model takes audio, and not a filtered copy of it. */
    const Provenance provenance = {exhibit.name ? NULL : self->heard.provenance.judge,
                                   self->heard.provenance.uses_test_labels};
    if (!self->look.selection)
        open_code(view, key);
    else
        bench_open(view->bench,
                   atoms_view_of_breakdown(view->bench, title, exhibit.breakdown, provenance));
}

static void looked(View *view, void *data)
{
    Frames *self = (Frames *)view;
    look_clear(&self->look);
    self->look = *(Look *)data;
    *(Look *)data = (Look){0};
    if (self->entering && view_has_focus(view))
        open_frame(view, K_ENTER);
    self->entering = false;
}

static void cursor_moved(View *view)
{
    static const LoadOps LOOK = {look_run, looked, look_free, false};
    Frames *self = (Frames *)view;
    self->entering = false;
    if (!view_has_row(view))
        return;
    const size_t row = (size_t)sheet_row(view->sheet);
    const Look look = {tape_ref(self->heard.tape),
                       codebook_ref(self->heard.codebook),
                       judge_ref(self->heard.provenance.judge),
                       g_array_ref(self->heard.votes->places),
                       .row = row,
                       .book = self->book};
    view_load(view, &LOOK, g_memdup2(&look, sizeof look));
}

static void heard_all(View *view, void *data)
{
    Frames *self = (Frames *)view;
    self->heard = *(Heard *)data;
    *(Heard *)data = (Heard){0};
    sheet_set_table(view->sheet, g_steal_pointer(&self->heard.table));
    view->ready = true;
}

static Figure *votes_figure(const Frames *self, double cursor_s)
{
    const Heard *heard = &self->heard;
    const Axis time = lens_time((Lens){0}, (double)heard->outline->samples / heard->tape->rate);
    const char *names[MOST_LANES + 1] = {0};
    int lanes = 0;
    for (; heard->lanes[lanes] >= 0; lanes++)
        names[lanes] = judge_class(heard->provenance.judge, heard->lanes[lanes]);
    Figure *figure = figure_new();
    Panel *wave = figure_add_panel(figure, NULL, time, (Axis){0}, 2);
    panel_add_outline(wave, heard->outline, VOICE_SIGNAL, heard->tape->rate);
    Panel *votes = figure_add_panel(figure, NULL, time, (Axis){.categories = names}, lanes / 2.0);
    panel_add_lanes(votes, (void *)heard->spans->data, heard->spans->len, -1);
    panel_add_moment(wave, cursor_s);
    panel_add_moment(votes, cursor_s);
    return figure;
}

static Figure *export_figure(View *view)
{
    return votes_figure((Frames *)view, NAN);
}

static void draw_verdict(const Heard *heard, Cells *cells, Rect line)
{
    const Judge *judge = heard->provenance.judge;
    const bool right = heard->verdict.label == heard->request.truth;
    const Clip *clip = &heard->tape->clip;
    size_t agreeing = 0;
    for (guint i = 0; i < heard->spans->len; i++)
        agreeing += g_array_index(heard->spans, LaneSpan, i).lane == 0;
    draw_text(cells, &line, right ? STYLE_GOOD : STYLE_BAD, "%s, said %s",
              judge_class(judge, heard->request.truth), judge_class(judge, heard->verdict.label));
    if (heard->verdict.label >= 0)
        draw_text(cells, &line, STYLE(0), " %.2f", heard->verdict.confidence);
    if (clip->noise != NOISE_NONE && isinf(clip->snr_db))
        draw_text(cells, &line, STYLE_WARNING, "  noise alone");
    else if (clip->noise != NOISE_NONE)
        draw_text(cells, &line, STYLE_WARNING, "  noise at %g dB", clip->snr_db);
    if (clip->under.path)
        draw_text(cells, &line, STYLE_WARNING, "  mixed at %.1f dB", clip->under_db);
    draw_text(cells, &line, STYLE(0), "  %zu of %u votes right", agreeing, heard->spans->len);
}

static void draw_book(const Frames *self, Cells *cells, Rect area)
{
    const Look *look = &self->look;
    if (!look->ballot)
        return;
    g_autofree char *name = frame_name(look);
    if (look->ballot->used)
        area = draw_pane(cells, area, false, "Book of %s", name);
    else if (look->selection)
        area =
            draw_pane(cells, area, false, "Atoms, not used by %s", look->judge->model->spec.name);
    else
        area = draw_pane(cells, area, false, "Codes from %.2f s, by centroid",
                         (double)look->ballot->start / look->tape->rate);
    g_autoptr(Figure) figure = look_figure(look);
    figure_draw(figure, cells, rect_inset(area, 1));
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Frames *self = (Frames *)view;
    draw_provenance(self->heard.provenance, cells, &area);
    draw_verdict(&self->heard, cells, rect_inset(rect_take_top(&area, 1), 1));
    double cursor_s = self->playing_from_s + player_position(view);
    if (isnan(cursor_s) && view_has_row(view)) {
        const Place place = place_at(&self->heard, (size_t)sheet_row(view->sheet));
        cursor_s = ((double)place.start + place.length / 2.0) / self->heard.tape->rate;
    }
    g_autoptr(Figure) votes = votes_figure(self, cursor_s);
    figure_draw(votes, cells, rect_inset(rect_take_top(&area, CLAMP(area.height / 3, 4, 16)), 1));
    const Rect list = draw_split(cells, &area, MIN(area.width * 9 / 20, 50));
    sheet_draw(view->sheet, cells, draw_pane(cells, list, false, "Frames"));
    draw_book(self, cells, area);
}

static char *status(const View *view)
{
    const Look *look = &((const Frames *)view)->look;
    if (!look->atoms)
        return g_strdup("SRR none");
    return g_strdup_printf("SRR %.2f dB  %zu atoms", look->srr_db, look->atoms);
}

static void step(View *view, Key key)
{
    const size_t row = (size_t)sheet_row(view->sheet);
    const size_t next = key == '.' ? row + 1 : row - 1;
    if (next < table_rows(sheet_table(view->sheet)) && sheet_go_to(view->sheet, next))
        cursor_moved(view);
}

static void open_whole(View *view, G_GNUC_UNUSED Key key)
{
    const Heard *heard = &((Frames *)view)->heard;
    const BreakdownPlan plan = {.depth = ballot_depth(heard->provenance.judge->model)};
    bench_open(view->bench,
               atoms_view_of_tape(view->bench, "whole", heard->tape, plan, heard->provenance));
}

static void play(View *view, Key key)
{
    Frames *self = (Frames *)view;
    Tape *tape = self->heard.tape;
    const Place place = key == 'f' ? place_at(&self->heard, self->look.row) : (Place){0};
    g_autoptr(Tape) clean = tape_of_clip(&(Clip){.source = tape->clip.source}, tape->rate);
    self->playing_from_s = (double)place.start / tape->rate;
    player_play_tape(view, key == 'P' ? clean : tape, (size_t)place.start,
                     key == 'f' ? (size_t)place.length : SIZE_MAX);
}

static bool has_frame(const View *view)
{
    return is_current((const Frames *)view);
}

static void next_book(View *view, G_GNUC_UNUSED Key key)
{
    ((Frames *)view)->book++;
    cursor_moved(view);
}

static bool has_books(const View *view)
{
    const Ballot *ballot = ((const Frames *)view)->look.ballot;
    return ballot && ballot->books->len > 1;
}

static bool has_code(const View *view)
{
    return has_frame(view) && ((const Frames *)view)->heard.codebook;
}

static Style style_row(const View *view, const Table *table, size_t row)
{
    const Heard *heard = &((const Frames *)view)->heard;
    const Rows *probabilities = heard->votes->probabilities;
    if (isnan(table_get(table, row, "confidence").number))
        return STYLE(STYLE_DIM);
    const int best = classifier_best(rows_values(probabilities, row), probabilities->columns);
    return best == heard->request.truth ? STYLE(0) : STYLE_WARNING;
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    heard_clear(&((Frames *)view)->heard);
    look_clear(&((Frames *)view)->look);
}

View *frames_view_new(Bench *bench, const AtomsRequest *request)
{
    static const Binding BINDINGS[] = {
        {"Enter", "its atoms", "step through this frame's own atoms", open_frame, view_has_row},
        {", .", "step", "the frame before or after", step, view_has_row},
        {"b", "other book", "the next of the books that the features use", next_book, has_books},
        {"a", "whole clip", "decompose the whole clip as one", open_whole, NULL},
        {"p", "play", "play the clip as it was tested", play, NULL},
        {"f", "play frame", "play this frame", play, has_frame},
        {"P", "play clean", "play the recording itself", play, NULL},
        {"c", "codes", "step through this frame's OMP codes", open_code, has_code},
        {0},
    };
    static const LoadOps HEAR = {heard_run, heard_all, heard_free, false};
    static const ViewOps OPS = {
        .about =
            "Each frame is brought to one level, analysed on its own and given a vote, unless "
            "it is 40 dB under the loudest. A vote stands as tall as its confidence. The model "
            "is the one that this clip's fold was tested with.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .figure = export_figure,
        .clear = clear,
    };
    Frames *self = view_new(bench, &OPS, sizeof *self, "%s", request->title);
    self->view.sheet = sheet_new(
        &self->view, (SheetOptions){.columns = "frame=#,start_s=start,vote*,confidence=sure,"
                                               "level_db=dB?,true_class=true class?",
                                    .style = style_row,
                                    .moved = cursor_moved,
                                    .arranged = cursor_moved});
    const Heard heard = {.request = {.result = request->result,
                                     .row = request->row,
                                     .fold = request->fold,
                                     .truth = request->truth},
                         .tape = tape_of_clip(&request->clip, 0)};
    view_load(&self->view, &HEAR, g_memdup2(&heard, sizeof heard));
    return &self->view;
}
