/* A span of a file as a mono stream: input, decoder, downmix, and then the resampler. */
#include "src/audio/bookmark.h"
#include "src/audio/downmix.h"
#include "src/base/maths.h"

#include <string.h>

enum { MONO_PIECE = 16384, SURVEY_BLOCK = 16384 };

typedef struct {
    Stream stream;
    Bookmark own, *shared;
    bool completed; /* the span's end was reached, and the recording goes on */
    int64_t wanted; /* frames of the span still to be decoded */
    bool heard;     /* any were */
    double start_s;
    Downmix *downmix; /* NULL for a mono file, which is decoded straight into the caller's memory */
    float *frames;    /* a block, interleaved */
    size_t mixed, taken;
    float mono[DOWNMIX_BLOCK];
} Span;

static bool finish(const Span *span, GError **error)
{
    const Decoder *decoder = span->own.decoder;
    const char *name = span->own.input->name;
    const char *fault = decoder->damaged ? "is damaged" : "is cut short, or has parts missing";
    const bool faulty = decoder->damaged || decoder->cut_short;
    if (!span->heard && span->start_s > 0)
        return fail_input(error, "%s: ends before %g s, where the span starts", name,
                          span->start_s);
    if (!span->heard && faulty)
        return fail_input(error, "%s: %s, and nothing of it decodes", name, fault);
    if (faulty)
        progress_notice(span->own.input->progress, NOTICE_WARNING, "%s: %s; what decodes is used",
                        name, fault);
    return true;
}

static ssize_t decode(Span *span, float *frames, size_t count, GError **error)
{
    count = MIN(count, (size_t)span->wanted);
    if (count == 0)
        return 0;
    const ssize_t got = decoder_read(span->own.decoder, frames, count, error);
    if (got < 0)
        return -1;
    span->heard |= got > 0;
    span->own.position += got;
    span->completed = got == span->wanted;
    span->wanted = (size_t)got < count ? 0 : span->wanted - got;
    return span->wanted || finish(span, error) ? got : -1;
}

static ssize_t read_mixed(Span *span, float *samples, size_t count, GError **error)
{
    if (span->taken == span->mixed) {
        const ssize_t got = decode(span, span->frames, DOWNMIX_BLOCK, error);
        if (got <= 0)
            return got;
        span->mixed = got;
        span->taken = 0;
        if (downmix_run(span->downmix, span->frames, got, span->mono))
            progress_notice(span->own.input->progress, NOTICE_INFO,
                            "%s: where its channels cancel, the loudest is used",
                            span->own.input->name);
    }
    count = MIN(count, span->mixed - span->taken);
    memcpy(samples, span->mono + span->taken, count * sizeof *samples);
    span->taken += count;
    return (ssize_t)count;
}

static ssize_t span_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Span *span = (Span *)stream;
    size_t done = 0;
    for (ssize_t got = 1; got && done < count; done += got) {
        got = span->downmix ? read_mixed(span, samples + done, count - done, error)
                            : decode(span, samples + done, MIN(count - done, MONO_PIECE), error);
        if (got < 0)
            return -1;
    }
    return (ssize_t)done;
}

void bookmark_clear(Bookmark *bookmark)
{
    if (bookmark->decoder)
        bookmark->decoder->free(bookmark->decoder);
    g_clear_pointer(&bookmark->input, input_free);
    g_free(bookmark->path);
    *bookmark = (Bookmark){0};
}

static void span_free(Stream *stream)
{
    Span *span = (Span *)stream;
    if (span->shared && span->completed && !span->own.decoder->seek) {
        const Bookmark older = *span->shared;
        *span->shared = span->own;
        span->own = older;
    }
    bookmark_clear(&span->own);
    g_clear_pointer(&span->downmix, downmix_free);
    g_free(span->frames);
    g_free(span);
}

static bool skip_to(Span *span, int64_t frame, int track, GError **error)
{
    if (span->own.decoder->seek) {
        if (span->own.decoder->seek(span->own.decoder, frame))
            return true;
        const int channels = span->own.decoder->channels;
        span->own.decoder->free(span->own.decoder);
        if (!(span->own.decoder = decoder_open(span->own.input, track, error)))
            return false;
        if (span->own.decoder->channels != channels)
            return fail_input(error, "%s: changed while it was read", span->own.input->name);
    }
    float *scratch = span->frames ? span->frames : span->mono;
    frame -= span->own.position;
    for (ssize_t got = 1; got && frame > 0; frame -= got)
        if ((got = decoder_read(span->own.decoder, scratch, MIN(frame, DOWNMIX_BLOCK), error)) < 0)
            return false;
    return true;
}

static int64_t frame_at(double seconds, int rate)
{
    return llround(fmin(seconds * rate, 0x1p52));
}

static bool find_decoder(Span *span, const Source *source, Progress *progress, GError **error)
{
    Bookmark *shared = span->shared;
    if (shared && shared->decoder && g_str_equal(shared->path, source->path) &&
        shared->track == source->track && shared->input->progress == progress &&
        shared->position <= frame_at(source->start_s, shared->decoder->rate)) {
        span->own = *shared;
        *shared = (Bookmark){0};
        return true;
    }
    span->own = (Bookmark){.path = g_strdup(source->path), .track = source->track};
    return (span->own.input = input_open(source->path, progress, error)) &&
           (span->own.decoder = decoder_open(span->own.input, source->track, error));
}

