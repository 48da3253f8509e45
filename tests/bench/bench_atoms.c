/* bench_atoms PROGRAM [FOLDER]
 *
 * The Atoms view at 200×60: on a book of 100,000 atoms, the time from a key to its answer and to
 * the last of the pictures that follow; and how soon an hour-long file shows, and is done. The
 * audio is made in FOLDER, and removed again. The "peer" is the target. */
#include "src/audio/writer.h"
#include "tests/screen/pty.h"
#include "tests/support/program.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

enum { RATE = 16000, MINUTE = 60 * RATE, ROUNDS = 4, SETTLED_MS = 80 };
static const double KEY_TARGET_S = 0.030, OPENING_TARGET_S = 0.5;

static void write_minutes(const char *path, int minutes)
{
    static const char *const KINDS[] = {"speech", "music", "noise"};
    g_autofree float *mixed = g_new0(float, MINUTE);
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autofree float *samples = test_sound(KINDS[kind], kind, MINUTE);
        for (size_t i = 0; i < MINUTE; i++)
            mixed[i] += 0.3F * samples[i];
    }
    g_autoptr(AudioWriter) writer = audio_writer_open(path, RATE, NULL);
    for (int minute = 0; minute < minutes; minute++)
        g_assert_true(writer && audio_writer_add(writer, mixed, MINUTE, NULL));
    g_assert_true(audio_writer_commit(writer, NULL));
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* When the output last arrived, before a silence of so long. */
static double settle(Pty *pty, gint64 start, int silence_ms)
{
    double last_s = seconds_since(start);
    while (pty_read(pty, silence_ms))
        last_s = seconds_since(start);
    return last_s;
}

static void measure_keys(Pty *pty, const char *name, const char *keys)
{
    double first_s = 0, last_s = 0;
    const size_t length = strlen(keys);
    for (size_t i = 0; i < ROUNDS * length; i++) {
        const gint64 start = g_get_monotonic_time();
        pty_send(pty, (char[]){keys[i % length], 0});
        g_assert_true(pty_read(pty, 10000));
        first_s = fmax(first_s, settle(pty, start, 1));
        last_s = fmax(last_s, settle(pty, start, SETTLED_MS));
    }
    printf("atoms: %s,%.4f,%.3f,%.1f,the slowest of %zu keys; all pictures by %.4f s\n", name,
           first_s, KEY_TARGET_S, KEY_TARGET_S / first_s, ROUNDS * length, last_s);
}

static void quit(Pty *pty)
{
    pty_send(pty, "Q");
    g_assert_true(pty_expect(pty, NULL) && pty->status == 0);
    pty_clear(pty);
}

static long peak_megabytes(const Pty *pty)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pty->pid), *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, "VmHWM:") : NULL;
    return line ? (long)g_ascii_strtoll(line + strlen("VmHWM:"), NULL, 10) / 1024 : 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: bench_atoms PROGRAM [FOLDER]\n");
        return 2;
    }
    g_autofree char *program = g_canonicalize_filename(argv[1], NULL);
    const char *folder = argv[2] ? argv[2] : "bench-atoms";
    g_assert_true(g_mkdir_with_parents(folder, 0700) == 0 && g_chdir(folder) == 0);
    setlinebuf(stdout);
    write_minutes("minute.wav", 1);
    write_minutes("hour.wav", 60);
    g_auto(GStrv) environment = g_strsplit("TERM=xterm-256color LC_ALL=C.UTF-8 HOME=.", " ", -1);

    Pty pty =
        pty_start((const char *[]){program, "inspect", "minute.wav", "--atoms", "100000", NULL},
                  NULL, environment, 200, 60);
    g_assert_true(pty_expect(&pty, "100000"));
    settle(&pty, 0, 500);
    measure_keys(&pty, "step", ",<.>");
    measure_keys(&pty, "leap", "{{gG");
    measure_keys(&pty, "zoom", "++--][");
    measure_keys(&pty, "sort", "sss");
    quit(&pty);

    const gint64 start = g_get_monotonic_time();
    pty = pty_start((const char *[]){program, "inspect", "hour.wav", NULL}, NULL, environment, 200,
                    60);
    g_assert_true(pty_expect(&pty, "▀"));
    const double shown_s = seconds_since(start), done_s = settle(&pty, start, 1000);
    printf("atoms: an hour opens,%.4f,%.3f,%.1f,to the first map; whole in %.1f s and %ld MB\n",
           shown_s, OPENING_TARGET_S, OPENING_TARGET_S / shown_s, done_s, peak_megabytes(&pty));
    quit(&pty);
    return g_remove("minute.wav") != 0 || g_remove("hour.wav") != 0;
}
