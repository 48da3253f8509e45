/* A dictionary, shared by reference count between views and their loads. */
#pragma once

#include "src/sparse/dictionary.h"

typedef struct {
    Dictionary *dictionary;
    float *hz; /* each atom's centroid */
    int sparsity;
} Codebook;

Codebook *codebook_new(Dictionary *dictionary, int sparsity); /* takes the dictionary */
Codebook *codebook_ref(Codebook *codebook);                   /* both take NULL */
void codebook_unref(Codebook *codebook);
