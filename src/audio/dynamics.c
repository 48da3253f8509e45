/* Level changes that a constant gain cannot undo: a compressor, a gain that drifts, and at times
 * soft clipping. Thresholds follow the clip's own power, so quiet and loud clips fare alike. */
#include "src/audio/augment.h"
#include "src/audio/filter.h"
#include "src/base/maths.h"

static const double STEP_S = 0.002, ATTACK_S = 0.005;
static const double MOST_DRIFT_DB = 6, CLIPPED_SHARE = 0.25;

typedef struct {
    Random random;
    int step, left; /* samples between decisions, and until the next */
    double energy;  /* of this step so far */
    double envelope, attack, release, threshold, squeeze;
    double drift_db, drift_slope;
    int drift_left; /* steps */
    double gain, gain_slope;
    double clipping; /* 1 / ceiling², or 0 */
} Dynamics;

static void decide_gain(Dynamics *self)
{
    const double power = self->energy / self->step;
    self->envelope += (power > self->envelope ? self->attack : self->release) *
                      (power + FILTER_FLOOR - self->envelope);
    if (self->drift_left-- == 0) {
        self->drift_left = (int)(random_in(&self->random, 0.5, 3) / STEP_S);
        const double target_db = random_in(&self->random, -MOST_DRIFT_DB, MOST_DRIFT_DB);
        self->drift_slope = (target_db - self->drift_db) / (self->drift_left + 1);
    }
    self->drift_db += self->drift_slope;
    const double over_db = decibels(fmax(self->envelope / self->threshold, 1));
    const double gain = sqrt(energy_ratio(self->drift_db - self->squeeze * over_db));
    self->gain_slope = (gain - self->gain) / self->step;
    self->energy = 0;
    self->left = self->step;
}

static void apply(void *state, float *samples, size_t count)
{
    Dynamics *self = state;
    for (size_t i = 0; i < count; i++) {
        const double x = samples[i], y = x * self->gain;
        samples[i] = (float)(self->clipping > 0 ? y / sqrt(1 + self->clipping * y * y) : y);
        self->energy += x * x;
        self->gain += self->gain_slope;
        if (--self->left == 0)
            decide_gain(self);
    }
}

Stream *augment_level(Stream *stream, int rate, double power, Random random)
{
    Dynamics *self = g_new0(Dynamics, 1);
    self->step = self->left = (int)(STEP_S * rate);
    self->gain = 1;
    self->attack = 1 - exp(-STEP_S / ATTACK_S);
    self->release = 1 - exp(-STEP_S / random_in(&random, 0.05, 0.3));
    const double threshold_db = random_in(&random, -12, 0), ratio = random_in(&random, 1, 4);
    self->threshold = power * energy_ratio(threshold_db);
    self->squeeze = 1 - 1 / ratio;
    if (random_uniform(&random) < CLIPPED_SHARE) {
        const double compressed = power * energy_ratio(self->squeeze * threshold_db);
        self->clipping = 1 / (compressed * energy_ratio(random_in(&random, 3, 12)));
    }
    self->random = random;
    return filter_effect(stream, apply, self);
}
