/* The table of commands and options, which feeds parsing, help, completion, forms and the manual
 * page. A command is one row of a file's array; table.c lists the arrays. */
#pragma once

#include "src/base/error.h"

/* What a value names, for completion and forms. */
typedef enum {
    VALUE_NONE, /* a flag, or the end of the operands */
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_CHOICE,
    VALUE_INPUT,  /* a file or folder that is read */
    VALUE_OUTPUT, /* a file that is written */
    VALUE_DATASET,
    VALUE_DATA,       /* a dataset or a file */
    VALUE_DICTIONARY, /* a stored one or a file */
    VALUE_MODEL,      /* likewise */
    VALUE_FEATURES,
    VALUE_RESULT,
    VALUE_JOB,
} ValueKind;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is for reading tables. */
typedef struct {
    const char *name; /* without dashes; NULL ends an array */
    ValueKind kind;
    const char *value;    /* the placeholder in help, such as "DB,…" */
    const char *fallback; /* as it would be typed, or NULL */
    const char *help;
    const char *choices; /* comma-separated words to offer; VALUE_CHOICE takes no others */
    char letter;
} Option;

typedef struct {
    const char *name; /* such as "DATASET" */
    ValueKind kind;
    bool optional, repeats;
} Argument;

typedef enum {
    /* It may be slow and it stores its work: it is queued, recorded and resumable. */
    COMMAND_JOB = 1 << 0,
    /* On plain files it leaves the workspace alone, unless one is named with -w. */
    COMMAND_PLAIN_FILES = 1 << 1,
    /* Once it succeeds it enters the history. Jobs always do. */
    COMMAND_CHANGES = 1 << 2,
    /* -o may name a .png, .svg or .pdf. */
    COMMAND_FIGURE = 1 << 3,
    /* The handler deals with -o itself where the extension is none of a table's. */
    COMMAND_OWN_OUTPUT = 1 << 4,
    /* It takes --rows, --cols and --value. */
    COMMAND_PIVOTS = 1 << 5,
    /* It takes --channel and --track. */
    COMMAND_AUDIO = 1 << 6,
    /* With a folder among its operands it is a job, COMMAND_PLAIN_FILES or not. */
    COMMAND_STORES_FOLDERS = 1 << 7,
    /* Its numbers depend on --seed, which is therefore part of its stored line. */
    COMMAND_SEEDED = 1 << 8,
    /* Its numeric settings take lists. */
    COMMAND_SWEEPS = 1 << 9,
} CommandFlags;

typedef struct Call Call;

enum { MOST_ARGUMENTS = 3, MOST_OPTION_GROUPS = 3 };

typedef struct {
    const char *name;     /* one word, or two such as "dataset add"; NULL ends an array */
    const char *summary;  /* one line, in lower case, without a full stop */
    const char *details;  /* paragraphs, unwrapped; may be NULL */
    const char *examples; /* a line each, without "atomscope" */
    Argument arguments[MOST_ARGUMENTS];
    const Option *options[MOST_OPTION_GROUPS];
    unsigned settings; /* the numeric settings that it takes as options (settings.h) */
    unsigned flags;
    bool (*run)(Call *call, GError **error);
} Command;

const Command *command_at(size_t index); /* NULL past the last */
const Command *command_find(const char *name);

/* All of a command's own options, as an array of Option. */
GArray *command_options(const Command *command);
extern const Option global_options[];

/* The caller frees these. `command` may be NULL for the overview. */
char *command_usage(const Command *command); /* "dataset add NAME DIR|MANIFEST" */
char *command_help(const Command *command, int width);
char *option_usage(const Option *option);       /* "-o, --output FILE" */
char *option_description(const Option *option); /* its help and its default */
