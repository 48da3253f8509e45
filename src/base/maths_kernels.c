/* The transcendental loops are plain, branch-free C, which the compiler turns into vector code. */
#include "src/base/maths.h"
#include "src/base/random.h"
#include "src/base/vector.h"

/* Sums run in float over this many values, and in double across them. */
enum { RUN = 1024 };

typedef union {
    float value;
    int32_t bits;
} Float;

static void rescale(float *y, float gain, const float *x, float offset, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(y + i, gain * (vec_load(x + i) - offset));
    for (; i < count; i++)
        y[i] = gain * (x[i] - offset);
}

static double sum(const float *x, size_t count)
{
    double total = 0;
    size_t i = 0;
    while (i + LANES <= count) {
        Vec run = {0};
        for (const size_t end = i + RUN; i < end && i + LANES <= count; i += LANES)
            run += vec_load(x + i);
        total += vec_sum(run);
    }
    for (; i < count; i++)
        total += x[i];
    return total;
}

/* Squares are taken in double, since those of very quiet or loud samples do not fit a float. */
static double energy(const float *x, size_t count)
{
    enum { SUMS = 2 * LANES };
    double sums[SUMS] = {0}, total = 0;
    size_t i = 0;
    for (; i + SUMS <= count; i += SUMS)
#pragma GCC unroll 32
        for (int lane = 0; lane < SUMS; lane++)
            sums[lane] += (double)x[i + lane] * x[i + lane];
    for (; i < count; i++)
        total += (double)x[i] * x[i];
    for (int lane = 0; lane < SUMS; lane++)
        total += sums[lane];
    return total;
}

/* e^x = 2^n · e^f with |f| <= ln 2 / 2, and e^f by its series. The floor keeps products of two
 * results clear of the slow subnormal range. */
static void exp_all(float *x, size_t count)
{
    for (size_t i = 0; i < count; i++) /* apart, or gcc leaves the next loop scalar */
        x[i] = x[i] < -40 ? -40 : x[i];
    for (size_t i = 0; i < count; i++) {
        const int32_t n = (int32_t)(x[i] * 1.44269504F - 0.5F);
        const float f = (x[i] - (float)n * 0.693359375F) + (float)n * 2.12194440e-4F;
        const float series =
            1 +
            f * (1 + f * (1 / 2.F + f * (1 / 6.F + f * (1 / 24.F + f * (1 / 120.F + f / 720)))));
        x[i] = series * (Float){.bits = (n + 127) << 23}.value;
    }
}

/* x = 2^n · m with m within √2 of 1, and ln m = 2 artanh((m − 1)/(m + 1)) by its series. */
static inline float log_one(float x)
{
    const int32_t bits = (Float){x}.bits, n = (bits - (Float){0.70710678F}.bits) >> 23;
    const float m = (Float){.bits = bits - n * (1 << 23)}.value;
    const float t = (m - 1) / (m + 1), s = t * t;
    return (float)n * 0.69314718F + 2 * t * (1 + s * (1 / 3.F + s * (1 / 5.F + s * (1 / 7.F))));
}

static void log_all(float *x, float floor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x[i] = log_one(x[i] < floor ? floor : x[i]);
}

/* Box and Muller's transform, with the angle in (−π/2, π/2) and its sine by the series. */
static void gaussian(uint64_t key, uint64_t counter, float *x, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_at(key, counter + i);
        const float uniform = ((float)(int32_t)(bits >> 41) + 0.5F) * 0x1p-23F;
        const float a = (float)(int32_t)(uint32_t)bits * (1.57079633F * 0x1p-31F), s = a * a;
        const float sine =
            a * (1 - s * (1 / 6.F - s * (1 / 120.F - s * (1 / 5040.F - s * (1 / 362880.F)))));
        x[i] = sqrtf(-2 * log_one(uniform)) * sine;
    }
}

const MathsKernels KERNELS_NAME(maths_baseline, maths_avx2, maths_avx512) = {
    vec_dot, vec_add_scaled, rescale, sum, energy, vec_peak_of, exp_all, log_all, gaussian,
};
