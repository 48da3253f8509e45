#include "ui/jobs/shell.h"

#include "ui/jobs/runner.h"
#include "ui/jobs/ticker.h"
#include "ui/report/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_MILLISECONDS = 150, BAR_WIDTH = 20 };

typedef struct {
    Runner runner;
    bool quiet;
    pthread_mutex_t terminal; /* guards the rest, and the output */
    bool bar_shown, printed;
} Shell;

static _Atomic(Progress *) interruptible; /* a signal handler can be given nothing else */

/* The first signal lets the work stop in good order; the handler is then gone, so a second kills.
 */
static void interrupt(int signal G_GNUC_UNUSED)
{
    Progress *progress = interruptible;
    if (progress)
        progress_cancel(progress);
}

static void catch_interrupts(Progress *progress)
{
    interruptible = progress;
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before,
            action = {.sa_handler = progress ? interrupt : SIG_DFL, .sa_flags = (int)SA_RESETHAND};
        sigaction(signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i], &action, NULL);
    }
}

static void print_message(const char *prefix, const char *text)
{
    g_autofree char *visible = text_visible(text, !text_is_utf8() && isatty(STDERR_FILENO));
    fprintf(stderr, "atomscope: %s%s\n", prefix, visible);
}

int shell_report(const GError *error)
{
    print_message("", error->message);
    return error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}

static void report_cancelled(const Invocation *invocation, int64_t job)
{
    const bool named = invocation->workspace_named;
    g_autofree char *workspace = word_quote(invocation->workspace);
    g_autofree char *advice =
        g_strdup_printf("`atomscope resume %" G_GINT64_FORMAT "%s%s` goes on from here", job,
                        named ? " -w " : "", named ? workspace : "");
    print_message("cancelled; ", advice);
}

static void take_terminal(Shell *shell)
{
    pthread_mutex_lock(&shell->terminal);
    if (shell->bar_shown)
        fputs("\r\033[K", stderr);
    shell->bar_shown = false;
}

static bool flush_output(Shell *shell, GError **error)
{
    const bool written =
        (fflush(stdout) == 0 && !ferror(stdout)) || fail_errno(error, "standard output");
    pthread_mutex_unlock(&shell->terminal);
    return written;
}

static bool print_table(Host *host, const Call *call, Table *table, Figure *figure, GError **error)
{
    Shell *shell = (Shell *)host;
    take_terminal(shell);
    if (shell->printed)
        putchar('\n');
    shell->printed = true;
    table_write(table, call->invocation->format, stdout);
    table_free(table);
    g_clear_pointer(&figure, figure_free);
    return flush_output(shell, error);
}

static bool print_text(Host *host, const char *text, GError **error)
{
    take_terminal((Shell *)host);
    if (isatty(STDOUT_FILENO)) {
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_autofree char *visible = text_visible(*line, !text_is_utf8());
            printf("%s%s", visible, line[1] ? "\n" : "");
        }
    } else {
        fputs(text, stdout);
    }
    return flush_output((Shell *)host, error);
}

static void print_notice(Runner *runner, NoticeKind kind, const char *text)
{
    Shell *shell = (Shell *)runner;
    if (kind == NOTICE_INFO && shell->quiet)
        return;
    take_terminal(shell);
    print_message(kind == NOTICE_WARNING ? "warning: " : "", text);
    pthread_mutex_unlock(&shell->terminal);
}

static void draw_bar(void *data)
{
    Shell *shell = data;
    Progress *progress = shell->runner.progress;
    const double fraction = progress_fraction(progress), left = progress_seconds_left(progress);
    g_autofree char *stage = progress_stage(progress);
    g_autofree char *clock = isnan(left) ? NULL : text_clock(left);
    g_autofree char *caption = g_strdup_printf("%3.0f%%  %s%s%s", floor(100 * fraction),
                                               clock ? clock : "", clock ? " left  " : "", stage);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const int width = MAX(size.ws_col ? size.ws_col : 80, BAR_WIDTH + 8) - 1;
    g_autoptr(Cells) cells = cells_new(width, 1, !text_is_utf8(), 0);
    cells_meter(cells, 0, 0, BAR_WIDTH, fraction, STYLE(0));
    cells_text(cells, BAR_WIDTH + 1, 0, width - BAR_WIDTH - 1, STYLE(0), caption);
    g_autofree char *line = g_strchomp(cells_to_text(cells));
    pthread_mutex_lock(&shell->terminal);
    fprintf(stderr, "\r%s\033[K", line);
    shell->bar_shown = true;
    pthread_mutex_unlock(&shell->terminal);
}

int shell_run(const Invocation *invocation, Pool *pool, Wish *wish)
{
    Shell shell = {
        .runner = {.host = {print_table, print_text, NULL, false}, .notice = print_notice},
        .quiet = invocation->quiet};
    Runner *runner = &shell.runner;
    pthread_mutex_init(&shell.terminal, NULL);
    runner_init(runner, pool);
    catch_interrupts(runner->progress);
    const bool watched =
        !shell.quiet && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb");
    Ticker *ticker = watched ? ticker_start(BAR_MILLISECONDS, draw_bar, &shell) : NULL;
    g_autoptr(GError) error = NULL;
    const bool done = runner_run(runner, invocation, &error);
    ticker_stop(ticker);
    catch_interrupts(NULL);

    take_terminal(&shell);
    int status = progress_failures(runner->progress) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (error_is(error, ERROR_CANCELLED) && runner->job) {
        report_cancelled(invocation, runner->job);
        status = EXIT_FAILURE;
    } else if (!done) {
        status = shell_report(error);
    }
    pthread_mutex_unlock(&shell.terminal);
    if (done) {
        *wish = runner->wish;
        runner->wish = (Wish){0};
    }
    runner_clear(runner);
    pthread_mutex_destroy(&shell.terminal);
    return status;
}
