/* Runs the real program, in the test's folder, and makes small recordings for it. */
#pragma once

#include "src/base/table.h"
#include "tests/support/support.h"

#include <stdint.h>

/* The program under test, which lies two folders above the test's own. */
const char *test_program(void);

typedef struct {
    int status; /* the exit status, or 128 and the signal */
    char *out, *err;
} Ran;

/* `format` gives the arguments, which /bin/sh splits, so redirections work too. */
Ran run_program(const char *format, ...) G_GNUC_PRINTF(1, 2);
void ran_clear(Ran *ran);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ran, ran_clear)

/* These assert that it succeeds. run_table adds --format csv, and reads the output back: each cell
 * has its text, and its number if it is one. */
void run_ok(const char *format, ...) G_GNUC_PRINTF(1, 2);
Table *run_table(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Asserts the exit status, and that the message holds `part`. */
void run_refused(int status, const char *part, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Asserts that the column is there. */
double table_number(const Table *table, size_t row, const char *column);
const char *table_text(const Table *table, size_t row, const char *column);

/* At 16 kHz: "speech" is bursts of a gliding buzz, "music" is held chords, and anything else is
 * noise. Each seed sounds different. The caller frees the samples. */
float *test_sound(const char *kind, uint64_t seed, size_t count);
void test_write_sound(const char *path, const char *kind, uint64_t seed, double seconds);

/* folder/music/0.wav … and folder/speech/0.wav …, with `clips` in each. */
void test_write_corpus(const char *folder, int clips, double seconds);
