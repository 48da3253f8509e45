#include "ui/command/invocation.h"

#include "src/base/cpu.h"
#include "src/base/path.h"

#include <string.h>

enum { MOST_THREADS = 1024 };
static const char PLAIN_CHARACTERS[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_+=.,:/@%";

void invocation_free(Invocation *invocation)
{
    if (!invocation)
        return;
    g_ptr_array_unref(invocation->operands);
    g_hash_table_unref(invocation->values);
    g_free(invocation->directory);
    g_free(invocation->workspace);
    g_free(invocation);
}

static const Option *find_option(const Option *options, const char *name)
{
    for (; options->name; options++)
        if (g_str_equal(options->name, name))
            return options;
    return NULL;
}

static const Option *first_option(const GArray *options)
{
    return &g_array_index(options, Option, 0);
}

GArray *command_all_options(const Command *command)
{
    GArray *options = command ? command_options(command) : g_array_new(true, true, sizeof(Option));
    for (const Option *option = global_options; option->name; option++)
        if (!options->len || !find_option(first_option(options), option->name))
            g_array_append_val(options, *option);
    return options;
}

static bool fail_unknown_option(GError **error, char **words, const GArray *options,
                                const GError *cause)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const Option *option = first_option(options); option->name; option++)
        g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    g_ptr_array_add(names, NULL);
    for (char **word = words; *word && cause->code == G_OPTION_ERROR_UNKNOWN_OPTION; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        if (g_str_has_prefix(name, "--") && name[2] &&
            !find_option(first_option(options), name + 2))
            return fail_unknown(error, "option", name, (const char *const *)names->pdata);
    }
    return fail_usage(error, "%s%s", cause->message,
                      cause->code == G_OPTION_ERROR_UNKNOWN_OPTION
                          ? "; put -- before a file whose name starts with a dash"
                          : "");
}

/* Moves options from `*words`, whose first is passed over, into the invocation. Without a command
 * it stops at the first word that is no option; with one, it takes the operands too. */
static bool take_options(Invocation *invocation, char ***words, bool lenient, GError **error)
{
    g_autoptr(GArray) options = command_all_options(invocation->command);
    const size_t count = options->len;
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 2);
    g_autofree char **texts = g_new0(char *, count);
    g_autofree gboolean *flags = g_new0(gboolean, count);
    g_auto(GStrv) operands = NULL;
    for (size_t i = 0; i < count; i++) {
        const Option *option = first_option(options) + i;
        const bool flag = option->kind == VALUE_NONE;
        entries[i] = (GOptionEntry){.long_name = option->name,
                                    .short_name = option->letter,
                                    .arg = flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
                                    .arg_data = flag ? (void *)&flags[i] : (void *)&texts[i]};
    }
    if (invocation->command)
        entries[count] = (GOptionEntry){.long_name = G_OPTION_REMAINING,
                                        .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                        .arg_data = &operands};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, !invocation->command);
    g_option_context_set_ignore_unknown_options(context, lenient);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, words, &cause))
        return fail_unknown_option(error, *words, options, cause);
    for (size_t i = 0; i < count; i++)
        if (texts[i] || flags[i])
            g_hash_table_insert(invocation->values, (char *)entries[i].long_name,
                                texts[i] ? texts[i] : g_strdup(""));
    for (char **operand = operands; operand && *operand; operand++)
        g_ptr_array_add(invocation->operands, g_strdup(*operand));
    return true;
}

static void drop_word(char **words, size_t index)
{
    g_free(words[index]);
    memmove(words + index, words + index + 1,
            (g_strv_length(words + index + 1) + 1) * sizeof *words);
}

