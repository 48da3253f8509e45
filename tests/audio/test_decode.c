/* Sound files: formats, rates, channels, spans and pipes. */
#include "tests/audio/fixtures.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EDGE = 400 }; /* samples that a resampler's filter smears */

static void test_samples_unaltered(void)
{
    const int formats[] = {WAV_16,
                           WAV_16 | SF_ENDIAN_BIG,
                           WAV_FLOAT,
                           FLAC,
                           SF_FORMAT_RF64 | SF_FORMAT_PCM_24,
                           SF_FORMAT_AIFF | SF_FORMAT_PCM_16,
                           SF_FORMAT_AU | SF_FORMAT_PCM_32};
    g_autoptr(GArray) truth = hiss(20001, 1);
    save("first", g_array_ref(truth), WAV_16, RATE, 1);
    const Source source = {.path = "-été 뉴스 [1],\"\xe9\n\033.WAV"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save(source.path, g_array_ref(truth), formats[i], RATE, 1);
        g_autoptr(GArray) samples = decode(source, NULL);
        assert_same(samples, truth);
        const Survey survey = survey_of(source);
        g_assert_true(hash_equal(survey.content, survey_of((Source){.path = "first"}).content));
        g_assert_cmpstr(survey.codec, ==, "pcm");
        g_assert_cmpfloat(survey.seconds, ==, 20001.0 / RATE);
        g_assert_false(survey.silent);
    }
    save("slower", g_array_ref(truth), WAV_16, 8000, 1);
    g_assert_false(
        hash_equal(survey_of(source).content, survey_of((Source){.path = "slower"}).content));
}

static void test_rates_and_channels(void)
{
    const int cases[][2] = {{8000, 1}, {22050, 2}, {44100, 2}, {96000, 6}};
    g_autoptr(GArray) truth = tone(1000, 0.4, RATE, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        save("a.wav", tone(1000, 0.4, cases[i][0], cases[i][1]), WAV_FLOAT, cases[i][0],
             cases[i][1]);
        g_autoptr(GArray) samples = decode((Source){.path = "a.wav"}, NULL);
        g_assert_cmpuint(samples->len, ==, truth->len);
        g_assert_cmpfloat(
            match_db(FLOATS(samples) + EDGE, FLOATS(truth) + EDGE, truth->len - 2 * EDGE), >, 90);
    }
    save("a.wav", tone(9000, 0.4, 44100, 1), WAV_FLOAT, 44100, 1);
    g_autoptr(GArray) alias = decode((Source){.path = "a.wav"}, NULL);
    g_assert_cmpfloat(power_of(FLOATS(alias) + EDGE, alias->len - 2 * EDGE), <, 1e-10);
}

static void test_pieces_do_not_matter(void)
{
    save("a.wav", hiss(60000, 2), WAV_16, 44100, 2);
    const Source source = {.path = "a.wav"};
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GArray) whole = decode(source, NULL);
    g_autoptr(GArray) pieces = drain(source_open(&source, RATE, progress, NULL), 7, NULL);
    assert_same(pieces, whole);

    g_autoptr(Stream) stream = stream_of_samples(FLOATS(whole), whole->len);
    stream->expected_samples = 0;
    g_autoptr(GArray) head = stream_read_all(stream, 100, NULL);
    g_autoptr(GArray) rest = stream_read_all(stream, SIZE_MAX, NULL);
    g_assert_cmpuint(head->len, ==, 100);
    assert_same(g_array_append_vals(head, rest->data, rest->len), whole);
}

static void test_channel_choice(void)
{
    for (int channels = 2; channels <= 3; channels++) {
        g_autoptr(GArray) frames = hiss(9001 * channels, 3);
        save("a.wav", g_array_ref(frames), WAV_16, RATE, channels);
        g_autoptr(GArray) second = decode((Source){.path = "a.wav", .channel = 2}, NULL);
        g_autoptr(GArray) mean = decode((Source){.path = "a.wav"}, NULL);
        g_assert_cmpuint(mean->len, ==, 9001);
        for (size_t i = 0; i < mean->len; i++) {
            const float *frame = FLOATS(frames) + i * channels;
            g_assert_cmpfloat(FLOATS(second)[i], ==, frame[1]);
            const float sum = frame[0] + frame[1] + (channels == 3 ? frame[2] : 0);
            g_assert_cmpfloat_with_epsilon(FLOATS(mean)[i], sum / (float)channels, 1e-7);
        }
    }
    assert_refused((Source){.path = "a.wav", .channel = 4}, "no channel 4");
}

