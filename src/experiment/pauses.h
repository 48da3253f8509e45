/* Finds the pauses in a stretch of envelope. A pause is a basin: the level stays far under that of
 * the sound on both sides of it. Nothing but a floor depends on the recording's own level. */
#pragma once

#include "src/experiment/envelope.h"

#include <stdbool.h>

/* Whatever is quieter is silent: this is about one bit of 16-bit audio. */
static const float SILENCE_FLOOR_DB = -88;

/* Whether steps [from, to) hold something that the model knows, however quiet. */
typedef bool HoldsSoundFn(const void *data, size_t from, size_t to);

/* Sets `quiet` for the steps of every pause of 0.3 s or more. `earlier_db` is the loudest level
 * before the first step, or NAN at the start of the recording. */
void pauses_find(const Step *steps, size_t count, float earlier_db, HoldsSoundFn *holds_sound,
                 const void *data, bool *quiet);
