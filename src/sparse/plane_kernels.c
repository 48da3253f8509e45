/* The pursuit's inner loops. overlap.h explains the products that `remove` subtracts. */
#include "src/base/vector.h"
#include "src/sparse/plane.h"

#include <float.h>
#include <math.h>

/* Frames [first, end) and bins [low, high) of a layer. */
typedef struct {
    int first, end, low, high;
} Patch;

static inline Vec louder(Vec peaks, Vec values)
{
    return vec_max(peaks, vec_abs(values));
}

/* The bands of a slice whose ceilings reach `threshold`, as bits. */
static inline unsigned bands_reaching(const float *ceilings, float threshold)
{
    unsigned bands = 0;
    for (int i = 0; i < BANDS; i += LANES)
        bands |= vec_at_least(vec_load(ceilings + i), vec_all(threshold)) << i;
    return bands;
}

/* Frames [first, end) lie in one slice. Four bands go together, since each maximum waits for the
 * last; the narrowest layer has only two, and takes each twice. */
static inline void measure(const Layer *layer, int first, int end)
{
    enum { TOGETHER = 4 };
    const int width = 1 << layer->band_bits, bands = layer->hop >> layer->band_bits;
    float *ceilings = layer_ceilings(layer, first >> layer->slice_bits);
    for (int band = 0; band < bands; band += TOGETHER) {
        Vec peaks[TOGETHER] = {{0}};
        for (int frame = first; frame < end; frame++)
            for (int i = band * width; i < (band + 1) * width; i += LANES)
                foreach (b, TOGETHER)
                    peaks[b] = louder(peaks[b], vec_load(layer_row(layer, frame) + i +
                                                         ((b * width) & (layer->hop - 1))));
        foreach (b, TOGETHER) {
            float *ceiling = ceilings + ((band + b) & (bands - 1));
            const float peak = vec_peak(peaks[b]);
            *ceiling = MAX(*ceiling, peak);
        }
    }
}

static void fill(Plane *plane, int scale, int first, int end, const float *samples)
{
    const Layer layer = plane->layers[scale];
    const Mdct *mdct = &plane->bases->scales[scale];
    const MdctKernels *kernels = plane->bases->kernels;
    const float *start = samples - layer.hop / 2;
    for (int stop; first < end; first = stop) {
        stop = MIN(((first >> layer.slice_bits) + 1) << layer.slice_bits, end);
        int frame = first;
        for (; mdct->batch && frame + MDCT_BATCH <= stop; frame += MDCT_BATCH)
            kernels->forward_batch(mdct, start + (long)frame * layer.hop, layer_row(&layer, frame),
                                   layer.stride, plane->scratch);
        for (; frame < stop; frame++)
            kernels->forward(mdct, start + (long)frame * layer.hop, layer_row(&layer, frame),
                             plane->scratch);
        measure(&layer, first, stop);
    }
}

static void wipe(Plane *plane, int scale, int first, int end)
{
    const Layer layer = plane->layers[scale];
    for (int frame = first; frame < end; frame++) {
        unsigned bands =
            bands_reaching(layer_ceilings(&layer, frame >> layer.slice_bits), FLT_TRUE_MIN);
        for (; bands; bands &= bands - 1) {
            float *cell = layer_row(&layer, frame) + (__builtin_ctz(bands) << layer.band_bits);
            for (int i = 0; i < 1 << layer.band_bits; i += LANES)
                vec_store(cell + i, (Vec){0});
        }
    }
}

/* A cell is whole runs of NARROWEST_BAND coefficients, in pieces of SMALLEST_CELL. */
enum { RUNS = SMALLEST_CELL / NARROWEST_BAND };

/* The frame and bin at which the cell with ceiling number `cell` starts. */
static inline Patch cell_corner(const Layer *layer, int cell)
{
    return (Patch){.first = cell / BANDS << layer->slice_bits,
                   .low = cell % BANDS << layer->band_bits};
}

static inline int cell_size(const Layer *layer)
{
    return 1 << (layer->band_bits + layer->slice_bits);
}

/* How far from its corner the cell's coefficient `i` lies. */
static inline int cell_offset(const Layer *layer, int i)
{
    return i + (i >> layer->band_bits) * (layer->stride - (1 << layer->band_bits));
}

