/* Stored dictionaries, models and imported features. Saving under a name in use replaces what was
 * there; the commands ask first. */
#pragma once

#include "db/workspace.h"
#include "src/experiment/model.h"

/* `dataset` is the one it was learned from, or NULL. */
bool dictionary_save(Workspace *workspace, const char *name, const Dictionary *dictionary,
                     const char *dataset, const char *command, GError **error);
Dictionary *dictionary_load(Workspace *workspace, const char *name, GError **error);
bool dictionary_remove(Workspace *workspace, const char *name, GError **error);
GStrv dictionary_names(Workspace *workspace, GError **error);
/* dictionary, atoms, frame, rate, classes, dataset, created, command */
Table *dictionary_list(Workspace *workspace, GError **error);

bool model_save(Workspace *workspace, const char *name, const Model *model, const char *command,
                GError **error);
Model *model_load(Workspace *workspace, const char *name, GError **error);
bool model_remove(Workspace *workspace, const char *name, GError **error);
GStrv model_names(Workspace *workspace, GError **error);
/* model, features, classifier, classes, created, command */
Table *model_list(Workspace *workspace, GError **error);

/* The store then serves each value under its key, and never drops it. */
bool imported_save(Workspace *workspace, Imported set, const Hash *keys, GVariant *const *values,
                   size_t count, GError **error);
GArray *imported_list(Workspace *workspace, GError **error); /* Imported; frees its names */
