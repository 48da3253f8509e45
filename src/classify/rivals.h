/* The classes that an SVM holds each row against, with a dual variable for each pair.
 *
 * With few classes those are all the others. With many, a row has a fixed number of places, so
 * that a visit costs the same however many there are. The places are filled by and by with the
 * classes that come nearest to the row's own, and one whose variable returns to 0 is free again. */
#pragma once

#include "src/base/random.h"

#include <glib.h>

static const float SET_ASIDE = -1; /* in place of a dual variable, which is then 0 */

typedef struct {
    int class; /* −1 in an empty place */
    float alpha;
} Rival;

typedef struct {
    int classes, places;
    Rival *rivals; /* [rows][places] */
} Rivals;

/* With many classes, each row starts with a few at random. */
Rivals rivals_new(const int *labels, size_t rows, int classes, Random random);
void rivals_clear(Rivals *rivals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rivals, rivals_clear)

static inline Rival *rivals_of(const Rivals *rivals, size_t row)
{
    return rivals->rivals + row * (size_t)rivals->places;
}

static inline bool rivals_are_all(const Rivals *rivals)
{
    return rivals->places == rivals->classes - 1;
}

bool rivals_have_room(const Rivals *rivals, size_t row);

/* Gives a few free places to the classes that the row's own leads by too little. `shortfalls` says
 * by how much, for each class, and is used up. */
void rivals_admit(const Rivals *rivals, size_t row, int label, float *shortfalls);
