#include "src/classify/tuning.h"

#include "src/classify/splits.h"

enum { ROUGH_VALUES = 3 << 19, ROUGH_ROWS_MAX = 20000, HELD_OUT_ROWS = 2000 };

enum { STREAM_FOLDS, STREAM_TRAINING, STREAM_HELD_OUT, STREAM_FIT };

typedef struct {
    Lesson *training, *held_out;
    Scorer *scorers[GRID_MAX]; /* by gamma; the outputs are [cost][class] */
    float *scores[GRID_MAX];   /* of the held-out rows */
} Split;

typedef struct {
    const ClassifierKind *kind;
    const Examples *examples;
    Classifier *classifier;
    Random random;
    uint8_t *folds;
    Grid costs, gammas;
    Split splits[INNER_FOLDS];
} Tuning;

static void tuning_clear(Tuning *tuning)
{
    for (Split *split = tuning->splits; split < tuning->splits + INNER_FOLDS; split++) {
        lesson_free(split->training);
        lesson_free(split->held_out);
        for (int g = 0; g < GRID_MAX; g++) {
            scorer_free(split->scorers[g]);
            g_free(split->scores[g]);
        }
    }
    g_free(tuning->folds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuning, tuning_clear)

/* Splits that cut through groups would reward a fit that merely remembers them. */
static Grid values_to_try(Grid grid, double asked, bool by_group)
{
    if (grid.count > 0 && isnan(asked) && by_group)
        return grid;
    const double value = grid.count == 0 ? NAN : isnan(asked) ? grid.usual : asked;
    return (Grid){1, {value}, value};
}

static Lesson *draw_side(const Tuning *tuning, size_t fold, bool held_out, size_t size)
{
    const size_t count = tuning->examples->rows->count;
    g_autofree float *appeal = g_new(float, count);
    for (size_t row = 0; row < count; row++)
        appeal[row] = (tuning->folds[row] == fold) == held_out;
    return lesson_draw(tuning->examples, tuning->classifier->scaler, appeal, size,
                       random_nth(&tuning->random, held_out ? STREAM_HELD_OUT : STREAM_TRAINING));
}

static bool draw_split(Task *task G_GNUC_UNUSED, size_t fold, void *data,
                       GError **error G_GNUC_UNUSED)
{
    Tuning *tuning = data;
    const size_t row_size =
        tuning->kind->row_size(tuning->examples->rows, tuning->classifier->hyper, true);
    Split *split = &tuning->splits[fold];
    split->training = draw_side(tuning, fold, false, MIN(ROUGH_VALUES / row_size, ROUGH_ROWS_MAX));
    split->held_out = draw_side(tuning, fold, true, HELD_OUT_ROWS);
    return true;
}

static bool try_gamma(Task *task, size_t item, void *data, GError **error)
{
    Tuning *tuning = data;
    Split *split = &tuning->splits[item % INNER_FOLDS];
    const size_t g = item / INNER_FOLDS;
    Hyper hyper = tuning->classifier->hyper;
    hyper.gamma = tuning->gammas.values[g];
    const Fit fit = {tuning->costs.values, tuning->costs.count, true,
                     random_nth(&tuning->random, STREAM_FIT)};
    Scorer *scorer = tuning->kind->fit(split->training, &fit, &hyper, task, error);
    if (!scorer)
        return false;
    split->scorers[g] = scorer;
    split->scores[g] = g_new0(float, split->held_out->rows->count * scorer->outputs);
    scorer_add(scorer, split->held_out->rows, split->scores[g]);
    return true;
}

/* The loss of one setting over all the splits, at its best sharpness. */
static double judge(const Tuning *tuning, int gamma, int cost, double *sharpness)
{
    const int classes = tuning->examples->classes;
    g_autoptr(GArray) evidence = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(int));
    for (const Split *split = tuning->splits; split < tuning->splits + INNER_FOLDS; split++)
        for (size_t row = 0; row < split->held_out->rows->count; row++) {
            const float *scores =
                split->scores[gamma] + (row * tuning->costs.count + cost) * classes;
            g_array_append_vals(evidence, scores, classes);
            g_array_append_val(labels, split->held_out->labels[row]);
        }
    const Outcomes outcomes = {(void *)evidence->data, (void *)labels->data, NULL, labels->len,
                               classes};
    double loss;
    *sharpness = best_sharpness(&outcomes, &loss);
    return loss;
}

