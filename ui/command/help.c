/* Help for the terminal. */
#include "src/features/sets.h"
#include "ui/command/call.h"
#include "ui/command/commands.h"
#include "ui/command/manual.h"
#include "ui/report/text.h"

#include <string.h>

enum { HELP_WIDTH = 80, TERM_WIDTH = 24 };

char *command_usage(const Command *command)
{
    GString *usage = g_string_new(command->name);
    for (size_t i = 0; i < MOST_ARGUMENTS && command->arguments[i].name; i++) {
        const Argument *argument = &command->arguments[i];
        g_string_append_printf(usage, argument->optional ? " [%s%s]" : " %s%s", argument->name,
                               argument->repeats ? "…" : "");
    }
    return g_string_free(usage, false);
}

char *option_usage(const Option *option)
{
    const char letter[] = {'-', option->letter, ',', ' ', 0};
    return g_strconcat(option->letter ? letter : "", "--", option->name, option->value ? " " : NULL,
                       option->value, NULL);
}

char *option_description(const Option *option)
{
    return option->fallback ? g_strdup_printf("%s (default: %s)", option->help, option->fallback)
                            : g_strdup(option->help);
}

/* Continues a line that is at `column`, and starts further ones at `indent`. */
static void append_wrapped(GString *out, const char *text, int column, int indent, int width)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        const int length = text_width(*word);
        if (word != words && column + 1 + length > width) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (word != words) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += length;
    }
    g_string_append_c(out, '\n');
}

static void append_term(GString *out, const char *term, const char *meaning, int width)
{
    const int room = TERM_WIDTH - 2 - text_width(term);
    g_string_append_printf(out, room < 2 ? "  %s\n%*s" : "  %s%*s", term,
                           room < 2 ? TERM_WIDTH : room, "");
    append_wrapped(out, meaning, TERM_WIDTH, TERM_WIDTH, width);
}

static void append_options(GString *out, const char *heading, const Option *options, int width)
{
    if (options && options->name)
        g_string_append_printf(out, "\n%s:\n", heading);
    for (; options && options->name; options++) {
        g_autofree char *term = option_usage(options), *meaning = option_description(options);
        append_term(out, term, meaning, width);
    }
}

static void append_overview(GString *out, int width)
{
    g_string_append(out, "Usage: atomscope [COMMAND] [OPTION…]\n\n");
    append_wrapped(out, PROGRAM_SUMMARY, 0, 0, width);
    g_string_append(out, "\nCommands:\n");
    for (size_t i = 0; command_at(i); i++)
        append_term(out, command_at(i)->name, command_at(i)->summary, width);
    append_options(out, "Options for every command", global_options, width);
    g_string_append(out,
                    "\n`atomscope COMMAND --help` describes one. Start with `atomscope demo`.\n");
}

static void append_feature_sets(GString *out, const GArray *options, int width)
{
    bool takes_features = false;
    for (size_t i = 0; i < options->len; i++)
        takes_features |= g_array_index(options, Option, i).kind == VALUE_FEATURES;
    if (!takes_features)
        return;
    g_string_append(out, "\nFeature sets:\n");
    append_term(out, "best", "the recommended set", width);
    for (size_t i = 0; feature_set_at(i); i++)
        append_term(out, feature_set_at(i)->name, feature_set_at(i)->summary, width);
}

static void append_relatives(GString *out, const Command *command, int width)
{
    const size_t length = strcspn(command->name, " ");
    const char *heading = "\nRelated commands:\n";
    for (size_t i = 0; command_at(i); i++) {
        const Command *other = command_at(i);
        if (other != command && strcspn(other->name, " ") == length &&
            strncmp(other->name, command->name, length) == 0) {
            g_string_append(out, heading);
            append_term(out, other->name, other->summary, width);
            heading = "";
        }
    }
}

char *command_help(const Command *command, int width)
{
    GString *out = g_string_new(NULL);
    if (!command) {
        append_overview(out, width);
        return g_string_free(out, false);
    }
    g_autofree char *usage = command_usage(command);
    g_autofree char *about =
        g_strdup_printf("%c%s.%s%s", g_ascii_toupper(*command->summary), command->summary + 1,
                        command->details ? "\n" : "", command->details ? command->details : "");
    g_string_append_printf(out, "Usage: atomscope %s [OPTION…]\n", usage);
    g_auto(GStrv) paragraphs = g_strsplit(about, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        if (**paragraph)
            append_wrapped(g_string_append_c(out, '\n'), *paragraph, 0, 0, width);
    g_autoptr(GArray) options = command_options(command);
    append_options(out, "Options", (const Option *)(void *)options->data, width);
    append_feature_sets(out, options, width);
    append_options(out, "Options for every command", global_options, width);
    append_relatives(out, command, width);
    g_string_append(out, "\nExamples:\n");
    g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
    for (char **example = examples; *example; example++)
        if (**example)
            g_string_append_printf(out, "  atomscope %s\n", *example);
    return g_string_free(out, false);
}

bool call_help(Call *call, const Command *command, GError **error)
{
    g_autofree char *help = command_help(command, HELP_WIDTH);
    return call_print(call, help, error);
}

static bool run_help(Call *call, GError **error)
{
    if (call_has(call, "manual") || call_has(call, "completion"))
        return call_print(
            call, call_keep(call, call_has(call, "manual") ? manual_page() : bash_completion()),
            error);
    const char *const words[] = {"--help", call_operand(call, 0), call_operand(call, 1), NULL};
    g_autoptr(Invocation) asked = invocation_parse(words, call->invocation, error);
    return asked && call_help(call, asked->command, error);
}

static const Option HELP_OPTIONS[] = {
    {"manual", VALUE_NONE, NULL, NULL, "print the manual page, in roff", NULL, 0},
    {"completion", VALUE_NONE, NULL, NULL, "print the completion script for bash", NULL, 0},
    {0},
};

const Command help_commands[] = {
    {
        .name = "help",
        .summary = "describe the commands, or one of them",
        .examples = "help evaluate\nhelp dataset add",
        .arguments = {{"COMMAND", VALUE_TEXT, true, true}},
        .options = {HELP_OPTIONS},
        .run = run_help,
    },
    {0},
};
