#include "db/learned.h"
#include "ui/command/stored.h"

static bool run_list(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    return workspace && call_show(call, model_list(workspace, error), NULL, error);
}

static bool run_show(Call *call, GError **error)
{
    g_autoptr(Model) model = call_model(call, call_operand(call, 0), error);
    return model && call_show(call, model_table(model), NULL, error);
}

static bool run_export(Call *call, GError **error)
{
    g_autoptr(Model) model = call_model(call, call_operand(call, 0), error);
    const char *path = model ? call_export_path(call, ".model", error) : NULL;
    if (!path || !model_write(model, path, error))
        return false;
    call_note(call, "wrote %s", path);
    return true;
}

static bool run_import(Call *call, GError **error)
{
    const char *name = call_operand(call, 0);
    g_autoptr(Model) model = model_read(call_path(call, call_operand(call, 1)), error);
    Workspace *workspace = model ? call_workspace(call, WORKSPACE_WRITE, error) : NULL;
    return workspace && call_name_free(call, "model", name, model_list(workspace, error), error) &&
           model_save(workspace, name, model, call_line(call), error) &&
           call_show(call, model_table(model), NULL, error);
}

static bool run_remove(Call *call, GError **error)
{
    return call_remove(call, "model", model_names, model_remove, error);
}

const Command model_commands[] = {
    {.name = "model list",
     .summary = "list the stored models",
     .details = "`train` makes them, and `model import` brings them in.",
     .examples = "model list",
     .run = run_list},
    {.name = "model show",
     .summary = "print a model's classes and settings",
     .examples = "model show mine",
     .arguments = {{.name = "NAME|FILE", .kind = VALUE_MODEL}},
     .run = run_show},
    {.name = "model export",
     .summary = "write a model to a file",
     .details = "The file holds all that labelling needs, so --model takes it without a workspace. "
                "It is NAME.model unless another is named.",
     .examples = "model export mine mine.model",
     .arguments = {{.name = "NAME", .kind = VALUE_MODEL}, {"FILE", VALUE_OUTPUT, .optional = true}},
     .flags = COMMAND_OWN_OUTPUT,
     .run = run_export},
    {.name = "model import",
     .summary = "store a model file under a name",
     .details = "A model file holds only numbers and names, and nothing in it is ever run.",
     .examples = "model import theirs mine.model",
     .arguments = {{.name = "NAME", .kind = VALUE_TEXT}, {.name = "FILE", .kind = VALUE_INPUT}},
     .options = {replace_options},
     .flags = COMMAND_CHANGES,
     .run = run_import},
    {.name = "model remove",
     .summary = "remove a stored model",
     .examples = "model remove theirs",
     .arguments = {{.name = "NAME", .kind = VALUE_MODEL}},
     .options = {remove_options},
     .flags = COMMAND_CHANGES,
     .run = run_remove},
    {0},
};
