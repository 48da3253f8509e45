#include "src/audio/renderer.h"

#include "src/base/maths.h"

#include <string.h>

enum { BLOCK = 4096, MOST_REMEMBERED = 16, MOST_KEPT = 3 * PLAYING_LONGEST_KEPT };

typedef struct {
    Hash key;
    Playing playing;
} Remembered;

struct Renderer {
    Bookmark bookmark;
    int count;
    Remembered recordings[MOST_REMEMBERED]; /* the latest first */
};

/* Sums are taken about the first sample, so that a constant has a power of exactly 0. */
typedef struct {
    const MathsKernels *maths;
    size_t count;
    float origin;
    double sum, energy;
} Meter;

static void meter_add(Meter *meter, const float *samples, size_t count)
{
    float centred[BLOCK];
    if (meter->count == 0)
        meter->origin = samples[0];
    meter->maths->rescale(centred, 1, samples, meter->origin, count);
    meter->sum += meter->maths->sum(centred, count);
    meter->energy += meter->maths->energy(centred, count);
    meter->count += count;
}

bool playing_measure(Playing *playing, Stream *stream, GError **error)
{
    g_autoptr(GArray) kept = NULL;
    if (stream->expected_samples <= 2 * PLAYING_LONGEST_KEPT)
        kept = g_array_sized_new(false, false, sizeof(float),
                                 (unsigned)fmin(stream->expected_samples, PLAYING_LONGEST_KEPT));
    Meter meter = {.maths = maths_kernels()};
    float block[BLOCK];
    ssize_t got;
    while ((got = stream_read(stream, block, BLOCK, error)) > 0) {
        meter_add(&meter, block, got);
        if (meter.count > PLAYING_LONGEST_KEPT)
            g_clear_pointer(&kept, g_array_unref);
        if (kept)
            g_array_append_vals(kept, block, (unsigned)got);
    }
    if (got < 0)
        return false;
    const double count = (double)MAX(meter.count, 1), mean = meter.sum / count;
    *playing = (Playing){true, meter.count, fmax(meter.energy / count - mean * mean, 0),
                         g_steal_pointer(&kept)};
    return true;
}

void playing_clear(Playing *playing)
{
    g_clear_pointer(&playing->samples, g_array_unref);
    *playing = (Playing){0};
}

static Playing playing_copy(Playing playing)
{
    if (playing.samples)
        g_array_ref(playing.samples);
    return playing;
}

Renderer *renderer_new(void)
{
    return g_new0(Renderer, 1);
}

static void forget_from(Renderer *renderer, int first)
{
    while (renderer->count > first)
        playing_clear(&renderer->recordings[--renderer->count].playing);
}

void renderer_free(Renderer *renderer)
{
    forget_from(renderer, 0);
    bookmark_clear(&renderer->bookmark);
    g_free(renderer);
}

Bookmark *renderer_bookmark(Renderer *renderer)
{
    return &renderer->bookmark;
}

static void put_first(Renderer *renderer, Remembered recording, int from_place)
{
    memmove(renderer->recordings + 1, renderer->recordings, from_place * sizeof recording);
    renderer->recordings[0] = recording;
}

void renderer_remember(Renderer *renderer, Hash key, Playing playing)
{
    forget_from(renderer, MOST_REMEMBERED - 1);
    put_first(renderer, (Remembered){key, playing_copy(playing)}, renderer->count++);
    size_t kept = 0;
    for (int i = 0; i < renderer->count; i++) {
        const Playing *older = &renderer->recordings[i].playing;
        kept += older->samples ? older->length : 0;
        if (kept > MOST_KEPT)
            forget_from(renderer, i);
    }
}

Playing renderer_recall(Renderer *renderer, Hash key)
{
    for (int i = 0; i < renderer->count; i++)
        if (hash_equal(renderer->recordings[i].key, key)) {
            put_first(renderer, renderer->recordings[i], i);
            return playing_copy(renderer->recordings[0].playing);
        }
    return (Playing){0};
}
