#include "ui/command/manual.h"

#include "config.h"
#include "src/features/sets.h"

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
