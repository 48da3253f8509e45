#include "src/audio/writer.h"

#include "src/audio/decoder.h"
#include "src/audio/stream.h"
#include "src/base/path.h"
#include "src/base/staged.h"

#include <errno.h>
#include <fcntl.h>
#include <sndfile.h>
#include <sys/stat.h>

/* The Vorbis encoder takes stack in proportion to what it is given at once. */
enum { PIECE = 8192 };

/* RF64 is written as a plain WAV until it passes 4 GB. */
enum { WAV = SF_FORMAT_RF64 | SF_FORMAT_FLOAT };

static const struct {
    const char *extension;
    int format;
} formats[] = {
    {".wav", WAV},
    {".flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_24},
    {".ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
    {".aiff", SF_FORMAT_AIFF | SF_FORMAT_PCM_24},
    {".aif", SF_FORMAT_AIFF | SF_FORMAT_PCM_24},
    {".au", SF_FORMAT_AU | SF_FORMAT_PCM_24},
};

struct AudioWriter {
    Staged *staged;
    FILE *stream;
    SNDFILE *file;
    bool seekable, flac;
    int failure; /* the errno of a write that failed */
};

static void note_failure(AudioWriter *writer, bool failed)
{
    if (failed && !writer->failure)
        writer->failure = errno ? errno : EIO;
}

static sf_count_t io_tell(void *data)
{
    const AudioWriter *writer = data;
    return writer->seekable ? ftello(writer->stream) : 0;
}

static sf_count_t io_seek(sf_count_t offset, int whence, void *data)
{
    AudioWriter *writer = data;
    note_failure(writer, writer->seekable && fseeko(writer->stream, offset, whence) != 0);
    return io_tell(writer);
}

static sf_count_t io_size(void *data)
{
    const sf_count_t position = io_tell(data), size = io_seek(0, SEEK_END, data);
    io_seek(position, SEEK_SET, data);
    return size;
}

static sf_count_t io_write(const void *bytes, sf_count_t size, void *data)
{
    AudioWriter *writer = data;
    const sf_count_t wrote = (sf_count_t)fwrite(bytes, 1, size, writer->stream);
    note_failure(writer, wrote < size);
    return wrote;
}

static bool check(const AudioWriter *writer, bool succeeded, GError **error)
{
    if (succeeded && !writer->failure)
        return true;
    return fail(error, "%s: %s", staged_path(writer->staged),
                writer->failure ? g_strerror(writer->failure)
                : writer->file  ? sf_strerror(writer->file)
                                : "the audio could not be written");
}

static int format_of(const char *path, GError **error)
{
    if (!*path_extension(path))
        return WAV;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (path_has_extension(path, formats[i].extension))
            return formats[i].format;
    fail_usage(error, "%s: audio is written as .wav, .flac, .ogg, .aiff or .au", path);
    return 0;
}

static bool can_rewrite(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
           !(fcntl(fileno(stream), F_GETFL) & O_APPEND) && ftello(stream) == 0;
}

/* libsndfile writes no WAV without going back for the lengths; readers take these for "unknown". */
static void write_endless_header(AudioWriter *writer, uint32_t rate)
{
    enum { IEEE_FLOAT = 3, MONO = 1 << 16, FRAME_BYTES = 4, SAMPLE_BITS = 32 << 16 };
    const uint32_t format[] = {GUINT32_TO_LE(16), GUINT32_TO_LE(IEEE_FLOAT | MONO),
                               GUINT32_TO_LE(rate), GUINT32_TO_LE(rate * FRAME_BYTES),
                               GUINT32_TO_LE(FRAME_BYTES | SAMPLE_BITS)};
    io_write("RIFF\xff\xff\xff\xffWAVEfmt ", 16, writer);
    io_write(format, sizeof format, writer);
    io_write("data\xff\xff\xff\xff", 8, writer);
}

static bool start(AudioWriter *writer, int format, int rate, GError **error)
{
    writer->stream = staged_stream(writer->staged);
    writer->flac = (format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
    writer->seekable = can_rewrite(writer->stream);
    if (!writer->seekable) {
        if (format != WAV)
            return fail_usage(error, "%s: only WAV can be written to a pipe or a device",
                              staged_path(writer->staged));
        write_endless_header(writer, rate);
        format = SF_FORMAT_RAW | SF_FORMAT_FLOAT | SF_ENDIAN_LITTLE;
    }
    SF_VIRTUAL_IO io = {
        .get_filelen = io_size, .seek = io_seek, .write = io_write, .tell = io_tell};
    SF_INFO info = {.samplerate = rate, .channels = 1, .format = format};
    sndfile_lock();
    writer->file = sf_open_virtual(&io, SFM_WRITE, &info, writer);
    sndfile_unlock();
    if (!check(writer, writer->file, error))
        return false;
    sf_command(writer->file, SFC_SET_CLIPPING, NULL, SF_TRUE);
    if (format == WAV)
        sf_command(writer->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    return true;
}

AudioWriter *audio_writer_open(const char *path, int rate, GError **error)
{
    const int format = format_of(path, error);
    if (!format || !audio_check_rate(rate, error))
        return NULL;
    g_autoptr(AudioWriter) writer = g_new0(AudioWriter, 1);
    if (!(writer->staged = staged_open(path, error)) || !start(writer, format, rate, error))
        return NULL;
    return g_steal_pointer(&writer);
}

bool audio_writer_add(AudioWriter *writer, const float *samples, size_t count, GError **error)
{
    for (size_t done = 0; done < count; done += PIECE) {
        const sf_count_t piece = (sf_count_t)MIN(count - done, PIECE);
        if (!check(writer, sf_write_float(writer->file, samples + done, piece) == piece, error))
            return false;
    }
    return true;
}

bool audio_writer_commit(AudioWriter *writer, GError **error)
{
    /* Else a FLAC file with no samples would have no header either. */
    if (writer->flac && io_tell(writer) == 0)
        sf_command(writer->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    const bool closed = sf_close(g_steal_pointer(&writer->file)) == 0;
    return check(writer, closed, error) && staged_commit(writer->staged, error);
}

void audio_writer_free(AudioWriter *writer)
{
    if (writer->file)
        sf_close(writer->file);
    g_clear_pointer(&writer->staged, staged_free);
    g_free(writer);
}
