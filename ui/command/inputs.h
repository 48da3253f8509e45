/* The audio that a command's operands name. */
#pragma once

#include "src/experiment/corpus.h"
#include "ui/command/call.h"

/* A stored dataset. A class folder or a manifest is first added under its path, or brought up to
 * date, and the demo's recordings are added under "demo". */
Corpus *call_dataset(Call *call, const char *name, GError **error);

/* The same, but --channel and --track do not apply to it. */
Corpus *call_dataset_as_added(Call *call, const char *name, GError **error);

/* The operands from `first` on as a corpus of the one class "all", with the audio files of folders
 * in their place. Names are paths as typed. Nothing is opened, so contents are stand-ins that must
 * not reach a store, and lengths are 0. */
Corpus *call_files(Call *call, size_t first, GError **error);

/* A dataset if those operands are one word that names one, else files. In a job the files are
 * surveyed, and those that fail are left out with a notice. With --shard, only the call's part;
 * a manifest is then not added as a dataset. */
Corpus *call_data(Call *call, size_t first, GError **error);

static inline bool corpus_is_dataset(const Corpus *corpus)
{
    return *corpus->name;
}

/* Whether the word stands for a dataset, and not for audio files. */
bool invocation_names_dataset(const Invocation *invocation, const char *word);

/* Runs `visit` on each item in parallel. An ERROR_INPUT becomes a failure notice. */
bool items_for(size_t count, ItemFn *visit, void *data, Task *task, GError **error);

static inline bool files_for(const Corpus *files, ItemFn *visit, void *data, Task *task,
                             GError **error)
{
    return items_for(files->items->len, visit, data, task, error);
}
