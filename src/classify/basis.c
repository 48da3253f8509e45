#include "src/classify/basis.h"

#include "src/base/maths.h"
#include "src/base/pack.h"
#include "src/classify/basis_kernels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_UNIT = 1024 };
G_STATIC_ASSERT(SCALED_MAX <= INT16_MAX / STEPS_PER_UNIT);

static const double GAMMA_MAX = 1e7;

typedef struct {
    int landmark;
    float value;
} Entry;

struct Basis {
    atomic_int references;
    Rows *landmarks;
    float gamma;
    int stride;
    float *energies; /* [stride] */
    float *panels;   /* of dense landmarks */
    Entry *entries;  /* of sparse landmarks, by column */
    size_t *starts;  /* [columns + 1], into `entries` */
    const BasisKernels *kernels;
    const MathsKernels *maths;
};

static void lay_out_panels(Basis *basis)
{
    const Rows *landmarks = basis->landmarks;
    const size_t columns = (size_t)landmarks->columns;
    basis->panels = cpu_floats((size_t)basis->stride * columns);
    for (size_t j = 0; j < landmarks->count; j++)
        for (size_t i = 0; i < columns; i++)
            basis->panels[(j / PANEL * columns + i) * PANEL + j % PANEL] =
                rows_values(landmarks, j)[i];
}

static void index_by_column(Basis *basis)
{
    const Rows *landmarks = basis->landmarks;
    const size_t size = landmarks->count * (size_t)landmarks->width;
    basis->starts = g_new0(size_t, landmarks->columns + 1);
    basis->entries = g_new(Entry, size);
    for (size_t i = 0; i < size; i++)
        basis->starts[landmarks->indices[i]] += landmarks->values[i] != 0;
    for (int column = 0; column < landmarks->columns; column++)
        basis->starts[column + 1] += basis->starts[column];
    for (size_t i = 0; i < size; i++)
        if (landmarks->values[i] != 0)
            basis->entries[--basis->starts[landmarks->indices[i]]] =
                (Entry){(int)(i / (size_t)landmarks->width), landmarks->values[i]};
}

Basis *basis_new(const Rows *landmarks, double gamma)
{
    g_assert(landmarks->count >= 1 && landmarks->count <= LANDMARKS_MAX);
    Basis *basis = g_new0(Basis, 1);
    atomic_init(&basis->references, 1);
    basis->gamma = (float)gamma;
    basis->stride = ((int)landmarks->count + PANEL - 1) / PANEL * PANEL;
    basis->kernels = basis_kernels();
    basis->maths = maths_kernels();
    basis->landmarks = rows_new_like(landmarks);
    rows_append(basis->landmarks, landmarks, 0, landmarks->count);
    basis->energies = cpu_floats(basis->stride);
    for (size_t j = 0; j < landmarks->count; j++) {
        float *values = rows_values(basis->landmarks, j);
        for (int i = 0; i < landmarks->width; i++)
            values[i] = (float)lrintf(values[i] * STEPS_PER_UNIT) / STEPS_PER_UNIT;
        basis->energies[j] = basis->maths->dot(values, values, landmarks->width);
    }
    if (landmarks->sparse)
        index_by_column(basis);
    else
        lay_out_panels(basis);
    return basis;
}

Basis *basis_ref(Basis *basis)
{
    if (basis)
        basis->references++;
    return basis;
}

void basis_unref(Basis *basis)
{
    if (!basis || --basis->references > 0)
        return;
    rows_free(basis->landmarks);
    free(basis->energies);
    free(basis->panels);
    g_free(basis->entries);
    g_free(basis->starts);
    g_free(basis);
}

const Rows *basis_landmarks(const Basis *basis)
{
    return basis->landmarks;
}

int basis_stride(const Basis *basis)
{
    return basis->stride;
}

static void sparse_products(const Basis *basis, const Rows *rows, size_t row, float *out)
{
    memset(out, 0, (size_t)basis->stride * sizeof *out);
    for (int i = 0; i < rows->width; i++) {
        const float value = rows_values(rows, row)[i];
        const size_t *start = basis->starts + rows_indices(rows, row)[i];
        for (size_t e = start[0]; value != 0 && e < start[1]; e++)
            out[basis->entries[e].landmark] += value * basis->entries[e].value;
    }
}

void basis_apply(const Basis *basis, const Rows *rows, size_t first, size_t count, float *out)
{
    const size_t stride = (size_t)basis->stride, used = basis->landmarks->count;
    if (!rows->sparse)
        basis->kernels->products(rows_values(rows, first), count, rows->columns, basis->panels,
                                 stride / PANEL, out);
    for (size_t row = first; row < first + count; row++, out += stride) {
        if (rows->sparse)
            sparse_products(basis, rows, row, out);
        const float *values = rows_values(rows, row);
        const float energy = basis->maths->dot(values, values, rows->width);
        basis->kernels->exponents(out, basis->gamma, energy, basis->energies, stride);
        basis->maths->exp(out, stride);
        memset(out + used, 0, (stride - used) * sizeof *out);
    }
}

GVariant *basis_pack(const Basis *basis)
{
    const Rows *landmarks = basis->landmarks;
    const size_t size = landmarks->count * (size_t)landmarks->width;
    g_autofree int16_t *steps = g_new(int16_t, size);
    for (size_t i = 0; i < size; i++)
        steps[i] = (int16_t)(landmarks->values[i] * STEPS_PER_UNIT);
    return g_variant_new(
        "(di@an@ai)", (double)basis->gamma, landmarks->width,
        g_variant_new_fixed_array(G_VARIANT_TYPE_INT16, steps, size, sizeof *steps),
        pack_ints(landmarks->indices, landmarks->sparse ? size : 0));
}

Basis *basis_unpack(GVariant *packed, const Scaler *scaler)
{
    double gamma;
    int width;
    g_autoptr(GVariant) packed_steps = NULL, packed_indices = NULL;
    g_variant_get(packed, "(di@an@ai)", &gamma, &width, &packed_steps, &packed_indices);
    size_t size, index_count;
    const int16_t *steps = g_variant_get_fixed_array(packed_steps, &size, sizeof *steps);
    const int32_t *indices = unpack_ints(packed_indices, &index_count);
    if (!(gamma >= 0 && gamma <= GAMMA_MAX) || width < 1 || width > DENSE_COLUMNS_MAX ||
        size == 0 || size % (size_t)width || size / (size_t)width > LANDMARKS_MAX ||
        index_count != (scaler->sparse ? size : 0) || (!scaler->sparse && width != scaler->columns))
        return NULL;

    g_autoptr(Rows) landmarks =
        scaler->sparse ? rows_new_sparse(scaler->columns, width) : rows_new(width);
    rows_grow(landmarks, size / (size_t)width);
    for (size_t i = 0; i < size; i++)
        landmarks->values[i] = (float)steps[i] / STEPS_PER_UNIT;
    for (size_t i = 0; i < index_count; i++) {
        if (indices[i] < 0 || indices[i] >= scaler->columns)
            return NULL;
        landmarks->indices[i] = indices[i];
    }
    return basis_new(landmarks, gamma);
}
