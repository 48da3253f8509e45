/* A workspace may come from a stranger, and a job's line may name files to write. Such a job is
 * therefore signed with a key that only its user has, and `resume` looks for that signature. */
#pragma once

#include "ui/command/invocation.h"

/* The first option of the line that writes a file, or NULL. */
const char *invocation_written_option(const Invocation *invocation);

/* The user's key, which is made at its first use; NULL where it cannot be kept. */
GBytes *signing_key(void);
