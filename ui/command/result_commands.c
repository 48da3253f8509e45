#include "src/experiment/scatter.h"
#include "ui/command/result_figures.h"
#include "ui/command/result_tables.h"
#include "ui/command/stored.h"

static bool run_results(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    call->wish.kind = WISH_RESULT;
    return workspace && call_show(call, result_list(workspace, error), NULL, error);
}

static int64_t find_operand(Call *call, size_t index, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace ? result_find(workspace, call_operand(call, index), error) : 0;
}

static bool run_name(Call *call, GError **error)
{
    const int64_t id = find_operand(call, 0, error);
    Workspace *workspace = id ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    return workspace && result_set_name(workspace, id, call_operand(call, 1), error);
}

static bool run_note(Call *call, GError **error)
{
    g_autoptr(GString) note = g_string_new(NULL);
    for (size_t i = 1; call_operand(call, i); i++)
        g_string_append_printf(note, "%s%s", i > 1 ? " " : "", call_operand(call, i));
    const int64_t id = find_operand(call, 0, error);
    Workspace *workspace = id ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    return workspace && result_set_note(workspace, id, note->str, error);
}

static bool run_remove(Call *call, GError **error)
{
    const size_t count = call->invocation->operands->len;
    g_autofree int64_t *ids = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++)
        if (!(ids[i] = find_operand(call, i, error)))
            return false;
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    for (size_t i = 0; workspace && i < count; i++) {
        if (!result_remove(workspace, ids[i], error))
            return false;
        call_note(call, "removed result %" G_GINT64_FORMAT, ids[i]);
    }
    return workspace;
}

/* UNIT_COUNT if none is asked for. */
static Unit asked_unit(const Call *call)
{
    const char *unit = call_text(call, "unit");
    return !unit ? UNIT_COUNT : g_str_equal(unit, "frame") ? UNIT_FRAME : UNIT_CLIP;
}

static Figure *confusion_figure(const Pick *pick, Unit unit)
{
    return result_confusion_figure(pick->result, pick->first, MIN(unit, UNIT_CLIP), -1);
}

static Figure *scores_figure(const Pick *pick, Unit unit)
{
    if (pick->end - pick->first == 1)
        return confusion_figure(pick, unit);
    if (unit == UNIT_COUNT)
        return result_figure(pick->result);
    Figure *figure = result_snr_figure(pick->result, unit);
    figure = figure ? figure : result_sweep_figure(pick->result, unit);
    return figure ? figure : confusion_figure(pick, unit);
}

static bool show_scatter(Call *call, Workspace *workspace, Pick *pick, GError **error)
{
    pick->end = pick->first + 1;
    if (!pick_load_decisions(workspace, pick, error))
        return false;
    g_autoptr(Rows) scatter =
        result_scatter(pick->result, pick->first, workspace_store(workspace), &call->task, error);
    return scatter && call_show(call, pick_scatter_table(pick, scatter),
                                result_scatter_figure(pick->result, scatter), error);
}

static bool run_show(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(Pick) pick = workspace ? pick_open(workspace, call_operand(call, 0), error) : NULL;
    if (!pick)
        return false;
    const char *part = call_text(call, "part");
    const Unit unit = asked_unit(call);
    if (g_str_equal(part, "confusion"))
        return call_show(call, pick_confusion_table(pick, unit), confusion_figure(pick, unit),
                         error);
    if (g_str_equal(part, "clips"))
        return pick_load_decisions(workspace, pick, error) &&
               call_show(call, pick_clips_table(pick, call_has(call, "wrong")), NULL, error);
    if (g_str_equal(part, "settings"))
        return call_show(call, pick_settings_table(pick, pick->first, pick->end, true), NULL,
                         error);
    if (g_str_equal(part, "scatter"))
        return show_scatter(call, workspace, pick, error);
    if (g_str_equal(part, "sar") && !pick->result->sar)
        return fail(error, "result %s has no SAR centroids, since its features use no pursuit",
                    call_operand(call, 0));
    if (g_str_equal(part, "sar"))
        return call_show(call, pick_sar_table(pick), result_sar_figure(pick->result), error);
    call->wish = (Wish){.kind = WISH_RESULT, .id = pick->id};
    return call_show(call, pick_scores_table(pick), scores_figure(pick, unit), error);
}

static bool run_compare(Call *call, GError **error)
{
    const char *asked = call_text(call, "part");
    const ComparePart part = g_str_equal(asked, "settings") ? COMPARE_SETTINGS
                             : g_str_equal(asked, "clips")  ? COMPARE_CLIPS
                                                            : COMPARE_SUMMARY;
    const GPtrArray *picks = call->invocation->operands;
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace && call_show(call,
                                  compare_table(workspace, (const char *const *)picks->pdata,
                                                picks->len, part, call->invocation->seed, error),
                                  NULL, error);
}

