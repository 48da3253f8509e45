#include "db/dataset_update.h"
#include "src/formats/text.h"
#include "ui/command/stored.h"

#include <string.h>

static bool show_classes(Call *call, Workspace *workspace, GError **error)
{
    const char *name = call_operand(call, 0);
    call->wish = (Wish){.kind = WISH_DATASET, .name = g_strdup(name)};
    return call_show(call, dataset_classes(workspace, name, error), NULL, error);
}

static bool run_add(Call *call, GError **error)
{
    const char *name = call_operand(call, 0), *label = call_text(call, "label");
    const bool named_by_path = strchr(name, '/') && g_str_equal(name, call_operand(call, 1));
    if (!named_by_path && !name_check("dataset", name, error))
        return false;
    if (label && !*label)
        return fail_usage(error, "--label: a class needs a name");
    if (call_has(call, "append") && call_has(call, "force"))
        return fail_usage(error, "--append keeps what the dataset has, and --force replaces it");
    const size_t count = call->invocation->operands->len - 1;
    g_autofree DatasetOrigin *origins = g_new(DatasetOrigin, count);
    for (size_t i = 0; i < count; i++) {
        Source source;
        if (!call_source(call, call_operand(call, i + 1), &source, error))
            return false;
        origins[i] = (DatasetOrigin){
            source.path,    label,       call_text(call, "match"), call_text(call, "group-by"),
            source.channel, source.track};
    }
    const AddMode mode = call_has(call, "force")    ? ADD_REPLACE
                         : call_has(call, "append") ? ADD_APPEND
                                                    : ADD_SAME;
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    return workspace && dataset_add(workspace, name, origins, count, mode, &call->task, error) &&
           show_classes(call, workspace, error);
}

static bool run_rescan(Call *call, GError **error)
{
    const char *root = call_operand(call, 1) ? call_path(call, call_operand(call, 1)) : NULL;
    Workspace *workspace = call_workspace(call, WORKSPACE_WRITE, error);
    return workspace &&
           dataset_rescan(workspace, call_operand(call, 0), root, call_has(call, "force"),
                          &call->task, error) &&
           show_classes(call, workspace, error);
}

static bool run_list(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace && call_show(call, dataset_list(workspace, error), NULL, error);
}

static bool run_show(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    if (workspace && call_has(call, "clips"))
        return call_show(call, dataset_clips(workspace, call_operand(call, 0), error), NULL, error);
    return workspace && show_classes(call, workspace, error);
}

static bool fail_no_such(const Table *clips, const char *column, const char *what, const char *text,
                         GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < table_rows(clips); row++)
        g_hash_table_add(names, (char *)table_get(clips, row, column).text);
    g_autofree void **choices = g_hash_table_get_keys_as_array(names, NULL);
    return fail_unknown(error, what, text, (const char *const *)choices);
}

/* Marks the clips that the operands from `first` on name: by file, by path or by number. */
static bool mark_named(Call *call, const Table *clips, size_t first, bool *marks, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (size_t i = first; call_operand(call, i); i++) {
        const char *typed = call_operand(call, i);
        g_hash_table_insert(wanted, g_strdup(typed), (char *)typed);
        g_hash_table_insert(wanted, g_canonicalize_filename(call_path(call, typed), NULL),
                            (char *)typed);
    }
    const int columns[] = {table_find(clips, "file"), table_find(clips, "path"),
                           table_find(clips, "clip")};
    for (size_t row = 0; row < table_rows(clips); row++) {
        marks[row] = !call_operand(call, first);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            CellBuffer buffer;
            char *typed =
                g_hash_table_lookup(wanted, table_format(clips, row, columns[i], &buffer));
            if (typed)
                g_hash_table_add(found, typed);
            marks[row] |= typed != NULL;
        }
    }
    for (size_t i = first; call_operand(call, i); i++)
        if (!g_hash_table_contains(found, g_hash_table_lookup(wanted, call_operand(call, i))))
            return fail_no_such(clips, "file", "clip", call_operand(call, i), error);
    return true;
}

