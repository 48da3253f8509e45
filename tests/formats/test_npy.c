#include "src/formats/npy.h"
#include "tests/formats/describe.h"

/* NumPy saved this array as each of the files in tests/fuzz/seeds/npy. */
static const float SAMPLE[] = {1, -2, 3, 4, 5, -6};

static char *sample_path(const char *name)
{
    g_autofree char *relative = g_strconcat("tests/fuzz/seeds/npy/", name, ".npy", NULL);
    return test_source_path(relative);
}

static void test_reads_numpy(void)
{
    static const char *const names[] = {"float32", "float64-big-fortran", "int8", "int64-version2"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = sample_path(names[i]);
        g_autoptr(Rows) rows = npy_read(path, NULL);
        g_assert_cmpint(rows->columns, ==, 3);
        g_assert_cmpmem(rows->values, (int)(rows->count * 3 * sizeof(float)), SAMPLE,
                        sizeof SAMPLE);
    }
}

static void test_writes_as_numpy(void)
{
    g_autoptr(Rows) rows = rows_new_sparse(3, 3);
    rows_grow(rows, 2);
    for (int i = 0; i < 6; i++) {
        rows->indices[i] = 2 - i % 3;
        rows->values[i] = SAMPLE[i / 3 * 3 + rows->indices[i]];
    }
    FILE *stream = fopen("a.npy", "wb");
    npy_write_header(stream, SIZE_MAX, 3);
    npy_write_rows(stream, rows);
    rewind(stream);
    npy_write_header(stream, 2, 3);
    g_assert_cmpint(fclose(stream), ==, 0);

    g_autofree char *path = sample_path("float32"), *ours = NULL, *theirs = NULL;
    size_t our_size, their_size;
    g_assert_true(g_file_get_contents("a.npy", &ours, &our_size, NULL));
    g_assert_true(g_file_get_contents(path, &theirs, &their_size, NULL));
    g_assert_cmpmem(ours, (int)our_size, theirs, (int)their_size);
}

/* The data are two float64 values: 0 and `last`. */
static char *refusal(const char *type, const char *shape, double last)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_string_printf(bytes, "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", type, shape);
    g_string_prepend_len(bytes, (char[]){1, 0, (char)bytes->len, 0}, 4);
    g_string_prepend(bytes, "\x93NUMPY");
    g_string_append_len(bytes, (const char *)(double[]){0, last}, 2 * sizeof last);
    write_bytes("a.npy", bytes->str, bytes->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(Rows) rows = npy_read("a.npy", &error);
    return g_strdup(rows ? "accepted" : error->message);
}

static void test_refusals(void)
{
    assert_described(refusal("'<f8'", "(1, 2)", 1), "accepted");
    assert_described(refusal("'<f8'", "(0, 2)", 1), "accepted");
    assert_mentions(refusal("'<f8'", "(1, 2)", NAN), "a.npy: the value at [0, 1] is nan");
    assert_mentions(refusal("'<f8'", "(2, 1)", 1e300), "[1, 0] is 1e+300");
    assert_mentions(refusal("'<f8'", "(1000000, 1000)", 1), "cut short");
    assert_mentions(refusal("'<f8'", "(9223372036854775808, 2)", 1), "past the limit");
    assert_mentions(refusal("'<f8'", "(2, 0)", 1), "no columns");
    assert_mentions(refusal("'<f8'", "(2,)", 1), "two dimensions");
    assert_mentions(refusal("'<f8'", "(1, 1, 2)", 1), "two dimensions");
    assert_mentions(refusal("'|O'", "(1, 2)", 1), "not float32, float64 or integers");
    assert_mentions(refusal("[('a', '<f8')]", "(1, 2)", 1), "not float32, float64 or integers");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/npy/reads-numpy", test_reads_numpy);
    g_test_add_func("/npy/writes-as-numpy", test_writes_as_numpy);
    g_test_add_func("/npy/refusals", test_refusals);
    return test_run();
}
