/* OMP codes over learned dictionaries (Zubair and Wang), frame by frame and pooled. */
#include "src/base/maths.h"
#include "src/base/moments.h"
#include "src/features/families.h"

static Rows *new_code_rows(const Analyser *analyser)
{
    return rows_new_sparse((int)analyser_dictionary(analyser)->atoms->count,
                           settings_int(analyser_settings(analyser), SETTING_SPARSITY));
}

/* A coefficient's sign only follows the waveform's phase. Each short frame counts as of unit norm,
 * so that its row says nothing of its loudness. */
static void extract_codes(Frame *frame, const Settings *settings, Rows *rows)
{
    const Rows *codes = frame_codes(frame);
    const size_t first = rows->count;
    rows_append(rows, codes, 0, codes->count);
    const MathsKernels *maths = maths_kernels();
    const size_t length = (size_t)settings_int(settings, SETTING_FRAME);
    size_t count;
    const float *samples = frame_samples(frame, &count);
    for (size_t t = 0; t < codes->count; t++) {
        const float gain = (float)(1 / sqrt(maths->energy(samples + t * length, length) + 1e-20));
        float *values = rows_values(rows, first + t);
        for (int i = 0; i < codes->width; i++)
            values[i] = gain * fabsf(values[i]);
    }
}

const FeatureSet codes_set = {
    .name = "codes",
    .summary = "the magnitudes of each short frame's OMP code",
    .version = 1,
    .settings = SETTINGS_LEARNING,
    .short_frames = true,
    .fitted = true,
    .new_rows = new_code_rows,
    .extract = extract_codes,
};

/* Pooling sums the codes' energy in steps of 40 ms, in a cell for each class's atoms in each band,
 * and one more row of cells for all classes together. */
enum { BANDS = 8, STATISTICS = 3 };
static const float BAND_TOPS_HZ[BANDS - 1] = {200, 350, 550, 850, 1300, 2200, 4000};
static const double STEP_S = 0.04, LAGS_S[] = {0.04, 0.12, 0.32};
static const double FLOOR = 1e-3; /* of the frame's mean power */

static int cell_count(const Analyser *analyser)
{
    return ((int)analyser_dictionary(analyser)->classes->len + 1) * BANDS;
}

static void *make_atom_cells(const Analyser *analyser)
{
    const Dictionary *dictionary = analyser_dictionary(analyser);
    g_autofree float *centroids = dictionary_centroids_hz(dictionary);
    int *cells = g_new(int, dictionary->atoms->count);
    for (int atom = 0; atom < (int)dictionary->atoms->count; atom++) {
        int band = 0;
        while (band < BANDS - 1 && centroids[atom] > BAND_TOPS_HZ[band])
            band++;
        cells[atom] = (dictionary_atom_class(dictionary, atom) + 1) * BANDS + band;
    }
    return cells;
}

static Rows *new_pooled_rows(const Analyser *analyser)
{
    return rows_new(STATISTICS * cell_count(analyser) + 2 * G_N_ELEMENTS(LAGS_S) + 2);
}

/* The cosine between two codes' energies, atom by atom. `scratch` is zeros, and is left so. */
static double likeness(const Rows *codes, size_t a, size_t b, size_t step, float *scratch)
{
    const size_t size = step * (size_t)codes->width;
    const size_t starts[2] = {a, b};
    double products[2][2] = {0};
    for (int side = 0; side < 2; side++) {
        const float *values = rows_values(codes, starts[side]);
        const int32_t *atoms = rows_indices(codes, starts[side]);
        for (size_t i = 0; i < size; i++)
            scratch[atoms[i]] += fabsf(values[i]);
        for (int other = side; other < 2; other++)
            for (size_t i = 0; i < size; i++)
                products[side][other] += scratch[rows_indices(codes, starts[other])[i]] *
                                         fabsf(rows_values(codes, starts[other])[i]);
        for (size_t i = 0; i < size; i++)
            scratch[atoms[i]] = 0;
    }
    return products[0][1] / sqrt(products[0][0] * products[1][1] + 1e-20);
}

static float *add_moments(Moments moments, float *row)
{
    *row++ = moments.count > 0 ? (float)moments_mean(moments) : 0;
    *row++ = (float)moments_sd(moments);
    return row;
}

/* How long the same atoms stay in use, and how much of a code its first atom holds. */
static void add_persistence(const Rows *codes, size_t step, float *row)
{
    g_autofree float *scratch = g_new0(float, codes->columns);
    for (size_t l = 0; l < G_N_ELEMENTS(LAGS_S); l++) {
        const size_t lag = step * (size_t)lround(LAGS_S[l] / STEP_S);
        Moments alike = {0};
        for (size_t t = 0; t + lag + step <= codes->count; t += step)
            moments_add(&alike, likeness(codes, t, t + lag, step, scratch));
        row = add_moments(alike, row);
    }
    const MathsKernels *maths = maths_kernels();
    Moments leading = {0};
    for (size_t t = 0; t < codes->count; t++) {
        const float *values = rows_values(codes, t);
        const double energy = maths->energy(values, (size_t)codes->width);
        if (energy > 0)
            moments_add(&leading, values[0] * values[0] / energy);
    }
    add_moments(leading, row);
}

/* For each cell: the log of its mean energy, and the deviation and the mean step of its log. */
static void extract_pooled(Frame *frame, const Settings *settings, Rows *rows)
{
    const int *atom_cells = analyser_plan(frame_analyser(frame), make_atom_cells, g_free);
    const Rows *codes = frame_codes(frame);
    const size_t cells = (size_t)cell_count(frame_analyser(frame));
    const double length = settings->of[SETTING_FRAME];
    const size_t wanted = (size_t)fmax(1, round(STEP_S * settings->of[SETTING_RATE] / length));
    const size_t step = MIN(wanted, codes->count), steps = codes->count / step;

    g_autofree double *energy = g_new0(double, cells *steps);
    for (size_t t = 0; t < steps * step; t++) {
        for (int i = 0; i < codes->width; i++) {
            const double value = rows_values(codes, t)[i];
            const double power = value * value / (length * (double)step);
            const size_t cell = (size_t)atom_cells[rows_indices(codes, t)[i]];
            energy[cell * steps + t / step] += power;
            energy[cell % BANDS * steps + t / step] += power;
        }
    }
    float *row = rows_add(rows);
    for (size_t cell = 0; cell < cells; cell++) {
        double total = 0, moved = 0, before = 0;
        Moments levels = {0};
        for (size_t s = 0; s < steps; s++) {
            const double level = log(energy[cell * steps + s] + FLOOR);
            total += energy[cell * steps + s];
            moments_add(&levels, level);
            moved += s ? fabs(level - before) : 0;
            before = level;
        }
        *row++ = (float)log(total / (double)steps + FLOOR);
        *row++ = (float)moments_sd(levels);
        *row++ = (float)(moved / (double)MAX(1, steps - 1));
    }
    add_persistence(codes, step, row);
}

const FeatureSet pooled_set = {
    .name = "pooled",
    .summary = "OMP codes pooled by class and band: their level and variation over the frame",
    .version = 1,
    .settings = SETTINGS_LEARNING,
    .fitted = true,
    .context = 2,
    .new_rows = new_pooled_rows,
    .extract = extract_pooled,
};
