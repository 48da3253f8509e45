/* Sound, for any view. The workbench has one player, which plays one thing at a time and stops when
 * the view that asked leaves the screen. With no way to make a sound, it offers to save a file. */
#pragma once

#include "src/inspect/tape.h"
#include "ui/tui/view.h"

typedef struct Player Player;

/* The workbench makes its player at the start, and frees it before its views. */
Player *player_new(Bench *bench);
void player_free(Player *player);
Player *bench_player(const Bench *bench);

typedef struct {
    Stream *(*open)(void *data, Progress *progress, GError **error); /* on another thread */
    GDestroyNotify free;
    void *data;
    int rate;
    Hash key; /* tells one sound from another */
} Sound;

/* These take the sound's data, and return at once. Asked for what is playing, they stop it. */
void player_play(View *view, Sound sound);

/* These copy what they are given, a clip's paths too. Samples are brought to a fixed level, and a
 * loop, which is for a frame too short to hear, is repeated for half a second. */
void player_play_clip(View *view, const Clip *clip, const char *title);
void player_play_samples(View *view, const float *samples, size_t count, int rate);
void player_play_loop(View *view, const float *samples, size_t count, int rate);
void player_play_tape(View *view, Tape *tape, size_t first, size_t count);

void player_stop(View *view);

/* Seconds since the view's sound began, or NAN. The screen is drawn again as this moves. */
double player_position(const View *view);
bool player_is_playing(const View *view);

/* Writes the sound to a file in the background, and takes its data. */
void sound_save(View *view, Sound sound, const char *path);