/* The distinct words that can follow `prefix` in a command's name. */
static GStrv next_words(const char *prefix)
{
    GPtrArray *words = g_ptr_array_new();
    for (size_t i = 0; command_at(i); i++) {
        if (!g_str_has_prefix(command_at(i)->name, prefix))
            continue;
        const char *rest = command_at(i)->name + strlen(prefix);
        g_autofree char *word = g_strndup(rest, strcspn(rest, " "));
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
            g_ptr_array_add(words, g_steal_pointer(&word));
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

static bool fail_no_subcommand(GError **error, const char *first, char **seconds)
{
    g_autofree char *all = g_strjoinv(", ", seconds);
    return fail_usage(error, "%s needs one of: %s", first, all);
}

/* A first word alone is the command of that name, or else its "list". */
static bool take_command(Invocation *invocation, char ***words, GError **error)
{
    g_autofree char *first = g_strdup((*words)[1]), *prefix = g_strconcat(first, " ", NULL);
    g_auto(GStrv) firsts = next_words(""), seconds = next_words(prefix);
    if (!g_strv_contains((const char *const *)firsts, first))
        return fail_unknown(error, "command", first, (const char *const *)firsts);
    drop_word(*words, 1);
    if (*seconds && (*words)[1] && !g_str_equal((*words)[1], "--") &&
        !take_options(invocation, words, true, error))
        return false;
    const char *second = (*words)[1];
    const bool named = second && g_strv_contains((const char *const *)seconds, second);
    g_autofree char *both = g_strconcat(prefix, named ? second : "list", NULL);
    const Command *bare = named ? NULL : command_find(first);
    if (*seconds && !named && second && *second != '-' && !(bare && bare->arguments[0].name))
        return fail_unknown(error, "subcommand", second, (const char *const *)seconds);
    invocation->command = bare ? bare : command_find(both);
    if (!invocation->command)
        return fail_no_subcommand(error, first, seconds);
    if (named)
        drop_word(*words, 1);
    return take_options(invocation, words, false, error);
}

static bool check_operands(const Invocation *invocation, GError **error)
{
    const Command *command = invocation->command;
    const size_t given = invocation->operands->len;
    g_autofree char *usage = command_usage(command);
    size_t most = 0;
    for (size_t i = 0; i < MOST_ARGUMENTS && command->arguments[i].name; i++) {
        const Argument *argument = &command->arguments[i];
        if (i >= given && !argument->optional)
            return fail_usage(error, "%s is missing (usage: %s)", argument->name, usage);
        most = argument->repeats || most == SIZE_MAX ? SIZE_MAX : most + 1;
    }
    return given <= most || fail_usage(error, "'%s' is one word too many (usage: %s)",
                                       (const char *)invocation->operands->pdata[most], usage);
}

static bool check_choices(const Invocation *invocation, GError **error)
{
    g_autoptr(GArray) options = command_all_options(invocation->command);
    for (const Option *option = first_option(options); option->name; option++) {
        const char *given = g_hash_table_lookup(invocation->values, option->name);
        if (given && !*given && option->kind != VALUE_NONE && option->kind != VALUE_TEXT)
            return fail_usage(error, "--%s: the value is empty", option->name);
        if (!given || option->kind != VALUE_CHOICE)
            continue;
        g_auto(GStrv) choices = g_strsplit(option->choices, ",", -1);
        g_auto(GStrv) values = g_strsplit(given, ",", strchr(option->value, ',') ? -1 : 1);
        g_autofree char *what = g_strconcat("--", option->name, NULL);
        for (char **value = values; *value; value++)
            if (!g_strv_contains((const char *const *)choices, *value))
                return fail_unknown(error, what, *value, (const char *const *)choices);
    }
    return true;
}

static bool take_unsigned(const Invocation *invocation, const char *option, uint64_t least,
                          uint64_t most, uint64_t *value, GError **error)
{
    const char *given = g_hash_table_lookup(invocation->values, option);
    guint64 number = *value;
    if (given && !g_ascii_string_to_unsigned(given, 10, least, most, &number, NULL))
        return fail_usage(error,
                          "--%s: '%s' is not a whole number from %" G_GUINT64_FORMAT
                          " to %" G_GUINT64_FORMAT,
                          option, given, least, most);
    *value = number;
    return true;
}

static bool apply_globals(Invocation *invocation, const Invocation *outer, GError **error)
{
    const char *named = g_hash_table_lookup(invocation->values, "workspace");
    const char *usual = outer ? outer->workspace : g_getenv("ATOMSCOPE_WORKSPACE");
    invocation->workspace = g_strdup(named ? named : usual && *usual ? usual : "atomscope.db");
    invocation->workspace_named = named || (outer && outer->workspace_named);
    invocation->directory = outer ? g_strdup(outer->directory) : g_get_current_dir();
    invocation->quiet = invocation_has(invocation, "quiet") || (outer && outer->quiet);
    invocation->help = invocation_has(invocation, "help");
    invocation->version = invocation_has(invocation, "version");
    invocation->format = outer ? outer->format : FORMAT_TABLE;
    invocation->seed = outer ? outer->seed : 0;
    uint64_t threads = outer ? (uint64_t)outer->threads : cpu_cores();
    const char *format = g_hash_table_lookup(invocation->values, "format");
    const bool valid = take_unsigned(invocation, "threads", 1, MOST_THREADS, &threads, error) &&
                       take_unsigned(invocation, "seed", 0, INT64_MAX, &invocation->seed, error) &&
                       (!format || table_format_named(format, &invocation->format, error));
    invocation->threads = (int)threads;
    return valid;
}

/* Whether some command has this option, with a value that is the next word. */
static bool takes_next_word(const char *word)
{
    for (size_t i = 0; command_at(i); i++) {
        g_autoptr(GArray) options = command_all_options(command_at(i));
        for (const Option *option = first_option(options); option->name; option++)
            if (word[1] == '-'
                    ? g_str_equal(word + 2, option->name)
                    : word[1] && word[strlen(word) - 1] == option->letter && strlen(word) <= 3)
                return option->kind != VALUE_NONE;
    }
    return false;
}

/* Moves the command's one or two words to the front, so that its own options may precede it too. */
static void put_name_first(char **words)
{
    size_t placed = 1;
    for (size_t at = 1; words[at] && placed <= 2 && !g_str_equal(words[at], "--"); at++) {
        char *word = words[at];
        if (word[0] == '-' && word[1]) {
            at += words[at + 1] && takes_next_word(word);
            continue;
        }
        g_autofree char *both = g_strconcat(words[1], " ", word, NULL);
        if (placed == 2 && !command_find(both))
            return;
        memmove(words + placed + 1, words + placed, (at - placed) * sizeof *words);
        words[placed++] = word;
    }
}

Invocation *invocation_parse(const char *const *words, const Invocation *outer, GError **error)
{
    g_autoptr(Invocation) invocation = g_new0(Invocation, 1);
    invocation->operands = g_ptr_array_new_with_free_func(g_free);
    invocation->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "atomscope");
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) left = g_strv_builder_end(builder);
    put_name_first(left);
    if (!take_options(invocation, &left, false, error) ||
        (left[1] && !take_command(invocation, &left, error)) || !check_choices(invocation, error) ||
        !apply_globals(invocation, outer, error))
        return NULL;
    const bool runs = invocation->command && !invocation->help && !invocation->version;
    return !runs || check_operands(invocation, error) ? g_steal_pointer(&invocation) : NULL;
}

