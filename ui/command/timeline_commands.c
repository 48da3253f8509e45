/* The commands that read stored timelines, and `timeline remove`. */
#include "src/formats/label.h"
#include "ui/command/commands.h"
#include "ui/command/timeline_operands.h"
#include "ui/command/timeline_output.h"

#include <string.h>

static bool run_list(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autofree char *here = path_resolve(call->invocation->directory);
    Table *list = workspace ? timeline_list(workspace, error) : NULL;
    if (list)
        timeline_list_shorten(list, here);
    call->wish = (Wish){.kind = WISH_TIMELINE};
    return call_show(call, list, NULL, error);
}

static GArray *all_named(Call *call, GError **error)
{
    return call_timeline_ids(call, 0, call->invocation->operands->len, error);
}

static bool deliver(Call *call, const GArray *ids, GError **error)
{
    Delivery delivery;
    if (!ids || !delivery_begin(call, &delivery, error))
        return false;
    if (ids->len == 0)
        return fail(error, "there are no timelines in %s; `segment FOLDER` stores some",
                    call->invocation->workspace);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)stored_timeline_free);
    for (size_t i = 0; i < ids->len; i++) {
        StoredTimeline *stored =
            call_timeline(call, g_array_index(ids, int64_t, i), ids->len == 1, error);
        if (!stored)
            return false;
        g_ptr_array_add(all, stored);
        delivery_expect(&delivery, call_path(call, stored->spans->recording));
    }
    return delivery_each(&delivery, (StoredTimeline **)all->pdata, all->len, error) &&
           delivery_all(&delivery, (StoredTimeline **)all->pdata, all->len, error);
}

static bool run_export(Call *call, GError **error)
{
    g_autoptr(GArray) ids = all_named(call, error);
    return deliver(call, ids, error);
}

/* The seconds of each label, for one file or folder. */
typedef struct {
    GTree *labels; /* name to double */
    double seconds;
} Total;

static void total_free(void *data)
{
    g_tree_unref(((Total *)data)->labels);
    g_free(data);
}

