#include "src/classify/basis_kernels.h"

#include "src/base/vector.h"

/* A tile of sums fills about half the vector registers. */
enum { TILE_ROWS = 4, TILE_VECS = LANES == 16 ? 4 : 2 };

static inline void multiply_tile(const float *const rows[TILE_ROWS], size_t columns,
                                 const float *panel, float *const out[TILE_ROWS], size_t place)
{
    Vec sums[TILE_ROWS][TILE_VECS] = {0};
    for (size_t i = 0; i < columns; i++, panel += PANEL) {
#pragma GCC unroll 4
        for (int r = 0; r < TILE_ROWS; r++)
#pragma GCC unroll 4
            for (int v = 0; v < TILE_VECS; v++)
                sums[r][v] += rows[r][i] * vec_load(panel + v * LANES);
    }
#pragma GCC unroll 4
    for (int r = 0; r < TILE_ROWS; r++)
#pragma GCC unroll 4
        for (int v = 0; v < TILE_VECS; v++)
            vec_store(out[r] + place + v * LANES, sums[r][v]);
}

static void products(const float *rows, size_t count, size_t columns, const float *panels,
                     size_t panel_count, float *out)
{
    for (size_t p = 0; p < panel_count; p++)
        for (size_t first = 0; first < count; first += TILE_ROWS) {
            const float *from[TILE_ROWS];
            float *to[TILE_ROWS];
            /* A short tile repeats its last row. */
            for (size_t r = 0; r < TILE_ROWS; r++) {
                const size_t row = first + r < count ? first + r : count - 1;
                from[r] = rows + row * columns;
                to[r] = out + (row * panel_count + p) * PANEL;
            }
            for (size_t place = 0; place < PANEL; place += TILE_VECS * LANES)
                multiply_tile(from, columns, panels + p * columns * PANEL + place, to, place);
        }
}

static void exponents(float *values, float gamma, float energy, const float *energies, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const Vec distance = energy + vec_load(energies + i) - 2 * vec_load(values + i);
        vec_store(values + i, -gamma * vec_max(distance, (Vec){0}));
    }
}

const BasisKernels KERNELS_NAME(basis_baseline, basis_avx2, basis_avx512) = {products, exponents};
