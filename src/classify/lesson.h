/* A scaled, weighted sample of the examples: what one fit learns from.
 *
 * The classes share the sample's size equally, as far as their rows allow. Within a class, a row's
 * chance is proportional to its appeal, and its weight makes up for that. Each class's weights have
 * the same sum. Rows are drawn at even steps, so every long clip and group has its share. */
#pragma once

#include "src/classify/basis.h"
#include "src/classify/classifier.h"

/* How many values the rows of the largest fit may hold. */
enum { LESSON_VALUES = 40 << 20 };

typedef struct {
    Rows *rows;
    int *labels;
    float *weights; /* about 1 */
    float *appeal;
    int classes;
    double energy; /* the scaler's */
} Lesson;

/* At most `size` rows, or one of each class if that is more. `appeal` is from 0, which leaves a row
 * out, to 1; NULL stands for all ones. Without a scaler, rows are copied as they are. */
Lesson *lesson_draw(const Examples *examples, const Scaler *scaler, const float *appeal,
                    size_t size, Random random);
void lesson_free(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_free)

/* A basis of at most `count` of the lesson's rows, drawn likewise. `gamma` is in Hyper's units. */
Basis *lesson_basis(const Lesson *lesson, size_t count, double gamma, Random random);
