#include "src/classify/lesson.h"

#include <math.h>

enum { RATE_STEPS = 12 };

/* One class's part in a draw. */
typedef struct {
    size_t rows, quota;
    double rate;     /* a row's chance is rate · appeal, or 1 if that is more */
    double position; /* the sum of the chances so far; a row is drawn as it passes 1 */
    double weight;
} Stratum;

static float appeal_of(const float *appeal, size_t row)
{
    return appeal ? appeal[row] : 1;
}

/* What small classes cannot use goes to the others. */
static void share_out(Stratum *strata, int classes, size_t size)
{
    for (size_t left = MAX(size, (size_t)classes);;) {
        size_t wanting = 0;
        for (int c = 0; c < classes; c++)
            wanting += strata[c].quota < strata[c].rows;
        if (wanting == 0 || left < wanting)
            return;
        const size_t each = left / wanting;
        for (int c = 0; c < classes; c++) {
            const size_t taken = MIN(each, strata[c].rows - strata[c].quota);
            strata[c].quota += taken;
            left -= taken;
        }
    }
}

static double chance_of(const Stratum *stratum, float appeal)
{
    if (appeal == 0)
        return 0;
    const double chance = stratum->rate * appeal;
    return stratum->quota == stratum->rows || chance > 1 ? 1 : chance;
}

/* Raises each rate from below until the chances add up to the quota. */
static void find_rates(Stratum *strata, const Examples *examples, const float *appeal)
{
    for (int c = 0; c < examples->classes; c++)
        strata[c].rate = (double)strata[c].quota / (double)MAX(strata[c].rows, 1);
    for (int step = 0; appeal && step < RATE_STEPS; step++) {
        for (size_t row = 0; row < examples->rows->count; row++) {
            Stratum *stratum = &strata[examples->labels[row]];
            stratum->position += chance_of(stratum, appeal[row]);
        }
        for (int c = 0; c < examples->classes; c++) {
            if (strata[c].rows)
                strata[c].rate *= (double)strata[c].quota / strata[c].position;
            strata[c].position = 0;
        }
    }
}

/* The weights add up to the number of rows that the sample stands for with its most appealing rows
 * counted once. So dropping easy rows leaves the meaning of a cost as it was. */
static void balance(Lesson *lesson, const Stratum *strata)
{
    double total = 0;
    int present = 0;
    for (int c = 0; c < lesson->classes; c++) {
        total += fmin(strata[c].rate, 1) * (double)strata[c].rows;
        present += strata[c].rows > 0;
    }
    for (size_t row = 0; row < lesson->rows->count; row++)
        lesson->weights[row] *= (float)(total / present / strata[lesson->labels[row]].weight);
}

Lesson *lesson_draw(const Examples *examples, const Scaler *scaler, const float *appeal,
                    size_t size, Random random)
{
    const Rows *rows = examples->rows;
    g_autofree Stratum *strata = g_new0(Stratum, examples->classes);
    for (size_t row = 0; row < rows->count; row++)
        strata[examples->labels[row]].rows += appeal_of(appeal, row) > 0;
    share_out(strata, examples->classes, size);
    find_rates(strata, examples, appeal);
    size_t most = 0;
    for (int c = 0; c < examples->classes; c++) {
        strata[c].position = 0.01 + 0.98 * random_uniform(&random);
        most += strata[c].quota;
    }

    Lesson *lesson = g_new(Lesson, 1);
    *lesson = (Lesson){rows_new_like(rows), g_new0(int, most), g_new0(float, most),
                       g_new0(float, most), examples->classes, scaler ? scaler->energy : 1};
    for (size_t row = 0; row < rows->count && lesson->rows->count < most; row++) {
        Stratum *stratum = &strata[examples->labels[row]];
        const double chance = chance_of(stratum, appeal_of(appeal, row));
        stratum->position += chance;
        if (stratum->position < 1)
            continue;
        stratum->position -= 1;
        stratum->weight += 1 / chance;
        const size_t at = lesson->rows->count;
        lesson->labels[at] = examples->labels[row];
        lesson->weights[at] = (float)(1 / chance);
        lesson->appeal[at] = appeal_of(appeal, row);
        if (scaler)
            scaler_append(scaler, rows, row, lesson->rows);
        else
            rows_append(lesson->rows, rows, row, 1);
    }
    balance(lesson, strata);
    return lesson;
}

void lesson_free(Lesson *lesson)
{
    if (!lesson)
        return;
    rows_free(lesson->rows);
    g_free(lesson->labels);
    g_free(lesson->weights);
    g_free(lesson->appeal);
    g_free(lesson);
}

Basis *lesson_basis(const Lesson *lesson, size_t count, double gamma, Random random)
{
    const Examples examples = {lesson->rows, lesson->labels, .classes = lesson->classes};
    g_autoptr(Lesson) drawn = lesson_draw(&examples, NULL, lesson->appeal, count, random);
    return basis_new(drawn->rows, gamma / lesson->energy);
}
