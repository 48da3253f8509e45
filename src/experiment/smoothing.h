/* The likeliest sequence of a model's classes, by Viterbi's algorithm.
 *
 * A class stands for the things that it holds: speech+music for two, `other` for none. Each thing
 * gets evidence of its own, from all the classes that hold it, and pays for its own starts and
 * ends. So speech and music are detected separately, and yet no label arises that the model
 * lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LABEL_SILENCE "silence"
#define LABEL_OTHER "other"

/* Immutable, and may be shared between threads. */
typedef struct Smoother Smoother;

Smoother *smoother_new(const GPtrArray *classes);
void smoother_free(Smoother *smoother);

int smoother_classes(const Smoother *smoother);

/* The class that holds nothing, or −1. */
int smoother_background(const Smoother *smoother);

/* Turns one frame's probabilities into a log-likelihood for each class. */
void smoother_evidence(const Smoother *smoother, const float *probabilities, float *evidence);

typedef struct {
    const float *evidence; /* [count][classes] */
    const float *costs;    /* of one thing starting or ending where each step begins */
    size_t count;
} Trellis;

/* A class for each step; the caller frees it. */
int *smoother_path(const Smoother *smoother, Trellis trellis);

/* The probability of the class that `path` has throughout [from, to), against any other in its
 * place, on the mean evidence of the stretch. No other class would get more. */
double smoother_confidence(const Smoother *smoother, Trellis trellis, const int *path, size_t from,
                           size_t to, size_t least_steps);
