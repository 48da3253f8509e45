#include "src/experiment/profile.h"

#include "ui/command/commands.h"
#include "ui/command/conditions.h"
#include "ui/command/depths.h"
#include "ui/command/inputs.h"
#include "ui/command/result_figures.h"

static const double NOISE_SECONDS = 120;

/* Noise alone, as one more class: as long as the first clips, and NOISE_SECONDS at most. */
static void add_noise(const Design *design, GPtrArray *classes, GArray *takes)
{
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(Level));
    g_array_append_vals(levels, &(Level){"noise", -INFINITY}, 1);
    g_autoptr(GArray) noises = design_noisy_takes(design, 0, SIDE_TRAINING, levels);
    double seconds = 0;
    for (size_t i = 0; i < noises->len && seconds < NOISE_SECONDS; i++) {
        Take take = *take_at(noises, i);
        take.label = (int)classes->len;
        take.clip.source = take.item->source;
        if (take.item->seconds > NOISE_SECONDS - seconds)
            take.clip.source.end_s = take.clip.source.start_s + NOISE_SECONDS - seconds;
        seconds += take.item->seconds;
        g_array_append_val(takes, take);
    }
    g_ptr_array_add(classes, (char *)(names_find(classes, "noise") < 0 ? "noise" : "added noise"));
}

static Table *profile_table(const Profile *profiles, const GPtrArray *classes,
                            const Decomposition *how)
{
    Table *table = table_new("class,srr_db,atoms_per_second:1");
    const int scales = windows_count(how->windows);
    for (int scale = 0; scale < scales; scale++)
        table_add_column(table, 4, "sar_%d", windows_at(how->windows, scale));
    const size_t depths = how->depths->len;
    for (size_t i = 0; i < classes->len * depths; i++) {
        table_put_text(table, classes->pdata[i / depths]);
        table_put_setting(table, how->typed[i % depths]);
        table_put_number(table, profiles[i].atoms_per_second);
        for (int scale = 0; scale < scales; scale++)
            table_put_number(table, profiles[i].sar[scale]);
    }
    return table;
}

/* The centroids at the depth nearest to 10 dB, as in the paper. */
static Figure *profile_figure(const Profile *profiles, const GPtrArray *classes,
                              const Decomposition *how, const double *srr_db)
{
    size_t shown = 0;
    for (size_t d = 0; d < how->depths->len; d++)
        shown = fabs(srr_db[d] - 10) < fabs(srr_db[shown] - 10) ? d : shown;
    const size_t scales = (size_t)windows_count(how->windows);
    g_autofree double *sar = g_new(double, classes->len *scales);
    for (size_t i = 0; i < classes->len * scales; i++)
        sar[i] = profiles[i / scales * how->depths->len + shown].sar[i % scales];
    return sar_figure(classes, how->windows, sar, srr_db[shown]);
}

static bool run_profile(Call *call, GError **error)
{
    g_auto(Decomposition) how = {0};
    g_auto(Setup) setup = {0};
    if (!decomposition_parse(call->invocation, &how, error) || !call_setup(call, &setup, error))
        return false;
    g_autoptr(Corpus) corpus = call_dataset(call, call_operand(call, 0), error);
    g_autoptr(Split) split = corpus ? split_none(corpus) : NULL;
    g_autoptr(Design) design = split ? design_new(split, setup.conditions, error) : NULL;
    if (!design)
        return false;
    g_autoptr(GArray) takes = design_clean_takes(design, 0, SIDE_TRAINING);
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    g_ptr_array_extend(classes, design->classes, NULL, NULL);
    if (call_has(call, "noise"))
        add_noise(design, classes, takes);
    g_autofree double *srr_db = g_new0(double, how.depths->len);
    for (size_t d = 0; d < how.depths->len; d++)
        srr_db[d] = g_array_index(how.depths, Depth, d).srr_db;
    const ProfileRequest request = {takes,  (int)classes->len, how.rate, how.windows,
                                    srr_db, how.depths->len};
    progress_set_stage(call->task.progress, "decomposing");
    g_autofree Profile *profiles = profile_takes(&request, call_store(call), &call->task, error);
    return profiles && call_show(call, profile_table(profiles, classes, &how),
                                 profile_figure(profiles, classes, &how, srr_db), error);
}

static const Option PROFILE_OPTIONS[] = {
    {"srr", VALUE_NUMBER, "DB,…", "1,5,10,15,20", "the depths", NULL, 0},
    {0},
};

const Command profile_commands[] = {
    {
        .name = "profile",
        .summary = "show each class's SAR centroid and atoms per second, at each depth",
        .details = "Whole clips are decomposed as they are. --mix and --noise each add a class. "
                   "The figure shows the centroids at the depth nearest to 10 dB.",
        .examples =
            "profile demo --srr 10\n"
            "profile demo --srr 1,5,10 --mix speech+music --noise white --rows class --cols srr_db",
        .arguments = {{"DATASET", VALUE_DATASET, false, false}},
        .options = {PROFILE_OPTIONS, windows_options, mixing_options},
        .settings = SETTING_BIT(SETTING_RATE),
        .flags = COMMAND_JOB | COMMAND_SEEDED | COMMAND_FIGURE | COMMAND_PIVOTS | COMMAND_AUDIO,
        .run = run_profile,
    },
    {0},
};
