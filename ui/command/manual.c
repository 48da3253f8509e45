#include "ui/command/manual.h"

#include "config.h"
#include "src/features/sets.h"

#include <string.h>

/* One line of running text. */
static void append_roff(GString *out, const char *text)
{
    g_string_append(out, "\\&");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c == '\\' || c == '-')
            g_string_append(out, c == '-' ? "\\-" : "\\e");
        else if (c == '\'' || c == '`')
            g_string_append(out, c == '`' ? "\\(ga" : "\\(aq");
        else if (c > 127)
            g_string_append_printf(out, "\\[u%04X]", c);
        else
            g_string_append_c(out, (char)c);
    }
    g_string_append_c(out, '\n');
}

static void append_entry(GString *out, const char *term, const char *meaning)
{
    append_roff(g_string_append(out, ".TP\n.B "), term);
    append_roff(out, meaning);
}

static void append_options(GString *out, const Option *options)
{
    for (; options && options->name; options++) {
        g_autofree char *term = option_usage(options), *meaning = option_description(options);
        append_entry(out, term, meaning);
    }
}

static void append_lines(GString *out, const char *text, const char *before)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            append_roff(g_string_append(out, before), *line);
}

char *manual_page(void)
{
    GString *out = g_string_new(
        ".TH ATOMSCOPE 1 \"\" \"atomscope " PACKAGE_VERSION "\"\n.SH NAME\natomscope \\- classify "
        "audio from sparse representations\n.SH SYNOPSIS\n.B atomscope\n.RI [ COMMAND ]\n.RI [ "
        "OPTION ...]\n.SH DESCRIPTION\n");
    append_roff(out, PROGRAM_SUMMARY);
    append_options(g_string_append(out, ".SH OPTIONS\n"), global_options);
    g_string_append(out, ".SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++) {
        const Command *command = command_at(i);
        g_autofree char *usage = command_usage(command);
        append_roff(g_string_append(out, ".SS "), usage);
        append_roff(out, command->summary);
        append_lines(out, command->details, ".PP\n");
        g_autoptr(GArray) options = command_options(command);
        append_options(out, (const Option *)(void *)options->data);
        append_lines(g_string_append(out, ".PP\n.EX\n"), command->examples, "atomscope ");
        g_string_append(out, ".EE\n");
    }
    g_string_append(out, ".SH FEATURE SETS\n");
    for (size_t i = 0; feature_set_at(i); i++)
        append_entry(out, feature_set_at(i)->name, feature_set_at(i)->summary);
    g_string_append(out, ".SH ENVIRONMENT\n");
    append_entry(out, "ATOMSCOPE_WORKSPACE", "the workspace, when -w names none");
    append_entry(out, "ATOMSCOPE_PLAYER", "a command that plays a WAV from standard input");
    append_entry(out, "ATOMSCOPE_ISA", "baseline, avx2 or avx512: the best instruction set to use");
    append_entry(out, "NO_COLOR", "turns colour off");
    g_string_append(out, ".SH EXIT STATUS\n");
    append_entry(out, "0", "done");
    append_entry(out, "1", "failed, also when some files of a batch failed and the rest were done");
    append_entry(out, "2", "wrong usage");
    return g_string_free(out, false);
}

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
    "_atomscope() {\n"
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
    g_autoptr(GString) names = g_string_new("  local commands='|"), usual = g_string_new(NULL),
                       values = g_string_new(NULL);
    for (size_t i = 0; command_at(i); i++) {
        const Command *command = command_at(i);
        g_autoptr(GArray) held = command_options(command);
        const Option *options = (const Option *)(void *)held->data;
        g_autofree char *quoted = g_strdup_printf("'%s'", command->name);
        const ValueKind first = command->arguments[0].kind, second = command->arguments[1].kind;
        g_string_append_printf(names, "%s|", command->name);
        append_option_names(
            g_string_append(g_string_append(g_string_append(usual, "    "), quoted), ") options='"),
            options);
        const bool datasets = first == VALUE_DATASET || first == VALUE_DATA ||
                              second == VALUE_DATASET || second == VALUE_DATA;
        g_string_append(usual, datasets ? "' words=$(_atomscope_names dataset) ;;\n" : "' ;;\n");
        append_option_cases(values, quoted, options);
    }
    append_option_cases(values, "*", global_options);
    GString *out = g_string_new(COMPLETION_START);
    g_string_insert(out, strstr(out->str, "  local command=") - out->str,
                    g_string_append(names, "'\n")->str);
    g_string_append_printf(out, "  case $command in\n%s  esac\n  options+='", usual->str);
    append_option_names(out, global_options);
    g_string_append_printf(out, "'\n  case $command:$previous in\n%s%s", values->str,
                           COMPLETION_END);
    return g_string_free(out, false);
}