static inline float cell_peak(const Layer *layer, int cell, const int offsets[RUNS])
{
    enum { TOGETHER = 4 };
    const Patch corner = cell_corner(layer, cell);
    const float *piece = layer_row(layer, corner.first) + corner.low;
    Vec peaks[TOGETHER] = {{0}};
    for (const float *end = piece + cell_size(layer); piece < end; piece += SMALLEST_CELL)
        foreach (run, RUNS)
            foreach (v, NARROWEST_BAND / LANES)
                peaks[run % TOGETHER] =
                    louder(peaks[run % TOGETHER], vec_load(piece + offsets[run] + v * LANES));
    return vec_peak(vec_max(vec_max(peaks[0], peaks[1]), vec_max(peaks[2], peaks[3])));
}

/* Appends the cell's candidates, and returns the peak of the rest. */
static inline float search_cell(const Layer *layer, int scale, int cell, const int offsets[RUNS],
                                float threshold, Candidates *found)
{
    const Patch corner = cell_corner(layer, cell);
    const float *piece = layer_row(layer, corner.first) + corner.low;
    const Vec bar = vec_all(threshold);
    Vec peaks = {0};
    for (int start = 0; start < cell_size(layer); start += SMALLEST_CELL, piece += SMALLEST_CELL) {
        /* Hits are rare and come at random, so they are only noted here, without a branch. */
        uint16_t hits[RUNS];
        unsigned runs = 0;
        foreach (run, RUNS) {
            unsigned bits = 0;
            foreach (v, NARROWEST_BAND / LANES) {
                const Vec magnitudes = vec_abs(vec_load(piece + offsets[run] + v * LANES));
                bits |= vec_at_least(magnitudes, bar) << v * LANES;
                peaks = vec_max(peaks, vec_where(magnitudes < bar, magnitudes));
            }
            hits[run] = (uint16_t)bits;
            runs |= (unsigned)(bits != 0) << run;
        }
        for (; runs; runs &= runs - 1) {
            const int run = __builtin_ctz(runs);
            for (unsigned bits = hits[run]; bits; bits &= bits - 1) {
                const int i = start + run * NARROWEST_BAND + __builtin_ctz(bits);
                const int place = (corner.first + (i >> layer->band_bits)) * layer->hop +
                                  corner.low + (i & ((1 << layer->band_bits) - 1));
                found->items[found->count++] =
                    (Candidate){fabsf(piece[offsets[run] + __builtin_ctz(bits)]),
                                (uint32_t)(place << SCALE_BITS | scale), 0};
            }
        }
    }
    return vec_peak(peaks);
}

/* Most ceilings that reach the threshold are out of date. So all are first lowered to the truth,
 * which takes no branch and lets the cells' cache misses overlap. */
static void scan_cells(const Layer *shared, int scale, int *cells, int count, float threshold,
                       Candidates *found)
{
    const Layer layer = *shared;
    int offsets[RUNS], reaching = 0;
    foreach (run, RUNS)
        offsets[run] = cell_offset(&layer, run * NARROWEST_BAND);
    for (int i = 0; i < count; i++) {
        const int cell = cells[reaching] = cells[i];
        layer.ceilings[cell] = cell_peak(&layer, cell, offsets);
        reaching += layer.ceilings[cell] >= threshold;
    }
    const size_t room = found->count + (size_t)(reaching * cell_size(&layer));
    if (room > found->capacity) {
        found->capacity = 2 * room;
        found->items = g_renew(Candidate, found->items, found->capacity);
    }
    for (int i = 0; i < reaching; i++)
        layer.ceilings[cells[i]] = search_cell(&layer, scale, cells[i], offsets, threshold, found);
}

