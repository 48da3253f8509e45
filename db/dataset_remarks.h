/* What a user should know of a dataset that has just been scanned. */
#pragma once

#include "db/roster.h"

/* Warns of silent and duplicate clips, and of classes that rate or codec alone tell apart. The
 * roster is settled. */
void roster_remark(const Roster *roster, Progress *progress);
