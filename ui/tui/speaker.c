#include "ui/tui/speaker.h"

#include "src/base/maths.h"

#include <ao/ao.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEAD = 1 << 19, PIECE = 1024, TICK_MS = 40 };

/* How far a device is fed ahead of the clock, which is also how long it takes to fall silent. */
static const double LEAD_S = 0.25;

/* The stream's head is read first, to learn its level and, if it is short, its length. */
typedef struct {
    Stream *stream;
    int rate;
    Audience audience;
    GArray *head;
    float gain;
    size_t sent; /* samples */
    gint64 began, told;
    int16_t piece[PIECE];
} Feed;

/* Fills `piece` with little-endian samples, and returns their number, or −1. */
static ssize_t next_piece(Feed *feed, GError **error)
{
    float read[PIECE];
    const float *samples = read;
    ssize_t count = 0;
    if (feed->sent < feed->head->len) {
        samples = &g_array_index(feed->head, float, feed->sent);
        count = (ssize_t)MIN(feed->head->len - feed->sent, PIECE);
    } else if (feed->head->len == HEAD) {
        count = stream_read(feed->stream, read, PIECE, error);
    }
    for (ssize_t i = 0; i < count; i++)
        feed->piece[i] = GINT16_TO_LE(lrintf(CLAMP(samples[i] * feed->gain, -1, 1) * INT16_MAX));
    feed->sent += (size_t)MAX(count, 0);
    return count;
}

/* Tells the audience the time, and returns how much of what was sent has yet to be heard. */
static double tell(Feed *feed)
{
    const gint64 now = g_get_monotonic_time();
    const double sent_s = (double)feed->sent / feed->rate;
    const double elapsed_s = (double)(now - feed->began) / G_USEC_PER_SEC;
    if (now - feed->told >= TICK_MS * G_TIME_SPAN_MILLISECOND) {
        feed->told = now;
        feed->audience.moved(feed->audience.data, fmin(elapsed_s, sent_s));
    }
    return sent_s - elapsed_s;
}

static bool is_stopped(const Feed *feed)
{
    return progress_cancelled(feed->audience.progress);
}

static void wait_until_ahead(Feed *feed, double seconds)
{
    while (tell(feed) > seconds && !is_stopped(feed))
        poll(NULL, 0, TICK_MS);
}

static bool feed_device(Feed *feed, ao_device *device, GError **error)
{
    ssize_t count = 0;
    while (!is_stopped(feed) && (count = next_piece(feed, error)) > 0) {
        if (!ao_play(device, (char *)feed->piece, (uint32_t)count * sizeof *feed->piece))
            return fail(error, "the sound device has stopped working");
        wait_until_ahead(feed, LEAD_S);
    }
    wait_until_ahead(feed, 0);
    return count >= 0;
}

/* False if the reader has gone, or the sound was stopped. */
static bool send_bytes(Feed *feed, int pipe, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !is_stopped(feed); tell(feed)) {
        const ssize_t wrote = write(pipe, (const char *)bytes + done, size - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno == EAGAIN || errno == EINTR)
            poll(&(struct pollfd){pipe, POLLOUT, 0}, 1, TICK_MS);
        else
            return false;
    }
    return !is_stopped(feed);
}

/* 16-bit PCM, which every player reads. They take the greatest length for "unknown". */
static bool send_wav(Feed *feed, int pipe, GError **error)
{
    enum { PCM_MONO = 1 | 1 << 16, TWO_BYTES_16_BITS = 2 | 16 << 16, HEADER_BYTES = 36 };
    const uint32_t rate = (uint32_t)feed->rate;
    const uint32_t size = feed->head->len < HEAD ? 2 * feed->head->len : INT32_MAX - HEADER_BYTES;
    const struct {
        char riff[4];
        uint32_t riff_size;
        char wave[8];
        uint32_t format[5];
        char data[4];
        uint32_t data_size;
    } header = {"RIFF",
                GUINT32_TO_LE(size + HEADER_BYTES),
                "WAVEfmt ",
                {GUINT32_TO_LE(16), GUINT32_TO_LE(PCM_MONO), GUINT32_TO_LE(rate),
                 GUINT32_TO_LE(2 * rate), GUINT32_TO_LE(TWO_BYTES_16_BITS)},
                "data",
                GUINT32_TO_LE(size)};
    ssize_t count = 0;
    bool heard = send_bytes(feed, pipe, &header, sizeof header);
    while (heard && (count = next_piece(feed, error)) > 0)
        heard = send_bytes(feed, pipe, feed->piece, (size_t)count * sizeof *feed->piece);
    return count >= 0;
}

/* In a session of its own it cannot write on the screen, and all of a pipeline can be ended. */
static void leave_terminal(G_GNUC_UNUSED void *data)
{
    setsid();
}

static bool feed_command(Feed *feed, const char *command, GError **error)
{
    const char *words[] = {"/bin/sh", "-c", command, NULL};
    GPid child;
    int pipe, status = 0;
    if (!g_spawn_async_with_pipes(NULL, (char **)words, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                      G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
                                  leave_terminal, NULL, &child, &pipe, NULL, NULL, error))
        return false;
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    fcntl(pipe, F_SETFL, O_NONBLOCK);
    const bool sent = send_wav(feed, pipe, error);
    close(pipe);
    for (; waitpid(child, &status, WNOHANG) == 0; tell(feed)) {
        if (is_stopped(feed) || !sent)
            kill(-child, SIGKILL);
        poll(NULL, 0, TICK_MS);
    }
    if (!sent || status == 0 || is_stopped(feed))
        return sent;
    return fail(error, "ATOMSCOPE_PLAYER: '%s' ended with status %d", command,
                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static bool play(Feed *feed, bool *unheard, GError **error)
{
    ao_sample_format format = {
        .bits = 16, .rate = feed->rate, .channels = 1, .byte_format = AO_FMT_LITTLE};
    const char *command = g_getenv("ATOMSCOPE_PLAYER");
    ao_initialize();
    const int driver = ao_default_driver_id();
    ao_device *device = driver < 0 ? NULL : ao_open_live(driver, &format, NULL);
    *unheard = !device && !(command && *command);
    feed->began = g_get_monotonic_time();
    const bool fine =
        device ? feed_device(feed, device, error) : *unheard || feed_command(feed, command, error);
    if (device)
        ao_close(device);
    ao_shutdown();
    return fine;
}

bool speaker_play(Stream *stream, int rate, Audience audience, bool *unheard, GError **error)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER; /* libao's state is global */
    g_autoptr(GArray) head = stream_read_all(stream, HEAD, error);
    if (!head)
        return false;
    const float peak = maths_kernels()->peak((void *)head->data, head->len);
    Feed feed = {stream, rate, audience, head, .gain = 1 / MAX(peak, 1)};
    pthread_mutex_lock(&turn);
    const bool fine = is_stopped(&feed) || play(&feed, unheard, error);
    pthread_mutex_unlock(&turn);
    return fine;
}
