/* `evaluate` and `train`. */
#include "db/learned.h"
#include "db/results.h"
#include "src/experiment/evaluation.h"
#include "ui/command/adapt.h"
#include "ui/command/commands.h"
#include "ui/command/conditions.h"
#include "ui/command/inputs.h"
#include "ui/command/result_figures.h"
#include "ui/command/stored.h"

enum { MOST_VARIANTS = 10000, MOST_FOLDS = 1000, USUAL_FOLDS = 5 };

typedef struct {
    Call *call;
    const char *const *lists[SETTING_COUNT];
    const GArray *imported;
    const char *features, *classifier; /* the latter NULL for the usual one */
    GArray *variants;
} Sweep;

/* The RBF kernel's landmarks cover the sparse rows of codes poorly. */
static const char *usual_classifier(const FeatureSpec *spec)
{
    const FeatureSet traits = feature_spec_traits(spec);
    return traits.fitted && traits.short_frames ? "linear" : "svm";
}

static bool add_variant(Sweep *sweep, const size_t *choices, GError **error)
{
    if (sweep->variants->len == MOST_VARIANTS)
        return fail_usage(error, "the lists make more than %d combinations", MOST_VARIANTS);
    Variant variant = {.method.own_dictionary = call_has(sweep->call, "own-dictionary")};
    Settings settings = {0};
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (!setting_parse(s, sweep->lists[s][choices[s]], &settings.of[s], error))
            return false;
    Method *method = &variant.method;
    if (!feature_spec_parse(sweep->features, &settings, sweep->imported, &method->spec, error) ||
        !(method->kind = classifier_kind(
              sweep->classifier ? sweep->classifier : usual_classifier(&method->spec), error)))
        return false;
    const unsigned used =
        feature_spec_traits(&method->spec).settings | SETTING_BIT(SETTING_MAX_ROWS);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (used & SETTING_BIT(s) || call_has(sweep->call, setting_table[s].option))
            variant.typed[s] = sweep->lists[s][choices[s]];
    g_array_append_val(sweep->variants, variant);
    return true;
}

/* Counts through the settings' lists like an odometer. */
static bool add_sweep(Sweep *sweep, GError **error)
{
    size_t choices[SETTING_COUNT] = {0};
    for (int wheel = 0; wheel >= 0;) {
        if (!add_variant(sweep, choices, error))
            return false;
        for (wheel = SETTING_COUNT - 1; wheel >= 0 && !sweep->lists[wheel][++choices[wheel]];
             wheel--)
            choices[wheel] = 0;
    }
    return true;
}

static GArray *call_variants(Call *call, GError **error)
{
    Workspace *workspace = call_workspace(call, WORKSPACE_READ, error);
    g_autoptr(GArray) imported = workspace ? imported_list(workspace, error) : NULL;
    if (!imported)
        return NULL;
    g_autoptr(GArray) variants = g_array_new(false, false, sizeof(Variant));
    Sweep sweep = {.call = call, .imported = imported, .variants = variants};
    for (Setting s = 0; s < SETTING_COUNT; s++)
        sweep.lists[s] = call_list(call, setting_table[s].option);
    for (const char *const *features = call_list(call, "features"); *features; features++) {
        const char *const *kinds = call_list(call, "classifier");
        for (size_t i = 0; i < MAX(g_strv_length((char **)kinds), 1); i++) {
            sweep.features = *features;
            sweep.classifier = kinds[i];
            if (!add_sweep(&sweep, error))
                return NULL;
        }
    }
    return g_steal_pointer(&variants);
}

