#include "src/sparse/plane.h"

#include <stdlib.h>
#include <string.h>

void plane_init(Plane *plane, const Bases *bases, const Overlap *overlaps, int tile)
{
    *plane = (Plane){.bases = bases,
                     .overlaps = overlaps,
                     .kernels = CPU_PICK(plane_baseline, plane_avx2, plane_avx512),
                     .maths = maths_kernels(),
                     .tile = tile,
                     .scratch = cpu_floats(2 * (size_t)bases->longest_hop),
                     .unmerged = g_array_new(false, false, sizeof(Atom))};
    for (int scale = 0; scale < bases->count; scale++) {
        const int hop = bases->scales[scale].hop;
        plane->layers[scale] =
            (Layer){.hop = hop,
                    .stride = hop + ROW_PAD,
                    .hop_bits = __builtin_ctz((unsigned)hop),
                    .band_bits = __builtin_ctz((unsigned)MAX(hop / BANDS, NARROWEST_BAND)),
                    .tile_bits = __builtin_ctz((unsigned)(tile / hop))};
    }
}

void plane_clear(Plane *plane)
{
    free(plane->scratch);
    g_free(plane->heap.items);
    g_free(plane->merge.items);
    g_array_unref(plane->unmerged);
}

static int tiles_for(const Plane *plane, size_t samples)
{
    return ((int)samples + plane->tile - 1) / plane->tile + 2;
}

static size_t ceiling_count(const Plane *plane)
{
    return (size_t)plane->tiles * (size_t)plane->bases->count * BANDS;
}

size_t plane_floats(const Plane *plane, size_t samples)
{
    size_t each_tile = 0;
    for (int scale = 0; scale < plane->bases->count; scale++)
        each_tile +=
            BANDS + ((size_t)plane->layers[scale].stride << plane->layers[scale].tile_bits);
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
    memory += ceiling_count(plane);
    for (int scale = 0; scale < plane->bases->count; scale++) {
        Layer *layer = &plane->layers[scale];
        layer->frames = plane->tiles << layer->tile_bits;
        layer->coefficients = memory;
        memory = layer_row(layer, layer->frames);

        const size_t row_size = (size_t)layer->stride * sizeof(float);
        int first, end;
        frames_over(plane, layer, 0, (int)count, &first, &end);
        memset(layer_row(layer, 0), 0, (size_t)first * row_size);
        memset(layer_row(layer, end), 0, (size_t)(layer->frames - end) * row_size);
    }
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

static void sift_down(Candidates *heap, size_t at)
{
    Candidate *items = heap->items;
    const Candidate moved = items[at];
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && items[child + 1].magnitude > items[child].magnitude;
        if (items[child].magnitude <= moved.magnitude)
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

static void take_from_tiles(Plane *plane, int first, int end, float level, size_t most,
                            GArray *taken)
{
    Candidates *heap = &plane->heap;
    heap->count = 0;
    plane->kernels->scan(plane, first, end, level, heap);
    heapify(heap);
    while (heap->count > 0 && most > 0) {
        Candidate *top = heap->items;
        const int scale = (int)(top->place % (1 << SCALE_BITS)),
                  at = (int)(top->place >> SCALE_BITS);
        const Layer *layer = &plane->layers[scale];
        const int frame = at >> layer->hop_bits, bin = at & (layer->hop - 1);
        float *coefficient = layer_row(layer, frame) + bin;
        const float amplitude = *coefficient;
        if (fabsf(amplitude) < level) {
            drop_top(heap);
        } else if (fabsf(amplitude) < top->magnitude) {
            top->magnitude = fabsf(amplitude);
            sift_down(heap, 0);
        } else {
            drop_top(heap);
            const Atom atom = {2 * layer->hop, frame - (1 << layer->tile_bits), bin, amplitude};
            g_array_append_val(taken, atom);
            most--;
            *coefficient = 0;
            if (plane->overlaps)
                plane->kernels->remove(plane, scale, frame, bin, amplitude);
        }
    }
}

void plane_take(Plane *plane, float level, size_t most, GArray *taken)
{
    take_from_tiles(plane, 0, plane->tiles, level, most, taken);
}

/* In `unmerged`, each tile's atoms end with one of no window. */
void plane_take_by_tile(Plane *plane, const float *levels, int level_count,
                        const Progress *progress, GArray *taken)
{
    Candidates *merge = &plane->merge;
    GArray *unmerged = g_array_set_size(plane->unmerged, 0);
    merge->items = g_renew(Candidate, merge->items, (size_t)plane->tiles);
    merge->count = 0;
    for (int tile = 0; tile < plane->tiles && !(progress && progress_cancelled(progress)); tile++) {
        const unsigned first = unmerged->len;
        for (int step = 0; step < level_count; step++)
            take_from_tiles(plane, tile, tile + 1, levels[step], SIZE_MAX, unmerged);
        if (unmerged->len == first)
            continue;
        g_array_append_vals(unmerged, &(Atom){0}, 1);
        merge->items[merge->count++] =
            (Candidate){fabsf(g_array_index(unmerged, Atom, first).amplitude), first};
    }

    size_t at = taken->len;
    g_array_set_size(taken, taken->len + unmerged->len - (unsigned)merge->count);
    heapify(merge);
    while (merge->count > 0) {
        const Atom *atom = &g_array_index(unmerged, Atom, merge->items->place++);
        g_array_index(taken, Atom, at++) = *atom;
        merge->items->magnitude = fabsf(atom[1].amplitude);
        if (atom[1].window)
            sift_down(merge, 0);
        else
            drop_top(merge);
    }
}
