/* What the commands that label audio share. */
#pragma once

#include "src/experiment/segment.h"
#include "ui/command/call.h"

extern const Option segmenting_options[]; /* --smoothing, --pause */

/* As call_model, but refuses one that cannot take plain audio. */
Model *call_listening_model(Call *call, const char *name, GError **error);

Segmenter *call_segmenter(Call *call, const Model *model, GError **error);