static void scan(Plane *plane, int first, int end, float threshold, Candidates *found)
{
    enum { WORD = 64, SLICES = WORD / BANDS }; /* whose bands fit one word */
    for (int scale = 0; scale < plane->bases->count; scale++) {
        const Layer *layer = &plane->layers[scale];
        const int bits = layer->tile_bits - layer->slice_bits;
        int cells[2 * WORD], count = 0;
        for (int slice = first << bits; slice < end << bits; slice += SLICES) {
            const float *ceilings = layer_ceilings(layer, slice);
            uint64_t word = 0;
            for (int i = 0; i < MIN(SLICES, (end << bits) - slice); i++)
                word |= (uint64_t)bands_reaching(ceilings + i * BANDS, threshold) << i * BANDS;
            for (; word; word &= word - 1)
                cells[count++] = slice * BANDS + __builtin_ctzll(word);
            if (count > WORD) {
                scan_cells(layer, scale, cells, count, threshold, found);
                count = 0;
            }
        }
        if (count)
            scan_cells(layer, scale, cells, count, threshold, found);
    }
}

/* An atom, or its mirror image, as another scale sees it. */
typedef struct {
    int bin;
    float amplitude;
} Image;

/* The mirror image in the nearer end of the spectrum. */
static inline Image mirror(Image atom, int hop)
{
    return 2 * atom.bin < hop ? (Image){-1 - atom.bin, atom.amplitude}
                              : (Image){2 * hop - 1 - atom.bin, -atom.amplitude};
}

/* Lifts the cells that a patch touches to the largest of `peaks`. */
static inline void lift_ceilings(const Layer *layer, Patch patch, Vec peaks)
{
    const int low = patch.low >> layer->band_bits, high = (patch.high - 1) >> layer->band_bits;
    const int last = (patch.end - 1) >> layer->slice_bits;
    const Vec peak = vec_all(vec_peak(peaks));
    for (int slice = patch.first >> layer->slice_bits; slice <= last; slice++) {
        float *ceilings = layer_ceilings(layer, slice);
#pragma GCC unroll 4
        for (int i = 0; i < BANDS; i += LANES) {
            const VecInt band = vec_lane_numbers() + i;
            const Vec lifted = vec_where((band >= low) & (band <= high), peak);
            vec_store(ceilings + i, vec_max(vec_load(ceilings + i), lifted));
        }
    }
}

/* Subtracts `change` from the vector at `at`, and returns `peaks` raised to the result. */
static inline Vec subtract(float *at, Vec change, Vec peaks)
{
    const Vec value = vec_load(at) - change;
    vec_store(at, value);
    return louder(peaks, value);
}

/* The whole vectors of a layer that hold bins [centre − reach, centre + reach). The bins that this
 * rounding adds make the updates truer, so it never goes below eight. */
static inline Patch bins_around(int centre, int reach, int hop)
{
    const int grain = MAX(LANES, 8);
    return (Patch){.low = MAX((centre - reach) & -grain, 0),
                   .high = MIN((centre + reach + grain - 1) & -grain, hop)};
}

/* The boundary between short bins that is nearest to a long bin. */
static inline int centre_down(const Overlap *overlap, int bin)
{
    return (bin + overlap->ratio / 2) >> overlap->ratio_bits;
}

/* A long image's table, shifted to line up with the vector of short bins from `low`. Lanes that
 * the shift brings in from the next row have no weight. */
typedef struct {
    const float *rows;
    Vec weight;
} Shifted;

static inline Shifted shift_down(const Overlap *overlap, Image image, int low)
{
    const int shift = CLAMP(low + REACH - centre_down(overlap, image.bin), -SPAN, SPAN);
    const VecInt place = vec_lane_numbers() + shift;
    return (Shifted){overlap_down(overlap, image.bin & (overlap->ratio - 1)) + shift,
                     vec_where((place & -SPAN) == 0, vec_all(image.amplitude))};
}

/* Negates `v` if `count` is odd. */
static inline Vec flip(Vec v, int count)
{
    return (Vec)((VecInt)v ^ (int32_t)((uint32_t)count << 31));
}

/* These change one vector of bins, from `patch.low`, in each of the patch's frames. `origin` is
 * the short frame with q = 0. */