/* Each row is scored by the fit that held it out; a row that none did, by the first. */
static bool score_rows(const Tuning *tuning, int gamma, int cost, float *scores, Task *task,
                       GError **error)
{
    const Examples *examples = tuning->examples;
    g_autofree bool *wanted = g_new(bool, examples->rows->count);
    for (int fold = 0; fold < INNER_FOLDS; fold++) {
        for (size_t row = 0; row < examples->rows->count; row++)
            wanted[row] = tuning->folds[row] % NEVER_HELD_OUT == fold;
        g_autoptr(Scorer) scorer = scorer_part(tuning->splits[fold].scorers[gamma],
                                               cost * examples->classes, examples->classes);
        Scoring scoring = {tuning->classifier->scaler, &scorer, 1, examples->rows,
                           .wanted = wanted};
        scoring.scores = scores;
        Task part = task_part(task, 1.0 / INNER_FOLDS);
        if (!scoring_run(&scoring, &part, error))
            return false;
    }
    return true;
}

/* Sets the classifier's cost, gamma and row sharpness, and scores every row with them. */
static bool choose(const Tuning *tuning, float *scores, Task *task, GError **error)
{
    int best_gamma = 0, best_cost = 0;
    double least = INFINITY;
    for (int gamma = 0; gamma < tuning->gammas.count; gamma++)
        for (int cost = 0; cost < tuning->costs.count; cost++) {
            if (!task_check(task, error))
                return false;
            double sharpness;
            const double loss = judge(tuning, gamma, cost, &sharpness);
            if (loss < least) {
                least = loss;
                best_gamma = gamma;
                best_cost = cost;
                tuning->classifier->calibration.row = sharpness;
            }
        }
    tuning->classifier->hyper.gamma = tuning->gammas.values[best_gamma];
    tuning->classifier->hyper.cost = tuning->costs.values[best_cost];
    return score_rows(tuning, best_gamma, best_cost, scores, task, error);
}

bool tune(Classifier *classifier, const ClassifierKind *kind, const Examples *examples,
          Random random, float *leads, Task *task, GError **error)
{
    const size_t count = examples->rows->count;
    const int classes = examples->classes;
    bool by_group;
    g_auto(Tuning) tuning = {kind, examples, classifier, .random = random};
    tuning.folds = inner_folds(examples, random_nth(&random, STREAM_FOLDS), &by_group);
    tuning.costs = values_to_try(kind->costs, classifier->hyper.cost, by_group);
    tuning.gammas = values_to_try(kind->gammas, classifier->hyper.gamma, by_group);

    g_autofree float *scores = g_new(float, count *classes);
    Task drawing = task_part(task, 0.05), trying = task_part(task, 0.7);
    if (!task_for(&drawing, INNER_FOLDS, draw_split, &tuning, error) ||
        !task_for(&trying, (size_t)tuning.gammas.count * INNER_FOLDS, try_gamma, &tuning, error) ||
        !choose(&tuning, scores, task, error))
        return false;
    for (size_t row = 0; row < count; row++) {
        if (row % HELD_OUT_ROWS == 0 && !task_check(task, error))
            return false;
        leads[row] = score_lead(scores + row * classes, classes, examples->labels[row]);
        scores_to_probabilities(scores + row * classes, 1, classes, classifier->calibration.row);
    }
    calibrate_clips(&classifier->calibration, examples, tuning.folds, scores);
    return true;
}
