/* A sound plays in a load. That load belongs to a view of the player's own, which never shows, so
 * that the view which asked can go on loading and refreshing. */
#include "ui/tui/player.h"

#include "src/audio/writer.h"
#include "src/base/maths.h"
#include "src/features/settings.h"
#include "ui/tui/bench.h"
#include "ui/tui/load.h"
#include "ui/tui/question.h"
#include "ui/tui/speaker.h"

enum { RECORDING_RATE = 44100 };

struct Player {
    View view;
    const View *listener; /* only ever compared, since it may have been freed */
    Hash key;
    double position_s;
    Sound offered; /* for saving */
};

typedef struct {
    Sound sound;
    Load *load;
    bool unheard;
    char *path;
} Playing;

static void sound_clear(Sound *sound)
{
    if (sound->free)
        sound->free(sound->data);
    *sound = (Sound){0};
}

static void free_playing(void *data)
{
    Playing *playing = data;
    sound_clear(&playing->sound);
    g_free(playing->path);
    g_free(playing);
}

static bool write_sound(G_GNUC_UNUSED Load *load, Task *task, void *data, GError **error)
{
    enum { PIECE = 1 << 16 };
    const Playing *playing = data;
    g_autoptr(AudioWriter) writer = audio_writer_open(playing->path, playing->sound.rate, error);
    g_autoptr(Stream) stream =
        writer ? playing->sound.open(playing->sound.data, task->progress, error) : NULL;
    if (!stream)
        return false;
    g_autofree float *samples = g_new(float, PIECE);
    for (ssize_t got = PIECE; got == PIECE;)
        if ((got = stream_read(stream, samples, PIECE, error)) < 0 ||
            !audio_writer_add(writer, samples, (size_t)got, error))
            return false;
    return audio_writer_commit(writer, error);
}

static void sound_written(View *view, void *data)
{
    bench_say(view->bench, "Saved %s", ((Playing *)data)->path);
}

void sound_save(View *view, Sound sound, const char *path)
{
    static const LoadOps SAVE = {write_sound, sound_written, free_playing, true};
    const Playing playing = {.sound = sound, .path = g_strdup(path)};
    view_load(view, &SAVE, g_memdup2(&playing, sizeof playing));
}

static void save_offered(View *view, const char *path)
{
    Player *player = bench_player(view->bench);
    sound_save(view, player->offered, path);
    player->offered = (Sound){0};
}

static void ended(View *view, void *data)
{
    Player *player = (Player *)view;
    Playing *playing = data;
    View *top = bench_top(view->bench);
    if (!playing->unheard || top != player->listener || !view_has_focus(top))
        return;
    sound_clear(&player->offered);
    player->offered = playing->sound;
    playing->sound = (Sound){0};
    g_autofree char *name = view_file_name(top, "-sound.wav");
    view_ask_path(top,
                  "No sound device. Save this as a file, or set ATOMSCOPE_PLAYER to a command "
                  "that plays a WAV from its standard input.",
                  name, save_offered);
}

static void moved(View *view, void *position_s)
{
    Player *player = (Player *)view;
    player->position_s = *(double *)position_s;
    if (bench_top(view->bench) != player->listener)
        player_stop(view);
}

static void post_position(void *data, double seconds)
{
    load_post(((Playing *)data)->load, moved, g_memdup2(&seconds, sizeof seconds), g_free);
}

static bool play(Load *load, Task *task, void *data, GError **error)
{
    Playing *playing = data;
    playing->load = load;
    g_autoptr(Stream) stream = playing->sound.open(playing->sound.data, task->progress, error);
    if (!stream)
        return false;
    task_end(task); /* it mostly sleeps, so no worker should stand back for it */
    const Audience audience = {post_position, playing, task->progress};
    const bool fine = speaker_play(stream, playing->sound.rate, audience, &playing->unheard, error);
    *task = task_begin(task->pool, task->progress);
    return fine;
}

static const LoadOps PLAY = {play, ended, free_playing, false};

static void clear(View *view)
{
    sound_clear(&((Player *)view)->offered);
}

Player *player_new(Bench *bench)
{
    static const ViewOps OPS = {.clear = clear};
    Player *player = view_new(bench, &OPS, sizeof *player, "Player");
    player->view.ready = true;
    return player;
}

void player_free(Player *player)
{
    view_free(&player->view);
}

bool player_is_playing(const View *view)
{
    const Player *player = bench_player(view->bench);
    return player->listener == view && view_loading(&player->view, &PLAY);
}

double player_position(const View *view)
{
    return player_is_playing(view) ? bench_player(view->bench)->position_s : NAN;
}

void player_stop(View *view)
{
    view_cancel_load(&bench_player(view->bench)->view, &PLAY);
}

void player_play(View *view, Sound sound)
{
    Player *player = bench_player(view->bench);
    if (player_is_playing(view) && hash_equal(player->key, sound.key)) {
        player_stop(view);
        sound_clear(&sound);
        return;
    }
    player->listener = view;
    player->key = sound.key;
    player->position_s = 0;
    view_load(&player->view, &PLAY, g_memdup2(&(Playing){.sound = sound}, sizeof(Playing)));
}

typedef struct {
    Tape *tape;
    size_t first, count;
} Cue;

static Stream *open_cue(void *data, Progress *progress, GError **error)
{
    const Cue *cue = data;
    return tape_open(cue->tape, cue->first, cue->count, progress, error);
}

static void free_cue(void *data)
{
    tape_unref(((Cue *)data)->tape);
    g_free(data);
}

static void play_cue(View *view, Cue cue, Hash key)
{
    tape_ref(cue.tape);
    player_play(view,
                (Sound){open_cue, free_cue, g_memdup2(&cue, sizeof cue), cue.tape->rate, key});
}

void player_play_tape(View *view, Tape *tape, size_t first, size_t count)
{
    const size_t stretch[] = {first, count};
    play_cue(view, (Cue){tape, first, count},
             hash_bytes(clip_key(&tape->clip), stretch, sizeof stretch));
}

/* Noise sounds as it was tested only at the rate of the experiments. */
void player_play_clip(View *view, const Clip *clip, const char *title)
{
    const Settings usual = settings_default();
    const int rate = clip_is_plain(clip) ? RECORDING_RATE : settings_int(&usual, SETTING_RATE);
    g_autoptr(Tape) tape = tape_of_clip(clip, rate);
    player_play_tape(view, tape, 0, SIZE_MAX);
    if (player_is_playing(view))
        bench_say(view->bench, "Playing %s; the same key stops it", title);
}

void player_play_samples(View *view, const float *samples, size_t count, int rate)
{
    static const float LEVEL = 0.5F;
    g_autoptr(Tape) tape = tape_of_samples(samples, count, rate);
    const float peak = maths_kernels()->peak(samples, count);
    if (peak > 0)
        maths_kernels()->rescale((void *)tape->held->data, LEVEL / peak, samples, 0, count);
    play_cue(view, (Cue){tape, 0, count},
             hash_bytes(hash_of("samples"), samples, count * sizeof *samples));
}

void player_play_loop(View *view, const float *samples, size_t count, int rate)
{
    const size_t total = count * ((size_t)rate / 2 / count + 1);
    g_autofree float *looped = g_new(float, total);
    for (size_t i = 0; i < total; i++)
        looped[i] = samples[i % count];
    player_play_samples(view, looped, total, rate);
}
