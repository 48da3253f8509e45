/* Files that are unfinished, damaged or not audio, as read with no ffmpeg to fall back on. */
#include "src/audio/decoder.h"
#include "tests/audio/fixtures.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH = 4 * RATE, MP3_FRAME = 576 };

static void test_piped_wav(void)
{
    const uint32_t lengths[] = {0, 0xffffffff, 0x7fffffff, 0x7ffff000};
    g_autoptr(GArray) truth = hiss(5000, 1);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(lengths); i++) {
        save("a.wav", g_array_ref(truth), i % 2 ? WAV_16 : WAV_FLOAT, RATE, 1);
        GByteArray *bytes = load_bytes("a.wav");
        const uint32_t length = GUINT32_TO_LE(lengths[i / 2]);
        memcpy(bytes->data + find_bytes(bytes, "data") + 4, &length, 4);
        if (i != 0)
            memcpy(bytes->data + 4, &length, 4);
        save_bytes("a.wav", bytes);
        g_autoptr(GArray) samples = decode((Source){.path = "a.wav"}, NULL);
        assert_same(samples, truth);
    }

    save("tagged.wav", zeros(0), WAV_16, RATE, 1);
    save_bytes("tagged.wav", g_byte_array_append(load_bytes("tagged.wav"),
                                                 (const guint8 *)"LIST\4\0\0\0INFO", 12));
    g_assert_cmpuint(decoded_length("tagged.wav", NULL), ==, 0);
}

static void test_flac_without_count(void)
{
    save("a.flac", hiss(LENGTH, 2), FLAC, RATE, 1);
    GByteArray *bytes = load_bytes("a.flac");
    memset(bytes->data + 22, 0, 4);
    save_bytes("a.flac", bytes);
    g_assert_cmpuint(decoded_length("a.flac", NULL), ==, LENGTH);
    g_autoptr(GArray) tail = decode((Source){.path = "a.flac", .start_s = 3}, NULL);
    g_assert_cmpuint(tail->len, ==, RATE);
}

/* Its first frames are the large ones, so the length that they suggest is far too short. */
static void test_mp3_without_xing(void)
{
    save("a.mp3", g_array_set_size(hiss(RATE, 3), LENGTH), MP3, RATE, 1);
    g_assert_cmpuint(decoded_length("a.mp3", NULL), ==, LENGTH);
    GByteArray *bytes = load_bytes("a.mp3");
    const size_t xing = find_bytes(bytes, "Xing"), frames = bytes->data[xing + 11];
    size_t second = xing + 160;
    while (memcmp(bytes->data + second, bytes->data, 2) != 0)
        second++;
    save_bytes("a.mp3", g_byte_array_remove_range(bytes, 0, (unsigned)second));

    SF_INFO info = {0};
    sf_close(sf_open("a.mp3", SFM_READ, &info));
    g_assert_cmpint(info.frames, <, LENGTH * 3 / 4);
    g_assert_cmpuint(decoded_length("a.mp3", NULL), ==, frames * MP3_FRAME);
    g_assert_cmpstr(survey_of((Source){.path = "a.mp3"}).codec, ==, "mp3");
}

static void test_joined_mp3(void)
{
    save("a.mp3", tone(440, 1, RATE, 1), MP3, RATE, 1);
    save("b.mp3", tone(440, 1, 44100, 2), MP3, 44100, 2);
    g_autoptr(GByteArray) second = load_bytes("b.mp3");
    save_bytes("a.mp3", g_byte_array_append(load_bytes("a.mp3"), second->data, second->len));
    g_assert_cmpfloat_with_epsilon(survey_of((Source){.path = "a.mp3"}).seconds, 2.1, 0.15);
}

static void test_cut_short(void)
{
    const int formats[] = {WAV_16,
                           SF_FORMAT_RF64 | SF_FORMAT_PCM_16,
                           SF_FORMAT_AIFF | SF_FORMAT_PCM_16,
                           SF_FORMAT_AU | SF_FORMAT_PCM_16,
                           SF_FORMAT_W64 | SF_FORMAT_PCM_16,
                           FLAC,
                           VORBIS,
                           MP3};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save("cut", hiss(LENGTH, 4), formats[i], RATE, 1);
        g_autoptr(GArray) whole = decode((Source){.path = "cut"}, NULL);
        GByteArray *bytes = load_bytes("cut");
        save_bytes("cut", g_byte_array_set_size(bytes, bytes->len * 3 / 4));
        g_autoptr(GArray) part = decode((Source){.path = "cut"}, "what decodes is used");
        g_assert_cmpuint(part->len, >, LENGTH / 2);
        g_assert_cmpuint(part->len, <, LENGTH);
        assert_same(part, g_array_set_size(whole, part->len));
        g_autoptr(GArray) intact G_GNUC_UNUSED = decode((Source){.path = "cut", .end_s = 1}, NULL);
    }
}

static void test_damaged_midway(void)
{
    const int formats[] = {FLAC, VORBIS, MP3};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save("holed", hiss(2 * LENGTH, 5), formats[i], RATE, 1);
        GByteArray *bytes = load_bytes("holed");
        memset(bytes->data + bytes->len / 2, 0x55, 2000);
        save_bytes("holed", bytes);
        const int saved = dup(STDERR_FILENO), chatter = creat("chatter", 0600);
        dup2(chatter, STDERR_FILENO);
        survey_of((Source){.path = "holed"});
        dup2(saved, STDERR_FILENO);
        g_assert_cmpint(lseek(chatter, 0, SEEK_END), ==, 0);
        close(chatter);
        close(saved);
        g_assert_cmpuint(decoded_length("holed", "what decodes is used"), >, LENGTH * 3 / 2);
    }
}

