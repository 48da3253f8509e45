/* bench_screen PROGRAM [FOLDER]
 *
 * The time from a key to the last byte of its answer, in each view of a 200×60 workbench, while two
 * jobs run on a dataset of 100,000 clips; and the CPU time that it takes when idle. The dataset and
 * a result are made in FOLDER, and found there the next time. The "peer" is the target. */
#include "src/base/random.h"
#include "tests/screen/pty.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILES = 100, CLIPS_A_FILE = 1000, RATE = 16000, FILE_SECONDS = 11, ROUNDS = 8 };
enum { SILENCE_MS = 2, IDLE_MS = 2000 };
static const double TARGET_S = 0.030;

typedef struct {
    const char *name;
    const char *opening, *sign; /* keys that open the view, and text that then shows */
    const char *keys;           /* each changes the screen, and together they change nothing */
} Scene;

static const Scene SCENES[] = {
    {"datasets", "", "Classes of big", "21"},
    {"clips", "\r", "seconds", "jG\002g"},
    {"clips sorted and marked", "", "", "sj*ss*"},
    {"clips filtered", "", "", "/12\177\177\r"},
    {"help", "", "", "?jkq"},
    {"prompt", "", "", ":e\177\177"},
    {"form", "n\r", "Run", "jjkk"},
    {"jobs", "2", "running", "jk"},
    {"results", "3", "mfcc", "23"},
    {"result", "\r", "said", "fzzf"},
    {"confusion", "\r", "recall", "ff"},
    {"a result's clips", "qw", "confidence", "jG\002g"},
    {"atoms", "5:inspect long.wav --atoms 100000\r", "of 100000", ",,.."},
    {"a dictionary", "4:dictionary show noise\r", "600 atoms", "ljhk"},
    {"timelines", "6", "000.wav", "jk"},
    {"a timeline", "\r", "onfirm", "++--"},
};

static void run(const char *program, const char *line)
{
    g_autofree char *quoted = g_shell_quote(program);
    g_autofree char *command = g_strconcat(quoted, " --quiet ", line, NULL);
    g_autofree char *output = NULL;
    int status;
    g_assert_true(g_spawn_command_line_sync(command, &output, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

static void write_noise(const char *path, int seconds, double tone, Random *random)
{
    const size_t count = (size_t)seconds * RATE;
    g_autofree float *samples = g_new(float, count);
    random_gaussian(random, samples, count);
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)(0.1 * samples[i] + tone * sin(0.2 * (double)i));
    test_write_wav(path, samples, count, RATE);
}

static void prepare(const char *program)
{
    Random random = random_new(0, "screen");
    g_autoptr(GString) manifest = g_string_new("file,label,start,end\n");
    for (int file = 0; file < FILES; file++) {
        g_autofree char *path = g_strdup_printf("audio/%03d.wav", file);
        write_noise(path, FILE_SECONDS, file % 2 * 0.02, &random);
        for (int clip = 0; clip < CLIPS_A_FILE; clip++)
            g_string_append_printf(manifest, "%s,%s,%.2f,%.2f\n", path, file % 2 ? "hum" : "hiss",
                                   clip * 0.01, clip * 0.01 + 0.1);
    }
    write_noise("long.wav", 30, 0, &random);
    test_write("manifest.csv", manifest->str);
    run(program, "dataset add big manifest.csv");
    run(program, "evaluate big --features mfcc --span 2048 --classifier lda --folds 2");
    run(program, "learn noise long.wav --iterations 2 --force");
    run(program, "train tiny big --features mfcc --span 2048 --classifier lda --force");
    run(program, "segment audio --model tiny");
    test_write("prepared", "");
}

/* Returns when the output last arrived. */
static gint64 drain(Pty *pty, int silence_ms)
{
    gint64 last = g_get_monotonic_time();
    while (pty_read(pty, silence_ms))
        last = g_get_monotonic_time();
    return last;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void open_view(Pty *pty, const char *keys, const char *sign)
{
    pty_send(pty, keys);
    while (*sign && !strstr(pty->seen->str, sign)) {
        g_assert_true(pty->pid);
        if (!pty_read(pty, 100))
            pty_send(pty, "\014"); /* whole words are sent only when all is drawn again */
    }
    drain(pty, 40);
}

/* Of the screen's thread alone. Unlike the clock's time, it does not depend on the machine's load.
 */
static double screen_cpu_seconds(const Pty *pty)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/schedstat", pty->pid), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, NULL) * 1e-9 : NAN;
}

static void measure(Pty *pty, const Scene *scene)
{
    open_view(pty, scene->opening, scene->sign);
    const size_t length = strlen(scene->keys), count = ROUNDS * length;
    g_autofree double *times = g_new(double, count);
    double most_cpu_s = 0;
    for (size_t i = 0; i < count; i++) {
        drain(pty, 0);
        const double cpu_s = screen_cpu_seconds(pty);
        const gint64 start = g_get_monotonic_time();
        pty_send(pty, (char[]){scene->keys[i % length], 0});
        g_assert_true(pty_read(pty, 10000));
        times[i] = (double)(drain(pty, SILENCE_MS) - start) / G_USEC_PER_SEC;
        most_cpu_s = fmax(most_cpu_s, screen_cpu_seconds(pty) - cpu_s);
    }
    qsort(times, count, sizeof *times, compare_times);
    printf("screen: %s,%.4f,%.3f,%.1f,the slowest of %zu keys; median %.4f s; most CPU %.4f s\n",
           scene->name, times[count - 1], TARGET_S, TARGET_S / times[count - 1], count,
           times[count / 2], most_cpu_s);
    fflush(stdout);
}

static double cpu_seconds(GPid pid)
{
    clockid_t clock;
    struct timespec used;
    g_assert_true(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void measure_idle(Pty *pty)
{
    open_view(pty, "", "Classes of big");
    drain(pty, 1200);
    const double before = cpu_seconds(pty->pid);
    drain(pty, IDLE_MS);
    printf("screen: idle,%.6f,,,CPU time in %d s\n", cpu_seconds(pty->pid) - before,
           IDLE_MS / 1000);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: bench_screen PROGRAM [FOLDER]\n");
        return 2;
    }
    g_autofree char *program = g_canonicalize_filename(argv[1], NULL);
    const char *folder = argv[2] ? argv[2] : "bench-screen";
    g_assert_true(g_mkdir_with_parents(folder, 0700) == 0 && g_chdir(folder) == 0);
    g_autofree char *home = g_get_current_dir();
    g_setenv("XDG_STATE_HOME", home, true);
    g_setenv("TERM", "xterm-256color", true);
    g_setenv("LC_ALL", "C.UTF-8", true);
    g_unsetenv("ATOMSCOPE_WORKSPACE");
    if (!g_file_test("prepared", G_FILE_TEST_EXISTS))
        prepare(program);

    Pty pty = pty_start((const char *[]){program, NULL}, NULL, NULL, 200, 60);
    measure_idle(&pty);
    for (int job = 0; job < 2; job++) {
        g_autofree char *line = g_strdup_printf(":evaluate big --features sar+scc --classifier lda "
                                                "--srr 20 --snr 10,5,0,-5 --seed %u\r1",
                                                g_random_int());
        open_view(&pty, line, job ? "2 jobs" : "1 job");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SCENES); i++)
        measure(&pty, &SCENES[i]);
    open_view(&pty, "Q", "2 jobs are still running");
    pty_send(&pty, "y");
    const bool ended = pty_expect(&pty, NULL) && pty.status == 0;
    pty_clear(&pty);
    return !ended;
}
