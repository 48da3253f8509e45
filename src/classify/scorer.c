#include "src/classify/scorer.h"

#include "src/base/pack.h"

enum { BLOCK_ROWS = 32 };

/* Far above any trained weight, and low enough that no score overflows. */
static const float WEIGHT_MAX = 1e15F;

static bool has_linear_part(const Basis *basis)
{
    return !basis || basis_landmarks(basis)->sparse;
}

static int input_count(const Basis *basis, int columns)
{
    return (basis ? basis_stride(basis) : 0) + (has_linear_part(basis) ? columns : 0);
}

static size_t weight_count(int inputs, int outputs)
{
    return (size_t)outputs * (size_t)(inputs + 1);
}

Scorer *scorer_new(Basis *basis, int columns, int outputs)
{
    const int inputs = input_count(basis, columns);
    const Scorer scorer = {
        basis_ref(basis), columns, inputs, outputs, g_new0(float, weight_count(inputs, outputs)),
        maths_kernels()};
    return g_memdup2(&scorer, sizeof scorer);
}

void scorer_free(Scorer *scorer)
{
    if (!scorer)
        return;
    basis_unref(scorer->basis);
    g_free(scorer->weights);
    g_free(scorer);
}

Scorer *scorer_part(const Scorer *scorer, int first, int outputs)
{
    Scorer *part = scorer_new(scorer->basis, scorer->columns, outputs);
    memcpy(part->weights, scorer_weights(scorer, first),
           weight_count(part->inputs, outputs) * sizeof(float));
    return part;
}

/* Adds the products of `inputs` with the weights from number `first` on. */
static void add_products(const Scorer *scorer, const Rows *inputs, int first, float *scores)
{
    /* The weights of many classes outgrow the cache, so they are read once for a block of rows. */
    for (size_t from = 0; from < inputs->count; from += BLOCK_ROWS)
        for (int output = 0; output < scorer->outputs; output++)
            for (size_t row = from; row < MIN(from + BLOCK_ROWS, inputs->count); row++)
                scores[row * scorer->outputs + output] +=
                    row_dot(scorer->maths, inputs, row, scorer_weights(scorer, output) + first);
}

static void add_kernel_part(const Scorer *scorer, const Rows *rows, float *scores)
{
    const int stride = basis_stride(scorer->basis);
    Rows block = {.columns = stride, .width = stride};
    block.values = cpu_floats(MIN(rows->count, BLOCK_ROWS) * (size_t)stride);
    for (size_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        block.count = MIN(rows->count - first, BLOCK_ROWS);
        basis_apply(scorer->basis, rows, first, block.count, block.values);
        add_products(scorer, &block, 0, scores + first * (size_t)scorer->outputs);
    }
    free(block.values);
}

void scorer_add(const Scorer *scorer, const Rows *rows, float *scores)
{
    if (scorer->basis)
        add_kernel_part(scorer, rows, scores);
    if (has_linear_part(scorer->basis))
        add_products(scorer, rows, scorer->inputs - scorer->columns, scores);
    for (size_t row = 0; row < rows->count; row++)
        for (int output = 0; output < scorer->outputs; output++)
            *scores++ += scorer_weights(scorer, output)[scorer->inputs];
}

GVariant *scorer_pack(const Scorer *scorer)
{
    return g_variant_new(
        "(m@(dianai)@au)", scorer->basis ? basis_pack(scorer->basis) : NULL,
        pack_floats(scorer->weights, weight_count(scorer->inputs, scorer->outputs)));
}

Scorer *scorer_unpack(GVariant *packed, const Scaler *scaler, int outputs)
{
    g_autoptr(GVariant) packed_basis = NULL, packed_weights = NULL;
    g_variant_get(packed, "(m@(dianai)@au)", &packed_basis, &packed_weights);
    g_autoptr(Basis) basis = packed_basis ? basis_unpack(packed_basis, scaler) : NULL;
    size_t count;
    const float *weights = unpack_floats(packed_weights, &count);
    if ((packed_basis && !basis) ||
        count != weight_count(input_count(basis, scaler->columns), outputs))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(weights[i]) <= WEIGHT_MAX))
            return NULL;
    Scorer *scorer = scorer_new(basis, scaler->columns, outputs);
    memcpy(scorer->weights, weights, count * sizeof *weights);
    return scorer;
}
