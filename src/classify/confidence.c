#include "src/classify/confidence.h"

#include "src/classify/splits.h"
#include "src/classify/trained.h"

enum { SCAN_STEPS = 12, SEARCH_STEPS = 12, CLIP_VALUES_MAX = 1 << 18 };

static const double SHARPNESS_MIN = 1e-4, SHARPNESS_MAX = 1e3;

/* No single row may outweigh all the others of its clip. */
static const float PROBABILITY_MIN = 1e-6F;

typedef int EvidenceFn(const float *probabilities, size_t rows, int classes, float *evidence);

typedef struct {
    const Outcomes *outcomes;
    float *deficits; /* the evidence less its item's highest */
    float *exps;     /* scratch of the same shape */
    double *totals;  /* the items of each class */
} Trial;

typedef struct {
    size_t first, rows;
} Run;

static bool in_range(double sharpness)
{
    return sharpness >= SHARPNESS_MIN && sharpness <= SHARPNESS_MAX;
}

bool calibration_valid(const Calibration *calibration)
{
    return in_range(calibration->row) && in_range(calibration->vote) &&
           in_range(calibration->average) && calibration->clip_rows >= 2 &&
           isfinite(calibration->clip_rows);
}

int classifier_best(const float *probabilities, int classes)
{
    int best = 0;
    for (int c = 1; c < classes; c++)
        if (probabilities[c] > probabilities[best])
            best = c;
    return best;
}

void scores_to_probabilities(float *scores, size_t count, int classes, double sharpness)
{
    for (size_t row = 0; row < count; row++, scores += classes) {
        const float top = scores[classifier_best(scores, classes)];
        float sum = 0;
        for (int c = 0; c < classes; c++)
            sum += scores[c] = expf(fmaxf((float)sharpness * (scores[c] - top), -60));
        for (int c = 0; c < classes; c++)
            scores[c] /= sum;
    }
}

/* Brier's score, up to a constant. Log loss would let a few wild errors dull every other answer. As
 * in Platt's method, n items without an error are taken to show a rate of 1/(n + 2), and not 0. */
static double brier_loss(const Trial *trial, double sharpness)
{
    const Outcomes *outcomes = trial->outcomes;
    const size_t classes = (size_t)outcomes->classes;
    for (size_t i = 0; i < outcomes->count; i++) {
        const double own = outcomes->powers ? pow(sharpness, outcomes->powers[i]) : sharpness;
        for (size_t at = i * classes; at < (i + 1) * classes; at++)
            trial->exps[at] = (float)own * trial->deficits[at];
    }
    maths_kernels()->exp(trial->exps, outcomes->count * classes);

    const double doubt = 1 / ((double)outcomes->count + 2);
    double loss = 0;
    for (size_t i = 0; i < outcomes->count; i++) {
        const float *exps = trial->exps + i * classes;
        double sum = 0, squares = 0;
        for (size_t c = 0; c < classes; c++) {
            sum += exps[c];
            squares += (double)exps[c] * exps[c];
        }
        const double right = exps[outcomes->labels[i]] / sum;
        const double expected = (1 - doubt) * right + doubt * (1 - right) / (outcomes->classes - 1);
        loss += (squares / (sum * sum) - 2 * expected) / trial->totals[outcomes->labels[i]];
    }
    return loss;
}

/* The loss is flat at both ends, so a scan of the logarithm comes before the golden section. */
static double search(const Trial *trial, double *loss)
{
    const double step = (3 - sqrt(5)) / 2,
                 spacing = log(SHARPNESS_MAX / SHARPNESS_MIN) / SCAN_STEPS;
    double best = 0;
    *loss = INFINITY;
    for (int i = 1; i < SCAN_STEPS; i++) {
        const double tried = log(SHARPNESS_MIN) + i * spacing;
        const double tried_loss = brier_loss(trial, exp(tried));
        if (tried_loss < *loss) {
            best = tried;
            *loss = tried_loss;
        }
    }
    double near = best - spacing, far = best + spacing;
    for (int i = 0; i < SEARCH_STEPS; i++) {
        const double tried = best + step * (far - best);
        const double tried_loss = brier_loss(trial, exp(tried));
        if (tried_loss < *loss) {
            near = best;
            best = tried;
            *loss = tried_loss;
        } else {
            far = near;
            near = tried;
        }
    }
    return exp(best);
}

double best_sharpness(const Outcomes *outcomes, double *loss)
{
    const int classes = outcomes->classes;
    const size_t count = outcomes->count, size = count * (size_t)classes;
    double unwanted;
    loss = loss ? loss : &unwanted;
    *loss = 0;
    if (count == 0)
        return 1;
    g_autofree float *deficits = g_new(float, size), *exps = g_new(float, size);
    g_autofree double *totals = g_new0(double, classes);
    for (size_t i = 0; i < count; i++) {
        const float *evidence = outcomes->evidence + i * classes;
        const float top = evidence[classifier_best(evidence, classes)];
        for (int c = 0; c < classes; c++)
            deficits[i * classes + c] = evidence[c] - top;
        totals[outcomes->labels[i]]++;
    }
    return search(&(Trial){outcomes, deficits, exps, totals}, loss);
}

