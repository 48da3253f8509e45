/* The numeric settings of features, dictionaries and classifiers. One table gives their options,
 * columns, defaults and limits, so that any of them can be swept. */
#pragma once

#include "src/base/error.h"
#include "src/base/hash.h"

typedef enum {
    SETTING_SRR,
    SETTING_RATE,
    SETTING_SPAN,
    SETTING_CONTEXT,
    SETTING_FRAME,
    SETTING_ATOMS,
    SETTING_PARTS,
    SETTING_SPARSITY,
    SETTING_ITERATIONS,
    SETTING_MAX_FRAMES,
    SETTING_COST,
    SETTING_GAMMA,
    SETTING_SHRINKAGE,
    SETTING_LANDMARKS,
    SETTING_MAX_ROWS,
    SETTING_COUNT
} Setting;

/* Sets of settings are bit masks. */
#define SETTING_BIT(setting) (1U << (setting))
enum {
    SETTINGS_LEARNING = SETTING_BIT(SETTING_MAX_FRAMES + 1) - SETTING_BIT(SETTING_FRAME),
    SETTINGS_TRAINING = SETTING_BIT(SETTING_COUNT) - SETTING_BIT(SETTING_COST),
    SETTINGS_ALL = SETTING_BIT(SETTING_COUNT) - 1,
};

/* NAN leaves a value to the feature set or to tuning. */
typedef struct {
    double of[SETTING_COUNT];
} Settings;

typedef struct {
    const char *option, *column;
    const char *fallback; /* as it would be typed; "auto" is NAN */
    double least, most;
    bool whole;
    const char *help;
} SettingInfo;

extern const SettingInfo setting_table[SETTING_COUNT];

Settings settings_default(void);

/* A usage error unless `typed` is a value within the setting's limits. */
bool setting_parse(Setting setting, const char *typed, double *value, GError **error);
bool setting_allows(Setting setting, double value);

/* A usage error if the learning settings contradict each other. */
bool settings_check_learning(const Settings *settings, GError **error);

Hash settings_hash(Hash hash, const Settings *settings, unsigned mask);

static inline int settings_int(const Settings *settings, Setting setting)
{
    return (int)settings->of[setting];
}
