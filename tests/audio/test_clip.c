/* Mixtures, noise and augmentation, measured on what is rendered. */
#include "src/audio/renderer.h"
#include "src/base/maths.h"
#include "tests/audio/fixtures.h"

#include <unistd.h>

static Source recording(const char *path, GArray *samples)
{
    save(path, samples, WAV_FLOAT, RATE, 1);
    Source source = {.path = path};
    source.content = survey_of(source).content;
    return source;
}

static GArray *render_with(Clip clip, Renderer *renderer, size_t piece)
{
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    GArray *samples = drain(clip_open(&clip, RATE, renderer, progress, &error), piece, &error);
    g_assert_no_error(error);
    return samples;
}

static GArray *render(Clip clip)
{
    return render_with(clip, NULL, 10000);
}

/* What `clip` has more than `base`, which must be `db` above it. */
static GArray *added_part(Clip clip, Clip base, double db)
{
    GArray *added = render(clip);
    g_autoptr(GArray) signal = render(base);
    g_assert_cmpuint(added->len, ==, signal->len);
    for (size_t i = 0; i < added->len; i++)
        FLOATS(added)[i] -= FLOATS(signal)[i];
    const double ratio =
        power_of(FLOATS(signal), signal->len) / power_of(FLOATS(added), added->len);
    g_assert_cmpfloat_with_epsilon(decibels(ratio), db, 0.01);
    return added;
}

static void test_snr(void)
{
    GArray *offset = tone(440, 0.5, RATE, 1);
    for (size_t i = 0; i < offset->len; i++)
        FLOATS(offset)[i] += 0.4F;
    const Source source = recording("a.wav", offset), other = recording("b.wav", hiss(3000, 1));
    const Clip bases[] = {{.source = source},
                          {.source = source, .under = other, .augment = AUGMENT_ALL}};
    for (size_t b = 0; b < G_N_ELEMENTS(bases); b++)
        for (NoiseKind kind = NOISE_WHITE; kind <= NOISE_RECORDED; kind++)
            for (int db = -20; db <= 20; db += 20) {
                Clip clip = bases[b];
                clip.noise = kind;
                clip.noise_source = other;
                clip.snr_db = db;
                g_array_unref(added_part(clip, bases[b], db));
            }
}

static void test_noise_spectra(void)
{
    Clip clip = {.source = recording("a.wav", zeros(20 * RATE)), .snr_db = -INFINITY};
    for (clip.noise = NOISE_WHITE; clip.noise <= NOISE_PINK; clip.noise++) {
        g_autoptr(GArray) noise = render(clip);
        const double middle = band_power(noise, 1000, 2000);
        for (int octave = -3; octave <= 2; octave++) {
            const double hz = ldexp(1000, octave), slope = clip.noise == NOISE_WHITE ? 3.01 : 0;
            g_assert_cmpfloat_with_epsilon(decibels(band_power(noise, hz, 2 * hz) / middle),
                                           slope * octave, 0.4);
        }
    }
}

static void test_noise_alone(void)
{
    Clip loud = {.source = recording("a.wav", tone(440, 1, RATE, 1)),
                 .noise_source = recording("n.wav", hiss(3 * RATE, 2)),
                 .snr_db = -INFINITY};
    for (loud.noise = NOISE_WHITE; loud.noise <= NOISE_RECORDED; loud.noise++) {
        /* Other samples under the same hash: only the length may show. */
        Clip silent = loud;
        silent.source.path = recording("b.wav", zeros(RATE)).path;
        g_autoptr(GArray) a = render(loud);
        g_autoptr(GArray) b = render(silent);
        assert_same(a, b);
        g_assert_cmpuint(a->len, ==, RATE);
        g_assert_cmpfloat_with_epsilon(sqrt(power_of(FLOATS(a), a->len)), 0.05, 1e-5);
    }
}

