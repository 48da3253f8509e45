/* The plain versions that the tuned code is judged by. */
#pragma once

#include "src/sparse/book.h"

/* The inner product, in double, of an atom of unit amplitude with `count` samples. */
double textbook_product(Atom atom, const float *signal, size_t count);

/* Subtracts the book, by the formula of book.h, from samples [first, first + count). */
void textbook_subtract(Book book, double *samples, int64_t first, size_t count);

/* The SRR of that resynthesis, inside the signal. */
double textbook_srr_db(Book book, const float *signal, size_t count);

/* Matching pursuit that transforms again every frame that an atom touches. An array of Atom. */
GArray *textbook_pursuit(Windows windows, const float *signal, size_t count, double srr_db);

/* How many of the atoms have amplitudes that account for `srr_db`. */
size_t textbook_count(Book book, const float *signal, size_t count, double srr_db);

static inline Book book_of(const GArray *atoms)
{
    return (Book){(const Atom *)(void *)atoms->data, atoms->len};
}