static bool run_rerun(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(Pick) old = workspace ? pick_open(workspace, call_operand(call, 0), error) : NULL;
    if (!old || !call_run_stored(call, table_get(old->record, 0, "command").text,
                                 table_get(old->record, 0, "directory").text, 0, error))
        return false;
    g_autoptr(Result) fresh = result_load(workspace, call->wish.id, NULL);
    if (fresh && !hash_equal(fresh->data, old->result->data))
        call_warn(call, "the clips or their labels have changed since result %s was made",
                  call_operand(call, 0));
    return true;
}

static const Option show_options[] = {
    {"part", VALUE_CHOICE, "PART", "scores", "what to show",
     .choices = "scores,confusion,clips,settings,sar,scatter"},
    {"unit", VALUE_CHOICE, "UNIT", NULL, "confusion and figures of frames or of clips alone",
     .choices = "frame,clip"},
    {.name = "wrong", .help = "with --part clips, only the mistakes"},
    {0},
};

static const Option compare_options[] = {
    {"part", VALUE_CHOICE, "PART", "summary",
     "the test, the settings that differ, or the clips that changed",
     .choices = "summary,settings,clips"},
    {0},
};

const Command result_commands[] = {
    {.name = "results",
     .summary = "list the stored results",
     .details = "The accuracies are those of each result's first row. Wherever a command takes a "
                "result's number, its name works too.",
     .examples = "results\nresults --format csv",
     .run = run_results},
    {.name = "results name",
     .summary = "give a result a name that works wherever its number does",
     .details = "An empty name takes the old one away.",
     .examples = "results name 1 baseline",
     .arguments = {{.name = "ID", .kind = VALUE_RESULT}, {.name = "NAME", .kind = VALUE_TEXT}},
     .flags = COMMAND_CHANGES,
     .run = run_name},
    {.name = "results note",
     .summary = "attach a note to a result",
     .details = "It replaces the old note. An empty one takes that away.",
     .examples = "results note 1 'before relabelling'",
     .arguments = {{.name = "ID", .kind = VALUE_RESULT}, {"TEXT", VALUE_TEXT, .repeats = true}},
     .flags = COMMAND_CHANGES,
     .run = run_note},
    {.name = "results remove",
     .summary = "remove stored results",
     .details = "A result's number is never used again.",
     .examples = "results remove 2",
     .arguments = {{"ID", VALUE_RESULT, .repeats = true}},
     .flags = COMMAND_CHANGES,
     .run = run_remove},
    {.name = "show",
     .summary = "print or draw a stored result",
     .details =
         "ID is a result's number or name, or `last` for the newest; ID.ROW picks one of its rows, "
         "from 1.\n"
         "The parts are: scores, as `evaluate` printed them; confusion, with a line for each true "
         "class, a column for each class said, their deviations over the folds, precision and F1; "
         "clips, the most wrong first; settings; sar, the classes' SAR centroids; and scatter, the "
         "test frames on their discriminant axes.",
     .examples = "show 1\n"
                 "show 1.1 --part confusion --unit clip\n"
                 "show 1 --part clips --wrong\n"
                 "show 1 --rows features --cols snr_db --value clip_accuracy\n"
                 "show 1 --part sar -o centroids.pdf",
     .arguments = {{.name = "ID", .kind = VALUE_RESULT}},
     .options = {show_options},
     .flags = COMMAND_PIVOTS | COMMAND_FIGURE,
     .run = run_show},
    {.name = "compare",
     .summary = "say how results differ, and whether that is beyond chance",
     .details =
         "The first ID is the baseline, and each row of the others is set against the row of it "
         "that is most alike. ID.ROW picks one row. With a single ID, its rows are set against its "
         "first method.\n"
         "Only clips that both sides tested count. Clips of one group are not independent, so p "
         "comes from flipping the signs of whole groups' differences. A difference is beyond "
         "chance if p, times the number of lines in the table, is under 0.05.",
     .examples = "compare 1 2\ncompare 1.1 2.1 --part clips\ncompare 1 2 --part settings",
     .arguments = {{"ID", VALUE_RESULT, .repeats = true}},
     .options = {compare_options},
     .run = run_compare},
    {.name = "rerun",
     .summary = "run a result's command again, and store a new result",
     .details = "The command runs with its own seed, in the folder where it first ran, and on the "
                "dataset as it is now.",
     .examples = "rerun 1",
     .arguments = {{.name = "ID", .kind = VALUE_RESULT}},
     .flags = COMMAND_FIGURE,
     .run = run_rerun},
    {0},
};
