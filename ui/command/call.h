/* What a command's handler works with. Handlers never print: tables and figures go to the host,
 * which is the shell or the workbench, and messages go to `task.progress`. */
#pragma once

#include "db/workspace.h"
#include "src/audio/stream.h"
#include "src/base/task.h"
#include "src/features/settings.h"
#include "ui/command/invocation.h"
#include "ui/report/figure.h"

typedef enum {
    WISH_NONE,
    WISH_DATASET,    /* `name` */
    WISH_RESULT,     /* `id`, or 0 for the list */
    WISH_DICTIONARY, /* `name` */
    WISH_ATOMS,      /* the file and options of `line`, an `inspect` command */
    WISH_TIMELINE,   /* `id`, or 0 for the list */
} WishKind;

/* The view that would show a command's work best. */
typedef struct {
    WishKind kind;
    int64_t id;
    char *name, *line;
    bool insists; /* a shell on a terminal opens the workbench for it */
} Wish;

typedef struct Host Host;
struct Host {
    /* Takes the table, and the figure, which may be NULL. */
    bool (*show)(Host *host, const Call *call, Table *table, Figure *figure, GError **error);
    bool (*text)(Host *host, const char *text, GError **error);
    /* Runs another command to its end, as a job if it is one. */
    bool (*run)(Host *host, Call *outer, const Invocation *invocation, double share,
                GError **error);
    bool owns_terminal; /* standard input and output are not the command's to use */
};

struct Call {
    const Invocation *invocation;
    Host *host;
    Task task;
    int64_t job;                /* 0 unless the call is a recorded job */
    int depth;                  /* of calls within calls */
    Wish wish;                  /* the call frees its texts */
    Workspace *reader, *writer; /* a job always has the writer */
    GPtrArray *kept;
};

/* For the host. call_check_output refuses, before any work, an -o that cannot succeed. */
Call call_begin(const Invocation *invocation, Host *host, Task task, int depth);
bool call_check_output(Call *call, GError **error);
void call_end(Call *call);
void wish_clear(Wish *wish);

/* A job's cache; NULL for a call that is no job. */
static inline Store *call_store(const Call *call)
{
    return call->job ? workspace_store(call->writer) : NULL;
}

/* Runs the command in `words` (NULL-terminated), with `share` of this call's progress. */
bool call_run(Call *call, const char *const *words, bool silent, double share, GError **error);

bool call_help(Call *call, const Command *command, GError **error);

/* Opened at first use, and closed with the call. */
Workspace *call_workspace(Call *call, WorkspaceMode mode, GError **error);

/* Takes both; `figure` may be NULL. Pivots the table if asked, and writes to -o or to the host.
 * A NULL `table` fails, and means that `error` is already set. */
bool call_show(Call *call, Table *table, Figure *figure, GError **error);

/* Takes an empty table, and refuses a pivot on a column that it lacks. */
bool call_check_pivot(const Call *call, Table *columns, GError **error);

/* Whether a figure would be looked at, for those that are dear to make. */
bool call_wants_figure(const Call *call);

/* Plain text, such as a session file, to -o or to the host. */
bool call_print(Call *call, const char *text, GError **error);

#define call_note(call, ...) progress_notice((call)->task.progress, NOTICE_INFO, __VA_ARGS__)
#define call_warn(call, ...) progress_notice((call)->task.progress, NOTICE_WARNING, __VA_ARGS__)

/* Texts from these last as long as the call. */
const char *call_keep(Call *call, char *text);
const char *call_operand(const Call *call, size_t index); /* NULL past the last */
const char *call_text(const Call *call, const char *option);
bool call_has(const Call *call, const char *option);
const char *call_line(Call *call);

/* A path as typed, made good for the invocation's directory. */
const char *call_path(Call *call, const char *typed);

/* The same for a file that will be written. Refuses the workspace and the command's own inputs. */
const char *call_output_path(Call *call, const char *typed, GError **error);

/* A usage error unless the option is a number within the limits. An absent one leaves `*value`. */
bool call_number(const Call *call, const char *option, double least, double most, double *value,
                 GError **error);
bool call_integer(const Call *call, const char *option, int least, int most, int *value,
                  GError **error);

bool number_parse(const char *option, const char *typed, double least, double most, double *value,
                  GError **error);

/* The comma-separated values of an option, NULL-terminated; empty if it is absent. */
const char *const *call_list(Call *call, const char *option);

/* The command's numeric settings, one value each. */
bool call_settings(const Call *call, Settings *settings, GError **error);

/* A whole file, with --channel and --track. */
bool call_source(Call *call, const char *typed, Source *source, GError **error);
