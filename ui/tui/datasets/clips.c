/* One dataset: its classes, and its clips to hear, relabel and exclude. */
#include "ui/tui/datasets/datasets.h"

#include "db/datasets.h"
#include "ui/tui/bench.h"
#include "ui/tui/datasets/edits.h"
#include "ui/tui/draw.h"
#include "ui/tui/load.h"
#include "ui/tui/player.h"
#include "ui/tui/question.h"
#include "ui/tui/views.h"

static const char PROBLEMS[] = "state!=ok";

typedef struct {
    View view;
    Sheet *classes, *clips;
    GPtrArray *edits; /* to undo, the latest last */
} Dataset;

static void classes_loaded(View *view, Table *table)
{
    sheet_set_table(((Dataset *)view)->classes, table);
}

static void clips_loaded(View *view, Table *table)
{
    sheet_set_table(((Dataset *)view)->clips, table);
    view->ready = true;
}

static void refresh(View *view)
{
    view_load_table(view, query_classes, view->title, classes_loaded);
    view_load_table(view, dataset_clips, view->title, clips_loaded);
}

static bool in_clips(const View *view)
{
    return view->sheet == ((const Dataset *)view)->clips;
}

static bool on_clip(const View *view)
{
    return in_clips(view) && view_has_row(view);
}

static bool on_class(const View *view)
{
    return !in_clips(view) && view_has_row(view);
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Dataset *self = (Dataset *)view;
    const int classes = (int)MIN(table_rows(sheet_table(self->classes)), 1000);
    const int most = in_clips(view) ? MAX(area.height / 3, 3) : area.height * 2 / 3;
    sheet_draw(self->classes, cells, rect_take_top(&area, MIN(classes + 1, most)));
    area = draw_pane(cells, area, false, "Clips");
    Rect foot = rect_inset(rect_take_bottom(&area, 1), 1);
    sheet_draw(self->clips, cells, area);
    const char *problem = sheet_get(self->clips, "problem").text;
    const char *path = sheet_get(self->clips, "path").text;
    if (problem || path)
        draw_tail(cells, &foot, problem ? STYLE_WARNING : STYLE_FAINT, problem ? problem : path);
}

static void switch_pane(View *view, G_GNUC_UNUSED Key key)
{
    const Dataset *self = (Dataset *)view;
    view->sheet = in_clips(view) ? self->classes : self->clips;
}

static void open_class(View *view, Key key)
{
    g_autofree char *name = word_quote(sheet_get(view->sheet, "class").text);
    g_autofree char *filter = g_strconcat("label=", name, NULL);
    switch_pane(view, key);
    sheet_set_filter(view->sheet, filter);
}

static void toggle_problems(View *view, G_GNUC_UNUSED Key key)
{
    view->sheet = ((Dataset *)view)->clips;
    sheet_set_filter(view->sheet, g_str_equal(sheet_filter(view->sheet), PROBLEMS) ? "" : PROBLEMS);
}

typedef struct {
    int64_t id;
    char *title;
    bool playing;
    Source source;
} Fetch;

static bool fetch_source(Load *load, G_GNUC_UNUSED Task *task, void *data, GError **error)
{
    Fetch *fetch = data;
    Workspace *workspace = load_workspace(load, error);
    return workspace && dataset_clip_source(workspace, fetch->id, &fetch->source, error);
}

static void fetched(View *view, void *data)
{
    const Fetch *fetch = data;
    const AtomsRequest request = {.clip.source = fetch->source, .title = fetch->title};
    if (fetch->playing)
        player_play_clip(view, &request.clip, fetch->title);
    else if (view_has_focus(view))
        bench_open(view->bench, atoms_view_new(view->bench, &request));
}

static void free_fetch(void *data)
{
    Fetch *fetch = data;
    g_free(fetch->title);
    g_free((char *)fetch->source.path);
    g_free(fetch);
}

static void open_clip(View *view, Key key)
{
    static const LoadOps OPS = {fetch_source, fetched, free_fetch, false};
    const Fetch fetch = {.id = (int64_t)sheet_get(view->sheet, "clip").number,
                         .title = g_strdup(sheet_get(view->sheet, "file").text),
                         .playing = key == 'p'};
    view_load(view, &OPS, g_memdup2(&fetch, sizeof fetch));
}

