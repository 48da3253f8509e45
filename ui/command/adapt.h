/* `train --from`. */
#pragma once

#include "src/experiment/model.h"
#include "ui/command/call.h"

/* The model that --from names, adapted to the dataset of the second operand or, without one, to the
 * confirmed and corrected spans of the stored timelines. */
Model *call_adapt(Call *call, GError **error);
