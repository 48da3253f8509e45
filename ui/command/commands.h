/* The arrays of commands that table.c lists. */
#pragma once

#include "ui/command/command.h"

extern const Command session_commands[], decompose_commands[], profile_commands[], learn_commands[],
    features_commands[], evaluate_commands[], segment_commands[], timeline_commands[],
    review_commands[], score_commands[], help_commands[];
