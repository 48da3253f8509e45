#include "src/sparse/plane.h"

#include <stdlib.h>
#include <string.h>

static int log2_of(int power_of_two)
{
    return __builtin_ctz((unsigned)power_of_two);
}

void plane_init(Plane *plane, const Bases *bases, const Overlap *overlaps, int tile)
{
    *plane = (Plane){.bases = bases,
                     .overlaps = overlaps,
                     .kernels = CPU_PICK(plane_baseline, plane_avx2, plane_avx512),
                     .maths = maths_kernels(),
                     .tile = tile,
                     .scratch = cpu_floats(
                         2 * (size_t)MAX(bases->longest_hop, MDCT_BATCH * LONGEST_BATCHED_HOP)),
                     .unmerged = g_array_new(false, false, sizeof(Atom))};
    for (int scale = 0; scale < bases->count; scale++) {
        const int hop = bases->scales[scale].hop;
        const int band = MAX(hop / BANDS, NARROWEST_BAND);
        plane->layers[scale] = (Layer){.hop = hop,
                                       .stride = hop + ROW_PAD,
                                       .hop_bits = log2_of(hop),
                                       .band_bits = log2_of(band),
                                       .slice_bits = log2_of(MAX(SMALLEST_CELL / band, 1)),
                                       .tile_bits = log2_of(tile / hop)};
    }
}

void plane_clear(Plane *plane)
{
    free(plane->scratch);
    g_free(plane->heap.items);
    g_array_unref(plane->unmerged);
}

static int tiles_for(const Plane *plane, size_t samples)
{
    return ((int)samples + plane->tile - 1) / plane->tile + 2;
}

static size_t tile_ceilings(const Plane *plane)
{
    size_t count = 0;
    for (int scale = 0; scale < plane->bases->count; scale++)
        count += BANDS << (plane->layers[scale].tile_bits - plane->layers[scale].slice_bits);
    return count;
}

static size_t ceiling_count(const Plane *plane)
{
    return (size_t)plane->tiles * tile_ceilings(plane);
}

size_t plane_floats(const Plane *plane, size_t samples)
{
    size_t each_tile = tile_ceilings(plane);
    for (int scale = 0; scale < plane->bases->count; scale++)
        each_tile += (size_t)plane->layers[scale].stride << plane->layers[scale].tile_bits;
    return each_tile * (size_t)tiles_for(plane, samples);
}

/* The frames of a layer that overlap samples [from, to) of the signal. */
static void frames_over(const Plane *plane, const Layer *layer, int from, int to, int *first,
                        int *end)
{
    const int low = plane->tile + from - layer->hop / 2, high = plane->tile + to + layer->hop / 2;
    *first = CLAMP(low >> layer->hop_bits, 0, layer->frames);
    *end = CLAMP(((high - 1) >> layer->hop_bits) + 1, *first, layer->frames);
}

void plane_transform(Plane *plane, const float *signal, int from, int to)
{
    for (int scale = 0; scale < plane->bases->count; scale++) {
        int first, end;
        frames_over(plane, &plane->layers[scale], from, to, &first, &end);
        plane->kernels->fill(plane, scale, first, end, signal - plane->tile);
    }
}

void plane_start(Plane *plane, float *memory, const float *signal, size_t count)
{
    plane->tiles = tiles_for(plane, count);
    plane->ceilings = memset(memory, 0, ceiling_count(plane) * sizeof(float));
    float *ceilings = memory;
    memory += ceiling_count(plane);
    for (int scale = 0; scale < plane->bases->count; scale++) {
        Layer *layer = &plane->layers[scale];
        layer->frames = plane->tiles << layer->tile_bits;
        layer->coefficients = memory;
        layer->ceilings = ceilings;
        memory = layer_row(layer, layer->frames);
        ceilings = layer_ceilings(layer, layer->frames >> layer->slice_bits);

        const size_t row_size = (size_t)layer->stride * sizeof(float);
        int first, end;
        frames_over(plane, layer, 0, (int)count, &first, &end);
        memset(layer_row(layer, 0), 0, (size_t)first * row_size);
        memset(layer_row(layer, end), 0, (size_t)(layer->frames - end) * row_size);
    }
    plane_transform(plane, signal, 0, (int)count);
}

void plane_restart(Plane *plane, const float *signal, size_t count)
{
    for (int scale = 0; scale < plane->bases->count; scale++) {
        int first, end;
        frames_over(plane, &plane->layers[scale], 0, (int)count, &first, &end);
        plane->kernels->wipe(plane, scale, 0, first);
        plane->kernels->wipe(plane, scale, end, plane->layers[scale].frames);
    }
    memset(plane->ceilings, 0, ceiling_count(plane) * sizeof(float));
    plane_transform(plane, signal, 0, (int)count);
}

