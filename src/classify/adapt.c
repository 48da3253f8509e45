/* Adaptation adds a correction to the scores: an RBF SVM without a bias, on landmarks mostly among
 * the new rows, so that it fades away from them. New rows ask it for whatever their lead lacks.
 * Anchors, which are the old training rows that the classifier still holds, ask it to take nothing
 * from the lead that they have. */
#include "src/classify/nystrom.h"
#include "src/classify/trained.h"

enum { NEW_LANDMARKS = 512, NEW_ROWS_MAX = 20000, SCATTERED_ANCHORS = 2000 };

enum { STREAM_LESSON, STREAM_ANCHORS, STREAM_FIT };

static const double COST = 4, GAMMA = 1.5;
static const double SAFE_LOG_ODDS = 2.5; /* what counts as a full lead */
static const float EASY_APPEAL = 0.1F, ANCHOR_APPEAL = 0.3F;
static const float SCATTER = 0.35F;

/* An anchor weighs as much as two new rows, and more once there are over a thousand of those. */
static float anchor_weight(size_t new_rows)
{
    return 2 * fmaxf(1, (float)new_rows / 1000);
}

/* Appends anchors to the lesson, without labels. They may be wider or narrower than its rows. */
static void add_anchors(Lesson *lesson, const Basis *basis)
{
    if (!basis)
        return;
    const Rows *anchors = basis_landmarks(basis);
    const size_t kept = lesson->rows->count;
    Rows shape = *lesson->rows;
    shape.width = MAX(shape.width, anchors->width);
    Rows *joined = rows_new_like(&shape);
    rows_grow(joined, kept + anchors->count);
    for (size_t row = 0; row < joined->count; row++) {
        const Rows *from = row < kept ? lesson->rows : anchors;
        const size_t at = row < kept ? row : row - kept, width = (size_t)from->width;
        memcpy(rows_values(joined, row), rows_values(from, at), width * sizeof(float));
        if (from->sparse)
            memcpy(rows_indices(joined, row), rows_indices(from, at), width * sizeof(int32_t));
    }
    rows_free(lesson->rows);
    lesson->rows = joined;
}

/* Fills the gaps between dense anchors, which start at row `first`, with more: each is an anchor
 * moved by a part of the difference between two others, and so varies as the old rows did. */
static void scatter_anchors(Rows *rows, size_t first, Random random)
{
    const size_t count = rows->count - first;
    if (rows->sparse || count == 0)
        return;
    for (size_t row = rows_grow(rows, SCATTERED_ANCHORS); row < rows->count; row++) {
        const float *anchor = rows_values(rows, first + random_below(&random, count));
        const float *from = rows_values(rows, first + random_below(&random, count));
        const float *to = rows_values(rows, first + random_below(&random, count));
        for (int i = 0; i < rows->width; i++) {
            const float value = anchor[i] + SCATTER * (to[i] - from[i]);
            rows_values(rows, row)[i] = CLAMP(value, -SCALED_MAX, SCALED_MAX);
        }
    }
}

/* Labels the anchors as the base does, and returns every row's targets. */
static float *set_targets(const Classifier *base, Lesson *lesson, size_t new_rows, double unit)
{
    const size_t count = lesson->rows->count;
    const int classes = base->classes;
    lesson->labels = g_renew(int, lesson->labels, count);
    lesson->weights = g_renew(float, lesson->weights, count);
    lesson->appeal = g_renew(float, lesson->appeal, count);
    g_autofree float *scores = g_new0(float, count *classes);
    for (int i = 0; i < base->scorer_count; i++)
        scorer_add(base->scorers[i], lesson->rows, scores);

    float *targets = g_new(float, count *classes);
    for (size_t row = 0; row < count; row++) {
        const float *own = scores + row * classes;
        const bool anchor = row >= new_rows;
        if (anchor) {
            lesson->labels[row] = classifier_best(own, classes);
            lesson->weights[row] = anchor_weight(new_rows);
        }
        const int label = lesson->labels[row];
        for (int c = 0; c < classes; c++) {
            const float lack = FULL_LEAD - (float)((own[label] - own[c]) / unit);
            targets[row * classes + c] = anchor ? 0 : lack;
        }
        const bool hard = score_lead(own, classes, label) < FULL_LEAD * unit;
        lesson->appeal[row] = anchor ? ANCHOR_APPEAL : hard ? 1 : EASY_APPEAL;
    }
    return targets;
}

static bool can_adapt(const Classifier *base, const Examples *examples, const Task *task,
                      GError **error)
{
    g_assert(examples->classes == base->classes);
    if (examples->rows->count == 0)
        return fail(error, "there are no frames to adapt to");
    if (base->scorer_count == SCORERS_MAX)
        return fail(error,
                    "this model has been adapted %d times, which is the limit; adapt the "
                    "original to all the corrections at once",
                    SCORERS_MAX - 1);
    if (!scaler_accepts(base->scaler, examples->rows, error))
        return false;
    /* Only for its check that the values are finite. */
    g_autoptr(Scaler) checked = scaler_fit(examples->rows, task, error);
    return checked != NULL;
}

Classifier *classifier_adapt(const Classifier *base, const Examples *examples, Random random,
                             Task *task, GError **error)
{
    if (!can_adapt(base, examples, task, error))
        return NULL;
    g_autoptr(Lesson) lesson =
        lesson_draw(examples, base->scaler, NULL, NEW_ROWS_MAX, random_nth(&random, STREAM_LESSON));
    const size_t new_rows = lesson->rows->count;
    add_anchors(lesson, base->anchors);
    for (int i = 0; i < base->scorer_count; i++)
        add_anchors(lesson, base->scorers[i]->basis);
    scatter_anchors(lesson->rows, new_rows, random_nth(&random, STREAM_ANCHORS));
    const double unit = SAFE_LOG_ODDS / base->calibration.row / FULL_LEAD;
    g_autofree float *targets = set_targets(base, lesson, new_rows, unit);

    const Fit fit = {&COST, 1, false, random_nth(&random, STREAM_FIT)};
    g_autoptr(Basis) basis =
        lesson_basis(lesson, NEW_LANDMARKS, fmax(GAMMA, base->hyper.gamma), fit.random);
    Scorer *correction = nystrom_solve(basis, (Margins){lesson->rows, lesson, .targets = targets},
                                       &fit, task, error);
    if (!correction)
        return NULL;
    correction->maths->rescale(correction->weights, (float)unit, correction->weights, 0,
                               (size_t)correction->outputs * (correction->inputs + 1));

    g_autoptr(GVariant) packed = g_variant_ref_sink(classifier_pack(base));
    Classifier *adapted = classifier_unpack(packed);
    adapted->scorers[adapted->scorer_count++] = correction;
    return adapted;
}
