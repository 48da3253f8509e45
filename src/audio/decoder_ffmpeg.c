/* Runs the ffmpeg program, which sends an AU stream of floats through a pipe and its log to a
 * scratch file. It gets the recording as an open file, so it never sees a name to interpret. */
#include "src/audio/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AU_MAGIC, AU_OFFSET, AU_SIZE, AU_ENCODING, AU_RATE, AU_CHANNELS, AU_FIELDS };
enum { AU_FLOAT = 6, LONGEST_LOG_LINE = 512 };

/* Containers that hold their own audio. Playlists and manifests, which name other files, are out.
 */
#define FORMATS                                                                                  \
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,dtshd,dv,eac3,flac,flv,iff,loas,matroska,mlp,"  \
    "mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,rm,shn,tak,truehd,tta,voc,w64,wav," \
    "wtv,wv,xwma"

typedef struct {
    Decoder decoder;
    pid_t child; /* 0 once it has been waited for */
    int pipe, log, track;
} Ffmpeg;

typedef struct {
    double seconds;
    char codec[32];
    char complaint[LONGEST_LOG_LINE]; /* the last */
    bool lacks_track, refused_format;
} Log;

static void read_log_line(Log *log, const char *line)
{
    static const char duration[] = "[info]   Duration: ", mapping[] = " -> #0:0 (";
    const char *found;
    if (g_str_has_prefix(line, duration)) {
        char *end = (char *)line + strlen(duration) - 1;
        log->seconds = 0;
        do
            log->seconds = 60 * log->seconds + g_ascii_strtod(end + 1, &end);
        while (*end == ':');
    } else if (g_str_has_prefix(line, "[info]   Stream #") && (found = strstr(line, mapping))) {
        found += strlen(mapping);
        g_strlcpy(log->codec, found, MIN(sizeof log->codec, strcspn(found, " ") + 1));
    } else if (!g_str_has_prefix(line, "[info]") &&
               ((found = strstr(line, "[error] ")) || (found = strstr(line, "[fatal] ")))) {
        found += strlen("[error] ");
        if (g_str_has_prefix(found, "file:/dev/stdin: "))
            found += strlen("file:/dev/stdin: ");
        g_strlcpy(log->complaint, found, sizeof log->complaint);
        log->lacks_track |= strstr(found, "matches no streams") != NULL;
        log->refused_format |= strstr(found, "not on whitelist") != NULL;
    }
}

static Log read_log(const Ffmpeg *self)
{
    Log log = {0};
    char line[LONGEST_LOG_LINE];
    ssize_t got;
    for (off_t offset = 0; (got = pread(self->log, line, sizeof line - 1, offset)) > 0;) {
        line[got] = '\0';
        const size_t length = strcspn(line, "\n");
        line[length] = '\0';
        read_log_line(&log, line);
        offset += (off_t)MIN(length + 1, (size_t)got);
    }
    return log;
}

static bool explain_failure(const Ffmpeg *self, int status, const Log *log, GError **error)
{
    const char *name = self->decoder.input->name;
    if (WIFSIGNALED(status))
        return fail_input(error, "%s: ffmpeg was stopped while decoding it (%s)", name,
                          g_strsignal(WTERMSIG(status)));
    if (log->lacks_track && self->track == 1)
        return fail_input(error, "%s: is a video or picture with no sound", name);
    if (log->lacks_track)
        return fail_input(error, "%s: has no audio track %d", name, self->track);
    if (log->refused_format)
        return fail_input(error, "%s: is not a recording (playlists are not followed)", name);
    if (*log->complaint)
        return fail_input(error, "%s: cannot be read as audio (ffmpeg: %s)", name, log->complaint);
    return fail_input(error, "%s: ffmpeg failed with status %d", name, WEXITSTATUS(status));
}

/* At the end of the pipe: only the exit status tells a whole recording from part of one. */
static bool finish(Ffmpeg *self, GError **error)
{
    int status = 0;
    const long waited = TEMP_FAILURE_RETRY(waitpid(self->child, &status, 0));
    self->child = 0;
    if (waited < 0)
        return fail_errno(error, "ffmpeg");
    const Log log = read_log(self);
    self->decoder.damaged = *log.complaint != '\0';
    return status == 0 || explain_failure(self, status, &log, error);
}

/* Big-endian words, fewer than `count` only at the end. */
static ssize_t read_words(Ffmpeg *self, void *words, size_t count, GError **error)
{
    unsigned char *bytes = words;
    size_t done = 0;
    while (self->child && done < 4 * count) {
        const ssize_t got =
            input_read_pipe(self->decoder.input, self->pipe, bytes + done, 4 * count - done, error);
        if (got < 0 || (got == 0 && !finish(self, error)))
            return -1;
        done += got;
    }
    for (size_t i = 0; i + 4 <= done; i += 4) {
        uint32_t word;
        memcpy(&word, bytes + i, 4);
        word = GUINT32_FROM_BE(word);
        memcpy(bytes + i, &word, 4);
    }
    return (ssize_t)done / 4;
}

