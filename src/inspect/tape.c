#include "src/inspect/tape.h"

#include <math.h>

typedef struct {
    Stream stream;
    Stream *inner;
    size_t left;
} Excerpt;

Tape *tape_of_clip(const Clip *clip, int rate)
{
    Tape *tape = g_atomic_rc_box_new(Tape);
    *tape = (Tape){*clip, rate, NULL};
    tape->clip.source.path = g_strdup(clip->source.path);
    tape->clip.under.path = g_strdup(clip->under.path);
    tape->clip.noise_source.path = g_strdup(clip->noise_source.path);
    return tape;
}

Tape *tape_of_samples(const float *samples, size_t count, int rate)
{
    Tape *tape = tape_of_clip(&(Clip){0}, rate);
    tape->held =
        g_array_append_vals(g_array_new(false, false, sizeof(float)), samples, (guint)count);
    return tape;
}

Tape *tape_hold(Tape *tape, Progress *progress, GError **error)
{
    if (tape->held)
        return tape_ref(tape);
    g_autoptr(Stream) stream = clip_open(&tape->clip, tape->rate, NULL, progress, error);
    if (!stream)
        return NULL;
    if (stream->expected_samples > TAPE_MOST_HELD)
        return tape_ref(tape);
    g_autoptr(GArray) samples = stream_read_all(stream, TAPE_MOST_HELD + 1, error);
    if (!samples)
        return NULL;
    if (samples->len > TAPE_MOST_HELD)
        return tape_ref(tape);
    Tape *held = tape_of_clip(&tape->clip, tape->rate);
    held->held = g_steal_pointer(&samples);
    return held;
}

Tape *tape_ref(Tape *tape)
{
    return g_atomic_rc_box_acquire(tape);
}

static void tape_clear(void *data)
{
    Tape *tape = data;
    g_free((char *)tape->clip.source.path);
    g_free((char *)tape->clip.under.path);
    g_free((char *)tape->clip.noise_source.path);
    g_clear_pointer(&tape->held, g_array_unref);
}

void tape_unref(Tape *tape)
{
    if (tape)
        g_atomic_rc_box_release_full(tape, tape_clear);
}

static ssize_t excerpt_read(Stream *stream, float *samples, size_t count, GError **error)
{
    Excerpt *excerpt = (Excerpt *)stream;
    const ssize_t got = stream_read(excerpt->inner, samples, MIN(count, excerpt->left), error);
    excerpt->left -= (size_t)MAX(got, 0);
    return got;
}

static void excerpt_free(Stream *stream)
{
    stream_free(((Excerpt *)stream)->inner);
    g_free(stream);
}

/* A plain clip is entered at a whole second, where the file's samples and the tape's coincide, and
 * a second early, for the resampler to settle. Noise and mixtures depend on all that went before.
 */
static Stream *decode_from(const Tape *tape, size_t first, Progress *progress, GError **error)
{
    enum { PIECE = 16384 };
    Clip clip = tape->clip;
    const size_t seconds = first / (size_t)tape->rate;
    if (clip_is_plain(&clip) && seconds > 1) {
        clip.source.start_s += (double)(seconds - 1);
        first -= (seconds - 1) * (size_t)tape->rate;
    }
    g_autoptr(Stream) stream = clip_open(&clip, tape->rate, NULL, progress, error);
    if (!stream)
        return NULL;
    stream->expected_samples = fmax(0, stream->expected_samples - (double)first);
    g_autofree float *passed = g_new(float, PIECE);
    for (ssize_t got = 1; got && first > 0; first -= got)
        if ((got = stream_read(stream, passed, MIN(first, PIECE), error)) < 0)
            return NULL;
    return g_steal_pointer(&stream);
}

Stream *tape_open(const Tape *tape, size_t first, size_t count, Progress *progress, GError **error)
{
    Stream *inner = tape->held ? stream_of_array_from(tape->held, MIN(first, tape->held->len))
                               : decode_from(tape, first, progress, error);
    if (!inner)
        return NULL;
    Excerpt *excerpt = g_new(Excerpt, 1);
    *excerpt = (Excerpt){
        {excerpt_read, excerpt_free, fmin(inner->expected_samples, (double)count)}, inner, count};
    return &excerpt->stream;
}

GArray *tape_read(const Tape *tape, size_t first, size_t count, Progress *progress, GError **error)
{
    g_autoptr(Stream) stream = tape_open(tape, first, count, progress, error);
    return stream ? stream_read_all(stream, count, error) : NULL;
}
