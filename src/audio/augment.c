#include "src/audio/augment.h"

#include "src/audio/clip.h"
#include "src/audio/filter.h"

#include <math.h>

enum { LOW_PASS_ORDER = 12, HIGH_PASS_ORDER = 4, MOST_SPEED_PERCENT = 20 };

static const double HIGHEST_FREQUENCY = 0.48; /* cycles a sample */
static const double MOST_EQ_DB = 9;

static int add_butterworth(Biquad *sections, BiquadShape shape, int order, double frequency)
{
    if (frequency > HIGHEST_FREQUENCY)
        return 0;
    for (int i = 0; i < order / 2; i++)
        sections[i] = filter_design(shape, frequency, 0.5 / cos(G_PI * (i + 0.5) / order), 0);
    return order / 2;
}

static Stream *limit_band(Stream *stream, int rate, Random random)
{
    Biquad sections[FILTER_MOST_SECTIONS];
    const bool telephone = random_uniform(&random) < 0.5;
    const double top_hz = telephone ? 3400 : random_in(&random, 3400, 7000);
    int count = add_butterworth(sections, LOW_PASS, LOW_PASS_ORDER, top_hz / rate);
    if (telephone)
        count += add_butterworth(sections + count, HIGH_PASS, HIGH_PASS_ORDER, 300.0 / rate);
    return filter_cascade(stream, sections, count);
}

static Stream *equalise(Stream *stream, int rate, Random random)
{
    static const struct {
        BiquadShape shape;
        double lowest_hz, highest_hz, highest_q;
    } bands[] = {{LOW_SHELF, 80, 400, 0.7},
                 {PEAK, 200, 1200, 2},
                 {PEAK, 1000, 5000, 2},
                 {HIGH_SHELF, 2000, 6000, 0.7}};
    Biquad sections[G_N_ELEMENTS(bands)];
    for (size_t i = 0; i < G_N_ELEMENTS(bands); i++) {
        const double hz =
            exp(random_in(&random, log(bands[i].lowest_hz), log(bands[i].highest_hz)));
        const double q = random_in(&random, 0.5, bands[i].highest_q);
        const double gain_db = random_in(&random, -MOST_EQ_DB, MOST_EQ_DB);
        sections[i] = filter_design(bands[i].shape, fmin(hz / rate, HIGHEST_FREQUENCY), q, gain_db);
    }
    return filter_cascade(stream, sections, G_N_ELEMENTS(bands));
}

/* Whole percents keep the resampler's filter bank small, and quick to design. */
static Stream *change_speed(Stream *stream, Random random, GError **error)
{
    const double change = 1 + (double)random_below(&random, MOST_SPEED_PERCENT);
    return stream_resample(stream, 100 + (random_below(&random, 2) ? change : -change), 100, error);
}

Stream *augment(Stream *stream, unsigned flags, int rate, double power, Random random,
                GError **error)
{
    if (flags & AUGMENT_SPEED)
        stream = change_speed(stream, random_nth(&random, AUGMENT_SPEED), error);
    if (!stream)
        return NULL;
    if (flags & AUGMENT_REVERB)
        stream = augment_reverb(stream, rate, random_nth(&random, AUGMENT_REVERB));
    if (flags & AUGMENT_EQ)
        stream = equalise(stream, rate, random_nth(&random, AUGMENT_EQ));
    if (flags & AUGMENT_HUM)
        stream = augment_hum(stream, rate, power, random_nth(&random, AUGMENT_HUM));
    if (flags & AUGMENT_LEVEL && power > 0)
        stream = augment_level(stream, rate, power, random_nth(&random, AUGMENT_LEVEL));
    if (flags & AUGMENT_BAND)
        stream = limit_band(stream, rate, random_nth(&random, AUGMENT_BAND));
    return stream;
}
