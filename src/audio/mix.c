#include "src/audio/mix.h"

#include "src/audio/filter.h"
#include "src/base/maths.h"

enum { BLOCK = 4096 };

typedef struct {
    Stream stream;
    Stream *first, *added;
    float gain;
} Sum;

typedef struct {
    Stream stream;
    Source source;
    char *path;
    GArray *decoded;
    int rate;
    size_t offset, left;
    Progress *progress;
    Stream *round; /* NULL between two rounds */
} Loop;

static ssize_t sum_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Sum *sum = (Sum *)stream;
    const MathsKernels *maths = maths_kernels();
    const ssize_t length = stream_read(sum->first, samples, count, error);
    float block[BLOCK];
    for (ssize_t done = 0, got = 1; got && done < length; done += got) {
        if ((got = stream_read(sum->added, block, MIN(length - done, BLOCK), error)) < 0)
            return -1;
        maths->add_scaled(samples + done, sum->gain, block, got);
    }
    return length;
}

static void sum_free(Stream *stream)
{
    Sum *sum = (Sum *)stream;
    stream_free(sum->first);
    stream_free(sum->added);
    g_free(sum);
}

Stream *mix_sum(Stream *stream, Stream *added, double gain)
{
    Sum *sum = g_new(Sum, 1);
    *sum = (Sum){{sum_read, sum_free, stream->expected_samples}, stream, added, (float)gain};
    return &sum->stream;
}

static void scale(void *gain, float *samples, size_t count)
{
    maths_kernels()->rescale(samples, (float)*(double *)gain, samples, 0, count);
}

Stream *mix_scale(Stream *stream, double gain)
{
    return filter_effect(stream, scale, g_memdup2(&gain, sizeof gain));
}

static Stream *open_round(const Loop *loop, GError **error)
{
    if (loop->decoded)
        return stream_of_array_from(loop->decoded, loop->offset);
    Source rest = loop->source;
    rest.start_s += (double)loop->offset / loop->rate;
    return source_open(&rest, loop->rate, loop->progress, error);
}

static ssize_t loop_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Loop *loop = (Loop *)stream;
    count = MIN(count, loop->left);
    for (size_t done = 0; done < count;) {
        const bool from_start = !loop->round && loop->offset == 0;
        if (!loop->round && !(loop->round = open_round(loop, error)))
            return -1;
        const ssize_t got = stream_read(loop->round, samples + done, count - done, error);
        if (got < 0)
            return -1;
        if (got == 0 && from_start) {
            fail_input(error, "%s: holds no audio to mix in", loop->path);
            return -1;
        }
        done += got;
        if (done < count) {
            g_clear_pointer(&loop->round, stream_free);
            loop->offset = 0;
        }
    }
    loop->left -= count;
    return (ssize_t)count;
}

static void loop_free(Stream *stream)
{
    Loop *loop = (Loop *)stream;
    g_clear_pointer(&loop->round, stream_free);
    g_clear_pointer(&loop->decoded, g_array_unref);
    g_free(loop->path);
    g_free(loop);
}

Stream *mix_loop(const Source *source, GArray *decoded, int rate, size_t offset, size_t length,
                 Progress *progress)
{
    Loop *loop = g_new(Loop, 1);
    *loop = (Loop){.stream = {loop_read, loop_free, (double)length},
                   .source = *source,
                   .path = g_strdup(source->path),
                   .decoded = decoded ? g_array_ref(decoded) : NULL,
                   .rate = rate,
                   .offset = offset,
                   .left = length,
                   .progress = progress};
    loop->source.path = loop->path;
    return &loop->stream;
}
