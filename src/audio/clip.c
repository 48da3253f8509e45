/* A clip is built in stages: source, singing, mixture, augmentation, noise. Setting a level takes a
 * stage's power, so the stage is played once and measured; if it is short it is kept, else played
 * again. */
#include "src/audio/clip.h"

#include "src/audio/augment.h"
#include "src/audio/mix.h"
#include "src/audio/noise.h"
#include "src/audio/renderer.h"
#include "src/audio/singing.h"
#include "src/base/maths.h"

enum {
    VERSION = 2, /* of the rendering, in every key */
    MOST_OFFSETS_TRIED = 64,
    MOST_LEVEL_DB = 120,
};

static const double NOISE_ALONE_POWER = 0.05 * 0.05;
static const double PAUSE_BELOW = 1e-4; /* of a recording's power */

typedef struct Render Render;
typedef struct Stage Stage;

struct Stage {
    Stream *(*open)(Render *render, const Stage *stage);
    Playing playing;
    const Source *source;   /* of a recording */
    const Stage *recording; /* that an excerpt comes from */
    size_t offset, length;  /* of an excerpt, or of synthetic noise */
};

struct Render {
    const Clip *clip;
    int rate;
    Renderer *renderer;
    bool lasting; /* the renderer outlives the stream */
    Progress *progress;
    GError **error;
    Stage source, sung, under, under_excerpt, mixed, augmented, noise_source, noise;
    Stage *lead; /* what lies over `under`: the source, perhaps sung */
    Stage *dry;  /* what is augmented: that or the mixture */
};

static Hash join_source(Hash key, const Source *source)
{
    if (hash_equal(source->content, (Hash){0}))
        key =
            hash_number(hash_number(hash_text(key, source->path), source->channel), source->track);
    key = hash_join(key, source->content);
    return hash_number(hash_number(key, source->start_s), source->end_s);
}

Hash clip_key(const Clip *clip)
{
    Hash key = join_source(hash_number(hash_of("clip"), VERSION), &clip->source);
    if (clip->sung)
        key = hash_text(key, "sung");
    if (clip->under.path)
        key = hash_number(join_source(hash_text(key, "under"), &clip->under), clip->under_db);
    if (clip->augment)
        key = hash_number(hash_text(key, "augment"), clip->augment);
    if (clip->noise)
        key = hash_number(hash_number(hash_text(key, "noise"), clip->noise), clip->snr_db);
    if (clip->noise == NOISE_RECORDED)
        key = join_source(key, &clip->noise_source);
    if (!clip_is_plain(clip))
        key = hash_bytes(key, &clip->seed, sizeof clip->seed);
    return key;
}

/* What is drawn depends on no level, so that the rows of a sweep differ in the level alone. */
static Random draws(const Render *render, const char *purpose)
{
    const Clip *clip = render->clip;
    const Random random = random_new(clip->seed, purpose);
    const Hash sources = join_source((Hash){0}, &clip->source);
    return random_for(&random, clip->under.path ? join_source(sources, &clip->under) : sources);
}

static Hash recording_key(const Render *render, const Source *source)
{
    return join_source(hash_number((Hash){0}, render->rate), source);
}

static Stream *play(Render *render, const Stage *stage)
{
    return stage->playing.samples ? stream_of_array(stage->playing.samples)
                                  : stage->open(render, stage);
}

static bool measure_stream(Render *render, Stage *stage, Stream *stream)
{
    if (!stream || !playing_measure(&stage->playing, stream, render->error))
        return false;
    if (stage->source)
        renderer_remember(render->renderer, recording_key(render, stage->source), stage->playing);
    return true;
}

static bool measure(Render *render, Stage *stage)
{
    if (stage->playing.measured)
        return true;
    g_autoptr(Stream) stream = stage->open(render, stage);
    return measure_stream(render, stage, stream);
}

static Stream *open_recording(Render *render, const Stage *stage)
{
    Bookmark *bookmark =
        stage == &render->source && render->lasting ? renderer_bookmark(render->renderer) : NULL;
    return source_open_at(stage->source, render->rate, bookmark, render->progress, render->error);
}

static Stage recording_stage(const Render *render, const Source *source)
{
    return (Stage){.open = open_recording,
                   .source = source,
                   .playing = renderer_recall(render->renderer, recording_key(render, source))};
}

static Stream *open_excerpt(Render *render, const Stage *stage)
{
    return mix_loop(stage->recording->source, stage->recording->playing.samples, render->rate,
                    stage->offset, stage->length, render->progress);
}

/* Measures an excerpt of `length` samples. One that falls in a pause cannot be brought to a level,
 * so the choice then moves on. */
static bool choose_excerpt(Render *render, Stage *excerpt, Stage *recording, size_t length,
                           Random random)
{
    if (!measure(render, recording))
        return false;
    /* A span may have been drawn blindly from a recording with pauses; it then adds nothing. */
    if (recording->playing.power == 0 && recording->source->end_s == 0) {
        fail_input(render->error, "%s: is silent, so it cannot be mixed in at a level",
                   recording->source->path);
        return false;
    }
    const size_t whole = recording->playing.length;
    const size_t offsets = whole >= length ? whole - length + 1 : whole;
    const size_t first = random_below(&random, offsets);
    const size_t stride = MAX(length / 2, offsets / MOST_OFFSETS_TRIED) + 1;
    for (size_t moved = 0;; moved += stride) {
        /* The steps may miss a sound at either end. */
        const bool ends = moved >= offsets, last = moved >= offsets + stride;
        playing_clear(&excerpt->playing);
        *excerpt = (Stage){.open = open_excerpt,
                           .recording = recording,
                           .offset = last   ? offsets - 1
                                     : ends ? 0
                                            : (first + moved) % offsets,
                           .length = length};
        if (!measure(render, excerpt))
            return false;
        if (last || length < 2 || excerpt->playing.power >= PAUSE_BELOW * recording->playing.power)
            return true;
    }
}

