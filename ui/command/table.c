#include "ui/command/command.h"

#include "src/features/settings.h"
#include "ui/command/commands.h"
#include "ui/command/stored.h"

static const Command *const GROUPS[] = {
    session_commands,   dataset_commands,  decompose_commands,  profile_commands,  learn_commands,
    features_commands,  evaluate_commands, segment_commands,    timeline_commands, review_commands,
    score_commands,     result_commands,   dictionary_commands, model_commands,    job_commands,
    workspace_commands, help_commands,
};

const Option global_options[] = {
    {"workspace", VALUE_OUTPUT, "FILE", NULL,
     "the workspace (default: $ATOMSCOPE_WORKSPACE, else ./atomscope.db)", NULL, 'w'},
    {"threads", VALUE_NUMBER, "N", NULL, "the most threads to work with (default: every core)",
     NULL, 0},
    {"seed", VALUE_NUMBER, "N", "0", "the seed of everything random", NULL, 0},
    {"format", VALUE_CHOICE, "FORMAT", "table", "table, csv, json, markdown or latex",
     "table,csv,json,markdown,latex", 0},
    {"output", VALUE_OUTPUT, "FILE", NULL,
     "write to a file, in the format of its extension; .png, .svg and .pdf draw the figure", NULL,
     'o'},
    {"quiet", VALUE_NONE, NULL, NULL, "no progress and no notes; warnings still show", NULL, 'q'},
    {"help", VALUE_NONE, NULL, NULL, "describe the command", NULL, 'h'},
    {"version", VALUE_NONE, NULL, NULL, "print the version", NULL, 0},
    {0},
};

static const Option AUDIO_OPTIONS[] = {
    {"channel", VALUE_NUMBER, "N", NULL, "read this channel alone, counting from 1", NULL, 0},
    {"track", VALUE_NUMBER, "N", NULL, "read this audio track, counting from 1", NULL, 0},
    {0},
};

static const Option PIVOT_OPTIONS[] = {
    {"rows", VALUE_TEXT, "COLUMN,…", NULL, "pivot: a row for each value of these columns",
     "features,classifier,srr_db,snr_db", 0},
    {"cols", VALUE_TEXT, "COLUMN,…", NULL, "pivot: a column for each value of these",
     "snr_db,srr_db,classifier,features", 0},
    {"value", VALUE_TEXT, "COLUMN,…", NULL, "pivot: what the cells hold",
     "clip_accuracy,frame_accuracy", 0},
    {0},
};

const Command *command_at(size_t index)
{
    for (size_t group = 0; group < G_N_ELEMENTS(GROUPS); group++)
        for (const Command *command = GROUPS[group]; command->name; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

const Command *command_find(const char *name)
{
    const Command *command;
    for (size_t i = 0; (command = command_at(i)) && !g_str_equal(command->name, name); i++)
        continue;
    return command;
}

static void add_options(GArray *all, const Option *options)
{
    for (; options && options->name; options++)
        g_array_append_val(all, *options);
}

GArray *command_options(const Command *command)
{
    GArray *all = g_array_new(true, true, sizeof(Option));
    for (int group = 0; group < MOST_OPTION_GROUPS; group++)
        add_options(all, command->options[group]);
    for (Setting s = 0; s < SETTING_COUNT; s++) {
        const SettingInfo *info = &setting_table[s];
        const char *value = command->flags & COMMAND_SWEEPS ? "N,…" : "N";
        const Option option = {info->option, VALUE_NUMBER, value, info->fallback,
                               info->help,   NULL,         0};
        if (command->settings & SETTING_BIT(s))
            g_array_append_val(all, option);
    }
    add_options(all, command->flags & COMMAND_AUDIO ? AUDIO_OPTIONS : NULL);
    add_options(all, command->flags & COMMAND_PIVOTS ? PIVOT_OPTIONS : NULL);
    return all;
}