static void test_mixing(void)
{
    const Clip base = {.source = recording("a.wav", tone(440, 1, RATE, 1))};
    Clip clip = {.source = base.source, .under = recording("b.wav", hiss(3001, 3)), .under_db = 7};
    g_autoptr(GArray) looped = added_part(clip, base, 7);
    g_assert_cmpfloat(match_db(FLOATS(looped), FLOATS(looped) + 3001, RATE - 3001), >, 100);
    clip.seed = 1;
    g_autoptr(GArray) moved = added_part(clip, base, 7);
    g_assert_cmpfloat(match_db(FLOATS(moved), FLOATS(looped), RATE), <, 0);

    clip.under = recording("padded.wav", g_array_set_size(hiss(500, 4), 5 * RATE));
    for (clip.seed = 0; clip.seed < 5; clip.seed++)
        g_array_unref(added_part(clip, base, 7));

    clip.under = recording("silent.wav", zeros(100));
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(clip_open(&clip, RATE, NULL, progress, &error));
    assert_contains(error->message, "silent.wav: is silent");
}

static void test_too_long_to_keep(void)
{
    const Source longer = recording("long.wav", hiss(PLAYING_LONGEST_KEPT + 5000, 5));
    const Clip base = {.source = longer};
    const Clip brief = {.source = recording("a.wav", tone(440, 1, RATE, 1))};
    g_array_unref(added_part((Clip){.source = longer, .noise = NOISE_WHITE, .snr_db = 3}, base, 3));
    g_array_unref(added_part((Clip){.source = brief.source, .under = longer}, brief, 0));
}

static void test_degenerate_sources(void)
{
    const Source other = recording("b.wav", hiss(3000, 6));
    const size_t lengths[] = {0, 1, 2000};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(GArray) samples = render((Clip){.source = recording("a.wav", zeros(lengths[i])),
                                                  .under = other,
                                                  .augment = AUGMENT_ALL,
                                                  .noise = NOISE_PINK});
        for (size_t n = 0; n < samples->len; n++)
            g_assert_cmpfloat(FLOATS(samples)[n], ==, 0);
    }
}

static void test_repeatable(void)
{
    Clip clip = {.source = recording("a.wav", hiss(RATE, 7)),
                 .under = recording("b.wav", tone(300, 0.3, RATE, 1)),
                 .augment = AUGMENT_ALL,
                 .noise = NOISE_RECORDED,
                 .noise_source = recording("c.wav", hiss(2 * RATE, 8))};
    g_autoptr(Renderer) renderer = renderer_new();
    g_autoptr(GArray) first = render_with(clip, renderer, 4096);
    g_assert_cmpint(rename("a.wav", "moved.wav"), ==, 0);
    g_autoptr(GArray) remembered = render_with(clip, renderer, 37);
    assert_same(remembered, first);
    clip.source.path = "moved.wav";
    for (int i = 1; i <= 40; i++)
        g_array_unref(
            render_with((Clip){.source = {.path = "c.wav", .end_s = i / 100.0}}, renderer, 999));
    g_autoptr(GArray) again = render_with(clip, renderer, 4096);
    assert_same(again, first);

    clip.noise = NOISE_NONE; /* so that the effects run in the reader's pieces */
    g_autoptr(GArray) large = render(clip);
    g_autoptr(GArray) small = render_with(clip, NULL, 37);
    assert_same(small, large);
}

static void test_keys(void)
{
    const Source a = {.path = "a", .content = hash_of("a")},
                 b = {.path = "b", .content = hash_of("b")};
    const Clip clips[] = {
        {.source = a},
        {.source = b},
        {.source.path = "a"},
        {.source.path = "b"},
        {.source = {.content = a.content, .start_s = 1}},
        {.source = {.content = a.content, .end_s = 1}},
        {.source = a, .under = b},
        {.source = a, .under = a},
        {.source = a, .under = b, .under_db = 1},
        {.source = a, .under = b, .seed = 1},
        {.source = a, .sung = true},
        {.source = a, .sung = true, .seed = 1},
        {.source = a, .augment = AUGMENT_EQ},
        {.source = a, .augment = AUGMENT_BAND},
        {.source = a, .augment = AUGMENT_BAND, .seed = 1},
        {.source = a, .noise = NOISE_WHITE},
        {.source = a, .noise = NOISE_WHITE, .seed = 1},
        {.source = a, .noise = NOISE_WHITE, .snr_db = -INFINITY},
        {.source = a, .noise = NOISE_PINK},
        {.source = a, .noise = NOISE_RECORDED, .noise_source = a},
        {.source = a, .noise = NOISE_RECORDED, .noise_source = b},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++)
        for (size_t j = 0; j < i; j++)
            g_assert_false(hash_equal(clip_key(&clips[i]), clip_key(&clips[j])));
    const Clip unused = {.source = {.path = "moved", .content = a.content}, .seed = 9, .snr_db = 3};
    g_assert_true(hash_equal(clip_key(&unused), clip_key(&clips[0])));
}

