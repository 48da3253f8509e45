#include "db/merge.h"
#include "db/shards.h"
#include "db/upkeep.h"
#include "ui/command/stored.h"

#include <string.h>

static const double MEGABYTE = 1 << 20;

static bool run_check(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace &&
           call_show(call, workspace_check(workspace, &call->task, error), NULL, error);
}

static bool parse_size(const char *typed, int64_t *bytes, GError **error)
{
    static const char units[] = "KMGT";
    char *end;
    const double number = g_ascii_strtod(typed, &end);
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    const double size = ldexp(number, unit ? 10 * (int)(unit - units + 1) : 0);
    const char *rest = end + (unit != NULL);
    if (end == typed || !(size >= 0 && size < 0x1p60) ||
        (*rest && g_ascii_strcasecmp(rest, "B") != 0 && g_ascii_strcasecmp(rest, "iB") != 0))
        return fail_usage(error, "--cap: '%s' is no size, such as 500M or 20G", typed);
    *bytes = (int64_t)size;
    return true;
}

static bool run_prune(Call *call, GError **error)
{
    const char *cap = call_text(call, "cap");
    int64_t most_bytes = 0;
    if (cap && !parse_size(cap, &most_bytes, error))
        return false;
    if (!cap && !g_file_test(call->invocation->workspace, G_FILE_TEST_EXISTS))
        return fail(error, "%s: there is no such workspace", call->invocation->workspace);
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    Usage before, after;
    if (!workspace || !workspace_usage(workspace, &before, error) ||
        !workspace_prune(workspace, most_bytes, cap, error) ||
        !workspace_usage(workspace, &after, error))
        return false;
    Table *table = table_new("dropped:0,kept:0,freed_mb:1,cache_mb:1,cap_mb:1,workspace_mb:1");
    table_put_number(table, (double)MAX(before.entries - after.entries, 0));
    table_put_number(table, (double)after.entries);
    const int64_t sizes[] = {MAX(before.file_bytes - after.file_bytes, 0), after.bytes, after.cap,
                             after.file_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        table_put_number(table, (double)sizes[i] / MEGABYTE);
    return call_show(call, table, NULL, error);
}

static bool warn_of_missing_shards(Call *call, Workspace *workspace, GError **error)
{
    g_autoptr(Table) shards = shard_list(workspace, error);
    for (size_t row = 0; shards && row < table_rows(shards); row++)
        if (table_get(shards, row, "missing").text)
            call_warn(
                call, "shards missing: %s of %.0f, for %s", table_get(shards, row, "missing").text,
                table_get(shards, row, "shards").number, table_get(shards, row, "command").text);
    return shards;
}

static bool run_merge(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    if (!workspace)
        return false;
    g_autoptr(Table) table = merge_table_new();
    const size_t count = call->invocation->operands->len;
    for (size_t i = 0; i < count; i++) {
        Task part = task_part(&call->task, 1.0 / (double)count);
        g_autoptr(GError) fault = NULL;
        if (workspace_merge(workspace, call_path(call, call_operand(call, i)), table, &part,
                            &fault))
            continue;
        if (!error_is(fault, ERROR_INPUT)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        progress_notice(call->task.progress, NOTICE_FAILURE, "%s", fault->message);
    }
    return warn_of_missing_shards(call, workspace, error) &&
           call_show(call, g_steal_pointer(&table), NULL, error);
}

static const Option prune_options[] = {
    {"cap", VALUE_TEXT, "SIZE", .help = "keep this much, such as 20G, now and from now on"},
    {0},
};

const Command workspace_commands[] = {
    {.name = "workspace check",
     .summary = "look for damage in the workspace",
     .details = "Runs SQLite's own checks, reads back every stored value, and looks for each "
                "dataset's files. Damage makes the exit status 1. Audio files that are gone or "
                "touched only get a warning. Nothing is changed.",
     .examples = "workspace check",
     .run = run_check},
    {.name = "workspace prune",
     .summary = "drop cached work, and give the room back",
     .details = "Only what can be computed again is dropped: datasets, results, dictionaries, "
                "models, timelines and imported features stay. Without --cap the whole cache goes. "
                "With it, "
                "what was used longest ago goes until the rest fits. The cap is 8G at first.",
     .examples = "workspace prune\nworkspace prune --cap 20G",
     .options = {prune_options},
     .flags = COMMAND_CHANGES,
     .run = run_prune},
    {.name = "workspace merge",
     .summary = "bring in what other workspaces hold",
     .details = "Joins their datasets, dictionaries, models, imported features, results, timelines "
                "and cached "
                "work, and leaves their files as they are. It is safe to repeat. Nothing here is "
                "overwritten: something different under a name in use comes in as NAME-2. If the "
                "workspaces are a job's shards, those that are missing are named.",
     .examples = "workspace merge shard-1.db shard-2.db",
     .arguments = {{"FILE", VALUE_INPUT, .repeats = true}},
     .flags = COMMAND_JOB,
     .run = run_merge},
    {0},
};
