#include "src/audio/writer.h"
#include "tests/audio/fixtures.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(const char *path, const GArray *samples, GError **error)
{
    g_autoptr(AudioWriter) writer = audio_writer_open(path, RATE, error);
    return writer && audio_writer_add(writer, FLOATS(samples), samples->len, error) &&
           audio_writer_commit(writer, error);
}

static void test_formats(void)
{
    const char *const paths[] = {"a.wav", "a.ogg", "a.FLAC", "a.aiff", "a.au"};
    g_autoptr(GArray) nothing = zeros(0);
    g_autoptr(GArray) loud = tone(440, 1, RATE, 1);
    for (size_t i = 0; i < loud->len; i++)
        FLOATS(loud)[i] *= 3;
    for (size_t p = 0; p < G_N_ELEMENTS(paths); p++) {
        g_assert_true(write_all(paths[p], loud, NULL));
        g_autoptr(GArray) samples = decode((Source){.path = paths[p]}, NULL);
        g_assert_cmpuint(samples->len, ==, loud->len);
        if (p == 0)
            assert_same(samples, loud);
        else if (p == 1)
            g_assert_cmpfloat(match_db(FLOATS(samples), FLOATS(loud), RATE), >, 20);
        else
            for (size_t i = 0; i < RATE; i++)
                g_assert_cmpfloat_with_epsilon(FLOATS(samples)[i], CLAMP(FLOATS(loud)[i], -1, 1),
                                               1e-6);
        g_assert_true(write_all(paths[p], nothing, NULL));
        g_assert_cmpuint(decoded_length(paths[p], NULL), ==, 0);
    }
    g_autoptr(GByteArray) bytes = load_bytes("a.wav");
    g_assert_cmpuint(find_bytes(bytes, "RIFF"), ==, 0);

    g_autoptr(GError) error = NULL;
    g_assert_false(write_all("a.csv", loud, &error));
    g_assert_true(error_is(error, ERROR_USAGE));
}

static void test_standard_output(void)
{
    g_autoptr(GArray) truth = hiss(1000, 1);
    int ends[2];
    g_assert_cmpint(pipe(ends), ==, 0);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    const bool written = write_all("-", truth, NULL);
    dup2(saved, STDOUT_FILENO);
    close(ends[1]);
    g_assert_true(written);
    dup2(ends[0], STDIN_FILENO);
    g_autoptr(GArray) samples = decode((Source){.path = "-"}, NULL);
    assert_same(samples, truth);
}

static void test_whole_or_not_at_all(void)
{
    const char *const paths[] = {"out/a.wav", "out/a.flac", "out/a.ogg"};
    g_autoptr(GArray) samples = hiss(2 * RATE, 2);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t p = 0; p < G_N_ELEMENTS(paths); p++) {
        test_write(paths[p], "old");
        g_autoptr(GError) error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){6000, usual.rlim_max});
        const bool written = write_all(paths[p], samples, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        g_assert_false(written);
        assert_contains(error->message, paths[p]);
        assert_contains(error->message, "too large");
        g_autoptr(GByteArray) bytes = load_bytes(paths[p]);
        g_assert_cmpmem(bytes->data, bytes->len, "old", 3);
        unlink(paths[p]);
        g_assert_cmpint(rmdir("out"), ==, 0);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/writer/formats", test_formats);
    g_test_add_func("/writer/standard-output", test_standard_output);
    g_test_add_func("/writer/whole-or-not", test_whole_or_not_at_all);
    return test_run();
}