G_ALWAYS_INLINE static inline Vec near_down(const Overlap *overlap, const Layer *layer, Patch patch,
                                            int origin, Image atom, bool mirrored, Vec peaks)
{
    const int r = overlap->ratio, q = patch.first - origin;
    const Image image = mirror(atom, layer->hop * r);
    Shifted a = shift_down(overlap, atom, patch.low), b = shift_down(overlap, image, patch.low);
    /* The sign alternates from frame to frame where the short bin under the image is odd. */
    const int under_a = atom.bin >> overlap->ratio_bits, under_b = image.bin >> overlap->ratio_bits;
    a.weight = flip(a.weight, under_a & (q + r - 1));
    b.weight = flip(b.weight, under_b & (q + r - 1));
    float *at = layer_row(layer, patch.first) + patch.low;
    const long end = (long)(patch.end - origin + r / 2 + 1) * SPAN;
    for (long row = (long)(q + r / 2 + 1) * SPAN; row < end; row += SPAN, at += layer->stride) {
        Vec change = a.weight * vec_load(a.rows + row);
        if (mirrored)
            change += b.weight * vec_load(b.rows + row);
        peaks = subtract(at, change, peaks);
        a.weight = flip(a.weight, under_a);
        b.weight = flip(b.weight, under_b);
    }
    return peaks;
}

/* cos(θ − 3π(2j+1)/4) = cos θ · C[j] + sin θ · S[j], so every short frame changes by a mix of the
 * same two vectors. A mirror image has the opposite θ. */
static inline Vec far_down(const Overlap *overlap, const Layer *layer, Patch patch, int origin,
                           Image atom, Vec peaks)
{
    const int r = overlap->ratio, q = patch.first - origin;
    const Shifted a = shift_down(overlap, atom, patch.low);
    const Shifted b = shift_down(overlap, mirror(atom, layer->hop * r), patch.low);
    const Vec own = a.weight * vec_load(a.rows) * (float)M_SQRT1_2;
    const Vec other = b.weight * vec_load(b.rows) * (float)M_SQRT1_2;
    const VecInt j = vec_lane_numbers() + patch.low;
    const Vec with_cos = (own + other) * __builtin_convertvector(((j + 1) & 2) - 1, Vec);
    const Vec with_sin = (own - other) * __builtin_convertvector(1 - (j & 2), Vec);

    const unsigned mask = 8 * (unsigned)r - 1, speed = 2 * (unsigned)atom.bin + 1;
    const float *cosine = overlap->cosine, *sine = overlap_sine(overlap);
    const float *slope = overlap->slope + (q + r / 2), *end = slope + (patch.end - patch.first);
    unsigned angle = speed * (unsigned)(2 * q + 2 * r + 1);
    float *at = layer_row(layer, patch.first) + patch.low;
    for (; slope < end; slope++, angle += 2 * speed, at += layer->stride) {
        const Vec wave = cosine[angle & mask] * with_cos + sine[angle & mask] * with_sin;
        peaks = subtract(at, *slope * wave, peaks);
    }
    return peaks;
}

static inline void remove_from_shorter(const Layer *shared, const Overlap *overlap, int frame,
                                       Image atom)
{
    const Layer layer = *shared; /* a local, which no store can alias */
    const int r = overlap->ratio, origin = frame * r, edge = r <= NEAR_RATIO;
    const int centre = centre_down(overlap, atom.bin);
    const bool mirrored = centre < REACH || centre + REACH > layer.hop;
    Patch patch = bins_around(centre, overlap->reach, layer.hop);
    if (patch.high - patch.low > SPAN) {
        patch.low = CLAMP(centre - REACH, 0, layer.hop - SPAN);
        patch.high = patch.low + SPAN;
    }
    patch.first = MAX(origin - r / 2 - edge, 0);
    patch.end = MIN(origin + 3 * r / 2 + edge, layer.frames);
    Vec peaks = {0};
    for (Patch rest = patch; rest.low < rest.high; rest.low += LANES)
        peaks = r > NEAR_RATIO ? far_down(overlap, &layer, rest, origin, atom, peaks)
                : mirrored     ? near_down(overlap, &layer, rest, origin, atom, true, peaks)
                               : near_down(overlap, &layer, rest, origin, atom, false, peaks);
    lift_ceilings(&layer, patch, peaks);
}

/* The long bins that a short image changes. */
static inline Patch reach_up(const Overlap *overlap, int bin, int hop)
{
    const int r = overlap->ratio;
    return bins_around(bin * r + r / 2, overlap->reach * r, hop);
}