static bool narrow_by(Call *call, const Table *clips, const char *option, const char *column,
                      bool *marks, GError **error)
{
    const char *wanted = call_text(call, option);
    bool any = !wanted;
    for (size_t row = 0; wanted && row < table_rows(clips); row++) {
        const bool same = g_strcmp0(table_get(clips, row, column).text, wanted) == 0;
        marks[row] &= same;
        any |= same;
    }
    return any || fail_no_such(clips, column, option, wanted, error);
}

static bool narrow_by_match(Call *call, const Table *clips, bool *marks, GError **error)
{
    if (!call_has(call, "match"))
        return true;
    g_autoptr(GRegex) pattern = text_pattern("--match", call_text(call, "match"), error);
    for (size_t row = 0; pattern && row < table_rows(clips); row++)
        marks[row] &= text_matches(pattern, table_get(clips, row, "file").text);
    return pattern;
}

/* The ids, as int64_t, of the clips that fit the operands from `first` on and every option. */
static GArray *chosen_clips(Call *call, size_t first, GError **error)
{
    if (!call_operand(call, first) && !call_has(call, "match") && !call_has(call, "class") &&
        !call_has(call, "state")) {
        fail_usage(error, "name some clips, or choose them with --match, --class or --state");
        return NULL;
    }
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(Table) clips =
        workspace ? dataset_clips(workspace, call_operand(call, 0), error) : NULL;
    if (!clips)
        return NULL;
    g_autofree bool *marks = g_new0(bool, table_rows(clips));
    if (!mark_named(call, clips, first, marks, error) ||
        !narrow_by(call, clips, "class", "label", marks, error) ||
        !narrow_by_match(call, clips, marks, error))
        return NULL;
    const char *state = call_text(call, "state");
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
    for (size_t row = 0; row < table_rows(clips); row++) {
        const int64_t id = (int64_t)table_get(clips, row, "clip").number;
        if (marks[row] && (!state || g_str_equal(table_get(clips, row, "state").text, state)))
            g_array_append_val(ids, id);
    }
    if (!ids->len) {
        fail(error, "no clip of '%s' fits", call_operand(call, 0));
        return NULL;
    }
    return g_steal_pointer(&ids);
}

static bool run_relabel(Call *call, GError **error)
{
    g_autoptr(GArray) ids = chosen_clips(call, 2, error);
    Workspace *workspace = ids ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    if (!workspace || !dataset_relabel(workspace, &g_array_index(ids, int64_t, 0), ids->len,
                                       call_operand(call, 1), error))
        return false;
    call_note(call, "%u clip%s relabelled", ids->len, plural(ids->len));
    return show_classes(call, workspace, error);
}

static bool run_exclude(Call *call, GError **error)
{
    const bool undo = call_has(call, "undo");
    g_autoptr(GArray) ids = chosen_clips(call, 1, error);
    Workspace *workspace = ids ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    if (!workspace ||
        !dataset_exclude(workspace, &g_array_index(ids, int64_t, 0), ids->len, !undo, error))
        return false;
    call_note(call, "%u clip%s %s", ids->len, plural(ids->len), undo ? "taken back" : "excluded");
    return show_classes(call, workspace, error);
}

static bool run_remove(Call *call, GError **error)
{
    return call_remove(call, "dataset", dataset_names, dataset_remove, error);
}

static const Option add_options[] = {
    {"group-by", VALUE_TEXT, "folder|REGEX", NULL,
     "what makes a group: a file's folder, or the first capture in its name", .choices = "folder"},
    {"label", VALUE_TEXT, "CLASS", .help = "all these folders or files are of this class"},
    {"match", VALUE_TEXT, "REGEX", .help = "take only the files whose names match"},
    {.name = "append", .help = "add to the dataset of this name"},
    OPTION_REPLACE,
    {0},
};

static const Option show_options[] = {
    {.name = "clips", .help = "a line for each clip, with its state and any problem"},
    {0},
};

static const Option choosing_options[] = {
    {"match", VALUE_TEXT, "REGEX", .help = "only clips whose file names match"},
    {"class", VALUE_TEXT, "CLASS", .help = "only clips of this class"},
    {"state", VALUE_CHOICE, "STATE", NULL, "only clips in this state",
     .choices = "ok,duplicate,silent,unreadable,excluded"},
    {0},
};

static const Option exclude_options[] = {
    {.name = "undo", .help = "take the clips back"},
    {0},
};

static const Option rescan_options[] = {
    {.name = "force", .help = "drop whatever is gone, even a whole class"},
    {0},
};

