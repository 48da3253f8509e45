#include "src/sparse/overlap.h"

#include "src/base/cpu.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static float sine(const Overlap *overlap, int angle)
{
    return overlap_sine(overlap)[angle & (8 * overlap->ratio - 1)];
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
                         .ratio_bits = __builtin_ctz((unsigned)r),
                         .reach = r < COSTLY_RATIO ? REACH : REACH / 2,
                         .rows = rows,
                         .down = cpu_floats(size),
                         .up = cpu_floats(size),
                         .slope = cpu_floats(2 * (size_t)r),
                         .turns = cpu_floats(near ? 0 : 4 * (size_t)r * TURNS),
                         .cosine = cpu_floats(14 * (size_t)r)};
    for (int i = 0; i < 14 * r; i++)
        overlap->cosine[i] =
            i < 8 * r ? (float)cos(G_PI * i / (4 * r)) : overlap->cosine[i - 8 * r];
    for (int row = 0; row < 2 * r && !near; row++) {
        float *turns = (float *)overlap_turns(overlap, row);
        const float slope = overlap->slope[row] = sine(overlap, 2 * row + 1) / sqrtf((float)r);
        for (int bins = 0; bins < TURNS; bins++) {
            const int angle = 2 * bins * (2 * row + r + 1);
            turns[bins] = slope * sine(overlap, angle + 2 * r);
            turns[TURNS + bins] = slope * sine(overlap, angle);
        }
    }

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
}

void overlap_clear(Overlap *overlap)
{
    free(overlap->down);
    free(overlap->up);
    free(overlap->slope);
    free(overlap->turns);
    free(overlap->cosine);
}
