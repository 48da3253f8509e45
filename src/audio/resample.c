#include "src/audio/stream.h"

#include <pthread.h>
#include <soxr.h>
#include <string.h>

/* soxr is always asked for the same amount, so its output cannot depend on the caller's pieces. */
enum { BLOCK = 4096 };

typedef struct {
    Stream stream;
    Stream *from;
    soxr_t soxr;
    size_t in_count, in_taken, out_count, out_taken;
    bool drained;
    float in[BLOCK], out[BLOCK];
} Resampler;

/* Making a resampler sets up tables that all of them share. */
static pthread_mutex_t creation = PTHREAD_MUTEX_INITIALIZER;

/* Leaves the output empty only at the end. */
static bool refill(Resampler *self, GError **error)
{
    self->out_count = self->out_taken = 0;
    do {
        if (self->in_taken == self->in_count && !self->drained) {
            const ssize_t got = stream_read(self->from, self->in, BLOCK, error);
            if (got < 0)
                return false;
            self->in_count = got;
            self->in_taken = 0;
            self->drained = got == 0;
        }
        size_t used = 0;
        const soxr_error_t fault = soxr_process(
            self->soxr, self->drained ? NULL : self->in + self->in_taken,
            self->in_count - self->in_taken, &used, self->out, BLOCK, &self->out_count);
        if (fault)
            return fail(error, "cannot resample: %s", fault);
        self->in_taken += used;
    } while (self->out_count == 0 && !self->drained);
    return true;
}

static ssize_t resampler_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Resampler *self = (Resampler *)stream;
    size_t done = 0;
    for (size_t got = 1; got && done < count; done += got) {
        if (self->out_taken == self->out_count && !refill(self, error))
            return -1;
        got = MIN(count - done, self->out_count - self->out_taken);
        memcpy(samples + done, self->out + self->out_taken, got * sizeof *samples);
        self->out_taken += got;
    }
    return (ssize_t)done;
}

static void resampler_free(Stream *stream)
{
    Resampler *self = (Resampler *)stream;
    soxr_delete(self->soxr);
    stream_free(self->from);
    g_free(self);
}

Stream *stream_resample(Stream *stream, double from_rate, double to_rate, GError **error)
{
    if (from_rate == to_rate)
        return stream;
    Resampler *self = g_new0(Resampler, 1);
    self->from = stream;
    self->stream =
        (Stream){resampler_read, resampler_free, stream->expected_samples * to_rate / from_rate};
    soxr_error_t fault = NULL;
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    pthread_mutex_lock(&creation);
    self->soxr = soxr_create(from_rate, to_rate, 1, &fault, NULL, &quality, NULL);
    pthread_mutex_unlock(&creation);
    if (!fault)
        return &self->stream;
    fail(error, "cannot resample from %g to %g Hz: %s", from_rate, to_rate, fault);
    resampler_free(&self->stream);
    return NULL;
}
