#include "src/inspect/outline.h"

#include "src/base/maths.h"

enum { PIECE = 4096 };

const char *const voice_names[VOICE_COUNT] = {"signal", "approximation", "residual"};

Outline *outline_new(size_t first, size_t stride)
{
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){.first = first, .stride = stride};
    for (Voice voice = 0; voice < VOICE_COUNT; voice++)
        outline->values[voice] = g_array_new(false, false, sizeof(float));
    return outline;
}

Outline *outline_copy(const Outline *outline)
{
    Outline *copy = g_memdup2(outline, sizeof *outline);
    for (Voice voice = 0; voice < VOICE_COUNT; voice++)
        copy->values[voice] = g_array_copy(outline->values[voice]);
    return copy;
}

void outline_free(Outline *outline)
{
    for (Voice voice = 0; outline && voice < VOICE_COUNT; voice++)
        g_array_unref(outline->values[voice]);
    g_free(outline);
}

/* Comparing pairs first halves the chain of dependent comparisons. */
static void widen(float ends[2], const float *samples, size_t count)
{
    float low = ends[0], high = ends[1];
    for (size_t i = 0, j = count - 1; i < (count + 1) / 2; i++, j--) {
        const float lesser = MIN(samples[i], samples[j]), greater = MAX(samples[i], samples[j]);
        low = MIN(low, lesser);
        high = MAX(high, greater);
    }
    ends[0] = low;
    ends[1] = high;
}

static void add_voice(Outline *outline, Voice voice, const float *samples, size_t count)
{
    GArray *values = outline->values[voice];
    outline->energy[voice] += maths_kernels()->energy(samples, count);
    if (outline->stride == 1) {
        g_array_append_vals(values, samples, (guint)count);
        return;
    }
    for (size_t done = 0, run; done < count; done += run) {
        const size_t filled = (outline->samples + done) % outline->stride;
        run = MIN(count - done, outline->stride - filled);
        if (!filled)
            g_array_append_vals(values, ((float[]){INFINITY, -INFINITY}), 2);
        widen(&g_array_index(values, float, values->len - 2), samples + done, run);
    }
}

void outline_add(Outline *outline, const float *signal, const float *other, Voice which,
                 size_t count)
{
    const MathsKernels *maths = maths_kernels();
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t piece = MIN(count - done, PIECE);
        float rest[PIECE];
        maths->rescale(rest, -1, other + done, 0, piece);
        maths->add_scaled(rest, 1, signal + done, piece);
        add_voice(outline, VOICE_SIGNAL, signal + done, piece);
        add_voice(outline, which, other + done, piece);
        add_voice(outline, which == VOICE_RESIDUAL ? VOICE_APPROXIMATION : VOICE_RESIDUAL, rest,
                  piece);
        outline->peak = fmaxf(outline->peak, maths->peak(signal + done, piece));
        outline->samples += piece;
    }
}

bool outline_read(Outline *outline, Stream *signal, Stream *approximation, Task *task,
                  GError **error)
{
    enum { READ = 1 << 16 };
    g_autofree float *samples = g_new0(float, 2 * READ);
    for (ssize_t got = READ; got == READ;) {
        if (!task_check(task, error) || (got = stream_read(signal, samples, READ, error)) < 0 ||
            (approximation && stream_read(approximation, samples + READ, (size_t)got, error) < 0))
            return false;
        outline_add(outline, samples, samples + READ, VOICE_APPROXIMATION, (size_t)got);
    }
    return true;
}
