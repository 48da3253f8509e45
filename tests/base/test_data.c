#include "src/base/pack.h"
#include "src/base/random.h"
#include "src/base/rows.h"
#include "src/base/staged.h"
#include "src/base/table.h"
#include "tests/support/support.h"

#include <sys/stat.h>

static Rows *joined_rows(void)
{
    g_autoptr(Rows) dense = rows_new(2), sparse = rows_new_sparse(5, 2);
    for (int row = 0; row < 3; row++) {
        rows_grow(dense, 1);
        rows_grow(sparse, 1);
        rows_values(dense, (size_t)row)[1] = (float)row;
        rows_values(sparse, (size_t)row)[0] = -1;
        rows_indices(sparse, (size_t)row)[0] = 2 * row;
    }
    return rows_join((const Rows *[]){dense, sparse}, 2);
}

static Rows *parse_rows(GBytes *bytes)
{
    g_autoptr(GVariant) packed = pack_parse(bytes);
    return rows_unpack(packed);
}

static void test_rows(void)
{
    static const float expected[3][7] = {
        {0, 0, -1, 0, 0, 0, 0}, {0, 1, 0, 0, -1, 0, 0}, {0, 2, 0, 0, 0, 0, -1}};
    g_autoptr(Rows) rows = joined_rows();
    g_autoptr(GBytes) bytes = pack_serialise(rows_pack(rows));
    g_autoptr(Rows) back = parse_rows(bytes);
    rows_append(back, rows, 0, 3);
    g_assert_true(back->count == 6 && back->columns == 7);
    for (size_t row = 0; row < back->count; row++) {
        float dense[7];
        rows_expand(back, row, dense);
        g_assert_cmpmem(dense, sizeof dense, expected[row % 3], sizeof dense);
    }
}

static void test_damaged_rows(void)
{
    g_autoptr(Rows) rows = joined_rows();
    g_autoptr(GBytes) good = pack_serialise(rows_pack(rows));
    Random random = random_new(1, "damage");
    int refused = 0, accepted = 0;
    for (int trial = 0; trial < 3000; trial++) {
        const size_t whole = g_bytes_get_size(good);
        uint8_t *data = g_memdup2(g_bytes_get_data(good, NULL), whole);
        for (int hit = 0; hit <= trial % 3; hit++)
            data[random_below(&random, whole)] = (uint8_t)random_below(&random, 256);
        g_autoptr(GBytes) bytes =
            g_bytes_new_take(data, trial % 10 ? whole : random_below(&random, whole));
        g_autoptr(Rows) back = parse_rows(bytes);
        refused += !back;
        accepted += !!back;
        for (size_t i = 0; back && back->sparse && i < back->count * (size_t)back->width; i++)
            g_assert_true(back->indices[i] >= 0 && back->indices[i] < back->columns);
    }
    g_assert_true(refused > 100 && accepted > 100);
}

static void assert_file(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

static void test_staged(void)
{
    test_write("out/real", "old");
    g_assert_true(chmod("out/real", 0640) == 0 && symlink("out/real", "link") == 0);
    for (int commit = 0; commit < 2; commit++) {
        g_autoptr(Staged) staged = staged_open("link", NULL);
        fputs("new", staged_stream(staged));
        fflush(staged_stream(staged));
        assert_file("out/real", "old");
        g_assert_true(!commit || staged_commit(staged, NULL));
    }
    assert_file("out/real", "new");
    struct stat status;
    g_assert_true(stat("out/real", &status) == 0 && (status.st_mode & 0777) == 0640);
    g_assert_true(remove("out/real") == 0 && remove("out") == 0); /* nothing else was left */
}

static void test_staged_errors(void)
{
    g_autoptr(GError) missing = NULL, failed = NULL;
    g_assert_null(staged_open("nowhere/file", &missing));
    assert_contains(missing->message, "nowhere/file: No such file");

    g_assert_cmpint(mkfifo("pipe", 0600), ==, 0);
    signal(SIGPIPE, SIG_IGN);
    FILE *reader = fopen("pipe", "r+e");
    g_autoptr(Staged) staged = staged_open("pipe", NULL);
    fclose(reader);
    fputs("lost", staged_stream(staged));
    g_assert_false(staged_commit(staged, &failed));
    assert_contains(failed->message, "pipe: Broken pipe");
}

static void test_table(void)
{
    static const char *const expected[] = {"a", "0.00", "-15.0", "", "2.50", "0.1"};
    g_autoptr(Table) table = table_new("name,score:2,snr");
    table_put_text(table, "a");
    table_put_number(table, -0.001);
    table_put_setting(table, "-15.0");
    table_put_text(table, NULL);
    table_put_number(table, 2.5);
    table_put_number(table, 0.1);
    CellBuffer buffer;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpstr(table_format(table, i / 3, i % 3, &buffer), ==, expected[i]);
    g_assert_cmpfloat(table_get(table, 0, "snr").number, ==, -15);
    g_assert_cmpint(table_find(table, "none"), ==, -1);
}

static void test_keys_and_names(void)
{
    g_assert_false(hash_equal(hash_text(hash_of("ab"), "c"), hash_text(hash_of("a"), "bc")));
    g_assert_true(hash_equal(hash_number(hash_of(""), 0.0), hash_number(hash_of(""), -0.0)));

    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "set", "MFFC", (const char *[]){"sar", "mfcc", "dmfcc", NULL});
    g_assert_true(error_is(error, ERROR_USAGE));
    assert_contains(error->message, "did you mean 'mfcc'?");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/rows/round-trip", test_rows);
    g_test_add_func("/rows/damaged", test_damaged_rows);
    g_test_add_func("/staged/whole-or-nothing", test_staged);
    g_test_add_func("/staged/errors", test_staged_errors);
    g_test_add_func("/table/cells", test_table);
    g_test_add_func("/base/keys-and-names", test_keys_and_names);
    return test_run();
}
