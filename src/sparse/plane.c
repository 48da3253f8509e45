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
                     .unmerged = g_array_new(false, false, sizeof(Atom)),
                     .ranks = g_array_new(false, false, sizeof(uint16_t))};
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
    g_free(plane->found.items);
    g_array_unref(plane->unmerged);
    g_array_unref(plane->ranks);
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
    for (size_t i = 0; i < plane->found.count; i++) {
        const Spot spot = locate(plane, plane->found.items[i]);
        *spot.ceiling = MAX(*spot.ceiling, fabsf(*spot.value));
    }
}

static const Candidate *largest(const Candidates *found)
{
    const Candidate *top = found->items, *end = top + found->count;
    for (const Candidate *next = top; next < end; next++)
        top = fabsf(next->magnitude) > fabsf(top->magnitude) ? next : top;
    return top;
}

static Candidates *find_candidates(Plane *plane, int first, int end, float level)
{
    plane->found.count = 0;
    plane->kernels->scan(plane, first, end, level, &plane->found);
    return &plane->found;
}

void plane_take_largest(Plane *plane, float level, GArray *taken)
{
    const Candidates *found = find_candidates(plane, 0, plane->tiles, level);
    if (found->count == 0)
        return;
    const Atom atom = take(plane, locate(plane, *largest(found)));
    g_array_append_val(taken, atom);
    return_candidates(plane);
}

/* Sorting candidates exactly would cost a tenth of the time, for an order that the errors of
 * `remove` blur anyway. So they are filed by grade: half a percent apart near the level, and wider
 * apart far above it. */
enum { GRADES = 64 };

static inline int grade_of(float magnitude, float level)
{
    const float ratio = level / magnitude, square = ratio * ratio;
    return (int)((GRADES - 1) * (1 - square * square));
}

/* A stack of candidates for each grade, linked through the candidates. */
typedef struct {
    uint64_t filled; /* a bit for each grade that has any */
    int32_t tops[GRADES];
} Grades;

static inline void file_candidate(Grades *grades, int grade, Candidate *items, int32_t index)
{
    items[index].below = grades->filled >> grade & 1 ? grades->tops[grade] : -1;
    grades->tops[grade] = index;
    grades->filled |= UINT64_C(1) << grade;
}

/* One that has shrunk was written by `remove`, so its ceiling covers it already. */
static void take_from_tiles(Plane *plane, int first, int end, float level, GArray *taken)
{
    const Candidates *found = find_candidates(plane, first, end, level);
    Candidate *items = found->items;
    Grades grades = {0};
    for (size_t i = 0; i < found->count; i++)
        file_candidate(&grades, grade_of(items[i].magnitude, level), items, (int32_t)i);
    unsigned count = taken->len;
    g_array_set_size(taken, count + (unsigned)found->count);
    while (grades.filled) {
        const int grade = GRADES - 1 - __builtin_clzll(grades.filled);
        const int32_t index = grades.tops[grade];
        grades.tops[grade] = items[index].below;
        grades.filled ^= (uint64_t)(items[index].below < 0) << grade;
        const Spot spot = locate(plane, items[index]);
        const float magnitude = fabsf(*spot.value);
        if (magnitude < level)
            continue;
        if (grade_of(magnitude, level) < grade)
            file_candidate(&grades, grade_of(magnitude, level), items, index);
        else
            g_array_index(taken, Atom, count++) = take(plane, spot);
    }
    g_array_set_size(taken, count);
}

void plane_take(Plane *plane, float level, GArray *taken)
{
    take_from_tiles(plane, 0, plane->tiles, level, taken);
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
    for (size_t i = 0; i < plane->found.count; i++) {
        const Spot other = locate(plane, plane->found.items[i]);
        if (other.scale == spot.scale && other.frame == spot.frame)
            plane->found.items[i].magnitude = -fabsf(*other.value);
    }
}

/* An unverified candidate that may deserve to go before `top`, perhaps `top` itself; or NULL. The
 * margin for a tie narrows as the amplitudes of a growing book draw closer together. */
static const Candidate *find_doubtful(const Plane *plane, Candidate top, float doubt, size_t atoms)
{
    const float rival = fabsf(top.magnitude) / doubt;
    const float tie = fabsf(top.magnitude) * (1 - 1 / (float)(atoms + 50));
    const Atom best = atom_at(plane, locate(plane, top));
    for (size_t i = 0; i < plane->found.count; i++) {
        const Candidate *other = &plane->found.items[i];
        if (other->magnitude >= tie ||
            (other->magnitude >= rival && are_rivals(best, atom_at(plane, locate(plane, *other)))))
            return other;
    }
    return NULL;
}

void plane_take_verified(Plane *plane, float level, float doubt, const float *signal, GArray *taken)
{
    const Candidates *found = find_candidates(plane, 0, plane->tiles, level);
    while (found->count > 0) {
        const Candidate *top = largest(found);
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

/* Notes where in the merged order the atoms from `first` belong: by step, then by grade. An atom
 * that grew keeps the rank of the one before it, so a tile's atoms stay in their order. */
static void rank_atoms(Plane *plane, unsigned first, int step, float level)
{
    g_array_set_size(plane->ranks, plane->unmerged->len);
    int grade = GRADES - 1;
    for (unsigned i = first; i < plane->unmerged->len; i++) {
        const float magnitude = fabsf(g_array_index(plane->unmerged, Atom, i).amplitude);
        grade = MIN(grade, grade_of(magnitude, level));
        g_array_index(plane->ranks, uint16_t, i) = (uint16_t)((step + 1) * GRADES - 1 - grade);
    }
}

/* A counting sort. */
static void merge_by_rank(const Plane *plane, int steps, GArray *taken, size_t *ends)
{
    const unsigned count = plane->unmerged->len;
    g_autofree unsigned *places = g_new0(unsigned, steps *GRADES + 1);
    places[0] = taken->len;
    for (unsigned i = 0; i < count; i++)
        places[g_array_index(plane->ranks, uint16_t, i) + 1]++;
    for (int rank = 0; rank < steps * GRADES; rank++)
        places[rank + 1] += places[rank];
    for (int step = 0; step < steps; step++)
        ends[step] = places[(step + 1) * GRADES];
    g_array_set_size(taken, taken->len + count);
    for (unsigned i = 0; i < count; i++)
        g_array_index(taken, Atom, places[g_array_index(plane->ranks, uint16_t, i)]++) =
            g_array_index(plane->unmerged, Atom, i);
}

/* A tile's atoms reach less than halfway into the next tile. So a tile can go down to a level as
 * soon as the next has been taken to the level above, and the work moves as a slanted front. */
void plane_sweep(Plane *plane, const float *levels, int level_count, const Progress *progress,
                 GArray *taken, size_t *ends)
{
    GArray *unmerged = g_array_set_size(plane->unmerged, 0);
    for (int front = 0; front < plane->tiles + level_count - 1; front++) {
        if (progress && progress_cancelled(progress))
            break;
        for (int step = MAX(front - plane->tiles + 1, 0); step <= front && step < level_count;
             step++) {
            const unsigned first = unmerged->len;
            take_from_tiles(plane, front - step, front - step + 1, levels[step], unmerged);
            rank_atoms(plane, first, step, levels[step]);
        }
    }
    merge_by_rank(plane, level_count, taken, ends);
}
