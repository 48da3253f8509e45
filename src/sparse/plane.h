/* The coefficients of a residual at every scale, and the three things a pursuit does with them:
 * fill them from samples, find the large ones, and take an atom out.
 *
 * Each scale is cut in cells of a few hundred coefficients: up to BANDS bands of frequency, by
 * slices of time. A cell has a ceiling that no magnitude in it exceeds. Taking an atom lifts the
 * ceilings to the largest value that it wrote, and a scan reads only the cells whose ceiling
 * reaches its threshold, and lowers them to the truth. A tile is a whole number of slices at every
 * scale. Frames count from the plane's own start, one tile before the signal's. */
#pragma once

#include "src/base/maths.h"
#include "src/base/progress.h"
#include "src/sparse/mdct.h"
#include "src/sparse/overlap.h"

enum { BANDS = 16, NARROWEST_BAND = 16, SMALLEST_CELL = 256, ROW_PAD = 16 };

typedef struct {
    float *coefficients; /* [frame][stride]; the padding keeps rows from colliding in the cache */
    float *ceilings;     /* [slice][BANDS] */
    int hop, stride, frames;
    /* log2 of the hop, a band's bins, a slice's frames and a tile's frames */
    int hop_bits, band_bits, slice_bits, tile_bits;
} Layer;

typedef struct Plane Plane;

/* A coefficient: its magnitude when found, and where it is. */
typedef struct {
    float magnitude;
    uint32_t place; /* (frame · hop + bin) << SCALE_BITS | scale */
    int32_t below;  /* while it waits its turn: the next candidate of its grade, or −1 */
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
    /* Appends the coefficients of tiles [first, end) whose magnitude is `threshold` or more. The
     * ceilings then leave them out, so each must be taken or have its ceiling lifted again. */
    void (*scan)(Plane *plane, int first, int end, float threshold, Candidates *found);
    /* Zeroes frames [first, end) of one scale, reading from the ceilings where that is needed. */
    void (*wipe)(Plane *plane, int scale, int first, int end);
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
    float *ceilings; /* those of every layer */
    float *scratch;  /* for the MDCT */
    Candidates found;
    GArray *unmerged, *ranks; /* a sweep's Atoms, and a uint16_t for each */
};

/* Without `overlaps`, taking an atom leaves the other scales for the caller to transform again. */
void plane_init(Plane *plane, const Bases *bases, const Overlap *overlaps, int tile);
void plane_clear(Plane *plane);

/* Lays the plane out in plane_floats floats of `memory`, aligned as by cpu_floats, and fills it.
 * Here and below, `signal` points at sample 0 and is readable for 2.5 tiles beyond both ends. */
size_t plane_floats(const Plane *plane, size_t samples);
void plane_start(Plane *plane, float *memory, const float *signal, size_t count);

/* A quicker plane_start, for a signal of the same length as the last. */
void plane_restart(Plane *plane, const float *signal, size_t count);

/* Transform again the frames that overlap samples [from, to), or all of them. */
void plane_transform(Plane *plane, const float *signal, int from, int to);
void plane_refresh(Plane *plane, const float *signal);

float plane_highest_ceiling(const Plane *plane);

/* Takes out the largest atom, if it reaches `level`, and appends it to `taken`. */
void plane_take_largest(Plane *plane, float level, GArray *taken);

/* The same for all that reach `level`, largest first to half a percent. One that shrinks meanwhile
 * goes back or is dropped; one that grows may be missed. */
void plane_take(Plane *plane, float level, GArray *taken);

/* Takes out the largest atom, unless it is less than `doubt` times `level`. The frames of that
 * atom, of those that tie with it, and of those that overlap it and are within that factor, are
 * first transformed again from `signal`, the real residual. So the errors of `remove` seldom sway
 * the choice. */
void plane_take_verified(Plane *plane, float level, float doubt, const float *signal,
                         GArray *taken);

/* Takes each tile in turn down to the first of the falling `levels`, and appends the tiles' atoms
 * merged by magnitude, each tile's in its own order. Then the same for the next level, and so on;
 * `ends` gets the length of `taken` after each. Many levels in one call give the same bits as one
 * at a time, but go through memory only once. `progress` may be NULL. */
void plane_sweep(Plane *plane, const float *levels, int level_count, const Progress *progress,
                 GArray *taken, size_t *ends);

static inline float *layer_row(const Layer *layer, int frame)
{
    return layer->coefficients + (long)frame * layer->stride;
}

static inline float *layer_ceilings(const Layer *layer, int slice)
{
    return layer->ceilings + (long)slice * BANDS;
}