void plane_refresh(Plane *plane, const float *signal)
{
    memset(plane->ceilings, 0, ceiling_count(plane) * sizeof(float));
    plane_transform(plane, signal, -plane->tile, (plane->tiles - 1) * plane->tile);
}

float plane_highest_ceiling(const Plane *plane)
{
    return plane->maths->peak(plane->ceilings, ceiling_count(plane));
}

/* Magnitudes order as their bit patterns do, and integers compare without a branch. */
static inline int32_t rank(const Candidate *candidate)
{
    int32_t bits;
    memcpy(&bits, &candidate->magnitude, sizeof bits);
    return bits;
}

static void sift_down(Candidates *heap, size_t at)
{
    Candidate *items = heap->items;
    const Candidate moved = items[at];
    const size_t count = heap->count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += rank(&items[MIN(child + 1, count - 1)]) > rank(&items[child]);
        if (rank(&items[child]) <= rank(&moved))
            break;
        items[at] = items[child];
    }
    items[at] = moved;
}

static void heapify(Candidates *heap)
{
    for (size_t at = heap->count / 2; at-- > 0;)
        sift_down(heap, at);
}

static void drop_top(Candidates *heap)
{
    heap->items[0] = heap->items[--heap->count];
    sift_down(heap, 0);
}

/* A candidate's coefficient and the ceiling of its cell. */
typedef struct {
    int scale, frame, bin;
    float *value, *ceiling;
} Spot;

static inline Spot locate(const Plane *plane, Candidate candidate)
{
    const int scale = (int)(candidate.place % (1 << SCALE_BITS));
    const Layer *layer = &plane->layers[scale];
    const int at = (int)(candidate.place >> SCALE_BITS);
    const int frame = at >> layer->hop_bits, bin = at & (layer->hop - 1);
    return (Spot){scale, frame, bin, layer_row(layer, frame) + bin,
                  layer_ceilings(layer, frame >> layer->slice_bits) + (bin >> layer->band_bits)};
}

static inline Atom atom_at(const Plane *plane, Spot spot)
{
    const Layer *layer = &plane->layers[spot.scale];
    return (Atom){2 * layer->hop, spot.frame - (1 << layer->tile_bits), spot.bin, *spot.value};
}

static inline Atom take(Plane *plane, Spot spot)
{
    const Atom atom = atom_at(plane, spot);
    *spot.value = 0;
    if (plane->overlaps)
        plane->kernels->remove(plane, spot.scale, spot.frame, spot.bin, atom.amplitude);
    return atom;
}

static void return_candidates(const Plane *plane)
{
    for (size_t i = 0; i < plane->heap.count; i++) {
        const Spot spot = locate(plane, plane->heap.items[i]);
        *spot.ceiling = MAX(*spot.ceiling, fabsf(*spot.value));
    }
}

static void take_from_tiles(Plane *plane, int first, int end, float level, size_t most,
                            GArray *taken)
{
    Candidates *heap = &plane->heap;
    heap->count = 0;
    plane->kernels->scan(plane, first, end, level, heap);
    heapify(heap);
    unsigned count = taken->len;
    g_array_set_size(taken, count + (unsigned)MIN(heap->count, most));
    /* One that has shrunk was written by `remove`, so its ceiling covers it already. */
    while (heap->count > 0 && count < taken->len) {
        const Spot spot = locate(plane, *heap->items);
        const float amplitude = *spot.value;
        if (fabsf(amplitude) < level) {
            drop_top(heap);
        } else if (fabsf(amplitude) < heap->items->magnitude) {
            heap->items->magnitude = fabsf(amplitude);
            sift_down(heap, 0);
        } else {
            drop_top(heap);
            g_array_index(taken, Atom, count++) = take(plane, spot);
        }
    }
    g_array_set_size(taken, count);
    return_candidates(plane);
}

void plane_take(Plane *plane, float level, size_t most, GArray *taken)
{
    take_from_tiles(plane, 0, plane->tiles, level, most, taken);
}

/* Whether taking one changes the other by much. */
static bool are_rivals(Atom a, Atom b)
{
    const int shorter = MIN(a.window, b.window);
    const double apart = fabs(atom_frequency_hz(a, shorter) - atom_frequency_hz(b, shorter));
    return apart < REACH / 2.0 && atom_start(a) < atom_start(b) + b.window &&
           atom_start(b) < atom_start(a) + a.window;
}

