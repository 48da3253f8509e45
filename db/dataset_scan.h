/* Lists and surveys the files of a dataset's origins. Nothing is stored but the surveys. */
#pragma once

#include "db/roster.h"

/* Gives `fresh` the members of its origins. Those that `old` knows under the same origin id and
 * name are decoded only if they have changed. With `force`, an origin that is gone just has no
 * members. */
bool roster_scan(Workspace *workspace, Roster *fresh, const Roster *old, bool force, Task *task,
                 GError **error);

/* A member's origin and name. */
Hash member_listed_as(const Roster *roster, const Member *member);
