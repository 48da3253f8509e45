/* The native vector of the instruction set being compiled. Only *_kernels.c include this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* EACH_LANE(f) lists f(0), f(1), …, for shuffles and constants. KERNELS_NAME picks the name under
 * which this build of a kernel file exports its table. */
#if defined(KERNELS_AVX512)
#define LANES 16
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#define KERNELS_NAME(baseline, avx2, avx512) avx512
#elif defined(KERNELS_AVX2)
#define LANES 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define KERNELS_NAME(baseline, avx2, avx512) avx2
#else
#define LANES 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#define KERNELS_NAME(baseline, avx2, avx512) baseline
#endif

typedef float Vec __attribute__((vector_size(4 * LANES)));
typedef int32_t VecInt __attribute__((vector_size(4 * LANES)));

#define LANE_SAME(i) (i)
#define LANE_REVERSED(i) (LANES - 1 - (i))
#define LANE_PARTNER(i) ((i) ^ 1)
#define VEC_SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))

/* A loop that is unrolled whole, so that the arrays it indexes stay in registers. */
#define foreach(i, count) _Pragma("GCC unroll 16") for (int(i) = 0; (i) < (count); (i)++)

static inline Vec vec_load(const float *from)
{
    Vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void vec_store(float *to, Vec v)
{
    memcpy(to, &v, sizeof v);
}

static inline Vec vec_all(float x)
{
    return x - (Vec){0};
}

static inline VecInt vec_lane_numbers(void)
{
    return (VecInt){EACH_LANE(LANE_SAME)};
}

static inline Vec vec_reverse(Vec v)
{
    return VEC_SHUFFLE(v, v, LANE_REVERSED);
}

static inline Vec vec_abs(Vec v)
{
    return (Vec)((VecInt)v & INT32_MAX);
}

/* `v` where `mask` (a comparison's result) is set, else 0. */
static inline Vec vec_where(VecInt mask, Vec v)
{
    return (Vec)(mask & (VecInt)v);
}

/* The two operations that the compilers' vector extensions cannot spell as one instruction. */
static inline Vec vec_max(Vec a, Vec b)
{
#if defined(KERNELS_AVX512)
    return _mm512_max_ps(a, b);
#elif defined(KERNELS_AVX2)
    return _mm256_max_ps(a, b);
#elif defined(__x86_64__)
    return _mm_max_ps(a, b);
#else
    return vec_where(a > b, a) + vec_where(a <= b, b);
#endif
}

/* Bit i is set where a[i] >= b[i]. */
static inline unsigned vec_at_least(Vec a, Vec b)
{
#if defined(KERNELS_AVX512)
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#elif defined(KERNELS_AVX2)
    return (unsigned)_mm256_movemask_ps((Vec)(a >= b));
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_ps((Vec)(a >= b));
#else
    const VecInt bits = (a >= b) & (VecInt){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#define LANE_XOR2(i) ((i) ^ 2)
#define LANE_XOR4(i) (((i) ^ 4) % LANES)
#define LANE_XOR8(i) (((i) ^ 8) % LANES)

static inline float vec_peak(Vec v)
{
    if (LANES > 8)
        v = vec_max(v, VEC_SHUFFLE(v, v, LANE_XOR8));
    if (LANES > 4)
        v = vec_max(v, VEC_SHUFFLE(v, v, LANE_XOR4));
    v = vec_max(v, VEC_SHUFFLE(v, v, LANE_XOR2));
    return vec_max(v, VEC_SHUFFLE(v, v, LANE_PARTNER))[0];
}

static inline float vec_sum(Vec v)
{
    if (LANES > 8)
        v += VEC_SHUFFLE(v, v, LANE_XOR8);
    if (LANES > 4)
        v += VEC_SHUFFLE(v, v, LANE_XOR4);
    v += VEC_SHUFFLE(v, v, LANE_XOR2);
    return v[0] + v[1];
}

static inline float vec_dot(const float *a, const float *b, size_t count)
{
    Vec even = {0}, odd = {0};
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        even += vec_load(a + i) * vec_load(b + i);
        odd += vec_load(a + i + LANES) * vec_load(b + i + LANES);
    }
    float sum = vec_sum(even + odd);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* y += gain · x */
static inline void vec_add_scaled(float *y, float gain, const float *x, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(y + i, vec_load(y + i) + gain * vec_load(x + i));
    for (; i < count; i++)
        y[i] += gain * x[i];
}

static inline float vec_peak_of(const float *x, size_t count)
{
    Vec peaks = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        peaks = vec_max(peaks, vec_abs(vec_load(x + i)));
    float peak = vec_peak(peaks);
    for (; i < count; i++)
        peak = __builtin_fabsf(x[i]) > peak ? __builtin_fabsf(x[i]) : peak;
    return peak;
}
