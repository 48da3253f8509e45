/* The test clips behind a cell of a confusion matrix, the most wrong first. */
#include "ui/tui/results/results.h"

#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/player.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

/* The request, and then its answer. The table's rows are the decisions that remain in the row. */
typedef struct {
    int64_t id;
    size_t row;
    Unit unit;
    int truth, said;
    Result *result;
    Table *table;
} Selection;

typedef struct {
    View view;
    Selection shown;
} Decisions;

/* Only each clip's count of right frames is stored, so a cell of frames off the diagonal lists the
 * clips of its class that have any wrong frame. */
static bool belongs(const Selection *selection, const Decision *decision)
{
    if (selection->truth < 0)
        return true;
    if (decision->truth != selection->truth)
        return false;
    if (selection->unit == UNIT_CLIP)
        return decision->said == selection->said;
    return selection->truth == selection->said ? decision->right_frames > 0
                                               : decision->right_frames < decision->frames;
}

static double right_share(const Decision *decision)
{
    return decision->frames ? 100.0 * decision->right_frames / decision->frames : NAN;
}

/* Sure mistakes come first, and sure successes last. */
static double wrongness(const Decision *decision, Unit unit)
{
    const double confidence = isnan(decision->confidence) ? 0 : decision->confidence;
    const double clip = decision->said == decision->truth ? -confidence : 1 + confidence;
    const double frames = decision->frames ? 100 - right_share(decision) : 0;
    return unit == UNIT_CLIP ? clip + frames * 1e-9 : frames + clip * 1e-6;
}

static int compare_wrongness(const void *a, const void *b, void *data)
{
    const Unit unit = ((const Selection *)data)->unit;
    const double first = wrongness(a, unit), second = wrongness(b, unit);
    return (first < second) - (first > second);
}

static const char *class_name(const Result *result, int class)
{
    return class < 0 ? "silence" : result->classes->pdata[class];
}

static bool select_clips(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Selection *selection = data;
    const Result *result = selection->result =
        result_with_decisions(load, selection->id, selection->row, error);
    if (!result)
        return false;
    GArray *all = result_row(result, selection->row)->decisions;
    Decision *decisions = (void *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len; i++)
        if (belongs(selection, &decisions[i]))
            decisions[kept++] = decisions[i];
    g_array_set_size(all, kept);
    g_array_sort_with_data(all, compare_wrongness, selection);

    Table *table =
        table_new("clip,true,said,confidence:2,frames_right:0,frames:0,fold:0,group,start:2");
    for (const Decision *decision = decisions; kept--; decision++) {
        table_put_text(table, decision->name);
        table_put_text(table, class_name(result, decision->truth));
        table_put_text(table, class_name(result, decision->said));
        table_put_number(table, decision->confidence);
        table_put_number(table, right_share(decision));
        table_put_number(table, decision->frames);
        table_put_number(table, decision->fold + 1);
        table_put_text(table, decision->group);
        table_put_number(table,
                         decision->clip.source.end_s > 0 ? decision->clip.source.start_s : NAN);
    }
    selection->table = with_leak_mark(table, result);
    return true;
}

static void selected(View *view, void *data)
{
    Selection *selection = data;
    ((Decisions *)view)->shown.result = g_steal_pointer(&selection->result);
    sheet_set_table(view->sheet, g_steal_pointer(&selection->table));
    view->ready = true;
}

static void free_selection(void *data)
{
    Selection *selection = data;
    result_free(selection->result);
    table_free(selection->table);
    g_free(selection);
}

static const Decision *decision_at(const View *view, size_t index)
{
    const Selection *shown = &((const Decisions *)view)->shown;
    return &g_array_index(result_row(shown->result, shown->row)->decisions, Decision, index);
}

static void draw_recipe(const Clip *clip, Cells *cells, Rect line)
{
    static const char *const NOISES[] = {
        [NOISE_WHITE] = "white", [NOISE_PINK] = "pink", [NOISE_RECORDED] = "recorded"};
    if (clip->noise != NOISE_NONE && isinf(clip->snr_db))
        draw_text(cells, &line, STYLE(0), "%s noise alone, in place of ", NOISES[clip->noise]);
    else if (clip->noise != NOISE_NONE)
        draw_text(cells, &line, STYLE(0), "with %s noise at %g dB: ", NOISES[clip->noise],
                  clip->snr_db);
    if (clip->under.path) {
        g_autofree char *name = g_path_get_basename(clip->under.path);
        draw_text(cells, &line, STYLE(0), "%.1f dB over %s: ", clip->under_db, name);
    }
    draw_tail(cells, &line, STYLE_FAINT, clip->source.path);
}

