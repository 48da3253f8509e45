/* An output file that appears whole or not at all: it is written under a temporary name and
 * renamed. "-" is standard output; devices and pipes are written directly. */
#pragma once

#include "src/base/error.h"

#include <stdio.h>

typedef struct Staged Staged;

Staged *staged_open(const char *path, GError **error);
FILE *staged_stream(const Staged *staged);
const char *staged_path(const Staged *staged); /* for messages */

/* Reports any write error since the opening, else puts the file in its place. */
bool staged_commit(Staged *staged, GError **error);

/* Discards a file that was not committed. */
void staged_free(Staged *staged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staged, staged_free)
