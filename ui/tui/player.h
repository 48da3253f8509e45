/* Sound, for any view. The workbench has one player, which plays one thing at a time. */
#pragma once

#include "src/audio/clip.h"
#include "ui/tui/view.h"

typedef struct Player Player;

/* The workbench makes its player at the start, and frees it before its views. */
Player *player_new(Bench *bench);
void player_free(Player *player);
Player *bench_player(const Bench *bench);

/* Copies the clip, with its paths, and returns at once. Asked for what is playing, it stops. */
void player_play_clip(View *view, const Clip *clip, const char *title);
