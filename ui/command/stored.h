/* The commands on what a workspace stores, and their helpers. */
#pragma once

#include "src/experiment/model.h"
#include "ui/command/call.h"

extern const Command dataset_commands[], result_commands[], job_commands[], dictionary_commands[],
    model_commands[], workspace_commands[];

/* A stored dictionary, or a .npy file, which is taken to be at `rate`. Only a name opens the
 * workspace. */
Dictionary *call_dictionary(Call *call, const char *name_or_npy, int rate, GError **error);

/* What --dictionary names. Sets the rate and the frame to its own, and checks the sparsity. */
Dictionary *call_chosen_dictionary(Call *call, Settings *settings, GError **error);

#define BUILTIN_MODEL "builtin"

/* The built-in model (also for NULL), a stored one or, if none has that name, a model file. Neither
 * the first nor a path opens a workspace. */
Model *call_model(Call *call, const char *name_or_file, GError **error);

/* Whether the call may save under `name`: it is free, or this very line made what has it, or
 * --force is given. Frees `taken`, from dictionary_list or model_list, whose column `what` holds
 * the names. NULL fails, and means that `error` is already set. */
bool call_name_free(Call *call, const char *what, const char *name, Table *taken, GError **error);

/* A usage error for a name that is empty, or that later commands would take for an option or a
 * file. */
bool name_check(const char *what, const char *name, GError **error);

/* Removes what the first operand names. Without --force, refuses if a result's command names it. */
bool call_remove(Call *call, const char *what, GStrv (*names)(Workspace *, GError **),
                 bool (*remove)(Workspace *, const char *, GError **), GError **error);

/* Where an `export` writes: its second operand, else -o, else its first with `extension`. */
const char *call_export_path(Call *call, const char *extension, GError **error);

/* Runs a job's or result's line in its directory, and in this workspace. `resumes` may be 0. */
bool call_run_stored(Call *call, const char *line, const char *directory, int64_t resumes,
                     GError **error);

/* The options of `remove` commands, and of those that save under a name. */
extern const Option remove_options[], replace_options[];
#define OPTION_REPLACE                                        \
    {                                                         \
        .name = "force", .help = "replace what has this name" \
    }
