/* The rows of some clips, set aside in a temporary file. Which of them pass the gate is known only
 * at a clip's end, and a long clip's would fill the memory meanwhile. */
#pragma once

#include "src/features/extractor.h"

typedef struct Spool Spool;

Spool *spool_new(size_t clips, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* Appends to one clip's rows. Several threads may do so at once. */
bool spool_add(Spool *spool, size_t clip, const Features *batch, GError **error);

/* Delivers what features_audible would keep of the clip, once all the adding is done. */
bool spool_read(Spool *spool, size_t clip, FeaturesFn *deliver, void *data, GError **error);
