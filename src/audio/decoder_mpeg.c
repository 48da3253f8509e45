/* libsndfile decodes MPEG audio with libmpg123 too, but lets it print to standard error, and stops
 * at its estimate of the length. */
#include "src/audio/decoder.h"

#include <mpg123.h>
#include <string.h>

/* Enough frames before a seek's target to refill the bit reservoir at the lowest bit rates. */
enum { FRAMES_BEFORE_SEEK = 32 };

typedef struct {
    Decoder decoder;
    mpg123_handle *handle;
    unsigned char *pending; /* decoded, in the handle's buffer */
    size_t pending_bytes;
    off_t next_number, next_offset; /* of the MPEG frame that should follow; 0 before the first */
    int64_t position, promised;
} Mpeg;

static ssize_t io_read(void *input, void *bytes, size_t size)
{
    return (ssize_t)input_read(input, bytes, size);
}

static off_t io_seek(void *input, off_t offset, int whence)
{
    return input_seek(input, offset, whence);
}

/* Files that were joined end to end have tags between their frames. */
static bool has_tag(Input *input, int64_t offset)
{
    char start[4] = "";
    input_peek(input, offset, start, 3);
    return g_strv_contains((const char *const[]){"ID3", "TAG", "APE", NULL}, start);
}

/* The library finds the next frame silently, so damage shows only as a gap between two. */
static void note_frame(Mpeg *self, off_t number)
{
    struct mpg123_frameinfo info;
    if (mpg123_info(self->handle, &info) != MPG123_OK)
        return;
    const off_t offset = mpg123_framepos(self->handle);
    if (self->next_offset && number == self->next_number && offset != self->next_offset &&
        !has_tag(self->decoder.input, self->next_offset))
        self->decoder.damaged = true;
    self->next_number = number + 1;
    self->next_offset = offset + info.framesize;
}

static bool decode_frame(Mpeg *self)
{
    off_t number = 0;
    const int status =
        mpg123_decode_frame(self->handle, &number, &self->pending, &self->pending_bytes);
    if (status == MPG123_OK)
        note_frame(self, number);
    if (status == MPG123_OK || status == MPG123_NEW_FORMAT)
        return true;
    self->pending_bytes = 0;
    self->decoder.cut_short =
        self->position < self->promised ||
        (self->next_offset && container_has_mpeg_frame(self->decoder.input, self->next_offset));
    return false;
}

static ssize_t read_frames(Decoder *decoder, float *frames, size_t count,
                           G_GNUC_UNUSED GError **error)
{
    Mpeg *self = (Mpeg *)decoder;
    const size_t frame_bytes = sizeof(float) * decoder->channels;
    while (self->pending_bytes < frame_bytes)
        if (!decode_frame(self))
            return 0;
    count = MIN(count, self->pending_bytes / frame_bytes);
    memcpy(frames, self->pending, count * frame_bytes);
    self->pending += count * frame_bytes;
    self->pending_bytes -= count * frame_bytes;
    self->position += (int64_t)count;
    return (ssize_t)count;
}

static bool seek_frame(Decoder *decoder, int64_t frame)
{
    Mpeg *self = (Mpeg *)decoder;
    self->position = frame;
    return mpg123_seek(self->handle, frame, SEEK_SET) == frame;
}

static void close_file(Decoder *decoder)
{
    mpg123_delete(((Mpeg *)decoder)->handle);
    g_free(decoder);
}

static bool start(Mpeg *self, Input *input)
{
    mpg123_handle *handle = self->handle;
    mpg123_param(handle, MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_SKIP_ID3V2,
                 0);
    mpg123_param(handle, MPG123_PREFRAMES, FRAMES_BEFORE_SEEK, 0);
    mpg123_replace_reader_handle(handle, io_read, io_seek, NULL);
    long rate, delay = -1;
    int channels, encoding;
    struct mpg123_frameinfo info;
    if (mpg123_open_handle(handle, input) != MPG123_OK ||
        mpg123_getformat(handle, &rate, &channels, &encoding) != MPG123_OK ||
        encoding != MPG123_ENC_FLOAT_32 || mpg123_info(handle, &info) != MPG123_OK)
        return false;

    /* Later frames of another format are converted to this one, and no gap ends the file. */
    mpg123_format_none(handle);
    mpg123_format(handle, rate, channels, encoding);
    mpg123_param(handle, MPG123_RESYNC_LIMIT, -1, 0);

    /* The length is a promise only where an encoder's header gave it. */
    const off_t length = mpg123_length(handle);
    mpg123_getstate(handle, MPG123_ENC_DELAY, &delay, NULL);
    self->promised = delay >= 0 ? length : 0;
    self->decoder.rate = (int)rate;
    self->decoder.channels = channels;
    self->decoder.expected_frames = (double)MAX(length, 0);
    g_snprintf(self->decoder.codec, sizeof self->decoder.codec, "mp%d", info.layer);
    return true;
}

Decoder *decoder_open_mpeg(Input *input, Container container)
{
    input_start_at(input, container.data_start);
    Mpeg *self = g_new0(Mpeg, 1);
    self->decoder =
        (Decoder){.read = read_frames, .seek = seek_frame, .free = close_file, .input = input};
    self->handle = mpg123_new(NULL, NULL);
    if (self->handle && start(self, input))
        return &self->decoder;
    close_file(&self->decoder);
    return NULL;
}
