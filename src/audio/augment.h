/* Random changes of the kinds that rooms, channels and mastering make. Each function takes its
 * stream over, also on failure, and draws its parameters from `random`. */
#pragma once

#include "src/audio/stream.h"
#include "src/base/random.h"

/* Applies the AUGMENT_ flags of clip.h in the order of a real chain: speed, room, equaliser, hum,
 * level, channel. An effect's parameters do not depend on which others are set. `power` is the
 * stream's own, and only AUGMENT_HUM and AUGMENT_LEVEL need it. */
Stream *augment(Stream *stream, unsigned flags, int rate, double power, Random random,
                GError **error);

Stream *augment_reverb(Stream *stream, int rate, Random random);
Stream *augment_hum(Stream *stream, int rate, double power, Random random);
Stream *augment_level(Stream *stream, int rate, double power, Random random);
