/* --shard I/N: one of N parts of a batch, which come out the same wherever they are worked out. */
#pragma once

#include "src/experiment/corpus.h"
#include "ui/command/call.h"

#define OPTION_SHARD                                                                          \
    {                                                                                         \
        "shard", VALUE_TEXT, "I/N",                                                           \
            .help = "do only part I (from 1) of N; give each its own -w, and join them with " \
                    "`workspace merge`"                                                       \
    }

/* Takes `whole`, and returns the call's part of it: all, without --shard. The parts are balanced
 * by duration, which is guessed for items without one, and a recording's spans stay together where
 * that allows. A NULL `whole` fails, and means that `error` is already set. */
Corpus *call_shard(Call *call, Corpus *whole, GError **error);

/* Notes in the workspace that the call's part, if it has one, is done. */
bool call_shard_done(Call *call, GError **error);
