/* What every test program shares. Tests use GLib's framework; a failed assertion aborts. */
#pragma once

#include "src/base/task.h"

/* Starts GLib's framework, and moves to an empty folder that test_run removes again. */
void test_init(int *argc, char ***argv);
int test_run(void);

/* Adds the test once for each instruction set of this processor, with that set selected. */
void test_add_per_isa(const char *path, GTestFunc test);

/* A task with its own pool. `notices` collects what the work said, a line each. */
typedef struct {
    Task task;
    GString *notices;
} TestTask;

TestTask test_task(int threads);
void test_task_clear(TestTask *task);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestTask, test_task_clear)

/* Both make the folders on the way. The audio is a mono float WAV. */
void test_write(const char *path, const char *text);
void test_write_wav(const char *path, const float *samples, size_t count, int rate);

/* Sanitizers reserve terabytes of address space, so they cannot start under a cap on it. */
bool test_is_sanitized(void);

/* The path of a file of the source tree; the caller frees it. */
char *test_source_path(const char *relative);

#define assert_contains(text, part) test_assert_contains(text, part, true, G_STRLOC)
#define assert_lacks(text, part) test_assert_contains(text, part, false, G_STRLOC)
void test_assert_contains(const char *text, const char *part, bool wanted, const char *where);
