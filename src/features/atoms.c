/* Statistics of two short books of a frame, one for each of its views (views.h): where the atoms
 * lie in scale and frequency, how far they stand above what is left, and how they relate. */
#include "src/base/maths.h"
#include "src/features/families.h"
#include "src/features/views.h"

enum { SCALES = 8, SCALE_PAIRS = SCALES / 2, BANDS = 5, LONG_SCALE = 4, SLOTS = 16 };
static const double BAND_TOPS_HZ[BANDS - 1] = {200, 400, 800, 1600};

/* A book has this many atoms for each 16384 samples, whatever the signal, which fixes its cost. */
static const double BOOK_ATOMS[VIEWS] = {[VIEW_EQUALISED] = 256, [VIEW_LEVELLED] = 128};
static const double DEEPEST_DB = 20;

/* The strongest atoms of white noise have about this many times the mean energy. */
static const double NOISE_PEAK = 13;

enum { MOST_PAIRED = 64, PITCH_CLASSES = 12 };

enum {
    VIEW_COLUMNS = 2 * SCALES + 4 + SCALE_PAIRS * BANDS + SCALES + 1 + 2 * SCALE_PAIRS + 2 + 4,
    COLUMNS = VIEWS * VIEW_COLUMNS,
};

typedef struct {
    int scale;
    float time, reach; /* the centre, and half the hop on each side, in samples */
    float hz, bin_hz, size;
} Event;

typedef struct {
    Event *events; /* strongest first, with sizes in units of the signal's norm */
    int count, samples, rate;
    double bandwidth; /* the share of the spectrum that the view fills */
    float *out;
} Summary;

static float root_share(double part, double whole)
{
    return whole > 0 ? (float)sqrt(part / whole) : 0;
}

static void add_scales(Summary *summary, int count)
{
    double sums[SCALES] = {0}, total = 0;
    for (const Event *event = summary->events; event < summary->events + count; event++) {
        sums[event->scale] += event->size;
        total += event->size;
    }
    for (int scale = 0; scale < SCALES; scale++)
        *summary->out++ = root_share(sums[scale], total);
}

static double captured(const Summary *summary, int count)
{
    double energy = 0;
    for (int i = 0; i < MIN(count, summary->count); i++)
        energy += summary->events[i].size * summary->events[i].size;
    return MIN(energy, 0.99);
}

static void add_decay(Summary *summary)
{
    for (int part = 64; part >= 1; part /= 4) {
        const double share = captured(summary, summary->count / part + 1) + 1e-4;
        *summary->out++ = (float)log(share / (1 - share));
    }
}

static void add_map(Summary *summary)
{
    double sums[SCALE_PAIRS * BANDS] = {0}, total = 0;
    for (int i = 0; i < summary->count; i++) {
        const Event event = summary->events[i];
        int band = 0;
        while (band < BANDS - 1 && event.hz > BAND_TOPS_HZ[band])
            band++;
        sums[event.scale / 2 * BANDS + band] += event.size;
        total += event.size;
    }
    for (size_t cell = 0; cell < G_N_ELEMENTS(sums); cell++)
        *summary->out++ = root_share(sums[cell], total);
}

/* The energy at each scale that noise could not have put there. */
static void add_excess(Summary *summary)
{
    const double floor =
        (1 - captured(summary, summary->count)) / (summary->samples * summary->bandwidth);
    double sums[SCALES] = {0}, above = 0;
    for (int i = 0; i < summary->count; i++) {
        const Event event = summary->events[i];
        const double excess = event.size * event.size / floor / NOISE_PEAK - 1;
        sums[event.scale] += fmax(0, excess);
        above += excess > 0;
    }
    for (int scale = 0; scale < SCALES; scale++)
        *summary->out++ = (float)log1p(2 * sums[scale]);
    *summary->out++ = root_share(above, summary->count);
}

/* From 0, where the weights are equal, to 1, where one has all. */
static float concentration(const double *weights, int count)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        sum += weights[i];
        squares += weights[i] * weights[i];
    }
    return sum > 0 ? (float)(log(count * squares / (sum * sum)) / log(count)) : 0;
}

/* For each pair of scales, how its atoms bunch in time and in frequency. */
static void add_bunching(Summary *summary)
{
    double times[SCALE_PAIRS][SLOTS] = {0}, frequencies[SCALE_PAIRS][SLOTS] = {0};
    for (int i = 0; i < summary->count; i++) {
        const Event event = summary->events[i];
        const int slot = (int)(SLOTS * event.time / (float)summary->samples);
        const int band = (int)(SLOTS * sqrtf(event.hz / VIEW_TOP_HZ));
        times[event.scale / 2][CLAMP(slot, 0, SLOTS - 1)] += event.size;
        frequencies[event.scale / 2][MIN(band, SLOTS - 1)] += event.size;
    }
    for (int pair = 0; pair < SCALE_PAIRS; pair++) {
        *summary->out++ = concentration(times[pair], SLOTS);
        *summary->out++ = concentration(frequencies[pair], SLOTS);
    }
}

