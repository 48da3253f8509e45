/* Frames are coded in blocks. With a Gram matrix a block costs one matrix product. Without one, its
 * frames advance together, and each step correlates their residuals afresh. */
#include "src/sparse/omp.h"

#include "src/base/maths.h"
#include "src/sparse/omp_kernels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BLOCK = 128,           /* frames */
    PANEL_TILES = 4,       /* of atoms correlated at once when there is none */
    GROUP_FLOATS = 9216,   /* what the frames that go in step may keep in the first-level cache */
    CACHED_ATOMS = 2048,   /* a Gram matrix of 16 MiB */
    BLOCK_FLOATS = 1 << 22 /* bounds the bases of a block, and with them its time */
};

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Building the Gram matrix cannot be cancelled, so it may take only so many multiplications. */
static const double GRAM_WORK = 1e10;
/* Correlations under this share of the frame's norm are rounding error. */
static const double NOISE_FLOOR = 1e-5;

struct Coder {
    OmpPlan plan;
    const OmpKernels *kernels;
    const MathsKernels *maths;
    int sparsity;
    int block; /* frames in one item of the loop */
    int group; /* frames pursued together */
    int panel; /* the stride of a block's correlations */
    Shelf *scratch;
};

typedef struct {
    float *correlations; /* [block][panel] */
    float *residuals;    /* [group][length] */
    float *bases, *factors;
    Fit fits[BLOCK];
} Scratch;

typedef struct {
    const Coder *coder;
    const float *frames;
    size_t count;
    Rows *codes;
    size_t first_code;
    float *residuals;
    double *energies; /* of each block's residuals; NULL when nobody needs the residuals */
} Encoding;

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

static Scratch *scratch_new(const Coder *coder)
{
    const size_t steps = coder->plan.steps, group = coder->group;
    Scratch *scratch = g_new(Scratch, 1);
    scratch->correlations = cpu_floats((size_t)round_up(coder->block, 4) * coder->panel);
    scratch->residuals = cpu_floats(group * coder->plan.atoms->columns);
    scratch->bases = cpu_floats(group * steps * coder->plan.stride);
    scratch->factors = cpu_floats(group * steps * steps);
    return scratch;
}

static void scratch_free(void *data)
{
    Scratch *scratch = data;
    free(scratch->correlations);
    free(scratch->residuals);
    free(scratch->bases);
    free(scratch->factors);
    g_free(scratch);
}

static float *pack_atoms(const Rows *atoms, int tile)
{
    const size_t length = atoms->columns;
    float *packed = cpu_floats(round_up((int)atoms->count, tile) * length);
    for (size_t atom = 0; atom < atoms->count; atom++) {
        float *column = packed + (atom - atom % tile) * length + atom % tile;
        for (size_t i = 0; i < length; i++)
            column[i * tile] = rows_values(atoms, atom)[i];
    }
    return packed;
}

/* Not zeroed, and NULL when memory is short. Its rows are read at random, so a large one asks for
 * huge pages. */
static float *gram_new(size_t floats)
{
    const bool huge = floats * sizeof(float) >= HUGE_PAGE / 2;
    const size_t unit = huge ? HUGE_PAGE : CACHE_LINE;
    const size_t size = (floats * sizeof(float) + unit - 1) / unit * unit;
    float *gram = aligned_alloc(unit, size);
    if (gram && huge)
        madvise(gram, size, MADV_HUGEPAGE);
    return gram;
}

Coder *coder_new(const Rows *atoms, int sparsity)
{
    return coder_new_within(atoms, sparsity, OMP_GRAM_BYTES);
}

Coder *coder_new_within(const Rows *atoms, int sparsity, size_t gram_bytes)
{
    g_assert(!atoms->sparse && atoms->count > 0 && atoms->count < INT_MAX / 2 && sparsity > 0);
    const int count = (int)atoms->count, length = atoms->columns;
    const size_t pairs = atoms->count * atoms->count;
    Coder *coder = g_new0(Coder, 1);
    coder->kernels = omp_kernels();
    coder->maths = maths_kernels();
    coder->sparsity = sparsity;
    coder->scratch = shelf_new(scratch_free);

    OmpPlan *plan = &coder->plan;
    plan->atoms = atoms;
    plan->steps = MIN(sparsity, MIN(count, length));
    plan->packed = pack_atoms(atoms, coder->kernels->tile);
    const int padded = round_up(count, coder->kernels->tile);
    if (pairs * sizeof(float) <= gram_bytes && (double)pairs * length <= GRAM_WORK)
        plan->gram = gram_new((size_t)padded * padded);
    const bool gram = plan->gram != NULL;
    plan->stride = gram ? padded : round_up(length, coder->kernels->tile);
    const size_t basis = (size_t)plan->steps * plan->stride;
    coder->block = (int)CLAMP(BLOCK_FLOATS / basis, 1, BLOCK);
    plan->uncached = count > CACHED_ATOMS;
    /* To fetch a row ahead takes a second frame to work on meanwhile. */
    const int group = plan->uncached ? 2 : (int)CLAMP(GROUP_FLOATS / basis, 1, OMP_MAX_GROUP);
    coder->group = gram ? group : coder->block;
    coder->panel = gram ? plan->stride : PANEL_TILES * coder->kernels->tile;
    for (int first = 0; gram && first < count; first += BLOCK)
        coder->kernels->correlate(plan, rows_values(atoms, first), MIN(BLOCK, count - first), 0,
                                  padded, plan->gram + (size_t)first * padded);
    return coder;
}

void coder_free(Coder *coder)
{
    if (!coder)
        return;
    shelf_free(coder->scratch);
    free(coder->plan.packed);
    free(coder->plan.gram);
    g_free(coder);
}

