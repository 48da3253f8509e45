#include "ui/command/stored.h"

#include "db/learned.h"
#include "db/results.h"
#include "src/base/path.h"
#include "src/experiment/builtin.h"
#include "src/formats/npy.h"

#include <string.h>

enum { MOST_RESULTS_NAMED = 8 };

const Option remove_options[] = {
    {.name = "force", .help = "remove it even if stored results were made with it"},
    {0},
};

const Option replace_options[] = {OPTION_REPLACE, {0}};

Dictionary *call_dictionary(Call *call, const char *name_or_npy, int rate, GError **error)
{
    if (path_has_extension(name_or_npy, ".npy") || strchr(name_or_npy, '/')) {
        g_autoptr(Rows) atoms = npy_read(call_path(call, name_or_npy), error);
        return atoms ? dictionary_of_atoms(atoms, rate, name_or_npy, error) : NULL;
    }
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace ? dictionary_load(workspace, name_or_npy, error) : NULL;
}

Model *call_model(Call *call, const char *name_or_file, GError **error)
{
    if (!name_or_file || g_str_equal(name_or_file, BUILTIN_MODEL))
        return model_builtin(error);
    const char *path = call_path(call, name_or_file);
    if (strchr(name_or_file, '/'))
        return model_read(path, error);
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_auto(GStrv) names = workspace ? model_names(workspace, error) : NULL;
    if (!names)
        return NULL;
    if (!g_strv_contains((const char *const *)names, name_or_file) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return model_read(path, error);
    return model_load(workspace, name_or_file, error);
}

Dictionary *call_chosen_dictionary(Call *call, Settings *settings, GError **error)
{
    const char *name = call_text(call, "dictionary");
    if (!name) {
        fail_usage(error, "name a dictionary with --dictionary; `learn` makes one");
        return NULL;
    }
    g_autoptr(Dictionary) dictionary =
        call_dictionary(call, name, settings_int(settings, SETTING_RATE), error);
    if (!dictionary)
        return NULL;
    const Rows *atoms = dictionary->atoms;
    const int most = MIN((int)atoms->count, atoms->columns);
    if (!call_has(call, "sparsity"))
        settings->of[SETTING_SPARSITY] = fmin(settings->of[SETTING_SPARSITY], most);
    if (settings_int(settings, SETTING_SPARSITY) > most) {
        fail_usage(error,
                   "--sparsity %d is too high for the %zu atoms of %d samples in %s; the most it "
                   "can be is %d",
                   settings_int(settings, SETTING_SPARSITY), atoms->count, atoms->columns, name,
                   most);
        return NULL;
    }
    settings->of[SETTING_RATE] = dictionary->rate;
    settings->of[SETTING_FRAME] = atoms->columns;
    settings->of[SETTING_ATOMS] = (double)atoms->count;
    return g_steal_pointer(&dictionary);
}

bool name_check(const char *what, const char *name, GError **error)
{
    if (!*name || *name == '-' || strchr(name, '/') || path_has_extension(name, ".npy"))
        return fail_usage(error,
                          "'%s' cannot name a %s: a name is not empty, has no '/', and neither "
                          "starts with '-' nor ends with '.npy'",
                          name, what);
    if (g_str_equal(what, "model") && g_str_equal(name, BUILTIN_MODEL))
        return fail_usage(error, "'%s' is the built-in model's name; choose another", name);
    return true;
}

bool call_name_free(Call *call, const char *what, const char *name, Table *taken, GError **error)
{
    g_autoptr(Table) list = taken;
    if (!list || !name_check(what, name, error))
        return false;
    for (size_t row = 0; row < table_rows(list) && !call_has(call, "force"); row++)
        if (g_strcmp0(table_get(list, row, what).text, name) == 0 &&
            g_strcmp0(table_get(list, row, "command").text, call_line(call)) != 0)
            return fail(error, "there is already a %s '%s'; choose another name, or add --force",
                        what, name);
    return true;
}

static bool line_names(const char *line, const char *name)
{
    g_auto(GStrv) words = NULL;
    if (!line || !g_shell_parse_argv(line, NULL, &words, NULL))
        return false;
    for (char **word = words + 1; *word; word++) {
        const char *equals = **word == '-' ? strchr(*word, '=') : NULL;
        if (g_str_equal(equals ? equals + 1 : *word, name))
            return true;
    }
    return false;
}

static bool check_unused(Workspace *workspace, const char *what, const char *name, GError **error)
{
    g_autoptr(Table) results = result_list(workspace, error);
    if (!results)
        return false;
    const bool is_dataset = g_str_equal(what, "dataset");
    g_autoptr(GString) ids = g_string_new(NULL);
    size_t count = 0;
    for (size_t row = 0; row < table_rows(results); row++) {
        const bool own = g_strcmp0(table_get(results, row, "dataset").text, name) == 0;
        if (own ? !is_dataset : !line_names(table_get(results, row, "command").text, name))
            continue;
        if (count++ < MOST_RESULTS_NAMED)
            g_string_append_printf(ids, "%s%.0f", ids->len ? ", " : "",
                                   table_get(results, row, "result").number);
    }
    if (count == 0)
        return true;
    return fail(error,
                "the %s '%s' was used for result%s %s%s; --force removes it and keeps the results, "
                "which can then not be rerun",
                what, name, plural(count), ids->str, count > MOST_RESULTS_NAMED ? " and more" : "");
}

bool call_remove(Call *call, const char *what, GStrv (*names)(Workspace *, GError **),
                 bool (*remove)(Workspace *, const char *, GError **), GError **error)
{
    const char *name = call_operand(call, 0);
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_auto(GStrv) known = workspace ? names(workspace, error) : NULL;
    if (!known)
        return false;
    if (!g_strv_contains((const char *const *)known, name))
        return fail_unknown(error, what, name, (const char *const *)known);
    if (!call_has(call, "force") && !check_unused(workspace, what, name, error))
        return false;
    workspace = call_workspace(call, WORKSPACE_WRITE, error);
    if (!workspace || !remove(workspace, name, error))
        return false;
    call_note(call, "removed the %s '%s'", what, name);
    return true;
}

const char *call_export_path(Call *call, const char *extension, GError **error)
{
    const char *typed = call_operand(call, 1) ? call_operand(call, 1) : call_text(call, "output");
    if (!typed)
        typed = call_keep(call, g_strconcat(call_operand(call, 0), extension, NULL));
    return call_output_path(call, typed, error);
}

/* A stranger may have written the line, so it must be one that would have been stored. A rerun
 * does not write over the first run's output. */
bool call_run_stored(Call *call, const char *line, const char *directory, int64_t resumes,
                     GError **error)
{
    g_autoptr(Invocation) invocation = invocation_parse_line(line, call->invocation, error);
    if (!invocation)
        return false;
    const Command *command = invocation->command;
    if (!command || !(command->flags & COMMAND_JOB) || invocation_has(invocation, "workspace") ||
        (!resumes && !g_str_equal(command->name, "evaluate")))
        return fail(error, "atomscope never stores this command here, and will not run it: %s",
                    line);
    if (!resumes) {
        g_hash_table_remove(invocation->values, "output");
        g_hash_table_remove(invocation->values, "format");
        invocation->format = call->invocation->format;
    }
    g_free(invocation->directory);
    invocation->directory = g_strdup(directory);
    invocation->workspace_named = true;
    invocation->resumes = resumes;
    invocation_pass_output(call->invocation, invocation);
    call_note(call, "%s", line);
    return call->host->run(call->host, call, invocation, 1, error);
}