static bool span_start(Span *span, const Source *source, Progress *progress, GError **error)
{
    if (!(source->start_s >= 0) || !(source->end_s == 0 || source->end_s > source->start_s))
        return fail_input(error, "%s: %g s to %g s is not a span of time", source->path,
                          source->start_s, source->end_s);
    if (!find_decoder(span, source, progress, error))
        return false;
    const int channels = span->own.decoder->channels, rate = span->own.decoder->rate;
    if (source->channel < 0 || source->channel > channels)
        return fail_input(error, "%s: has no channel %d, only %d", span->own.input->name,
                          source->channel, channels);
    if (channels > 1) {
        span->downmix = downmix_new(channels, source->channel, rate);
        span->frames = g_new(float, channels *DOWNMIX_BLOCK);
    }
    const int64_t first = frame_at(source->start_s, rate);
    const double stated = span->own.decoder->expected_frames;
    span->start_s = source->start_s;
    span->wanted = source->end_s > 0 ? frame_at(source->end_s, rate) - first : INT64_MAX;
    if (stated > 0)
        span->stream.expected_samples = fmax(0, fmin(stated - (double)first, (double)span->wanted));
    else if (source->end_s > 0)
        span->stream.expected_samples = (double)span->wanted;
    const bool reached = first == 0 || skip_to(span, first, source->track, error);
    span->own.position = first;
    return reached;
}

static Span *span_open(const Source *source, Bookmark *bookmark, Progress *progress, GError **error)
{
    Span *span = g_new0(Span, 1);
    span->shared = bookmark;
    span->stream = (Stream){.read = span_read, .free = span_free};
    if (span_start(span, source, progress, error))
        return span;
    span_free(&span->stream);
    return NULL;
}

Stream *source_open(const Source *source, int rate, Progress *progress, GError **error)
{
    return source_open_at(source, rate, NULL, progress, error);
}

Stream *source_open_at(const Source *source, int rate, Bookmark *bookmark, Progress *progress,
                       GError **error)
{
    if (!audio_check_rate(rate, error))
        return NULL;
    Span *span = span_open(source, bookmark, progress, error);
    return span ? stream_resample(&span->stream, span->own.decoder->rate, rate, error) : NULL;
}

/* The content is hashed in blocks of one size, however the stream is read. */
typedef struct {
    Stream stream;
    Stream *from;
    Survey *survey;
    float first;
    size_t total, held, taken;
    float block[SURVEY_BLOCK];
} Surveyor;

static ssize_t survey_block(Surveyor *self, GError **error)
{
    Survey *survey = self->survey;
    const ssize_t got = stream_read(self->from, self->block, SURVEY_BLOCK, error);
    if (got <= 0)
        return got;
    survey->content = hash_bytes(survey->content, self->block, got * sizeof *self->block);
    if (self->total == 0)
        self->first = self->block[0];
    for (ssize_t i = 0; survey->silent && i < got; i++)
        survey->silent = self->block[i] == self->first;
    self->total += got;
    self->held = got;
    self->taken = 0;
    survey->seconds = (double)self->total / survey->rate;
    return got;
}

static ssize_t surveyor_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Surveyor *self = (Surveyor *)stream;
    size_t done = 0;
    for (size_t got = 1; got && done < count; done += got) {
        if (self->taken == self->held && survey_block(self, error) < 0)
            return -1;
        got = MIN(count - done, self->held - self->taken);
        memcpy(samples + done, self->block + self->taken, got * sizeof *samples);
        self->taken += got;
    }
    return (ssize_t)done;
}

static void surveyor_free(Stream *stream)
{
    stream_free(((Surveyor *)stream)->from);
    g_free(stream);
}

static Stream *surveyor_open(const Source *source, Survey *survey, Progress *progress,
                             GError **error)
{
    const Source whole = {.path = source->path, .channel = source->channel, .track = source->track};
    Span *span = span_open(&whole, NULL, progress, error);
    if (!span)
        return NULL;
    const Decoder *decoder = span->own.decoder;
    *survey = (Survey){.content = hash_number(hash_of("audio"), decoder->rate),
                       .rate = decoder->rate,
                       .channels = decoder->channels,
                       .silent = true};
    g_strlcpy(survey->codec, decoder->codec, sizeof survey->codec);
    Surveyor *self = g_new0(Surveyor, 1);
    self->stream = (Stream){surveyor_read, surveyor_free, span->stream.expected_samples};
    self->from = &span->stream;
    self->survey = survey;
    return &self->stream;
}

bool source_survey(const Source *source, Survey *survey, Progress *progress, GError **error)
{
    g_autoptr(Stream) stream = surveyor_open(source, survey, progress, error);
    ssize_t got = stream ? 1 : -1;
    while (got > 0)
        got = survey_block((Surveyor *)stream, error);
    return got == 0;
}

Stream *source_open_surveyed(const Source *source, int rate, Survey *survey, Progress *progress,
                             GError **error)
{
    Stream *stream =
        audio_check_rate(rate, error) ? surveyor_open(source, survey, progress, error) : NULL;
    return stream ? stream_resample(stream, survey->rate, rate, error) : NULL;
}
