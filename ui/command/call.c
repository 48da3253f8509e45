#include "ui/command/call.h"

#include "src/base/staged.h"
#include "src/formats/listing.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MOST_CHANNEL = 64, MOST_TRACK = 1024 };

Call call_begin(const Invocation *invocation, Host *host, Task task, int depth)
{
    return (Call){.invocation = invocation,
                  .host = host,
                  .task = task,
                  .depth = depth,
                  .kept = g_ptr_array_new_with_free_func(g_free)};
}

void wish_clear(Wish *wish)
{
    g_free(wish->name);
    g_free(wish->line);
    *wish = (Wish){0};
}

void call_end(Call *call)
{
    g_clear_pointer(&call->reader, workspace_close);
    g_clear_pointer(&call->writer, workspace_close);
    g_ptr_array_unref(call->kept);
    wish_clear(&call->wish);
}

Workspace *call_workspace(Call *call, WorkspaceMode mode, GError **error)
{
    Workspace **held = mode == WORKSPACE_WRITE || call->writer ? &call->writer : &call->reader;
    if (!*held)
        *held = workspace_open(call->invocation->workspace, mode, error);
    return *held;
}

static Table *pivot(const Call *call, const Table *table, GError **error)
{
    const char *settings[SETTING_COUNT + 4] = {"features", "classifier", "snr_db"};
    for (Setting s = 0; s < SETTING_COUNT; s++)
        settings[3 + s] = setting_table[s].column;
    const bool profile = table_find(table, "features") < 0;
    const char *rows = call_text(call, "rows"), *columns = call_text(call, "cols");
    const char *values = call_text(call, "value");
    if (!rows)
        rows = profile ? table_column(table, 0).name : "features";
    if (!columns)
        columns = profile ? "srr_db" : "snr_db";
    if (!values)
        values = profile ? "atoms_per_second" : "clip_accuracy";
    const bool leaks = table_find(table, "uses_test_labels") >= 0;
    g_autofree char *marked = g_strconcat(rows, leaks ? ",uses_test_labels" : NULL, NULL);
    return table_pivot(table, marked, columns, values, settings, error);
}

static bool wants_pivot(const Call *call)
{
    return call->invocation->command->flags & COMMAND_PIVOTS &&
           (call_has(call, "rows") || call_has(call, "cols") || call_has(call, "value"));
}

bool call_check_pivot(const Call *call, Table *columns, GError **error)
{
    g_autoptr(Table) empty = columns, tried = NULL;
    return !wants_pivot(call) || (tried = pivot(call, empty, error));
}

static bool write_file(Call *call, const Table *table, const char *text, GError **error)
{
    const char *path = call_output_path(call, call_text(call, "output"), error);
    g_autoptr(Staged) file = path ? staged_open(path, error) : NULL;
    if (!file)
        return false;
    TableFormat format;
    if (table)
        table_write(table, table_format_of_path(path, &format) ? format : call->invocation->format,
                    staged_stream(file));
    else
        fputs(text, staged_stream(file));
    return staged_commit(file, error);
}

static bool writes_file(const Call *call)
{
    return call_has(call, "output") && !g_str_equal(call_text(call, "output"), "-");
}

bool call_show(Call *call, Table *shown, Figure *drawn, GError **error)
{
    g_autoptr(Table) table = shown;
    g_autoptr(Figure) figure = drawn;
    if (!table || call->invocation->silent)
        return table != NULL;
    if (table_rows(table) == 0 && call->reader &&
        !g_file_test(call->invocation->workspace, G_FILE_TEST_EXISTS))
        call_note(call, "there is no workspace at %s yet", call->invocation->workspace);
    if (wants_pivot(call)) {
        g_autoptr(Table) flat = table;
        if (!(table = pivot(call, flat, error)))
            return false;
    }
    if (!writes_file(call))
        return call->host->show(call->host, call, g_steal_pointer(&table), g_steal_pointer(&figure),
                                error);
    const char *typed = call_text(call, "output");
    if (!figure_is_image_path(typed))
        return write_file(call, table, NULL, error);
    if (!figure)
        return fail_usage(error, "-o %s: there is no figure of this to draw", typed);
    const char *path = call_output_path(call, typed, error);
    return path && figure_export(figure, path, error);
}

bool call_wants_figure(const Call *call)
{
    return writes_file(call) ? figure_is_image_path(call_text(call, "output"))
                             : call->host->owns_terminal;
}

bool call_print(Call *call, const char *text, GError **error)
{
    return writes_file(call) ? write_file(call, NULL, text, error)
                             : call->host->text(call->host, text, error);
}