/* A candidate's magnitude is negated once its frame has been transformed again. */
static void verify_frame(Plane *plane, Spot spot, const float *signal)
{
    plane->kernels->fill(plane, spot.scale, spot.frame, spot.frame + 1, signal - plane->tile);
    for (size_t i = 0; i < plane->heap.count; i++) {
        const Spot other = locate(plane, plane->heap.items[i]);
        if (other.scale == spot.scale && other.frame == spot.frame)
            plane->heap.items[i].magnitude = -fabsf(*other.value);
    }
}

/* An unverified candidate that may deserve to go before `top`, perhaps `top` itself; or NULL. The
 * margin for a tie narrows as the amplitudes of a growing book draw closer together. */
static const Candidate *find_doubtful(const Plane *plane, Candidate top, float doubt, size_t atoms)
{
    const float rival = fabsf(top.magnitude) / doubt;
    const float tie = fabsf(top.magnitude) * (1 - 1 / (float)(atoms + 50));
    const Atom best = atom_at(plane, locate(plane, top));
    for (size_t i = 0; i < plane->heap.count; i++) {
        const Candidate *other = &plane->heap.items[i];
        if (other->magnitude >= tie ||
            (other->magnitude >= rival && are_rivals(best, atom_at(plane, locate(plane, *other)))))
            return other;
    }
    return NULL;
}

void plane_take_verified(Plane *plane, float level, float doubt, const float *signal, GArray *taken)
{
    Candidates *found = &plane->heap;
    found->count = 0;
    plane->kernels->scan(plane, 0, plane->tiles, level, found);
    while (found->count > 0) {
        const Candidate *top = found->items, *end = top + found->count;
        for (const Candidate *next = top; next < end; next++)
            top = fabsf(next->magnitude) > fabsf(top->magnitude) ? next : top;
        if (fabsf(top->magnitude) < level * doubt)
            break;
        const Candidate *doubtful = find_doubtful(plane, *top, doubt, taken->len);
        if (!doubtful) {
            const Atom atom = take(plane, locate(plane, *top));
            g_array_append_val(taken, atom);
            break;
        }
        verify_frame(plane, locate(plane, *doubtful), signal);
    }
    return_candidates(plane);
}

/* Each of the heap's places is that of a run of `unmerged`, which ends with an atom of no window.
 */
static void merge_runs(const GArray *unmerged, Candidates *runs, size_t atoms, GArray *taken)
{
    size_t at = taken->len;
    g_array_set_size(taken, taken->len + (unsigned)atoms);
    heapify(runs);
    while (runs->count > 0) {
        const Atom *atom = &g_array_index(unmerged, Atom, runs->items->place++);
        g_array_index(taken, Atom, at++) = *atom;
        runs->items->magnitude = fabsf(atom[1].amplitude);
        if (atom[1].window)
            sift_down(runs, 0);
        else
            drop_top(runs);
    }
}

/* A tile's atoms reach less than halfway into the next tile. So a tile can go down to a level as
 * soon as the next has been taken to the level above, and the work moves as a slanted front. */
void plane_sweep(Plane *plane, const float *levels, int level_count, const Progress *progress,
                 GArray *taken, size_t *ends)
{
    g_autofree Candidate *items = g_new(Candidate, level_count * plane->tiles);
    g_autofree Candidates *runs = g_new0(Candidates, level_count);
    for (int step = 0; step < level_count; step++) {
        runs[step].items = items + step * plane->tiles;
        ends[step] = 0;
    }
    GArray *unmerged = g_array_set_size(plane->unmerged, 0);
    for (int front = 0; front < plane->tiles + level_count - 1; front++) {
        if (progress && progress_cancelled(progress))
            break;
        for (int step = MAX(front - plane->tiles + 1, 0); step <= front && step < level_count;
             step++) {
            const unsigned first = unmerged->len;
            take_from_tiles(plane, front - step, front - step + 1, levels[step], SIZE_MAX,
                            unmerged);
            if (unmerged->len == first)
                continue;
            ends[step] += unmerged->len - first;
            g_array_append_vals(unmerged, &(Atom){0}, 1);
            runs[step].items[runs[step].count++] =
                (Candidate){fabsf(g_array_index(unmerged, Atom, first).amplitude), first};
        }
    }
    for (int step = 0; step < level_count; step++) {
        merge_runs(unmerged, &runs[step], ends[step], taken);
        ends[step] = taken->len;
    }
}
