/* The MDCT is a DCT-IV of the windowed frame folded to L values, and that DCT-IV is a complex FFT
 * of L/2 points between two twiddles. Value 2n pairs with value L−1−2n as one complex number, so
 * every loop takes a vector from each end of the frame and weaves the two. */
#include "src/base/vector.h"
#include "src/sparse/mdct.h"

typedef struct {
    Vec front, back;
} Ends;

#define LANE_WOVEN(i) ((i) % 2 ? 2 * LANES - (i) : (i))

/* Keeps the even places of a frame and reverses its odd ones. It is its own inverse. */
static inline Ends weave(Ends v)
{
    return (Ends){VEC_SHUFFLE(v.front, v.back, LANE_WOVEN),
                  VEC_SHUFFLE(v.back, v.front, LANE_WOVEN)};
}

static inline Vec twiddle(const Mdct *mdct, int at, Vec z)
{
    return z * vec_load(mdct->cosines + at) +
           VEC_SHUFFLE(z, z, LANE_PARTNER) * vec_load(mdct->sines + at);
}

#define CONJUGATE(i) ((i) % 2 ? -1.F : 1.F)

static inline void enter_fft(const Mdct *mdct, int front, int back, Ends values, float *in)
{
    const Ends z = weave(values);
    vec_store(in + front, twiddle(mdct, front, z.front));
    vec_store(in + back, twiddle(mdct, back, z.back));
}

static inline Ends leave_fft(const Mdct *mdct, int front, int back, const float *out)
{
    const Vec conjugate = {EACH_LANE(CONJUGATE)};
    return weave((Ends){conjugate * twiddle(mdct, front, vec_load(out + front)),
                        conjugate * twiddle(mdct, back, vec_load(out + back))});
}

static inline Vec windowed(const Mdct *mdct, const float *samples, int at)
{
    return vec_load(samples + at) * vec_load(mdct->window + at);
}

static inline void add_windowed(const Mdct *mdct, float *samples, int at, Vec v)
{
    vec_store(samples + at, vec_load(samples + at) + v * vec_load(mdct->window + at));
}

/* Also asks for the memory of the coefficients, which can arrive while the FFT runs. */
static inline void before_forward(const Mdct *mdct, const float *x, const float *coefficients,
                                  float *in)
{
    const int hop = mdct->hop, half = hop / 2;
    for (int front = 0, back = hop - LANES; front < half; front += LANES, back -= LANES) {
        const Ends folded = {
            -vec_reverse(windowed(mdct, x, half + back)) - windowed(mdct, x, 3 * half + front),
            windowed(mdct, x, back - half) - vec_reverse(windowed(mdct, x, half + front)),
        };
        enter_fft(mdct, front, back, folded, in);
        __builtin_prefetch(coefficients + front, 1);
        __builtin_prefetch(coefficients + back, 1);
    }
}

static inline void after_forward(const Mdct *mdct, const float *out, float *coefficients)
{
    for (int front = 0, back = mdct->hop - LANES; front < back; front += LANES, back -= LANES) {
        const Ends result = leave_fft(mdct, front, back, out);
        vec_store(coefficients + front, result.front);
        vec_store(coefficients + back, result.back);
    }
}

static void forward(const Mdct *shared, const float *x, float *coefficients, float *scratch)
{
    const Mdct mdct = *shared; /* a local, which no store can alias */
    before_forward(&mdct, x, coefficients, scratch);
    fft_run(mdct.fft, scratch, scratch + mdct.hop);
    after_forward(&mdct, scratch + mdct.hop, coefficients);
}

static void forward_batch(const Mdct *shared, const float *x, float *rows, int stride,
                          float *scratch)
{
    const Mdct mdct = *shared;
    float *out = scratch + MDCT_BATCH * mdct.hop;
    for (int i = 0; i < MDCT_BATCH; i++)
        before_forward(&mdct, x + i * mdct.hop, rows + i * stride, scratch + i * mdct.hop);
    fft_run(mdct.batch, scratch, out);
    for (int i = 0; i < MDCT_BATCH; i++)
        after_forward(&mdct, out + i * mdct.hop, rows + i * stride);
}

static void add_inverse(const Mdct *shared, const float *coefficients, float *x, float *scratch)
{
    const Mdct copy = *shared, *mdct = &copy;
    const int hop = mdct->hop, half = hop / 2;
    for (int front = 0, back = hop - LANES; front < half; front += LANES, back -= LANES) {
        const Ends values = {vec_load(coefficients + front), vec_load(coefficients + back)};
        enter_fft(mdct, front, back, values, scratch);
    }
    fft_run(mdct->fft, scratch, scratch + hop);
    for (int front = 0, back = hop - LANES; front < half; front += LANES, back -= LANES) {
        const Ends folded = leave_fft(mdct, front, back, scratch + hop);
        add_windowed(mdct, x, half + back, -vec_reverse(folded.front));
        add_windowed(mdct, x, 3 * half + front, -folded.front);
        add_windowed(mdct, x, back - half, folded.back);
        add_windowed(mdct, x, half + front, -vec_reverse(folded.back));
    }
}

const MdctKernels KERNELS_NAME(mdct_baseline, mdct_avx2, mdct_avx512) = {forward, forward_batch,
                                                                         add_inverse};