/* These change the patch's bins in one long frame, which sees the image at short frame q. */
G_ALWAYS_INLINE static inline Vec near_up(const Overlap *overlap, float *row, Patch patch, int q,
                                          Image image, Vec peaks)
{
    const int r = overlap->ratio, lowest = (image.bin - REACH) * r + r / 2;
    const float *products = overlap_up(overlap, q + r / 2 + 1) + (patch.low - lowest);
    const Vec weight = flip(vec_all(image.amplitude), image.bin & (q + r - 1));
    for (long k = 0; k < patch.high - patch.low; k += LANES)
        peaks = subtract(row + patch.low + k, weight * vec_load(products + k), peaks);
    return peaks;
}

/* The cosine turns at a fixed speed along k: the table gives it at each vector's first lane. */
static inline Vec far_up(const Overlap *overlap, float *row, Patch patch, int q, Image image,
                         Vec peaks)
{
    const int r = overlap->ratio, lowest = (image.bin - REACH) * r + r / 2;
    const unsigned mask = 8 * (unsigned)r - 1, speed = (unsigned)(2 * q + 2 * r + 1);
    const float *cosine = overlap->cosine, *sine = overlap_sine(overlap);
    const float *shape = overlap_up(overlap, 0) + (patch.low - lowest);
    const float *turns = overlap_turns(overlap, q + r / 2);
    const Vec lane_cos = image.amplitude * vec_load(turns);
    const Vec lane_sin = image.amplitude * vec_load(turns + TURNS);
    unsigned angle =
        speed * (unsigned)(2 * patch.low + 1) - (unsigned)(3 * r * (2 * image.bin + 1));
    for (long k = 0; k < patch.high - patch.low; k += LANES, angle += 2 * speed * LANES) {
        const Vec wave = cosine[angle & mask] * lane_cos - sine[angle & mask] * lane_sin;
        peaks = subtract(row + patch.low + k, wave * vec_load(shape + k), peaks);
    }
    return peaks;
}

G_ALWAYS_INLINE static inline Vec image_up(const Overlap *overlap, float *row, Patch patch, int q,
                                           Image image, Vec peaks)
{
    return overlap->ratio > NEAR_RATIO ? far_up(overlap, row, patch, q, image, peaks)
                                       : near_up(overlap, row, patch, q, image, peaks);
}

static inline void remove_from_longer(const Layer *shared, const Overlap *overlap, int frame,
                                      Image atom)
{
    const Layer layer = *shared;
    const int r = overlap->ratio, bits = overlap->ratio_bits, edge = r <= NEAR_RATIO;
    const Image image = mirror(atom, layer.hop >> bits);
    const Patch folded = reach_up(overlap, image.bin, layer.hop);
    Patch patch = reach_up(overlap, atom.bin, layer.hop);
    patch.first = MAX((frame - r / 2 - edge) >> bits, 0);
    patch.end = MIN(((frame + r / 2 + edge) >> bits) + 1, layer.frames);
    Vec peaks = {0};
    for (int p = patch.first; p < patch.end; p++) {
        if (folded.low < folded.high) /* its bins are among the atom's, so the image goes first */
            image_up(overlap, layer_row(&layer, p), folded, frame - p * r, image, peaks);
        peaks = image_up(overlap, layer_row(&layer, p), patch, frame - p * r, atom, peaks);
    }
    lift_ceilings(&layer, patch, peaks);
}

static void remove_atom(Plane *plane, int scale, int frame, int bin, float amplitude)
{
    const Image atom = {bin, amplitude};
    const int bits = plane->layers[scale].hop_bits;
    for (const Layer *other = plane->layers; other < plane->layers + scale; other++)
        remove_from_shorter(other, &plane->overlaps[bits - other->hop_bits], frame, atom);
    const Layer *end = plane->layers + plane->bases->count;
    for (const Layer *other = plane->layers + scale + 1; other < end; other++)
        remove_from_longer(other, &plane->overlaps[other->hop_bits - bits], frame, atom);
}

const PlaneKernels KERNELS_NAME(plane_baseline, plane_avx2, plane_avx512) = {fill, scan, wipe,
                                                                             remove_atom};
