/* The RBF SVM, on landmarks drawn mostly from the rows that the inner splits found hard: those are
 * the ones that an exact solver would keep as support vectors. */
#include "src/classify/nystrom.h"

enum { ROUGH_LANDMARKS = 384, USUAL_LANDMARKS = 1024, WIDE_LANDMARKS = 1536, WIDE_COLUMNS = 64 };

/* Sparse landmarks cannot span many thousands of columns, so their kernel gets a linear term. */
static const double LINEAR_SHARE = 0.2;

static size_t landmark_count(const Rows *rows, Hyper hyper, bool rough)
{
    const size_t usual = rows->width > WIDE_COLUMNS ? WIDE_LANDMARKS : USUAL_LANDMARKS;
    const size_t count = isnan(hyper.landmarks) ? usual : (size_t)hyper.landmarks;
    return rough ? MIN(count, ROUGH_LANDMARKS) : count;
}

static size_t rbf_row_size(const Rows *rows, Hyper hyper, bool rough)
{
    /* More landmarks than usual get more memory, since fewer rows would undo their gain. */
    const size_t landmarks = MIN(landmark_count(rows, hyper, rough), USUAL_LANDMARKS);
    return MAX(landmarks, plain_row_size(rows, hyper, rough));
}

static Scorer *fit_rbf(const Lesson *lesson, const Fit *fit, Hyper *hyper, Task *task,
                       GError **error)
{
    g_autoptr(Basis) basis = lesson_basis(lesson, landmark_count(lesson->rows, *hyper, fit->rough),
                                          hyper->gamma, fit->random);
    *hyper = (Hyper){NAN, hyper->gamma, NAN, (double)basis_landmarks(basis)->count};
    const float extra_gain = lesson->rows->sparse ? (float)(LINEAR_SHARE / lesson->energy) : 0;
    const Margins margins = {lesson->rows, lesson, .biased = true, .extra_gain = extra_gain};
    return nystrom_solve(basis, margins, fit, task, error);
}

const ClassifierKind rbf_kind = {
    .name = "svm",
    .columns_max = SPARSE_COLUMNS_MAX,
    .costs = {3, {1, 3, 9}, 3},
    .gammas = {3, {0.3, 1, 3}, 1},
    .has_margin = true,
    .row_size = rbf_row_size,
    .fit = fit_rbf,
};