static int compare_names(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static int compare_labels(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return label_compare(a, b);
}

static void add_seconds(Total *total, const char *label, double seconds)
{
    double *sum = g_tree_lookup(total->labels, label);
    if (!sum)
        g_tree_insert(total->labels, g_strdup(label), sum = g_new0(double, 1));
    *sum += seconds;
}

static void add_timeline(GTree *totals, const char *name, const StoredTimeline *stored, bool split)
{
    Total *total = g_tree_lookup(totals, name);
    if (!total) {
        g_tree_insert(totals, g_strdup(name), total = g_new0(Total, 1));
        total->labels = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    }
    total->seconds += stored->seconds;
    for (size_t i = 0; i < stored->spans->spans->len; i++) {
        const TimelineSpan span = timeline_span(stored->spans, i);
        g_auto(GStrv) parts = split ? label_parts(span.label) : NULL;
        if (!split)
            add_seconds(total, span.label, span.end_s - span.start_s);
        for (char **part = parts; part && *part; part++)
            add_seconds(total, *part, span.end_s - span.start_s);
    }
}

static Table *totals_table(GTree *totals, const char *by)
{
    Table *table = table_new(by);
    table_add_columns(table, "label,seconds:2,percent:2");
    for (GTreeNode *node = g_tree_node_first(totals); node; node = g_tree_node_next(node)) {
        const Total *total = g_tree_node_value(node);
        for (GTreeNode *label = g_tree_node_first(total->labels); label;
             label = g_tree_node_next(label)) {
            const double seconds = *(double *)g_tree_node_value(label);
            table_put_text(table, g_tree_node_key(node));
            table_put_text(table, g_tree_node_key(label));
            table_put_number(table, seconds);
            table_put_number(table, 100 * seconds / total->seconds);
        }
    }
    return table;
}

static bool run_totals(Call *call, GError **error)
{
    const char *by = call_text(call, "by");
    g_autoptr(GArray) ids = all_named(call, error);
    g_autoptr(GTree) totals = g_tree_new_full(compare_names, NULL, g_free, total_free);
    for (size_t i = 0; ids && i < ids->len; i++) {
        g_autoptr(StoredTimeline) stored =
            call_timeline(call, g_array_index(ids, int64_t, i), false, error);
        if (!stored || !task_check(&call->task, error))
            return false;
        const char *file = stored->spans->recording;
        g_autofree char *name = g_str_equal(by, "folder")
                                    ? g_path_get_dirname(file)
                                    : g_strdup(g_str_equal(by, "all") ? by : file);
        add_timeline(totals, name, stored, call_has(call, "split"));
    }
    return ids && call_show(call, totals_table(totals, g_str_equal(by, "folder") ? by : "file"),
                            NULL, error);
}

static bool run_remove(Call *call, GError **error)
{
    g_autoptr(GArray) ids = all_named(call, error);
    for (size_t i = 0; ids && i < ids->len && !call_has(call, "force"); i++) {
        g_autoptr(StoredTimeline) stored =
            call_timeline(call, g_array_index(ids, int64_t, i), false, error);
        g_autoptr(Timeline) reviewed = stored ? timeline_reviewed(stored->spans) : NULL;
        if (!reviewed)
            return false;
        if (reviewed->spans->len)
            return fail(error, "%s has confirmed or corrected spans; --force removes them too",
                        stored->spans->recording);
    }
    Workspace *workspace = ids ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    for (size_t i = 0; workspace && i < ids->len; i++)
        if (!timeline_remove(workspace, g_array_index(ids, int64_t, i), error))
            return false;
    if (workspace)
        call_note(call, "removed %u timeline%s", ids->len, plural(ids->len));
    return workspace;
}

static const Option TOTALS_OPTIONS[] = {
    {"by", VALUE_CHOICE, "UNIT", "file", "add up for each file, for each folder, or over all",
     "file,folder,all", 0},
    {"split", .help = "count speech+music as speech and as music, for each one's whole share"},
    {0},
};

static const Option REMOVE_OPTIONS[] = {
    {"force", .help = "remove confirmed and corrected spans too"},
    {0},
};

#define TIMELINES_DETAILS \
    "A TIMELINE is a number from `timeline list`, a recording, or a folder of recordings."

const Command timeline_commands[] = {
    {.name = "timeline list",
     .summary = "list the stored timelines",
     .details = "`segment` stores them when it is given a folder or -w. Speech over music counts "
                "towards both shares.",
     .examples = "timeline list",
     .run = run_list},
    {.name = "timeline show",
     .summary = "print a stored timeline, or draw it",
     .details = TIMELINES_DETAILS,
     .examples = "timeline show 1\ntimeline show 1 -o timeline.png",
     .arguments = {{"TIMELINE", VALUE_INPUT, .repeats = true}},
     .flags = COMMAND_FIGURE | COMMAND_OWN_OUTPUT,
     .run = run_export},
    {.name = "timeline export",
     .summary = "write stored timelines as label files, or cut their audio",
     .details = TIMELINES_DETAILS " Without one, all are written. -o is as for `segment`.",
     .examples = "timeline export 1 -o speech.rttm\ntimeline export -o labels/ --labels textgrid\n"
                 "timeline export 1 --cut pieces",
     .arguments = {{"TIMELINE", VALUE_INPUT, true, true}},
     .options = {delivery_options},
     .flags = COMMAND_FIGURE | COMMAND_OWN_OUTPUT,
     .run = run_export},
    {.name = "timeline totals",
     .summary = "give each label's time and share",
     .details = TIMELINES_DETAILS " Without one, all are counted.",
     .examples = "timeline totals\ntimeline totals --by folder --split",
     .arguments = {{"TIMELINE", VALUE_INPUT, true, true}},
     .options = {TOTALS_OPTIONS},
     .run = run_totals},
    {.name = "timeline remove",
     .summary = "remove stored timelines",
     .details = TIMELINES_DETAILS,
     .examples = "timeline remove 1 --force",
     .arguments = {{"TIMELINE", VALUE_INPUT, .repeats = true}},
     .options = {REMOVE_OPTIONS},
     .flags = COMMAND_CHANGES,
     .run = run_remove},
    {0},
};
