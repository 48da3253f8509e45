/* Features from elsewhere, brought in by the index that `features` writes. */
#pragma once

#include "src/experiment/corpus.h"
#include "ui/command/call.h"

/* "x.npy" has the index "x.index.csv"; the caller frees the path. */
char *features_index_path(const char *array);

bool features_import(Call *call, const Corpus *corpus, int rate, GError **error);
