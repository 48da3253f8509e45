/* The pursuit's inner loops. overlap.h explains the products that `remove` subtracts. */
#include "src/base/vector.h"
#include "src/sparse/plane.h"

#include <math.h>

enum { SPAN_VECTORS = SPAN / LANES };

static void fill(Plane *plane, int scale, int first, int end, const float *samples)
{
    const Layer layer = plane->layers[scale];
    const Mdct *mdct = &plane->bases->scales[scale];
    const int bands = layer.hop >> layer.band_bits, width = 1 << layer.band_bits;
    Vec peaks[BANDS] = {{0}};
    for (int frame = first; frame < end; frame++) {
        float *row = layer_row(&layer, frame);
        plane->bases->kernels->forward(mdct, samples + (long)frame * layer.hop - layer.hop / 2, row,
                                       plane->scratch);
        for (int i = 0; i < width; i += LANES)
            for (int band = 0; band < bands; band++)
                peaks[band] = vec_max(peaks[band], vec_abs(vec_load(row + band * width + i)));

        const int tile = frame >> layer.tile_bits;
        if (frame + 1 < end && (frame + 1) >> layer.tile_bits == tile)
            continue;
        float *ceilings = plane_ceilings(plane, tile, scale);
        for (int band = 0; band < bands; band++) {
            ceilings[band] = fmaxf(ceilings[band], vec_peak(peaks[band]));
            peaks[band] = (Vec){0};
        }
    }
}

/* Returns the cell's true peak. */
static inline float scan_cell(const Layer *shared, int scale, int tile, int band, float threshold,
                              Candidates *found)
{
    const Layer layer = *shared;
    const int width = 1 << layer.band_bits, frames = 1 << layer.tile_bits;
    const size_t room = found->count + (size_t)(width * frames);
    if (room > found->capacity) {
        found->capacity = 2 * room;
        found->items = g_renew(Candidate, found->items, found->capacity);
    }
    const Vec bar = vec_all(threshold);
    Vec peak = {0};
    for (int frame = tile * frames; frame < (tile + 1) * frames; frame++) {
        const float *row = layer_row(&layer, frame);
        for (int bin = band * width; bin < (band + 1) * width; bin += LANES) {
            const Vec magnitudes = vec_abs(vec_load(row + bin));
            peak = vec_max(peak, magnitudes);
            for (unsigned hits = vec_at_least(magnitudes, bar); G_UNLIKELY(hits);
                 hits &= hits - 1) {
                const int hit = bin + __builtin_ctz(hits);
                found->items[found->count++] = (Candidate){
                    fabsf(row[hit]), (uint32_t)((frame * layer.hop + hit) << SCALE_BITS | scale)};
            }
        }
    }
    return vec_peak(peak);
}

