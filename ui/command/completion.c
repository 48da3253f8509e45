/* The completion script for bash. */
#include "src/features/sets.h"
#include "ui/command/manual.h"

static void append_option_cases(GString *out, const char *command, const Option *options)
{
    g_autofree const char **sets = feature_set_names();
    g_autofree char *features = g_strjoinv(",", (char **)sets);
    for (; options && options->name; options++) {
        const char *choices = options->kind == VALUE_FEATURES ? features : options->choices;
        g_autofree char *words = g_strdelimit(g_strdup(choices ? choices : ""), ",", ' ');
        if (options->kind == VALUE_MODEL || options->kind == VALUE_DICTIONARY ||
            options->kind == VALUE_DATASET)
            g_string_append_printf(out, "    %s:--%s) words=\"%s $(_atomscope_names %s)\" ;;\n",
                                   command, options->name, words,
                                   options->kind == VALUE_MODEL     ? "model"
                                   : options->kind == VALUE_DATASET ? "dataset"
                                                                    : "dictionary");
        else if (options->kind != VALUE_NONE)
            g_string_append_printf(out, "    %s:--%s) words='%s' ;;\n", command, options->name,
                                   words);
    }
}

static void append_option_names(GString *out, const Option *options)
{
    for (; options && options->name; options++)
        g_string_append_printf(out, " --%s", options->name);
}

static const char COMPLETION_START[] =
    "# Completion of atomscope's commands, options and names, for bash.\n"
    "_atomscope_names() {\n"
    "  \"${COMP_WORDS[0]}\" \"$1\" list --format csv \"${workspace[@]}\" 2>/dev/null |\n"
    "    sed -n '2,$s/^\\([[:alnum:]_.+-]*\\),.*/\\1/p'\n"
    "}\n"
    "_atomscope() {\n";

static const char COMPLETION_SCAN[] =
    "  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
    "  local command= words= options= i workspace=()\n"
    "  for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "    case ${COMP_WORDS[i]} in -w | --workspace) workspace=(-w \"${COMP_WORDS[i+1]}\") ;; esac\n"
    "    case $commands in *\"|${command:+$command }${COMP_WORDS[i]}\"[\\ \\|]*)\n"
    "      command=${command:+$command }${COMP_WORDS[i]} ;;\n"
    "    esac\n"
    "  done\n";

static const char COMPLETION_END[] =
    "  *)\n"
    "    if [[ $word == -* ]]; then words=$options\n"
    "    else words+=\" $(tr '|' '\\n' <<<\"$commands\" |\n"
    "      sed -n \"s/^${command:+$command }\\([a-z]*\\).*/\\1/p\" | sort -u)\"; fi ;;\n"
    "  esac\n"
    "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "}\n"
    "complete -o default -F _atomscope atomscope\n";

char *bash_completion(void)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) usual = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t i = 0; command_at(i); i++) {
        const Command *command = command_at(i);
        g_autoptr(GArray) held = command_options(command);
        const Option *options = (const Option *)(void *)held->data;
        g_autofree char *quoted = g_strdup_printf("'%s'", command->name);
        const ValueKind first = command->arguments[0].kind, second = command->arguments[1].kind;
        const bool datasets = first == VALUE_DATASET || first == VALUE_DATA ||
                              second == VALUE_DATASET || second == VALUE_DATA;
        g_string_append_printf(names, "%s|", command->name);
        g_string_append_printf(usual, "    %s) options='", quoted);
        append_option_names(usual, options);
        g_string_append(usual, datasets ? "' words=$(_atomscope_names dataset) ;;\n" : "' ;;\n");
        append_option_cases(values, quoted, options);
    }
    append_option_cases(values, "*", global_options);

    GString *out = g_string_new(COMPLETION_START);
    g_string_append_printf(out, "  local commands='|%s'\n%s", names->str, COMPLETION_SCAN);
    g_string_append_printf(out, "  case $command in\n%s  esac\n  options+='", usual->str);
    append_option_names(out, global_options);
    g_string_append_printf(out, "'\n  case $command:$previous in\n%s%s", values->str,
                           COMPLETION_END);
    return g_string_free(out, false);
}
