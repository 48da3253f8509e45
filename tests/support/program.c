#include "tests/support/program.h"

#include "src/base/random.h"

#include <csv.h>
#include <string.h>
#include <sys/wait.h>

enum { RATE = 16000 };

const char *test_program(void)
{
    static char *path;
    if (!path) {
        g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
        path = g_canonicalize_filename("../../../atomscope", own);
    }
    return path;
}

G_GNUC_PRINTF(2, 0) static Ran run_listed(const char *first, const char *format, va_list arguments)
{
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    g_autofree char *line = g_strdup_printf("exec \"$0\" %s %s", first, words);
    const char *const command[] = {"/bin/sh", "-c", line, test_program(), NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "ATOMSCOPE_WORKSPACE");
    Ran ran = {0};
    g_assert_true(g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_DEFAULT, NULL, NULL,
                               &ran.out, &ran.err, &ran.status, NULL));
    ran.status = WIFEXITED(ran.status) ? WEXITSTATUS(ran.status) : 128 + WTERMSIG(ran.status);
    if (ran.status > 2 || strstr(ran.err, "Sanitizer") || strstr(ran.err, "runtime error"))
        g_test_message("atomscope %s: status %d\n%s", words, ran.status, ran.err);
    return ran;
}

#define RUN_FORMAT(ran, first, format)                \
    do {                                              \
        va_list arguments;                            \
        va_start(arguments, format);                  \
        (ran) = run_listed(first, format, arguments); \
        va_end(arguments);                            \
    } while (0)

Ran run_program(const char *format, ...)
{
    Ran ran;
    RUN_FORMAT(ran, "", format);
    return ran;
}

void ran_clear(Ran *ran)
{
    g_free(ran->out);
    g_free(ran->err);
}

static void assert_status(const Ran *ran, int status, const char *format)
{
    if (ran->status != status)
        g_error("atomscope %s: status %d, not %d\n%s%s", format, ran->status, status, ran->out,
                ran->err);
}

void run_ok(const char *format, ...)
{
    g_auto(Ran) ran = {0};
    RUN_FORMAT(ran, "", format);
    assert_status(&ran, 0, format);
}

void run_refused(int status, const char *part, const char *format, ...)
{
    g_auto(Ran) ran = {0};
    RUN_FORMAT(ran, "", format);
    assert_status(&ran, status, format);
    assert_contains(ran.err, part);
    assert_lacks(ran.err, "Sanitizer");
}

typedef struct {
    Table *table;
    bool past_header;
} Reading;

static void take_field(void *field, size_t size, void *data)
{
    const Reading *reading = data;
    g_autofree char *text = size ? g_strndup(field, size) : NULL;
    if (reading->past_header)
        table_put_setting(reading->table, text);
    else
        table_add_column(reading->table, DECIMALS_AS_NEEDED, "%s", text);
}

static void end_record(int terminator G_GNUC_UNUSED, void *data)
{
    ((Reading *)data)->past_header = true;
}

Table *run_table(const char *format, ...)
{
    g_auto(Ran) ran = {0};
    RUN_FORMAT(ran, "--format csv", format);
    assert_status(&ran, 0, format);
    Reading reading = {table_new(""), false};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    const size_t size = strlen(ran.out);
    g_assert_cmpuint(csv_parse(&parser, ran.out, size, take_field, end_record, &reading), ==, size);
    csv_free(&parser);
    return reading.table;
}

static Cell required_cell(const Table *table, size_t row, const char *column)
{
    if (table_find(table, column) < 0 || row >= table_rows(table))
        g_error("the table has no column '%s' or no row %zu", column, row);
    return table_get(table, row, column);
}

double table_number(const Table *table, size_t row, const char *column)
{
    return required_cell(table, row, column).number;
}

const char *table_text(const Table *table, size_t row, const char *column)
{
    return required_cell(table, row, column).text;
}

/* Adds a tone with harmonics, from `pitch` to `pitch` · `glide`, under a rounded envelope. */
static void add_note(float *samples, size_t count, double pitch, double glide, int harmonics)
{
    double phase = 0;
    for (size_t i = 0; i < count; i++) {
        const double done = (double)i / (double)count;
        phase += 2 * G_PI * pitch * (1 + (glide - 1) * done) / RATE;
        const double twice_cosine = 2 * cos(phase);
        double sum = 0, now = sin(phase), before = 0;
        for (int h = 1; h <= harmonics; h++) {
            sum += now / h;
            const double next = twice_cosine * now - before;
            before = now;
            now = next;
        }
        samples[i] += (float)(0.1 * sum * fmin(1, 8 * fmin(done, 1 - done)));
    }
}

float *test_sound(const char *kind, uint64_t seed, size_t count)
{
    Random random = random_new(seed, kind);
    const bool speech = g_str_equal(kind, "speech"), music = g_str_equal(kind, "music");
    float *samples = g_new0(float, count);
    random_gaussian(&random, samples, count);
    for (size_t i = 0; i < count; i++)
        samples[i] *= speech || music ? 0.001F : 0.1F;
    for (size_t at = 0; at < count && (speech || music);) {
        const double seconds = (speech ? 0.08 : 0.6) * (1 + random_uniform(&random));
        const size_t length = MIN(count - at, (size_t)(seconds * RATE));
        const double pitch = (speech ? 100 : 200) * (1 + random_uniform(&random));
        if (speech)
            add_note(samples + at, length, pitch, 0.7 + 0.6 * random_uniform(&random), 16);
        for (int voice = 4; music && voice <= 6; voice++)
            add_note(samples + at, length, pitch * voice / 4, 1, 3);
        at += length + (speech ? random_below(&random, RATE / 8) : 0);
    }
    return samples;
}

void test_write_sound(const char *path, const char *kind, uint64_t seed, double seconds)
{
    const size_t count = (size_t)(seconds * RATE);
    g_autofree float *samples = test_sound(kind, seed, count);
    test_write_wav(path, samples, count, RATE);
}

void test_write_corpus(const char *folder, int clips, double seconds)
{
    for (int clip = 0; clip < 2 * clips; clip++) {
        const char *kind = clip < clips ? "music" : "speech";
        g_autofree char *path = g_strdup_printf("%s/%s/%d.wav", folder, kind, clip % clips);
        test_write_sound(path, kind, hash_of(path).low, seconds);
    }
}