#define CHOOSING                                                                                  \
    "A CLIP is a file's name in the dataset, its path, or its number in `dataset show --clips`. " \
    "The options narrow the choice, or make it if no clip is named."

const Command dataset_commands[] = {
    {.name = "dataset add",
     .summary = "make a dataset of labelled recordings",
     .details =
         "DIR has a folder for each class, or label files beside long recordings. A MANIFEST is a "
         "table with the columns file and label, and perhaps group, fold, start and end. With "
         "--label, a folder or a single recording is all one class. The workspace keeps paths and "
         "hashes, and no audio.\n"
         "A group, such as a speaker or an artist, never lies on both sides of a split. Each file "
         "is its own group unless the manifest or --group-by says otherwise. Groups under "
         "different folders stay apart.\n"
         "Adding the same source again brings it up to date. A file that cannot be read is "
         "reported and kept as unreadable, and the rest goes on.",
     .examples = "dataset add radio recordings --group-by folder\n"
                 "dataset add esc10 esc10/manifest.csv\n"
                 "dataset add mine talks lectures --label speech\n"
                 "dataset add mine albums --label music --match '\\.flac$' --append",
     .arguments = {{.name = "NAME", .kind = VALUE_TEXT},
                   {"DIR|MANIFEST", VALUE_INPUT, .repeats = true}},
     .options = {add_options},
     .flags = COMMAND_JOB | COMMAND_AUDIO,
     .run = run_add},
    {.name = "dataset list",
     .summary = "list the datasets",
     .details = "Problems are clips that are silent, duplicate or unreadable.",
     .examples = "dataset list",
     .run = run_list},
    {.name = "dataset show",
     .summary = "print a dataset's classes or clips",
     .details = "The counts of clips, groups and seconds are of what experiments use: all but the "
                "silent, unreadable and excluded clips.",
     .examples = "dataset show radio\ndataset show radio --clips -o clips.csv",
     .arguments = {{.name = "DATASET", .kind = VALUE_DATASET}},
     .options = {show_options},
     .run = run_show},
    {.name = "dataset relabel",
     .summary = "move clips to another class",
     .details = CHOOSING " The files stay as they are, and a rescan keeps the new labels.",
     .examples = "dataset relabel radio music speech/jingle.wav\n"
                 "dataset relabel radio music --class singing",
     .arguments = {{.name = "DATASET", .kind = VALUE_DATASET},
                   {.name = "CLASS", .kind = VALUE_TEXT},
                   {"CLIP", VALUE_TEXT, .optional = true, .repeats = true}},
     .options = {choosing_options},
     .flags = COMMAND_CHANGES,
     .run = run_relabel},
    {.name = "dataset exclude",
     .summary = "leave clips out of experiments",
     .details = CHOOSING,
     .examples = "dataset exclude radio speech/jingle.wav\n"
                 "dataset exclude radio --state excluded --undo",
     .arguments = {{.name = "DATASET", .kind = VALUE_DATASET},
                   {"CLIP", VALUE_TEXT, .optional = true, .repeats = true}},
     .options = {choosing_options, exclude_options},
     .flags = COMMAND_CHANGES,
     .run = run_exclude},
    {.name = "dataset rescan",
     .summary = "bring a dataset up to date with its files",
     .details = "Finds new and changed files, and knows moved ones by their content, so relabels "
                "and exclusions are kept. FOLDER is the dataset's new place, if it has moved. When "
                "a whole class is gone, as it is when a disk is not mounted, nothing is changed.",
     .examples = "dataset rescan radio\ndataset rescan radio /mnt/archive/recordings",
     .arguments = {{.name = "DATASET", .kind = VALUE_DATASET},
                   {"FOLDER", VALUE_INPUT, .optional = true}},
     .options = {rescan_options},
     .flags = COMMAND_JOB,
     .run = run_rescan},
    {.name = "dataset remove",
     .summary = "forget a dataset",
     .details = "Its audio files stay, and so do the results that were made with it.",
     .examples = "dataset remove radio --force",
     .arguments = {{.name = "DATASET", .kind = VALUE_DATASET}},
     .options = {remove_options},
     .flags = COMMAND_CHANGES,
     .run = run_remove},
    {0},
};
