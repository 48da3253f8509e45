#include "ui/tui/complete.h"

#include "src/features/sets.h"

#include <dirent.h>
#include <string.h>

enum { MOST_CANDIDATES = 2000 };

/* The word at the cursor is `head`, which stays, and then `stem`, which is completed. */
typedef struct {
    Completion *completion;
    const char *word, *stem;
    bool quoted;
} Offer;

static void clear_candidate(void *data)
{
    Candidate *candidate = data;
    g_free(candidate->text);
    g_free(candidate->shown);
}

static Completion *completion_new(size_t start)
{
    Completion *completion = g_new(Completion, 1);
    *completion = (Completion){start, g_array_new(false, false, sizeof(Candidate)), NULL};
    g_array_set_clear_func(completion->candidates, clear_candidate);
    return completion;
}

void completion_free(Completion *completion)
{
    if (!completion)
        return;
    g_array_unref(completion->candidates);
    g_free(completion->hint);
    g_free(completion);
}

/* Backslashes, unlike quotes, let the user type on. */
static char *escaped(const char *word)
{
    GString *text = g_string_new(NULL);
    for (; *word; word++) {
        if (strchr(" \t'\"\\#$`;&|<>()*?", *word))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *word);
    }
    return g_string_free(text, false);
}

static void offer(const Offer *to, const char *name, const char *note, bool whole)
{
    GArray *candidates = to->completion->candidates;
    if (!g_str_has_prefix(name, to->stem) || candidates->len == MOST_CANDIDATES)
        return;
    for (guint i = candidates->len > 40 ? candidates->len - 40 : 0; i < candidates->len; i++)
        if (g_str_equal(g_array_index(candidates, Candidate, i).shown, name))
            return;
    g_autofree char *word = g_strdup_printf("%.*s%s", (int)(to->stem - to->word), to->word, name);
    const Candidate candidate = {to->quoted ? escaped(word) : g_strdup(word), g_strdup(name), note,
                                 whole};
    g_array_append_val(candidates, candidate);
}

static int compare_candidates(const void *a, const void *b)
{
    return strverscmp(((const Candidate *)a)->shown, ((const Candidate *)b)->shown);
}

static void offer_paths(Offer to)
{
    const char *slash = strrchr(to.stem, '/');
    g_autofree char *typed = slash ? g_strndup(to.stem, slash + 1 - to.stem) : g_strdup(".");
    g_autofree char *path = path_expand(typed);
    to.stem = slash ? slash + 1 : to.stem;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    GArray *candidates = to.completion->candidates;
    const guint first = candidates->len;
    for (const struct dirent *entry;
         candidates->len < MOST_CANDIDATES && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (!g_str_has_prefix(name, to.stem) || (*name == '.' && *to.stem != '.') ||
            g_str_equal(name, ".") || g_str_equal(name, ".."))
            continue;
        g_autofree char *full = g_build_filename(path, name, NULL);
        const bool is_folder = entry->d_type != DT_REG && g_file_test(full, G_FILE_TEST_IS_DIR);
        g_autofree char *shown = g_strconcat(name, is_folder ? "/" : "", NULL);
        offer(&to, shown, NULL, !is_folder);
    }
    closedir(folder);
    if (candidates->len > first)
        qsort(&g_array_index(candidates, Candidate, first), candidates->len - first,
              sizeof(Candidate), compare_candidates);
}

const char *feature_summary(const char *name)
{
    const FeatureSet *set;
    for (size_t i = 0; (set = feature_set_at(i)); i++)
        if (g_str_equal(set->name, name))
            return set->summary;
    return NULL;
}

static void offer_values(const Bench *bench, Offer to, ValueKind kind, const char *const *choices,
                         bool with_paths)
{
    const bool path = kind >= VALUE_INPUT && kind <= VALUE_MODEL && kind != VALUE_DATASET;
    const bool list = kind == VALUE_FEATURES || (choices && !path);
    for (const char *at = to.stem; list && *at; at++)
        if (*at == ',' || (*at == '+' && kind == VALUE_FEATURES))
            to.stem = at + 1;
    for (const char *const *choice = choices; choice && *choice; choice++)
        offer(&to, *choice, NULL, !list);
    for (const char *const *name = bench_names(bench, kind); *name; name++)
        offer(&to, *name, kind == VALUE_FEATURES ? feature_summary(*name) : NULL, !list);
    const bool named = to.completion->candidates->len && kind != VALUE_DATA;
    if (path && with_paths && !named)
        offer_paths(to);
}

