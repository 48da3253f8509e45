/* A learned dictionary: the union of parts, each of which K-SVD learned from one class's audio. */
#pragma once

#include "src/base/error.h"
#include "src/base/hash.h"
#include "src/base/rows.h"
#include "src/base/table.h"

enum {
    DICTIONARY_MOST_ATOMS = 200000,
    DICTIONARY_LONGEST_ATOM = 8192,
    DICTIONARY_MOST_LEARNED_VALUES = 1 << 26
};

/* A run of atoms. A class's parts are consecutive. */
typedef struct {
    int class, first, atoms;
    int frames, replaced;
    double relative_residual; /* NAN for imported atoms */
    GArray *curve;            /* float: the relative residual after each pass */
} DictionaryPart;

typedef struct {
    Rows *atoms; /* one unit-norm atom a row */
    int rate;
    GPtrArray *classes; /* names */
    GArray *parts;      /* DictionaryPart */
} Dictionary;

Dictionary *dictionary_new(int frame, int rate);
void dictionary_free(Dictionary *dictionary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dictionary, dictionary_free)

/* Appends atoms to the last class, or to a new one if the name differs. Takes `part.curve`, which
 * may be NULL, and fills in the part's class and place. */
void dictionary_add(Dictionary *dictionary, const char *class, const Rows *atoms,
                    DictionaryPart part);

/* One unnamed class of these atoms, scaled to unit norm. `origin` names them in errors. */
Dictionary *dictionary_of_atoms(const Rows *atoms, int rate, const char *origin, GError **error);

Dictionary *dictionary_of_class(const Dictionary *dictionary, int class);
int dictionary_atom_class(const Dictionary *dictionary, int atom);
Hash dictionary_hash(const Dictionary *dictionary);

/* Each atom's spectral centroid, in Hz; the caller frees them. */
float *dictionary_centroids_hz(const Dictionary *dictionary);

/* class, part, atoms, frames, relative_residual, replaced */
Table *dictionary_table(const Dictionary *dictionary);

GVariant *dictionary_pack(const Dictionary *dictionary);
Dictionary *dictionary_unpack(GVariant *packed);
