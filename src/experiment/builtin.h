/* The model that is compiled in: models/builtin.model, made by sessions/builtin.session. Its
 * classes are music, other, speech and speech+music. */
#pragma once

#include "src/experiment/model.h"

/* A new copy, which the caller frees. */
Model *model_builtin(GError **error);