static void scan(Plane *plane, int first, int end, float threshold, Candidates *found)
{
    for (int tile = first; tile < end; tile++)
        for (int scale = 0; scale < plane->bases->count; scale++) {
            float *ceilings = plane_ceilings(plane, tile, scale);
            unsigned bands = 0;
            for (int i = 0; i < BANDS; i += LANES)
                bands |= vec_at_least(vec_load(ceilings + i), vec_all(threshold)) << i;
            for (; bands; bands &= bands - 1) {
                const int band = __builtin_ctz(bands);
                ceilings[band] =
                    scan_cell(&plane->layers[scale], scale, tile, band, threshold, found);
            }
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

/* Frames [first, end) and bins [low, high) of a layer. */
typedef struct {
    int first, end, low, high;
} Patch;

static inline void raise_ceilings(Plane *plane, int scale, Patch patch, float rise)
{
    const Layer *layer = &plane->layers[scale];
    const int low = patch.low >> layer->band_bits, high = (patch.high - 1) >> layer->band_bits;
    const int last_tile = (patch.end - 1) >> layer->tile_bits;
    for (int tile = patch.first >> layer->tile_bits; tile <= last_tile; tile++) {
        float *ceilings = plane_ceilings(plane, tile, scale);
        for (int i = 0; i < BANDS; i += LANES) {
            const VecInt band = vec_lane_numbers() + i;
            const Vec rises = vec_where((band >= low) & (band <= high), vec_all(rise));
            vec_store(ceilings + i, vec_load(ceilings + i) + rises);
        }
    }
}

/* The first of the SPAN short bins that a long atom changes. */
static inline int lowest_reached(const Overlap *overlap, int bin)
{
    return ((bin + overlap->ratio / 2) >> __builtin_ctz((unsigned)overlap->ratio)) - REACH;
}

/* A long image's table, shifted to line up with the short bins from `low`. Lanes that the shift
 * brings in from the next row have no weight. */
typedef struct {
    const float *rows;
    Vec weights[SPAN_VECTORS];
} Shifted;

static inline Shifted shift_down(const Overlap *overlap, Image image, int low)
{
    const int shift = CLAMP(low - lowest_reached(overlap, image.bin), -SPAN, SPAN);
    Shifted shifted = {.rows = overlap_down(overlap, image.bin & (overlap->ratio - 1)) + shift};
    for (int v = 0; v < SPAN_VECTORS; v++) {
        const VecInt place = vec_lane_numbers() + v * LANES + shift;
        shifted.weights[v] = vec_where((place >= 0) & (place < SPAN), vec_all(image.amplitude));
    }
    return shifted;
}

/* `origin` is the short frame with q = 0. */
static inline void near_down(const Overlap *overlap, Layer layer, Patch patch, int origin,
                             Image atom, Image image, bool mirrored)
{
    const int r = overlap->ratio, top_row = origin - r / 2 - 1;
    Shifted a = shift_down(overlap, atom, patch.low), b = shift_down(overlap, image, patch.low);
    /* The sign alternates from frame to frame where the short bin under the image is odd. */
    const float flip_a = atom.bin & r ? -1 : 1, flip_b = image.bin & r ? -1 : 1;
    for (int v = 0; v < SPAN_VECTORS; v++) {
        const bool flipped = (patch.first - origin + r - 1) & 1;
        Vec weight_a = a.weights[v] * (flipped ? flip_a : 1);
        Vec weight_b = b.weights[v] * (flipped ? flip_b : 1);
        for (int frame = patch.first; frame < patch.end; frame++) {
            float *at = layer_row(&layer, frame) + patch.low + v * LANES;
            const int offset = (frame - top_row) * SPAN + v * LANES;
            Vec value = vec_load(at) - weight_a * vec_load(a.rows + offset);
            if (mirrored)
                value -= weight_b * vec_load(b.rows + offset);
            vec_store(at, value);
            weight_a *= flip_a;
            weight_b *= flip_b;
        }
    }
}

/* cos(θ − 3π(2j+1)/4) = cos θ · C[j] + sin θ · S[j], so every short frame changes by a mix of the
 * same two vectors. A mirror image has the opposite θ. */
static inline void far_down(const Overlap *overlap, Layer layer, Patch patch, int origin,
                            Image atom, Image image)
{
    const int r = overlap->ratio;
    const unsigned mask = 8 * (unsigned)r - 1, speed = 2 * (unsigned)atom.bin + 1;
    const Shifted a = shift_down(overlap, atom, patch.low),
                  b = shift_down(overlap, image, patch.low);
    Vec with_cos[SPAN_VECTORS], with_sin[SPAN_VECTORS];
    for (int v = 0; v < SPAN_VECTORS; v++) {
        const VecInt j = vec_lane_numbers() + patch.low + v * LANES;
        const Vec own = a.weights[v] * vec_load(a.rows + v * LANES) * (float)M_SQRT1_2;
        const Vec other = b.weights[v] * vec_load(b.rows + v * LANES) * (float)M_SQRT1_2;
        with_cos[v] = (own + other) * __builtin_convertvector(((j + 1) & 2) - 1, Vec);
        with_sin[v] = (own - other) * __builtin_convertvector(1 - (j & 2), Vec);
    }
    const float *cosine = overlap->cosine, *slope = overlap->slope + (patch.first - origin + r / 2);
    unsigned angle = speed * (unsigned)(2 * (patch.first - origin) + 2 * r + 1);
    for (int frame = patch.first; frame < patch.end; frame++, angle += 2 * speed, slope++) {
        const float c = cosine[angle & mask], s = cosine[(angle - 2 * (unsigned)r) & mask];
        float *at = layer_row(&layer, frame) + patch.low;
        for (int v = 0; v < SPAN_VECTORS; v++, at += LANES)
            vec_store(at, vec_load(at) - *slope * (c * with_cos[v] + s * with_sin[v]));
    }
}

static inline void remove_from_shorter(Plane *plane, int scale, const Overlap *overlap, int frame,
                                       Image atom)
{
    const Layer layer = plane->layers[scale];
    const int r = overlap->ratio, origin = frame * r, edge = r <= NEAR_RATIO;
    const int lowest = lowest_reached(overlap, atom.bin), low = CLAMP(lowest, 0, layer.hop - SPAN);
    const Patch patch = {MAX(origin - r / 2 - edge, 0),
                         MIN(origin + 3 * r / 2 + edge, layer.frames), low, low + SPAN};
    const Image image = mirror(atom, layer.hop * r);
    if (r > NEAR_RATIO)
        far_down(overlap, layer, patch, origin, atom, image);
    else if (low != lowest)
        near_down(overlap, layer, patch, origin, atom, image, true);
    else
        near_down(overlap, layer, patch, origin, atom, image, false);
    raise_ceilings(plane, scale, patch,
                   fabsf(atom.amplitude) * overlap->largest * (low != lowest ? 2.F : 1.F));
}

/* The long bins that a short image changes, in whole vectors. */
static inline Patch reach_up(const Overlap *overlap, int bin, int hop)
{
    const int r = overlap->ratio, lowest = (bin - REACH) * r + r / 2;
    return (Patch){.low = MAX(lowest & -LANES, 0),
                   .high = MIN((lowest + SPAN * r + LANES - 1) & -LANES, hop)};
}

static inline void image_up(const Overlap *overlap, float *row, Patch patch, int q, Image image)
{
    const int r = overlap->ratio, lowest = (image.bin - REACH) * r + r / 2;
    if (r <= NEAR_RATIO) {
        const float *products = overlap_up(overlap, q + r / 2 + 1);
        const float weight = image.bin & (q + r - 1) & 1 ? -image.amplitude : image.amplitude;
        for (int k = patch.low; k < patch.high; k += LANES)
            vec_store(row + k, vec_load(row + k) - weight * vec_load(products + (k - lowest)));
        return;
    }
    /* The cosine turns at a fixed speed along k: the table gives it at each vector's first lane. */
    const unsigned mask = 8 * (unsigned)r - 1, speed = (unsigned)(2 * q + 2 * r + 1);
    const unsigned quarter = 2 * (unsigned)r;
    const float *cosine = overlap->cosine, *shape = overlap_up(overlap, 0);
#define LANE_COS(i) cosine[(2 * speed * (i)) & mask]
#define LANE_SIN(i) cosine[(2 * speed * (i)-quarter) & mask]
    const float weight = image.amplitude * overlap->slope[q + r / 2];
    const Vec lane_cos = weight * (Vec){EACH_LANE(LANE_COS)};
    const Vec lane_sin = weight * (Vec){EACH_LANE(LANE_SIN)};
    unsigned angle =
        speed * (unsigned)(2 * patch.low + 1) - (unsigned)(3 * r * (2 * image.bin + 1));
    for (int k = patch.low; k < patch.high; k += LANES, angle += 2 * speed * LANES) {
        const Vec wave =
            cosine[angle & mask] * lane_cos - cosine[(angle - quarter) & mask] * lane_sin;
        vec_store(row + k, vec_load(row + k) - wave * vec_load(shape + (k - lowest)));
    }
}

static inline void remove_from_longer(Plane *plane, int scale, const Overlap *overlap, int frame,
                                      Image atom)
{
    const Layer layer = plane->layers[scale];
    const int r = overlap->ratio, bits = __builtin_ctz((unsigned)r), edge = r <= NEAR_RATIO;
    const Image image = mirror(atom, layer.hop >> bits);
    const Patch folded = reach_up(overlap, image.bin, layer.hop);
    const bool mirrored = folded.low < folded.high;
    Patch patch = reach_up(overlap, atom.bin, layer.hop);
    patch.first = MAX((frame - r / 2 - edge) >> bits, 0);
    patch.end = MIN(((frame + r / 2 + edge) >> bits) + 1, layer.frames);
    for (int p = patch.first; p < patch.end; p++) {
        image_up(overlap, layer_row(&layer, p), patch, frame - p * r, atom);
        if (mirrored)
            image_up(overlap, layer_row(&layer, p), folded, frame - p * r, image);
    }
    raise_ceilings(plane, scale, patch,
                   fabsf(atom.amplitude) * overlap->largest * (mirrored ? 2.F : 1.F));
}

static void remove_atom(Plane *plane, int scale, int frame, int bin, float amplitude)
{
    const Image atom = {bin, amplitude};
    const int bits = plane->layers[scale].hop_bits;
    for (int other = 0; other < scale; other++)
        remove_from_shorter(plane, other, &plane->overlaps[bits - plane->layers[other].hop_bits],
                            frame, atom);
    for (int other = scale + 1; other < plane->bases->count; other++)
        remove_from_longer(plane, other, &plane->overlaps[plane->layers[other].hop_bits - bits],
                           frame, atom);
}

const PlaneKernels KERNELS_NAME(plane_baseline, plane_avx2, plane_avx512) = {fill, scan,
                                                                             remove_atom};