char *path_expand(const char *typed)
{
    const bool home = typed[0] == '~' && (!typed[1] || typed[1] == '/');
    return g_strconcat(home ? g_get_home_dir() : "", typed + home, NULL);
}

GStrv words_split(const char *line, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, &cause)) {
        if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
            return g_new0(char *, 1);
        fail_usage(error, "a quote is not closed, or the line ends in a backslash");
        return NULL;
    }
    if (g_str_equal(words[0], "atomscope"))
        drop_word(words, 0);
    for (char **word = words; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        if (**word == '~' && !strstr(line, quoted)) {
            g_autofree char *typed = *word;
            *word = path_expand(typed);
        }
    }
    return g_steal_pointer(&words);
}

Invocation *invocation_parse_line(const char *line, const Invocation *outer, GError **error)
{
    g_auto(GStrv) words = words_split(line, error);
    return words ? invocation_parse((const char *const *)words, outer, error) : NULL;
}

char *word_quote(const char *word)
{
    return *word && !word[strspn(word, PLAIN_CHARACTERS)] ? g_strdup(word) : g_shell_quote(word);
}

void line_append_word(GString *line, const char *word)
{
    g_autofree char *quoted = word_quote(word);
    g_string_append_printf(line, " %s", quoted);
}

static void append_operands(GString *line, const Invocation *invocation)
{
    for (size_t i = 0; i < invocation->operands->len; i++)
        line_append_word(line, invocation->operands->pdata[i]);
}

char *invocation_line(const Invocation *invocation)
{
    const Command *command = invocation->command;
    GString *line = g_string_new(command->name);
    bool dashed = false;
    for (size_t i = 0; i < invocation->operands->len; i++) {
        const char *operand = invocation->operands->pdata[i];
        dashed |= operand[0] == '-' && operand[1];
    }
    if (!dashed)
        append_operands(line, invocation);
    g_autoptr(GArray) options = command_options(command);
    g_array_append_vals(options, find_option(global_options, "format"), 1);
    g_array_append_vals(options, find_option(global_options, "output"), 1);
    for (const Option *option = first_option(options); option->name; option++) {
        const char *given = g_hash_table_lookup(invocation->values, option->name);
        if (given)
            g_string_append_printf(line, " --%s", option->name);
        if (given && option->kind != VALUE_NONE)
            line_append_word(line, given);
    }
    if (command->flags & COMMAND_SEEDED)
        g_string_append_printf(line, " --seed %" G_GUINT64_FORMAT, invocation->seed);
    if (dashed)
        append_operands(g_string_append(line, " --"), invocation);
    return g_string_free(line, false);
}

const char *invocation_text(const Invocation *invocation, const char *option)
{
    const char *given = g_hash_table_lookup(invocation->values, option);
    if (given)
        return given;
    g_autoptr(GArray) options = command_all_options(invocation->command);
    const Option *found = find_option(first_option(options), option);
    return found ? found->fallback : NULL;
}

bool invocation_has(const Invocation *invocation, const char *option)
{
    return g_hash_table_contains(invocation->values, option);
}

ValueKind invocation_operand_kind(const Invocation *invocation, size_t index)
{
    const Argument *arguments = invocation->command->arguments;
    size_t at = 0;
    while (at < index && at + 1 < MOST_ARGUMENTS && !arguments[at].repeats)
        at++;
    return arguments[at].kind;
}

char *invocation_path(const Invocation *invocation, const char *typed)
{
    g_autofree char *here = g_get_current_dir();
    if (g_path_is_absolute(typed) || g_str_equal(typed, "-") ||
        g_str_equal(here, invocation->directory))
        return g_strdup(typed);
    return g_build_filename(invocation->directory, typed, NULL);
}

void invocation_pass_output(const Invocation *outer, Invocation *inner)
{
    const char *output = invocation_text(outer, "output");
    if (output)
        g_hash_table_insert(inner->values, (char *)"output",
                            path_anchored(output, outer->directory));
    if (invocation_has(outer, "format"))
        inner->format = outer->format;
}
