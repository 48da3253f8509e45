#include "tests/audio/fixtures.h"

#include "src/base/fft.h"
#include "src/base/maths.h"

#include <stdlib.h>
#include <string.h>

GArray *zeros(size_t count)
{
    return g_array_set_size(g_array_new(false, true, sizeof(float)), (unsigned)count);
}

GArray *tone(double hz, double seconds, int rate, int channels)
{
    GArray *frames = zeros(lround(seconds * rate) * channels);
    for (size_t frame = 0; frame < frames->len / channels; frame++) {
        const float value = (float)(0.5 * sin(2 * G_PI * hz * (double)frame / rate));
        for (int c = 0; c < channels; c++)
            FLOATS(frames)[frame * channels + c] = value;
    }
    return frames;
}

GArray *hiss(size_t count, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *samples = zeros(count);
    for (size_t i = 0; i < count; i++)
        FLOATS(samples)[i] = (float)g_rand_int_range(random, -8192, 8192) / 32768;
    return samples;
}

void save(const char *path, GArray *frames, int format, int rate, int channels)
{
    SF_INFO info = {.samplerate = rate, .channels = channels, .format = format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    g_assert_nonnull(file);
    sf_command(file, SFC_SET_CLIPPING, NULL, SF_TRUE); /* which also scales by exactly 2^15 */
    g_assert_cmpint(sf_write_float(file, FLOATS(frames), frames->len), ==, frames->len);
    sf_close(file);
    g_array_unref(frames);
}

void save_bytes(const char *path, GByteArray *bytes)
{
    FILE *file = fopen(path, "w");
    g_assert_cmpuint(fwrite(bytes->data, 1, bytes->len, file), ==, bytes->len);
    fclose(file);
    g_byte_array_unref(bytes);
}

GByteArray *load_bytes(const char *path)
{
    char *bytes;
    size_t size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_byte_array_new_take((guint8 *)bytes, size);
}

size_t find_bytes(const GByteArray *bytes, const char *text)
{
    const guint8 *found = memmem(bytes->data, bytes->len, text, strlen(text));
    g_assert_nonnull(found);
    return found - bytes->data;
}

GArray *drain(Stream *stream, size_t piece, GError **error)
{
    if (!stream)
        return NULL;
    g_autoptr(GArray) all = zeros(0);
    g_autofree float *block = g_new(float, piece);
    ssize_t got;
    while ((got = stream_read(stream, block, piece, error)) >= 0) {
        g_array_append_vals(all, block, (unsigned)got);
        if ((size_t)got < piece) {
            g_assert_cmpint(stream_read(stream, block, piece, NULL), ==, 0);
            break;
        }
    }
    stream_free(stream);
    return got < 0 ? NULL : g_steal_pointer(&all);
}

GArray *decode(Source source, const char *warning)
{
    g_auto(TestTask) test = test_task(1);
    g_autoptr(GError) error = NULL;
    GArray *samples = drain(source_open(&source, RATE, test.task.progress, &error), 5000, &error);
    g_assert_no_error(error);
    if (warning) {
        assert_contains(test.notices->str, source.path);
        assert_contains(test.notices->str, warning);
    } else {
        g_assert_cmpstr(test.notices->str, ==, "");
    }
    return samples;
}

size_t decoded_length(const char *path, const char *warning)
{
    g_autoptr(GArray) samples = decode((Source){.path = path}, warning);
    return samples->len;
}

void assert_refused(Source source, const char *cause)
{
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(drain(source_open(&source, RATE, progress, &error), 5000, &error));
    assert_contains(error->message, source.path);
    assert_contains(error->message, cause);
    g_assert_true(error_is(error, ERROR_INPUT));
}

Survey survey_of(Source source)
{
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    Survey survey;
    source_survey(&source, &survey, progress, &error);
    g_assert_no_error(error);
    return survey;
}

void assert_same(const GArray *a, const GArray *b)
{
    g_assert_cmpmem(a->data, (int)(a->len * sizeof(float)), b->data, (int)(b->len * sizeof(float)));
}

double power_of(const float *x, size_t count)
{
    double mean = 0, energy = 0;
    for (size_t i = 0; i < count; i++)
        mean += x[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        energy += (x[i] - mean) * (x[i] - mean);
    return energy / (double)count;
}

double match_db(const float *x, const float *truth, size_t count)
{
    double energy = 0, fault = 0;
    for (size_t i = 0; i < count; i++) {
        energy += (double)truth[i] * truth[i];
        fault += ((double)x[i] - truth[i]) * ((double)x[i] - truth[i]);
    }
    return decibels(energy / fault);
}

double band_power(const GArray *x, double low_hz, double high_hz)
{
    enum { POINTS = 2048 };
    Fft *fft = fft_new_real(POINTS);
    float *frame = cpu_floats(POINTS), *spectrum = cpu_floats(POINTS + 2), window[POINTS];
    for (int i = 0; i < POINTS; i++)
        window[i] = (float)(0.5 - 0.5 * cos(2 * G_PI * i / POINTS));
    double energy = 0;
    int frames = 0;
    for (size_t start = 0; start + POINTS <= x->len; start += POINTS / 2, frames++) {
        for (int i = 0; i < POINTS; i++)
            frame[i] = window[i] * FLOATS(x)[start + i];
        fft_run_real(fft, frame, spectrum);
        for (long i = 2 * lround(low_hz * POINTS / RATE); i < 2 * lround(high_hz * POINTS / RATE);
             i++)
            energy += (double)spectrum[i] * spectrum[i];
    }
    free(frame);
    free(spectrum);
    fft_free(fft);
    return energy / frames / (3.0 / 16 * POINTS * POINTS);
}
