/* The steady tones that faults add to a recording. They are as tonal as a held chord, so a
 * classifier that has never heard them takes them for music. */
#include "src/audio/augment.h"
#include "src/audio/filter.h"
#include "src/base/maths.h"

enum { TABLE = 1024, MOST_HARMONICS = 64 };

static const double WHISTLE_SHARE = 0.2, LOUDEST_DB = -12, FAINTEST_DB = -40;

typedef struct {
    double place, step;    /* in `wave` */
    float wave[TABLE + 1]; /* one period */
} Hum;

static void add_hum(void *state, float *samples, size_t count)
{
    Hum *hum = state;
    for (size_t i = 0; i < count; i++) {
        const float *at = hum->wave + (int)hum->place;
        samples[i] += at[0] + (float)(hum->place - floor(hum->place)) * (at[1] - at[0]);
        hum->place += hum->step;
        hum->place -= hum->place >= TABLE ? TABLE : 0;
    }
}

static void add_harmonic(float *wave, const float *sine, int harmonic, double gain, size_t phase)
{
    for (size_t i = 0; i <= TABLE; i++)
        wave[i] += (float)gain * sine[(i * harmonic + phase) % TABLE];
}

Stream *augment_hum(Stream *stream, int rate, double power, Random random)
{
    const bool whistle = random_uniform(&random) < WHISTLE_SHARE;
    const double mains_hz = (random_below(&random, 2) ? 50 : 60) * random_in(&random, 0.98, 1.02);
    const double hz =
        whistle ? fmin(exp(random_in(&random, log(200), log(4000))), 0.4 * rate) : mains_hz;
    const int harmonics = whistle ? 1 : (int)fmin(MOST_HARMONICS, 0.45 * rate / hz);
    const double slope = random_in(&random, 0.2, 2.2); /* from a buzz to a dull hum */
    const double evens = exp(random_in(&random, -3, 1.5));

    float sine[TABLE];
    for (int i = 0; i < TABLE; i++)
        sine[i] = sinf((float)(2 * G_PI * i / TABLE));
    Hum *hum = g_new0(Hum, 1);
    hum->step = TABLE * hz / rate;
    for (int k = 1; k <= harmonics; k++) {
        const double gain = pow(k, -slope) * random_in(&random, 0.1, 1) * (k % 2 ? 1 : evens);
        add_harmonic(hum->wave, sine, k, gain, random_below(&random, TABLE));
    }
    const MathsKernels *maths = maths_kernels();
    const double wanted = power * energy_ratio(random_in(&random, FAINTEST_DB, LOUDEST_DB));
    const double gain = sqrt(wanted * TABLE / maths->energy(hum->wave, TABLE));
    maths->rescale(hum->wave, (float)gain, hum->wave, 0, TABLE + 1);
    return filter_effect(stream, add_hum, hum);
}