enum { CLICK = 1024, SEEDS = 24 };

static Source click(size_t length)
{
    GArray *samples = zeros(length);
    FLOATS(samples)[CLICK] = 1;
    return recording("click.wav", samples);
}

static double gain_db(const GArray *response, double hz)
{
    double real = 0, imaginary = 0;
    for (size_t i = CLICK; i < response->len; i++) {
        real += FLOATS(response)[i] * cos(2 * G_PI * hz * (double)i / RATE);
        imaginary += FLOATS(response)[i] * sin(2 * G_PI * hz * (double)i / RATE);
    }
    return decibels(real * real + imaginary * imaginary);
}

static void test_band_and_equaliser(void)
{
    Clip clip = {.source = click(3000)};
    int telephones = 0;
    double spread = 0;
    for (clip.seed = 0; clip.seed < SEEDS; clip.seed++) {
        clip.augment = AUGMENT_BAND;
        g_autoptr(GArray) band = render(clip);
        g_assert_cmpfloat_with_epsilon(gain_db(band, 1500), 0, 0.1);
        g_assert_cmpfloat(gain_db(band, 7500), <, -60);
        if (gain_db(band, 100) < -30) {
            telephones++;
            g_assert_cmpfloat_with_epsilon(gain_db(band, 300), -3.01, 0.05);
            g_assert_cmpfloat_with_epsilon(gain_db(band, 3400), -3.01, 0.05);
        }
        clip.augment = AUGMENT_EQ;
        g_autoptr(GArray) equalised = render(clip);
        for (int hz = 60; hz < 8000; hz *= 2) {
            g_assert_cmpfloat(fabs(gain_db(equalised, hz)), <, 20);
            spread = fmax(spread, fabs(gain_db(equalised, hz)));
        }
    }
    g_assert_true(telephones > 0 && telephones < SEEDS);
    g_assert_cmpfloat(spread, >, 6);
}

static void test_reverb(void)
{
    Clip clip = {.source = click(RATE), .augment = AUGMENT_REVERB};
    double shortest = INFINITY, longest = 0;
    for (clip.seed = 0; clip.seed < SEEDS; clip.seed++) {
        g_autoptr(GArray) response = render(clip);
        const float *x = FLOATS(response) + CLICK;
        const double fall_db =
            decibels(power_of(x + RATE / 10, RATE / 10) / power_of(x + RATE / 2, RATE / 10));
        const double rt60_s = 0.4 * 60 / fall_db;
        shortest = fmin(shortest, rt60_s);
        longest = fmax(longest, rt60_s);
        g_assert_cmpfloat_with_epsilon(decibels(RATE * power_of(FLOATS(response), RATE)), 0, 2);
    }
    g_assert_true(shortest > 0.13 && shortest < 0.35);
    g_assert_true(longest > 2 && longest < 4.8);
}

