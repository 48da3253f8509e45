/* A short, seeded form of tests/fuzz/run. */
#include "src/base/random.h"
#include "tests/fuzz/probe.h"
#include "tests/support/support.h"

#include <string.h>

enum { MUTANTS = 300 };

static void mutate(GString *bytes, Random *random)
{
    static const char telling[] = "\"',;\t\n\r +-.:09e<[!\\\xff\xc3";
    const size_t at = random_below(random, bytes->len + 1);
    const size_t from = random_below(random, bytes->len + 1), most = random_below(random, 12);
    switch (random_below(random, 4)) {
    case 0:
        g_string_insert_c(bytes, (gssize)at, telling[random_below(random, sizeof telling)]);
        break;
    case 1:
        g_string_erase(bytes, (gssize)at, (gssize)MIN(most, bytes->len - at));
        break;
    case 2:
        g_string_insert_len(bytes, (gssize)at, bytes->str + from,
                            (gssize)MIN(most, bytes->len - from));
        break;
    default:
        g_string_overwrite_len(bytes, at, &(char){(char)random_below(random, 256)}, 1);
    }
}

static void run_mutants(const char *reader, Probe *probe)
{
    g_autofree char *seeds = test_source_path("tests/fuzz/seeds");
    g_autofree char *folder = g_build_filename(seeds, reader, NULL);
    g_autoptr(GDir) samples = g_dir_open(folder, 0, NULL);
    int outcomes[2] = {0};
    for (const char *name; (name = g_dir_read_name(samples));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *sample = NULL;
        size_t size;
        g_assert_true(g_file_get_contents(path, &sample, &size, NULL));
        Random random = random_new(1, name);
        for (int i = 0; i < MUTANTS; i++) {
            g_autoptr(GString) bytes = g_string_new_len(sample, (gssize)size);
            for (int changes = 0; changes <= i % 4; changes++)
                mutate(bytes, &random);
            outcomes[probe(bytes->str, bytes->len)]++;
        }
    }
    g_assert_cmpint(MIN(outcomes[false], outcomes[true]), >, MUTANTS / 20);
}

static void test_mutations(void)
{
    run_mutants("labels", probe_labels);
    run_mutants("manifest", probe_manifest);
    run_mutants("npy", probe_npy);
    run_mutants("model", probe_model);
    run_mutants("session", probe_session);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/formats/mutations", test_mutations);
    return test_run();
}
