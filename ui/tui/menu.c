/* The experiments that `n` offers. */
#include "ui/tui/bench_private.h"

#include "ui/tui/draw.h"
#include "ui/tui/sheet.h"
#include "ui/tui/views.h"

/* These come first. Every other job in the command table follows. */
static const char *const FIRST[] = {"evaluate", "profile",  "learn", "train",
                                    "classify", "segment",  "score", "decompose",
                                    "encode",   "features", "demo",  NULL};

typedef struct {
    View view;
    char *dataset;
} Menu;

static const Command *chosen(const View *view)
{
    return view_has_row(view) ? command_find(sheet_get(view->sheet, "experiment").text) : NULL;
}

static void draw(View *view, Cells *cells, Rect area)
{
    const int rows = (int)table_rows(sheet_table(view->sheet)) + 1;
    sheet_draw(view->sheet, cells, rect_take_top(&area, MIN(rows, area.height - 4)));
    const Command *command = chosen(view);
    if (!command)
        return;
    g_autofree char *usage = command_usage(command);
    area = rect_inset(draw_pane(cells, area, false, "%s", usage), 1);
    area.width = MIN(area.width, 110);
    draw_paragraph(cells, &area, STYLE(0), command->details ? command->details : command->summary);
}

static void open_form(View *view, G_GNUC_UNUSED Key key)
{
    bench_open(view->bench, form_view_on(view->bench, chosen(view), ((Menu *)view)->dataset));
}

static void clear(View *view)
{
    sheet_free(view->sheet);
    g_free(((Menu *)view)->dataset);
}

static const Binding BINDINGS[] = {
    {"Enter", "fill in its form", "open the experiment's form", open_form, view_has_row},
    {0},
};

static const ViewOps OPS = {
    .about = "Each experiment is a command that also runs in the shell. Its form shows the line.",
    .bindings = BINDINGS,
    .draw = draw,
    .clear = clear,
};

static void put_command(Table *table, const Command *command)
{
    table_put_text(table, command->name);
    table_put_text(table, command->summary);
}

View *experiments_view_new(Bench *bench, const char *dataset)
{
    Table *table = table_new("experiment,purpose");
    const Command *command;
    for (const char *const *name = FIRST; *name; name++)
        if ((command = command_find(*name)))
            put_command(table, command);
    for (size_t i = 0; (command = command_at(i)); i++)
        if (command->flags & COMMAND_JOB && !g_strv_contains(FIRST, command->name))
            put_command(table, command);

    Menu *self = view_new(bench, &OPS, sizeof *self, "New");
    self->dataset = g_strdup(dataset);
    self->view.sheet = sheet_new(&self->view, (SheetOptions){.columns = "experiment,purpose*"});
    sheet_set_table(self->view.sheet, table);
    self->view.ready = true;
    return &self->view;
}

bool view_is_menu(const View *view)
{
    return view->ops == &OPS;
}
