/* One parsed command line. The shell, the prompt and session files all come through here. */
#pragma once

#include "ui/command/command.h"
#include "ui/report/tables.h"

#include <stdint.h>

typedef struct {
    const Command *command; /* NULL if the line names none */
    GPtrArray *operands;    /* texts */
    GHashTable *values;     /* the options given: name to text, and "" for a flag */
    char *directory;        /* that relative paths start from */
    char *workspace;        /* its path */
    bool workspace_named;   /* with -w, or by the workbench or session that the line is part of */
    int threads;
    uint64_t seed;
    TableFormat format;
    bool quiet, help, version;
    bool silent;     /* its table is of no interest: another command runs it on the way */
    int64_t resumes; /* the job that this takes up again, or 0 */
} Invocation;

/* `words` is NULL-terminated, without the program's name. The options for every command default to
 * those of `outer`, which may be NULL. Errors are usage errors. */
Invocation *invocation_parse(const char *const *words, const Invocation *outer, GError **error);

/* What a line may give: the command's options (it may be NULL), then those for every command. */
GArray *command_all_options(const Command *command);

/* Splits a line as the shell would, but expands nothing but a leading ~. A first word "atomscope"
 * is dropped. */
GStrv words_split(const char *line, GError **error);
Invocation *invocation_parse_line(const char *line, const Invocation *outer, GError **error);

void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* The line that does the same again, in any workspace; the caller frees it. */
char *invocation_line(const Invocation *invocation);

/* `word`, quoted if the shell would change it; the caller frees it. */
char *word_quote(const char *word);
void line_append_word(GString *line, const char *word); /* a space, and the word so quoted */

/* With a leading ~ expanded; the caller frees it. */
char *path_expand(const char *typed);

/* The option as given, else its fallback, else NULL. */
const char *invocation_text(const Invocation *invocation, const char *option);
bool invocation_has(const Invocation *invocation, const char *option);
ValueKind invocation_operand_kind(const Invocation *invocation, size_t index);

/* A path as typed, made good for the invocation's directory; the caller frees it. */
char *invocation_path(const Invocation *invocation, const char *typed);

/* Gives `inner` the -o and --format that `outer` was given, in place of its own. */
void invocation_pass_output(const Invocation *outer, Invocation *inner);