/* One second of `opening`, then one of a tone in opposite phases, louder on the right. */
static void check_cancelling_after(GArray *opening, float offset, size_t settling)
{
    g_autoptr(GArray) sound = tone(440, 1, RATE, 2);
    for (size_t i = 0; i < sound->len; i++)
        FLOATS(sound)[i] = FLOATS(sound)[i] * (i % 2 ? -1 : 0.99F) + offset;
    save("a.wav", g_array_append_vals(opening, sound->data, sound->len), WAV_FLOAT, RATE, 2);
    g_autoptr(GArray) samples = decode((Source){.path = "a.wav"}, "cancel");
    for (size_t i = settling; i < RATE; i++)
        g_assert_cmpfloat(FLOATS(samples)[RATE + i], ==, FLOATS(sound)[2 * i + 1]);
}

static void test_cancelling_channels(void)
{
    check_cancelling_after(zeros(2 * RATE), 0, 0);
    GArray *floor = hiss(2 * RATE, 4);
    for (size_t i = 0; i < floor->len; i++)
        FLOATS(floor)[i] = FLOATS(floor)[i] / 100 + 0.25F;
    check_cancelling_after(floor, 0.25F, 0);
    check_cancelling_after(tone(300, 1, RATE, 2), 0, 1000);

    GArray *one_dead = tone(440, 1, RATE, 2);
    for (size_t i = 0; i < one_dead->len; i += 2)
        FLOATS(one_dead)[i] = 0;
    save("a.wav", one_dead, WAV_FLOAT, RATE, 2);
    g_assert_cmpuint(decoded_length("a.wav", NULL), ==, RATE);
}

static void test_spans(void)
{
    const int formats[] = {WAV_16, FLAC, VORBIS, MP3, SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save("a", hiss(3 * RATE, 5), formats[i], RATE, 1);
        g_autoptr(GArray) whole = decode((Source){.path = "a"}, NULL);
        g_autoptr(GArray) part =
            decode((Source){.path = "a", .start_s = 2.01, .end_s = 2.51}, NULL);
        g_assert_cmpuint(part->len, ==, RATE / 2);
        g_assert_cmpfloat(match_db(FLOATS(part), FLOATS(whole) + 32160, part->len), >, 110);
        g_autoptr(GArray) tail = decode((Source){.path = "a", .start_s = 2.5, .end_s = 99}, NULL);
        g_assert_cmpuint(tail->len, ==, whole->len - 40000);
        assert_refused((Source){.path = "a", .start_s = 4}, "ends before 4 s");
        assert_refused((Source){.path = "a", .start_s = 1e300}, "ends before");
    }
    assert_refused((Source){.path = "a", .start_s = 2, .end_s = 1}, "not a span");
}

/* The file is removed on the way, so only the decoder that was kept can give the later spans. */
static void test_spans_in_order_share_a_decoder(void)
{
    save("long.ogg", hiss(8 * RATE, 5), VORBIS, RATE, 2);
    g_autoptr(GArray) whole = decode((Source){.path = "long.ogg"}, NULL);
    g_auto(TestTask) work = test_task(1);
    g_autoptr(Renderer) renderer = renderer_new();
    const double spans[][2] = {{2, 3}, {0.5, 1}, {1, 1.5}, {2.25, 2.5}, {3, 4}};
    for (size_t s = 0; s < G_N_ELEMENTS(spans); s++) {
        const Clip clip = {
            .source = {.path = "long.ogg", .start_s = spans[s][0], .end_s = spans[s][1]}};
        g_autoptr(GArray) part =
            drain(clip_open(&clip, RATE, renderer, work.task.progress, NULL), 999, NULL);
        g_assert_cmpuint(part->len, ==, (size_t)((spans[s][1] - spans[s][0]) * RATE));
        g_assert_cmpfloat(
            match_db(FLOATS(part), FLOATS(whole) + (size_t)(spans[s][0] * RATE), part->len), >,
            110);
        if (s == 1)
            g_assert_cmpint(remove("long.ogg"), ==, 0);
    }
}

static void test_tiny_and_silent(void)
{
    for (size_t count = 0; count <= 1; count++) {
        save("a.wav", hiss(count, 6), WAV_16, RATE, 1);
        g_assert_cmpuint(decoded_length("a.wav", NULL), ==, count);
        save("a.wav", hiss(2 * count, 6), WAV_16, 44100, 2);
        g_assert_cmpuint(decoded_length("a.wav", NULL), ==, 0);
    }
    save("a.wav", zeros(40000), WAV_16, RATE, 2);
    g_assert_true(survey_of((Source){.path = "a.wav"}).silent);
}

