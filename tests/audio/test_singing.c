/* Speech into song, on a made-up voice whose pitch and formant are known. */
#include "src/audio/pulses.h"
#include "src/audio/singing.h"
#include "tests/audio/fixtures.h"

enum { SYLLABLE = RATE / 4, VOWEL = SYLLABLE * 3 / 5, LENGTH = 12 * SYLLABLE, SEEDS = 8 };
static const double FORMANT_HZ = 900;

/* Each vowel falls by five semitones, as no note does. */
static double spoken_hz(int at)
{
    return 150 * exp2(-5.0 / 12 * (at % SYLLABLE) / VOWEL);
}

/* Pulses through one resonance, with pauses between the vowels. */
static GArray *voice(void)
{
    GArray *samples = zeros(LENGTH);
    const double pole = 0.96, turn = 2 * pole * cos(2 * G_PI * FORMANT_HZ / RATE);
    double phase = 0, last = 0, before = 0;
    for (int i = 0; i < LENGTH; i++) {
        phase += spoken_hz(i) / RATE;
        const double pulse = phase >= 1 && i % SYLLABLE < VOWEL ? 0.1 : 0;
        const double value = pulse + turn * last - pole * pole * before;
        phase -= floor(phase);
        before = last;
        FLOATS(samples)[i] = (float)(last = fabs(value) < 1e-20 ? 0 : value);
    }
    return samples;
}

static void test_pulses(void)
{
    g_autoptr(GArray) speech = voice();
    g_autoptr(GArray) pulses = pulses_find(FLOATS(speech), LENGTH, RATE);
    int inside = 0;
    for (size_t i = 0; i < pulses->len; i++) {
        const Pulse pulse = g_array_index(pulses, Pulse, i);
        const int place = pulse.at % SYLLABLE;
        if (place > VOWEL + 400 && place < SYLLABLE - 400)
            g_assert_false(pulse.voiced);
        if (place < 400 || place > VOWEL - 400)
            continue;
        inside++;
        g_assert_true(pulse.voiced);
        g_assert_cmpfloat_with_epsilon(pulse.length * spoken_hz(pulse.at) / RATE, 1, 0.04);
    }
    g_assert_cmpint(inside, >, 120);
}

/* The share of the samples over which the pitch holds within 1.5 semitones for 100 ms. */
static double held_share(const GArray *samples)
{
    g_autoptr(GArray) pulses = pulses_find(FLOATS(samples), samples->len, RATE);
    double held = 0;
    for (size_t i = 0, later = 0; i < pulses->len; i++) {
        const Pulse pulse = g_array_index(pulses, Pulse, i);
        while (later + 1 < pulses->len &&
               g_array_index(pulses, Pulse, later).at < pulse.at + RATE / 10)
            later++;
        const Pulse then = g_array_index(pulses, Pulse, later);
        if (pulse.voiced && then.voiced && fabs(12 * log2(1.0 * then.length / pulse.length)) < 1.5)
            held += pulse.length;
    }
    return held / samples->len;
}

static void test_song(void)
{
    g_autoptr(GArray) speech = voice();
    g_assert_cmpfloat(held_share(speech), <, 0.05);
    double held = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GArray) song = singing_of(speech, RATE, random_new(seed, "song"));
        g_assert_cmpuint(song->len, ==, LENGTH);
        held += held_share(song) / SEEDS;
        const double formant = band_power(song, FORMANT_HZ - 300, FORMANT_HZ + 300);
        g_assert_cmpfloat(formant, >, 0.6 * band_power(song, 50, 7900));
    }
    g_assert_cmpfloat(held, >, 0.4);
}

static void test_no_voice(void)
{
    GArray *const inputs[] = {zeros(0), zeros(RATE), hiss(RATE, 1), tone(200, 0.05, RATE, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autoptr(GArray) input = inputs[i], silence = zeros(input->len);
        g_autoptr(GArray) song = singing_of(input, RATE, random_new(0, "song"));
        assert_same(song, silence);
    }
}

/* A tone is all voice, up to the very ends, at the lowest and highest periods. */
static void test_rates(void)
{
    static const int RATES[] = {2000, 11025, 96000};
    static const double PITCHES_HZ[] = {62, 460};
    for (size_t i = 0; i < G_N_ELEMENTS(RATES) * G_N_ELEMENTS(PITCHES_HZ); i++) {
        const int rate = RATES[i / 2];
        g_autoptr(GArray) input = tone(PITCHES_HZ[i % 2], 0.35, rate, 1);
        g_autoptr(GArray) song = singing_of(input, rate, random_new(i, "song"));
        const double power = power_of(FLOATS(song), song->len);
        g_assert_true(power > 1e-4 && power < 1);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/singing/pulses", test_pulses);
    g_test_add_func("/singing/song", test_song);
    g_test_add_func("/singing/no-voice", test_no_voice);
    g_test_add_func("/singing/rates", test_rates);
    return test_run();
}
