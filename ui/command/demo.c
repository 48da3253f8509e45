#include "ui/command/demo.h"

/* About ten minutes of each class, so that the demo is quick. */
static const char MUSIC_NAMES[] = "^(rybky(0[1-3]|1[0-4])|menu|kufrik|[0-9]+)\\.";

/* Some Czech and Dutch lines of the first scenes. The middle of a name is the character who speaks;
 * "x" marks effects. */
static const char SPEECH_NAMES[] = "^[a-c][^/]*/(cs|nl)/[^-/]+-(?!x-)[a-z]+-[k-n][^/]*$";
static const char SPEAKER[] = "/[^-/]+-([a-z]+)-[^/]+$";

static const char *recordings_folder(void)
{
    const char *named = g_getenv("ATOMSCOPE_DEMO_AUDIO");
    return named && *named ? named : "/usr/share/games/fillets-ng";
}

bool demo_import(Call *call, double share, GError **error)
{
    g_autofree char *music = g_build_filename(recordings_folder(), "music", NULL);
    g_autofree char *speech = g_build_filename(recordings_folder(), "sound", NULL);
    g_autofree char *czech = g_build_filename(speech, "airplane", "cs", NULL);
    g_autofree char *dutch = g_build_filename(speech, "airplane", "nl", NULL);
    if (!g_file_test(music, G_FILE_TEST_IS_DIR) || !g_file_test(czech, G_FILE_TEST_IS_DIR) ||
        !g_file_test(dutch, G_FILE_TEST_IS_DIR))
        return fail(error,
                    "the demo's recordings are not in %s. On Debian or Ubuntu, get them with `sudo "
                    "apt install fillets-ng-data fillets-ng-data-cs fillets-ng-data-nl`. Or use "
                    "your own, with a folder for each class: `atomscope dataset add NAME FOLDER`, "
                    "then `atomscope evaluate NAME`",
                    recordings_folder());
    const char *const add_music[] = {"dataset", "add",   DEMO_DATASET, music,       "--append",
                                     "--label", "music", "--match",    MUSIC_NAMES, NULL};
    const char *const add_speech[] = {"dataset",    "add",        DEMO_DATASET, speech,
                                      "--append",   "--label",    "speech",     "--match",
                                      SPEECH_NAMES, "--group-by", SPEAKER,      NULL};
    return call_run(call, add_music, true, share / 2, error) &&
           call_run(call, add_speech, true, share / 2, error);
}

static const struct {
    const char *line;
    double share;
} EXPERIMENTS[] = {
    {"evaluate demo --features sar+scc,mfcc,dmfcc,best --classifier lda", 0.3},
    {"evaluate demo --features best,mfcc-stats --context 3 --train-snr "
     "clean,-5,-15 --snr clean,-5,-15 --rows features --cols snr_db --value frame_accuracy",
     0.6},
};

bool demo_run(Call *call, GError **error)
{
    if (!demo_import(call, 0.1, error))
        return false;
    const char *const show[] = {"dataset", "show", DEMO_DATASET, NULL};
    const bool prints = call->invocation->format == FORMAT_TABLE;
    if (prints && !call_run(call, show, false, 0, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(EXPERIMENTS); i++) {
        g_auto(GStrv) words = g_strsplit(EXPERIMENTS[i].line, " ", -1);
        if (!call_run(call, (const char *const *)words, false, EXPERIMENTS[i].share, error))
            return false;
    }
    call->wish.insists = true;
    return true;
}