static void draw(View *view, Cells *cells, Rect area)
{
    draw_leak_mark(((Decisions *)view)->shown.result, cells, &area);
    if (!table_rows(sheet_table(view->sheet))) {
        draw_advice(cells, area, "No clip falls in this cell", "Esc\tchoose another");
        return;
    }
    const Rect foot = rect_inset(rect_take_bottom(&area, 1), 1);
    sheet_draw(view->sheet, cells, area);
    if (view_has_row(view))
        draw_recipe(&decision_at(view, (size_t)sheet_row(view->sheet))->clip, cells, foot);
}

static char *status(const View *view)
{
    const size_t count = table_rows(sheet_table(view->sheet));
    return g_strdup_printf("%zu clip%s", count, plural(count));
}

static double setting(const ResultRow *row, Setting which)
{
    return row->settings[which] ? g_ascii_strtod(row->settings[which], NULL) : 0;
}

static void open_atoms(View *view, G_GNUC_UNUSED Key key)
{
    const Selection *shown = &((Decisions *)view)->shown;
    const ResultRow *row = result_row(shown->result, shown->row);
    const Decision *decision = decision_at(view, (size_t)sheet_row(view->sheet));
    const double srr_db = setting(row, SETTING_SRR);
    const AtomsRequest request = {
        .clip = decision->clip,
        .title = decision->name,
        .rate = (int)setting(row, SETTING_RATE),
        .depth = {srr_db, srr_db > 0 ? SIZE_MAX : 0},
        .result = shown->id,
        .row = shown->row,
        .fold = decision->fold,
        .truth = decision->truth,
    };
    bench_open(view->bench, atoms_view_new(view->bench, &request));
}

static void play(View *view, Key key)
{
    const Decision *decision = decision_at(view, (size_t)sheet_row(view->sheet));
    player_play_clip(view, key == 'p' ? &decision->clip : &(Clip){.source = decision->clip.source},
                     decision->name);
}

static Style style_row(const View *view, G_GNUC_UNUSED const Table *table, size_t row)
{
    const Decision *decision = decision_at(view, row);
    const bool mixed = ((const Decisions *)view)->shown.truth < 0;
    return mixed && decision->said != decision->truth ? STYLE_WARNING : STYLE(0);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    result_free(((Decisions *)view)->shown.result);
}

static const Binding BINDINGS[] = {
    {"Enter", "atoms", "the frames, books and votes that the classifier saw", open_atoms,
     view_has_row},
    {"p", "play", "play the clip as it was tested, with its noise or mixture", play, view_has_row},
    {"P", "play clean", "play the recording itself", play, view_has_row},
    {0},
};

View *decisions_view_new(Bench *bench, Stored *stored, size_t row, Unit unit, int truth, int said)
{
    static const LoadOps LOAD = {select_clips, selected, free_selection, false};
    static const ViewOps OPS = {
        .about =
            "Each clip was tested by a model that had not heard its group. The surest "
            "mistakes come first; when frames are counted, the clips with the most wrong frames.",
        .bindings = BINDINGS,
        .draw = draw,
        .status = status,
        .clear = clear,
    };
    const Result *result = stored->result;
    g_autofree char *name = result_cell_name(result, row);
    Decisions *self = view_new(bench, &OPS, sizeof *self, "clips of %s", name);
    if (truth >= 0 && unit == UNIT_CLIP)
        view_set_title(&self->view, "%s as %s", class_name(result, truth),
                       class_name(result, said));
    else if (truth >= 0)
        view_set_title(&self->view, "%s with %s frames", class_name(result, truth),
                       truth == said ? "right" : "wrong");
    self->shown = (Selection){stored->id, row, unit, truth, said, NULL, NULL};
    self->view.sheet = sheet_new(
        &self->view, (SheetOptions){.columns = "clip<,true*,said*,confidence,frames_right=% right?,"
                                               "frames?,start?,fold?,group<?",
                                    .style = style_row});
    view_load(&self->view, &LOAD, g_memdup2(&self->shown, sizeof self->shown));
    return &self->view;
}