static void *feed(void *bytes)
{
    const int pipe = open("pipe", O_WRONLY | O_CLOEXEC);
    const GByteArray *array = bytes;
    g_assert_cmpint(write(pipe, array->data, array->len), ==, array->len);
    close(pipe);
    return NULL;
}

static void test_pipes(void)
{
    save("a.flac", hiss(5 * RATE, 7), FLAC, RATE, 1);
    g_autoptr(GArray) truth = decode((Source){.path = "a.flac"}, NULL);
    g_autoptr(GByteArray) bytes = load_bytes("a.flac");
    g_assert_cmpint(mkfifo("pipe", 0600), ==, 0);
    for (int standard = 0; standard <= 1; standard++) {
        pthread_t feeder;
        pthread_create(&feeder, NULL, feed, bytes);
        if (standard) {
            const int pipe = open("pipe", O_RDONLY);
            dup2(pipe, STDIN_FILENO);
            close(pipe);
            g_assert_cmpfloat(survey_of((Source){.path = "-"}).seconds, ==, 5);
        }
        g_autoptr(GArray) samples = decode((Source){.path = standard ? "-" : "pipe"}, NULL);
        assert_same(samples, truth);
        pthread_join(feeder, NULL);
    }

    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    progress_cancel(progress);
    g_assert_null(source_open(&(Source){.path = "pipe"}, RATE, progress, &error));
    g_assert_true(error_is(error, ERROR_CANCELLED));
}

static size_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* A file with holes stands for 40 hours, and is past the 4 GB that a WAV header can count. */
static void test_long_recording(void)
{
    save("long.wav", zeros(0), WAV_16, RATE, 1);
    g_assert_cmpint(truncate("long.wav", 44 + (off_t)40 * 3600 * RATE * 2), ==, 0);
    g_autoptr(GArray) end = decode((Source){.path = "long.wav", .start_s = 40 * 3600 - 1}, NULL);
    g_assert_cmpuint(end->len, ==, RATE);

    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    const size_t before = heap_bytes();
    const Clip clip = {.source.path = "long.wav"};
    g_autoptr(Stream) stream = clip_open(&clip, 8000, NULL, progress, NULL);
    float block[8000];
    for (int second = 0; second < 120; second++)
        g_assert_cmpint(stream_read(stream, block, 8000, NULL), ==, 8000);
    g_assert_cmpuint(heap_bytes(), <, before + 1000000);
    progress_cancel(progress);
    g_assert_cmpint(stream_read(stream, block, 8000, &error), ==, -1);
    g_assert_true(error_is(error, ERROR_CANCELLED));
}

static void *decode_each(void *hashes)
{
    const char *const paths[] = {"0", "1", "2"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GArray) samples = decode((Source){.path = paths[i]}, NULL);
        *(Hash *)hashes = hash_bytes(*(Hash *)hashes, samples->data, samples->len * sizeof(float));
    }
    return NULL;
}

static void test_threads(void)
{
    enum { THREADS = 4 };
    save("0", hiss(9000, 8), MP3, 44100, 2);
    save("1", hiss(9000, 8), VORBIS, 22050, 1);
    save("2", hiss(9000, 8), FLAC, 48000, 2);
    pthread_t threads[THREADS];
    Hash hashes[THREADS] = {0}, alone = {0};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, decode_each, &hashes[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    decode_each(&alone);
    for (int i = 0; i < THREADS; i++)
        g_assert_true(hash_equal(hashes[i], alone));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/decode/threads", test_threads);
    test_add_per_isa("/decode/unaltered", test_samples_unaltered);
    test_add_per_isa("/decode/channel", test_channel_choice);
    g_test_add_func("/decode/rates", test_rates_and_channels);
    g_test_add_func("/decode/pieces", test_pieces_do_not_matter);
    g_test_add_func("/decode/cancelling", test_cancelling_channels);
    g_test_add_func("/decode/spans", test_spans);
    g_test_add_func("/decode/spans-in-order", test_spans_in_order_share_a_decoder);
    g_test_add_func("/decode/tiny", test_tiny_and_silent);
    g_test_add_func("/decode/pipes", test_pipes);
    g_test_add_func("/decode/long", test_long_recording);
    return test_run();
}