static void change(View *view, const char *label, bool excluded)
{
    Dataset *self = (Dataset *)view;
    g_autoptr(GArray) rows = sheet_chosen(self->clips);
    if (!rows->len)
        return;
    Edit *edit = edit_new(view->title, sheet_table(self->clips), rows, label, excluded);
    g_ptr_array_add(self->edits, edit);
    edit_apply(view, edit, false);
    sheet_clear_marks(self->clips);
}

static void relabel_as(View *view, const char *answer)
{
    g_autofree char *label = g_strstrip(g_strdup(answer));
    if (*label)
        change(view, label, false);
}

static void relabel(View *view, G_GNUC_UNUSED Key key)
{
    const Table *classes = sheet_table(((Dataset *)view)->classes);
    g_autofree const char **names = g_new0(const char *, table_rows(classes) + 1);
    for (size_t row = 0; row < table_rows(classes); row++)
        names[row] = table_cell(classes, row, 0).text;
    const size_t marked = sheet_marked(view->sheet);
    g_autofree char *hint =
        marked ? g_strdup_printf("Relabel %zu marked clips.", marked)
               : g_strdup_printf("Relabel %s.", sheet_get(view->sheet, "file").text);
    view_ask(view, (Question){"New label", NULL, hint, VALUE_TEXT, names, relabel_as, NULL});
}

static bool first_is_excluded(const View *view)
{
    if (!on_clip(view))
        return false;
    g_autoptr(GArray) rows = sheet_chosen(view->sheet);
    const size_t row = g_array_index(rows, uint32_t, 0);
    return g_str_equal(table_get(sheet_table(view->sheet), row, "state").text, "excluded");
}

static void exclude(View *view, G_GNUC_UNUSED Key key)
{
    change(view, NULL, !first_is_excluded(view));
}

static bool can_undo(const View *view)
{
    return ((const Dataset *)view)->edits->len;
}

static void undo(View *view, G_GNUC_UNUSED Key key)
{
    GPtrArray *edits = ((Dataset *)view)->edits;
    edit_apply(view, edits->pdata[edits->len - 1], true);
    g_ptr_array_remove_index(edits, edits->len - 1);
}

static void experiment(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, experiments_view_new(view->bench, view->title));
}

static void rescan(View *view, G_GNUC_UNUSED Key key)
{
    dataset_rescan_named(view->bench, view->title);
}

static Style style_clip(G_GNUC_UNUSED const View *view, const Table *table, size_t row)
{
    const char *state = table_get(table, row, "state").text;
    return g_str_equal(state, "ok")         ? STYLE(0)
           : g_str_equal(state, "excluded") ? STYLE_FAINT
                                            : STYLE_WARNING;
}

static void clear(View *view)
{
    Dataset *self = (Dataset *)view;
    sheet_free(self->classes);
    sheet_free(self->clips);
    g_ptr_array_unref(self->edits);
}

static const Binding BINDINGS[] = {
    {"Enter", "atoms", "on a clip: its atoms", open_clip, on_clip},
    {"Enter", "its clips", "on a class: list only its clips", open_class, on_class},
    {"n", "new experiment", "start an experiment on this dataset", experiment, NULL},
    {"u", "undo", "undo the last relabelling or exclusion", undo, can_undo},
    {"p", "play", "play the clip", open_clip, on_clip},
    {"r", "relabel", "relabel the marked clips, or this one", relabel, on_clip},
    {"x", "include", "take excluded clips back", exclude, first_is_excluded},
    {"x", "exclude", "exclude the marked clips, or this one, from experiments", exclude, on_clip},
    {"!", "problems", "list only the silent, duplicate, unreadable and excluded", toggle_problems,
     NULL},
    {"Tab", "pane", "move between the classes and the clips", switch_pane, NULL},
    {"R", NULL, "look again for new, changed and missing files", rescan, NULL},
    {0},
};

View *dataset_view_new(Bench *bench, const char *name)
{
    static const ViewOps OPS = {
        .about = "Relabels and exclusions are kept in the workspace, and outlast a rescan. The "
                 "files are never touched. Nothing learned from an old label is used again.",
        .bindings = BINDINGS,
        .draw = draw,
        .refresh = refresh,
        .clear = clear,
    };
    Dataset *self = view_new(bench, &OPS, sizeof *self, "%s", name);
    self->classes = classes_sheet_new(&self->view);
    self->view.sheet = self->clips = sheet_new(
        &self->view,
        (SheetOptions){.columns = "file<,label*,seconds,state,group<?,start?,end?,rate?,fold?",
                       .marks = true,
                       .style = style_clip});
    self->edits = g_ptr_array_new_with_free_func(edit_unref);
    return &self->view;
}
