/* The classes' means, and the covariance about them, pooled with every class weighing the same. */
#pragma once

#include "src/classify/lesson.h"

/* Beyond this, factorising the covariance could not be cancelled within a second. */
enum { SCATTER_COLUMNS_MAX = 3000 };

typedef struct {
    int columns, classes;
    double *means;      /* [classes][columns] */
    double *covariance; /* [columns][columns], shrunk towards a multiple of the identity */
    double shrinkage;
} Scatter;

/* A shrinkage of NAN is estimated by Ledoit and Wolf's formula. */
Scatter *scatter_new(const Lesson *lesson, double shrinkage, const Task *task, GError **error);
void scatter_free(Scatter *scatter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scatter, scatter_free)

/* The inverse covariance times each class's mean, as [classes][columns]; the caller frees it. */
double *scatter_directions(const Scatter *scatter, const Task *task, GError **error);

double dot_doubles(const double *a, const double *b, int count);
