#include "src/sparse/dictionary.h"

#include "src/base/fft.h"
#include "src/base/maths.h"
#include "src/base/pack.h"

#include <stdlib.h>
#include <string.h>

#define PACKED_PART "(ayiiidau)"

static void clear_part(void *part)
{
    g_array_unref(((DictionaryPart *)part)->curve);
}

Dictionary *dictionary_new(int frame, int rate)
{
    Dictionary *dictionary = g_new(Dictionary, 1);
    *dictionary = (Dictionary){rows_new(frame), rate, g_ptr_array_new_with_free_func(g_free),
                               g_array_new(false, false, sizeof(DictionaryPart))};
    g_array_set_clear_func(dictionary->parts, clear_part);
    return dictionary;
}

void dictionary_free(Dictionary *dictionary)
{
    if (!dictionary)
        return;
    rows_free(dictionary->atoms);
    g_ptr_array_unref(dictionary->classes);
    g_array_unref(dictionary->parts);
    g_free(dictionary);
}

static DictionaryPart part_at(const Dictionary *dictionary, size_t index)
{
    return g_array_index(dictionary->parts, DictionaryPart, index);
}

static Rows atoms_from(const Rows *atoms, int first, int count)
{
    return (Rows){.columns = atoms->columns,
                  .width = atoms->width,
                  .count = (size_t)count,
                  .values = rows_values(atoms, (size_t)first)};
}

void dictionary_add(Dictionary *dictionary, const char *class, const Rows *atoms,
                    DictionaryPart part)
{
    GPtrArray *classes = dictionary->classes;
    if (!classes->len || !g_str_equal(classes->pdata[classes->len - 1], class))
        g_ptr_array_add(classes, g_strdup(class));
    part.class = (int)classes->len - 1;
    part.first = (int)dictionary->atoms->count;
    part.atoms = (int)atoms->count;
    if (!part.curve)
        part.curve = g_array_new(false, false, sizeof(float));
    g_array_append_val(dictionary->parts, part);
    rows_append(dictionary->atoms, atoms, 0, atoms->count);
}

static bool fits_limits(const Rows *atoms)
{
    return atoms->count >= 1 && atoms->count <= DICTIONARY_MOST_ATOMS && !atoms->sparse &&
           atoms->columns <= DICTIONARY_LONGEST_ATOM;
}

Dictionary *dictionary_of_atoms(const Rows *atoms, int rate, const char *origin, GError **error)
{
    if (!fits_limits(atoms)) {
        fail(error, "%s: holds %zu atoms of %d samples; a dictionary has 1 to %d of at most %d",
             origin, atoms->count, atoms->columns, DICTIONARY_MOST_ATOMS, DICTIONARY_LONGEST_ATOM);
        return NULL;
    }
    g_autoptr(Dictionary) dictionary = dictionary_new(atoms->columns, rate);
    dictionary_add(dictionary, "all", atoms, (DictionaryPart){.relative_residual = NAN});
    const MathsKernels *maths = maths_kernels();
    for (size_t a = 0; a < atoms->count; a++) {
        float *atom = rows_values(dictionary->atoms, a);
        const double norm = sqrt(maths->energy(atom, (size_t)atoms->columns));
        if (!(norm > 1e-30 && norm < 1e30)) {
            fail(error, "%s: the atom in row %zu (counting from 0) is %s", origin, a,
                 norm < 1 ? "all zeros" : "not finite");
            return NULL;
        }
        if (fabs(norm - 1) > 1e-5) /* so that an exported dictionary reads back bit for bit */
            maths->rescale(atom, (float)(1 / norm), atom, 0, (size_t)atoms->columns);
    }
    return g_steal_pointer(&dictionary);
}

Dictionary *dictionary_of_class(const Dictionary *dictionary, int class)
{
    Dictionary *own = dictionary_new(dictionary->atoms->columns, dictionary->rate);
    for (size_t p = 0; p < dictionary->parts->len; p++) {
        DictionaryPart part = part_at(dictionary, p);
        if (part.class != class)
            continue;
        const Rows atoms = atoms_from(dictionary->atoms, part.first, part.atoms);
        part.curve = g_array_ref(part.curve);
        dictionary_add(own, dictionary->classes->pdata[class], &atoms, part);
    }
    return own;
}

int dictionary_atom_class(const Dictionary *dictionary, int atom)
{
    size_t p = 0;
    while (atom >= part_at(dictionary, p).first + part_at(dictionary, p).atoms)
        p++;
    return part_at(dictionary, p).class;
}

Hash dictionary_hash(const Dictionary *dictionary)
{
    const Rows *atoms = dictionary->atoms;
    Hash hash = hash_number(hash_number(hash_of("dictionary"), dictionary->rate), atoms->columns);
    for (size_t p = 0; p < dictionary->parts->len; p++)
        hash = hash_number(hash_number(hash, part_at(dictionary, p).class),
                           part_at(dictionary, p).atoms);
    return hash_bytes(hash, atoms->values, atoms->count * (size_t)atoms->width * sizeof(float));
}