/* Whether the long atoms lie on one grid of semitones, at any tuning, and on few of its notes. */
static void add_tuning(Summary *summary)
{
    double notes[PITCH_CLASSES] = {0}, x = 0, y = 0, total = 0;
    for (int i = 0; i < summary->count; i++) {
        const Event event = summary->events[i];
        total += event.size;
        if (event.scale < LONG_SCALE || event.hz < 30 * event.bin_hz)
            continue;
        const float note = PITCH_CLASSES * log2f(event.hz / 440);
        x += event.size * cosf(2 * (float)G_PI * note);
        y += event.size * sinf(2 * (float)G_PI * note);
        notes[(lroundf(note) % PITCH_CLASSES + PITCH_CLASSES) % PITCH_CLASSES] += event.size;
    }
    *summary->out++ = root_share(hypot(x, y), total);
    *summary->out++ = concentration(notes, PITCH_CLASSES);
}

static bool in_ratio(const Event *low, const Event *high, float ratio)
{
    return fabsf(high->hz - ratio * low->hz) < (high->bin_hz + ratio * low->bin_hz) / 2;
}

/* Of the pairs among the strongest atoms: those that hold a note, clash as a gliding or wavering
 * partial's do, sound as harmonics, and strike together. */
static void add_relations(Summary *summary)
{
    enum { HELD, CLASHING, HARMONIC, STRUCK, RELATIONS };
    double sums[RELATIONS] = {0}, total = 0;
    const Event *end = summary->events + MIN(summary->count, MOST_PAIRED);
    for (const Event *a = summary->events; a < end; a++)
        for (const Event *b = a + 1; b < end; b++) {
            const Event *low = a->hz < b->hz ? a : b, *high = a->hz < b->hz ? b : a;
            const float weight = a->size * b->size, gap = fabsf(a->time - b->time);
            const bool together = gap < a->reach + b->reach;
            const bool tonal = MIN(a->scale, b->scale) >= LONG_SCALE - 1;
            total += weight;
            if (!tonal)
                sums[STRUCK] += together && MAX(a->scale, b->scale) < LONG_SCALE ? weight : 0;
            else if (!together)
                sums[HELD] += in_ratio(low, high, 1) ? weight : 0;
            else if (high->hz < 1.05F * low->hz)
                sums[CLASHING] += weight;
            else if (in_ratio(low, high, 2) || in_ratio(low, high, 3) || in_ratio(low, high, 1.5F))
                sums[HARMONIC] += weight;
        }
    for (int relation = 0; relation < RELATIONS; relation++)
        *summary->out++ = root_share(sums[relation], total);
}

static Event *list_events(Book book, int rate, double energy)
{
    Event *events = g_new(Event, book.count + 1);
    for (size_t i = 0; i < book.count; i++) {
        const Atom atom = book.atoms[i];
        events[i] = (Event){.scale = windows_scale(DEFAULT_WINDOWS, atom.window),
                            .time = (float)atom_time_s(atom, 1),
                            .reach = (float)atom.window / 4,
                            .hz = (float)atom_frequency_hz(atom, rate),
                            .bin_hz = (float)rate / (float)atom.window,
                            .size = (float)(fabsf(atom.amplitude) / sqrt(energy))};
    }
    return events;
}

static void *make_viewer(const Analyser *analyser)
{
    return viewer_new(settings_int(analyser_settings(analyser), SETTING_RATE));
}

static const Viewer *frame_viewer(const Frame *frame)
{
    return analyser_plan(frame_analyser(frame), make_viewer, (GDestroyNotify)viewer_free);
}

static Rows *new_rows(const Analyser *analyser G_GNUC_UNUSED)
{
    return rows_new(COLUMNS);
}

static void find_books(Frame *frame, BookFn *take, void *data)
{
    static const char *const NAMES[VIEWS] = {"equalised", "levelled"};
    g_auto(Sound) sound = sound_of_frame(frame);
    g_autoptr(Floats) views = viewer_filter(frame_viewer(frame), sound);
    Pursuit *pursuit = frame_spare_pursuit(frame);
    for (View view = 0; view < VIEWS; view++) {
        const float *samples = views + (size_t)view * sound.count;
        const Depth depth = {DEEPEST_DB, (size_t)ceil(BOOK_ATOMS[view] * sound.count / 16384)};
        pursuit_start(pursuit, samples, sound.count, NULL);
        take(data, NAMES[view], samples, sound.count, pursuit_estimate(pursuit, depth));
    }
}

static void summarise(void *data, const char *name G_GNUC_UNUSED, const float *samples,
                      size_t count, Book book)
{
    Summary *summary = data;
    g_autofree Event *events =
        list_events(book, summary->rate, maths_kernels()->energy(samples, count));
    summary->events = events;
    summary->count = (int)book.count;
    summary->samples = (int)count;
    add_scales(summary, (summary->count + 7) / 8);
    add_scales(summary, summary->count);
    add_decay(summary);
    add_map(summary);
    add_excess(summary);
    add_bunching(summary);
    add_tuning(summary);
    add_relations(summary);
    summary->events = NULL;
}

static void extract(Frame *frame, const Settings *settings, Rows *rows)
{
    float *row = rows_add(rows);
    Summary summary = {.rate = settings_int(settings, SETTING_RATE),
                       .bandwidth = viewer_bandwidth(frame_viewer(frame)),
                       .out = row};
    find_books(frame, summarise, &summary);
    g_assert(summary.out == row + COLUMNS);
}

const FeatureSet atoms_set = {
    .name = "atoms",
    .summary = "the scales, frequencies, strengths and relations of the frame's strongest atoms, "
               "and of its faint ones",
    .version = 1,
    .context = 3,
    .new_rows = new_rows,
    .extract = extract,
    .own_books = find_books,
};
