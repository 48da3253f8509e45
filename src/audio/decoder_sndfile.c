#include "src/audio/decoder.h"
#include "src/audio/samples.h"

#include <pthread.h>
#include <sndfile.h>
#include <string.h>

enum { SHORTS = 16384, LONGEST_OGG_BLOCK = 8192, SHORTEST_GAP = 4096, LONGEST_GAP = 1 << 24 };

typedef struct {
    Decoder decoder;
    SNDFILE *file;
    const SampleKernels *kernels;
    int64_t position;
    int64_t promised; /* with fewer frames than this, some are missing */
    int64_t gap;      /* frames of silence that come next */
    bool flac, truncated, ended;
    int16_t *shorts; /* for 16-bit files, which libsndfile converts one sample at a time */
} Sndfile;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

void sndfile_lock(void)
{
    pthread_mutex_lock(&opening);
}

void sndfile_unlock(void)
{
    pthread_mutex_unlock(&opening);
}

static sf_count_t io_size(void *input)
{
    return ((Input *)input)->size;
}

static sf_count_t io_seek(sf_count_t offset, int whence, void *input)
{
    return input_seek(input, offset, whence);
}

static sf_count_t io_read(void *bytes, sf_count_t size, void *input)
{
    return (sf_count_t)input_read(input, bytes, MAX(size, 0));
}

static sf_count_t io_tell(void *input)
{
    return ((Input *)input)->position;
}

static SNDFILE *open_unlocked(Input *input, SF_INFO *info)
{
    SF_VIRTUAL_IO io = {.get_filelen = io_size, .seek = io_seek, .read = io_read, .tell = io_tell};
    return sf_open_virtual(&io, SFM_READ, info, input);
}

static SNDFILE *open_input(Input *input, SF_INFO *info)
{
    sndfile_lock();
    SNDFILE *file = open_unlocked(input, info);
    sndfile_unlock();
    return file;
}

/* Keeps the header's format and drops its length. */
static SNDFILE *reopen_as_raw(SNDFILE *file, Input *input, int64_t data_start, SF_INFO *info)
{
    sf_close(file);
    const int order = info->format & SF_FORMAT_ENDMASK;
    info->format =
        SF_FORMAT_RAW | (info->format & SF_FORMAT_SUBMASK) | (order ? order : SF_ENDIAN_LITTLE);
    input_start_at(input, data_start);
    return open_input(input, info);
}

static sf_count_t read_once(Sndfile *self, float *frames, size_t count)
{
    if (!self->shorts)
        return sf_readf_float(self->file, frames, (sf_count_t)count);
    const size_t channels = self->decoder.channels;
    const sf_count_t got =
        sf_readf_short(self->file, self->shorts, (sf_count_t)MIN(count, SHORTS / channels));
    self->kernels->from_shorts(frames, self->shorts, MAX(got, 0) * channels);
    return got;
}

/* The FLAC decoder never recovers from damage, so a new one looks ever further beyond it. */
static bool resume(Sndfile *self)
{
    for (int64_t gap = SHORTEST_GAP; gap <= LONGEST_GAP && self->position + gap < self->promised;
         gap *= 2) {
        SF_INFO info = {0};
        sf_close(self->file);
        input_start_at(self->decoder.input, 0);
        if (!(self->file = open_input(self->decoder.input, &info)) ||
            info.channels != self->decoder.channels)
            break;
        if (sf_seek(self->file, self->position + gap, SEEK_SET) >= 0) {
            self->gap = gap;
            return true;
        }
    }
    return false;
}

/* Silence stands for what was passed over, so that later times stay true. */
static sf_count_t fill_gap(Sndfile *self, float *frames, size_t count)
{
    const sf_count_t filled = MIN(self->gap, (int64_t)count);
    memset(frames, 0, filled * self->decoder.channels * sizeof *frames);
    self->gap -= filled;
    return filled;
}