Completion *complete_value(const Bench *bench, const char *typed, ValueKind kind,
                           const char *const *choices, bool with_paths)
{
    Completion *completion = completion_new(0);
    offer_values(bench, (Offer){completion, typed, typed, false}, kind, choices, with_paths);
    return completion;
}

const Command *command_of_words(char *const *words, size_t *used)
{
    g_autofree char *pair = words[0] && words[1] ? g_strjoin(" ", words[0], words[1], NULL) : NULL;
    const Command *command = pair ? command_find(pair) : NULL;
    *used = command ? 2 : 1;
    return command || !words[0] ? command : command_find(words[0]);
}

const Option *option_of_word(const GArray *options, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (guint i = 0; word[0] == '-' && i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        if (word[1] == '-'
                ? strlen(option->name) + 2 == length && g_str_has_prefix(word + 2, option->name)
                : length == 2 && word[1] == option->letter)
            return option;
    }
    return NULL;
}

/* Unlike the shell's splitting, this takes an open quote, and a last word that is still empty. */
static GStrv split_unfinished(const char *typed, size_t *last_start)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = 0;
    *last_start = 0;
    for (size_t i = 0; typed[i]; i++) {
        if (typed[i] == '\\' && quote != '\'' && typed[i + 1]) {
            g_string_append_c(word, typed[++i]);
        } else if (quote ? typed[i] == quote : typed[i] == '\'' || typed[i] == '"') {
            quote = (char)(quote ? 0 : typed[i]);
        } else if (typed[i] == ' ' && !quote) {
            if (i > *last_start)
                g_strv_builder_add(words, word->str);
            g_string_truncate(word, 0);
            *last_start = i + 1;
        } else {
            g_string_append_c(word, typed[i]);
        }
    }
    g_strv_builder_add(words, word->str);
    return g_strv_builder_end(words);
}

/* The first words of commands, or those that follow `first`. */
static void offer_commands(const Offer *to, const char *first)
{
    const Command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        g_auto(GStrv) parts = g_strsplit(command->name, " ", 2);
        if (!first)
            offer(to, parts[0], parts[1] ? "…" : command->summary, true);
        else if (parts[1] && g_str_equal(parts[0], first))
            offer(to, parts[1], command->summary, true);
    }
}

static void offer_options(const Offer *to, const GArray *options)
{
    for (guint i = 0; i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        offer(to, name, option->help, true);
    }
}

/* `words` follow the command's name; the last is being typed. */
static void offer_arguments(const Bench *bench, Offer to, const Command *command,
                            char *const *words, bool with_paths)
{
    g_autoptr(GArray) options = command_all_options(command);
    const Option *option = NULL;
    size_t operand = 0;
    for (; words[0] && words[1]; words++) {
        const Option *named = option ? NULL : option_of_word(options, *words);
        operand += !option && !named;
        option = named && named->kind != VALUE_NONE && !strchr(*words, '=') ? named : NULL;
    }
    if (!option && strchr(to.word, '=') && (option = option_of_word(options, to.word)))
        to.stem = strchr(to.word, '=') + 1;
    if (option) {
        g_auto(GStrv) choices = option->choices ? g_strsplit(option->choices, ",", -1) : NULL;
        to.completion->hint = g_strdup_printf("--%s %s: %s", option->name,
                                              option->value ? option->value : "", option->help);
        offer_values(bench, to, option->kind, (const char *const *)choices, with_paths);
        return;
    }
    g_autofree char *usage = command_usage(command);
    to.completion->hint = g_strdup_printf("%s: %s", usage, command->summary);
    const Argument *argument = command->arguments;
    for (; argument < command->arguments + MOST_ARGUMENTS && operand && !argument->repeats;
         operand--)
        argument++;
    const ValueKind kind =
        argument < command->arguments + MOST_ARGUMENTS ? argument->kind : VALUE_NONE;
    if (*to.word == '-' || (kind == VALUE_NONE && !*to.word && with_paths))
        offer_options(&to, options);
    else
        offer_values(bench, to, kind, NULL, with_paths);
}

Completion *complete_command(const Bench *bench, const char *typed, bool with_paths)
{
    size_t start, used;
    g_auto(GStrv) words = split_unfinished(typed, &start);
    const size_t count = g_strv_length(words);
    g_assert(count > 0 && words[count - 1]);
    Completion *completion = completion_new(start);
    const Offer to = {completion, words[count - 1], words[count - 1], true};
    if (count <= 2)
        offer_commands(&to, count == 2 ? words[0] : NULL);
    const Command *command = command_of_words(words, &used);
    if (command && used < count)
        offer_arguments(bench, to, command, words + used, with_paths);
    return completion;
}
