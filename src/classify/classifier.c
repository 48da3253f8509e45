/* The table of kinds, and what a trained classifier does: predict, pack and unpack. */
#include "src/classify/trained.h"

enum { BLOCK_ROWS = 256 };

#define PACKED_TYPE "(i(dddd)(dddd)(bdauau)m(dianai)a(m(dianai)au))"
#define PACKED_FORMAT "(i(dddd)(dddd)@(bdauau)m@(dianai)@a(m(dianai)au))"

static const ClassifierKind *const KINDS[] = {&lda_kind, &linear_kind, &rbf_kind};

const ClassifierKind *classifier_kind(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(KINDS) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        if (g_str_equal(name, KINDS[i]->name))
            return KINDS[i];
        names[i] = KINDS[i]->name;
    }
    fail_unknown(error, "classifier", name, names);
    return NULL;
}

const ClassifierKind *classifier_kind_at(size_t index)
{
    return index < G_N_ELEMENTS(KINDS) ? KINDS[index] : NULL;
}

const char *classifier_kind_name(const ClassifierKind *kind)
{
    return kind->name;
}

bool classifier_kind_accepts(const ClassifierKind *kind, int columns, GError **error)
{
    return columns <= kind->columns_max ||
           fail_usage(error, "the classifier %s takes %d features at most, and these are %d%s",
                      kind->name, kind->columns_max, columns,
                      columns <= linear_kind.columns_max ? "; linear takes more" : "");
}

void classifier_free(Classifier *classifier)
{
    if (!classifier)
        return;
    scaler_free(classifier->scaler);
    for (int i = 0; i < classifier->scorer_count; i++)
        scorer_free(classifier->scorers[i]);
    basis_unref(classifier->anchors);
    g_free(classifier);
}

int classifier_classes(const Classifier *classifier)
{
    return classifier->classes;
}

int classifier_columns(const Classifier *classifier)
{
    return classifier->scaler->columns;
}

Hyper classifier_hyper(const Classifier *classifier)
{
    return classifier->hyper;
}

static bool score_block(Task *task G_GNUC_UNUSED, size_t block, void *data,
                        GError **error G_GNUC_UNUSED)
{
    const Scoring *scoring = data;
    const size_t first = block * BLOCK_ROWS, end = MIN(first + BLOCK_ROWS, scoring->rows->count);
    const int outputs = scoring->scorers[0]->outputs;
    size_t places[BLOCK_ROWS], count = 0;
    g_autoptr(Rows) scaled = rows_new_like(scoring->rows);
    for (size_t row = first; row < end; row++)
        if (!scoring->wanted || scoring->wanted[row]) {
            places[count++] = row;
            scaler_append(scoring->scaler, scoring->rows, row, scaled);
        }
    if (count == 0)
        return true;
    g_autofree float *scores = g_new0(float, count *outputs);
    for (int i = 0; i < scoring->scorer_count; i++)
        scorer_add(scoring->scorers[i], scaled, scores);
    if (scoring->sharpness > 0)
        scores_to_probabilities(scores, count, outputs, scoring->sharpness);
    for (size_t i = 0; i < count; i++)
        memcpy(scoring->scores + places[i] * outputs, scores + i * outputs,
               (size_t)outputs * sizeof *scores);
    return true;
}

bool scoring_run(const Scoring *scoring, Task *task, GError **error)
{
    Scoring shared = *scoring;
    return scaler_accepts(scoring->scaler, scoring->rows, error) &&
           task_for(task, (scoring->rows->count + BLOCK_ROWS - 1) / BLOCK_ROWS, score_block,
                    &shared, error);
}

bool classifier_predict(const Classifier *classifier, const Rows *rows, float *probabilities,
                        Task *task, GError **error)
{
    Scoring scoring = {classifier->scaler, classifier->scorers, classifier->scorer_count, rows,
                       .sharpness = classifier->calibration.row};
    scoring.scores = probabilities;
    return scoring_run(&scoring, task, error);
}

GVariant *classifier_pack(const Classifier *classifier)
{
    GVariant *scorers[SCORERS_MAX];
    for (int i = 0; i < classifier->scorer_count; i++)
        scorers[i] = scorer_pack(classifier->scorers[i]);
    const Hyper hyper = classifier->hyper;
    const Calibration calibration = classifier->calibration;
    return g_variant_new(PACKED_FORMAT, classifier->classes, hyper.cost, hyper.gamma,
                         hyper.shrinkage, hyper.landmarks, calibration.row, calibration.vote,
                         calibration.average, calibration.clip_rows,
                         scaler_pack(classifier->scaler),
                         classifier->anchors ? basis_pack(classifier->anchors) : NULL,
                         g_variant_new_array(NULL, scorers, classifier->scorer_count));
}

static bool unpack_scorers(Classifier *classifier, GVariant *scorers)
{
    const size_t count = g_variant_n_children(scorers);
    if (count < 1 || count > SCORERS_MAX)
        return false;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GVariant) packed = g_variant_get_child_value(scorers, i);
        Scorer *scorer = scorer_unpack(packed, classifier->scaler, classifier->classes);
        if (!scorer)
            return false;
        classifier->scorers[classifier->scorer_count++] = scorer;
    }
    return true;
}

Classifier *classifier_unpack(GVariant *packed)
{
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE(PACKED_TYPE)))
        return NULL;
    g_autoptr(Classifier) classifier = g_new0(Classifier, 1);
    Hyper *hyper = &classifier->hyper;
    Calibration *calibration = &classifier->calibration;
    g_autoptr(GVariant) scaler = NULL, anchors = NULL, scorers = NULL;
    g_variant_get(packed, PACKED_FORMAT, &classifier->classes, &hyper->cost, &hyper->gamma,
                  &hyper->shrinkage, &hyper->landmarks, &calibration->row, &calibration->vote,
                  &calibration->average, &calibration->clip_rows, &scaler, &anchors, &scorers);
    classifier->scaler = scaler_unpack(scaler);
    if (classifier->classes < 2 || classifier->classes > CLASSES_MAX || !classifier->scaler ||
        !hyper_valid(*hyper, NULL) || !calibration_valid(calibration) ||
        !unpack_scorers(classifier, scorers))
        return NULL;
    if (anchors && !(classifier->anchors = basis_unpack(anchors, classifier->scaler)))
        return NULL;
    return g_steal_pointer(&classifier);
}
