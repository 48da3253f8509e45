/* The Dictionaries tab: the stored ones, and under them the one that is being learned. */
#include "db/learned.h"
#include "ui/tui/bench.h"
#include "ui/tui/draw.h"
#include "ui/tui/jobs/jobs.h"
#include "ui/tui/load.h"
#include "ui/tui/question.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

typedef struct {
    View view;
    char *asked; /* the dictionary that a question is about */
} Dictionaries;

static Table *query(Workspace *workspace, G_GNUC_UNUSED const char *name, GError **error)
{
    return dictionary_list(workspace, error);
}

static void loaded(View *view, Table *table)
{
    sheet_set_table(view->sheet, table);
    view->ready = true;
}

static void refresh(View *view)
{
    view_load_table(view, query, NULL, loaded);
}

static ssize_t learning_row(const Table *jobs)
{
    for (size_t row = 0; jobs && row < table_rows(jobs); row++)
        if (jobs_row_is(jobs, row, JOB_RUNNING) &&
            g_str_has_prefix(table_get(jobs, row, "command").text, "learn "))
            return (ssize_t)row;
    return -1;
}

static void draw(View *view, Cells *cells, Rect area)
{
    const size_t count = table_rows(sheet_table(view->sheet));
    g_autoptr(Table) jobs = jobs_workload(view->bench).count ? jobs_table(view->bench) : NULL;
    const ssize_t learning = learning_row(jobs);
    if (!count && learning < 0) {
        draw_advice(cells, area, "No dictionaries yet",
                    "K-SVD learns short waveforms of which each class's audio can be built.\n\n"
                    "n\tlearn one from a dataset\ni\timport one from NumPy");
        return;
    }
    const size_t room = (size_t)(learning < 0 ? area.height - 3 : area.height / 4);
    if (count)
        sheet_draw(view->sheet, cells, rect_take_top(&area, (int)MIN(count + 2, room)));
    if (learning >= 0) {
        job_draw(view->bench, jobs, (size_t)learning, NULL, 0, cells,
                 draw_pane(cells, area, false, "Learning now"));
    } else if (view_has_row(view) && sheet_get(view->sheet, "command").text) {
        area = rect_inset(draw_pane(cells, area, false, "Made by"), 1);
        draw_paragraph(cells, &area, STYLE_ACCENT, sheet_get(view->sheet, "command").text);
    }
}

static const char *name_of(const View *view)
{
    return sheet_get(view->sheet, "dictionary").text;
}

static void open_dictionary(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, dictionary_view_new(view->bench, name_of(view)));
}

static void open_form(View *view, Key key)
{
    g_autoptr(GString) line = g_string_new(key == 'n'   ? "learn"
                                           : key == 'i' ? "dictionary import"
                                                        : "dictionary export");
    if (key == 'E')
        line_append_word(line, name_of(view));
    bench_open(view->bench, form_view_new(view->bench, line->str));
}

static void remove_now(View *view)
{
    bench_run_quietly(view->bench, (const char *[]){"dictionary", "remove", "--",
                                                    ((Dictionaries *)view)->asked, NULL});
}

static void ask_removal(View *view, G_GNUC_UNUSED Key key)
{
    Dictionaries *self = (Dictionaries *)view;
    g_free(self->asked);
    self->asked = g_strdup(name_of(view));
    view_confirm(view, remove_now, "Delete the dictionary %s for good?", self->asked);
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    g_free(((Dictionaries *)view)->asked);
}

View *dictionaries_view_new(Bench *bench)
{
    static const Binding BINDINGS[] = {
        {"Enter", "open", "see its atoms", open_dictionary, view_has_row},
        {"n", "learn", "learn a dictionary, from a form", open_form, NULL},
        {"i", "import", "import atoms from a .npy file", open_form, NULL},
        {"E", "to NumPy", "write its atoms to a .npy file", open_form, view_has_row},
        {"D", "delete", "delete it", ask_removal, view_has_row},
        {0},
    };
    static const ViewOps OPS = {
        .about = "These are the dictionaries that `learn` has made or that were imported. Those "
                 "that an evaluation learns for its folds are reached through its result.",
        .bindings = BINDINGS,
        .draw = draw,
        .refresh = refresh,
        .clear = clear,
    };
    Dictionaries *self = view_new(bench, &OPS, sizeof *self, "Dictionaries");
    self->view.sheet = sheet_new(
        &self->view,
        (SheetOptions){.columns = "dictionary*,atoms,frame,rate?,classes*,dataset*,created?"});
    return &self->view;
}