static double gain_to(double power, const Stage *stage)
{
    return stage->playing.power > 0 ? fmin(sqrt(power / stage->playing.power), 1e30) : 0;
}

/* Both stages have been measured. */
static Stream *open_sum(Render *render, const Stage *stage, const Stage *added, double above_db)
{
    g_autoptr(Stream) first = play(render, stage);
    Stream *second = first ? play(render, added) : NULL;
    if (!second)
        return NULL;
    return mix_sum(g_steal_pointer(&first), second,
                   gain_to(stage->playing.power / energy_ratio(above_db), added));
}

static Stream *open_sung(Render *render, G_GNUC_UNUSED const Stage *stage)
{
    g_autoptr(Stream) stream = play(render, &render->source);
    g_autoptr(GArray) speech =
        stream ? stream_read_all(stream, PLAYING_LONGEST_KEPT, render->error) : NULL;
    g_autoptr(GArray) song =
        speech ? singing_of(speech, render->rate, draws(render, "sung")) : NULL;
    return song ? stream_of_array(song) : NULL;
}

static Stream *open_mixed(Render *render, G_GNUC_UNUSED const Stage *stage)
{
    return open_sum(render, render->lead, &render->under_excerpt, render->clip->under_db);
}

static Stream *open_augmented(Render *render, G_GNUC_UNUSED const Stage *stage)
{
    Stream *dry = play(render, render->dry);
    return dry ? augment(dry, render->clip->augment, render->rate, render->dry->playing.power,
                         draws(render, "augment"), render->error)
               : NULL;
}

static Stream *open_synthetic(Render *render, const Stage *stage)
{
    const Random random = draws(render, "noise");
    return render->clip->noise == NOISE_PINK
               ? noise_pink(random, stage->length, render->rate, render->progress)
               : noise_white(random, stage->length, render->progress);
}

/* The clip without its noise, ready to be played; NULL on error. */
static Stage *prepare_signal(Render *render)
{
    const Clip *clip = render->clip;
    render->sung.open = open_sung;
    render->dry = render->lead = clip->sung ? &render->sung : &render->source;
    if (clip->under.path) {
        if (!measure(render, render->lead))
            return NULL;
        render->under = recording_stage(render, &clip->under);
        if (!choose_excerpt(render, &render->under_excerpt, &render->under,
                            render->lead->playing.length, draws(render, "under")))
            return NULL;
        render->mixed.open = open_mixed;
        render->dry = &render->mixed;
    }
    if (!clip->augment)
        return render->dry;
    if (clip->augment & (AUGMENT_HUM | AUGMENT_LEVEL) && !measure(render, render->dry))
        return NULL;
    render->augmented.open = open_augmented;
    return &render->augmented;
}

static bool prepare_noise(Render *render, size_t length)
{
    if (render->clip->noise == NOISE_RECORDED) {
        render->noise_source = recording_stage(render, &render->clip->noise_source);
        return choose_excerpt(render, &render->noise, &render->noise_source, length,
                              draws(render, "noise"));
    }
    render->noise = (Stage){.open = open_synthetic, .length = length};
    return measure(render, &render->noise);
}

static Stream *open_noisy(Render *render, Stage *signal)
{
    if (!measure(render, signal) || !prepare_noise(render, signal->playing.length))
        return NULL;
    if (render->clip->snr_db > -INFINITY)
        return open_sum(render, signal, &render->noise, render->clip->snr_db);
    Stream *noise = play(render, &render->noise);
    return noise ? mix_scale(noise, gain_to(NOISE_ALONE_POWER, &render->noise)) : NULL;
}

/* A short source is decoded ahead even where its power is not needed, for the clips to come. */
static Stream *render_clip(Render *render)
{
    const Clip *clip = render->clip;
    if (!render->source.playing.measured) {
        g_autoptr(Stream) stream = open_recording(render, &render->source);
        if (!stream)
            return NULL;
        const bool is_short =
            stream->expected_samples > 0 && stream->expected_samples <= PLAYING_LONGEST_KEPT;
        if (!is_short && clip_is_plain(clip))
            return g_steal_pointer(&stream);
        if (is_short && !measure_stream(render, &render->source, stream))
            return NULL;
    }
    Stage *signal = prepare_signal(render);
    if (!signal)
        return NULL;
    return clip->noise ? open_noisy(render, signal) : play(render, signal);
}

static bool check_level(double db, const char *what, GError **error)
{
    return fabs(db) <= MOST_LEVEL_DB ||
           fail_usage(error, "%s of %g dB is beyond the limit of ±%d dB", what, db, MOST_LEVEL_DB);
}

Stream *clip_open(const Clip *clip, int rate, Renderer *renderer, Progress *progress,
                  GError **error)
{
    if ((clip->under.path && !check_level(clip->under_db, "a mixing level", error)) ||
        (clip->noise && clip->snr_db != -INFINITY && !check_level(clip->snr_db, "an SNR", error)))
        return NULL;
    g_autoptr(Renderer) own = renderer ? NULL : renderer_new();
    Render render = {.clip = clip,
                     .rate = rate,
                     .renderer = renderer ? renderer : own,
                     .lasting = renderer != NULL,
                     .progress = progress,
                     .error = error};
    render.source = recording_stage(&render, &clip->source);
    Stream *stream = render_clip(&render);
    Stage *const stages[] = {&render.source,        &render.sung,  &render.under,
                             &render.under_excerpt, &render.mixed, &render.augmented,
                             &render.noise_source,  &render.noise};
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        playing_clear(&stages[i]->playing);
    return stream;
}
