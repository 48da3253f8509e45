/* The Timeline tab: the stored timelines, and a picture of the one under the cursor. */
#include "ui/tui/timeline/timelines.h"

#include "ui/command/stored.h"
#include "ui/command/timeline_figure.h"
#include "ui/command/timeline_operands.h"
#include "ui/command/timeline_output.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/load.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

#include <string.h>

#define ADAPTED "-adapted"

enum { LEAST_PICTURE_ROWS = 7, MOST_PICTURE_ROWS = 22 };

typedef struct {
    View view;
    Shown shown;
    int64_t doomed;
} Timelines;

void shown_clear(Shown *shown)
{
    g_clear_pointer(&shown->stored, stored_timeline_free);
    g_clear_pointer(&shown->reference, timeline_free);
}

typedef struct {
    Shown shown;
    const char *directory;
    void (*done)(View *view, Shown *shown);
} Fetch;

static bool fetch_timeline(Load *load, Task *task, void *data, GError **error)
{
    Fetch *fetch = data;
    Workspace *workspace = load_workspace(load, error);
    StoredTimeline *stored =
        workspace ? timeline_load(workspace, fetch->shown.id, true, error) : NULL;
    if (!stored)
        return false;
    g_autofree char *here = path_resolve(fetch->directory);
    stored_timeline_name(stored, path_below(stored->source.path, here));
    fetch->shown.stored = stored;
    fetch->shown.reference = timeline_reference(stored, task->progress);
    return true;
}

static void fetched(View *view, void *data)
{
    Fetch *fetch = data;
    fetch->done(view, &fetch->shown);
}

static void free_fetch(void *data)
{
    shown_clear(&((Fetch *)data)->shown);
    g_free(data);
}

void shown_load(View *view, int64_t id, void (*done)(View *view, Shown *shown))
{
    static const LoadOps OPS = {fetch_timeline, fetched, free_fetch, false};
    const Fetch fetch = {{.id = id}, bench_invocation(view->bench)->directory, done};
    view_load(view, &OPS, g_memdup2(&fetch, sizeof fetch));
}

/* Adapting always starts from the first model, with all the corrections at once. */
static char *original_of(const char *model)
{
    if (!model)
        return g_strdup(BUILTIN_MODEL);
    return g_strndup(model,
                     strlen(model) - (g_str_has_suffix(model, ADAPTED) ? strlen(ADAPTED) : 0));
}

static char *adapted_of(const char *model)
{
    g_autofree char *original = original_of(model), *name = g_path_get_basename(original);
    return g_strconcat(name, ADAPTED, NULL);
}

void offer_adapting(View *view, const char *model, void (*yes)(View *view))
{
    g_autofree char *original = original_of(model), *adapted = adapted_of(model);
    view_confirm(
        view, yes,
        "Adapt the model %s to all that is confirmed or corrected, as %s? R then segments with it.",
        original, adapted);
}

void start_adapting(View *view, const char *model)
{
    g_autofree char *original = original_of(model), *adapted = adapted_of(model);
    bench_run_quietly(view->bench,
                      (const char *[]){"train", "--from", original, "--", adapted, NULL});
    bench_say(view->bench, "Adapting, in the background.");
}

void offer_segmenting(View *view, const char *const *paths, const char *model)
{
    g_autofree char *adapted = adapted_of(model);
    g_autoptr(GString) line = g_string_new("segment");
    if (g_strv_contains(bench_names(view->bench, VALUE_MODEL), adapted))
        model = adapted;
    if (model)
        line_append_word(g_string_append(line, " --model"), model);
    g_string_append(line, " --");
    for (; *paths; paths++)
        line_append_word(line, *paths);
    bench_open(view->bench, form_view_new(view->bench, line->str));
}

static int64_t id_of(const View *view)
{
    return view_has_row(view) ? (int64_t)sheet_get(view->sheet, "timeline").number : 0;
}

static void picture_loaded(View *view, Shown *shown)
{
    Timelines *self = (Timelines *)view;
    shown_clear(&self->shown);
    self->shown = *shown;
    *shown = (Shown){0};
}

static void load_picture(View *view)
{
    if (view_has_row(view))
        shown_load(view, id_of(view), picture_loaded);
}

static Table *query_list(Workspace *workspace, const char *directory, GError **error)
{
    Table *list = timeline_list(workspace, error);
    g_autofree char *here = path_resolve(directory);
    if (list)
        timeline_list_shorten(list, here);
    return list;
}

static void loaded(View *view, Table *table)
{
    sheet_set_table(view->sheet, table);
    view->ready = true;
}

static void refresh(View *view)
{
    view_load_table(view, query_list, bench_invocation(view->bench)->directory, loaded);
}

static bool paint_length(G_GNUC_UNUSED const View *view, const Table *table, size_t row,
                         const char *column, Cells *cells, Rect rect)
{
    if (!g_str_equal(column, "seconds"))
        return false;
    draw_text(cells, &rect, STYLE(0), "%*s", rect.width,
              clock_of(table_get(table, row, column).number, 0).text);
    return true;
}