static ssize_t read_frames(Decoder *decoder, float *frames, size_t count,
                           G_GNUC_UNUSED GError **error)
{
    Sndfile *self = (Sndfile *)decoder;
    sf_count_t got = 0;
    if (!self->gap && !self->ended) {
        got = read_once(self, frames, count);
        decoder->damaged |= sf_error(self->file) != SF_ERR_NO_ERROR;
        self->ended = got <= 0 && !(self->flac && resume(self));
    }
    if (self->gap) {
        got = fill_gap(self, frames, count);
        decoder->damaged = true;
    }
    if (self->ended) {
        decoder->cut_short = self->truncated || self->position < self->promised;
        return 0;
    }
    self->position += got;
    return got;
}

static bool seek_frame(Decoder *decoder, int64_t frame)
{
    Sndfile *self = (Sndfile *)decoder;
    self->position = frame;
    return sf_seek(self->file, frame, SEEK_SET) == frame;
}

static void close_file(Decoder *decoder)
{
    Sndfile *self = (Sndfile *)decoder;
    if (self->file)
        sf_close(self->file);
    g_free(self->shorts);
    g_free(self);
}

/* FLAC files report the encoding of their samples, so they are among the first. */
static const struct {
    int first, last; /* a run of libsndfile's encodings */
    const char *codec;
    bool seeks_exactly;
} encodings[] = {
    {SF_FORMAT_PCM_S8, SF_FORMAT_DOUBLE, "pcm", true},
    {SF_FORMAT_ULAW, SF_FORMAT_ULAW, "mulaw", true},
    {SF_FORMAT_ALAW, SF_FORMAT_ALAW, "alaw", true},
    {SF_FORMAT_GSM610, SF_FORMAT_GSM610, "gsm", false},
    {SF_FORMAT_IMA_ADPCM, SF_FORMAT_G723_40, "adpcm", false},
    {SF_FORMAT_VORBIS, SF_FORMAT_VORBIS, "vorbis", false},
    {SF_FORMAT_OPUS, SF_FORMAT_OPUS, "opus", false},
    {SF_FORMAT_MPEG_LAYER_I, SF_FORMAT_MPEG_LAYER_III, "mp3", false},
    {0, SF_FORMAT_SUBMASK, "pcm", false},
};

Decoder *decoder_open_sndfile(Input *input, Container container)
{
    SF_INFO info = {0};
    /* Opening is much of the work on a short Ogg file, too much to take turns at. All that such
     * openings can garble is libsndfile's last error, which nothing here reads. */
    SNDFILE *file = (container.kind == CONTAINER_OGG ? open_unlocked : open_input)(input, &info);
    if (file && container.kind == CONTAINER_ENDLESS_WAV)
        file = reopen_as_raw(file, input, container.data_start, &info);
    if (!file)
        return NULL;
    const int encoding = info.format & SF_FORMAT_SUBMASK;
    size_t row = 0;
    while (encoding < encodings[row].first || encoding > encodings[row].last)
        row++;

    Sndfile *self = g_new0(Sndfile, 1);
    self->file = file;
    self->kernels = sample_kernels();
    const int64_t stated = info.frames < SF_COUNT_MAX / 2 ? MAX(info.frames, 0) : 0;
    self->promised = stated;
    /* An Ogg stream that was cut from a longer one counts a first block that it cannot decode,
     * and may count 2^32 frames too many. */
    if (container.kind == CONTAINER_OGG)
        self->promised = stated % (INT64_C(1) << 32) - LONGEST_OGG_BLOCK;
    self->flac = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
    self->truncated = container.cut_short;
    if (encoding == SF_FORMAT_PCM_16)
        self->shorts = g_new(int16_t, SHORTS);
    self->decoder = (Decoder){.read = read_frames,
                              .seek = encodings[row].seeks_exactly ? seek_frame : NULL,
                              .free = close_file,
                              .input = input,
                              .rate = info.samplerate,
                              .channels = info.channels,
                              .expected_frames = (double)stated};
    g_strlcpy(self->decoder.codec, encodings[row].codec, sizeof self->decoder.codec);
    return &self->decoder;
}
