/* A filter on atoms, typed as words that must all hold:
 *     window>=4096   time=1:05..1:10   hz<300   amplitude>0.5   rank<=100
 * Any start of a name will do; scale and frequency are understood too. */
#pragma once

#include "src/base/error.h"
#include "src/sparse/book.h"

typedef enum { BY_WINDOW, BY_TIME, BY_FREQUENCY, BY_AMPLITUDE, BY_RANK, BY_COUNT } Criterion;

/* Both ends pass. Times and frequencies are the atoms' centres, amplitudes are without their sign,
 * and ranks count from 1. */
typedef struct {
    double least[BY_COUNT], most[BY_COUNT];
    bool narrows;
} Sieve;

/* An empty text passes everything. */
bool sieve_parse(const char *text, Sieve *sieve, GError **error);

bool sieve_passes(const Sieve *sieve, Atom atom, size_t rank, int rate);
