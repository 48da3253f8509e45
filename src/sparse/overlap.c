#include "src/sparse/overlap.h"

#include "src/base/maths.h"

#include <glib.h>
#include <stdlib.h>

static float sine(const Overlap *overlap, int angle)
{
    return overlap->cosine[(angle - 2 * overlap->ratio) & (8 * overlap->ratio - 1)];
}

/* The product for j = 0, as an integral over time t in half short hops. The two sine windows and
 * the difference of the carriers multiply out to four cosines. Angles are in units of π/4r. */
static float near_product(const Overlap *overlap, int q, int k)
{
    const int r = overlap->ratio;
    const int from = MAX(2 * q - 1, -r), to = MIN(2 * q + 3, 3 * r);
    const int carrier_speed = 2 * k + 1 - r, carrier_phase = 2 * r * (2 * k + q);
    float sum = 0;
    for (int a = -1; a <= 1; a += 2)
        for (int b = -1; b <= 1; b += 2) {
            const int speed = carrier_speed + a * r + b;
            const int phase = carrier_phase + a * r * (1 - 2 * q) + b * r;
            const float integral =
                speed ? (sine(overlap, phase + speed * to) - sine(overlap, phase + speed * from)) *
                            (float)(4 / G_PI) * (float)r / (float)speed
                      : sine(overlap, phase + 2 * r) * (float)(to - from);
            sum -= (float)(a * b) * integral;
        }
    return sum / (8 * sqrtf((float)r));
}

static float far_shape(const Overlap *overlap, int k)
{
    const int r = overlap->ratio, angle = 2 * (2 * k + 1 - r);
    const double delta = angle / (4.0 * r);
    return (float)(4 / G_PI * overlap->cosine[angle & (8 * r - 1)] / (1 - 4 * delta * delta));
}

void overlap_init(Overlap *overlap, int ratio)
{
    const int r = ratio, near = r <= NEAR_RATIO, rows = near ? 2 * r + 2 : 1;
    const size_t size = (size_t)rows * (size_t)(SPAN * r + OVERLAP_PAD) + 2 * (size_t)OVERLAP_PAD;
    *overlap = (Overlap){.ratio = r,
                         .rows = rows,
                         .down = cpu_floats(size),
                         .up = cpu_floats(size),
                         .slope = cpu_floats(2 * (size_t)r),
                         .cosine = cpu_floats(8 * (size_t)r)};
    for (int i = 0; i < 8 * r; i++)
        overlap->cosine[i] = (float)cos(G_PI * i / (4 * r));
    for (int i = 0; i < 2 * r; i++)
        overlap->slope[i] = sine(overlap, 2 * i + 1) / sqrtf((float)r);

    for (int row = 0; row < rows; row++) {
        const int q = row - r / 2 - 1;
        float *up = (float *)overlap_up(overlap, row);
        for (int i = 0; i < SPAN * r; i++) {
            const int k = i + r / 2 - REACH * r, d = k & (r - 1), j = (d - k) / r;
            up[i] = near ? near_product(overlap, q, k) : far_shape(overlap, k);
            float *down = (float *)overlap_down(overlap, d) + (long)row * SPAN;
            down[j + REACH - (2 * d >= r)] = near && (j & (q + r - 1) & 1) ? -up[i] : up[i];
        }
    }
    overlap->largest = maths_kernels()->peak(overlap->up, size) / (near ? 1 : sqrtf((float)r));
}

void overlap_clear(Overlap *overlap)
{
    free(overlap->down);
    free(overlap->up);
    free(overlap->slope);
    free(overlap->cosine);
}
