#include "ui/command/session.h"

#include "ui/command/invocation.h"

#include <string.h>

static const char NAME_CHARACTERS[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";

typedef struct {
    const char *at;
    int number;
    size_t expanded; /* bytes, over the whole file */
    GHashTable *values, *given;
    GHashTable *used; /* the names that the file sets or reads */
} Reader;

static size_t assigned_name_length(const char *word)
{
    const size_t length = strspn(word, NAME_CHARACTERS);
    return word[length] == '=' && !g_ascii_isdigit(*word) ? length : 0;
}

/* A value is always text within one word. An empty one, outside quotes, leaves no word. */
static bool expand_variable(Reader *reader, char quote, GString *line, GError **error)
{
    const bool braced = reader->at[1] == '{';
    const char *start = reader->at + 1 + braced;
    const size_t length = strspn(start, NAME_CHARACTERS);
    if (length == 0 || (braced && start[length] != '}')) {
        g_string_append_c(line, *reader->at++);
        return true;
    }
    char *name = g_strndup(start, length);
    const char *value = g_hash_table_lookup(reader->given, name);
    value = value ? value : g_hash_table_lookup(reader->values, name);
    g_hash_table_add(reader->used, name);
    if (!value)
        return fail_usage(error, "$%s has no value; give it one with %s=VALUE", name, name);
    g_autofree char *quoted = *value ? g_shell_quote(value) : g_strdup("");
    g_string_append_printf(line, quote ? "\"%s\"" : "%s", quoted);
    reader->at = start + length + braced;
    return true;
}

/* Reads to the end of a line that is neither inside quotes nor continued by a backslash. */
static bool read_line(Reader *reader, GString *line, GError **error)
{
    char quote = 0;
    bool in_word = false;
    while (*reader->at && (quote || *reader->at != '\n')) {
        if (line->len > SESSION_LONGEST_LINE ||
            reader->expanded + line->len > 4 * SESSION_MOST_BYTES)
            return fail_usage(error, "the line is longer than the limit of %d bytes",
                              SESSION_LONGEST_LINE);
        const char c = *reader->at;
        if (c == '#' && !quote && !in_word) {
            reader->at += strcspn(reader->at, "\n");
            break;
        }
        in_word = !g_ascii_isspace(c);
        if (c == '$' && quote != '\'') {
            if (!expand_variable(reader, quote, line, error))
                return false;
            continue;
        }
        const bool escapes = c == '\\' && quote != '\'' && reader->at[1];
        if ((c == '\'' || c == '"') && (!quote || quote == c))
            quote = quote ? 0 : c;
        reader->number += reader->at[escapes] == '\n';
        if (!escapes || reader->at[1] != '\n')
            g_string_append_len(line, reader->at, 1 + escapes);
        reader->at += 1 + escapes;
    }
    reader->expanded += line->len;
    reader->number++;
    reader->at += *reader->at == '\n';
    return true;
}

static bool add_line(Reader *reader, GArray *lines, GError **error)
{
    SessionLine line = {reader->number, NULL};
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_line(reader, text, error) || !(line.words = words_split(text->str, error)))
        return false;
    const size_t length = line.words[0] ? assigned_name_length(line.words[0]) : 0;
    if (line.words[0] && !length) {
        g_array_append_val(lines, line);
        return true;
    }
    g_auto(GStrv) words = line.words;
    if (!length)
        return true;
    g_hash_table_insert(reader->values, g_strndup(words[0], length),
                        g_strdup(words[0] + length + 1));
    g_hash_table_add(reader->used, g_strndup(words[0], length));
    return !words[1] || fail_usage(error, "a value with spaces in it needs quotes");
}

static void clear_line(void *line)
{
    g_strfreev(((SessionLine *)line)->words);
}

static GHashTable *new_texts(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

GArray *session_parse(const char *text, const char *const *assignments, const char *origin,
                      GError **error)
{
    g_autoptr(GHashTable) values = new_texts(g_free), given = new_texts(NULL),
                          used = new_texts(NULL);
    for (const char *const *word = assignments; *word; word++) {
        const size_t length = assigned_name_length(*word);
        if (!length) {
            fail_usage(error, "'%s' is not of the form NAME=VALUE", *word);
            return NULL;
        }
        g_hash_table_insert(given, g_strndup(*word, length), (char *)*word + length + 1);
    }
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(SessionLine));
    g_array_set_clear_func(lines, clear_line);
    Reader reader = {text, 1, 0, values, given, used};
    while (*reader.at) {
        const int number = reader.number;
        if (!add_line(&reader, lines, error)) {
            g_prefix_error(error, "%s:%d: ", origin, number);
            return NULL;
        }
    }
    g_autofree void **names = g_hash_table_get_keys_as_array(given, NULL);
    g_autofree void **known = g_hash_table_get_keys_as_array(used, NULL);
    for (void **name = names; *name; name++) {
        if (!g_hash_table_contains(used, *name)) {
            fail_unknown(error, "variable", *name, (const char *const *)known);
            g_prefix_error(error, "%s: ", origin);
            return NULL;
        }
    }
    return g_steal_pointer(&lines);
}