static void test_flac_keeps_time(void)
{
    g_autoptr(GArray) truth = hiss(2 * LENGTH, 5);
    save("holed", g_array_ref(truth), FLAC, RATE, 1);
    GByteArray *bytes = load_bytes("holed");
    memset(bytes->data + bytes->len / 4, 0, 20000);
    save_bytes("holed", bytes);
    g_autoptr(GArray) samples = decode((Source){.path = "holed"}, "damaged");
    g_array_remove_range(truth, 0, 5 * RATE);
    assert_same(g_array_remove_range(samples, 0, 5 * RATE), truth);
}

/* The descriptor is swapped for a folder's, so that every read from then on fails. */
static void test_read_error(void)
{
    const int formats[] = {WAV_16, FLAC, MP3};
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GArray) frames = zeros(2 * LENGTH);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save("a", hiss(2 * LENGTH, 6), formats[i], RATE, 1);
        g_autoptr(Input) input = input_open("a", progress, NULL);
        Decoder *decoder = decoder_open(input, 0, NULL);
        g_assert_cmpint(decoder_read(decoder, FLOATS(frames), 100, NULL), ==, 100);
        const int folder = open(".", O_RDONLY);
        dup2(folder, input->file);
        close(folder);
        g_autoptr(GError) error = NULL;
        g_assert_cmpint(decoder_read(decoder, FLOATS(frames), frames->len, &error), ==, -1);
        g_assert_true(error_is(error, ERROR_INPUT));
        decoder->free(decoder);
    }
}

static void test_wild_samples(void)
{
    const float values[] = {NAN, INFINITY, -INFINITY, 1e30F};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        GArray *samples = zeros(30000);
        FLOATS(samples)[20001] = values[i];
        save("wild.wav", samples, WAV_FLOAT, 44100, 1 + (int)i % 2);
        assert_refused((Source){.path = "wild.wav"}, "NaN");
    }
}

static void test_refusals(void)
{
    save("many.wav", zeros(65), WAV_16, RATE, 65);
    assert_refused((Source){.path = "many.wav"}, "65 channels");
    save("slow.wav", zeros(10), WAV_16, 1, 1);
    assert_refused((Source){.path = "slow.wav"}, "1 Hz");
    save("fast.wav", zeros(10), WAV_16, 1000000, 1);
    assert_refused((Source){.path = "fast.wav"}, "1000000 Hz");
    assert_refused((Source){.path = "absent.wav"}, "No such file");
    assert_refused((Source){.path = "."}, "folder");
    assert_refused((Source){.path = "/dev/null"}, "device");
    test_write("empty.wav", "");
    assert_refused((Source){.path = "empty.wav"}, "is empty");
    test_write("a.m4a", "nothing that libsndfile knows");
    assert_refused((Source){.path = "a.m4a"}, "install ffmpeg");
    assert_refused((Source){.path = "slow.wav", .track = 2}, "install ffmpeg");
}

/* Whatever is done to a file, it gives finite samples or an error of its own. */
static void test_random_damage(void)
{
    const int formats[] = {WAV_16, WAV_FLOAT, SF_FORMAT_RF64 | SF_FORMAT_PCM_24, FLAC, MP3};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        save("clean", hiss(4000, 7), formats[i], RATE, 2);
        for (int trial = 0; trial < 40; trial++) {
            GByteArray *bytes = load_bytes("clean");
            for (int fault = 0; fault < 2; fault++)
                bytes->data[g_rand_int_range(random, 0, 100)] = (guint8)g_rand_int(random);
            if (trial % 4 == 0)
                g_byte_array_set_size(bytes, g_rand_int_range(random, 1, 400));
            save_bytes("a", bytes);
            g_autoptr(GError) error = NULL;
            g_autoptr(GArray) samples =
                drain(source_open(&(Source){.path = "a"}, RATE, progress, &error), 5000, &error);
            g_assert_true(samples
                              ? isfinite(power_of(FLOATS(samples), samples->len)) || !samples->len
                              : error_is(error, ERROR_INPUT));
        }
    }
}

int main(int argc, char **argv)
{
    g_setenv("PATH", "/nonexistent", true);
    test_init(&argc, &argv);
    g_test_add_func("/faults/piped-wav", test_piped_wav);
    g_test_add_func("/faults/flac-without-count", test_flac_without_count);
    g_test_add_func("/faults/mp3-without-xing", test_mp3_without_xing);
    g_test_add_func("/faults/joined-mp3", test_joined_mp3);
    g_test_add_func("/faults/cut-short", test_cut_short);
    g_test_add_func("/faults/damaged", test_damaged_midway);
    g_test_add_func("/faults/flac-keeps-time", test_flac_keeps_time);
    g_test_add_func("/faults/read-error", test_read_error);
    test_add_per_isa("/faults/wild-samples", test_wild_samples);
    g_test_add_func("/faults/refusals", test_refusals);
    g_test_add_func("/faults/random-damage", test_random_damage);
    return test_run();
}
