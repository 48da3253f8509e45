/* The features of labelled clips, through the store. A Hearing may be used from any thread. */
#pragma once

#include "src/features/extractor.h"

typedef struct Hearing Hearing;

/* With `own_dictionary`, each clip is coded with the atoms of its own class alone, which gives the
 * label away. The dictionary and the store may be NULL, and must outlive this. */
Hearing *hearing_new(const FeatureSpec *spec, const Dictionary *dictionary, bool own_dictionary,
                     Store *store);
void hearing_free(Hearing *hearing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hearing, hearing_free)

/* `label` is looked at only with `own_dictionary`. */
Features *hearing_clip(const Hearing *hearing, const Clip *clip, int label, Renderer *renderer,
                       Task *task, GError **error);
