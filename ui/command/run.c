/* The commands that run other commands. */
#include "folders.h"
#include "src/formats/text.h"
#include "ui/command/commands.h"
#include "ui/command/demo.h"
#include "ui/command/session.h"

#include <string.h>

static const char *session_path(Call *call, const char *typed)
{
    const char *path = call_path(call, typed);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    /* Where it was to be installed; beside where it was; and the sources above a build folder. */
    const char *const places[] = {SESSIONS_FOLDER, "../share/atomscope/sessions", "../sessions"};
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !g_file_test(path, G_FILE_TEST_EXISTS); i++) {
        g_autofree char *place =
            g_canonicalize_filename(places[i], g_path_is_absolute(folder) ? folder : NULL);
        const char *shipped = call_keep(call, g_strconcat(place, "/", typed, ".session", NULL));
        if (g_file_test(shipped, G_FILE_TEST_EXISTS))
            return shipped;
    }
    return path;
}

static GArray *read_session(Call *call, GError **error)
{
    const char *typed = call_operand(call, 0);
    const bool piped = g_str_equal(typed, "-") && !call->host->owns_terminal;
    g_autofree char *text = text_file_read(piped ? "/dev/stdin" : session_path(call, typed), error);
    if (!text)
        return NULL;
    if (strlen(text) > SESSION_MOST_BYTES) {
        fail(error, "%s: a session file has at most %d MiB", call_operand(call, 0),
             SESSION_MOST_BYTES >> 20);
        return NULL;
    }
    g_autofree const char **assignments = g_new0(const char *, call->invocation->operands->len);
    for (size_t i = 1; call_operand(call, i); i++)
        assignments[i - 1] = call_operand(call, i);
    return session_parse(text, assignments, call_operand(call, 0), error);
}

/* Says where in the file, but only once if the file runs itself. */
static bool fail_in_line(const Call *call, const SessionLine *line, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s:%d: ", call_operand(call, 0), line->number);
    if (!error_is(*error, ERROR_CANCELLED) && call->depth < 3 &&
        !g_str_has_prefix((*error)->message, place))
        g_prefix_error(error, "%s", place);
    return false;
}

/* Every line is parsed before any runs, so that a slip near the end costs no hours. */
static bool run_session(Call *call, GError **error)
{
    g_autoptr(GArray) lines = read_session(call, error);
    if (!lines)
        return false;
    g_autoptr(GPtrArray) parsed = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);
    for (size_t i = 0; i < lines->len; i++) {
        const SessionLine *line = &g_array_index(lines, SessionLine, i);
        g_ptr_array_add(
            parsed, invocation_parse((const char *const *)line->words, call->invocation, error));
        if (!parsed->pdata[i])
            return fail_in_line(call, line, error);
    }
    for (size_t i = 0; i < lines->len; i++) {
        if (i + 1 == lines->len)
            invocation_pass_output(call->invocation, parsed->pdata[i]);
        if (!call->host->run(call->host, call, parsed->pdata[i], 1.0 / lines->len, error))
            return fail_in_line(call, &g_array_index(lines, SessionLine, i), error);
    }
    return true;
}

const Command session_commands[] = {
    {
        .name = "demo",
        .summary = "import real speech and music, run the headline experiments and show them",
        .details =
            "The recordings come from Debian's packages fillets-ng-data, fillets-ng-data-cs "
            "and fillets-ng-data-nl, or from the folder that $ATOMSCOPE_DEMO_AUDIO names. "
            "They become the dataset `demo`. On a terminal the results open in the workbench.",
        .examples = "demo\ndemo -w /tmp/demo.db",
        .run = demo_run,
    },
    {
        .name = "run",
        .summary = "play a session file",
        .details = "A session file has a command on each line. A line NAME=VALUE gives a variable "
                   "its default, and $NAME or ${NAME} stands for it, always as text within one "
                   "word. # starts a comment, and a backslash continues a line. Nothing is passed "
                   "to a shell.\n"
                   "An installed session can be named without its folder and extension. "
                   "-o takes the output of the last command.",
        .examples =
            "run sessions/mdct-table3.session\nrun mdct-figure3 corpus=radio -o figure3.pdf",
        .arguments = {{"FILE", VALUE_INPUT, false, false}, {"NAME=VALUE", VALUE_TEXT, true, true}},
        .flags = COMMAND_FIGURE | COMMAND_OWN_OUTPUT,
        .run = run_session,
    },
    {0},
};
