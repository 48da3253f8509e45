/* What could follow the text that has been typed. */
#pragma once

#include "ui/tui/bench.h"

typedef struct {
    char *text;       /* replaces what was typed from `start` on */
    char *shown;      /* its last part alone, unquoted */
    const char *note; /* or NULL */
    bool whole;       /* nothing more of the same word can follow */
} Candidate;

typedef struct {
    size_t start;
    GArray *candidates; /* Candidate */
    char *hint;         /* what is expected here, or NULL */
} Completion;

void completion_free(Completion *completion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Completion, completion_free)

/* Folders are read only `with_paths`, which is for an explicit Tab. */
Completion *complete_command(const Bench *bench, const char *typed, bool with_paths);

/* One value, unquoted. `choices` is NULL or NULL-terminated. */
Completion *complete_value(const Bench *bench, const char *typed, ValueKind kind,
                           const char *const *choices, bool with_paths);

const char *feature_summary(const char *name); /* NULL unless it names one built-in set */

/* The command that the words start with, or NULL. `used` gets how many of them name it. */
const Command *command_of_words(char *const *words, size_t *used);

/* The option that a word such as --snr, --snr=0 or -o names, or NULL. */
const Option *option_of_word(const GArray *options, const char *word);
