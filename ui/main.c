#include "src/base/blas.h"
#include "src/base/cpu.h"
#include "ui/jobs/fatal.h"
#include "ui/jobs/shell.h"
#include "ui/tui/workbench.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int open_workbench(const Invocation *invocation, Pool *pool, const Wish *wish)
{
    g_autoptr(GError) error = NULL;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        fail_usage(&error, "the workbench needs a terminal; `atomscope --help` lists the commands");
    else
        workbench_run(invocation, pool, wish, &error);
    return error ? shell_report(error) : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    fatal_catch();
    blas_prepare();
    setlocale(LC_CTYPE, "");  /* and nothing else, so that numbers keep their decimal point */
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a write error like any other */
    g_set_prgname("atomscope");
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation =
        invocation_parse((const char *const *)argv + (argc > 0), NULL, &error);
    if (!invocation)
        return shell_report(error);
    const int threads = cpu_useful_threads(invocation->threads);
    blas_expect(threads);
    g_autoptr(Pool) pool = pool_new(threads);
    if (!invocation->command && !invocation->help && !invocation->version)
        return open_workbench(invocation, pool, NULL);

    Wish wish = {0};
    int status = shell_run(invocation, pool, &wish);
    const bool watched = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (wish.insists && (watched || wish.kind == WISH_ATOMS))
        status = open_workbench(invocation, pool, &wish);
    wish_clear(&wish);
    return status;
}
