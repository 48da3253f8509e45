#include "src/inspect/spectrum.h"

#include "src/base/fft.h"
#include "src/base/maths.h"

#include <stdlib.h>

Rows *spectra_db(const float *waveforms, size_t count, int length)
{
    const size_t size = (size_t)length;
    Fft *fft = fft_new_real(2 * length);
    float *padded = cpu_floats(2 * size), *bins = cpu_floats(2 * size + 2);
    Rows *spectra = rows_new(length + 1);
    rows_grow(spectra, count);
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < size; i++)
            padded[i] =
                waveforms[row * size + i] * sinf((float)(G_PI * ((double)i + 0.5) / length));
        fft_run_real(fft, padded, bins);
        float *levels = rows_values(spectra, row);
        for (size_t bin = 0; bin <= size; bin++)
            levels[bin] = hypotf(bins[2 * bin], bins[2 * bin + 1]);
        const float peak = maths_kernels()->peak(levels, size + 1);
        for (size_t bin = 0; bin <= size; bin++)
            levels[bin] = fmaxf(20 * log10f(levels[bin] / peak), SPECTRUM_FLOOR_DB);
    }
    free(padded);
    free(bins);
    fft_free(fft);
    return spectra;
}