float *dictionary_centroids_hz(const Dictionary *dictionary)
{
    const Rows *atoms = dictionary->atoms;
    const int length = atoms->columns, points = 2 * length;
    Fft *fft = fft_new_real(points);
    float *windowed = cpu_floats((size_t)points), *spectrum = cpu_floats((size_t)points + 2);
    float *centroids = g_new(float, atoms->count);
    for (size_t a = 0; a < atoms->count; a++) {
        /* Without a window, the atom's cut ends would pull every centroid upwards. */
        for (int i = 0; i < length; i++)
            windowed[i] = rows_values(atoms, a)[i] * (float)sin(G_PI * (i + 0.5) / length);
        fft_run_real(fft, windowed, spectrum);
        double total = 1e-30, moment = 0;
        for (int bin = 0; bin <= length; bin++) {
            const double power = pow(spectrum[2 * bin], 2) + pow(spectrum[2 * bin + 1], 2);
            total += power;
            moment += power * bin;
        }
        centroids[a] = (float)(moment / total * dictionary->rate / points);
    }
    free(windowed);
    free(spectrum);
    fft_free(fft);
    return centroids;
}

Table *dictionary_table(const Dictionary *dictionary)
{
    Table *table = table_new("class,part:0,atoms:0,frames:0,relative_residual:4,replaced:0");
    for (size_t p = 0, number = 0; p < dictionary->parts->len; p++) {
        const DictionaryPart part = part_at(dictionary, p);
        number = p && part_at(dictionary, p - 1).class == part.class ? number + 1 : 1;
        table_put_text(table, dictionary->classes->pdata[part.class]);
        table_put_number(table, (double)number);
        table_put_number(table, part.atoms);
        table_put_number(table, part.frames);
        table_put_number(table, part.relative_residual);
        table_put_number(table, part.replaced);
    }
    return table;
}

GVariant *dictionary_pack(const Dictionary *dictionary)
{
    GVariantBuilder parts;
    g_variant_builder_init(&parts, G_VARIANT_TYPE("a" PACKED_PART));
    for (size_t p = 0; p < dictionary->parts->len; p++) {
        const DictionaryPart part = part_at(dictionary, p);
        g_variant_builder_add(
            &parts, "(^ayiiid@au)", dictionary->classes->pdata[part.class], part.atoms, part.frames,
            part.replaced, part.relative_residual,
            pack_floats((const float *)(void *)part.curve->data, part.curve->len));
    }
    return g_variant_new("(iva" PACKED_PART ")", dictionary->rate, rows_pack(dictionary->atoms),
                         &parts);
}

static bool has_unit_atoms(const Rows *atoms)
{
    const MathsKernels *maths = maths_kernels();
    for (size_t a = 0; a < atoms->count; a++)
        if (!(fabs(maths->energy(rows_values(atoms, a), (size_t)atoms->columns) - 1) < 1e-2))
            return false;
    return true;
}

Dictionary *dictionary_unpack(GVariant *packed)
{
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE("(iva" PACKED_PART ")")))
        return NULL;
    int rate;
    g_autoptr(GVariant) packed_atoms = NULL, parts = NULL;
    g_variant_get(packed, "(iv@a" PACKED_PART ")", &rate, &packed_atoms, &parts);
    g_autoptr(Rows) atoms = rows_unpack(packed_atoms);
    if (!atoms || !fits_limits(atoms) || !has_unit_atoms(atoms) || rate < 1000 || rate > 768000)
        return NULL;
    g_autoptr(Dictionary) dictionary = dictionary_new(atoms->columns, rate);
    for (size_t p = 0; p < g_variant_n_children(parts); p++) {
        DictionaryPart part = {0};
        g_autofree char *class = NULL;
        g_autoptr(GVariant) curve = NULL;
        g_variant_get_child(parts, p, "(^ayiiid@au)", &class, &part.atoms, &part.frames,
                            &part.replaced, &part.relative_residual, &curve);
        const size_t first = dictionary->atoms->count;
        if (part.atoms < 1 || (size_t)part.atoms > atoms->count - first)
            return NULL;
        size_t passes;
        const float *residuals = unpack_floats(curve, &passes);
        part.curve = g_array_append_vals(g_array_new(false, false, sizeof(float)), residuals,
                                         (unsigned)passes);
        const Rows run = atoms_from(atoms, (int)first, part.atoms);
        dictionary_add(dictionary, class, &run, part);
    }
    return dictionary->atoms->count == atoms->count ? g_steal_pointer(&dictionary) : NULL;
}
