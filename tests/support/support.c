#include "tests/support/support.h"

#include "src/base/blas.h"
#include "src/base/cpu.h"

#include <dlfcn.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sndfile.h>
#include <string.h>

static char *scratch, *source_root;

void test_init(int *argc, char ***argv)
{
    blas_prepare();
    g_test_init(argc, argv, NULL);
    source_root = g_canonicalize_filename(g_getenv("srcdir") ? g_getenv("srcdir") : "..", NULL);
    scratch = g_dir_make_tmp("atomscope-test-XXXXXX", NULL);
    g_assert_cmpint(g_chdir(scratch), ==, 0);
    g_autofree char *state = g_build_filename(scratch, ".state", NULL);
    g_setenv("XDG_STATE_HOME", state, true);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

int test_run(void)
{
    const int status = g_test_run();
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return status;
}

typedef struct {
    GTestFunc test;
    Isa isa;
} IsaTest;

static void run_with_isa(const void *data)
{
    const IsaTest *test = data;
    g_setenv("ATOMSCOPE_ISA", cpu_isa_name(test->isa), true);
    g_assert_cmpint(cpu_isa(), ==, test->isa);
    test->test();
    g_unsetenv("ATOMSCOPE_ISA");
}

void test_add_per_isa(const char *path, GTestFunc test)
{
    static GSList *kept; /* to the end: GLib frees no data of the tests that a run passes over */
    for (Isa isa = ISA_BASELINE; isa <= cpu_isa(); isa++) {
        g_autofree char *name = g_strconcat(path, "/", cpu_isa_name(isa), NULL);
        const IsaTest data = {test, isa};
        kept = g_slist_prepend(kept, g_memdup2(&data, sizeof data));
        g_test_add_data_func(name, kept->data, run_with_isa);
    }
}

static void collect(void *notices, G_GNUC_UNUSED NoticeKind kind, const char *text)
{
    g_string_append_printf(notices, "%s\n", text);
}

TestTask test_task(int threads)
{
    GString *notices = g_string_new("");
    return (TestTask){task_begin(pool_new(threads), progress_new(collect, notices)), notices};
}

void test_task_clear(TestTask *task)
{
    task_end(&task->task);
    pool_free(task->task.pool);
    progress_free(task->task.progress);
    g_string_free(task->notices, true);
}

static void make_parent(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
}

void test_write(const char *path, const char *text)
{
    make_parent(path);
    g_remove(path); /* GLib does not truncate in this mode */
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

void test_write_wav(const char *path, const float *samples, size_t count, int rate)
{
    make_parent(path);
    SF_INFO info = {.samplerate = rate, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    g_assert_nonnull(file);
    g_assert_cmpint(sf_writef_float(file, samples, (sf_count_t)count), ==, (sf_count_t)count);
    sf_close(file);
}

bool test_is_sanitized(void)
{
    return dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init");
}

char *test_source_path(const char *relative)
{
    return g_build_filename(source_root, relative, NULL);
}

void test_assert_contains(const char *text, const char *part, bool wanted, const char *where)
{
    if ((text && strstr(text, part)) != wanted)
        g_error("%s: '%s' %s in:\n%s", where, part, wanted ? "is not" : "should not be", text);
}