/* Plain text under one of these names would only fail later, in the program that opens it. */
static bool names_foreign_format(const char *path)
{
    return g_regex_match_simple(
        "\\.(xlsx?|ods|docx?|html?|xml|parquet|mat|npz|h5|jpe?g|gif|tiff?|eps|srt|vtt|cue|gz|zip)$",
        path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool call_check_output(Call *call, GError **error)
{
    if (!writes_file(call))
        return true;
    const Command *command = call->invocation->command;
    const char *typed = call_text(call, "output");
    if (figure_is_image_path(typed) && !(command->flags & COMMAND_FIGURE))
        return fail_usage(error, "-o %s: %s has no figure to draw", typed, command->name);
    if (listing_is_audio_name(typed) && !(command->flags & COMMAND_OWN_OUTPUT))
        return fail_usage(error, "-o %s: that is a recording's name, and %s writes a table", typed,
                          command->name);
    if (names_foreign_format(typed))
        return fail_usage(error,
                          "-o %s: tables are written as .csv, .json, .md, .tex or .txt, and "
                          "figures as .png, .svg or .pdf",
                          typed);
    const char *path = call_output_path(call, typed, error);
    if (!path)
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    return command->flags & COMMAND_OWN_OUTPUT || g_access(folder, F_OK) == 0 ||
           fail_errno(error, typed);
}

const char *call_keep(Call *call, char *text)
{
    g_ptr_array_add(call->kept, text);
    return text;
}

const char *call_operand(const Call *call, size_t index)
{
    const GPtrArray *operands = call->invocation->operands;
    return index < operands->len ? operands->pdata[index] : NULL;
}

const char *call_text(const Call *call, const char *option)
{
    return invocation_text(call->invocation, option);
}

bool call_has(const Call *call, const char *option)
{
    return invocation_has(call->invocation, option);
}

const char *call_line(Call *call)
{
    return call_keep(call, invocation_line(call->invocation));
}

const char *call_path(Call *call, const char *typed)
{
    return call_keep(call, invocation_path(call->invocation, typed));
}

static bool same_file(const char *a, const char *b)
{
    GStatBuf x, y;
    return g_stat(a, &x) == 0 && S_ISREG(x.st_mode) && g_stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

static bool may_be_read(ValueKind kind)
{
    return kind == VALUE_INPUT || kind == VALUE_DATA || kind == VALUE_DATASET ||
           kind == VALUE_DICTIONARY || kind == VALUE_MODEL;
}

static bool is_input(Call *call, const char *path)
{
    const Invocation *invocation = call->invocation;
    for (size_t i = 0; call_operand(call, i); i++)
        if (may_be_read(invocation_operand_kind(invocation, i)) &&
            same_file(path, call_path(call, call_operand(call, i))))
            return true;
    g_autoptr(GArray) options = command_options(invocation->command);
    for (size_t i = 0; i < options->len; i++) {
        const Option option = g_array_index(options, Option, i);
        if (may_be_read(option.kind) && call_has(call, option.name) &&
            same_file(path, call_path(call, call_text(call, option.name))))
            return true;
    }
    return false;
}

const char *call_output_path(Call *call, const char *typed, GError **error)
{
    const char *path = call_path(call, typed), *workspace = call->invocation->workspace;
    g_autofree char *output = g_canonicalize_filename(path, NULL);
    g_autofree char *own = g_canonicalize_filename(workspace, NULL);
    if (g_str_equal(path, "-") && call->host->owns_terminal)
        fail_usage(error, "there is no standard output in the workbench; name a file");
    else if (same_file(path, workspace) || g_str_equal(output, own))
        fail_usage(error, "%s: that is the workspace, so it cannot be the output", typed);
    else if (is_input(call, path))
        fail_usage(error, "%s: that is an input, so it cannot be the output", typed);
    else
        return path;
    return NULL;
}

bool number_parse(const char *option, const char *typed, double least, double most, double *value,
                  GError **error)
{
    char *end;
    *value = g_ascii_strtod(typed, &end);
    return (end != typed && !*end && *value >= least && *value <= most) ||
           fail_usage(error, "--%s: '%s' is not a number from %.10g to %.10g", option, typed, least,
                      most);
}

bool call_number(const Call *call, const char *option, double least, double most, double *value,
                 GError **error)
{
    const char *typed = call_text(call, option);
    return !typed || number_parse(option, typed, least, most, value, error);
}

bool call_integer(const Call *call, const char *option, int least, int most, int *value,
                  GError **error)
{
    const char *typed = call_text(call, option);
    gint64 number = *value;
    if (typed && !g_ascii_string_to_signed(typed, 10, least, most, &number, NULL))
        return fail_usage(error, "--%s: '%s' is not a whole number from %d to %d", option, typed,
                          least, most);
    *value = (int)number;
    return true;
}

const char *const *call_list(Call *call, const char *option)
{
    const char *typed = call_text(call, option);
    char **items = g_strsplit(typed ? typed : "", ",", -1);
    for (char **item = items; *item; item++)
        call_keep(call, g_strstrip(*item));
    g_ptr_array_add(call->kept, items);
    return (const char *const *)items;
}

bool call_settings(const Call *call, Settings *settings, GError **error)
{
    *settings = settings_default();
    for (Setting s = 0; s < SETTING_COUNT; s++) {
        const char *option = setting_table[s].option;
        if (call->invocation->command->settings & SETTING_BIT(s) && call_has(call, option) &&
            !setting_parse(s, call_text(call, option), &settings->of[s], error))
            return false;
    }
    return true;
}

bool call_source(Call *call, const char *typed, Source *source, GError **error)
{
    *source = (Source){.path = call_path(call, typed)};
    if (g_str_equal(typed, "-") && call->host->owns_terminal)
        return fail_usage(error, "there is no standard input in the workbench; name a file");
    return call_integer(call, "channel", 1, MOST_CHANNEL, &source->channel, error) &&
           call_integer(call, "track", 1, MOST_TRACK, &source->track, error);
}

bool call_run(Call *call, const char *const *words, bool silent, double share, GError **error)
{
    g_autoptr(Invocation) inner = invocation_parse(words, call->invocation, error);
    if (!inner)
        return false;
    inner->silent = silent;
    return call->host->run(call->host, call, inner, share, error);
}
