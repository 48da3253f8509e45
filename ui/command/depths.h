/* The options that say how to decompose, which `decompose`, `profile` and `inspect` share. */
#pragma once

#include "src/sparse/pursuit.h"
#include "ui/command/invocation.h"

typedef struct {
    GArray *depths; /* Depth, in the order typed */
    GStrv typed;    /* each depth's SRR; one empty text if only --atoms limits it */
    Windows windows;
    int rate;
    bool exact;
} Decomposition;

bool decomposition_parse(const Invocation *invocation, Decomposition *decomposition,
                         GError **error);
void decomposition_clear(Decomposition *decomposition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decomposition, decomposition_clear)

extern const Option windows_options[];