static void draw(View *view, Cells *cells, Rect area)
{
    const Timelines *self = (Timelines *)view;
    const size_t count = table_rows(sheet_table(view->sheet));
    if (count == 0) {
        draw_advice(cells, area, "No timelines yet",
                    "A timeline marks the speech and the music in a recording.\n"
                    "Correct it, and the model can learn from you.\n\n"
                    "n\tchoose a recording\n"
                    "o\ttype the path of a recording, or of a folder");
        return;
    }
    const int reserved =
        area.height / 2 < LEAST_PICTURE_ROWS ? 0 : MIN(area.height / 2, MOST_PICTURE_ROWS);
    sheet_draw(view->sheet, cells,
               rect_take_top(&area, MIN((int)MIN(count, 1000) + 2, area.height - reserved)));
    Rect picture = rect_take_top(&area, MOST_PICTURE_ROWS);
    if (picture.height < LEAST_PICTURE_ROWS || !self->shown.stored || self->shown.id != id_of(view))
        return;
    TimelineFrame frame = timeline_whole(self->shown.stored);
    picture = draw_pane(cells, picture, false, "%s", frame.title);
    frame.title = NULL;
    frame.columns = picture.width;
    g_autoptr(Figure) figure = timeline_figure(self->shown.stored, NULL, frame);
    figure_draw(figure, cells, rect_inset(picture, 1));
}

static void open_timeline(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, timeline_view_new(view->bench, id_of(view)));
}

static void segment_chosen(Bench *bench, const char *path)
{
    bench_run_words(bench, (const char *[]){"segment", "--", path, NULL});
}

static void browse(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, audio_browser_new(view->bench, segment_chosen));
}

static void segment_typed(View *view, const char *answer)
{
    g_autofree char *path = path_expand(answer);
    if (*path)
        offer_segmenting(view, (const char *[]){path, NULL}, NULL);
}

static void ask_path(View *view, G_GNUC_UNUSED Key key)
{
    view_ask(view, (Question){.prompt = "Recording or folder",
                              .kind = VALUE_INPUT,
                              .answered = segment_typed});
}

static void segment_again(View *view, G_GNUC_UNUSED Key key)
{
    g_autoptr(GArray) rows = sheet_chosen(view->sheet);
    g_autofree const char **paths = g_new0(const char *, rows->len + 1);
    for (size_t i = 0; i < rows->len; i++)
        paths[i] =
            table_get(sheet_table(view->sheet), g_array_index(rows, uint32_t, i), "file").text;
    offer_segmenting(view, paths, sheet_get(view->sheet, "model").text);
}

static void adapt_now(View *view)
{
    start_adapting(view, sheet_get(view->sheet, "model").text);
}

static void adapt(View *view, G_GNUC_UNUSED Key key)
{
    offer_adapting(view, sheet_get(view->sheet, "model").text, adapt_now);
}

static void totals(View *view, G_GNUC_UNUSED Key key)
{
    bench_run(view->bench, "timeline totals --by folder");
}

static void remove_now(View *view)
{
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, ((Timelines *)view)->doomed);
    bench_run_quietly(view->bench, (const char *[]){"timeline", "remove", id, "--force", NULL});
}

static void remove_timeline(View *view, G_GNUC_UNUSED Key key)
{
    ((Timelines *)view)->doomed = id_of(view);
    view_confirm(view, remove_now, "Remove the timeline of %s%s? Its audio stays.",
                 sheet_get(view->sheet, "file").text,
                 sheet_get(view->sheet, "reviewed_percent").number > 0 ? ", with your corrections"
                                                                       : "");
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    shown_clear(&((Timelines *)view)->shown);
}

static const Binding BINDINGS[] = {
    {"Enter", "open", "the timeline, to hear and correct", open_timeline, view_has_row},
    {"n", "new", "segment a recording, from a file browser", browse, NULL},
    {"o", "folder", "segment a folder or a recording, by its path", ask_path, NULL},
    {"a", "adapt", "adapt the model to all that is confirmed or corrected", adapt, view_has_row},
    {"R", "segment again",
     "segment the marked recordings again, with the adapted model if there is one", segment_again,
     view_has_row},
    {"t", "totals", "each label's time and share, by folder", totals, view_has_row},
    {"D", "remove", "remove the timeline; its audio stays", remove_timeline, view_has_row},
    {0},
};

View *timelines_view_new(Bench *bench)
{
    static const ViewOps OPS = {
        .about = "A timeline marks the speech and the music in one recording. Speech over music "
                 "counts towards both shares. Sort by the least confidence to find the recordings "
                 "that most need an ear.",
        .bindings = BINDINGS,
        .draw = draw,
        .refresh = refresh,
        .clear = clear,
    };
    Timelines *self = view_new(bench, &OPS, sizeof *self, "Timeline");
    self->view.sheet = sheet_new(
        &self->view,
        (SheetOptions){
            .columns =
                "file<,seconds= length,speech_percent=speech %,music_percent=music %,"
                "state,reviewed_percent=reviewed %?,least_confidence=least sure?,spans?,model*?",
            .marks = true,
            .paint = paint_length,
            .moved = load_picture,
            .arranged = load_picture});
    return &self->view;
}