static ssize_t read_frames(Decoder *decoder, float *frames, size_t count, GError **error)
{
    const ssize_t got = read_words((Ffmpeg *)decoder, frames, count * decoder->channels, error);
    return got < 0 ? -1 : got / decoder->channels;
}

static void stop(Decoder *decoder)
{
    Ffmpeg *self = (Ffmpeg *)decoder;
    if (self->child) {
        kill(self->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(self->child, NULL, 0));
    }
    if (self->pipe >= 0)
        close(self->pipe);
    if (self->log >= 0)
        close(self->log);
    g_free(self);
}

/* Returns an errno. */
static int spawn(Ffmpeg *self, int output)
{
    g_autofree char *command = g_strdup_printf(
        "ffmpeg -nostdin -hide_banner -nostats -loglevel level+info -max_error_rate 1 "
        "-protocol_whitelist file -format_whitelist " FORMATS " -i file:/dev/stdin "
        "-map 0:a:%d -map_metadata -1 -c:a pcm_f32be -f au pipe:1",
        self->track - 1);
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "AV_LOG_FORCE_NOCOLOR", "1", true);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, self->decoder.input->file, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, self->log, STDERR_FILENO);

    /* In its own process group, Ctrl-C cancels the job and is not taken for a fault of the file. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    pid_t child;
    const int cause = posix_spawnp(&child, words[0], &files, &attributes, words, environment);
    self->child = cause ? 0 : child;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static bool start(Ffmpeg *self, GError **error)
{
    const char *name = self->decoder.input->name;
    int ends[2];
    if ((self->log = input_scratch_file(self->decoder.input, error)) < 0)
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, name);
    self->pipe = ends[0];
    const int cause = spawn(self, ends[1]);
    close(ends[1]);
    if (cause == ENOENT && self->track > 1)
        return fail_input(error, "%s: install ffmpeg to read track %d", name, self->track);
    if (cause == ENOENT)
        return fail_input(error,
                          "%s: is not audio that can be read without ffmpeg; install ffmpeg to "
                          "read M4A, AAC, MP4, WebM and others",
                          name);
    return !cause || fail_input(error, "%s: cannot run ffmpeg: %s", name, g_strerror(cause));
}

static bool is_lossless(const char *codec)
{
    static const char *const lossless[] = {"flac",   "alac", "wavpack", "ape",         "tta", "tak",
                                           "truehd", "mlp",  "shorten", "wmalossless", NULL};
    return g_strv_contains(lossless, codec) || g_str_has_prefix(codec, "pcm_");
}

static void name_codec(Decoder *decoder, const char *codec)
{
    if (g_str_equal(codec, "pcm_alaw") || g_str_equal(codec, "pcm_mulaw"))
        codec += strlen("pcm_");
    g_strlcpy(decoder->codec,
              is_lossless(codec) ? "pcm"
              : *codec           ? codec
                                 : "unknown",
              sizeof decoder->codec);
}

static bool read_header(Ffmpeg *self, GError **error)
{
    Decoder *decoder = &self->decoder;
    uint32_t header[AU_FIELDS] = {0}, annotation;
    ssize_t got = read_words(self, header, AU_FIELDS, error);
    if (got < 0)
        return false;
    if (got < AU_FIELDS || header[AU_ENCODING] != AU_FLOAT || header[AU_OFFSET] % 4)
        return fail_input(error, "%s: ffmpeg found no audio in it", decoder->input->name);
    for (uint32_t word = AU_FIELDS; got && word < header[AU_OFFSET] / 4; word++)
        if ((got = read_words(self, &annotation, 1, error)) < 0)
            return false;
    const Log log = read_log(self);
    decoder->rate = (int)MIN(header[AU_RATE], INT_MAX);
    decoder->channels = (int)MIN(header[AU_CHANNELS], INT_MAX);
    decoder->expected_frames = log.seconds * decoder->rate;
    name_codec(decoder, log.codec);
    return true;
}

Decoder *decoder_open_ffmpeg(Input *input, int track, GError **error)
{
    Ffmpeg *self = g_new(Ffmpeg, 1);
    *self = (Ffmpeg){.decoder = {.read = read_frames, .free = stop, .input = input},
                     .pipe = -1,
                     .log = -1,
                     .track = track};
    if (start(self, error) && read_header(self, error))
        return &self->decoder;
    stop(&self->decoder);
    return NULL;
}
