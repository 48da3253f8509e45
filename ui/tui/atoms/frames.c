/* A test clip as a result's classifier saw it: its frames, their votes, and the chosen frame's
 * book. */
#include "ui/tui/atoms/entries.h"

#include "db/results.h"
#include "src/experiment/scatter.h"
#include "src/experiment/votes.h"
#include "src/inspect/ballot.h"
#include "ui/tui/atoms/pictures.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"

#include <inttypes.h>

enum { MOST_LANES = 4 };

/* The request, and then its answer. */
typedef struct {
    AtomsRequest request; /* without its texts */
    Tape *tape;
    Provenance provenance;
    Codebook *codebook; /* or NULL */
    Votes *votes;
    Verdict verdict;
    Outline *outline;
    Table *table;
    GArray *spans;             /* LaneSpan: the frames that voted */
    int lanes[MOST_LANES + 1]; /* their classes, ending with −1 */
} Heard;

typedef struct {
    Tape *tape;
    Judge *judge;
    GArray *places;
    size_t row, book;
    Ballot *ballot;
    Selection *selection;
    GArray *boxes;
} Look;

typedef struct {
    View view;
    Heard heard;
    Look look;
    size_t book;   /* which of a frame's books to show */
    bool entering; /* Enter was pressed before the frame had come */
    double playing_from_s;
} Frames;

static void hearing_clear(Heard *heard)
{
    tape_unref(heard->tape);
    judge_unref(heard->provenance.judge);
    codebook_unref(heard->codebook);
    votes_free(heard->votes);
    outline_free(heard->outline);
    table_free(heard->table);
    g_clear_pointer(&heard->spans, g_array_unref);
}

static void free_hearing(void *data)
{
    hearing_clear(data);
    g_free(data);
}

static void look_clear(Look *look)
{
    tape_unref(look->tape);
    judge_unref(look->judge);
    g_clear_pointer(&look->places, g_array_unref);
    ballot_free(look->ballot);
    selection_unref(look->selection);
    g_clear_pointer(&look->boxes, g_array_unref);
}

static void free_look(void *data)
{
    look_clear(data);
    g_free(data);
}

static Place place_at(const Heard *heard, size_t row)
{
    return g_array_index(heard->votes->places, Place, row);
}

/* The true class has the first lane, and the classes with most votes the rest. */
static void choose_lanes(Heard *heard, size_t *counts, int classes)
{
    int used = 0;
    for (int next = heard->request.truth; used < MOST_LANES && next >= 0; used++) {
        heard->lanes[used] = next;
        counts[next] = 0;
        next = -1;
        for (int class = 0; class < classes; class ++)
            if (counts[class] > (next < 0 ? 0 : counts[next]))
                next = class;
    }
    heard->lanes[used] = -1;
    for (guint i = 0; i < heard->spans->len; i++) {
        LaneSpan *span = &g_array_index(heard->spans, LaneSpan, i);
        int lane = 0;
        while (lane < used && heard->lanes[lane] != span->lane)
            lane++;
        span->lane = lane;
    }
}

/* Frames overlap, so a vote is drawn over the part of its frame that is nearest to its centre. */
static void tabulate(Heard *heard)
{
    const Judge *judge = heard->provenance.judge;
    const Rows *probabilities = heard->votes->probabilities;
    const double rate = heard->tape->rate, gate_db = places_gate_db(heard->votes->places);
    const double reach = feature_spec_traits(&judge->model->spec).short_frames ? 0.5 : 0.25;
    g_autofree size_t *counts = g_new0(size_t, (size_t)probabilities->columns);
    heard->spans = g_array_new(false, false, sizeof(LaneSpan));
    Table *table = heard->table =
        table_new("frame:0,start_s:3,level_db:1,vote,confidence:2,true_class:2");
    for (size_t row = 0; row < probabilities->count; row++) {
        const Place place = place_at(heard, row);
        const float *values = rows_values(probabilities, row);
        const int best = classifier_best(values, probabilities->columns);
        const bool voted = place.level_db > gate_db;
        const double centre = (double)place.start + place.length / 2.0;
        const LaneSpan span = {(centre - reach * place.length) / rate,
                               (centre + reach * place.length) / rate, values[best], best, NULL};
        g_array_append_vals(heard->spans, &span, voted);
        counts[best] += voted;
        table_put_number(table, (double)row + 1);
        table_put_number(table, (double)place.start / rate);
        table_put_number(table, isfinite(place.level_db) ? place.level_db : NAN);
        table_put_text(table, voted ? judge_class(judge, best) : "(too quiet)");
        table_put_number(table, voted ? values[best] : NAN);
        table_put_number(table, voted ? values[heard->request.truth] : NAN);
    }
    choose_lanes(heard, counts, probabilities->columns);
}

static bool fetch_model(Heard *heard, Workspace *workspace, GError **error)
{
    const AtomsRequest *request = &heard->request;
    g_autoptr(Result) result = result_load(workspace, request->result, error);
    if (!result)
        return false;
    if (request->row >= result->rows->len || request->fold >= result->folds ||
        request->truth >= (int)result->classes->len)
        return fail(error, "result %" PRId64 " has been replaced", request->result);
    g_autofree char *name = g_strdup_printf("the model of fold %d", request->fold + 1);
    Model *model =
        result_model(result, request->row, request->fold, workspace_store(workspace), error);
    heard->provenance = (Provenance){judge_new(model, name), result->uses_test_labels};
    if (model && model->dictionary)
        heard->codebook = codebook_new(ballot_dictionary(model, request->truth),
                                       settings_int(&model->spec.settings, SETTING_SPARSITY));
    return model;
}

