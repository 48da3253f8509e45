#include "src/audio/stream.h"

#include <math.h>
#include <string.h>

enum { LEAST_READ = 4096, MOST_RESERVED = 1 << 24 };

typedef struct {
    Stream stream;
    const float *samples;
    size_t count, position;
    GArray *owner;
} Memory;

static ssize_t memory_read(Stream *stream, float *samples, size_t count,
                           G_GNUC_UNUSED GError **error)
{
    Memory *memory = (Memory *)stream;
    count = MIN(count, memory->count - memory->position);
    if (count)
        memcpy(samples, memory->samples + memory->position, count * sizeof *samples);
    memory->position += count;
    return (ssize_t)count;
}

static void memory_free(Stream *stream)
{
    g_clear_pointer(&((Memory *)stream)->owner, g_array_unref);
    g_free(stream);
}

Stream *stream_of_samples(const float *samples, size_t count)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){{memory_read, memory_free, (double)count}, samples, count, 0, NULL};
    return &memory->stream;
}

Stream *stream_of_array(GArray *samples)
{
    return stream_of_array_from(samples, 0);
}

Stream *stream_of_array_from(GArray *samples, size_t first)
{
    g_assert(first <= samples->len);
    Memory *memory = (Memory *)stream_of_samples((const float *)samples->data, samples->len);
    memory->owner = g_array_ref(samples);
    memory->position = first;
    memory->stream.expected_samples -= (double)first;
    return &memory->stream;
}

GArray *stream_read_all(Stream *stream, size_t limit, GError **error)
{
    limit = MIN(limit, (1U << 30) - 1);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(float));
    /* The guess comes from the file, so it is trusted only so far. */
    size_t step = LEAST_READ + (size_t)fmin(fmax(stream->expected_samples, 0), MOST_RESERVED);
    for (; all->len < limit; step = all->len) {
        const size_t before = all->len, wanted = MIN(step, limit - before);
        g_array_set_size(all, (unsigned)(before + wanted));
        const ssize_t got = stream_read(stream, &g_array_index(all, float, before), wanted, error);
        if (got < 0)
            return NULL;
        g_array_set_size(all, (unsigned)(before + got));
        if ((size_t)got < wanted)
            break;
    }
    return g_steal_pointer(&all);
}

bool audio_check_rate(int rate, GError **error)
{
    return (rate >= AUDIO_LOWEST_RATE && rate <= AUDIO_HIGHEST_RATE) ||
           fail_usage(error, "a rate of %d Hz is outside the limits, %d to %d Hz", rate,
                      AUDIO_LOWEST_RATE, AUDIO_HIGHEST_RATE);
}