Rows *coder_new_codes(const Coder *coder)
{
    return rows_new_sparse((int)coder->plan.atoms->count, coder->sparsity);
}

static const float *frame_at(const Encoding *encoding, size_t frame)
{
    return encoding->frames + frame * encoding->coder->plan.atoms->columns;
}

static void start_fits(const Encoding *encoding, Scratch *scratch, size_t first, int count)
{
    const Coder *coder = encoding->coder;
    const size_t steps = coder->plan.steps, length = coder->plan.atoms->columns;
    for (int f = 0; f < count; f++) {
        const double energy = coder->maths->energy(frame_at(encoding, first + f), length);
        scratch->fits[f] = (Fit){
            .basis = scratch->bases + f * steps * coder->plan.stride,
            .factor = scratch->factors + f * steps * steps,
            .code = rows_values(encoding->codes, encoding->first_code + first + f),
            .chosen = rows_indices(encoding->codes, encoding->first_code + first + f),
            .stopped = !(energy > 0),
            .floor = (float)(NOISE_FLOOR * sqrt(energy)),
        };
    }
}

/* Residuals are measured on the samples: ‖y‖² − ‖z‖² cancels when the fit is close. */
static void finish_fits(const Encoding *encoding, Scratch *scratch, size_t first, int count)
{
    const Coder *coder = encoding->coder;
    const size_t length = coder->plan.atoms->columns;
    for (int f = 0; f < count; f++)
        coder->kernels->solve(&coder->plan, &scratch->fits[f]);
    if (!encoding->energies)
        return;
    float *out = encoding->residuals ? encoding->residuals + first * length : scratch->residuals;
    for (int f = 0; f < count; f++)
        coder->kernels->subtract(&coder->plan, &scratch->fits[f], frame_at(encoding, first + f),
                                 out + f * length);
    encoding->energies[first / coder->block] += coder->maths->energy(out, count * length);
}

static void code_with_gram(const Encoding *encoding, Scratch *scratch, size_t first, int count)
{
    const Coder *coder = encoding->coder;
    coder->kernels->correlate(&coder->plan, frame_at(encoding, first), count, 0, coder->panel,
                              scratch->correlations);
    for (int f = 0; f < count; f += coder->group) {
        const int group = MIN(coder->group, count - f);
        start_fits(encoding, scratch, first + f, group);
        coder->kernels->pursue(&coder->plan, scratch->fits, group,
                               scratch->correlations + f * coder->panel);
        finish_fits(encoding, scratch, first + f, group);
    }
}

/* The atom that best matches each residual, from one cache-sized panel of atoms after another. */
static void find_atoms(const Coder *coder, Scratch *scratch, int count, int *best)
{
    const int atoms = (int)coder->plan.atoms->count;
    float peaks[BLOCK] = {0};
    for (int first = 0; first < atoms; first += coder->panel) {
        const int width = MIN(coder->panel, round_up(atoms - first, coder->kernels->tile));
        coder->kernels->correlate(&coder->plan, scratch->residuals, count, first, width,
                                  scratch->correlations);
        for (int f = 0; f < count; f++) {
            const float *row = scratch->correlations + f * width;
            const int place = coder->kernels->largest(row, width);
            if (fabsf(row[place]) > peaks[f]) {
                peaks[f] = fabsf(row[place]);
                best[f] = first + place;
            }
        }
    }
}

static void code_without_gram(const Encoding *encoding, Scratch *scratch, size_t first, int count,
                              const Task *task)
{
    const Coder *coder = encoding->coder;
    const size_t length = coder->plan.atoms->columns;
    start_fits(encoding, scratch, first, count);
    memcpy(scratch->residuals, frame_at(encoding, first), count * length * sizeof(float));
    for (int step = 0; step < coder->plan.steps && task_check(task, NULL); step++) {
        int best[BLOCK] = {0};
        find_atoms(coder, scratch, count, best);
        for (int f = 0; f < count; f++)
            if (!scratch->fits[f].stopped)
                coder->kernels->take(&coder->plan, &scratch->fits[f], best[f],
                                     scratch->residuals + f * length);
    }
    finish_fits(encoding, scratch, first, count);
}

static bool code_block(Task *task, size_t block, void *data, GError **error)
{
    const Encoding *encoding = data;
    const Coder *coder = encoding->coder;
    const size_t first = block * coder->block;
    const int count = (int)MIN((size_t)coder->block, encoding->count - first);
    Scratch *scratch = shelf_take(coder->scratch);
    if (!scratch)
        scratch = scratch_new(coder);
    if (coder->plan.gram)
        code_with_gram(encoding, scratch, first, count);
    else
        code_without_gram(encoding, scratch, first, count, task);
    shelf_put(coder->scratch, scratch);
    return task_check(task, error);
}

bool coder_split(const Coder *coder, const float *frames, size_t count, Rows *codes,
                 float *residuals, double *residual_energy, Task *task, GError **error)
{
    g_assert(codes->sparse && codes->width == coder->sparsity);
    const size_t blocks = (count + coder->block - 1) / coder->block;
    g_autofree double *energies = residuals || residual_energy ? g_new0(double, blocks) : NULL;
    Encoding encoding = {coder, frames, count, codes, rows_grow(codes, count), NULL, energies};
    encoding.residuals = residuals;
    if (!task_for(task, blocks, code_block, &encoding, error))
        return false;
    for (size_t block = 0; residual_energy && block < blocks; block++)
        *residual_energy += energies[block];
    return true;
}

bool coder_encode(const Coder *coder, const float *frames, size_t count, Rows *codes,
                  double *residual_energy, Task *task, GError **error)
{
    return coder_split(coder, frames, count, codes, NULL, residual_energy, task, error);
}