static bool trace(Heard *heard, Task *task, GError **error)
{
    const size_t rows = heard->votes->places->len;
    const Place last = rows ? place_at(heard, rows - 1) : (Place){0};
    heard->outline = outline_new(0, (size_t)(last.start + last.length) / OUTLINE_BINS + 2);
    g_autoptr(Stream) stream = tape_open(heard->tape, 0, SIZE_MAX, task->progress, error);
    return stream && outline_read(heard->outline, stream, NULL, task, error);
}

static bool hear(Load *load, Task *task, void *data, GError **error)
{
    Heard *heard = data;
    Workspace *workspace = load_workspace(load, error);
    if (!workspace || !fetch_model(heard, workspace, error))
        return false;
    const Model *model = heard->provenance.judge->model;
    g_autoptr(Tape) given = heard->tape;
    given->rate = settings_int(&model->spec.settings, SETTING_RATE);
    if (!(heard->tape = tape_hold(given, task->progress, error)) ||
        !(heard->votes = votes_of_clip(model, &given->clip, heard->request.truth,
                                       workspace_store(workspace), task, error)) ||
        !trace(heard, task, error))
        return false;
    heard->verdict = votes_verdict(heard->votes, model);
    tabulate(heard);
    return true;
}

static Exhibit exhibit_of(const Look *look)
{
    return g_array_index(look->ballot->books, Exhibit, look->book % look->ballot->books->len);
}

static bool look_at(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    Look *look = data;
    if (!(look->ballot =
              ballot_new(look->judge->model, look->tape, look->places, look->row, task, error)))
        return false;
    look->selection = selection_new(exhibit_of(look).breakdown, &(Sieve){0});
    const Scope scope = scope_of(look->selection, look->selection->book.count, (Lens){0});
    look->boxes = map_boxes(&scope);
    return true;
}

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
    if (self->heard.codebook && !self->look.ballot->used)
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
    static const LoadOps LOOK = {look_at, looked, free_look, false};
    Frames *self = (Frames *)view;
    self->entering = false;
    if (!view_has_row(view))
        return;
    const size_t row = (size_t)sheet_row(view->sheet);
    const Look look = {tape_ref(self->heard.tape), judge_ref(self->heard.provenance.judge),
                       g_array_ref(self->heard.votes->places), .row = row, .book = self->book};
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
    draw_text(cells, &line, STYLE(0), "   %zu of %u votes right", agreeing, heard->spans->len);
    if (clip->noise != NOISE_NONE && isinf(clip->snr_db))
        draw_text(cells, &line, STYLE_WARNING, "   noise alone");
    else if (clip->noise != NOISE_NONE)
        draw_text(cells, &line, STYLE_WARNING, "   in noise at %g dB", clip->snr_db);
    if (clip->under.path)
        draw_text(cells, &line, STYLE_WARNING, "   mixed at %.1f dB", clip->under_db);
}

static void draw_book(const Frames *self, Cells *cells, Rect area)
{
    const Look *look = &self->look;
    if (!look->ballot)
        return;
    g_autofree char *name = frame_name(look);
    if (look->ballot->used)
        area = draw_pane(cells, area, false, "Book of %s", name);
    else
        area = draw_pane(cells, area, false, "Atoms here, which %s does not use",
                         self->heard.provenance.judge->model->spec.name);
    const Scope scope = scope_of(look->selection, look->selection->book.count, (Lens){0});
    g_autoptr(Figure) figure = figure_new();
    figure_add_map(figure, &scope, look->boxes, NULL, NAN, 1);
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
    const Rect list = draw_split(cells, &area, MIN(area.width * 9 / 20, 58));
    sheet_draw(view->sheet, cells, draw_pane(cells, list, false, "Frames"));
    draw_book(self, cells, area);
}

static char *status(const View *view)
{
    const Look *look = &((const Frames *)view)->look;
    const Breakdown *breakdown = look->ballot ? exhibit_of(look).breakdown : NULL;
    if (!breakdown || !breakdown->book.count)
        return g_strdup("SRR none");
    return g_strdup_printf("SRR %.2f dB  %zu atoms in frame %zu",
                           breakdown_srr_db(breakdown, breakdown->book.count),
                           breakdown->book.count, look->row + 1);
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
    hearing_clear(&((Frames *)view)->heard);
    look_clear(&((Frames *)view)->look);
}

View *frames_view_new(Bench *bench, const AtomsRequest *request)
{
    static const Binding BINDINGS[] = {
        {"Enter", "into the frame", "step through this frame's own atoms", open_frame,
         view_has_row},
        {"b", "other book", "the next of the books that the features use", next_book, has_books},
        {"a", "all atoms", "decompose the whole clip as one", open_whole, NULL},
        {"p", "play", "play the clip as it was tested", play, NULL},
        {"f", "play frame", "play this frame", play, has_frame},
        {"P", "play clean", "play the recording itself", play, NULL},
        {"c", "codes", "step through this frame's OMP codes", open_code, has_code},
        {0},
    };
    static const LoadOps HEAR = {hear, heard_all, free_hearing, false};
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
