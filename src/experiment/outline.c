#include "src/experiment/outline.h"

#include <math.h>
#include <stdint.h>

enum { MOST_STRETCHES = 1 << 19, AT_ONCE = 8 };

/* A byte counts half decibels up from the quietest, and 0 is silence. A stretch that stays on one
 * side of zero is drawn from zero. */
static const float QUIETEST_DB = -115;

struct Outliner {
    GByteArray *bytes;
    size_t length, held;
    float low[AT_ONCE], high[AT_ONCE]; /* side by side, so that the loop is vectorised */
};

Outliner *outliner_new(int stretch_samples)
{
    Outliner *outliner = g_new(Outliner, 1);
    *outliner = (Outliner){.bytes = g_byte_array_new(), .length = (size_t)stretch_samples};
    return outliner;
}

void outliner_free(Outliner *outliner)
{
    g_byte_array_unref(outliner->bytes);
    g_free(outliner);
}

static uint8_t encode(float magnitude)
{
    const float half_db = 2 * (20 * log10f(magnitude) - QUIETEST_DB);
    return (uint8_t)lrintf(CLAMP(half_db, 0, UINT8_MAX));
}

static float decode(uint8_t byte)
{
    return byte ? powf(10, ((float)byte / 2 + QUIETEST_DB) / 20) : 0;
}

static void close_stretch(Outliner *outliner)
{
    float low = 0, high = 0;
    for (int i = 0; i < AT_ONCE; i++) {
        low = MIN(low, outliner->low[i]);
        high = MAX(high, outliner->high[i]);
        outliner->low[i] = outliner->high[i] = 0;
    }
    g_byte_array_append(outliner->bytes, (uint8_t[]){encode(fabsf(low)), encode(high)}, 2);
    outliner->held = 0;
    if (outliner->bytes->len < 2 * MOST_STRETCHES)
        return;
    uint8_t *bytes = outliner->bytes->data;
    for (size_t i = 0; i < MOST_STRETCHES; i++)
        bytes[i] = MAX(bytes[2 * i - i % 2], bytes[2 * i - i % 2 + 2]);
    g_byte_array_set_size(outliner->bytes, MOST_STRETCHES);
    outliner->length *= 2;
}

static void widen(float *restrict low, float *restrict high, const float *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        low[i] = MIN(low[i], samples[i]);
        high[i] = MAX(high[i], samples[i]);
    }
}

void outliner_add(Outliner *outliner, const float *samples, size_t count)
{
    while (count > 0) {
        const size_t taken = MIN(count, outliner->length - outliner->held);
        size_t at = 0;
        for (; at + AT_ONCE <= taken; at += AT_ONCE)
            widen(outliner->low, outliner->high, samples + at, AT_ONCE);
        widen(outliner->low, outliner->high, samples + at, taken - at);
        samples += taken;
        count -= taken;
        outliner->held += taken;
        if (outliner->held == outliner->length)
            close_stretch(outliner);
    }
}

GBytes *outliner_finish(Outliner *outliner)
{
    if (outliner->held)
        close_stretch(outliner);
    return g_bytes_new(outliner->bytes->data, outliner->bytes->len);
}

float *outline_wave(GBytes *outline, double from, double to, size_t columns)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(outline, &size);
    const size_t count = size / 2;
    const double width = (to - from) * (double)count / (double)columns;
    float *wave = g_new0(float, 2 * columns);
    for (size_t column = 0; column < columns; column++) {
        const double left = fmax(0, from * (double)count + width * (double)column);
        uint8_t low = 0, high = 0;
        for (size_t i = (size_t)left; i < count && (double)i < left + width; i++) {
            low = MAX(low, bytes[2 * i]);
            high = MAX(high, bytes[2 * i + 1]);
        }
        wave[2 * column] = -decode(low);
        wave[2 * column + 1] = decode(high);
    }
    return wave;
}
