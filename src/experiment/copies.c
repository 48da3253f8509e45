#include "src/experiment/copies.h"

#include <math.h>

static const double AUGMENT_SNR_DB[2] = {5, 30}, AUGMENT_MIX_DB[2] = {-8, 16};
static const double AUGMENT_CUT_S[2] = {0.5, 6};

/* A longer clip is cut into no more pieces than one of this length, since some codecs can reach a
 * piece only by decoding all that lies before it. */
static const double FINELY_CUT_S = 300;

/* Of the noisy copies, if there are noise recordings; and of those that are chosen for AUGMENT_MIX,
 * since two sources at once are rare in most audio. */
static const double RECORDED_SHARE = 0.6, OVERLAID_SHARE = 0.6;

static const double SUNG_SHARE = 0.3; /* of the speech, in each copy */
static const double ACCOMPANIED_SHARE = 0.65, SONG_S[2] = {2, 6}, SONG_DB[2] = {-6, 8};

static void add_faint_noise(const Supply *supply, Take *take, Random *random)
{
    const GPtrArray *noises = supply_noises(supply, take->item);
    take->clip.noise = random_below(random, 2) ? NOISE_WHITE : NOISE_PINK;
    take->clip.snr_db = random_in(random, AUGMENT_SNR_DB[0], AUGMENT_SNR_DB[1]);
    if (noises && random_uniform(random) < RECORDED_SHARE) {
        take->clip.noise = NOISE_RECORDED;
        take->clip.noise_source = draw_stretch(draw_item(noises, random), take, random);
    }
}

/* Each alteration in `asked` has an even chance. A mixture also gets a new partner. */
static void alter(const Supply *supply, Take *take, unsigned asked, Random random)
{
    unsigned chosen = 0;
    while (asked && !chosen)
        chosen = asked & (unsigned)random_below(&random, AUGMENT_EVERY + 1);
    if (take->clip.under.path) {
        supply_mixture(supply, take, random_nth(&random, AUGMENT_MIX));
    } else if (chosen & AUGMENT_MIX && random_uniform(&random) < OVERLAID_SHARE) {
        const GPtrArray *kin = supply_kin(supply, take->item, take->item->label);
        take->clip.under = draw_stretch(draw_item(kin, &random), take, &random);
        take->clip.under_db = random_in(&random, AUGMENT_MIX_DB[0], AUGMENT_MIX_DB[1]);
    }
    take->clip.seed = random.key;
    take->clip.augment = chosen & AUGMENT_ALL;
    if (chosen & AUGMENT_NOISE)
        add_faint_noise(supply, take, &random);
}

static void add_altered(const Supply *supply, const Take *clean, GArray *takes)
{
    const Conditions *conditions = &supply->design->conditions;
    const unsigned asked = conditions->augment & ~AUGMENT_SING;
    const double stretch =
        conditions->augment & AUGMENT_CUT ? fmax(1, clean->item->seconds / FINELY_CUT_S) : INFINITY;
    const double seconds[2] = {stretch * AUGMENT_CUT_S[0], stretch * AUGMENT_CUT_S[1]};
    const Clip plain = {.source = clean->clip.source};
    const Random base =
        design_random(supply->design, clean->clip.under.path ? "augment mix" : "augment", &plain);
    for (size_t copy = 0; asked && copy < (size_t)conditions->copies; copy++) {
        const Random random = random_nth(&base, copy);
        g_autoptr(GArray) pieces = take_cut(clean, seconds, random);
        for (size_t i = 0; i < pieces->len; i++)
            alter(supply, &g_array_index(pieces, Take, i), asked, random_nth(&random, i));
        g_array_append_vals(takes, pieces->data, pieces->len);
    }
}

static Take make_song(const Supply *supply, const Take *speech, Random random)
{
    const Design *design = supply->design;
    Take song = {
        {.source = speech->clip.source, .sung = true}, speech->item, design->labels[design->music]};
    const double seconds = random_in(&random, SONG_S[0], SONG_S[1]);
    if (song.item->seconds > seconds)
        song.clip.source = draw_span(song.item, seconds, &random);
    alter(supply, &song, design->conditions.augment & (AUGMENT_ALL | AUGMENT_NOISE),
          random_nth(&random, AUGMENT_SING));
    const GPtrArray *bands = supply_kin(supply, song.item, design->music);
    if (bands->len > 0 && random_uniform(&random) < ACCOMPANIED_SHARE) {
        song.clip.under = draw_stretch(draw_item(bands, &random), &song, &random);
        song.clip.under_db = random_in(&random, SONG_DB[0], SONG_DB[1]);
    }
    return song;
}

static void add_songs(const Supply *supply, const Take *speech, GArray *takes)
{
    const double seconds = fmin(speech->item->seconds, FINELY_CUT_S);
    const double each = fmin(seconds, (SONG_S[0] + SONG_S[1]) / 2);
    Random random = design_random(supply->design, "songs", &speech->clip);
    const double songs = SUNG_SHARE * supply->design->conditions.copies * seconds / each;
    const size_t count = seconds < SONG_S[0] ? 0 : (size_t)(songs + random_uniform(&random));
    for (size_t i = 0; i < count; i++) {
        const Take song = make_song(supply, speech, random_nth(&random, i));
        g_array_append_val(takes, song);
    }
}

void copies_add(const Supply *supply, const Take *clean, GArray *takes)
{
    const Design *design = supply->design;
    add_altered(supply, clean, takes);
    if (clean->item->label == design->speech && !clean->clip.under.path)
        add_songs(supply, clean, takes);
}