static Split *call_split(Call *call, const Corpus *corpus, GError **error)
{
    const bool repeated = call_has(call, "repeats") || call_has(call, "test-share");
    if (call_has(call, "folds") + repeated + call_has(call, "test") > 1) {
        fail_usage(error, "choose one split: --folds, --repeats or --test");
        return NULL;
    }
    int folds = USUAL_FOLDS, repeats = 20;
    double share = 0;
    if (!call_integer(call, "folds", 2, MOST_FOLDS, &folds, error) ||
        !call_integer(call, "repeats", 1, MOST_FOLDS, &repeats, error) ||
        !call_number(call, "test-share", 0.01, 0.99, &share, error))
        return NULL;
    if (corpus->classes->len < 2) {
        fail_usage(error, "%s has only the class '%s'; a classifier needs two or more",
                   corpus->name, (const char *)corpus->classes->pdata[0]);
        return NULL;
    }
    if (call_has(call, "test")) {
        g_autoptr(Corpus) test = call_dataset(call, call_text(call, "test"), error);
        return test ? split_against(corpus, test, call->task.progress, error) : NULL;
    }
    if (repeated)
        return split_repeats(corpus, repeats, share, call->invocation->seed, error);
    if (corpus->folds && !call_has(call, "folds"))
        return split_own_folds(corpus, call->task.progress, error);
    return split_folds(corpus, folds, call->invocation->seed, error);
}

static bool run_evaluate(Call *call, GError **error)
{
    g_autoptr(GArray) variants = call_variants(call, error);
    g_autoptr(GArray) levels = variants ? call_levels(call, "snr", true, error) : NULL;
    g_auto(Setup) setup = {0};
    if (!levels || !call_setup(call, &setup, error))
        return false;
    g_autoptr(Corpus) corpus = call_dataset(call, call_operand(call, 0), error);
    g_autoptr(Split) split = corpus ? call_split(call, corpus, error) : NULL;
    g_autoptr(Design) design = split ? design_new(split, setup.conditions, error) : NULL;
    if (!design || !call_check_pivot(call, result_possible_columns(design->classes), error))
        return false;
    g_autoptr(Result) result =
        evaluate(design, variants, levels, call_store(call), &call->task, error);
    if (!result)
        return false;
    const ResultOrigin origin = {call_line(call), call->invocation->directory,
                                 call->invocation->seed, call->job};
    const int64_t id = result_save(call->writer, result, origin, error);
    if (!id)
        return false;
    if (result->uses_test_labels)
        call_warn(call, "--own-dictionary uses the test labels: these scores measure the leak");
    if (!corpus->grouped && !call_has(call, "test") && call->invocation->format != FORMAT_TABLE)
        call_note(call, "%s", result->protocol);
    call->wish = (Wish){.kind = WISH_RESULT, .id = id};
    return call_show(call, result_table(result, id), result_figure(result), error);
}

static Model *train_afresh(Call *call, GError **error)
{
    g_autoptr(GArray) variants = call_variants(call, error);
    g_auto(Setup) setup = {0};
    if (!variants || !call_setup(call, &setup, error))
        return NULL;
    const Method *method = &g_array_index(variants, Variant, 0).method;
    if (variants->len > 1 || feature_spec_is_imported(&method->spec)) {
        fail_usage(error,
                   variants->len > 1
                       ? "a model has one value of each setting; compare several with evaluate"
                       : "a model cannot use imported features, which new audio would lack");
        return NULL;
    }
    g_autoptr(Corpus) corpus = call_dataset(call, call_operand(call, 1), error);
    g_autoptr(Split) split = corpus ? split_none(corpus) : NULL;
    g_autoptr(Design) design = split ? design_new(split, setup.conditions, error) : NULL;
    if (!design || !method_check(method, design, error))
        return NULL;
    progress_set_stage(call->task.progress, "training");
    bool complete = true;
    return training_fit(method, design, 0, call_store(call), &complete, &call->task, error);
}

