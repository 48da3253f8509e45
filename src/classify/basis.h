/* Landmarks among scaled rows, and the RBF kernel exp(−gamma · distance²) from any row to each.
 * A Basis is immutable and counts its references. */
#pragma once

#include "src/classify/scaler.h"

enum { LANDMARKS_MAX = 4096 };

typedef struct Basis Basis;

/* Copies the landmarks, rounded to the 16 bits in which they are packed. */
Basis *basis_new(const Rows *landmarks, double gamma);
Basis *basis_ref(Basis *basis);
void basis_unref(Basis *basis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Basis, basis_unref)

const Rows *basis_landmarks(const Basis *basis);

/* The number of landmarks, rounded up to whole vectors. */
int basis_stride(const Basis *basis);

/* Writes [count][stride] kernel values, with zeros past the last landmark. */
void basis_apply(const Basis *basis, const Rows *rows, size_t first, size_t count, float *out);

GVariant *basis_pack(const Basis *basis);
Basis *basis_unpack(GVariant *packed, const Scaler *scaler);
