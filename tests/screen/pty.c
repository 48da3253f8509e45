#include "tests/screen/pty.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void take_terminal(G_GNUC_UNUSED void *data)
{
    setsid();
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
}

Pty pty_start(const char *const *argv, const char *directory, char **environment, int width,
              int height)
{
    Pty pty = {.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), .seen = g_string_new(NULL)};
    g_assert_cmpint(unlockpt(pty.master), ==, 0);
    pty_resize(&pty, width, height);
    const int slave = open(ptsname(pty.master), O_RDWR | O_NOCTTY | O_CLOEXEC);
    g_autoptr(GError) error = NULL;
    g_spawn_async_with_fds(directory, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                           take_terminal, NULL, &pty.pid, slave, slave, slave, &error);
    g_assert_no_error(error);
    close(slave);
    return pty;
}

void pty_clear(Pty *pty)
{
    if (pty->pid) {
        kill(pty->pid, SIGKILL);
        waitpid(pty->pid, NULL, 0);
    }
    close(pty->master);
    g_string_free(pty->seen, true);
}

void pty_send(Pty *pty, const char *bytes)
{
    g_string_truncate(pty->seen, 0);
    if (write(pty->master, bytes, strlen(bytes)) < 0)
        g_assert_cmpint(errno, ==, EIO);
}

void pty_resize(const Pty *pty, int width, int height)
{
    const struct winsize size = {.ws_row = (unsigned short)height, .ws_col = (unsigned short)width};
    g_assert_cmpint(ioctl(pty->master, TIOCSWINSZ, &size), ==, 0);
}

bool pty_read(Pty *pty, int timeout_ms)
{
    if (!pty->pid || poll(&(struct pollfd){pty->master, POLLIN, 0}, 1, timeout_ms) <= 0)
        return false;
    char bytes[16384];
    const ssize_t count = read(pty->master, bytes, sizeof bytes);
    if (count > 0) {
        g_string_append_len(pty->seen, bytes, count);
    } else {
        waitpid(pty->pid, &pty->status, 0);
        pty->pid = 0;
    }
    return count > 0;
}

bool pty_expect(Pty *pty, const char *text)
{
    while (!text || !memmem(pty->seen->str, pty->seen->len, text, strlen(text)))
        if (!pty_read(pty, 60000))
            return !text && !pty->pid;
    return true;
}