static bool run_train(Call *call, GError **error)
{
    if (call_has(call, "own-dictionary"))
        return fail_usage(error, "no model can be trained with --own-dictionary, which needs each "
                                 "clip's label before it can classify the clip");
    const char *name = call_operand(call, 0);
    if (!call_name_free(call, "model", name, model_list(call->writer, error), error))
        return false;
    if (!call_has(call, "from") && !call_operand(call, 1))
        return fail_usage(error, "DATASET is missing; only --from can do without one");
    g_autoptr(Model) model =
        call_has(call, "from") ? call_adapt(call, error) : train_afresh(call, error);
    if (!model || !model_save(call->writer, name, model, call_line(call), error))
        return false;
    call_note(call, "stored the model '%s'", name);
    return call_show(call, model_table(model), NULL, error);
}

static const Option EVALUATE_OPTIONS[] = {
    {"snr", VALUE_TEXT, "DB,…", "clean",
     "test at each of these levels of noise, and on the noise alone", "clean,0,-5,-10,-15,-20", 0},
    {"folds", VALUE_NUMBER, "N", NULL,
     "cross-validate on N folds (default: the manifest's own, else 5)", NULL, 0},
    {"repeats", VALUE_NUMBER, "N", NULL, "instead, test on N random splits", NULL, 0},
    {"test-share", VALUE_NUMBER, "SHARE", "0.2", "how much of the data each random split tests",
     NULL, 0},
    {"test", VALUE_DATASET, "DATASET", NULL, "instead, train on everything and test on this", NULL,
     0},
    {"excerpts", VALUE_TEXT, "FROM:TO", NULL,
     "cut the test clips into excerpts of so many seconds, and judge each alone", "1:5", 0},
    {"own-dictionary", VALUE_NONE, NULL, NULL,
     "code each clip with its true class's dictionary, as the K-SVD paper does; this leaks the "
     "label",
     NULL, 0},
    {0},
};

static const Option TRAIN_OPTIONS[] = {
    {"from", VALUE_MODEL, "MODEL",
     .help = "adapt this model, such as builtin, in place of starting afresh"},
    OPTION_REPLACE,
    {"own-dictionary", VALUE_NONE, NULL, NULL, "refused: only evaluate can study the leak", NULL,
     0},
    {0},
};

const Command evaluate_commands[] = {
    {
        .name = "evaluate",
        .summary = "measure features and classifiers on a dataset, and store the result",
        .details = "There is a row for each combination of the lists. Accuracies are balanced, in "
                   "percent, and _sd is the deviation over folds. No group lies on both sides of a "
                   "split, and dictionaries, scaling and tuning see the training side alone.\n"
                   "DATASET may also be a class folder or a manifest, which is added first.",
        .examples = "evaluate demo --features sar+scc --classifier lda\n"
                    "evaluate demo --features sar --classifier lda --srr 1,5,10 -o depth.pdf\n"
                    "evaluate demo --train-snr clean,0 --snr clean,0,-5 --cols snr_db",
        .arguments = {{"DATASET", VALUE_DATASET, false, false}},
        .options = {training_options, EVALUATE_OPTIONS, mixing_options},
        .settings = SETTINGS_ALL,
        .flags = COMMAND_JOB | COMMAND_SEEDED | COMMAND_SWEEPS | COMMAND_FIGURE | COMMAND_PIVOTS |
                 COMMAND_AUDIO,
        .run = run_evaluate,
    },
    {
        .name = "train",
        .summary = "train a model on a whole dataset, and store it",
        .details = "With --from, that model is corrected near the new examples, and keeps its "
                   "answers elsewhere. Without a DATASET it then learns from the confirmed and "
                   "corrected spans of the stored timelines.",
        .examples = "train mine demo\ntrain sturdy demo --train-snr clean,0 --augment all\n"
                    "train ours --from builtin",
        .arguments = {{"MODEL", VALUE_TEXT, false, false}, {"DATASET", VALUE_DATASET, true, false}},
        .options = {training_options, mixing_options, TRAIN_OPTIONS},
        .settings = SETTINGS_ALL,
        .flags = COMMAND_JOB | COMMAND_SEEDED | COMMAND_AUDIO,
        .run = run_train,
    },
    {0},
};
