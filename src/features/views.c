/* The gains are applied to a short MDCT, and vary slowly enough to leave partials as they are. */
#include "src/features/views.h"

#include "src/base/maths.h"
#include "src/sparse/mdct.h"

#include <string.h>

enum { HOP = 256, LEAD = 3 * HOP / 2, NEIGHBOURS = 6 };

/* What is further than this under the sound's mean power is not raised. */
static const float FLOORS[VIEWS] = {[VIEW_EQUALISED] = 1e-2F, [VIEW_LEVELLED] = 3e-4F};

struct Viewer {
    Bases *bases;
    int bins;
};

Viewer *viewer_new(int rate)
{
    const Viewer viewer = {bases_new(2 * HOP), MIN(HOP, 2 * HOP * VIEW_TOP_HZ / rate)};
    return g_memdup2(&viewer, sizeof viewer);
}

void viewer_free(Viewer *viewer)
{
    bases_free(viewer->bases);
    g_free(viewer);
}

double viewer_bandwidth(const Viewer *viewer)
{
    return (double)viewer->bins / HOP;
}

/* Each bin's mean power with its neighbours, under a triangle. */
static void smooth(const MathsKernels *maths, const float *coefficients, int bins, float *powers)
{
    float squares[HOP + 2 * NEIGHBOURS] = {0};
    for (int bin = 0; bin < MIN(HOP, bins + NEIGHBOURS); bin++)
        squares[NEIGHBOURS + bin] = coefficients[bin] * coefficients[bin];
    for (int shift = -NEIGHBOURS; shift <= NEIGHBOURS; shift++)
        maths->add_scaled(
            powers, (float)(NEIGHBOURS + 1 - abs(shift)) / (NEIGHBOURS + 1) / (NEIGHBOURS + 1),
            squares + NEIGHBOURS + shift, bins);
}

/* Turns powers into the gains (1 + power / floor)^−exponent. */
static void find_gains(const MathsKernels *maths, float *powers, int bins, float floor,
                       float exponent)
{
    maths->rescale(powers, 1 / floor, powers, -floor, bins);
    maths->log(powers, 1, bins);
    maths->rescale(powers, -exponent, powers, 0, bins);
    maths->exp(powers, bins);
}

Floats *viewer_filter(const Viewer *viewer, Sound sound)
{
    const MathsKernels *maths = maths_kernels();
    const MdctKernels *kernels = viewer->bases->kernels;
    const Mdct *mdct = &viewer->bases->scales[0];
    const int bins = viewer->bins;
    const size_t count = sound.count, frames = (count + LEAD) / HOP + 1, room = (frames + 1) * HOP;
    g_autoptr(Floats) signal = cpu_floats(room), coefficients = cpu_floats(frames * HOP);
    g_autoptr(Floats) powers = cpu_floats((frames + 2) * bins),
                      scratch = cpu_floats(3 * (size_t)HOP);
    memcpy(signal + LEAD, sound.samples, count * sizeof(float));
    float mean[HOP] = {0}, local[HOP], *weighted = scratch + 2 * (size_t)HOP;
    for (size_t p = 0; p < frames; p++) {
        kernels->forward(mdct, signal + p * HOP, coefficients + p * HOP, scratch);
        smooth(maths, coefficients + p * HOP, bins, powers + (p + 1) * bins);
        maths->add_scaled(mean, 1 / (float)frames, powers + (p + 1) * bins, bins);
    }
    find_gains(maths, mean, bins, FLOORS[VIEW_EQUALISED], 0.25F);

    float *views = cpu_floats(VIEWS * count);
    for (View view = 0; view < VIEWS; view++) {
        memset(signal, 0, room * sizeof(float));
        for (size_t p = 0; p < frames; p++) {
            if (view == VIEW_LEVELLED) {
                maths->rescale(local, 0.4F, powers + (p + 1) * bins, 0, bins);
                maths->add_scaled(local, 0.3F, powers + p * bins, bins);
                maths->add_scaled(local, 0.3F, powers + (p + 2) * bins, bins);
                find_gains(maths, local, bins, FLOORS[view], 0.5F);
            }
            const float *gains = view == VIEW_LEVELLED ? local : mean;
            memset(weighted, 0, HOP * sizeof(float));
            for (int bin = 1; bin < bins; bin++)
                weighted[bin] = gains[bin] * coefficients[p * HOP + bin];
            kernels->add_inverse(mdct, weighted, signal + p * HOP, scratch);
        }
        memcpy(views + view * count, signal + LEAD, count * sizeof(float));
    }
    return views;
}