/* The log of each class's mean probability, but none above that of the majority's. */
static int vote_evidence(const float *probabilities, size_t rows, int classes, float *evidence)
{
    g_autofree size_t *votes = g_new0(size_t, classes);
    g_autofree double *sums = g_new0(double, classes);
    for (size_t row = 0; row < rows; row++, probabilities += classes) {
        votes[classifier_best(probabilities, classes)]++;
        for (int c = 0; c < classes; c++)
            sums[c] += fmaxf(probabilities[c], PROBABILITY_MIN);
    }
    int label = 0;
    for (int c = 1; c < classes; c++)
        if (votes[c] > votes[label] || (votes[c] == votes[label] && sums[c] > sums[label]))
            label = c;
    for (int c = 0; c < classes; c++)
        evidence[c] = (float)log(fmin(sums[c], sums[label]) / (double)rows);
    return label;
}

static int average_evidence(const float *probabilities, size_t rows, int classes, float *evidence)
{
    for (int c = 0; c < classes; c++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += logf(fmaxf(probabilities[row * classes + c], PROBABILITY_MIN));
        evidence[c] = (float)(sum / (double)rows);
    }
    return classifier_best(evidence, classes);
}

static double clip_power(const Calibration *calibration, size_t rows)
{
    return fmin(log((double)rows) / log(calibration->clip_rows), 1);
}

static Verdict judge(const Classifier *classifier, EvidenceFn *weigh, double sharpness,
                     const float *probabilities, size_t rows)
{
    g_assert(rows > 0);
    g_autofree float *evidence = g_new0(float, classifier->classes);
    const int label = weigh(probabilities, rows, classifier->classes, evidence);
    scores_to_probabilities(evidence, 1, classifier->classes,
                            pow(sharpness, clip_power(&classifier->calibration, rows)));
    return (Verdict){label, evidence[label]};
}

Verdict classifier_vote(const Classifier *classifier, const float *probabilities, size_t rows)
{
    return judge(classifier, vote_evidence, classifier->calibration.vote, probabilities, rows);
}

Verdict classifier_average(const Classifier *classifier, const float *probabilities, size_t rows)
{
    return judge(classifier, average_evidence, classifier->calibration.average, probabilities,
                 rows);
}

/* Runs of several held-out rows with one clip, label and fold. */
static GArray *list_runs(const Examples *examples, const uint8_t *folds)
{
    GArray *runs = g_array_new(false, false, sizeof(Run));
    for (size_t first = 0, end = 0; first < examples->rows->count; first = end) {
        while (end < examples->rows->count && examples->clips[end] == examples->clips[first] &&
               examples->labels[end] == examples->labels[first] && folds[end] == folds[first])
            end++;
        const Run run = {first, end - first};
        if (run.rows > 1 && folds[first] != NEVER_HELD_OUT)
            g_array_append_val(runs, run);
    }
    return runs;
}

static double fit_clips(const Calibration *calibration, EvidenceFn *weigh, const GArray *runs,
                        const Examples *examples, const float *probabilities)
{
    const size_t classes = (size_t)examples->classes;
    const size_t count = MIN(runs->len, CLIP_VALUES_MAX / classes);
    g_autofree float *evidence = g_new0(float, count *classes), *powers = g_new(float, count);
    g_autofree int *labels = g_new(int, count);
    for (size_t i = 0; i < count; i++) {
        const Run run = g_array_index(runs, Run, i * runs->len / count);
        weigh(probabilities + run.first * classes, run.rows, examples->classes,
              evidence + i * classes);
        labels[i] = examples->labels[run.first];
        powers[i] = (float)clip_power(calibration, run.rows);
    }
    return best_sharpness(&(Outcomes){evidence, labels, powers, count, examples->classes}, NULL);
}

void calibrate_clips(Calibration *calibration, const Examples *examples, const uint8_t *folds,
                     const float *probabilities)
{
    g_autoptr(GArray) runs = list_runs(examples, folds);
    double mean_log = 0;
    for (unsigned i = 0; i < runs->len; i++)
        mean_log += log((double)g_array_index(runs, Run, i).rows) / runs->len;
    calibration->clip_rows = fmax(exp(mean_log), 2);
    calibration->vote = fit_clips(calibration, vote_evidence, runs, examples, probabilities);
    calibration->average = fit_clips(calibration, average_evidence, runs, examples, probabilities);
}
