#include "src/features/sets.h"

#include "src/features/families.h"

#include <string.h>

static const FeatureSet *const SETS[] = {
    &sar_set,   &scc_set,    &mfcc_set,  &dmfcc_set,      &mfcc_stats_set, &mfcc_short_set,
    &codes_set, &pooled_set, &atoms_set, &modulation_set, &tonality_set,
};

/* What `best` stands for. A model stores the sets themselves, so this is free to change. */
static const char BEST[] = "atoms+modulation+tonality";

const FeatureSet *feature_set_at(size_t index)
{
    return index < G_N_ELEMENTS(SETS) ? SETS[index] : NULL;
}

const char **feature_set_names(void)
{
    const char **names = g_new0(const char *, G_N_ELEMENTS(SETS) + 2);
    names[0] = "best";
    for (size_t i = 0; i < G_N_ELEMENTS(SETS); i++)
        names[i + 1] = SETS[i]->name;
    return names;
}

Hash imported_key(Hash content, Hash clip)
{
    return hash_join(hash_join(hash_of("imported"), content), clip);
}

static bool find_part(const char *name, const GArray *imported, FeaturePart *part, GError **error)
{
    *part = (FeaturePart){0};
    for (size_t i = 0; i < G_N_ELEMENTS(SETS); i++) {
        if (g_str_equal(name, SETS[i]->name)) {
            part->set = SETS[i];
            return true;
        }
    }
    g_autofree const char **names = feature_set_names();
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const char **each = names; *each; each++)
        g_ptr_array_add(known, (char *)*each);
    for (size_t i = 0; imported && i < imported->len; i++) {
        const Imported set = g_array_index(imported, Imported, i);
        if (g_str_equal(name, set.name)) {
            part->imported = set.content;
            return true;
        }
        g_ptr_array_add(known, set.name);
    }
    g_ptr_array_add(known, NULL);
    return fail_unknown(error, "feature set", name, (const char *const *)known->pdata);
}

static bool add_parts(const char *text, const GArray *imported, FeatureSpec *spec, int *context,
                      GError **error)
{
    g_auto(GStrv) names = g_strsplit(*text ? text : " ", "+", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(g_strstrip(*name), "best")) {
            if (!add_parts(BEST, NULL, spec, context, error))
                return false;
            continue;
        }
        FeaturePart part;
        if (!find_part(*name, imported, &part, error))
            return false;
        bool repeated = false;
        for (int i = 0; i < spec->count; i++)
            repeated |= spec->parts[i].set == part.set &&
                        hash_equal(spec->parts[i].imported, part.imported);
        if (repeated)
            continue;
        if (spec->count == MOST_JOINED)
            return fail_usage(error, "--features %s: at most %d sets can be joined", spec->name,
                              MOST_JOINED);
        spec->parts[spec->count++] = part;
        *context = MAX(*context, part.set ? part.set->context : 0);
    }
    return true;
}

static bool check_frames(const FeatureSpec *spec, GError **error)
{
    const FeatureSet traits = feature_spec_traits(spec);
    for (int i = 0; traits.short_frames && i < spec->count; i++) {
        const FeatureSet *set = spec->parts[i].set;
        if (set && !set->short_frames)
            return fail_usage(error,
                              "--features %s: %s has a row for each span, and cannot be joined "
                              "with a set that has one for each short frame",
                              spec->name, set->name);
    }
    const Settings *settings = &spec->settings;
    if (traits.short_frames && traits.context > 0)
        return fail_usage(error, "--context does not apply to the short frames of %s", spec->name);
    if (traits.settings & SETTING_BIT(SETTING_FRAME) &&
        settings->of[SETTING_FRAME] > settings->of[SETTING_SPAN])
        return fail_usage(error, "--frame %d is above --span %d",
                          settings_int(settings, SETTING_FRAME),
                          settings_int(settings, SETTING_SPAN));
    return !traits.fitted || settings_check_learning(settings, error);
}

bool feature_spec_parse(const char *text, const Settings *settings, const GArray *imported,
                        FeatureSpec *spec, GError **error)
{
    *spec = (FeatureSpec){.settings = *settings};
    if (g_strlcpy(spec->name, text, sizeof spec->name) >= sizeof spec->name)
        return fail_usage(error, "--features: '%.40s…' is too long", text);
    int context = 0;
    if (!add_parts(text, imported, spec, &context, error))
        return false;
    if (isnan(settings->of[SETTING_CONTEXT]))
        spec->settings.of[SETTING_CONTEXT] = context;
    return check_frames(spec, error);
}

FeatureSet feature_spec_traits(const FeatureSpec *spec)
{
    FeatureSet traits = {
        .settings =
            SETTING_BIT(SETTING_RATE) | SETTING_BIT(SETTING_SPAN) | SETTING_BIT(SETTING_CONTEXT),
        .context = settings_int(&spec->settings, SETTING_CONTEXT),
    };
    for (int i = 0; i < spec->count; i++) {
        const FeatureSet *set = spec->parts[i].set;
        if (!set)
            continue;
        traits.version += set->version;
        traits.settings |= set->settings;
        traits.short_frames |= set->short_frames;
        traits.uses_book |= set->uses_book;
        traits.fitted |= set->fitted;
    }
    return traits;
}

bool feature_spec_is_imported(const FeatureSpec *spec)
{
    for (int i = 0; i < spec->count; i++)
        if (!spec->parts[i].set)
            return true;
    return false;
}

double feature_spec_hop(const FeatureSpec *spec)
{
    const double *settings = spec->settings.of;
    return feature_spec_traits(spec).short_frames ? settings[SETTING_FRAME]
                                                  : settings[SETTING_SPAN] / 2;
}

Hash feature_spec_hash(const FeatureSpec *spec)
{
    Hash hash = hash_number(hash_of("features"), FRAMING_VERSION);
    for (int i = 0; i < spec->count; i++) {
        const FeatureSet *set = spec->parts[i].set;
        hash = set ? hash_number(hash_text(hash, set->name), set->version)
                   : hash_join(hash, spec->parts[i].imported);
    }
    return settings_hash(hash, &spec->settings, feature_spec_traits(spec).settings);
}
