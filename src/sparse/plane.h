/* The coefficients of a residual at every scale, and the three things a pursuit does with them:
 * fill them from samples, find the large ones, and take an atom out.
 *
 * Time is cut in tiles, and each scale's frequencies in up to BANDS bands. Every (tile, scale,
 * band) has a ceiling that no magnitude in it exceeds. Taking an atom raises the ceilings it may
 * affect, and a scan reads only the cells whose ceiling reaches its threshold, and lowers them to
 * the truth. Frames count from the plane's own start, one tile before the signal's. */
#pragma once

#include "src/base/maths.h"
#include "src/base/progress.h"
#include "src/sparse/mdct.h"
#include "src/sparse/overlap.h"

enum { BANDS = 16, NARROWEST_BAND = 16, ROW_PAD = 16 };

typedef struct {
    float *coefficients; /* [frame][stride]; the padding keeps rows from colliding in the cache */
    int hop, stride, frames;
    int hop_bits, band_bits, tile_bits; /* log2 of the hop, a band's bins and a tile's frames */
} Layer;

typedef struct Plane Plane;

/* A coefficient: its magnitude when found, and where it is. */
typedef struct {
    float magnitude;
    uint32_t place; /* (frame · hop + bin) << SCALE_BITS | scale */
} Candidate;

enum { SCALE_BITS = 4 };

typedef struct {
    Candidate *items;
    size_t count, capacity;
} Candidates;

typedef struct {
    /* Transforms frames [first, end) of one scale from `samples`, which starts where the plane does
     * and extends half a hop beyond both its ends. */
    void (*fill)(Plane *plane, int scale, int first, int end, const float *samples);
    /* Appends the coefficients of tiles [first, end) whose magnitude is `threshold` or more. */
    void (*scan)(Plane *plane, int first, int end, float threshold, Candidates *found);
    /* Subtracts what the atom contributes to the coefficients of every other scale. */
    void (*remove)(Plane *plane, int scale, int frame, int bin, float amplitude);
} PlaneKernels;

extern const PlaneKernels plane_baseline, plane_avx2, plane_avx512;

struct Plane {
    const Bases *bases;
    const Overlap *overlaps; /* by log2 of the ratio */
    const PlaneKernels *kernels;
    const MathsKernels *maths;
    Layer layers[MOST_SCALES];
    int tile, tiles; /* samples in a tile; the signal's tiles, and one more on each side */
    float *ceilings; /* [tile][scale][BANDS] */
    float *scratch;  /* for the MDCT */
    Candidates heap, merge;
    GArray *unmerged; /* Atom */
};

/* Without `overlaps`, taking an atom leaves the other scales for the caller to transform again. */
void plane_init(Plane *plane, const Bases *bases, const Overlap *overlaps, int tile);
void plane_clear(Plane *plane);

/* Lays the plane out in plane_floats floats of `memory`, aligned as by cpu_floats, and fills it.
 * Here and below, `signal` points at sample 0 and is readable for 2.5 tiles beyond both ends. */
size_t plane_floats(const Plane *plane, size_t samples);
void plane_start(Plane *plane, float *memory, const float *signal, size_t count);

/* Transform again the frames that overlap samples [from, to), or all of them. */
void plane_transform(Plane *plane, const float *signal, int from, int to);
void plane_refresh(Plane *plane, const float *signal);

float plane_highest_ceiling(const Plane *plane);

/* Takes out up to `most` atoms of magnitude `level` or more, largest first, and appends them to
 * `taken`. One that shrinks meanwhile goes back or is dropped; one that grows may be missed. */
void plane_take(Plane *plane, float level, size_t most, GArray *taken);

/* The same for each of the falling `levels`, one tile at a time so that it stays in the cache. The
 * tiles' atoms are merged by magnitude, keeping each tile's order. `progress` may be NULL. */
void plane_take_by_tile(Plane *plane, const float *levels, int level_count,
                        const Progress *progress, GArray *taken);

static inline float *layer_row(const Layer *layer, int frame)
{
    return layer->coefficients + (long)frame * layer->stride;
}

static inline float *plane_ceilings(const Plane *plane, int tile, int scale)
{
    return plane->ceilings + ((long)tile * plane->bases->count + scale) * BANDS;
}
