/* The options that say what an experiment's clips are made of. */
#pragma once

#include "src/experiment/design.h"
#include "ui/command/call.h"

extern const Option mixing_options[];   /* --noise, --mix, --mix-db */
extern const Option training_options[]; /* --features, --classifier, --train-snr, --detect, … */

/* Conditions, with what they point to. */
typedef struct {
    Conditions conditions;
    Corpus *noise_corpus;
    GArray *training_levels;
} Setup;

bool call_setup(Call *call, Setup *setup, GError **error);
void setup_clear(Setup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

/* The distinct Levels that an option lists. With `control`, a list that has noise in it ends with
 * the noise alone. */
GArray *call_levels(Call *call, const char *option, bool control, GError **error);
