#include "src/features/settings.h"

#include "src/sparse/dictionary.h"
#include "src/sparse/pursuit.h"

const SettingInfo setting_table[SETTING_COUNT] = {
    [SETTING_SRR] = {"srr", "srr_db", "5", 0.1, 60, false,
                     "the depth of each frame's pursuit, in dB"},
    [SETTING_RATE] = {"rate", "rate", "16000", 2000, 192000, true, "the working rate, in Hz"},
    [SETTING_SPAN] = {"span", "span", "16384", 1024, PURSUIT_MOST_SAMPLES, true,
                      "the feature frame, in samples"},
    [SETTING_CONTEXT] = {"context", "context", "auto", 0, 64, true,
                         "neighbouring frames on each side whose mean joins each row"},
    [SETTING_FRAME] = {"frame", "frame", "128", 8, DICTIONARY_LONGEST_ATOM, true,
                       "the short frame, and the length of learned atoms, in samples"},
    [SETTING_ATOMS] = {"atoms", "atoms", "150", 1, 8192, true, "atoms learned from each part"},
    [SETTING_PARTS] = {"parts", "parts", "4", 1, 64, true,
                       "the parts that each class's audio is cut in"},
    [SETTING_SPARSITY] = {"sparsity", "sparsity", "13", 1, 256, true, "atoms in a frame's code"},
    [SETTING_ITERATIONS] = {"iterations", "iterations", "20", 1, 10000, true, "passes of K-SVD"},
    [SETTING_MAX_FRAMES] = {"max-frames", "max_frames", "8000", 1, 1e7, true,
                            "the most short frames that one part learns from"},
    [SETTING_COST] = {"cost", "cost", "auto", 1e-6, 1e6, false, "the SVMs' C"},
    [SETTING_GAMMA] = {"gamma", "gamma", "auto", 1e-4, 1e4, false,
                       "the RBF kernel's gamma, times the number of features"},
    [SETTING_SHRINKAGE] = {"shrinkage", "shrinkage", "auto", 0, 1, false, "LDA's shrinkage"},
    [SETTING_LANDMARKS] = {"landmarks", "landmarks", "auto", 8, 4096, true,
                           "the size of the RBF kernel's basis"},
    [SETTING_MAX_ROWS] = {"max-rows", "max_rows", "100000", 10, 1e8, true,
                          "the most feature rows that a classifier trains on"},
};

Settings settings_default(void)
{
    Settings settings = {0};
    for (Setting s = 0; s < SETTING_COUNT; s++)
        setting_parse(s, setting_table[s].fallback, &settings.of[s], NULL);
    return settings;
}

bool setting_allows(Setting setting, double value)
{
    const SettingInfo *info = &setting_table[setting];
    if (isnan(value))
        return g_str_equal(info->fallback, "auto");
    return value >= info->least && value <= info->most && (!info->whole || value == floor(value));
}

bool setting_parse(Setting setting, const char *typed, double *value, GError **error)
{
    const SettingInfo *info = &setting_table[setting];
    char *end = NULL;
    *value = g_ascii_strtod(typed, &end);
    bool read = end != typed && !*end && isfinite(*value);
    if (g_str_equal(typed, "auto")) {
        *value = NAN;
        read = true;
    }
    if (read && setting_allows(setting, *value))
        return true;
    return fail_usage(error, "--%s: '%s' is not a %s from %.9g to %.9g", info->option, typed,
                      info->whole ? "whole number" : "number", info->least, info->most);
}

bool settings_check_learning(const Settings *settings, GError **error)
{
    const int sparsity = settings_int(settings, SETTING_SPARSITY);
    const Setting bounds[] = {SETTING_ATOMS, SETTING_FRAME};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        const int bound = settings_int(settings, bounds[i]);
        if (sparsity > bound)
            return fail_usage(error, "--sparsity %d is above --%s %d; the most it can be is %d",
                              sparsity, setting_table[bounds[i]].option, bound, bound);
    }
    return true;
}

Hash settings_hash(Hash hash, const Settings *settings, unsigned mask)
{
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (mask & SETTING_BIT(s) && !isnan(settings->of[s]))
            hash = hash_number(hash_text(hash, setting_table[s].option), settings->of[s]);
    return hash;
}
