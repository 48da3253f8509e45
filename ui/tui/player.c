#include "ui/tui/player.h"

#include "ui/tui/bench.h"

Player *player_new(G_GNUC_UNUSED Bench *bench)
{
    return NULL;
}

void player_free(G_GNUC_UNUSED Player *player)
{
}

void player_play_clip(View *view, G_GNUC_UNUSED const Clip *clip, const char *title)
{
    bench_complain(view->bench, "%s: playback is not built yet", title);
}