static void test_level(void)
{
    GArray *quieter = tone(500, 2, RATE, 1);
    for (size_t i = 0; i < quieter->len; i++)
        FLOATS(quieter)[i] /= 128;
    Clip clip = {.source = recording("a.wav", tone(500, 2, RATE, 1)), .augment = AUGMENT_LEVEL};
    Clip quiet = clip;
    quiet.source.path = recording("b.wav", quieter).path;
    int clipped = 0;
    double drift_db = 0;
    for (clip.seed = 0; clip.seed < SEEDS; quiet.seed = ++clip.seed) {
        g_autoptr(GArray) samples = render(clip);
        g_autoptr(GArray) scaled = render(quiet);
        for (size_t i = 0; i < scaled->len; i++)
            FLOATS(scaled)[i] *= 128;
        g_assert_cmpfloat(match_db(FLOATS(scaled), FLOATS(samples), samples->len), >, 100);
        clipped += band_power(samples, 1400, 1600) > 1e-5 * band_power(samples, 400, 600);
        const float *x = FLOATS(samples);
        drift_db =
            fmax(drift_db, fabs(decibels(power_of(x + 4000, 800) / power_of(x + 30000, 800))));
    }
    g_assert_true(clipped > 0 && clipped < SEEDS);
    g_assert_true(drift_db > 2 && drift_db < 12);
}

/* How well `x` matches itself a period later, at best over the periods from `low_hz` to `high_hz`.
 * Three periods on, the nearest whole lag is still close enough for the low harmonics. */
static double periodicity(const float *x, size_t count, double low_hz, double high_hz)
{
    double best = -1;
    for (size_t lag = (size_t)(3 * RATE / high_hz); lag <= (size_t)(3 * RATE / low_hz); lag++) {
        double product = 0;
        for (size_t i = 0; i < count; i++)
            product += x[i] * x[i + lag];
        best = fmax(best, product / (double)count / power_of(x, count));
    }
    return best;
}

static void test_hum(void)
{
    Clip clip = {.source = recording("a.wav", hiss(RATE, 1)), .augment = AUGMENT_HUM};
    g_autoptr(GArray) plain = render((Clip){.source = clip.source});
    double loudest = -INFINITY, faintest = INFINITY;
    int mains = 0;
    for (clip.seed = 0; clip.seed < SEEDS; clip.seed++) {
        g_autoptr(GArray) hum = render(clip);
        for (size_t i = 0; i < hum->len; i++)
            FLOATS(hum)[i] -= FLOATS(plain)[i];
        const double power = power_of(FLOATS(hum), RATE);
        const double level_db = decibels(power / power_of(FLOATS(plain), RATE));
        loudest = fmax(loudest, level_db);
        faintest = fmin(faintest, level_db);
        g_assert_cmpfloat(periodicity(FLOATS(hum), RATE / 4, 48, 62), >, 0.9);
        mains += band_power(hum, 30, 140) > 1e-3 * power;
    }
    g_assert_true(loudest < -11.8 && loudest > -20 && faintest > -40.2 && faintest < -32);
    g_assert_true(mains > SEEDS / 2 && mains < SEEDS);
}

static void test_speed(void)
{
    Clip clip = {.source = recording("a.wav", tone(1000, 0.5, RATE, 1)), .augment = AUGMENT_SPEED};
    int faster = 0;
    for (clip.seed = 0; clip.seed < SEEDS; clip.seed++) {
        g_autoptr(GArray) samples = render(clip);
        const double speed = 0.5 * RATE / samples->len;
        g_assert_true(fabs(speed - 1) > 0.005 && fabs(speed - 1) < 0.201);
        g_assert_cmpfloat_with_epsilon(band_power(samples, 1000 * speed - 25, 1000 * speed + 25),
                                       0.125, 0.002);
        faster += speed > 1;
    }
    g_assert_true(faster > 0 && faster < SEEDS);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/clip/snr", test_snr);
    g_test_add_func("/clip/noise-spectra", test_noise_spectra);
    g_test_add_func("/clip/noise-alone", test_noise_alone);
    g_test_add_func("/clip/mixing", test_mixing);
    g_test_add_func("/clip/too-long-to-keep", test_too_long_to_keep);
    g_test_add_func("/clip/degenerate", test_degenerate_sources);
    g_test_add_func("/clip/repeatable", test_repeatable);
    g_test_add_func("/clip/keys", test_keys);
    g_test_add_func("/clip/band-and-equaliser", test_band_and_equaliser);
    g_test_add_func("/clip/reverb", test_reverb);
    g_test_add_func("/clip/level", test_level);
    g_test_add_func("/clip/hum", test_hum);
    g_test_add_func("/clip/speed", test_speed);
    return test_run();
}
