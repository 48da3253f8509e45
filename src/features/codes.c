/* OMP codes over learned dictionaries (Zubair and Wang), frame by frame and pooled. */
#include "src/base/maths.h"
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
static const double STEP_S = 0.04;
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
    return rows_new(STATISTICS * cell_count(analyser));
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
        double total = 0, sum = 0, squares = 0, moved = 0, before = 0;
        for (size_t s = 0; s < steps; s++) {
            const double level = log(energy[cell * steps + s] + FLOOR);
            total += energy[cell * steps + s];
            sum += level;
            squares += level * level;
            moved += s ? fabs(level - before) : 0;
            before = level;
        }
        const double mean = sum / (double)steps;
        *row++ = (float)log(total / (double)steps + FLOOR);
        *row++ = (float)sqrt(fmax(0, squares / (double)steps - mean * mean));
        *row++ = (float)(moved / (double)MAX(1, steps - 1));
    }
}

const FeatureSet pooled_set = {
    .name = "pooled",
    .summary = "OMP codes pooled by class and band: their level and variation over the frame",
    .version = 1,
    .settings = SETTINGS_LEARNING,
    .fitted = true,
    .new_rows = new_pooled_rows,
    .extract = extract_pooled,
};
