#include "src/audio/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANCEL_CHECK_MS = 100 };

static pthread_mutex_t standard_input_lock = PTHREAD_MUTEX_INITIALIZER;

static bool fail_reading(const Input *input, int cause, GError **error)
{
    return fail_input(error, "%s: %s", input->name, g_strerror(cause));
}

static bool fail_scratch(const Input *input, GError **error)
{
    return fail(error, "%s: cannot write a temporary file in %s: %s", input->name, g_get_tmp_dir(),
                g_strerror(errno));
}

bool input_check(const Input *input, GError **error)
{
    return progress_check(input->progress, error) &&
           (!input->failure || fail_reading(input, input->failure, error));
}

ssize_t input_read_pipe(const Input *input, int pipe, void *bytes, size_t size, GError **error)
{
    while (input_check(input, error)) {
        if (poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        const ssize_t got = read(pipe, bytes, size);
        if (got >= 0)
            return got;
        if (errno != EINTR && errno != EAGAIN) {
            fail_reading(input, errno, error);
            break;
        }
    }
    return -1;
}

int input_scratch_file(const Input *input, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "atomscope-XXXXXX", NULL);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        fail_scratch(input, error);
    else
        unlink(path);
    return file;
}

static bool copy_pipe(Input *input, int copy, GError **error)
{
    for (;;) {
        const ssize_t got =
            input_read_pipe(input, input->file, input->buffer, sizeof input->buffer, error);
        if (got <= 0)
            return got == 0;
        for (ssize_t done = 0, wrote; done < got; done += wrote)
            if ((wrote = write(copy, input->buffer + done, got - done)) < 0)
                return fail_scratch(input, error);
        input->size += got;
    }
}

static bool make_seekable(Input *input, GError **error)
{
    struct stat status;
    if (input->file < 0 || fstat(input->file, &status) != 0)
        return fail_reading(input, errno, error);
    if (S_ISREG(status.st_mode)) {
        input->size = status.st_size;
        return true;
    }
    if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
        return fail_input(error, "%s: is a %s, not a recording", input->name,
                          S_ISDIR(status.st_mode) ? "folder"
                          : isatty(input->file)   ? "terminal"
                                                  : "device");
    const int copy = input_scratch_file(input, error);
    if (copy < 0)
        return false;
    const bool copied = copy_pipe(input, copy, error);
    close(input->file);
    input->file = copy;
    return copied;
}

static bool open_standard_input(Input *input, GError **error)
{
    pthread_mutex_lock(&standard_input_lock);
    input->file = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    const bool opened = make_seekable(input, error);
    if (opened)
        dup2(input->file, STDIN_FILENO);
    pthread_mutex_unlock(&standard_input_lock);
    return opened;
}

static bool open_path(Input *input, GError **error)
{
    /* Waiting for a named pipe's writer is left to the reading, which can be cancelled. */
    input->file = open(input->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return make_seekable(input, error);
}

Input *input_open(const char *path, Progress *progress, GError **error)
{
    const bool standard = g_str_equal(path, "-") || g_str_equal(path, "/dev/stdin");
    g_autoptr(Input) input = g_new0(Input, 1);
    input->name = g_strdup(standard ? "standard input" : path);
    input->progress = progress;
    if (!(standard ? open_standard_input : open_path)(input, error))
        return NULL;
    if (input->size == 0) {
        fail_input(error, "%s: is empty", input->name);
        return NULL;
    }
    return g_steal_pointer(&input);
}

void input_free(Input *input)
{
    if (input->file >= 0)
        close(input->file);
    g_free(input->name);
    g_free(input);
}

static size_t read_file(Input *input, int64_t offset, void *bytes, size_t size)
{
    /* A decoder may search a long way for its next frame within one call. */
    if (progress_cancelled(input->progress))
        return 0;
    const ssize_t got = TEMP_FAILURE_RETRY(pread(input->file, bytes, size, offset));
    if (got < 0)
        input->failure = errno;
    return MAX(got, 0);
}

static size_t read_some(Input *input, int64_t offset, void *bytes, size_t size)
{
    if (offset < input->buffer_start || offset >= input->buffer_start + (int64_t)input->buffered) {
        if (size >= sizeof input->buffer)
            return read_file(input, offset, bytes, size);
        input->buffer_start = offset;
        input->buffered = read_file(input, offset, input->buffer, sizeof input->buffer);
    }
    const size_t skipped = offset - input->buffer_start, got = MIN(size, input->buffered - skipped);
    memcpy(bytes, input->buffer + skipped, got);
    return got;
}

static size_t read_at(Input *input, int64_t offset, unsigned char *bytes, size_t size)
{
    if (offset < 0 || offset >= input->size)
        return 0;
    size = MIN(size, (size_t)(input->size - offset));
    size_t done = 0;
    for (size_t got = 1; got && done < size; done += got)
        got = read_some(input, input->origin + offset + (int64_t)done, bytes + done, size - done);
    return done;
}

size_t input_read(Input *input, void *bytes, size_t size)
{
    const size_t got = read_at(input, input->position, bytes, size);
    input->position += (int64_t)got;
    return got;
}

bool input_peek(Input *input, int64_t offset, void *bytes, size_t size)
{
    return read_at(input, offset, bytes, size) == size;
}

int64_t input_seek(Input *input, int64_t offset, int whence)
{
    const int64_t from = whence == SEEK_SET   ? 0
                         : whence == SEEK_CUR ? input->position
                                              : input->size;
    int64_t position;
    if (__builtin_add_overflow(from, offset, &position) || position < 0)
        return -1;
    return input->position = position;
}

void input_start_at(Input *input, int64_t origin)
{
    input->size += input->origin - origin;
    input->origin = origin;
    input->position = 0;
}
