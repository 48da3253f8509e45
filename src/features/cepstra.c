#include "src/features/cepstra.h"

#include "src/base/fft.h"
#include "src/base/maths.h"
#include "src/base/task.h"
#include "src/features/cepstra_kernels.h"

#include <stdlib.h>
#include <string.h>

static const float POWER_FLOOR = 1e-10F;

/* Slaney's scale is linear up to the knee; above it, 27 mels multiply the frequency by 6.4. */
static const double KNEE_HZ = 1000, KNEE_MEL = 15, MELS_PER_STEP = 27, STEP = 6.4;

struct CepstrumPlan {
    int window, hop;
    const CepstraKernels *kernels;
    const MathsKernels *maths;
    float *hann;
    Fft *fft;
    Bank mel, dct;
    Shelf *scratch;
};

typedef struct {
    float *tapered, *spectrum;       /* of one window */
    float *powers, *bands, *cepstra; /* of a batch */
} Scratch;

static double mel_of(double hz)
{
    return hz < KNEE_HZ ? hz * KNEE_MEL / KNEE_HZ
                        : KNEE_MEL + MELS_PER_STEP * log(hz / KNEE_HZ) / log(STEP);
}

static double hz_of(double mel)
{
    return mel < KNEE_MEL ? mel * KNEE_HZ / KNEE_MEL
                          : KNEE_HZ * pow(STEP, (mel - KNEE_MEL) / MELS_PER_STEP);
}

static Bank bank_new(int inputs, int outputs, int lanes)
{
    const int strips = (outputs + lanes - 1) / lanes;
    return (Bank){inputs, strips, cpu_floats((size_t)strips * inputs * lanes),
                  g_new0(BankRange, strips)};
}

static void bank_clear(Bank *bank)
{
    free(bank->weights);
    g_free(bank->ranges);
}

static void bank_set(Bank *bank, int lanes, int input, int output, double weight)
{
    const size_t strip = output / lanes;
    bank->weights[(strip * bank->inputs + input) * lanes + output % lanes] = (float)weight;
    BankRange *range = &bank->ranges[strip];
    range->first = range->end ? MIN(range->first, input) : input;
    range->end = MAX(range->end, input + 1);
}

/* Triangles of unit area, evenly spaced in mels. */
static Bank mel_bank(int rate, int window, int bands, int lanes)
{
    Bank bank = bank_new(window / 2 + 1, bands, lanes);
    const double spacing = mel_of(rate / 2.0) / (bands + 1);
    for (int band = 0; band < bands; band++) {
        const double low = hz_of(band * spacing), middle = hz_of((band + 1) * spacing),
                     high = hz_of((band + 2) * spacing);
        for (int bin = 0; bin < bank.inputs; bin++) {
            const double hz = (double)bin * rate / window;
            const double height = fmin((hz - low) / (middle - low), (high - hz) / (high - middle));
            if (height > 0)
                bank_set(&bank, lanes, bin, band, height * 2 / (high - low));
        }
    }
    return bank;
}

/* The DCT-II, with the factor that turns natural logarithms into decibels. */
static Bank dct_bank(int bands, int lanes)
{
    Bank bank = bank_new(bands, CEPSTRA, lanes);
    for (int c = 0; c < CEPSTRA; c++)
        for (int band = 0; band < bands; band++)
            bank_set(&bank, lanes, band, c,
                     decibels(G_E) * sqrt((c ? 2.0 : 1.0) / bands) *
                         cos(G_PI * c * (band + 0.5) / bands));
    return bank;
}

static Scratch *scratch_new(const CepstrumPlan *plan)
{
    const size_t bins = plan->mel.inputs, lanes = plan->kernels->lanes;
    Scratch *scratch = g_new(Scratch, 1);
    scratch->tapered = cpu_floats(plan->window);
    scratch->spectrum = cpu_floats(2 * bins);
    scratch->powers = cpu_floats(CEPSTRA_BATCH * bins);
    scratch->bands = cpu_floats(CEPSTRA_BATCH * lanes * plan->mel.strips);
    scratch->cepstra = cpu_floats(CEPSTRA_BATCH * lanes * plan->dct.strips);
    return scratch;
}

static void scratch_free(void *data)
{
    Scratch *scratch = data;
    free(scratch->tapered);
    free(scratch->spectrum);
    free(scratch->powers);
    free(scratch->bands);
    free(scratch->cepstra);
    g_free(scratch);
}

CepstrumPlan *cepstrum_plan_new(int rate, int window, int hop, int bands)
{
    g_assert(rate > 0 && window > 1 && hop > 0 && bands >= CEPSTRA);
    const CepstraKernels *kernels = cepstra_kernels();
    CepstrumPlan *plan = g_new(CepstrumPlan, 1);
    *plan = (CepstrumPlan){
        .window = window,
        .hop = hop,
        .kernels = kernels,
        .maths = maths_kernels(),
        .hann = cpu_floats(window),
        .fft = fft_new_real(window),
        .mel = mel_bank(rate, window, bands, kernels->lanes),
        .dct = dct_bank(bands, kernels->lanes),
        .scratch = shelf_new(scratch_free),
    };
    for (int i = 0; i < window; i++)
        plan->hann[i] = (float)(0.5 - 0.5 * cos(2 * G_PI * i / window));
    return plan;
}

void cepstrum_plan_free(CepstrumPlan *plan)
{
    if (!plan)
        return;
    free(plan->hann);
    fft_free(plan->fft);
    bank_clear(&plan->mel);
    bank_clear(&plan->dct);
    shelf_free(plan->scratch);
    g_free(plan);
}

/* In a short batch the other rows hold old values, whose results are dropped. */
static void compute_batch(const CepstrumPlan *plan, const Scratch *scratch, const float *samples,
                          size_t windows, float *out)
{
    const CepstraKernels *kernels = plan->kernels;
    const int bins = plan->mel.inputs, band_stride = plan->mel.strips * kernels->lanes;
    for (size_t w = 0; w < windows; w++) {
        kernels->taper(scratch->tapered, samples + w * plan->hop, plan->hann, plan->window);
        fft_run_real(plan->fft, scratch->tapered, scratch->spectrum);
        kernels->power(scratch->powers + w * bins, scratch->spectrum, bins);
    }
    kernels->apply(&plan->mel, scratch->powers, bins, scratch->bands);
    plan->maths->log(scratch->bands, POWER_FLOOR, windows * band_stride);
    kernels->apply(&plan->dct, scratch->bands, band_stride, scratch->cepstra);
    for (size_t w = 0; w < windows; w++)
        memcpy(out + w * CEPSTRA, scratch->cepstra + w * plan->dct.strips * kernels->lanes,
               CEPSTRA * sizeof *out);
}

void cepstra_compute(const CepstrumPlan *plan, const float *samples, size_t count, Rows *cepstra)
{
    g_assert(!cepstra->sparse && cepstra->columns == CEPSTRA);
    if (count < (size_t)plan->window)
        return;
    const size_t windows = (count - plan->window) / plan->hop + 1;
    const size_t first = rows_grow(cepstra, windows);
    Scratch *scratch = shelf_take(plan->scratch);
    if (!scratch)
        scratch = scratch_new(plan);
    for (size_t w = 0; w < windows; w += CEPSTRA_BATCH)
        compute_batch(plan, scratch, samples + w * plan->hop, MIN(CEPSTRA_BATCH, windows - w),
                      rows_values(cepstra, first + w));
    shelf_put(plan->scratch, scratch);
}
