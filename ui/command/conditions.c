#include "ui/command/conditions.h"

#include "ui/command/inputs.h"

#include <string.h>

enum { MOST_LEVELS = 64, MOST_COPIES = 100 };
static const double WIDEST_DB = 120, SHORTEST_EXCERPT_S = 0.1, LONGEST_EXCERPT_S = 3600;

#define AUGMENTATIONS \
    "band,reverb,eq,level,speed,hum,noise,mix,cut,sing" /* in the order of their flags */

const Option mixing_options[] = {
    {"noise", VALUE_DATASET, "KIND", NULL, "white (the default), pink, or a dataset of recordings",
     "white,pink", 0},
    {"mix", VALUE_TEXT, "A+B", NULL, "add a class of this name: clips of A over clips of B",
     "speech+music", 0},
    {"mix-db", VALUE_TEXT, "FROM:TO", "0:15", "how far A is above B, in dB", NULL, 0},
    {0},
};

const Option training_options[] = {
    {"features", VALUE_FEATURES, "SET,…", "best", "the feature sets; + joins them", NULL, 0},
    {"classifier", VALUE_CHOICE, "KIND,…", NULL,
     "lda, linear (SVM) or svm (RBF) (default: svm, but linear for codes)", "lda,linear,svm", 0},
    {"train-snr", VALUE_TEXT, "DB,…", "clean",
     "train one model on the clips at all these levels of noise", "clean,0,-5,-10,-15,-20", 0},
    {"detect", VALUE_TEXT, "CLASS", NULL, "make the task this class against the rest", NULL, 0},
    {"augment", VALUE_CHOICE, "KIND,…", NULL,
     "also train on altered copies: all, or some of band, reverb, eq, level, speed, hum, "
     "noise, mix, cut and sing",
     AUGMENTATIONS ",all", 0},
    {"copies", VALUE_NUMBER, "N", "2", "altered copies of each clip", NULL, 0},
    {0},
};

static void add_level(GArray *levels, Level level)
{
    for (size_t i = 0; i < levels->len; i++)
        if (g_array_index(levels, Level, i).snr_db == level.snr_db)
            return;
    g_array_append_val(levels, level);
}

GArray *call_levels(Call *call, const char *option, bool control, GError **error)
{
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    bool noisy = false;
    for (const char *const *typed = call_list(call, option); *typed; typed++) {
        Level level = {*typed, INFINITY};
        const bool clean = g_ascii_strcasecmp(*typed, "clean") == 0;
        noisy |= !clean;
        if (control && g_str_equal(*typed, "noise"))
            continue;
        if (levels->len == MOST_LEVELS ||
            (!clean && !number_parse(option, *typed, -WIDEST_DB, WIDEST_DB, &level.snr_db, NULL))) {
            fail_usage(error,
                       "--%s: '%s' is not `clean` or one of at most %d levels from %g to %g dB",
                       option, *typed, MOST_LEVELS, -WIDEST_DB, WIDEST_DB);
            return NULL;
        }
        add_level(levels, level);
    }
    if (control && noisy)
        add_level(levels, (Level){"noise", -INFINITY});
    if (levels->len == 0)
        add_level(levels, (Level){"clean", INFINITY});
    return g_steal_pointer(&levels);
}

static bool parse_range(const Call *call, const char *option, double least, double most,
                        double range[2], GError **error)
{
    g_auto(GStrv) ends = g_strsplit(call_text(call, option), ":", 2);
    for (int i = 0; i < 2; i++) {
        const char *typed = !ends[0] ? "" : ends[ends[1] ? i : 0];
        if (!number_parse(option, typed, least, most, &range[i], error))
            return false;
    }
    const double from = fmin(range[0], range[1]), to = fmax(range[0], range[1]);
    range[0] = from;
    range[1] = to;
    return true;
}

static unsigned parse_augment(Call *call)
{
    g_auto(GStrv) kinds = g_strsplit(AUGMENTATIONS, ",", -1);
    const char *const *asked = call_list(call, "augment");
    unsigned flags = 0;
    for (unsigned bit = 0; kinds[bit]; bit++)
        if (g_strv_contains(asked, kinds[bit]) || g_strv_contains(asked, "all"))
            flags |= 1U << bit;
    return flags;
}

static bool has_noise(Call *call, const char *option)
{
    return call_has(call, option) && g_ascii_strcasecmp(call_text(call, option), "clean") != 0;
}

/* A result must not seem to have been made under a condition that played no part. */
static void warn_of_idle_options(Call *call)
{
    const bool has_levels = call_text(call, "train-snr") != NULL;
    if (call_has(call, "noise") && has_levels && !has_noise(call, "snr") &&
        !has_noise(call, "train-snr") && !(parse_augment(call) & AUGMENT_NOISE))
        call_warn(call, "--noise adds nothing without a level, given by --snr or --train-snr");
    if (call_has(call, "copies") && !call_has(call, "augment"))
        call_warn(call, "--copies does nothing without --augment");
    if (call_has(call, "mix-db") && !call_has(call, "mix"))
        call_warn(call, "--mix-db does nothing without --mix");
}

bool call_setup(Call *call, Setup *setup, GError **error)
{
    Conditions *conditions = &setup->conditions;
    *conditions = (Conditions){.seed = call->invocation->seed,
                               .noise = NOISE_WHITE,
                               .mix = call_text(call, "mix"),
                               .detect = call_text(call, "detect"),
                               .augment = parse_augment(call)};
    if (!parse_range(call, "mix-db", -WIDEST_DB, WIDEST_DB, conditions->mix_db, error) ||
        (call_has(call, "excerpts") &&
         !parse_range(call, "excerpts", SHORTEST_EXCERPT_S, LONGEST_EXCERPT_S,
                      conditions->excerpt_s, error)) ||
        !call_integer(call, "copies", 0, MOST_COPIES, &conditions->copies, error) ||
        !(setup->training_levels = call_levels(call, "train-snr", false, error)))
        return false;
    conditions->training_levels = setup->training_levels;
    warn_of_idle_options(call);
    const char *noise = call_text(call, "noise");
    if (!noise || g_str_equal(noise, "white"))
        return true;
    conditions->noise = g_str_equal(noise, "pink") ? NOISE_PINK : NOISE_RECORDED;
    if (conditions->noise == NOISE_RECORDED && !(conditions->noise_corpus = setup->noise_corpus =
                                                     call_dataset_as_added(call, noise, error))) {
        g_prefix_error(error, "--noise is white, pink or a dataset: ");
        return false;
    }
    return true;
}

void setup_clear(Setup *setup)
{
    corpus_free(setup->noise_corpus);
    g_clear_pointer(&setup->training_levels, g_array_unref);
}
