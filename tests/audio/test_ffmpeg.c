/* What goes through the ffmpeg program: the real one where it is installed, and stand-ins. */
#include "tests/audio/fixtures.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

static char *real_path;

static bool use_real_ffmpeg(void)
{
    g_setenv("PATH", real_path, true);
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    if (!program)
        g_test_skip("ffmpeg is not installed");
    return program;
}

static void use_fake_ffmpeg(const char *ending)
{
    save("sent.au", hiss(RATE, 1), SF_FORMAT_AU | SF_FORMAT_FLOAT, RATE, 1);
    g_autofree char *script = g_strconcat("#!/bin/sh\ncat sent.au\n", ending, "\n", NULL);
    test_write("fake/ffmpeg", script);
    chmod("fake/ffmpeg", 0755);
    g_autofree char *path = g_strconcat("fake:", real_path, NULL);
    g_setenv("PATH", path, true);
    test_write("a.m4a", "nothing that libsndfile knows");
}

static void test_containers(void)
{
    if (!use_real_ffmpeg())
        return;
    g_autoptr(GArray) second = hiss(RATE, 2);
    save("one.wav", tone(440, 2, 44100, 2), WAV_16, 44100, 2);
    save("two.wav", g_array_ref(second), WAV_16, RATE, 1);
    save("whole.ogg", tone(440, 5, RATE, 1), VORBIS, RATE, 1);
    test_write("a.pgm", "P2 2 2 255 0 0 0 0\n");
    g_assert_cmpint(system("ffmpeg -nostdin -v error -i one.wav -i two.wav -i a.pgm "
                           "-ss 3 -i whole.ogg -map 3 -c copy excerpt.ogg "
                           "-map 0 -movflags faststart a.m4a -map 0 -map 1 -c:a flac two.mka "
                           "-map 2 -c:v ffv1 mute.mkv"),
                    ==, 0);

    g_assert_cmpuint(decoded_length("excerpt.ogg", NULL), >, RATE);

    const char *name = "-concat:a|b %d.m4a";
    save_bytes(name, load_bytes("a.m4a"));
    const Survey survey = survey_of((Source){.path = name});
    g_assert_cmpstr(survey.codec, ==, "aac");
    g_assert_cmpint(survey.rate, ==, 44100);
    g_assert_cmpint(survey.channels, ==, 2);
    g_assert_cmpfloat_with_epsilon(survey.seconds, 2, 0.05);

    g_autoptr(GArray) track = decode((Source){.path = "two.mka", .track = 2, .start_s = 0.5}, NULL);
    assert_same(track, g_array_remove_range(second, 0, RATE / 2));
    assert_refused((Source){.path = "two.mka", .track = 3}, "no audio track 3");
    assert_refused((Source){.path = "mute.mkv"}, "no sound");

    GByteArray *bytes = load_bytes("a.m4a");
    save_bytes("cut.m4a", g_byte_array_set_size(bytes, bytes->len * 3 / 4));
    g_assert_cmpuint(decoded_length("cut.m4a", "damaged"), >, RATE);
}

static void test_chained_ogg(void)
{
    if (!use_real_ffmpeg())
        return;
    save("a.ogg", tone(440, 1, RATE, 1), VORBIS, RATE, 1);
    save("b.ogg", tone(880, 1, RATE, 1), VORBIS, RATE, 1);
    g_autoptr(GByteArray) second = load_bytes("b.ogg");
    save_bytes("a.ogg", g_byte_array_append(load_bytes("a.ogg"), second->data, second->len));
    g_assert_cmpfloat_with_epsilon((double)decoded_length("a.ogg", NULL) / RATE, 2, 0.1);
}

static void test_playlists(void)
{
    if (!use_real_ffmpeg())
        return;
    save("other.mp3", tone(440, 0.2, RATE, 1), MP3, RATE, 1);
    g_autofree char *other = g_canonicalize_filename("other.mp3", NULL);
    g_autofree char *list = g_strdup_printf(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n", other);
    test_write("list.m3u8", list);
    assert_refused((Source){.path = "list.m3u8"}, "");
    test_write("list.m4a", "ffconcat version 1.0\nfile other.mp3\n");
    assert_refused((Source){.path = "list.m4a"}, "playlists are not followed");
}

static void test_stopped_midway(void)
{
    use_fake_ffmpeg("exit 0");
    g_assert_cmpuint(decoded_length("a.m4a", NULL), ==, RATE);
    use_fake_ffmpeg("kill -KILL $$");
    assert_refused((Source){.path = "a.m4a"}, "ffmpeg was stopped");
    use_fake_ffmpeg("exit 255");
    assert_refused((Source){.path = "a.m4a"}, "status 255");
}

static void test_leaves_no_process(void)
{
    use_fake_ffmpeg("exec sleep 100");
    g_autoptr(GArray) start = decode((Source){.path = "a.m4a", .end_s = 1}, NULL);
    g_assert_cmpuint(start->len, ==, RATE);
    g_assert_cmpint(waitpid(-1, NULL, WNOHANG), ==, -1);
    g_assert_cmpint(errno, ==, ECHILD);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    real_path = g_strdup(g_getenv("PATH"));
    g_test_add_func("/ffmpeg/containers", test_containers);
    g_test_add_func("/ffmpeg/chained-ogg", test_chained_ogg);
    g_test_add_func("/ffmpeg/playlists", test_playlists);
    g_test_add_func("/ffmpeg/stopped", test_stopped_midway);
    g_test_add_func("/ffmpeg/no-process-left", test_leaves_no_process);
    return test_run();
}
