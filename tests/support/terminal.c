#include "tests/support/terminal.h"

#include "tests/support/program.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { PATIENCE_S = 60, POLL_US = 5000 };

struct Terminal {
    char *socket, *screen;
    GStrv environment;
    GPid server;
    int runs;
    char *ending; /* what the shell prints when the latest line ends, before its status */
};

GStrv terminal_environment(void)
{
    static const char *const UNSET[] = {
        "TMUX",   "NO_COLOR",       "LC_CTYPE",         "LINES",
        "ENV",    "XDG_STATE_HOME", "ATOMSCOPE_PLAYER", "ATOMSCOPE_WORKSPACE",
        "COLUMNS"};
    static const char *const SANITIZERS[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"};
    g_autofree char *home = g_canonicalize_filename("home", NULL);
    test_write("home/.libao", "default_driver=null\n");
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(UNSET); i++)
        environment = g_environ_unsetenv(environment, UNSET[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(SANITIZERS); i++) {
        const char *given = g_getenv(SANITIZERS[i]);
        g_autofree char *options =
            g_strdup_printf("%s:log_path=%s/report", given ? given : "", home);
        environment = g_environ_setenv(environment, SANITIZERS[i], options, true);
    }
    g_autofree char *folder = g_path_get_dirname(test_program());
    g_autofree char *path = g_strjoin(":", folder, g_getenv("PATH"), NULL);
    const char *const settings[][2] = {{"PATH", path},        {"HOME", home},
                                       {"LC_ALL", "C.UTF-8"}, {"PS1", "$ "},
                                       {"SHELL", "/bin/sh"},  {"TERM", "xterm-256color"}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
    return environment;
}

void terminal_fail(const char *format, ...)
{
    g_autoptr(GDir) home = g_dir_open("home", 0, NULL);
    for (const char *name; home && (name = g_dir_read_name(home));) {
        g_autofree char *path = g_build_filename("home", name, NULL);
        g_autofree char *report = NULL;
        if (g_str_has_prefix(name, "report") && g_file_get_contents(path, &report, NULL, NULL))
            fputs(report, stderr);
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    abort();
}

/* Returns what tmux printed, or NULL if it failed. */
static char *try_tmux(const Terminal *terminal, const char *const *words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "tmux", "-u", "-N", "-S", terminal->socket, NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    int status;
    g_assert_true(g_spawn_sync(NULL, argv, terminal->environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL |
                                   G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                               NULL, NULL, &output, NULL, &status, NULL));
    return status == 0 ? g_steal_pointer(&output) : NULL;
}

static const char *tmux(Terminal *terminal, const char *const *words)
{
    g_free(terminal->screen);
    terminal->screen = try_tmux(terminal, words);
    if (!terminal->screen)
        terminal_fail("tmux %s failed\n", words[0]);
    return terminal->screen;
}

static bool pause_until(gint64 start)
{
    g_usleep(POLL_US);
    return g_get_monotonic_time() - start < (gint64)PATIENCE_S * G_USEC_PER_SEC;
}

static void end_with_parent(G_GNUC_UNUSED void *data)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

Terminal *terminal_new(int width, int height)
{
    static int made;
    Terminal *terminal = g_new0(Terminal, 1);
    terminal->socket = g_strdup_printf("tmux-%d", ++made);
    terminal->environment =
        g_environ_setenv(terminal_environment(), "ATOMSCOPE_TEST_LOCKSTEP", "1", true);
    test_write("home/tmux.conf", "set -g status off\nset -g default-terminal screen-256color\n"
                                 "set -g default-command /bin/sh\n");
    const char *server[] = {"tmux",           "-u", "-D", "-S", terminal->socket, "-f",
                            "home/tmux.conf", NULL};
    g_autoptr(GError) error = NULL;
    g_spawn_async(NULL, (char **)server, terminal->environment,
                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                  end_with_parent, NULL, &terminal->server, &error);
    g_assert_no_error(error);

    g_autofree char *columns = g_strdup_printf("%d", width), *rows = g_strdup_printf("%d", height);
    const char *session[] = {"new-session", "-d", "-x", columns, "-y", rows, NULL};
    for (const gint64 start = g_get_monotonic_time();
         !(terminal->screen = try_tmux(terminal, session));)
        g_assert_true(pause_until(start));
    terminal_wait(terminal, "$");
    return terminal;
}

void terminal_free(Terminal *terminal)
{
    kill(terminal->server, SIGTERM);
    waitpid(terminal->server, NULL, 0);
    g_free(terminal->socket);
    g_free(terminal->ending);
    g_free(terminal->screen);
    g_strfreev(terminal->environment);
    g_free(terminal);
}

/* Takes back the title "at rest", which the workbench sets again once it has answered. */
static void disturb(Terminal *terminal, const char *const *words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "select-pane", "-T", "disturbed", ";", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) both = g_strv_builder_end(builder);
    tmux(terminal, (const char *const *)both);
}

void terminal_keys(Terminal *terminal, const char *keys)
{
    g_autofree char *line = g_strconcat("send-keys -- ", keys, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    disturb(terminal, (const char *const *)words);
}

void terminal_type(Terminal *terminal, const char *text)
{
    disturb(terminal, (const char *[]){"send-keys", "-l", "--", text, NULL});
}

void terminal_command(Terminal *terminal, const char *line)
{
    g_autofree char *typed = g_strconcat(":", line, "\r", NULL);
    terminal_type(terminal, typed);
}

void terminal_run(Terminal *terminal, const char *line)
{
    g_free(terminal->ending);
    terminal->ending = g_strdup_printf("run %d: exit ", ++terminal->runs);
    g_autofree char *typed = g_strdup_printf(
        "printf '\\033[H\\033[J'; %s; echo run %d: 'exit' $?\r", line, terminal->runs);
    terminal_type(terminal, typed);
}

void terminal_wait_exit(Terminal *terminal, int status)
{
    g_autofree char *ended = g_strconcat(terminal->ending, "\\d+\\n\\$", NULL);
    const char *screen = terminal_wait_match(terminal, ended);
    g_autofree char *wanted = g_strdup_printf("%s%d\n", terminal->ending, status);
    if (!strstr(screen, wanted))
        terminal_fail("expected status %d:\n%s", status, screen);
}

void terminal_quit(Terminal *terminal)
{
    terminal_keys(terminal, "Q");
    terminal_wait_exit(terminal, 0);
}

void terminal_resize(Terminal *terminal, int width, int height)
{
    g_autofree char *columns = g_strdup_printf("%d", width), *rows = g_strdup_printf("%d", height);
    disturb(terminal, (const char *[]){"resize-window", "-x", columns, "-y", rows, NULL});
}

/* NULL while the workbench, which is on the alternate screen, is not at rest. */
static const char *capture(Terminal *terminal, const char *flags)
{
    static const char REST[] = "at rest\n";
    const char *text = tmux(terminal, (const char *[]){"display-message", "-p",
                                                       "#{?alternate_on,#{pane_title},at rest}",
                                                       ";", "capture-pane", flags, NULL});
    return g_str_has_prefix(text, REST) ? text + strlen(REST) : NULL;
}

static const char *wait_for(Terminal *terminal, const char *flags, const char *pattern, bool wanted)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_assert_nonnull(regex);
    for (const gint64 start = g_get_monotonic_time();;) {
        const char *screen = capture(terminal, flags);
        if (screen && (bool)g_regex_match(regex, screen, 0, NULL) == wanted)
            return screen;
        if (!pause_until(start))
            terminal_fail("waited for /%s/ to %s; the screen is %s", pattern,
                          wanted ? "show" : "go", terminal->screen);
    }
}

const char *terminal_styled(Terminal *terminal)
{
    return wait_for(terminal, "-pe", "", true);
}

const char *terminal_wait_match(Terminal *terminal, const char *pattern)
{
    return wait_for(terminal, "-p", pattern, true);
}

const char *terminal_wait(Terminal *terminal, const char *text)
{
    g_autofree char *pattern = g_regex_escape_string(text, -1);
    return wait_for(terminal, "-p", pattern, true);
}

const char *terminal_wait_gone(Terminal *terminal, const char *text)
{
    g_autofree char *pattern = g_regex_escape_string(text, -1);
    return wait_for(terminal, "-p", pattern, false);
}

const char *terminal_press(Terminal *terminal, const char *keys, const char *text)
{
    terminal_keys(terminal, keys);
    return terminal_wait(terminal, text);
}
