/* Writes, in the working folder, the small files that the examples in the docs name. */
#include "tests/support/program.h"

#include <string.h>

enum { RATE = 16000, CLIPS = 5, PART = 4 * RATE };

/* Laid out as the demo's packages are. */
static void write_demo_audio(void)
{
    for (int clip = 0; clip < CLIPS; clip++) {
        g_autofree char *music = g_strdup_printf("demo-audio/music/%d.wav", clip);
        g_autofree char *speech = g_strdup_printf("demo-audio/sound/airplane/%s/let-%c-line.wav",
                                                  clip % 2 ? "nl" : "cs", 'a' + clip);
        test_write_sound(music, "music", (uint64_t)clip, 1.1);
        test_write_sound(speech, "speech", (uint64_t)clip, 1.1);
    }
}

static void write_programme(const char *path, uint64_t seed)
{
    g_autofree float *samples = test_sound("speech", seed, 2 * PART);
    g_autofree float *music = test_sound("music", seed, PART);
    memcpy(samples + PART, music, PART * sizeof *music);
    test_write_wav(path, samples, 2 * PART, RATE);
}

int main(void)
{
    write_demo_audio();
    test_write_corpus("recordings", CLIPS, 1.1);
    test_write_sound("speech.wav", "speech", 10, 2);
    test_write_sound("music.wav", "music", 11, 2);
    write_programme("show.wav", 12);
    test_write("reference.txt", "0\t4\tspeech\n4\t8\tmusic\n");
    write_programme("archive/monday/news.wav", 13);
    write_programme("archive/tuesday/news.wav", 14);
    return 0;
}
