/* Training: scale, tune and calibrate on inner splits, then fit once on as many rows as fit in
 * memory. An SVM gets the hard rows, and a weighted sample of the easy ones. */
#include "src/classify/tuning.h"

enum { ANCHORS = 256, ROWS_WORTH_HAVING = 5000 /* however easy they are */ };

enum { STREAM_TUNING, STREAM_LESSON, STREAM_FIT };

/* A row's appeal falls from 1 to its least between these leads. */
static const float HARD_LEAD = 0.5F * FULL_LEAD, EASY_LEAD = 1.2F * FULL_LEAD, LEAST_APPEAL = 0.05F;

static bool setting_valid(const char *name, double value, double least, double most, GError **error)
{
    return isnan(value) || (value >= least && value <= most) ||
           fail_usage(error, "the classifier's %s must be from %g to %g, not %g", name, least, most,
                      value);
}

bool hyper_valid(Hyper hyper, GError **error)
{
    return setting_valid("cost", hyper.cost, 1e-6, 1e6, error) &&
           setting_valid("gamma", hyper.gamma, 1e-6, 1e6, error) &&
           setting_valid("shrinkage", hyper.shrinkage, 0, 1, error) &&
           setting_valid("landmarks", hyper.landmarks, 1, LANDMARKS_MAX, error);
}

bool examples_complete(const Examples *examples, GError **error)
{
    if (examples->classes < 2 || examples->classes > CLASSES_MAX)
        return fail_usage(error, "a classifier needs from 2 to %d classes, not %d", CLASSES_MAX,
                          examples->classes);
    bool seen[CLASSES_MAX] = {false};
    for (size_t row = 0; row < examples->rows->count; row++) {
        g_assert(examples->labels[row] >= 0 && examples->labels[row] < examples->classes);
        seen[examples->labels[row]] = true;
    }
    for (int c = 0; c < examples->classes; c++)
        if (!seen[c])
            return fail(error, "class %d of %d has no frames to train on", c + 1,
                        examples->classes);
    return true;
}

/* Turns leads into appeal, and returns how many rows are worth having. */
static size_t weigh_leads(float *leads, size_t count)
{
    double worth = ROWS_WORTH_HAVING;
    for (size_t row = 0; row < count; row++) {
        const float appeal = (EASY_LEAD - leads[row]) / (EASY_LEAD - HARD_LEAD);
        leads[row] = CLAMP(appeal, LEAST_APPEAL, 1);
        worth += MIN(2 * leads[row], 1);
    }
    return (size_t)worth;
}

Classifier *classifier_train(const ClassifierKind *kind, const Examples *examples, Hyper hyper,
                             Random random, Task *task, GError **error)
{
    const Rows *rows = examples->rows;
    if (!classifier_kind_accepts(kind, rows->columns, error) || !hyper_valid(hyper, error) ||
        !examples_complete(examples, error))
        return NULL;
    g_autoptr(Classifier) classifier = g_new0(Classifier, 1);
    classifier->classes = examples->classes;
    classifier->hyper = hyper;
    classifier->scaler = scaler_fit(rows, task, error);
    g_autofree float *appeal = g_new(float, rows->count);
    Task tuning = task_part(task, 0.4);
    if (!classifier->scaler || !tune(classifier, kind, examples, random_nth(&random, STREAM_TUNING),
                                     appeal, &tuning, error))
        return NULL;

    size_t size = LESSON_VALUES / (kind->row_size(rows, hyper, false) + examples->classes);
    if (kind->has_margin) {
        const size_t worth = weigh_leads(appeal, rows->count);
        size = MIN(size, worth);
    }
    g_autoptr(Lesson) lesson =
        lesson_draw(examples, classifier->scaler, kind->has_margin ? appeal : NULL, size,
                    random_nth(&random, STREAM_LESSON));
    const double cost = classifier->hyper.cost;
    const Fit fit = {&cost, 1, false, random_nth(&random, STREAM_FIT)};
    Scorer *scorer = kind->fit(lesson, &fit, &classifier->hyper, task, error);
    if (!scorer)
        return NULL;
    classifier->hyper.cost = cost;
    classifier->scorers[classifier->scorer_count++] = scorer;
    if (!scorer->basis)
        classifier->anchors = lesson_basis(lesson, ANCHORS, 1, fit.random);
    task_finish(task);
    return g_steal_pointer(&classifier);
}
